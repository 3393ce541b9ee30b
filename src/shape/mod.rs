//! The shapes that colliders are made of.

mod aabb;
mod sphere;

pub use aabb::Aabb;
pub use sphere::Sphere;

/// The least `f32` that is not below `value`.
pub(crate) fn round_up(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) < value { nearest.next_up() } else { nearest }
}
