//! What a hit test tells, and the one equation that all the round ones solve.

use glam::{DVec3, Vec2, Vec3};

/// How a shape A overlaps a shape B. `V` is `Vec3`, or `Vec2` in the plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<V = Vec3> {
    /// A point that lies in both.
    pub point: V,
    /// The unit direction in which moving A by `depth` leaves them just touching.
    pub normal: V,
    /// The shortest such move; never negative.
    pub depth: f32,
}

/// Where a moving shape or a ray first meets a shape B. `V` is `Vec3`, or `Vec2` in the plane.
///
/// If they overlap from the start, `time` is 0 and the rest is as in their [`Contact`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<V = Vec3> {
    /// Where they touch.
    pub point: V,
    /// The unit normal of B there, pointing out of it.
    pub normal: V,
    /// When, in multiples of the motion (0 to 1) or of the ray's direction (0 or more).
    pub time: f32,
}

impl Contact {
    pub(crate) fn new(point: DVec3, normal: DVec3, depth: f64) -> Self {
        Self {
            point: point.as_vec3(),
            normal: normal.as_vec3() + 0.0,
            depth: depth.max(0.0) as f32,
        }
    }

    pub(crate) fn at_start(self) -> Impact {
        Impact { point: self.point, normal: self.normal, time: 0.0 }
    }

    pub(super) fn flat(self) -> Contact<Vec2> {
        Contact { point: self.point.truncate(), normal: self.normal.truncate(), depth: self.depth }
    }
}

impl Impact {
    pub(crate) fn new(point: DVec3, normal: DVec3, time: f64) -> Self {
        Self { point: point.as_vec3(), normal: normal.as_vec3() + 0.0, time: time as f32 + 0.0 }
    }

    pub(super) fn flat(self) -> Impact<Vec2> {
        Impact { point: self.point.truncate(), normal: self.normal.truncate(), time: self.time }
    }
}

/// When `offset + time * velocity` first comes within `radius` of the origin, if it is approaching.
pub(super) fn approach(offset: DVec3, velocity: DVec3, radius: f64) -> Option<f64> {
    let closing = -offset.dot(velocity);
    // By the cross product, since b² - ac loses a small target at a great distance.
    let (room, miss) =
        (velocity.length_squared() * (radius * radius), offset.cross(velocity).length_squared());
    let gap = offset.length_squared() - radius * radius;
    // Rounding must not decide a path that exactly grazes.
    let meets = closing > 0.0 && miss <= room * (1.0 + 8.0 * f64::EPSILON);
    meets.then(|| gap.max(0.0) / (closing + (room - miss).max(0.0).sqrt()))
}
