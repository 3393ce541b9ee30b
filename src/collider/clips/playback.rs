//! One clip on one rig: the nodes and draws that it changes. Nothing here visits the rest of the model.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use anyhow::Result;
use glam::DAffine3;

use super::SampleBudget;
use super::rig::Rig;
use crate::model::{Clip, Placement, Property, Track};
use crate::shape::greatest_stretch;

/// What posing a node or a cluster costs, in samples.
pub(super) const NODE_COST: usize = 4;

pub(super) struct Playback<'a> {
    pub(super) rig: &'a Rig<'a>,
    /// The nodes that have a track or are below one that has, ascending, and so parents first.
    pub(super) nodes: Vec<PlayedNode>,
    /// The transform tracks that have more than one key, by node.
    tracks: Vec<&'a Track>,
    /// All the tracks of morph weights, by node and target.
    weights: Vec<&'a Track>,
    /// The draws that may differ from the rest pose, ascending.
    pub(super) draws: Vec<usize>,
}

pub(super) struct PlayedNode {
    node: usize,
    /// With each track at its first key, as is `world`.
    pub(super) placement: Placement,
    world: DAffine3,
    tracks: Range<usize>,
    /// The most keys in a track of its own or of an ancestor. With 0, it never moves.
    pub(super) most_keys: usize,
    pub(super) parent: Parent,
    /// The length of its own translation and the stretch of its linear part, where no track changes them.
    pub(super) sizes: [f64; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Parent {
    /// Its place among the nodes that move.
    Moving(usize),
    /// Its transform to the world, and the most that this stretches.
    Fixed(DAffine3, f64),
}

fn of_node(tracks: &[&Track], node: usize) -> Range<usize> {
    tracks.partition_point(|track| track.node < node)
        ..tracks.partition_point(|track| track.node <= node)
}

impl<'a> Playback<'a> {
    pub(super) fn new(rig: &'a Rig<'a>, clip: &'a Clip, budget: &SampleBudget) -> Result<Self> {
        budget.spend(NODE_COST * clip.tracks.len())?;
        let (weights, mut transforms): (Vec<&Track>, Vec<&Track>) =
            clip.tracks.iter().partition(|track| matches!(track.property, Property::Weight(_)));
        transforms.retain(|track| rig.nodes[track.node].moves_vertices());
        let tracks = transforms.iter().copied().filter(|track| track.times().len() > 1).collect();
        let morphed = weights.chunk_by(|a, b| a.node == b.node);
        let draws = morphed.flat_map(|own| &rig.nodes[own[0].node].morphs).copied().collect();
        let mut playback = Self { rig, nodes: Vec::new(), tracks, weights, draws };

        let by_node = transforms.chunk_by(|a, b| a.node == b.node);
        let mut waiting: BinaryHeap<_> = by_node.map(|own| Reverse(own[0].node)).collect();
        while let Some(Reverse(node)) = waiting.pop() {
            if playback.nodes.last().is_none_or(|last| last.node != node) {
                playback.add(node, &transforms[of_node(&transforms, node)]);
                playback.draws.extend(&rig.nodes[node].carries);
                waiting.extend(rig.nodes[node].children.iter().copied().map(Reverse));
            }
        }
        budget.spend(NODE_COST * playback.nodes.len() + playback.draws.len())?;
        playback.draws.sort_unstable();
        playback.draws.dedup();
        Ok(playback)
    }

    fn add(&mut self, node: usize, transforms: &[&Track]) {
        let original = &self.rig.model.nodes[node];
        let mut placement = original.rest;
        for track in transforms {
            let mut trs = placement.trs();
            trs.set(track.property, track.value(0, 0.0));
            placement = Placement::Trs(trs);
        }
        let (above, moving) = self.locate(original.parent);
        let (local, tracks) = (placement.matrix(), of_node(&self.tracks, node));
        let keys = self.tracks[tracks.clone()].iter().map(|track| track.times().len());
        self.nodes.push(PlayedNode {
            node,
            placement,
            world: above * local,
            most_keys: keys.fold(moving.map_or(0, |at| self.nodes[at].most_keys), usize::max),
            tracks,
            parent: moving.map_or_else(
                || Parent::Fixed(above, greatest_stretch(above.matrix3)),
                Parent::Moving,
            ),
            sizes: [local.translation.length(), greatest_stretch(local.matrix3)],
        });
    }

    /// The transform of `node` to the world before any key, and its place in `nodes` if it then moves.
    pub(super) fn locate(&self, node: Option<usize>) -> (DAffine3, Option<usize>) {
        let Some(node) = node else { return (DAffine3::IDENTITY, None) };
        match self.nodes.binary_search_by_key(&node, |played| played.node) {
            Ok(at) => (self.nodes[at].world, (self.nodes[at].most_keys > 0).then_some(at)),
            Err(_) => (self.rig.rest_worlds[node], None),
        }
    }

    /// The places in `nodes` of the moving nodes that `draw` is bound to.
    pub(super) fn carriers(&self, draw: usize) -> impl Iterator<Item = usize> {
        self.rig.draws[draw].nodes.iter().filter_map(|node| self.locate(Some(*node)).1)
    }

    /// `places` in `nodes` and those of their moving ancestors, ascending and each once.
    pub(super) fn with_ancestors(&self, mut places: Vec<usize>) -> Vec<usize> {
        places.sort_unstable();
        places.dedup();
        let (mut waiting, mut all) = (BinaryHeap::from(places), Vec::new());
        while let Some(place) = waiting.pop() {
            if all.last() != Some(&place) {
                all.push(place);
                if let Parent::Moving(parent) = self.nodes[place].parent {
                    waiting.push(parent);
                }
            }
        }
        all.reverse();
        all
    }

    /// Whether every draw from `first` to `last` may differ from the rest pose.
    pub(super) fn changes_all(&self, first: usize, last: usize) -> bool {
        self.draws
            .binary_search(&first)
            .is_ok_and(|at| self.draws.get(at + last - first) == Some(&last))
    }

    /// The tracks that move the node at `place` in `nodes`.
    pub(super) fn tracks_of(&self, place: usize) -> &[&'a Track] {
        &self.tracks[self.nodes[place].tracks.clone()]
    }

    /// The tracks that set the morph weights of `draw`, by target.
    pub(super) fn weights_of(&self, draw: usize) -> &[&'a Track] {
        let draw = &self.rig.draws[draw];
        let node = draw.draw.node.filter(|_| draw.has_morphs);
        node.map_or(&[], |node| &self.weights[of_node(&self.weights, node)])
    }
}
