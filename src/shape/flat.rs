//! Shapes in the plane, which are tested as a sphere and as a column without ends.

use glam::Vec2;

use super::{Aabb, Contact, Impact, Sphere};

/// A solid circle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// The centre.
    pub center: Vec2,
    /// The radius, which is not negative.
    pub radius: f32,
}

/// A solid rectangle whose sides follow the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The corner with the least x and y: the top left, where y points down.
    pub corner: Vec2,
    /// The width and the height, which are not negative.
    pub size: Vec2,
}

impl Circle {
    /// The circle of `radius` about `center`.
    pub const fn new(center: Vec2, radius: f32) -> Self {
        Self { center, radius }
    }

    pub(crate) fn solid(self) -> Sphere {
        Sphere::new(self.center.extend(0.0), self.radius)
    }

    /// As [`Sphere::hits_sphere`]: touching is not a hit.
    pub fn hits_circle(self, other: Self) -> bool {
        self.solid().hits_sphere(other.solid())
    }

    /// As [`Sphere::contact_sphere`].
    pub fn contact_circle(self, other: Self) -> Option<Contact<Vec2>> {
        self.solid().contact_sphere(other.solid()).map(Contact::flat)
    }

    /// As [`Sphere::sweep_sphere`].
    pub fn sweep_circle(self, motion: Vec2, other: Self) -> Option<Impact<Vec2>> {
        self.solid().sweep_sphere(motion.extend(0.0), other.solid()).map(Impact::flat)
    }

    /// As [`Sphere::hits_aabb`]: touching is a hit.
    pub fn hits_rect(self, rect: Rect) -> bool {
        self.solid().hits_aabb(rect.solid())
    }

    /// As [`Sphere::contact_aabb`].
    pub fn contact_rect(self, rect: Rect) -> Option<Contact<Vec2>> {
        self.solid().contact_aabb(rect.solid()).map(Contact::flat)
    }

    /// As [`Sphere::sweep_aabb`].
    pub fn sweep_rect(self, motion: Vec2, rect: Rect) -> Option<Impact<Vec2>> {
        self.solid().sweep_aabb(motion.extend(0.0), rect.solid()).map(Impact::flat)
    }
}

impl Rect {
    /// The rectangle with its top-left corner at `x`, `y`.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { corner: Vec2::new(x, y), size: Vec2::new(width, height) }
    }

    /// Endless in z, so that no contact ever points out of the plane.
    pub(crate) fn solid(self) -> Aabb {
        Aabb::new(
            self.corner.extend(f32::NEG_INFINITY),
            (self.corner + self.size).extend(f32::INFINITY),
        )
    }

    /// As [`Aabb::hits_aabb`]: touching is a hit.
    pub fn hits_rect(self, other: Self) -> bool {
        self.solid().hits_aabb(other.solid())
    }

    /// As [`Aabb::contact_aabb`].
    pub fn contact_rect(self, other: Self) -> Option<Contact<Vec2>> {
        self.solid().contact_aabb(other.solid()).map(Contact::flat)
    }
}
