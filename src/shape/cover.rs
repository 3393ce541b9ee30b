//! Several spheres as one shape.

use glam::Vec3;

use super::{Aabb, Contact, Impact, Ray, Sphere};

/// The union of some spheres, as [`Cover::fit`] gives it.
///
/// Its hit tests are those of its spheres. An overlap is that of the deepest pair, so moving by it
/// may leave another; an impact is the earliest.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Cover {
    /// The spheres, of a fitted cover the largest first.
    pub spheres: Vec<Sphere>,
    /// How far the cover's outside is from the model's surface at most, as measured at many points.
    pub overshoot: f32,
}

/// With an overshoot of 0.
impl From<Vec<Sphere>> for Cover {
    fn from(spheres: Vec<Sphere>) -> Self {
        Self { spheres, overshoot: 0.0 }
    }
}

impl Cover {
    /// The cover of a model that stands at `position`.
    #[must_use]
    pub fn placed(mut self, position: Vec3) -> Self {
        self.spheres.iter_mut().for_each(|sphere| *sphere = sphere.placed(position));
        self
    }

    fn deepest(&self, contact: impl Fn(Sphere) -> Option<Contact>) -> Option<Contact> {
        let contacts = self.spheres.iter().copied().filter_map(contact);
        contacts.min_by(|a, b| b.depth.total_cmp(&a.depth))
    }

    fn earliest(&self, impact: impl Fn(Sphere) -> Option<Impact>) -> Option<Impact> {
        self.spheres.iter().copied().filter_map(impact).min_by(|a, b| a.time.total_cmp(&b.time))
    }

    /// Whether any sphere [hits](Sphere::hits_sphere) `other`.
    pub fn hits_sphere(&self, other: Sphere) -> bool {
        self.spheres.iter().any(|sphere| sphere.hits_sphere(other))
    }

    /// Whether any sphere [hits](Sphere::hits_aabb) `aabb`.
    pub fn hits_aabb(&self, aabb: Aabb) -> bool {
        self.spheres.iter().any(|sphere| sphere.hits_aabb(aabb))
    }

    /// Whether any sphere hits any of `other`'s.
    pub fn hits_cover(&self, other: &Self) -> bool {
        other.spheres.iter().any(|sphere| self.hits_sphere(*sphere))
    }

    /// The deepest overlap with `other`.
    pub fn contact_sphere(&self, other: Sphere) -> Option<Contact> {
        self.deepest(|sphere| sphere.contact_sphere(other))
    }

    /// The deepest overlap with `aabb`.
    pub fn contact_aabb(&self, aabb: Aabb) -> Option<Contact> {
        self.deepest(|sphere| sphere.contact_aabb(aabb))
    }

    /// The deepest overlap with `other`.
    pub fn contact_cover(&self, other: &Self) -> Option<Contact> {
        other.deepest(|sphere| self.contact_sphere(sphere))
    }

    /// When this cover, moving by `motion`, first meets `other`.
    pub fn sweep_sphere(&self, motion: Vec3, other: Sphere) -> Option<Impact> {
        let overlap = self.contact_sphere(other).map(Contact::at_start);
        overlap.or_else(|| self.earliest(|sphere| sphere.sweep_sphere(motion, other)))
    }

    /// When this cover, moving by `motion`, first meets `aabb`.
    pub fn sweep_aabb(&self, motion: Vec3, aabb: Aabb) -> Option<Impact> {
        let overlap = self.contact_aabb(aabb).map(Contact::at_start);
        overlap.or_else(|| self.earliest(|sphere| sphere.sweep_aabb(motion, aabb)))
    }

    /// When this cover, moving by `motion`, first meets `other`.
    pub fn sweep_cover(&self, motion: Vec3, other: &Self) -> Option<Impact> {
        let overlap = self.contact_cover(other).map(Contact::at_start);
        overlap.or_else(|| other.earliest(|sphere| self.sweep_sphere(motion, sphere)))
    }
}

impl Ray {
    /// Where the ray first meets one of the spheres of `cover`.
    pub fn cast_cover(self, cover: &Cover) -> Option<Impact> {
        cover.earliest(|sphere| self.cast_sphere(sphere))
    }
}
