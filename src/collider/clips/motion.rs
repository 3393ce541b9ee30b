//! One batch of objects in one clip: its pose at a time, and bounds on its motion between two poses.

use std::ops::Range;

use anyhow::Result;
use glam::{DAffine3, DVec3};

use super::SampleBudget;
use super::clusters::ClusteredMesh;
use super::playback::{NODE_COST, Parent, Playback};
use super::rig::Object;
use crate::model::{Placement, Property, Rates, Track};
use crate::shape::greatest_stretch;

pub(super) struct Motion<'a> {
    /// The tracks that have more than one key.
    pub(super) tracks: Vec<&'a Track>,
    pub(super) is_cubic: bool,
    /// What one call of [`Motion::pose`] or [`Motion::bound`] costs, in samples.
    pub(super) cost: usize,
    /// The nodes that move, parents first.
    joints: Vec<MovingNode>,
    pub(super) instances: Vec<MeshInstance<'a>>,
    /// For each cluster of each mesh instance.
    bindings: Vec<Binding>,
    /// For each morph of each mesh instance: its weight before any key, and the track that changes it.
    weights: Vec<(f64, Option<usize>)>,
}

/// One mesh of one object.
pub(super) struct MeshInstance<'a> {
    pub(super) clustered: &'a ClusteredMesh<'a>,
    pub(super) clusters: Range<usize>,
    pub(super) weights: Range<usize>,
    /// Whether any track changes it over time.
    moves: bool,
}

struct MovingNode {
    parent: Parent,
    placement: Placement,
    /// The length of its own translation and the stretch of its linear part, where no track changes them.
    sizes: [f64; 2],
    tracks: Range<usize>,
}

/// How a cluster follows a joint.
struct Binding {
    /// `None` if no track moves it.
    joint: Option<usize>,
    /// From the mesh's space to the joint's, or without one to the world.
    offset: DAffine3,
    /// The most that `offset` stretches anything.
    stretch: f64,
    /// The greatest distance of a vertex from the joint, in its space and without morphs.
    extent: f64,
}

#[derive(Clone)]
pub(super) struct Pose {
    joints: Vec<DAffine3>,
    /// For each cluster, from its mesh's space to the world.
    pub(super) clusters: Vec<DAffine3>,
    /// For each morph of each mesh instance.
    weights: Vec<f64>,
}

