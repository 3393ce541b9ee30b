//! The pass that remembers how far each few points reach, so that later passes can skip most of them.

use fearless_simd::{dispatch, prelude::*, u32x4, u32x16};
use glam::Vec3;

use super::group::{Group, LANES, Rows, by_stride, load, prefetch, run, splat};
use super::level;
use super::reach::{MARGIN, distance_squared, farthest_in_f64, trusted};
use crate::positions::Positions;

/// The points that share one [`Marks`].
pub(crate) const BLOCK: usize = 128;
const QUARTER: usize = BLOCK / 4;

/// For each quarter of a block, the bits of its greatest `f32` squared distance.
pub(crate) type Marks = [u32; 4];

/// The greatest mark whose points are certain to lie within `distance`, if any is.
pub(crate) fn mark_within(distance: f64) -> Option<u32> {
    let squared = ((distance * distance / MARGIN) as f32).next_down();
    (distance > 0.0 && trusted(squared).is_some()).then(|| squared.to_bits())
}

/// Gives the squared reach of the points that it measures, and adds to `outliers` the farthest point of
/// the worst blocks whose squared reach is over `limit`. With a mark to `skip`, measures only the
/// quarters that are marked higher. Without, measures all and marks them.
pub(crate) fn measure_blocks(
    points: Positions<'_>,
    center: Vec3,
    (marks, skip): (&mut [Marks], Option<u32>),
    limit: f64,
    outliers: &mut Vec<[f32; 3]>,
) -> f64 {
    let mut found = Found { most: 0.0, limit, threshold: limit, outliers };
    let Some(skip) = skip else {
        dispatch!(level(), simd => by_stride!(points => {
            mark_kernel(simd, points, splat(simd, center), marks)
        }));
        dispatch!(level(), simd => for (index, marks) in marks.iter().enumerate() {
            let marks = u32x4::simd_from(simd, *marks);
            let bits = marks.reduce_max();
            let nth = || marks.simd_eq(bits).to_bitmask().trailing_zeros() as usize;
            found.take(simd, points, center, bits, || index * BLOCK + nth() * QUARTER);
        });
        return found.most;
    };
    dispatch!(level(), simd => by_stride!(points => {
        let lanes = splat(simd, center);
        for (index, marks) in marks.iter().enumerate() {
            let mut wanted = u32x4::simd_from(simd, *marks).simd_gt(skip).to_bitmask();
            let mut best = (0, usize::MAX);
            while wanted != 0 {
                let first = index * BLOCK + wanted.trailing_zeros() as usize * QUARTER;
                let [low, high] = quarter(simd, points, first, lanes);
                let bits = low.max(high).reduce_max();
                best = if bits > best.0 || best.1 == usize::MAX { (bits, first) } else { best };
                wanted &= wanted - 1;
            }
            if best.1 != usize::MAX {
                found.take(simd, points, center, best.0, || best.1);
            }
        }
    }));
    found.most
}

struct Found<'a> {
    most: f64,
    limit: f64,
    threshold: f64,
    outliers: &'a mut Vec<[f32; 3]>,
}

impl Found<'_> {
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
                let [low, high] = quarter(simd, points, first(), splat(simd, center));
                let hits =
                    low.simd_eq(bits).to_bitmask() | high.simd_eq(bits).to_bitmask() << LANES;
                first() + hits.trailing_zeros() as usize
            };
            self.outliers.push(points.at(index).to_array());
            // Blocks that poke out far less than another are mostly cured along with it.
            self.threshold = self.limit.midpoint(self.most);
        }
    }
}

#[inline(always)]
fn mark_kernel<S: Simd>(simd: S, points: Positions<'_>, center: Group<S>, marks: &mut [Marks]) {
    // With a stride, a whole block's addresses spill from the registers, and its loads get out of order.
    let (whole, rest) = marks.split_at_mut(points.packed().map_or(0, |it| it.len() / BLOCK));
    for (index, marks) in whole.iter_mut().enumerate() {
        prefetch(simd, points, index * BLOCK, BLOCK);
        let [a, b, c, d, e, f, g, h] = run(points, index * BLOCK);
        let (first, second) = (four_most(simd, a, b, center), four_most(simd, c, d, center));
        let (third, fourth) = (four_most(simd, e, f, center), four_most(simd, g, h, center));
        // Four reductions at once, by transposing.
        let (odd, even) = (first.interleave(third), second.interleave(fourth));
        let (low, high) = odd.0.max(odd.1).interleave(even.0.max(even.1));
        *marks = low.max(high).into();
    }
    let firsts = (whole.len() * BLOCK..points.len()).step_by(QUARTER);
    for (mark, first) in rest.as_flattened_mut().iter_mut().zip(firsts) {
        prefetch(simd, points, first, QUARTER);
        let [low, high] = quarter(simd, points, first, center);
        *mark = low.max(high).reduce_max();
    }
}

/// Four squared distances, among which is the greatest of two groups.
#[inline(always)]
fn four_most<S: Simd>(simd: S, a: Rows<'_>, b: Rows<'_>, center: Group<S>) -> u32x4<S> {
    let (low, high) = squares(simd, a, center).max(squares(simd, b, center)).split();
    let (low, high) = low.max(high).split();
    low.max(high)
}

/// Squares order as their bits do, and as bits a NaN beats them all on every CPU.
#[inline(always)]
fn squares<S: Simd>(simd: S, rows: Rows<'_>, center: Group<S>) -> u32x16<S> {
    distance_squared(load(simd, rows), center).to_bits()
}

/// The squared distances of the quarter that starts at `first`. Past the end, the last point repeats.
#[inline(always)]
fn quarter<S: Simd>(
    simd: S,
    points: Positions<'_>,
    first: usize,
    center: Group<S>,
) -> [u32x16<S>; 2] {
    let room: [[f32; 3]; QUARTER];
    let [low, high] = if first + QUARTER <= points.len() {
        run(points, first)
    } else {
        room = super::group::padded(points.slice(first..points.len()));
        run(Positions::from_slice(&room), 0)
    };
    [squares(simd, low, center), squares(simd, high, center)]
}
