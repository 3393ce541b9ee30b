//! The pass that remembers how far each few points reach, so that later passes can skip most of them.

use fearless_simd::{dispatch, prelude::*, u32x4, u32x16};
use glam::Vec3;

use super::group::{
    Group, LANES, Rows, by_stride, load, padded, prefetch, run, splat, wants_prefetch,
};
use super::reach::{MARGIN, distance_squared, farthest_in_f64, trusted};
use super::{level, level_to_stream};
use crate::positions::Positions;

/// The points that share one [`Marks`].
pub(crate) const BLOCK: usize = 128;
const QUARTER: usize = BLOCK / 4;
/// The blocks that have a bit for each quarter in one `u64`.
const BATCH: usize = 16;

/// For each quarter of a block, the bits of its greatest `f32` squared distance.
pub(crate) type Marks = [u32; 4];

/// The greatest mark whose points are certain to lie within `distance`, if any is.
pub(crate) fn mark_within(distance: f64) -> Option<u32> {
    mark_within_squared(distance * distance).filter(|_| distance > 0.0)
}

#[inline(always)]
fn mark_within_squared(squared: f64) -> Option<u32> {
    let squared = ((squared / MARGIN) as f32).next_down();
    trusted(squared).map(|_| squared.to_bits())
}

/// What a pass need not look at.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    /// The greatest old mark whose points need no second look. `None` has all measured and marked.
    pub(crate) skip: Option<u32>,
    /// A new mark that some point is certain to exceed, so that lesser ones cannot decide the reach.
    pub(crate) floor: Option<u32>,
}

/// Gives the squared reach of the points that are not `known`, and adds to `outliers` the farthest
/// point of the worst blocks whose squared reach is over `limit`.
pub(crate) fn measure_blocks(
    points: Positions<'_>,
    center: Vec3,
    (marks, known): (&mut [Marks], Known),
    limit: f64,
    outliers: &mut Vec<[f32; 3]>,
) -> f64 {
    let room: [[f32; 3]; QUARTER];
    let points = if points.len() >= QUARTER {
        points
    } else {
        room = padded(points);
        Positions::from_slice(&room)
    };
    let least = known.floor.map_or(0, |floor| floor + 1);
    let mut found = Found { most: 0.0, limit, threshold: limit, least, outliers };
    let Some(skip) = known.skip else {
        dispatch!(level_to_stream(points), simd => by_stride!(points => {
            mark_kernel(simd, points, splat(simd, center), marks)
        }));
        dispatch!(level(), simd => for (nth, marks) in marks.chunks(BATCH).enumerate() {
            let wanted = at_least(simd, marks, found.least);
            found.take_batch(simd, points, center, nth * BATCH, marks, wanted);
        });
        return found.most;
    };
    dispatch!(level(), simd => by_stride!(points => {
        let lanes = splat(simd, center);
        for (nth, marks) in marks.chunks(BATCH).enumerate() {
            let (mut suspects, mut wanted) = (at_least(simd, marks, skip + 1), 0);
            let mut fresh = [[0; 4]; BATCH];
            while suspects != 0 {
                let bit = suspects.trailing_zeros() as usize;
                let ([low, high], _) = quarter(simd, points, nth * BATCH * BLOCK + bit * QUARTER, lanes);
                if low.max(high).simd_ge(found.least).any_true() {
                    fresh.as_flattened_mut()[bit] = low.max(high).reduce_max();
                    wanted |= 1 << bit;
                }
                suspects &= suspects - 1;
            }
            found.take_batch(simd, points, center, nth * BATCH, &fresh, wanted);
        }
    }));
    found.most
}

/// A bit for each of a batch's marks that is `least` or more.
#[inline(always)]
fn at_least<S: Simd>(simd: S, marks: &[Marks], least: u32) -> u64 {
    let (fours, rest) = marks.as_chunks::<4>();
    let mut bits = 0;
    for marks in rest.iter().rev() {
        bits = bits << 4 | u32x4::simd_from(simd, *marks).simd_ge(least).to_bitmask();
    }
    for marks in fours.iter().rev() {
        let marks = u32x16::from_slice(simd, marks.as_flattened());
        bits = bits << LANES | marks.simd_ge(least).to_bitmask();
    }
    bits
}

struct Found<'a> {
    most: f64,
    limit: f64,
    threshold: f64,
    /// A lesser mark changes nothing.
    least: u32,
    outliers: &'a mut Vec<[f32; 3]>,
}

