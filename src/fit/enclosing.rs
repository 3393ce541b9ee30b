//! The smallest sphere around some spheres.

use glam::DVec3;

use super::{Method, outward};
use crate::positions::Positions;
use crate::shape::Sphere;

/// Enough for the radius to settle to about 1e-6 of itself.
const MOST_ROUNDS: usize = 100;

impl Sphere {
    /// A sphere that is certain to hold all of `spheres`, and is within 1e-5 of the smallest that
    /// does. `None` if there are none, or one is not finite.
    pub fn enclosing(spheres: &[Self]) -> Option<Self> {
        // The smallest sphere around some of their points is a lower bound. Each round adds the
        // point that lies farthest outside it.
        let (mut center, mut points) = (spheres.first()?.center, Vec::new());
        let mut best = (f64::INFINITY, center);
        for _ in 0..MOST_ROUNDS {
            let from = center.as_dvec3();
            let reach =
                |sphere: &Self| sphere.center.as_dvec3().distance(from) + f64::from(sphere.radius);
            let farthest =
                spheres.iter().max_by(|a, b| reach(a).abs().total_cmp(&reach(b).abs()))?;
            let outward = (farthest.center.as_dvec3() - from).normalize_or(DVec3::X);
            points.push((from + outward * reach(farthest)).as_vec3().to_array());
            best = if reach(farthest) < best.0 { (reach(farthest), center) } else { best };
            let least = Method::Exact.fit(Positions::from_slice(&points)).ok()?;
            if best.0 <= f64::from(least.radius) * (1.0 + 2e-6) {
                break;
            }
            center = least.center;
        }
        Some(outward::sphere(best.1, best.0 * best.0 * outward::F32_MARGIN))
            .filter(|all| all.radius.is_finite())
    }
}
