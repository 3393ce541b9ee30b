//! Goes through a clip from key to key, halving a span wherever the motion could leave the ball.

use anyhow::Result;

use super::Effort;
use super::check::Check;
use super::core_set::Core;
use super::motion::{Motion, Pose, Slack};
use crate::shape::{Sphere, round_up};

/// How often a span is halved at most: to the resolution of an `f32` time. Only a cubic rotation that
/// passes through the zero quaternion gets there, and that is a jump.
const DEEPEST: usize = 24;

/// The poses from which the first ball is guessed.
const GUESSES: usize = 12;

struct Sweep<'a> {
    motion: &'a Motion<'a>,
    core: &'a mut Core,
    effort: &'a Effort,
    /// For each track, the keys at or before the span's start.
    passed: Vec<usize>,
    slack: Slack,
    /// How far from the ball's present centre all that was checked since it last moved can reach.
    reach: f64,
    /// Holds all that was checked before that.
    proven: Option<Sphere>,
    /// Poses to reuse.
    spare: Vec<Pose>,
}

/// A ball around a few poses, so that a sweep has little to add.
pub(super) fn first_guess(motion: &Motion<'_>, effort: &Effort) -> Result<Core> {
    let (mut pose, _) = motion.start();
    let mut core = Core::at(motion.place(&pose, 0, 0))?;
    let mut sweep = Sweep::new(motion, &mut core, effort);
    sweep.settle([&pose; 2], 0.0, true)?;
    let times = motion
        .tracks
        .iter()
        .flat_map(|track| [track.times().first(), track.times().last()])
        .flatten();
    let (start, end) = (times.clone().copied().reduce(f64::min), times.copied().reduce(f64::max));
    if let Some((start, end)) = start.zip(end) {
        for guess in 1..=GUESSES {
            let time = start + (end - start) * guess as f64 / GUESSES as f64;
            for (passed, track) in sweep.passed.iter_mut().zip(&motion.tracks) {
                *passed = track.times().partition_point(|key| *key <= time);
            }
            sweep.still(time, &mut pose)?;
        }
    }
    Ok(core)
}

/// Grows `core` by the positions that lie outside it, and gives a sphere that holds the whole clip.
pub(super) fn sweep(motion: &Motion<'_>, core: &mut Core, effort: &Effort) -> Result<Sphere> {
    let mut sweep = Sweep::new(motion, core, effort);
    let (mut from, mut to) = (motion.start().0, motion.start().0);
    sweep.settle([&from; 2], 0.0, true)?;
    let jumps = motion.tracks.iter().any(|track| track.jumps());
    let mut now = sweep.pass_keys(f64::NEG_INFINITY);
    while let Some(start) = now {
        now = sweep.pass_keys(start);
        let Some(end) = now else {
            sweep.still(start, &mut from)?;
            break;
        };
        if jumps {
            motion.pose(&sweep.passed, start, &mut from);
        }
        motion.pose(&sweep.passed, end, &mut to);
        sweep.span((start, &from), (end, &to), 0)?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(sweep.proven())
}

impl<'a> Sweep<'a> {
    fn new(motion: &'a Motion<'a>, core: &'a mut Core, effort: &'a Effort) -> Self {
        let (passed, slack) = (vec![0; motion.tracks.len()], motion.start().1);
        Self { motion, core, effort, passed, slack, reach: 0.0, proven: None, spare: Vec::new() }
    }

    /// Passes the keys up to `time`, and gives the time of the next.
    fn pass_keys(&mut self, time: f64) -> Option<f64> {
        let next = self.passed.iter_mut().zip(&self.motion.tracks).filter_map(|(passed, track)| {
            *passed += track.times()[*passed..].iter().take_while(|key| **key <= time).count();
            track.times().get(*passed).copied()
        });
        next.reduce(f64::min)
    }

    fn proven(&self) -> Sphere {
        let latest = Sphere::new(self.core.sphere().center, round_up(self.reach));
        self.proven.map_or(latest, |earlier| earlier.merge(latest))
    }

    /// Checks the one pose at `time`.
    fn still(&mut self, time: f64, pose: &mut Pose) -> Result<()> {
        self.motion.pose(&self.passed, time, pose);
        self.effort.spend(2 * self.motion.cost())?;
        self.motion.bound(&self.passed, time, time, &mut self.slack);
        self.settle([pose; 2], 0.0, false).map(drop)
    }

    /// Checks all that happens between two times and their poses.
    fn span(
        &mut self,
        (start, from): (f64, &Pose),
        (end, to): (f64, &Pose),
        depth: usize,
    ) -> Result<()> {
        self.effort.spend(2 * self.motion.cost())?;
        // Bounds on a span hold for its halves, which stray a quarter as far. Only for cubic tracks
        // is it worth finding tighter ones.
        let is_fresh = depth == 0 || self.motion.is_cubic;
        if is_fresh {
            self.motion.bound(&self.passed, start, end, &mut self.slack);
        }
        let share = match depth {
            DEEPEST => 0.0,
            _ if is_fresh => 1.0,
            _ => 1.0 / (1u64 << (2 * depth)) as f64,
        };
        if self.settle([from, to], share, false)? || depth == DEEPEST {
            return Ok(());
        }
        let time = start.midpoint(end);
        let mut middle = self.spare.pop().unwrap_or_else(|| from.clone());
        self.motion.pose(&self.passed, time, &mut middle);
        self.span((start, from), (time, &middle), depth + 1)?;
        self.span((time, &middle), (end, to), depth + 1)?;
        self.spare.push(middle);
        Ok(())
    }

    /// Grows the ball to hold both poses, and says whether the motion between them is held as well.
    /// Vertices stray by `share` of their bound. Bodies that the clip never moves are checked only with `everything`.
    fn settle(&mut self, poses: [&Pose; 2], share: f64, everything: bool) -> Result<bool> {
        loop {
            let mut check =
                Check::new(self.motion, poses, (&self.slack, share), self.core, self.reach);
            if everything {
                (0..self.motion.rig.bodies.len()).for_each(|body| check.body(body));
            } else {
                self.motion.lively.iter().for_each(|body| check.body(*body));
            }
            let Check { outside, reach, limit, tried, .. } = check;
            self.effort.spend(tried)?;
            if outside.is_empty() {
                self.reach = if reach <= limit { reach } else { self.reach };
                return Ok(reach <= limit);
            }
            if self.reach > 0.0 {
                (self.proven, self.reach) = (Some(self.proven()), 0.0);
            }
            self.core.take_in(outside)?;
        }
    }
}
