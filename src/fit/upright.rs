//! A capsule along one axis, which is what a character controller needs.

use glam::Vec3;

use super::{FitError, Method};
use crate::positions::Positions;
use crate::shape::{Capsule, round_up};

/// Multiples of the least radius. A slightly wider capsule can be much shorter.
const WIDENINGS: [f64; 6] = [1.0, 1.004, 1.015, 1.035, 1.065, 1.1];

impl Capsule {
    /// A small capsule that holds `points`, and whose ends differ only along `axis`: 0, 1 or 2.
    pub(crate) fn upright(points: Positions<'_>, axis: usize) -> Result<Self, FitError> {
        let at_height = |mut point: Vec3, height: f32| {
            point[axis] = height;
            point
        };
        let flat: Vec<Vec3> = points.iter().map(|point| at_height(point, 0.0)).collect();
        let circle = Method::Exact.fit(Positions::from(&flat[..]))?;
        let middle = circle.center.as_dvec3();
        // Each point's height, and its squared distance from the axis.
        let profile: Vec<(f64, f64)> = (points.iter().zip(&flat))
            .map(|(point, flat)| (point[axis].into(), flat.as_dvec3().distance_squared(middle)))
            .collect();
        let with_radius = |radius: f64| {
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            for (height, squared) in &profile {
                let within = (radius * radius - squared).max(0.0).sqrt();
                (low, high) = (low.min(height + within), high.max(height - within));
            }
            let ends = if low <= high { [low, high] } else { [low.midpoint(high); 2] };
            let [low, high] = ends.map(|end| end as f32 + 0.0);
            // Measured from the stored ends, with room for a plain test in `f32`.
            let reach = profile.iter().map(|(height, squared)| {
                let beyond = (f64::from(low) - height).max(height - f64::from(high)).max(0.0);
                squared + beyond * beyond
            });
            let radius = round_up(reach.fold(0.0, f64::max).sqrt() * (1.0 + 1e-6));
            Self { a: at_height(circle.center, low), b: at_height(circle.center, high), radius }
        };
        let capsules = WIDENINGS.map(|factor| with_radius(f64::from(circle.radius) * factor));
        let best = capsules.into_iter().min_by(|a, b| a.volume().total_cmp(&b.volume()));
        best.filter(|it| it.radius.is_finite()).ok_or(FitError::Overflow)
    }
}
