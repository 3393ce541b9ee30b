use glam::{DVec3, Vec3};

use super::{Contact, Impact};

/// A solid box whose faces follow the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner, nowhere below `min`.
    pub max: Vec3,
}

impl Aabb {
    /// The box from `min` to `max`.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// Whether the boxes share a point. Touching is a hit.
    pub fn hits_aabb(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The overlap, if [`Aabb::hits_aabb`]. Its point is the middle of what they share.
    pub fn contact_aabb(self, other: Self) -> Option<Contact> {
        self.hits_aabb(other).then(|| {
            let (normal, depth) = self.separation(other);
            Contact::new(self.middle_of_overlap(DVec3::ZERO, other), normal, depth)
        })
    }

    /// When this box, moving by `motion`, first touches `other`.
    pub fn sweep_aabb(self, motion: Vec3, other: Self) -> Option<Impact> {
        self.travel_to_aabb(motion, other, 1.0)
    }

    /// [`Aabb::sweep_aabb`], for `duration` times the motion.
    pub(super) fn travel_to_aabb(self, motion: Vec3, other: Self, duration: f64) -> Option<Impact> {
        if let Some(contact) = self.contact_aabb(other) {
            return Some(contact.at_start());
        }
        // They overlap on an axis while the distance moved lies between these two.
        let (least, most) = (
            other.min.as_dvec3() - self.max.as_dvec3(),
            other.max.as_dvec3() - self.min.as_dvec3(),
        );
        let motion = motion.as_dvec3();
        let (mut enter, mut leave, mut normal) = (0.0, duration, None);
        for axis in 0..3 {
            let (speed, least, most) = (motion[axis], least[axis], most[axis]);
            if speed == 0.0 && least <= 0.0 && most >= 0.0 {
                continue;
            }
            let (near, far) = if speed > 0.0 {
                (least / speed, most / speed)
            } else {
                (most / speed, least / speed)
            };
            if !near.is_finite() || far.is_nan() {
                return None;
            }
            if near > enter {
                (enter, normal) = (near, Some(DVec3::AXES[axis] * -speed.signum()));
            }
            leave = leave.min(far);
        }
        let normal = normal.filter(|_| enter <= leave)?;
        Some(Impact::new(self.middle_of_overlap(motion * enter, other), normal, enter))
    }

    fn middle_of_overlap(self, moved: DVec3, other: Self) -> DVec3 {
        other
            .nearest(self.min.as_dvec3() + moved)
            .midpoint(other.nearest(self.max.as_dvec3() + moved))
    }

    /// The direction and length of the shortest move after which this box only touches `other`.
    pub(super) fn separation(self, other: Self) -> (DVec3, f64) {
        let (up, down) = (
            other.max.as_dvec3() - self.min.as_dvec3(),
            self.max.as_dvec3() - other.min.as_dvec3(),
        );
        let moves = (0..3)
            .flat_map(|axis| [(DVec3::AXES[axis], up[axis]), (-DVec3::AXES[axis], down[axis])]);
        moves
            .fold((DVec3::X, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
    }

    pub(super) fn nearest(self, point: DVec3) -> DVec3 {
        point.max(self.min.as_dvec3()).min(self.max.as_dvec3())
    }

    pub(super) fn is_nan(self) -> bool {
        self.min.is_nan() || self.max.is_nan()
    }
}
