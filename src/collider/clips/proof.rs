//! The upper bound: a sphere that holds all that has been checked, kept up while the core set grows.

use anyhow::Result;
use glam::DVec3;

use super::Effort;
use super::check::Check;
use super::core_set::{CoreSet, GROWS_AT};
use super::motion::{Body, Bounds, Pose};
use crate::shape::{Sphere, round_up};

pub(super) struct Proof<'a> {
    pub(super) core: &'a mut CoreSet,
    pub(super) effort: &'a Effort,
    /// How far from the ball's present centre all that was checked since it last moved can reach.
    pub(super) reach: f64,
    /// Holds all that was checked before that.
    earlier: Option<Sphere>,
}

impl<'a> Proof<'a> {
    pub(super) fn new(core: &'a mut CoreSet, effort: &'a Effort) -> Self {
        Self { core, effort, reach: 0.0, earlier: None }
    }

    pub(super) fn sphere(&self) -> Sphere {
        let latest = Sphere::new(self.core.sphere().center, round_up(self.reach));
        self.earlier.map_or(latest, |earlier| earlier.merge(latest))
    }

    /// Grows the ball to hold `bodies` in both poses, and says whether it holds the motion between them.
    /// Vertices deviate from their chords by `share` of what `bounds` allow.
    pub(super) fn enclose<'b>(
        &mut self,
        bodies: impl Iterator<Item = &'b Body<'b>> + Clone,
        poses: [&Pose; 2],
        (bounds, share): (&Bounds, f64),
    ) -> Result<bool> {
        loop {
            let mut check = Check::new(poses, (bounds, share), self.core, self.reach);
            bodies.clone().for_each(|body| check.body(body));
            let Check { outside, reach, limit, tried, .. } = check;
            self.effort.spend(tried)?;
            if outside.is_empty() {
                self.reach = if reach <= limit { reach } else { self.reach };
                return Ok(reach <= limit);
            }
            self.grow(outside)?;
        }
    }

    /// Grows the ball to hold a vertex that does not move.
    pub(super) fn enclose_point(&mut self, point: DVec3) -> Result<()> {
        let distance = |core: &CoreSet| point.distance(core.sphere().center.as_dvec3());
        if distance(self.core) > self.core.radius_plus(GROWS_AT) {
            self.grow([point])?;
        }
        self.reach = self.reach.max(distance(self.core));
        Ok(())
    }

    fn grow(&mut self, points: impl IntoIterator<Item = DVec3>) -> Result<()> {
        // The centre is about to move, and `reach` is measured from it.
        if self.reach > 0.0 {
            (self.earlier, self.reach) = (Some(self.sphere()), 0.0);
        }
        self.core.take_in(points)
    }
}
