use glam::Vec3;

/// The convex hull of some points, as a solid.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct Hull {
    /// Its corners, in no order.
    pub points: Vec<Vec3>,
}
