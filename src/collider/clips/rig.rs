//! What all the clips of a model share: which node carries which vertices.

use std::ops::Range;

use anyhow::Result;
use glam::DAffine3;
use rayon::prelude::*;

use super::SampleBudget;
use super::clusters::{Cluster, ClusteredMesh};
use crate::model::{Draw, Model};

/// What each cluster of each object costs, in samples. Charging for it bounds the memory for objects.
const CLUSTER_COST: usize = 100;

pub(super) struct Rig<'a> {
    pub(super) model: &'a Model,
    /// For each mesh of the model that is drawn.
    clustered_meshes: Vec<Option<ClusteredMesh<'a>>>,
    pub(super) draws: Vec<RiggedDraw<'a>>,
    pub(super) objects: Vec<Object>,
    /// The number of clusters in all the objects.
    pub(super) clusters: usize,
    pub(super) nodes: Vec<RiggedNode>,
    pub(super) rest_worlds: Vec<DAffine3>,
}

pub(super) struct RiggedDraw<'a> {
    pub(super) draw: &'a Draw,
    pub(super) objects: Range<usize>,
    /// The nodes that its clusters are bound to.
    pub(super) nodes: Vec<usize>,
    /// The number of clusters in each of its objects.
    pub(super) clusters: usize,
    pub(super) has_morphs: bool,
}

/// One instance of one draw.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub(super) draw: usize,
    copy: usize,
}

#[derive(Clone, Default)]
pub(super) struct RiggedNode {
    /// The children that move vertices.
    pub(super) children: Vec<usize>,
    /// The draws that have a cluster bound to it.
    pub(super) carries: Vec<usize>,
    /// The draws whose morph weights are its own.
    pub(super) morphs: Vec<usize>,
}

impl RiggedNode {
    /// Whether a cluster is bound to it or to a node below it.
    pub(super) fn moves_vertices(&self) -> bool {
        !self.children.is_empty() || !self.carries.is_empty()
    }
}

impl<'a> Rig<'a> {
    pub(super) fn new(model: &'a Model, budget: &SampleBudget) -> Result<Self> {
        let draws = &model.draws;
        let mut is_drawn = vec![false; model.meshes.len()];
        draws.iter().for_each(|draw| is_drawn[draw.meshes.clone()].fill(true));
        let clustered =
            |(mesh, is_drawn): (_, bool)| is_drawn.then(|| ClusteredMesh::new(mesh)).transpose();
        let mut rig = Self {
            model,
            clustered_meshes: model
                .meshes
                .par_iter()
                .zip(is_drawn)
                .map(clustered)
                .collect::<Result<_>>()?,
            draws: Vec::new(),
            objects: Vec::new(),
            clusters: 0,
            nodes: vec![RiggedNode::default(); model.nodes.len()],
            rest_worlds: model.rest_worlds(),
        };
        for draw in draws {
            rig.add(draw, budget)?;
        }
        for (index, node) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| rig.nodes[index].moves_vertices()) {
                rig.nodes[parent].children.push(index);
            }
        }
        Ok(rig)
    }

    fn add(&mut self, draw: &'a Draw, budget: &SampleBudget) -> Result<()> {
        let clusters: usize =
            self.clustered_meshes(draw).map(|clustered| clustered.clusters.len()).sum();
        // An accessor with no data gives any number of instances in one place, and one of them will do.
        let is_new = |copy: &usize| {
            *copy == 0 || draw.instances.as_ref().is_some_and(|all| all[*copy] != all[copy - 1])
        };
        let copies = (0..draw.copies()).filter(is_new);
        let count = copies.clone().count();
        if clusters * count == 0 {
            return Ok(());
        }
        budget.spend(CLUSTER_COST * clusters * count)?;
        self.clusters += clusters * count;
        let (index, first) = (self.draws.len(), self.objects.len());
        self.objects.try_reserve(count)?;
        self.objects.extend(copies.map(|copy| Object { draw: index, copy }));

        let all = self.clustered_meshes(draw).flat_map(|clustered| &clustered.clusters);
        let mut nodes: Vec<usize> =
            all.filter_map(|cluster| self.binding_of(draw, 0, cluster).0).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes.iter().for_each(|node| self.nodes[*node].carries.push(index));
        let has_morphs = self.clustered_meshes(draw).any(|clustered| clustered.morphs.is_some());
        draw.node.filter(|_| has_morphs).inspect(|node| self.nodes[*node].morphs.push(index));
        let objects = first..self.objects.len();
        self.draws.push(RiggedDraw { draw, objects, nodes, clusters, has_morphs });
        Ok(())
    }

    pub(super) fn clips(&self) -> usize {
        self.model.clips.as_ref().map_or(0, Vec::len)
    }

    /// The meshes of `draw` that have vertices.
    pub(super) fn clustered_meshes(
        &self,
        draw: &Draw,
    ) -> impl Iterator<Item = &ClusteredMesh<'a>> + use<'_, 'a> {
        self.clustered_meshes[draw.meshes.clone()]
            .iter()
            .flatten()
            .filter(|clustered| !clustered.clusters.is_empty())
    }

    /// The node that `cluster` of `object` follows, and the transform from its mesh's space to the node's.
    pub(super) fn binding(&self, object: Object, cluster: &Cluster) -> (Option<usize>, DAffine3) {
        self.binding_of(self.draws[object.draw].draw, object.copy, cluster)
    }

    fn binding_of(&self, draw: &Draw, copy: usize, cluster: &Cluster) -> (Option<usize>, DAffine3) {
        match cluster.joint.zip(draw.skin) {
            Some((joint, skin)) => {
                let (node, inverse_bind) = self.model.skins[skin][joint as usize];
                (Some(node), inverse_bind)
            }
            None => {
                (draw.node, draw.instances.as_ref().map_or(DAffine3::IDENTITY, |all| all[copy]))
            }
        }
    }
}
