//! The sphere about the model's own origin.

use glam::Vec3;

use super::outward;
use crate::positions::Positions;
use crate::shape::Sphere;
use crate::simd;

pub(super) fn fit(points: Positions<'_>) -> Sphere {
    outward::sphere(Vec3::ZERO, simd::reach_squared(points, Vec3::ZERO))
}
