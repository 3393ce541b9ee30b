//! A sphere against a sphere.

use glam::{DVec3, Vec3};

use super::hit::approach;
use super::{Contact, Impact, Sphere};

impl Sphere {
    /// From the centre of `other` to this one's, and the sum of the radii.
    fn apart(self, other: Self) -> (DVec3, f64) {
        (
            self.center.as_dvec3() - other.center.as_dvec3(),
            f64::from(self.radius) + f64::from(other.radius),
        )
    }

    /// Whether the centres are closer than the sum of the radii. Touching is not a hit.
    pub fn hits_sphere(self, other: Self) -> bool {
        let (offset, radii) = self.apart(other);
        offset.length_squared() < radii * radii
    }

    /// The overlap, if [`Sphere::hits_sphere`]. Where the centres coincide, the normal is +x.
    pub fn contact_sphere(self, other: Self) -> Option<Contact> {
        self.hits_sphere(other).then(|| {
            let (offset, radii) = self.apart(other);
            let (distance, normal) = (offset.length(), offset.normalize_or(DVec3::X));
            // The middle of what both cover of the line through their centres.
            let (own, theirs) = (f64::from(self.radius), f64::from(other.radius));
            let middle = (distance - own).max(-theirs).midpoint((distance + own).min(theirs));
            Contact::new(other.center.as_dvec3() + normal * middle, normal, radii - distance)
        })
    }

    /// When this sphere, moving by `motion`, first meets `other`. Spheres that touch at the start
    /// meet only if this one moves inwards.
    pub fn sweep_sphere(self, motion: Vec3, other: Self) -> Option<Impact> {
        self.travel_to_sphere(motion, other, 1.0)
    }

    /// [`Sphere::sweep_sphere`], for `duration` times the motion.
    pub(super) fn travel_to_sphere(
        self,
        motion: Vec3,
        other: Self,
        duration: f64,
    ) -> Option<Impact> {
        if let Some(contact) = self.contact_sphere(other) {
            return Some(contact.at_start());
        }
        let ((offset, radii), motion) = (self.apart(other), motion.as_dvec3());
        let time = approach(offset, motion, radii).filter(|time| *time <= duration)?;
        let normal =
            if radii > 0.0 { offset + motion * time } else { offset }.normalize_or(DVec3::X);
        Some(Impact::new(other.center.as_dvec3() + normal * f64::from(other.radius), normal, time))
    }
}
