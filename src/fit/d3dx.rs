//! `D3DXComputeBoundingSphere`, as recorded from Wine 8. Every step rounds to `f32`.

use crate::positions::Positions;
use crate::shape::Sphere;
use crate::simd;

pub(super) fn fit(points: Positions<'_>) -> Sphere {
    // A rounded reciprocal and three products: dividing gives other bits half the time.
    let center = simd::sum_in_order(points) * (1.0 / points.len() as f32);
    // D3DX takes a square root for each point. That is monotonic, so the root of the maximum is the
    // same.
    Sphere::new(center, simd::max_f32_distance_squared(points, center).sqrt())
}
