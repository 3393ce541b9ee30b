//! One look at the two ends of a span, against a fixed ball.

use glam::{DAffine3, DVec3};

use super::core_set::{Core, GROWS_AT};
use super::motion::{Motion, Pose, Slack};

/// How far beyond the ball, as a share of its radius, motion between samples may be left to stray.
const STRAYS_TO: f64 = 4e-3;

pub(super) struct Check<'a> {
    motion: &'a Motion<'a>,
    poses: [&'a Pose; 2],
    slack: &'a Slack,
    /// The share of their bounds by which vertices can stray in this span.
    share: f64,
    center: DVec3,
    /// A position beyond this goes into `outside`. It rises with each, to keep only the worst.
    notable: f64,
    pub(super) outside: Vec<DVec3>,
    /// How far from the centre the motion can reach, of what has been looked at.
    pub(super) reach: f64,
    /// The span is held if `reach` ends within this, with nothing outside.
    pub(super) limit: f64,
    /// The work done, in samples.
    pub(super) tried: usize,
}

impl<'a> Check<'a> {
    /// What lies within `reach` of the centre of `core` need not be looked at.
    pub(super) fn new(
        motion: &'a Motion<'a>,
        poses: [&'a Pose; 2],
        (slack, share): (&'a Slack, f64),
        core: &Core,
        reach: f64,
    ) -> Self {
        Self {
            motion,
            poses,
            slack,
            share,
            center: core.sphere().center.as_dvec3(),
            notable: core.radius_plus(GROWS_AT),
            outside: Vec::new(),
            reach: reach.max(core.sphere().radius.into()),
            limit: core.radius_plus(STRAYS_TO),
            tried: 0,
        }
    }

    /// Whether the span will have to be halved, so that looking further is no use.
    fn has_failed(&self) -> bool {
        self.reach > self.limit && self.outside.is_empty()
    }

    /// A skinned vertex is a weighted mean of where its joints would each put it, so it is in the ball
    /// if all of those are. Only a vertex that some joint cannot vouch for is posed.
    pub(super) fn body(&mut self, index: usize) {
        let body = &self.motion.rig.bodies[index];
        for (limb, tree) in body.limbs.clone().zip(&self.motion.rig.shape(body).trees) {
            let ([from, to], own) =
                (self.poses.map(|pose| &pose.limbs[limb]), self.slack.limbs[limb]);
            let stray = self.stray(limb);
            let is_safe = |check: &Self, center: DVec3, radius: f64| {
                // Once the ball must grow, only positions for it are still of interest.
                let room =
                    if check.outside.is_empty() { check.reach - stray } else { check.notable };
                let room = room - own.stretch * radius - own.swell;
                let fits = |at: &DAffine3| {
                    at.transform_point3(center).distance_squared(check.center) <= room * room
                };
                check.has_failed() || room >= 0.0 && fits(from) && fits(to)
            };
            self.tried +=
                tree.search(self, is_safe, |check, vertex| check.vertex(index, vertex, stray));
        }
    }

    fn stray(&self, limb: usize) -> f64 {
        if self.share > 0.0 { self.share * self.slack.limbs[limb].stray } else { 0.0 }
    }

    /// Poses a vertex of body `index`. If it has only one limb, that one strays by `stray`.
    fn vertex(&mut self, index: usize, vertex: usize, mut stray: f64) {
        let body = &self.motion.rig.bodies[index];
        let (shape, mesh) = (self.motion.rig.shape(body), &self.motion.rig.model.meshes[body.mesh]);
        let influences = mesh.influences_of(vertex);
        if influences.len() > 1 {
            let limb = |joint: u32| body.limbs.start + shape.slot(Some(joint));
            stray = influences.iter().map(|by| by.weight * self.stray(limb(by.joint))).sum();
        }
        for pose in self.poses {
            let position = self.motion.place(pose, index, vertex);
            let distance = position.distance(self.center);
            if distance > self.notable || distance.is_nan() {
                self.notable = self.notable.midpoint(distance);
                self.outside.push(position);
            }
            let reach = distance + stray;
            self.reach = if reach.is_nan() { f64::INFINITY } else { reach.max(self.reach) };
        }
        self.tried += 2 * (1 + influences.len() + mesh.morphs.len());
    }
}
