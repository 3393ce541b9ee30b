//! J. Ritter, "An Efficient Bounding Sphere", Graphics Gems (1990), in DirectXMath's `f32` steps.

use glam::{DVec3, Vec3};

use super::outward;
use crate::positions::Positions;
use crate::shape::Sphere;
use crate::simd;

/// The sizes of model whose squared distances `f32` can hold.
const ORDINARY: std::ops::Range<f64> = 1e-15..1e18;

/// `None` if a point is not finite.
pub(super) fn fit(points: Positions<'_>) -> Option<Sphere> {
    let extremes = simd::extremes(points)?;
    let corner =
        |end: usize| Vec3::from([0, 1, 2].map(|axis| extremes[axis][end][axis])).as_dvec3();
    let size = (corner(1) - corner(0)).max_element();
    let grown = if size == 0.0 || ORDINARY.contains(&size) {
        simd::grow_over(points, seed(extremes), grow)
    } else {
        fit_resized(points, corner(0), size)?
    };
    // Each step rounded the centre, which can leave an earlier point just outside.
    let held = outward::sphere(grown.center, simd::reach_squared(points, grown.center));
    Some(Sphere::new(held.center, held.radius.max(grown.radius)))
}

/// The sphere across the pair that lies farthest apart; on ties z, then y.
fn seed(extremes: [[Vec3; 2]; 3]) -> Sphere {
    let across = |[low, high]: [Vec3; 2]| {
        Sphere::new(high + (low - high) * 0.5, (high - low).length() * 0.5)
    };
    let [x, y, z] = extremes.map(across);
    let wider = |a: Sphere, b: Sphere| if a.radius > b.radius { a } else { b };
    wider(wider(x, y), z)
}

/// Takes in `point`, keeping the opposite side of the sphere where it is.
#[inline(always)]
fn grow(sphere: &mut Sphere, point: Vec3) {
    let delta = point - sphere.center;
    let squared = delta.length_squared();
    if squared > sphere.radius * sphere.radius {
        let distance = squared.sqrt();
        sphere.radius = (sphere.radius + distance) * 0.5;
        sphere.center += (1.0 - sphere.radius / distance) * delta;
    }
}

/// Fits a copy of unit size, for models too small or too large for the `f32` steps.
#[cold]
fn fit_resized(points: Positions<'_>, origin: DVec3, size: f64) -> Option<Sphere> {
    let resize = |point: Vec3| ((point.as_dvec3() - origin) / size).as_vec3().to_array();
    let unit = fit(Positions::from_slice(&points.iter().map(resize).collect::<Vec<_>>()))?;
    let center = origin + unit.center.as_dvec3() * size;
    Some(Sphere::new(center.as_vec3(), (f64::from(unit.radius) * size) as f32))
}
