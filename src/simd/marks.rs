//! Marks: for each quarter of a block of points, the cached greatest squared distance from a centre.

use fearless_simd::{prelude::*, u32x4, u32x16};

use super::group::{Group, LANES, Rows, load, prefetch, run, wants_prefetch};
use super::reach::{MARGIN, distance_squared, trusted};
use crate::positions::Positions;

/// The points that share one [`Marks`].
pub(crate) const BLOCK: usize = 128;
pub(super) const QUARTER: usize = BLOCK / 4;

/// For each quarter of a block, the bits of its greatest `f32` squared distance.
pub(crate) type Marks = [u32; 4];

/// The greatest mark whose points are certain to lie within `distance`, if any is.
pub(crate) fn mark_within(distance: f64) -> Option<u32> {
    mark_within_squared(distance * distance).filter(|_| distance > 0.0)
}

#[inline(always)]
pub(super) fn mark_within_squared(squared: f64) -> Option<u32> {
    let squared = ((squared / MARGIN) as f32).next_down();
    trusted(squared).map(|_| squared.to_bits())
}

#[inline(always)]
pub(super) fn mark_kernel<S: Simd>(
    simd: S,
    points: Positions<'_>,
    center: Group<S>,
    marks: &mut [Marks],
) {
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
pub(super) fn quarter<S: Simd>(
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
