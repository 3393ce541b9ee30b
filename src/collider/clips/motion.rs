//! One clip on one rig: the pose at a time, and how far the limbs can stray between two poses.

use std::ops::Range;

use anyhow::Result;
use glam::{DAffine3, DVec3};

use super::Effort;
use super::rig::{Limb, Rig};
use crate::model::{Clip, Placement, Property, Rates, Track};
use crate::shape::greatest_stretch;

/// What posing a node or a limb costs, in samples.
const NODE_COST: usize = 4;

pub(super) struct Motion<'a> {
    pub(super) rig: &'a Rig<'a>,
    /// The tracks that have more than one key, by node.
    pub(super) tracks: Vec<&'a Track>,
    pub(super) is_cubic: bool,
    /// The nodes that can move, parents first.
    joints: Vec<Joint>,
    /// For each limb, the joint that it hangs from, if any.
    carriers: Vec<Option<usize>>,
    /// The bodies that can move.
    pub(super) lively: Vec<usize>,
    /// For each body: where its morph weights start, and which tracks drive them.
    morphs: Vec<(usize, Range<usize>)>,
    /// With the tracks of one key applied.
    first: Pose,
    first_slack: Slack,
}

struct Joint {
    parent: Parent,
    /// With the tracks of one key applied.
    placement: Placement,
    /// The rates of its own translation and linear part, where no track changes them.
    still: [f64; 2],
    tracks: Range<usize>,
}

enum Parent {
    Joint(usize),
    /// Its transform to the world, and the most that this stretches.
    Fixed(DAffine3, f64),
}

#[derive(Clone)]
pub(super) struct Pose {
    joints: Vec<DAffine3>,
    /// For each limb, from its mesh's space to the world.
    pub(super) limbs: Vec<DAffine3>,
    /// For each morph of each body.
    weights: Vec<f64>,
}

/// Bounds that hold throughout a span of time.
#[derive(Clone)]
pub(super) struct Slack {
    /// For each joint: the rates of its linear part and of its translation, in the world.
    joints: Vec<(Rates, Rates)>,
    pub(super) limbs: Vec<LimbSlack>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LimbSlack {
    /// The most that the limb's transform stretches anything.
    pub(super) stretch: f64,
    /// The most that morphs move a vertex, in the world.
    pub(super) swell: f64,
    /// The most that a vertex strays from the straight line between its places at the two ends.
    pub(super) stray: f64,
}

impl<'a> Motion<'a> {
    pub(super) fn new(rig: &'a Rig<'a>, clip: &'a Clip, effort: &Effort) -> Result<Self> {
        let nodes = &rig.model.nodes;
        effort.spend(NODE_COST * (nodes.len() + rig.limbs.len() + clip.tracks.len()))?;
        let all: Vec<&Track> = clip.tracks.iter().collect();
        let of_node = |tracks: &[&Track], node: usize| {
            tracks.partition_point(|track| track.node < node)
                ..tracks.partition_point(|track| track.node <= node)
        };
        let is_weight = |track: &Track| matches!(track.property, Property::Weight(_));
        let changes = |track: &&Track| {
            track.times().len() > 1 && (rig.matters[track.node] || is_weight(track))
        };
        let tracks: Vec<&Track> = all.iter().copied().filter(changes).collect();

        let mut worlds = rig.rest_worlds.clone();
        let mut joints: Vec<Joint> = Vec::new();
        let mut joint_of: Vec<Option<usize>> = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate().filter(|(index, _)| rig.matters[*index]) {
            let mut placement = node.rest;
            for track in all[of_node(&all, index)].iter().filter(|track| !is_weight(track)) {
                let mut trs = placement.trs();
                trs.set(track.property, track.value(0, 0.0));
                placement = Placement::Trs(trs);
            }
            let above = node.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]);
            let local = placement.matrix();
            worlds[index] = above * local;
            let (own, parent) =
                (of_node(&tracks, index), node.parent.and_then(|parent| joint_of[parent]));
            if parent.is_some() || !tracks[own.clone()].iter().all(|track| is_weight(track)) {
                joint_of[index] = Some(joints.len());
                joints.push(Joint {
                    parent: parent.map_or_else(
                        || Parent::Fixed(above, greatest_stretch(above.matrix3)),
                        Parent::Joint,
                    ),
                    placement,
                    still: [local.translation.length(), greatest_stretch(local.matrix3)],
                    tracks: own,
                });
            }
        }