/// Bounds that hold throughout a span of time.
pub(super) struct SpanBounds {
    /// For each joint: the rates of its linear part and of its translation, in the world.
    joints: Vec<(Rates, Rates)>,
    pub(super) clusters: Vec<ClusterBounds>,
    /// For each morph of each mesh instance.
    pub(super) weights: Vec<Rates>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ClusterBounds {
    /// The most that the cluster's transform stretches anything.
    pub(super) stretch: f64,
    /// The most that morphs move a vertex, in the mesh's space.
    pub(super) morph_offset: f64,
    /// The greatest distance of a vertex from its chord, the line between its places at the two ends.
    pub(super) deviation: f64,
}

impl<'a> Motion<'a> {
    pub(super) fn new(
        playback: &Playback<'a>,
        objects: &[Object],
        budget: &SampleBudget,
    ) -> Result<Self> {
        let by_draw = || objects.chunk_by(|a, b| a.draw == b.draw);
        let carriers = by_draw().flat_map(|copies| playback.carriers(copies[0].draw));
        let places = playback.with_ancestors(carriers.collect());
        let mut motion = Self {
            tracks: Vec::new(),
            is_cubic: false,
            cost: 0,
            joints: Vec::with_capacity(places.len()),
            instances: Vec::new(),
            bindings: Vec::new(),
            weights: Vec::new(),
        };
        let joint_at = |place: usize| places.partition_point(|other| *other < place);
        for &place in &places {
            let (node, first) = (&playback.nodes[place], motion.tracks.len());
            motion.tracks.extend(playback.tracks_of(place));
            motion.joints.push(MovingNode {
                parent: match node.parent {
                    Parent::Moving(parent) => Parent::Moving(joint_at(parent)),
                    fixed @ Parent::Fixed(..) => fixed,
                },
                placement: node.placement,
                sizes: node.sizes,
                tracks: first..motion.tracks.len(),
            });
        }
        for copies in by_draw() {
            let rig = playback.rig;
            for clustered in rig.clustered_meshes(rig.draws[copies[0].draw].draw) {
                let weights = motion.add_weights(playback, copies[0].draw, clustered);
                let morphs = motion.weights[weights.clone()].iter().any(|(_, by)| by.is_some());
                for object in copies {
                    let first = motion.bindings.len();
                    motion.bindings.extend(clustered.clusters.iter().map(|cluster| {
                        let (node, offset) = rig.binding(*object, cluster);
                        let (world, place) = playback.locate(node);
                        let offset = if place.is_some() { offset } else { world * offset };
                        let (ball, stretch) =
                            (&cluster.tree.balls()[0], greatest_stretch(offset.matrix3));
                        let extent =
                            offset.transform_point3(ball.center).length() + stretch * ball.radius;
                        Binding { joint: place.map(joint_at), offset, stretch, extent }
                    }));
                    let clusters = first..motion.bindings.len();
                    let moves =
                        morphs || motion.bindings[first..].iter().any(|to| to.joint.is_some());
                    motion.instances.push(MeshInstance {
                        clustered,
                        clusters,
                        weights: weights.clone(),
                        moves,
                    });
                }
            }
        }
        motion.is_cubic = motion.tracks.iter().any(|track| track.is_cubic());
        motion.cost = NODE_COST * (motion.joints.len() + motion.moving_instances().count())
            + motion.tracks.len()
            + motion.weights.len();
        budget.spend(motion.cost + NODE_COST * motion.bindings.len())?;
        Ok(motion)
    }

    /// Adds the morph weights of a mesh, which all the instances of `draw` share.
    fn add_weights(
        &mut self,
        playback: &Playback<'a>,
        draw: usize,
        clustered: &ClusteredMesh,
    ) -> Range<usize> {
        let (tracks, first) = (playback.weights_of(draw), self.weights.len());
        for &(target, _) in &clustered.mesh.morphs {
            let at = tracks.binary_search_by_key(&Property::Weight(target), |track| track.property);
            self.weights.push(match at.map(|at| tracks[at]) {
                Ok(track) if track.times().len() > 1 => {
                    self.tracks.push(track);
                    (track.value(0, 0.0).x, Some(self.tracks.len() - 1))
                }
                Ok(track) => (track.value(0, 0.0).x, None),
                Err(_) => (playback.rig.draws[draw].draw.weight(target), None),
            });
        }
        first..self.weights.len()
    }

    pub(super) fn moving_instances(&self) -> impl Iterator<Item = &MeshInstance<'a>> + Clone {
        self.instances.iter().filter(|instance| instance.moves)
    }

    /// A pose for [`Motion::pose`] to fill in, with what never moves already in place.
    pub(super) fn blank_pose(&self) -> Pose {
        Pose {
            joints: vec![DAffine3::IDENTITY; self.joints.len()],
            clusters: self.bindings.iter().map(|binding| binding.offset).collect(),
            weights: self.weights.iter().map(|(weight, _)| *weight).collect(),
        }
    }

    /// Bounds for [`Motion::bound`] to fill in, which already hold for what never moves.
    pub(super) fn blank_bounds(&self) -> SpanBounds {
        let mut bounds = SpanBounds {
            joints: vec![(Rates::still(0.0), Rates::still(0.0)); self.joints.len()],
            clusters: vec![ClusterBounds::default(); self.bindings.len()],
            weights: self.weights.iter().map(|(weight, _)| Rates::still(weight.abs())).collect(),
        };
        self.bound_instances(self.instances.iter().filter(|instance| !instance.moves), &mut bounds);
        bounds
    }

