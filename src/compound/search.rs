//! Grows a decomposition one piece at a time. After each cut, a few costly pieces and their
//! neighbours are joined, cut anew and merged down, and any gain is kept. No step depends on how
//! many pieces were asked for, so a larger budget only ever adds to the choice.

use super::field::Field;
use super::groups::{Choice, GroupId, Groups, WHOLE};
use super::reduce::Reduced;
use crate::random::Random;

/// For each new piece, about this many groups are cut, in at most so many rebuilds.
const WORK: f32 = 11.5;
const REBUILDS: usize = 16;

/// The most pieces that take part in one step, so that each costs about the same.
const NEARBY: usize = 16;

/// Pieces whose boxes are farther apart than this are not merged while others can be.
const NEIGHBOURS: f32 = 0.1;

pub(super) struct Search<'a> {
    pub(super) groups: Groups<'a>,
    pub(super) pieces: Vec<GroupId>,
    /// `depth` times as many pieces, from bold cuts alone.
    leaves: Vec<GroupId>,
    depth: usize,
    work: f32,
    random: Random,
}

impl<'a> Search<'a> {
    pub(super) fn new(reduced: &Reduced, field: &'a Field<'a>) -> Self {
        let groups = Groups::new(reduced, field);
        // One way to cut a smooth shape is much like another.
        let (work, depth) = if groups.sides.is_smooth { (WORK / 3.0, 2) } else { (WORK, 3) };
        let (pieces, leaves) = (vec![WHOLE], vec![WHOLE]);
        Self { groups, pieces, leaves, depth, work, random: Random(0) }
    }

    /// From the pieces to the model, roughly.
    pub(super) fn mean_distance(&self) -> f64 {
        let spill: f32 = self.pieces.iter().map(|it| self.groups.all[*it].rating.spill).sum();
        (spill / self.groups.all[WHOLE].area).into()
    }

    /// Goes on to at most one more piece. False if no piece can be cut.
    pub(super) fn grow(&mut self) -> bool {
        let Self { groups, pieces, leaves, depth, .. } = self;
        if !split_best(groups, pieces) && !split_costliest(groups, pieces, Choice::Best) {
            return false;
        }
        if pieces.len() <= NEARBY {
            while leaves.len() < *depth * pieces.len()
                && split_costliest(groups, leaves, Choice::Bold)
            {}
            let mut merged = leaves.clone();
            merge_down(groups, &mut merged, pieces.len());
            if groups.cost(&merged) < groups.cost(pieces) {
                *pieces = merged;
            }
        }
        self.slice();
        // The effort goes where there is much to gain.
        let need = (self.mean_distance() as f32 / 0.01).clamp(0.5, 1.5);
        let end = self.groups.ranked + (self.work * need) as usize;
        for _ in 0..REBUILDS {
            if self.groups.ranked < end {
                self.rebuild();
            }
        }
        self.slice();
        true
    }

    /// Tries the costliest piece's best cut on the other costly pieces too, and merges down again.
    /// That frees a table's top from all its legs at once, which no one cut does.
    fn slice(&mut self) {
        let Self { groups, pieces, .. } = self;
        pieces.sort_by_key(|piece| !groups.cost(&[*piece]).to_bits());
        let Some(plane) = groups.plane(pieces[0], Choice::Best) else { return };
        let count = pieces.len().min(NEARBY);
        let least = 0.02 * groups.cost(&pieces[..1]);
        let mut sliced = Vec::new();
        for &piece in &pieces[..count] {
            let halves = (groups.cost(&[piece]) > least).then(|| groups.halves(piece, plane));
            sliced.extend(halves.flatten().map_or(vec![piece], Vec::from));
        }
        merge_down(groups, &mut sliced, count);
        if groups.cost(&sliced) < 0.99 * groups.cost(&pieces[..count]) {
            pieces.splice(..count, sliced);
        }
    }

