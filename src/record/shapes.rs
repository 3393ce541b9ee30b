//! The `shape` of a record.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The kind of collider that was chosen, with padding. [`Collider::bodies`](super::Collider::bodies)
/// gives the collider itself, whatever its kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// The model's sphere, or the one that `auto` fitted.
    Sphere {
        /// The centre.
        center: Vec3,
        /// The radius.
        radius: f32,
    },
    /// The sphere over the rest pose and all clips.
    Envelope {
        /// The centre.
        center: Vec3,
        /// The radius.
        radius: f32,
    },
    /// The spheres of [`Collider::cover`](super::Collider::cover).
    Cover,
    /// A box along the axes.
    Box {
        /// The centre.
        center: Vec3,
        /// The lengths of its sides.
        size: Vec3,
    },
    /// As in [`Capsule`](crate::Capsule).
    Capsule {
        /// The centre of one end.
        a: Vec3,
        /// The centre of the other.
        b: Vec3,
        /// The radius.
        radius: f32,
    },
    /// One convex hull, whose points are in the body.
    Hull,
    /// The pieces in the bodies. From `auto`, that may be one box that does not follow the axes.
    Compound,
    /// The model's own triangles, which the record does not repeat.
    Mesh,
    /// No collider.
    None,
}

impl Shape {
    /// Its `type` in a record.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sphere { .. } => "sphere",
            Self::Envelope { .. } => "envelope",
            Self::Cover => "cover",
            Self::Box { .. } => "box",
            Self::Capsule { .. } => "capsule",
            Self::Hull => "hull",
            Self::Compound => "compound",
            Self::Mesh => "mesh",
            Self::None => "none",
        }
    }
}