        let carriers: Vec<_> = rig.limbs.iter().map(|limb| joint_of[limb.node?]).collect();
        let place = |limb: &Limb| limb.node.map_or(limb.offset, |node| worlds[node] * limb.offset);
        let mut first = Pose {
            joints: vec![DAffine3::IDENTITY; joints.len()],
            limbs: rig.limbs.iter().map(place).collect(),
            weights: Vec::new(),
        };
        let (mut lively, mut morphs) = (Vec::new(), Vec::new());
        for (index, body) in rig.bodies.iter().enumerate() {
            let targets = rig.model.meshes[body.mesh].morphs.iter().map(|(target, _)| *target);
            let [keyed, driven] = [&all, &tracks].map(|tracks| {
                body.draw
                    .node
                    .filter(|_| targets.len() > 0)
                    .map_or(0..0, |node| of_node(tracks, node))
            });
            effort.spend(targets.len() * (1 + keyed.len() / 16))?;
            if !driven.is_empty() || carriers[body.limbs.clone()].iter().any(Option::is_some) {
                lively.push(index);
            }
            morphs.push((first.weights.len(), driven));
            first.weights.extend(targets.map(|target| {
                let track = all[keyed.clone()]
                    .iter()
                    .find(|track| track.property == Property::Weight(target));
                track.map_or(body.draw.weight(target), |track| track.value(0, 0.0).x)
            }));
        }
        let fixed = |limb: &DAffine3| LimbSlack {
            stretch: greatest_stretch(limb.matrix3),
            ..LimbSlack::default()
        };
        let first_slack = Slack {
            joints: vec![(Rates::still(0.0), Rates::still(0.0)); joints.len()],
            limbs: first.limbs.iter().map(fixed).collect(),
        };
        let is_cubic = tracks.iter().any(|track| track.is_cubic());
        let mut motion =
            Self { rig, tracks, is_cubic, joints, carriers, lively, morphs, first, first_slack };
        for (index, body) in rig.bodies.iter().enumerate() {
            let swell = motion.morph_rates(index, &[], None).size;
            motion.first_slack.limbs[body.limbs.clone()]
                .iter_mut()
                .for_each(|limb| limb.swell = limb.stretch * swell);
        }
        Ok(motion)
    }

    /// The pose before any key, and bounds that hold for it.
    pub(super) fn start(&self) -> (Pose, Slack) {
        (self.first.clone(), self.first_slack.clone())
    }

    /// What one call of [`Motion::pose`] or [`Motion::bound`] costs, in samples.
    pub(super) fn cost(&self) -> usize {
        NODE_COST * (self.joints.len() + self.lively.len())
            + self.tracks.len()
            + self.first.weights.len()
    }

    /// The weights of the morphs of `body`.
    fn weights<'p>(&self, pose: &'p Pose, body: usize) -> &'p [f64] {
        &pose.weights[self.morphs[body].0..]
            [..self.rig.model.meshes[self.rig.bodies[body].mesh].morphs.len()]
    }

    /// Where a vertex of body `index` is.
    #[inline]
    pub(super) fn place(&self, pose: &Pose, index: usize, vertex: usize) -> DVec3 {
        let body = &self.rig.bodies[index];
        let (shape, limbs) = (self.rig.shape(body), &pose.limbs[body.limbs.clone()]);
        self.rig.model.meshes[body.mesh].place(
            shape.points,
            vertex,
            self.weights(pose, index),
            |joint| &limbs[shape.slot(joint)],
        )
    }

    /// The tracks that drive morphs of `body`, each with the morph's place in its mesh.
    fn morph_tracks(&self, body: usize) -> impl Iterator<Item = (usize, usize)> {
        let morphs = &self.rig.model.meshes[self.rig.bodies[body].mesh].morphs;
        self.morphs[body].1.clone().filter_map(move |index| match self.tracks[index].property {
            Property::Weight(target) => {
                Some((index, morphs.binary_search_by_key(&target, |morph| morph.0).ok()?))
            }
            _ => None,
        })
    }

    /// Makes `pose` the one at `time`, when each track has `passed` so many keys.
    pub(super) fn pose(&self, passed: &[usize], time: f64, pose: &mut Pose) {
        for (index, joint) in self.joints.iter().enumerate() {
            let mut placement = joint.placement;
            if let Placement::Trs(trs) = &mut placement {
                for track in joint.tracks.clone() {
                    trs.set(
                        self.tracks[track].property,
                        self.tracks[track].value(passed[track], time),
                    );
                }
            }
            let above = match joint.parent {
                Parent::Joint(parent) => pose.joints[parent],
                Parent::Fixed(world, _) => world,
            };
            pose.joints[index] = above * placement.matrix();
        }
        for &body in &self.lively {
            for limb in self.rig.bodies[body].limbs.clone() {
                if let Some(joint) = self.carriers[limb] {
                    pose.limbs[limb] = pose.joints[joint] * self.rig.limbs[limb].offset;
                }
            }
            for (track, morph) in self.morph_tracks(body) {
                pose.weights[self.morphs[body].0 + morph] =
                    self.tracks[track].value(passed[track], time).x;
            }
        }
    }

    /// Makes `slack` hold from `start` to `end`, between which no track has a key.
    pub(super) fn bound(&self, passed: &[usize], start: f64, end: f64, slack: &mut Slack) {
        for (index, joint) in self.joints.iter().enumerate() {
            let [mut translation, mut scale] = joint.still.map(Rates::still);
            let mut rotation = Rates::still(1.0);
            for track in joint.tracks.clone() {
                let rates = || self.tracks[track].rates(passed[track], start, end);
                match self.tracks[track].property {
                    Property::Translation => translation = rates(),
                    Property::Rotation => rotation = rates(),
                    Property::Scale => scale = rates(),
                    Property::Weight(_) => {}
                }
            }
            let (linear, origin) = match joint.parent {
                Parent::Joint(parent) => slack.joints[parent],
                Parent::Fixed(_, stretch) => (Rates::still(stretch), Rates::still(0.0)),
            };
            slack.joints[index] = (linear * rotation * scale, origin + linear * translation);
        }
        for &body in &self.lively {
            let morphs = self.morph_rates(body, passed, Some((start, end)));
            for index in self.rig.bodies[body].limbs.clone() {
                let limb = &self.rig.limbs[index];
                let (stretch, vertex) = match self.carriers[index].map(|joint| slack.joints[joint])
                {
                    Some((linear, origin)) => {
                        let in_node = Rates::still(limb.arm) + Rates::still(limb.stretch) * morphs;
                        (linear.size * limb.stretch, origin + linear * in_node)
                    }
                    None => (
                        self.first_slack.limbs[index].stretch,
                        Rates::still(self.first_slack.limbs[index].stretch) * morphs,
                    ),
                };
                // A curve leaves its chord by at most an eighth of its acceleration.
                slack.limbs[index] = LimbSlack {
                    stretch,
                    swell: stretch * morphs.size,
                    stray: vertex.acceleration / 8.0,
                };
            }
        }
    }

    /// The rates of the offset that morphs give a vertex of `body`: during `span`, or else at the start.
    fn morph_rates(&self, body: usize, passed: &[usize], span: Option<(f64, f64)>) -> Rates {
        let reach = &self.rig.shape(&self.rig.bodies[body]).morph_reach;
        let mut weights: Vec<Rates> = self
            .weights(&self.first, body)
            .iter()
            .map(|weight| Rates::still(weight.abs()))
            .collect();
        if let Some((start, end)) = span {
            for (track, morph) in self.morph_tracks(body) {
                weights[morph] = self.tracks[track].rates(passed[track], start, end);
            }
        }
        weights
            .into_iter()
            .zip(reach)
            .fold(Rates::still(0.0), |sum, (weight, reach)| sum + weight * Rates::still(*reach))
    }
}