    /// Tries another way to share out the space of a costly piece and up to three neighbours.
    fn rebuild(&mut self) {
        let Self { groups, pieces, random, .. } = self;
        let mut rest = pieces.clone();
        let weights: Vec<f32> = rest.iter().map(|piece| groups.cost(&[*piece]).sqrt()).collect();
        let mut left = random.next_f32() * weights.iter().sum::<f32>();
        let first = weights.iter().position(|weight| {
            left -= weight;
            left <= 0.0
        });
        let mut members = vec![rest.swap_remove(first.unwrap_or(0))];
        let mut whole = members[0];
        for _ in 0..(1 + random.below(3)).min(rest.len()) {
            let gap = |index: &usize| {
                (groups.gap(whole, rest[*index]) + random.next_f32() * NEIGHBOURS).to_bits()
            };
            let next = rest.swap_remove((0..rest.len()).min_by_key(gap).unwrap_or(0));
            members.push(next);
            whole = groups.union(whole, next);
        }
        let wanted = members.len() + 1 + random.below(2);
        let mut fresh = if random.next_f32() < 0.3 { members } else { vec![whole] };
        let mut choice = [Choice::Best, Choice::SecondBest][random.below(2)];
        while fresh.len() < wanted && split_costliest(groups, &mut fresh, choice) {
            choice = Choice::Best;
        }
        rest.sort_by_cached_key(|piece| !groups.gap(whole, *piece).to_bits());
        fresh.extend(rest.drain(rest.len().saturating_sub(NEARBY)..));
        let before = groups.cost(pieces) - groups.cost(&rest);
        merge_down(groups, &mut fresh, pieces.len() - rest.len());
        if groups.cost(&fresh) < 0.99 * before {
            *pieces = [rest, fresh].concat();
        }
    }
}

/// Cuts whichever of the three costliest `pieces` gains the most by it. False if none gains much.
fn split_best(groups: &mut Groups<'_>, pieces: &mut Vec<GroupId>) -> bool {
    pieces.sort_by_key(|piece| !groups.cost(&[*piece]).to_bits());
    let (mut best, mut most) = (None, 0.1 * groups.cost(&pieces[..1]));
    for (index, &piece) in pieces.iter().enumerate().take(3) {
        if groups.cost(&[piece]) > most
            && let Some(plane) = groups.plane(piece, Choice::Best)
            && let Some(halves) = groups.halves(piece, plane)
            && groups.cost(&[piece]) - groups.cost(&halves) > most
        {
            (best, most) = (Some((index, halves)), groups.cost(&[piece]) - groups.cost(&halves));
        }
    }
    best.is_some_and(|(index, halves)| pieces.splice(index..=index, halves).count() > 0)
}

/// Cuts the costliest of `pieces` that can be cut. False if there is none.
fn split_costliest(groups: &mut Groups<'_>, pieces: &mut Vec<GroupId>, choice: Choice) -> bool {
    pieces.sort_by_key(|piece| !groups.cost(&[*piece]).to_bits());
    for index in 0..pieces.len() {
        if groups.cost(&pieces[index..=index]) > 1e-10
            && let Some(plane) = groups.plane(pieces[index], choice)
            && let Some(halves) = groups.halves(pieces[index], plane)
        {
            pieces.splice(index..=index, halves);
            return true;
        }
    }
    false
}

/// Merges the two neighbours for which that adds the least, until there are `count` pieces.
fn merge_down(groups: &mut Groups<'_>, pieces: &mut Vec<GroupId>, count: usize) {
    while pieces.len() > count {
        let pairs = (0..pieces.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let pairs: Vec<_> = pairs.map(|(a, b)| (a, b, groups.gap(pieces[a], pieces[b]))).collect();
        let farthest = pairs.iter().map(|pair| pair.2).fold(f32::MAX, f32::min) + NEIGHBOURS;
        let rise = |(a, b, _): (usize, usize, f32)| {
            let union = groups.union(pieces[a], pieces[b]);
            (groups.cost(&[union]) - groups.cost(&[pieces[a], pieces[b]]), a, b, union)
        };
        let rises = pairs.into_iter().filter(|pair| pair.2 <= farthest).map(rise);
        let (_, a, b, union) =
            rises.min_by(|a, b| a.0.total_cmp(&b.0)).expect("one pair is nearest");
        pieces[a] = union;
        pieces.swap_remove(b);
    }
}