    /// Sets `pose` to the pose at `time`. `passed` has the number of keys passed on each track.
    pub(super) fn pose(&self, passed: &[usize], time: f64, pose: &mut Pose) {
        let value = |track: usize| self.tracks[track].value(passed[track], time);
        for (index, joint) in self.joints.iter().enumerate() {
            let mut placement = joint.placement;
            if let Placement::Trs(trs) = &mut placement {
                for track in joint.tracks.clone() {
                    trs.set(self.tracks[track].property, value(track));
                }
            }
            let above = match joint.parent {
                Parent::Moving(parent) => pose.joints[parent],
                Parent::Fixed(world, _) => world,
            };
            pose.joints[index] = above * placement.matrix();
        }
        for (transform, binding) in pose.clusters.iter_mut().zip(&self.bindings) {
            if let Some(joint) = binding.joint {
                *transform = pose.joints[joint] * binding.offset;
            }
        }
        for (weight, (_, track)) in pose.weights.iter_mut().zip(&self.weights) {
            if let Some(track) = *track {
                *weight = value(track).x;
            }
        }
    }

    /// Sets `bounds` for the span from `start` to `end`, inside which no track has a key.
    pub(super) fn bound(&self, passed: &[usize], start: f64, end: f64, bounds: &mut SpanBounds) {
        let rates = |track: usize| self.tracks[track].rates(passed[track], start, end);
        for (index, joint) in self.joints.iter().enumerate() {
            let [mut translation, mut scale] = joint.sizes.map(Rates::still);
            let mut rotation = Rates::still(1.0);
            for track in joint.tracks.clone() {
                match self.tracks[track].property {
                    Property::Translation => translation = rates(track),
                    Property::Rotation => rotation = rates(track),
                    Property::Scale => scale = rates(track),
                    Property::Weight(_) => {}
                }
            }
            let (linear, origin) = match joint.parent {
                Parent::Moving(parent) => bounds.joints[parent],
                Parent::Fixed(_, stretch) => (Rates::still(stretch), Rates::still(0.0)),
            };
            bounds.joints[index] = (linear * rotation * scale, origin + linear * translation);
        }
        for (weight, (_, track)) in bounds.weights.iter_mut().zip(&self.weights) {
            if let Some(track) = *track {
                *weight = rates(track);
            }
        }
        self.bound_instances(self.moving_instances(), bounds);
    }

    /// Derives the bounds on the clusters of `instances` from those on the joints and weights.
    fn bound_instances<'b>(
        &self,
        instances: impl Iterator<Item = &'b MeshInstance<'b>>,
        bounds: &mut SpanBounds,
    ) {
        for instance in instances {
            let morphs = (instance.clustered.morphs.as_ref()).map_or(Rates::still(0.0), |morphs| {
                morphs.rates(&bounds.weights[instance.weights.clone()])
            });
            for index in instance.clusters.clone() {
                let binding = &self.bindings[index];
                let morphed = Rates::still(binding.stretch) * morphs;
                let (stretch, vertex) = match binding.joint.map(|joint| bounds.joints[joint]) {
                    Some((linear, origin)) => (
                        linear.size * binding.stretch,
                        origin + linear * (Rates::still(binding.extent) + morphed),
                    ),
                    None => (binding.stretch, morphed),
                };
                // A curve leaves its chord by at most an eighth of its acceleration.
                let deviation = vertex.acceleration / 8.0;
                bounds.clusters[index] =
                    ClusterBounds { stretch, morph_offset: morphs.size, deviation };
            }
        }
    }
}

impl MeshInstance<'_> {
    /// Where `vertex` is in the world.
    #[inline]
    pub(super) fn place(&self, pose: &Pose, vertex: usize) -> DVec3 {
        let (clustered, clusters) = (self.clustered, &pose.clusters[self.clusters.clone()]);
        let mut point = clustered.points.at(vertex).as_dvec3();
        if let Some(morphs) = &clustered.morphs {
            point = morphs.apply(vertex, point, &pose.weights[self.weights.clone()]);
        }
        clustered.mesh.skin(vertex, point, |joint| &clusters[clustered.slot(joint)])
    }
}
