//! Finds the reach and the outliers of many points, looking only where their marks say to.

use fearless_simd::{dispatch, prelude::*, u32x4, u32x16};
use glam::Vec3;

use super::group::{LANES, by_stride, padded_to, splat};
use super::marks::{BLOCK, Marks, QUARTER, mark_kernel, mark_within_squared, quarter};
use super::reach::{MARGIN, farthest_in_f64, trusted};
use super::{level, level_to_stream};
use crate::positions::Positions;

/// The blocks that have a bit for each quarter in one `u64`.
const BATCH: usize = 16;

/// What earlier passes found, by which this one skips points.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    /// Points whose old mark is at most this are skipped. With `None`, all are measured and marked
    /// anew.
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
    let mut room = None;
    let points = padded_to::<QUARTER>(points, &mut room);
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
            // Growing the ball for the worst block mostly takes in those that stick out far less.
            self.threshold = self.limit.midpoint(self.most);
            self.least = self.least.max(mark_within_squared(self.threshold).unwrap_or(0));
        }
    }
}
