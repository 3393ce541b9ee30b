//! A core set: a few positions that the model really takes. The smallest ball around them is a
//! lower bound on the answer.

use anyhow::{Result, ensure};
use glam::{DVec3, Vec3};

use crate::fit::Method;
use crate::positions::Positions;
use crate::shape::{Sphere, round_up};
use crate::simd;

/// How far outside a position must be to be added, as a fraction of the radius.
pub(super) const GROWTH_THRESHOLD: f64 = 5e-4;

/// Beyond this many points, those that do not support the ball are dropped.
const MAX_POINTS: usize = 256;

#[derive(Clone)]
pub(super) struct CoreSet {
    points: Vec<[f32; 3]>,
    sphere: Sphere,
}

impl CoreSet {
    pub(super) fn at(point: DVec3) -> Result<Self> {
        let mut core = Self { points: Vec::new(), sphere: Sphere::new(Vec3::ZERO, 0.0) };
        core.insert([point])?;
        Ok(core)
    }

    pub(super) fn sphere(&self) -> Sphere {
        self.sphere
    }

    /// The radius, enlarged by `fraction` of itself, plus an allowance for rounding far from the
    /// origin.
    pub(super) fn radius_plus(&self, fraction: f64) -> f64 {
        let radius = f64::from(self.sphere.radius);
        radius * (1.0 + fraction) + rounding(self.sphere) * fraction / GROWTH_THRESHOLD
    }

    pub(super) fn is_within(&self, proven: Sphere, fraction: f64) -> bool {
        f64::from(proven.radius) <= self.radius_plus(fraction)
    }

    /// Whether the ball, enlarged by `fraction`, contains `other`.
    pub(super) fn contains(&self, other: Sphere, fraction: f64) -> bool {
        self.reach_of(other) <= self.radius_plus(fraction)
    }

    fn reach_of(&self, other: Sphere) -> f64 {
        self.sphere.center.as_dvec3().distance(other.center.as_dvec3()) + f64::from(other.radius)
    }

    /// A sphere around `spheres`. Merging them in turn is usually tighter than keeping the centre, but
    /// its error grows with their number, so the smaller of the two is taken.
    pub(super) fn around_all(&self, spheres: &[Sphere]) -> Sphere {
        let merged = spheres.iter().copied().fold(self.sphere, Sphere::merge);
        let reach =
            round_up(spheres.iter().map(|sphere| self.reach_of(*sphere)).fold(0.0, f64::max));
        if merged.radius < reach { merged } else { Sphere::new(self.sphere.center, reach) }
    }

    /// Adds `points`, and fits the ball again.
    pub(super) fn insert(&mut self, points: impl IntoIterator<Item = DVec3>) -> Result<()> {
        self.points.extend(points.into_iter().map(|point| point.as_vec3().to_array()));
        let finite = self.points.as_flattened().iter().all(|coordinate| coordinate.is_finite());
        ensure!(finite, "a vertex becomes NaN or infinite");
        self.sphere = Method::Exact.fit(Positions::from_slice(&self.points))?;
        if self.points.len() > MAX_POINTS {
            let center = self.sphere.center.as_dvec3();
            let surface =
                f64::from(self.sphere.radius) * (1.0 - 1e-4) - 2.0 * rounding(self.sphere);
            self.points
                .retain(|point| center.distance(DVec3::from(point.map(f64::from))) >= surface);
            if self.points.len() > MAX_POINTS / 2 {
                self.keep_support()?;
            }
            self.points.shrink_to(MAX_POINTS);
        }
        Ok(())
    }

    /// Keeps just enough points to give the same ball. Any number can lie on its surface, as when many
    /// clips pass through one pose, and each clip's copy of the set would hold them all.
    fn keep_support(&mut self) -> Result<()> {
        let (all, mut support) = (Positions::from_slice(&self.points), vec![self.points[0]]);
        while support.len() < MAX_POINTS / 2 {
            let ball = Method::Exact.fit(Positions::from_slice(&support))?;
            let (index, reach_squared) = simd::farthest(all, ball.center);
            let farthest = self.points[index];
            if reach_squared.sqrt() <= f64::from(ball.radius) || support.contains(&farthest) {
                break;
            }
            support.push(farthest);
        }
        self.points = support;
        Ok(())
    }

    /// Grows until `points` are within [`GROWTH_THRESHOLD`] of it, and gives a sphere that holds them.
    pub(super) fn enclose_all(&mut self, points: Positions<'_>) -> Result<Sphere> {
        loop {
            let (index, reach_squared) = simd::farthest(points, self.sphere.center);
            let (reach, before) = (reach_squared.sqrt(), self.sphere);
            if reach > self.radius_plus(GROWTH_THRESHOLD) {
                self.insert([points.at(index).as_dvec3()])?;
            }
            if self.sphere == before {
                return Ok(Sphere::new(before.center, round_up(reach)));
            }
        }
    }

    pub(super) fn absorb<'a>(&mut self, others: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let points = others.into_iter().flat_map(|other| &other.points);
        self.insert(points.map(|point| DVec3::from(point.map(f64::from))))
    }
}

/// An upper bound on how far rounding to `f32` moves a point in `sphere`, or underflow adds to its
/// radius.
pub(in crate::collider) fn rounding(sphere: Sphere) -> f64 {
    (sphere.center.as_dvec3().length() + f64::from(sphere.radius)) * f64::from(f32::EPSILON) * 2.0
        + 1e-22
}
