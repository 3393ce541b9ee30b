//! A mesh's vertices, sorted into clusters by the joints that move them.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::morphs::{BallMorphs, Morphs};
use super::tree::SphereTree;
use crate::model::Mesh;
use crate::positions::Positions;

pub(super) struct ClusteredMesh<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) points: Positions<'a>,
    pub(super) morphs: Option<Morphs<'a>>,
    /// By joint, ascending.
    pub(super) clusters: Vec<Cluster>,
    /// For each joint of the skin, its place in `clusters`.
    slots: Vec<usize>,
}

/// A skin cluster: the vertices that one joint influences.
pub(super) struct Cluster {
    /// `None` for the vertices that follow the mesh's own node.
    pub(super) joint: Option<u32>,
    pub(super) tree: SphereTree,
    pub(super) morphs: Option<BallMorphs>,
}

impl<'a> ClusteredMesh<'a> {
    pub(super) fn new(mesh: &'a Mesh) -> Result<Self> {
        let points = mesh.vertices.positions();
        let mut members: BTreeMap<Option<u32>, Vec<_>> = BTreeMap::new();
        for (point, vertex) in points.iter().zip(0..) {
            let influences = mesh.influences_of(vertex as usize);
            let joints = influences
                .iter()
                .map(|by| Some(by.joint))
                .chain(influences.is_empty().then_some(None));
            joints.for_each(|joint| members.entry(joint).or_default().push((point, vertex)));
        }
        let morphs = Morphs::new(mesh)?;
        let cluster = |(joint, members)| {
            let tree = SphereTree::of_points(members);
            let morphs =
                morphs.as_ref().map(|morphs| BallMorphs::new(&tree, morphs)).transpose()?;
            Ok(Cluster { joint, tree, morphs })
        };
        let clusters: Vec<Cluster> =
            Vec::from_iter(members).into_par_iter().map(cluster).collect::<Result<_>>()?;
        let slot = |joint: u32| clusters.partition_point(|other| other.joint < Some(joint));
        let slots = (0..=clusters.last().and_then(|last| last.joint).unwrap_or(0)).map(slot);
        Ok(Self { mesh, points, morphs, slots: slots.collect(), clusters })
    }

    /// Which of the clusters is that of `joint`.
    pub(super) fn slot(&self, joint: Option<u32>) -> usize {
        joint.map_or(0, |joint| self.slots[joint as usize])
    }
}
