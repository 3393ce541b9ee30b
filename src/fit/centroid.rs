//! D3DX's definition without its drift: the mean, and the farthest point from it.

use super::outward;
use crate::positions::Positions;
use crate::shape::Sphere;
use crate::simd;

pub(super) fn fit(points: Positions<'_>) -> Sphere {
    let center = (simd::sum(points) / points.len() as f64).as_vec3();
    outward::sphere(center, simd::reach_squared(points, center))
}
