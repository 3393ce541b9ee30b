//! Passes that measure distances from a centre.
//!
//! A *squared reach* is an `f64` that no point's squared distance exceeds, neither in exact
//! arithmetic nor as `f32` arithmetic gives it (underflow aside). It is within 12 `f32` roundoffs
//! of the truth, and infinite if a point or the centre is not finite.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use glam::Vec3;

use super::group::{Group, LANES, by_stride, covering, load, padded_to, splat, whole};
use super::{fold_spans, level};
use crate::positions::Positions;
use crate::shape::Sphere;

/// An `f32` squared distance is within five roundoffs (2⁻²⁴ each) of the truth, and within six of
/// one that adds the same squares in another order or fuses a multiply. The rest covers `f64`.
pub(super) const MARGIN: f64 = 1.0 + 6.25 / (1 << 24) as f64;

/// The squared reach that an `f32` squared distance proves, if neither underflow nor overflow has
/// touched it.
#[inline(always)]
pub(super) fn trusted(squared: f32) -> Option<f64> {
    (1e-30..1e38).contains(&squared).then_some(f64::from(squared) * MARGIN)
}

#[inline(always)]
pub(super) fn distance_squared<S: Simd>([x, y, z]: Group<S>, center: Group<S>) -> f32x16<S> {
    let (dx, dy, dz) = (x - center[0], y - center[1], z - center[2]);
    dx * dx + dy * dy + dz * dz
}

/// The greatest `f32` squared distance, or NaN if any is.
#[inline(always)]
fn max_kernel<S: Simd>(simd: S, points: Positions<'_>, center: Group<S>) -> f32 {
    let mut room = None;
    let points = padded_to::<LANES>(points, &mut room);
    // Squares order as their bits do, and as bits a NaN beats them all on every CPU.
    let mut most = u32x16::splat(simd, 0);
    for (_, rows) in covering(points) {
        most = most.max(distance_squared(load(simd, rows), center).to_bits());
    }
    f32::from_bits(most.reduce_max())
}

/// The first point at the greatest `f32` squared distance, and that distance.
#[inline(always)]
fn farthest_kernel<S: Simd>(simd: S, points: Positions<'_>, center: Vec3) -> (usize, f32) {
    let mut room = None;
    let points = padded_to::<LANES>(points, &mut room);
    let center = splat(simd, center);
    let mut most = u32x16::splat(simd, 0);
    let mut group_of_most = most;
    for (first, rows) in covering(points) {
        let bits = distance_squared(load(simd, rows), center).to_bits();
        group_of_most = bits.simd_gt(most).select(u32x16::splat(simd, first as u32), group_of_most);
        most = most.max(bits);
    }
    let bits = most.reduce_max();
    let indices = group_of_most + u32x16::from_fn(simd, |lane| lane as u32);
    let index = most.simd_eq(bits).select(indices, u32x16::splat(simd, u32::MAX)).reduce_min();
    (index as usize, f32::from_bits(bits))
}

/// [`farthest`] for distances that `f32` cannot square.
#[cold]
pub(super) fn farthest_in_f64(points: impl Iterator<Item = Vec3>, center: Vec3) -> (usize, f64) {
    let mut best = (0, 0.0);
    for (index, point) in points.enumerate() {
        let squared = point.as_dvec3().distance_squared(center.as_dvec3());
        if !squared.is_finite() {
            return (index, f64::INFINITY);
        } else if squared > best.1 {
            best = (index, squared);
        }
    }
    (best.0, best.1 * MARGIN)
}

/// The index of the farthest of a few points, the first on ties, and their squared reach.
pub(crate) fn farthest(points: Positions<'_>, center: Vec3) -> (usize, f64) {
    debug_assert!(u32::try_from(points.len()).is_ok());
    let (index, most) = dispatch!(level(), simd => farthest_kernel(simd, points, center));
    trusted(most).map_or_else(|| farthest_in_f64(points.iter(), center), |reach| (index, reach))
}

/// The greatest `(dx*dx + dy*dy) + dz*dz` in plain `f32`, or NaN if any is.
pub(crate) fn max_f32_distance_squared(points: Positions<'_>, center: Vec3) -> f32 {
    let level = level();
    let span = |span: Positions<'_>| dispatch!(level, simd => by_stride!(span => max_kernel(simd, span, splat(simd, center))));
    f32::from_bits(fold_spans(points, |points| span(points).to_bits(), u32::max))
}

/// The squared reach of `points` from `center`.
pub(crate) fn reach_squared(points: Positions<'_>, center: Vec3) -> f64 {
    trusted(max_f32_distance_squared(points, center))
        .unwrap_or_else(|| farthest_in_f64(points.iter(), center).1)
}

/// Offers `grow` the points in order, leaving out those that the sphere so far plainly holds.
/// `grow` must test the point again, since the sphere may have grown since it was picked.
pub(crate) fn grow_over(
    points: Positions<'_>,
    mut sphere: Sphere,
    grow: impl Fn(&mut Sphere, Vec3),
) -> Sphere {
    if points.len() >= LANES {
        dispatch!(level(), simd => by_stride!(points => {
            let mut center = splat(simd, sphere.center);
            for (first, rows) in whole(points) {
                let squared = distance_squared(load(simd, rows), center);
                let outside = squared.simd_gt(sphere.radius * sphere.radius).to_bitmask();
                if outside != 0 {
                    for index in first + outside.trailing_zeros() as usize..first + LANES {
                        grow(&mut sphere, points.at(index));
                    }
                    center = splat(simd, sphere.center);
                }
            }
        }));
    }
    for index in points.len() / LANES * LANES..points.len() {
        grow(&mut sphere, points.at(index));
    }
    sphere
}
