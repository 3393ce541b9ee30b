//! The broad phase: which boxes of one list meet which of another, without trying every pair.

use glam::DVec3;

/// The lowest and highest corners, which may be infinite.
pub(super) type Bounds = [DVec3; 2];

/// A box, and its place in its list.
type Entry = (Bounds, usize);

/// With no more than this many on one side, splitting saves nothing.
const FEW: usize = 8;

/// Calls `visit` with the places of each pair that meets.
pub(super) fn pairs(a: &[Bounds], b: &[Bounds], visit: &mut impl FnMut(usize, usize)) {
    let [a, b] = [a, b].map(|all| all.iter().copied().zip(0..).collect::<Vec<Entry>>());
    descend(&a, &b, visit);
}

fn meet([low, high]: Bounds, [from, to]: Bounds) -> bool {
    (low.cmple(to) & from.cmple(high)).all()
}

fn around(entries: &[Entry]) -> Bounds {
    let none = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    entries.iter().fold(none, |[low, high], ([from, to], _)| [low.min(*from), high.max(*to)])
}

fn near(entries: &[Entry], others: &[Entry]) -> Vec<Entry> {
    let bounds = around(others);
    entries.iter().copied().filter(|entry| meet(entry.0, bounds)).collect()
}

/// Drops what is far from the other list, and halves the longer one.
fn descend(a: &[Entry], b: &[Entry], visit: &mut impl FnMut(usize, usize)) {
    let mut a = near(a, b);
    let mut b = near(b, &a);
    if a.len().min(b.len()) <= FEW {
        for (a, b) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            if meet(a.0, b.0) {
                visit(a.1, b.1);
            }
        }
    } else if a.len() >= b.len() {
        halves(&mut a).into_iter().for_each(|half| descend(half, &b, visit));
    } else {
        halves(&mut b).into_iter().for_each(|half| descend(&a, half, visit));
    }
}

/// Split along the axis on which their lowest corners are spread most.
fn halves(entries: &mut [Entry]) -> [&[Entry]; 2] {
    let corners = || entries.iter().map(|entry| entry.0[0]);
    let spread = corners().fold(DVec3::MIN, DVec3::max) - corners().fold(DVec3::MAX, DVec3::min);
    let (axis, middle) = (spread.max_position(), entries.len() / 2);
    entries.select_nth_unstable_by(middle, |a, b| a.0[0][axis].total_cmp(&b.0[0][axis]));
    entries.split_at(middle).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_pairs_that_trying_all_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut boxes = |count: usize| {
            let mut corner = || DVec3::new(rng.f64(), rng.f64(), rng.f64());
            let mut cube = || (corner(), corner() * 0.2);
            (0..count).map(|_| cube()).map(|(low, size)| [low, low + size]).collect::<Vec<_>>()
        };
        let (a, b, mut found) = (boxes(300), boxes(200), Vec::new());
        pairs(&a, &b, &mut |a, b| found.push((a, b)));
        found.sort_unstable();
        let all = (0..300).flat_map(|a| (0..200).map(move |b| (a, b)));
        let is_apart =
            |a: Bounds, b: Bounds| (0..3).any(|it| a[1][it] < b[0][it] || b[1][it] < a[0][it]);
        assert_eq!(found, all.filter(|(i, j)| !is_apart(a[*i], b[*j])).collect::<Vec<_>>());
        assert!(found.len() > 100);
    }
}
