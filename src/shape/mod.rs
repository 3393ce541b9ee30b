//! The shapes that colliders are made of, and the hit tests between them.
//!
//! Tests take `f32`, compare squared distances in `f64`, and never allocate. With a NaN they miss.

mod aabb;
mod capsule;
mod compound;
mod cover;
mod flat;
mod hit;
mod hull;
mod oriented_box;
mod piece;
mod pose;
mod ray;
mod sphere;
mod sphere_aabb;
mod sphere_sphere;

pub use aabb::Aabb;
pub use capsule::Capsule;
pub use compound::Compound;
pub use cover::Cover;
pub use flat::{Circle, Rect};
pub use hit::{Contact, Impact};
pub use hull::Hull;
pub use oriented_box::OrientedBox;
pub use piece::Piece;
pub use pose::Pose;
pub use ray::Ray;
pub use sphere::Sphere;
#[cfg(feature = "load")]
pub(crate) use sphere::greatest_stretch;

/// The least `f32` that is not below `value`.
pub(crate) fn round_up(value: f64) -> f32 {
    let nearest = value as f32;
    std::hint::select_unpredictable(f64::from(nearest) < value, nearest.next_up(), nearest)
}
