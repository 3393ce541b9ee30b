use glam::{Quat, Vec3};

/// A rigid frame: a rotation, and then a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose {
    /// Where the frame's origin is.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// The frame that moves nothing.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// The frame that only moves things by `translation`.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY }
    }

    /// Where `point` of this frame is in the space around it.
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        (self.rotation.as_dquat().normalize() * point.as_dvec3() + self.translation.as_dvec3())
            .as_vec3()
    }
}
