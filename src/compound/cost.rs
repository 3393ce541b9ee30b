//! What a convex piece costs: an integral over its surface of a power of the distance outside the
//! model, which weighs the worst overshoot against the mean.

use glam::{Vec3, Vec4};

use super::field::Field;
use crate::simd::hulls::{Cloud, Facet, MOST_CORNERS, RoughHull};
use crate::simd::samples::Samples;

/// The cost is the integral of the distance's cube and this many times its square. The farthest
/// point counts once more, as if it had this area, since a narrow gap has next to none.
const SQUARE_WEIGHT: f32 = 0.15;
const PEAK_AREA: f32 = 0.12;

const FULL_CORNERS: usize = 28;
const FULL_TOLERANCE: f32 = 0.002;

/// A point on a hull, and how far it is outside the model.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub(super) point: Vec3,
    pub(super) facet: Facet,
    pub(super) distance: f32,
}

/// How closely a hull is looked at.
#[derive(Clone, Copy)]
pub(super) enum Care {
    /// For the halves of a cut that is only being tried.
    Quick,
    Full,
}

pub(super) struct Rating {
    pub(super) cost: f32,
    /// The integral of the distance itself.
    pub(super) spill: f32,
}

/// A rough hull and its samples, which are reused from one piece to the next.
#[derive(Default)]
pub(super) struct Gauge {
    pub(super) hull: RoughHull,
    samples: Samples,
}

impl Gauge {
    /// Rates the hull of `cloud`. That has about as few corners as a stored one, so that a round
    /// piece pays for being simplified.
    pub(super) fn rate(&mut self, cloud: &Cloud, field: &Field<'_>, care: Care) -> Rating {
        let (corners, tolerance, samples) = match care {
            Care::Quick => (24, 0.004, 100),
            Care::Full => (FULL_CORNERS, FULL_TOLERANCE, 400),
        };
        self.hull.rebuild(cloud, corners, tolerance);
        let [spill, squares, cubes, worst] =
            self.samples.take(&self.hull, &field.planes(), samples);
        Rating { cost: cubes + SQUARE_WEIGHT * squares + PEAK_AREA * worst * worst * worst, spill }
    }

    /// The corners of the hull of `cloud`, which was just rated, for it to be joined with others.
    pub(super) fn extremes(&mut self, cloud: &Cloud) -> Vec<Vec3> {
        if cloud.len() <= 2 * MOST_CORNERS {
            return cloud.iter().collect();
        } else if self.hull.corners.len() == FULL_CORNERS {
            self.hull.rebuild(cloud, MOST_CORNERS, FULL_TOLERANCE);
        }
        self.hull.corners.to_vec()
    }

    /// The samples that are farther out than `least`.
    pub(super) fn peaks(&self, least: f32) -> impl Iterator<Item = Peak> {
        let far = self.samples.iter().filter(move |(_, distance, _)| *distance > least);
        far.map(|(point, distance, slot)| Peak { point, facet: *self.hull.facet(slot), distance })
    }

    pub(super) fn planes(&self) -> Vec<Vec4> {
        let plane = |(_, facet): (usize, &Facet)| {
            let corner = self.hull.corners[usize::from(facet.corners[0])];
            facet.normal.extend(facet.normal.dot(corner) + facet.excess)
        };
        self.hull.facets().map(plane).collect()
    }

    pub(super) fn bounds(&self) -> [Vec3; 2] {
        let corners = self.hull.corners.iter();
        corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(*it), high.max(*it)])
    }
}
