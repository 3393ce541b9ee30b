use glam::Vec3;

/// A solid sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// The centre.
    pub center: Vec3,
    /// The radius, which is not negative.
    pub radius: f32,
}

impl Sphere {
    /// The sphere of `radius` about `center`.
    pub const fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }
}
