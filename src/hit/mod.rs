//! Hit tests between any two pieces. Pairs that have a closed form use it, and `parry3d` does the rest.

#[cfg(feature = "cli")]
mod broad;
mod general;
#[cfg(feature = "cli")]
pub(crate) mod union;

use glam::{DQuat, DVec3, Quat, Vec3};

use crate::shape::{Aabb, Contact, Impact, OrientedBox, Piece, Ray, Sphere};
use general::core;

impl Piece {
    /// Whether the pieces overlap. Touching is a hit, except between two spheres. Pairs without
    /// a closed form are solved by iteration in `f32`, so one that barely touches may go either way.
    /// [`Piece::Mesh`] has no geometry of its own, so it hits nothing.
    pub fn hits(&self, other: &Self) -> bool {
        self.contact(other).is_some()
    }

    /// The overlap, if [`Piece::hits`].
    pub fn contact(&self, other: &Self) -> Option<Contact> {
        match (self, other) {
            (Self::Sphere(a), Self::Sphere(b)) => a.contact_sphere(*b),
            (Self::Sphere(a), Self::Box(b)) => {
                let (frame, aabb) = Frame::of(*b);
                let hit = frame.sphere(*a).contact_aabb(aabb)?;
                Some(Contact {
                    point: frame.point_out(hit.point),
                    normal: frame.out(hit.normal),
                    ..hit
                })
            }
            (Self::Box(_), Self::Sphere(_)) => other.contact(self).map(flipped_contact),
            (Self::Box(a), Self::Box(b)) if is_aligned(*a) && is_aligned(*b) => {
                Frame::of(*a).1.contact_aabb(Frame::of(*b).1)
            }
            _ => general::contact(&core(self)?, &core(other)?),
        }
    }

    /// When this piece, moving by `motion`, first meets `other`.
    pub fn sweep(&self, motion: Vec3, other: &Self) -> Option<Impact> {
        match (self, other) {
            (Self::Sphere(a), Self::Sphere(b)) => a.sweep_sphere(motion, *b),
            (Self::Sphere(a), Self::Box(b)) => {
                let (frame, aabb) = Frame::of(*b);
                Some(frame.impact_out(frame.sphere(*a).sweep_aabb(frame.inwards(motion), aabb)?))
            }
            (Self::Box(_), Self::Sphere(_)) => {
                other.sweep(-motion, self).map(|hit| flipped_impact(hit, motion))
            }
            (Self::Box(a), Self::Box(b)) if is_aligned(*a) && is_aligned(*b) => {
                Frame::of(*a).1.sweep_aabb(motion, Frame::of(*b).1)
            }
            _ => general::sweep(&core(self)?, motion, &core(other)?),
        }
    }
}

impl Ray {
    /// Where the ray first meets `piece`. Touching is a hit, and a start inside is one at time 0.
    pub fn cast_piece(self, piece: &Piece) -> Option<Impact> {
        match piece {
            Piece::Sphere(sphere) => self.cast_sphere(*sphere),
            Piece::Box(solid) => {
                let (frame, aabb) = Frame::of(*solid);
                let ray = Self::new(frame.point_in(self.origin), frame.inwards(self.direction));
                Some(frame.impact_out(ray.cast_aabb(aabb)?))
            }
            _ => general::cast(self, &core(piece)?),
        }
    }
}

/// The contact of B with A, as that of A with B.
fn flipped_contact(hit: Contact) -> Contact {
    Contact { normal: -hit.normal + 0.0, ..hit }
}

/// The impact of B moving by `-motion`, as that of A moving by `motion`.
fn flipped_impact(hit: Impact, motion: Vec3) -> Impact {
    Impact { point: hit.point + motion * hit.time, normal: -hit.normal + 0.0, ..hit }
}

fn is_aligned(solid: OrientedBox) -> bool {
    solid.rotation == Quat::IDENTITY
}

/// A frame in which a box follows the axes.
struct Frame {
    origin: DVec3,
    rotation: DQuat,
}

impl Frame {
    fn of(solid: OrientedBox) -> (Self, Aabb) {
        // A box that follows the axes stays where it is, so that nothing else is rounded.
        let (origin, center) = match is_aligned(solid) {
            true => (Vec3::ZERO, solid.center),
            false => (solid.center, Vec3::ZERO),
        };
        let frame = Self { origin: origin.as_dvec3(), rotation: solid.unit_rotation() };
        (frame, Aabb::new(center - solid.size / 2.0, center + solid.size / 2.0))
    }

    fn inwards(&self, vector: Vec3) -> Vec3 {
        (self.rotation.inverse() * vector.as_dvec3()).as_vec3()
    }

    fn out(&self, vector: Vec3) -> Vec3 {
        (self.rotation * vector.as_dvec3()).as_vec3() + 0.0
    }

    fn point_in(&self, point: Vec3) -> Vec3 {
        (self.rotation.inverse() * (point.as_dvec3() - self.origin)).as_vec3()
    }

    fn point_out(&self, point: Vec3) -> Vec3 {
        (self.rotation * point.as_dvec3() + self.origin).as_vec3()
    }

    fn sphere(&self, sphere: Sphere) -> Sphere {
        Sphere::new(self.point_in(sphere.center), sphere.radius)
    }

    fn impact_out(&self, hit: Impact) -> Impact {
        Impact { point: self.point_out(hit.point), normal: self.out(hit.normal), ..hit }
    }
}
