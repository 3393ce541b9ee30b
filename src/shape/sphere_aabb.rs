//! A sphere against a box.

use glam::{DVec3, Vec3};

use super::hit::approach;
use super::{Aabb, Contact, Impact, Sphere};

impl Sphere {
    /// Whether the point of `aabb` nearest to the centre is within the radius. Touching is a hit.
    pub fn hits_aabb(self, aabb: Aabb) -> bool {
        let (center, radius) = (self.center.as_dvec3(), f64::from(self.radius));
        center.distance_squared(aabb.nearest(center)) <= radius * radius && !aabb.is_nan()
    }

    /// The overlap, if [`Sphere::hits_aabb`]. Its point is the one of the box that is nearest to the
    /// centre. A centre inside the box leaves by the nearest face.
    pub fn contact_aabb(self, aabb: Aabb) -> Option<Contact> {
        self.hits_aabb(aabb).then(|| {
            let center = self.center.as_dvec3();
            let nearest = aabb.nearest(center);
            let (normal, inside) = match (center - nearest).try_normalize() {
                Some(outwards) => (outwards, -center.distance(nearest)),
                None => Aabb::new(self.center, self.center).separation(aabb),
            };
            Contact::new(nearest, normal, f64::from(self.radius) + inside)
        })
    }

    /// When this sphere, moving by `motion`, first touches a face, edge or corner of `aabb`.
    pub fn sweep_aabb(self, motion: Vec3, aabb: Aabb) -> Option<Impact> {
        if let Some(contact) = self.contact_aabb(aabb) {
            return Some(contact.at_start());
        }
        if self.radius == 0.0 {
            return Aabb::new(self.center, self.center).sweep_aabb(motion, aabb);
        }
        let (start, motion) = (self.center.as_dvec3(), motion.as_dvec3());
        // The nearest feature changes only when the centre crosses the plane of a face. In between,
        // the box is as good as that one plane, line or point.
        let crossings =
            [aabb.min, aabb.max].map(|corner| ((corner.as_dvec3() - start) / motion).to_array());
        let mut times = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
        for (time, crossing) in times.iter_mut().zip(crossings.as_flattened()) {
            *time = if (0.0..1.0).contains(crossing) { *crossing } else { 0.0 };
        }
        times.sort_unstable_by(f64::total_cmp);
        times.windows(2).filter(|span| span[0] < span[1] && !aabb.is_nan()).find_map(|span| {
            let middle = start + motion * span[0].midpoint(span[1]);
            let feature = aabb.nearest(middle);
            let outside = |vector: DVec3| DVec3::select(middle.cmpne(feature), vector, DVec3::ZERO);
            let (offset, velocity) = (outside(start + motion * span[0] - feature), outside(motion));
            let delay = approach(offset, velocity, self.radius.into())?;
            // Rounding must not let a meeting slip between two spans.
            let time = Some(span[0] + delay).filter(|time| *time <= span[1] + 1e-14)?;
            let normal =
                (offset + velocity * delay).try_normalize().unwrap_or(-velocity.normalize());
            Some(Impact::new(aabb.nearest(start + motion * time), normal, time))
        })
    }
}
