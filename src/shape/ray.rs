use glam::{DVec3, Vec3};

use super::{Aabb, Impact, Sphere};

/// The points `origin + time * direction`, for times of 0 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it goes. With a unit vector, times are distances.
    pub direction: Vec3,
}

impl Ray {
    /// The ray from `origin` along `direction`.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction }
    }

    /// Where the ray first meets `sphere`. Touching is a hit, and a start inside is one at time 0.
    pub fn cast_sphere(self, sphere: Sphere) -> Option<Impact> {
        let offset = self.origin.as_dvec3() - sphere.center.as_dvec3();
        let radius = f64::from(sphere.radius);
        if offset.length_squared() == radius * radius {
            return Some(Impact::new(self.origin.as_dvec3(), offset.normalize_or(DVec3::X), 0.0));
        }
        Sphere::new(self.origin, 0.0).travel_to_sphere(self.direction, sphere, f64::INFINITY)
    }

    /// Where the ray first meets `aabb`. Touching is a hit, and a start inside is one at time 0.
    pub fn cast_aabb(self, aabb: Aabb) -> Option<Impact> {
        Aabb::new(self.origin, self.origin).travel_to_aabb(self.direction, aabb, f64::INFINITY)
    }
}
