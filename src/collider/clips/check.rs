//! Tests the poses at the two ends of a span, and the motion between them, against a fixed ball.

use glam::{DAffine3, DVec3};

use super::core_set::{CoreSet, GROWTH_THRESHOLD};
use super::motion::{MeshInstance, Pose, SpanBounds};
use super::tree::TreeItem;

/// How far motion between samples may reach beyond the ball, as a fraction of its radius.
const TOLERANCE: f64 = 4e-3;

pub(super) struct Check<'a> {
    poses: [&'a Pose; 2],
    bounds: &'a SpanBounds,
    /// The factor on the deviations in `bounds` that applies to this span.
    fraction: f64,
    center: DVec3,
    /// A position farther than this goes into `outside`. It rises with each, to keep only the worst.
    threshold: f64,
    pub(super) outside: Vec<DVec3>,
    /// How far from the centre the motion that has been checked can reach.
    pub(super) reach: f64,
    /// The span passes if `reach` ends up within this, and `outside` is empty.
    pub(super) limit: f64,
    /// The work done, in samples.
    pub(super) tried: usize,
}

impl<'a> Check<'a> {
    /// What lies within `reach` of the centre of `core` need not be looked at.
    pub(super) fn new(
        poses: [&'a Pose; 2],
        (bounds, fraction): (&'a SpanBounds, f64),
        core: &CoreSet,
        reach: f64,
    ) -> Self {
        Self {
            poses,
            bounds,
            fraction,
            center: core.sphere().center.as_dvec3(),
            threshold: core.radius_plus(GROWTH_THRESHOLD),
            outside: Vec::new(),
            reach: reach.max(core.sphere().radius.into()),
            limit: core.radius_plus(TOLERANCE),
            tried: 0,
        }
    }

    /// Whether the span will have to be halved, so that looking further is no use.
    fn has_failed(&self) -> bool {
        self.reach > self.limit && self.outside.is_empty()
    }

    /// A skinned vertex is a weighted mean of where its joints would each put it, so it is in the ball
    /// if all of those are. A vertex is posed only if the tree of one of its clusters cannot cull it.
    pub(super) fn check_instance(&mut self, instance: &MeshInstance<'_>) {
        let weights = &self.bounds.weights[instance.weights.clone()];
        let greatest_weight = weights.iter().map(|weight| weight.size).fold(0.0, f64::max);
        self.tried += weights.len() / 4;
        for (index, cluster) in instance.clusters.clone().zip(&instance.clustered.clusters) {
            let ([from, to], own) =
                (self.poses.map(|pose| &pose.clusters[index]), self.bounds.clusters[index]);
            let deviation = self.deviation(index);
            // Whether a ball in the mesh's space is inside at both ends of the span.
            let is_inside = |check: &Self, center: DVec3, radius: f64| {
                // Once the ball must grow, this check will be repeated, so only outliers matter.
                let room = if check.outside.is_empty() {
                    check.reach - deviation
                } else {
                    check.threshold
                };
                let room = room - own.stretch * radius;
                let fits = |at: &DAffine3| {
                    at.transform_point3(center).distance_squared(check.center) <= room * room
                };
                check.has_failed() || room >= 0.0 && fits(from) && fits(to)
            };
            let visit = |check: &mut Self, vertex| check.vertex(instance, vertex, deviation);
            let Some((morphs, balls)) =
                instance.clustered.morphs.as_ref().zip(cluster.morphs.as_ref())
            else {
                let is_culled =
                    |check: &mut Self, _, center, radius| is_inside(check, center, radius);
                self.tried += cluster.tree.search(self, is_culled, visit);
                continue;
            };
            let is_culled = |check: &mut Self, item: TreeItem, center: DVec3, radius: f64| {
                let offset = own.morph_offset.min(match item {
                    TreeItem::Ball(ball) => balls.quick_bound(ball, greatest_weight),
                    TreeItem::Member(vertex) => morphs.vertex_bound(vertex, greatest_weight),
                });
                match item {
                    _ if is_inside(check, center, radius + offset) => true,
                    // The slower, tighter bound can help only if the ball is inside without morphs.
                    TreeItem::Ball(ball) if is_inside(check, center, radius) => {
                        let (offset, terms) = balls.summed_bound(ball, weights);
                        check.tried += terms / 4;
                        is_inside(check, center, radius + offset)
                    }
                    _ => false,
                }
            };
            self.tried += cluster.tree.search(self, is_culled, visit);
        }
    }

    fn deviation(&self, cluster: usize) -> f64 {
        if self.fraction > 0.0 {
            self.fraction * self.bounds.clusters[cluster].deviation
        } else {
            0.0
        }
    }

    /// Poses a vertex of `instance`. If it is in only one cluster, `deviation` is that cluster's.
    fn vertex(&mut self, instance: &MeshInstance<'_>, vertex: usize, mut deviation: f64) {
        let influences = instance.clustered.mesh.influences_of(vertex);
        if influences.len() > 1 {
            let cluster =
                |joint: u32| instance.clusters.start + instance.clustered.slot(Some(joint));
            deviation =
                influences.iter().map(|by| by.weight * self.deviation(cluster(by.joint))).sum();
        }
        for pose in self.poses {
            let position = instance.place(pose, vertex);
            let distance = position.distance(self.center);
            if distance > self.threshold || distance.is_nan() {
                self.threshold = self.threshold.midpoint(distance);
                self.outside.push(position);
            }
            let reach = distance + deviation;
            self.reach = if reach.is_nan() { f64::INFINITY } else { reach.max(self.reach) };
        }
        let morphs = instance.clustered.morphs.as_ref().map_or(0, |morphs| morphs.of(vertex).len());
        self.tried += 2 * (1 + influences.len() + morphs);
    }
}
