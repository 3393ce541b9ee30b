//! The upper bound: a sphere that contains all that has been checked, updated as the core set grows.

use anyhow::Result;
use glam::DVec3;

use super::SampleBudget;
use super::check::Check;
use super::core_set::{CoreSet, GROWTH_THRESHOLD};
use super::motion::{MeshInstance, Pose, SpanBounds};
use crate::shape::{Sphere, round_up};

pub(super) struct Proof<'a> {
    pub(super) core: &'a mut CoreSet,
    pub(super) budget: &'a SampleBudget,
    /// The greatest distance from the current centre of anything checked since that centre last moved.
    pub(super) reach: f64,
    /// Contains all that was checked before that.
    earlier: Option<Sphere>,
}

impl<'a> Proof<'a> {
    pub(super) fn new(core: &'a mut CoreSet, budget: &'a SampleBudget) -> Self {
        Self { core, budget, reach: 0.0, earlier: None }
    }

    pub(super) fn sphere(&self) -> Sphere {
        let latest = Sphere::new(self.core.sphere().center, round_up(self.reach));
        self.earlier.map_or(latest, |earlier| earlier.merge(latest))
    }

    /// Grows the ball to contain `instances` in both poses, and says whether it contains the motion
    /// between them. Vertices deviate from their chords by at most `fraction` of what `bounds` allow.
    pub(super) fn enclose<'b>(
        &mut self,
        instances: impl Iterator<Item = &'b MeshInstance<'b>> + Clone,
        poses: [&Pose; 2],
        (bounds, fraction): (&SpanBounds, f64),
    ) -> Result<bool> {
        loop {
            let mut check = Check::new(poses, (bounds, fraction), self.core, self.reach);
            instances.clone().for_each(|instance| check.check_instance(instance));
            let Check { outside, reach, limit, tried, .. } = check;
            self.budget.spend(tried)?;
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
        if distance(self.core) > self.core.radius_plus(GROWTH_THRESHOLD) {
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
        self.core.insert(points)
    }
}
