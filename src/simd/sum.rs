//! Sums of positions.

use fearless_simd::{dispatch, f64x8, prelude::*};
use glam::{DVec3, Vec3, Vec4};

use super::group::{LANES, load, whole};
use super::{fold_spans, level};
use crate::positions::Positions;

/// The sum in `f64`.
pub(crate) fn sum(points: Positions<'_>) -> DVec3 {
    let level = level();
    fold_spans(points, |span| dispatch!(level, simd => sum_kernel(simd, span)), |a, b| a + b)
}

#[inline(always)]
fn sum_kernel<S: Simd>(simd: S, points: Positions<'_>) -> DVec3 {
    let groups = points.len() / LANES;
    let mut lanes = [f64x8::splat(simd, 0.0); 3];
    if groups > 0 {
        for (_, rows) in whole(points) {
            let group = load(simd, rows);
            for axis in 0..3 {
                let (low, high) = group[axis].widen();
                lanes[axis] += low + high;
            }
        }
    }
    // Lane by lane, because the order of `reduce_sum` is the CPU's to choose.
    let body = (0..8).map(|lane| DVec3::new(lanes[0][lane], lanes[1][lane], lanes[2][lane]));
    let tail = (groups * LANES..points.len()).map(|index| points.at(index).as_dvec3());
    body.chain(tail).sum()
}

/// The sum in `f32`, one point after another, with the three axes sharing each addition.
pub(crate) fn sum_in_order(points: Positions<'_>) -> Vec3 {
    let (bytes, stride) = points.raw();
    let last = points.len() - 1;
    let mut total = Vec4::ZERO;
    for vertex in bytes[..last * stride + 4].windows(16).step_by(stride) {
        total += Vec4::from_array(bytemuck::pod_read_unaligned(vertex));
    }
    total.truncate() + points.at(last)
}
