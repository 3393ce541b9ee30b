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
    let packed = points.packed().filter(|_| groups > 0);
    if let Some(points) = packed {
        // The same additions as below, with the 24 sums in the order of memory.
        for (_, rows) in whole(points) {
            let [a, b, c] = rows.unsorted(simd);
            let (a, b, c) = (a.widen(), b.widen(), c.widen());
            lanes = [lanes[0] + (a.0 + b.1), lanes[1] + (a.1 + c.0), lanes[2] + (b.0 + c.1)];
        }
    } else if groups > 0 {
        for (_, rows) in whole(points) {
            let group = load(simd, rows);
            for axis in 0..3 {
                let (low, high) = group[axis].widen();
                lanes[axis] += low + high;
            }
        }
    }
    // Lane by lane, because the order of `reduce_sum` is the CPU's to choose.
    let sums: [[f64; 8]; 3] = [lanes[0].into(), lanes[1].into(), lanes[2].into()];
    let body = (0..8).map(|lane| match packed {
        Some(_) => DVec3::from_slice(&sums.as_flattened()[3 * lane..]),
        None => DVec3::new(sums[0][lane], sums[1][lane], sums[2][lane]),
    });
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
