//! Turns a measured distance into a radius that is certain to contain the points, by rounding
//! outwards.

use glam::Vec3;

use crate::shape::{Sphere, round_up};

/// Half the least positive `f32`: the most that a product gains or loses by underflow.
const UNDERFLOW: f64 = f32::from_bits(1) as f64 / 2.0;

/// Turns an exact squared distance into a squared reach: in `f32` it is within six roundoffs.
pub(crate) const F32_MARGIN: f64 = 1.0 + 6.25 / (1 << 24) as f64;

/// The least `f32` sphere about `center` that covers a squared reach from the `simd` passes.
pub(crate) fn sphere(center: Vec3, reach_squared: f64) -> Sphere {
    // Each of three squares may have been rounded up, unless all of them vanish.
    let underflow = if reach_squared > UNDERFLOW { 3.0 * UNDERFLOW } else { 0.0 };
    // Adding 0 spares users a centre of -0.
    Sphere::new(center + 0.0, round_up((reach_squared + underflow).sqrt()))
}
