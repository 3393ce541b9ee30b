//! How shapes, which know nothing of files, are stored.

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::shape::{Aabb, Cover, Sphere};

/// The collider that was chosen for an engine, with padding.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// The model's sphere.
    Sphere {
        /// The centre.
        #[serde(with = "as_array")]
        center: Vec3,
        /// The radius.
        radius: f32,
    },
    /// The sphere over the rest pose and all clips.
    Envelope {
        /// The centre.
        #[serde(with = "as_array")]
        center: Vec3,
        /// The radius.
        radius: f32,
    },
    /// The spheres of [`Collider::cover`](super::Collider::cover).
    Cover,
    /// A box along the axes.
    Box {
        /// The centre.
        #[serde(with = "as_array")]
        center: Vec3,
        /// The lengths of its sides.
        #[serde(with = "as_array")]
        size: Vec3,
    },
    /// As in [`Capsule`](crate::Capsule).
    Capsule {
        /// The centre of one end.
        #[serde(with = "as_array")]
        a: Vec3,
        /// The centre of the other.
        #[serde(with = "as_array")]
        b: Vec3,
        /// The radius.
        radius: f32,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Aabb")]
pub(super) struct AabbJson {
    #[serde(with = "as_array")]
    min: Vec3,
    #[serde(with = "as_array")]
    max: Vec3,
}

#[derive(Serialize, Deserialize)]
struct SphereJson {
    center: [f32; 3],
    radius: f32,
}

#[derive(Serialize, Deserialize)]
struct CoverJson {
    spheres: Vec<SphereJson>,
    overshoot: f32,
}

impl Serialize for Cover {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let stored =
            |sphere: &Sphere| SphereJson { center: sphere.center.into(), radius: sphere.radius };
        CoverJson { spheres: self.spheres.iter().map(stored).collect(), overshoot: self.overshoot }
            .serialize(to)
    }
}

impl<'de> Deserialize<'de> for Cover {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let CoverJson { spheres, overshoot } = CoverJson::deserialize(from)?;
        let spheres = spheres.iter().map(|stored| Sphere::new(stored.center.into(), stored.radius));
        Ok(Self { spheres: spheres.collect(), overshoot })
    }
}

pub(super) mod as_array {
    use glam::Vec3;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(vector: &Vec3, to: S) -> Result<S::Ok, S::Error> {
        vector.to_array().serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
        <[f32; 3]>::deserialize(from).map(Vec3::from)
    }
}
