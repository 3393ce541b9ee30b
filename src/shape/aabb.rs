use glam::Vec3;

/// A solid box whose faces follow the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner, nowhere below `min`.
    pub max: Vec3,
}

impl Aabb {
    /// The box from `min` to `max`.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }
}
