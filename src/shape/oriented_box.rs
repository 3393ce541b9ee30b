use glam::{DQuat, DVec3, Quat, Vec3};

use super::{Aabb, round_up};

/// A solid box in any orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct OrientedBox {
    /// The centre.
    pub center: Vec3,
    /// The full lengths of its sides.
    pub size: Vec3,
    /// Turns the box about its centre.
    pub rotation: Quat,
}

impl OrientedBox {
    /// The rotation without the rounding in its length, which would scale the box.
    pub(crate) fn unit_rotation(self) -> DQuat {
        self.rotation.as_dquat().normalize()
    }

    /// Corner `n` is on the far side of x, y and z if bit 0, 1 and 2 of `n` is set.
    pub(crate) fn corners(self) -> [DVec3; 8] {
        let rotation = self.unit_rotation();
        std::array::from_fn(|bits| {
            let side = DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
            self.center.as_dvec3() + rotation * (side * self.size.as_dvec3())
        })
    }
}

/// The smallest box that holds the other, with its size rounded up.
impl From<Aabb> for OrientedBox {
    fn from(Aabb { min, max }: Aabb) -> Self {
        let (low, high) = (min.as_dvec3(), max.as_dvec3());
        let center = low.midpoint(high).as_vec3() + 0.0;
        let half = (high - center.as_dvec3()).max(center.as_dvec3() - low);
        Self {
            center,
            size: (half * 2.0).to_array().map(round_up).into(),
            rotation: Quat::IDENTITY,
        }
    }
}
