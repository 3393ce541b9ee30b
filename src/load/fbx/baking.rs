//! Turns a function of time into linear keys that follow it to within a tolerance.

use anyhow::Result;
use ufbx::BlendChannel;

use super::FileBudget;
use crate::model::Trs;

/// The most times that an interval is trisected. What is still not linear then is a discontinuity.
const MAX_DEPTH: u32 = 16;

/// The bytes that a key of a node takes in the end: a time and a value in each of three tracks.
const KEY_SIZE: usize = 120;

/// What a stack animates, with its values at its own key times.
pub(super) enum Seeds<'a> {
    /// A node of the model: its transform at any time, and its place.
    Node(Box<dyn Fn(f64) -> Trs + 'a>, usize, Vec<(f64, Trs)>),
    /// A blend channel: its weight at any time, and itself.
    Channel(Box<dyn Fn(f64) -> f64 + 'a>, &'a BlendChannel, Vec<(f64, f64)>),
}

pub(super) struct Baker<'a, T> {
    pub(super) evaluate: &'a dyn Fn(f64) -> T,
    /// Whether the last value is close enough to the interpolation of the first two at that fraction.
    pub(super) is_near: &'a dyn Fn(&T, &T, f64, &T) -> bool,
    pub(super) budget: &'a mut FileBudget,
}

type Key<T> = (f64, T);

impl<T: Copy> Baker<'_, T> {
    /// The keys from the first of `seeds` to the last, which are the function's own. Two keys at one
    /// time are a jump.
    pub(super) fn bake(&mut self, seeds: &[Key<T>]) -> Result<Vec<Key<T>>> {
        let mut keys = seeds[..1].to_vec();
        for [from, to] in seeds.array_windows() {
            self.refine(*from, *to, 0, from.0, &mut keys)?;
        }
        Ok(keys)
    }

    /// Adds the keys after `from`, up to `to`. `seed` is the time of the last seed.
    fn refine(
        &mut self,
        from: Key<T>,
        to: Key<T>,
        depth: u32,
        seed: f64,
        keys: &mut Vec<Key<T>>,
    ) -> Result<()> {
        let at = |fraction: f64| {
            let time = from.0 + (to.0 - from.0) * fraction;
            (time, (self.evaluate)(time))
        };
        // The error of a cubic is at most 1.3 times that at its thirds. A third, irregular sample
        // catches full rotations, which can look linear at the thirds.
        let thirds = [at(1.0 / 3.0), at(2.0 / 3.0)];
        let is_near = |fraction: f64, key: Key<T>| (self.is_near)(&from.1, &to.1, fraction, &key.1);
        let is_straight = is_near(1.0 / 3.0, thirds[0])
            && is_near(2.0 / 3.0, thirds[1])
            && is_near(0.4729, at(0.4729));
        if !is_straight && depth < MAX_DEPTH {
            for [from, to] in [from, thirds[0], thirds[1], to].array_windows() {
                self.refine(*from, *to, depth + 1, seed, keys)?;
            }
            return Ok(());
        }
        self.budget.spend(KEY_SIZE)?;
        // Discontinuities are snapped to seeds, so that nodes which step together stay in step. One
        // just after a seed is put one ulp later, since a frame may fall on the seed and must get the
        // seed's value.
        if !is_straight {
            let time = if from.0 == seed { seed.next_up().min(to.0) } else { to.0 };
            keys.extend([(time, from.1), (time, to.1)]);
        }
        keys.push(to);
        Ok(())
    }
}
