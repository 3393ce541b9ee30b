use std::f64::consts::PI;

use glam::Vec3;

/// A swept sphere: the points within `radius` of the segment from `a` to `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct Capsule {
    /// The centre of one end.
    pub a: Vec3,
    /// The centre of the other.
    pub b: Vec3,
    /// The radius, which is not negative.
    pub radius: f32,
}

impl Capsule {
    /// The volume.
    pub fn volume(self) -> f64 {
        let radius = f64::from(self.radius);
        PI * radius * radius * (self.a.as_dvec3().distance(self.b.as_dvec3()) + radius * 4.0 / 3.0)
    }
}