impl Found<'_> {
    /// Takes in those blocks from `start` on that have a `wanted` quarter.
    #[inline(always)]
    fn take_batch<S: Simd>(
        &mut self,
        simd: S,
        points: Positions<'_>,
        center: Vec3,
        start: usize,
        marks: &[Marks],
        mut wanted: u64,
    ) {
        while wanted != 0 {
            let index = wanted.trailing_zeros() as usize / 4;
            let marks = u32x4::simd_from(simd, marks[index]);
            let bits = marks.reduce_max();
            let nth = || marks.simd_eq(bits).to_bitmask().trailing_zeros() as usize;
            self.take(simd, points, center, bits, || (start + index) * BLOCK + nth() * QUARTER);
            wanted &= !(0xf << (4 * index));
        }
    }

    /// Takes in a block, with its greatest mark and the start of the first quarter that has it.
    #[inline(always)]
    fn take<S: Simd>(
        &mut self,
        simd: S,
        points: Positions<'_>,
        center: Vec3,
        bits: u32,
        first: impl Fn() -> usize,
    ) {
        let (mut reach_squared, mut known) = (f64::from(f32::from_bits(bits)) * MARGIN, None);
        if trusted(f32::from_bits(bits)).is_none() {
            let start = first() / BLOCK * BLOCK;
            let (index, exactly) =
                farthest_in_f64(points.slice(start..start + BLOCK).iter(), center);
            (reach_squared, known) = (exactly, Some(start + index));
        }
        if reach_squared > self.most {
            self.most = reach_squared;
        }
        if reach_squared > self.threshold {
            let index = if let Some(index) = known {
                index
            } else {
                let ([low, high], start) = quarter(simd, points, first(), splat(simd, center));
                let hits =
                    low.simd_eq(bits).to_bitmask() | high.simd_eq(bits).to_bitmask() << LANES;
                start + hits.trailing_zeros() as usize
            };
            self.outliers.push(points.at(index).to_array());
            // Blocks that poke out far less than another are mostly cured along with it.
            self.threshold = self.limit.midpoint(self.most);
            self.least = self.least.max(mark_within_squared(self.threshold).unwrap_or(0));
        }
    }
}

#[inline(always)]
fn mark_kernel<S: Simd>(simd: S, points: Positions<'_>, center: Group<S>, marks: &mut [Marks]) {
    let hint = wants_prefetch();
    // With a stride, a whole block's addresses spill from the registers, and its loads get out of order.
    let (whole, rest) = marks.split_at_mut(points.packed().map_or(0, |it| it.len() / BLOCK));
    // Each block is reduced beside the next one's loads, since the CPU would else wait for it.
    let mut last = [u32x16::splat(simd, 0); 4];
    for index in 0..whole.len() {
        if hint {
            prefetch(simd, points, index * BLOCK, BLOCK);
        }
        let [a, b, c, d, e, f, g, h] = run(points, index * BLOCK);
        whole[index.saturating_sub(1)] = reduce_each(last);
        let (first, second) = (greater(simd, a, b, center), greater(simd, c, d, center));
        last = [first, second, greater(simd, e, f, center), greater(simd, g, h, center)];
    }
    if let Some(marks) = whole.last_mut() {
        *marks = reduce_each(last);
    }
    let firsts = (whole.len() * BLOCK..points.len()).step_by(QUARTER);
    for (mark, first) in rest.as_flattened_mut().iter_mut().zip(firsts) {
        if hint {
            prefetch(simd, points, first, QUARTER);
        }
        let ([low, high], _) = quarter(simd, points, first, center);
        *mark = low.max(high).reduce_max();
    }
}

/// For each lane, the greater squared distance of two groups.
#[inline(always)]
fn greater<S: Simd>(simd: S, a: Rows<'_>, b: Rows<'_>, center: Group<S>) -> u32x16<S> {
    squares(simd, a, center).max(squares(simd, b, center))
}

/// Four reductions at once, by transposing.
#[inline(always)]
fn reduce_each<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> Marks {
    let odd = four_most(a).interleave(four_most(c));
    let even = four_most(b).interleave(four_most(d));
    let (low, high) = odd.0.max(odd.1).interleave(even.0.max(even.1));
    low.max(high).into()
}

/// Four lanes, among which is the greatest.
#[inline(always)]
fn four_most<S: Simd>(lanes: u32x16<S>) -> u32x4<S> {
    let (low, high) = lanes.split();
    let (low, high) = low.max(high).split();
    low.max(high)
}

/// Squares order as their bits do, and as bits a NaN beats them all on every CPU.
#[inline(always)]
fn squares<S: Simd>(simd: S, rows: Rows<'_>, center: Group<S>) -> u32x16<S> {
    distance_squared(load(simd, rows), center).to_bits()
}

/// The squared distances of the quarter that starts at `first`, and the point that their lanes start
/// at. `points` fill a quarter at least, so a last, short one reaches back, with zero in those lanes.
#[inline(always)]
fn quarter<S: Simd>(
    simd: S,
    points: Positions<'_>,
    first: usize,
    center: Group<S>,
) -> ([u32x16<S>; 2], usize) {
    let start = first.min(points.len() - QUARTER);
    let [low, high] = run(points, start);
    let (low, high) = (squares(simd, low, center), squares(simd, high, center));
    if start == first {
        return ([low, high], first);
    }
    let (lanes, zero) = (u32x16::from_fn(simd, |lane| lane as u32), u32x16::splat(simd, 0));
    let before = (first - start) as u32;
    let low = lanes.simd_lt(before).select(zero, low);
    let high = (lanes + LANES as u32).simd_lt(before).select(zero, high);
    ([low, high], start)
}
