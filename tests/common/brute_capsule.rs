//! The slow way to a small capsule.

use std::f64::consts::PI;

use bsphere::Method;
use bsphere::glam::{DVec3, Vec3};

/// The least volume over so many `directions`, each with the axis through the centre of the smallest
/// circle, and with many radii.
pub fn least_volume(points: &[Vec3], directions: u32) -> f64 {
    let along = |nth: u32| {
        let (height, turn) = (
            (f64::from(nth) + 0.5) / f64::from(directions),
            f64::from(nth) * PI * (3.0 - 5f64.sqrt()),
        );
        let axis = (DVec3::new(turn.cos(), turn.sin(), 0.0) * (1.0 - height * height).sqrt())
            .with_z(height)
            .as_vec3();
        let flat: Vec<Vec3> =
            points.iter().map(|point| point.reject_from_normalized(axis)).collect();
        let circle = Method::Exact.fit((&flat[..]).into()).unwrap();
        let volume = |step: u8| {
            let radius = circle.radius * (1.0 + 0.002 * f32::from(step).powi(2));
            let spans = points.iter().zip(&flat).map(|(point, flat)| {
                (point.dot(axis), (radius * radius - flat.distance_squared(circle.center)).sqrt())
            });
            let (low, high) = spans.fold((f32::MAX, f32::MIN), |(low, high), (at, within)| {
                (low.min(at + within), high.max(at - within))
            });
            PI * f64::from(radius * radius * ((high - low).max(0.0) + radius * 4.0 / 3.0))
        };
        (0..12).map(volume).fold(f64::MAX, f64::min)
    };
    (0..directions).map(along).fold(f64::MAX, f64::min)
}
