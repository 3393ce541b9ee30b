//! What all the clips of a model share: which node carries which vertices.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use glam::DAffine3;
use rayon::prelude::*;

use super::Effort;
use super::tree::Tree;
use crate::model::{Draw, Mesh, Model, Vertices};
use crate::positions::Positions;
use crate::shape::greatest_stretch;

/// What a limb costs to keep, in samples.
const LIMB_COST: usize = 200;

pub(super) struct Rig<'a> {
    pub(super) model: &'a Model,
    /// For each mesh of the model that is drawn.
    shapes: Vec<Option<Shape<'a>>>,
    pub(super) bodies: Vec<Body<'a>>,
    pub(super) limbs: Vec<Limb>,
    pub(super) rest_worlds: Vec<DAffine3>,
    /// For each node, whether a limb hangs from it or from a node below it.
    pub(super) matters: Vec<bool>,
}

/// A mesh's vertices, by the joints that move them.
pub(super) struct Shape<'a> {
    pub(super) points: Positions<'a>,
    /// Ascending, with `None` for the vertices that follow the mesh's own node.
    joints: Vec<Option<u32>>,
    /// For each joint of the skin, its place in `joints`.
    slots: Vec<usize>,
    pub(super) trees: Vec<Tree>,
    /// For each morph of the mesh, the longest of its offsets.
    pub(super) morph_reach: Vec<f64>,
}

/// One copy of one mesh.
pub(super) struct Body<'a> {
    pub(super) draw: &'a Draw,
    pub(super) mesh: usize,
    /// One for each tree of its shape.
    pub(super) limbs: Range<usize>,
}

/// A tree of vertices, fixed to a node.
pub(super) struct Limb {
    pub(super) node: Option<usize>,
    /// From the mesh's space to the node's.
    pub(super) offset: DAffine3,
    /// The most that `offset` stretches anything.
    pub(super) stretch: f64,
    /// How far the vertices reach from the node, in its space.
    pub(super) arm: f64,
}

impl<'a> Shape<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let mut members: BTreeMap<Option<u32>, Vec<_>> = BTreeMap::new();
        for (point, vertex) in mesh.vertices.positions().iter().zip(0..) {
            let influences = mesh.influences_of(vertex as usize);
            let joints = influences
                .iter()
                .map(|by| Some(by.joint))
                .chain(influences.is_empty().then_some(None));
            joints.for_each(|joint| members.entry(joint).or_default().push((point, vertex)));
        }
        let longest = |offsets: &Vertices| {
            // A NaN is kept, so that nothing is pruned and the vertex is found.
            offsets
                .positions()
                .iter()
                .map(|offset| offset.as_dvec3().length())
                .fold(0.0, |most: f64, next| if next > most || next.is_nan() { next } else { most })
        };
        let joints: Vec<Option<u32>> = members.keys().copied().collect();
        let slot = |joint: u32| joints.partition_point(|other| *other < Some(joint));
        Self {
            points: mesh.vertices.positions(),
            slots: (0..=joints.last().copied().flatten().unwrap_or(0)).map(slot).collect(),
            joints,
            trees: members
                .into_values()
                .collect::<Vec<_>>()
                .into_par_iter()
                .map(Tree::new)
                .collect(),
            morph_reach: mesh.morphs.iter().map(|(_, offsets)| longest(offsets)).collect(),
        }
    }

    /// Which of the trees is that of `joint`.
    pub(super) fn slot(&self, joint: Option<u32>) -> usize {
        joint.map_or(0, |joint| self.slots[joint as usize])
    }
}

impl<'a> Rig<'a> {
    pub(super) fn new(model: &'a Model, effort: &Effort) -> Result<Self> {
        let draws = &model.draws;
        let mut is_drawn = vec![false; model.meshes.len()];
        draws.iter().for_each(|draw| is_drawn[draw.meshes.clone()].fill(true));
        let shape = |(mesh, is_drawn): (&'a Mesh, bool)| is_drawn.then(|| Shape::new(mesh));
        let shapes: Vec<_> = model.meshes.par_iter().zip(is_drawn).map(shape).collect();

        let (mut bodies, mut limbs) = (Vec::new(), Vec::new());
        let mut matters = vec![false; model.nodes.len()];
        for (draw, copy) in
            draws.iter().flat_map(|draw| (0..draw.copies()).map(move |copy| (draw, copy)))
        {
            for (mesh, shape) in
                draw.meshes.clone().zip(shapes[draw.meshes.clone()].iter().flatten())
            {
                effort.spend(LIMB_COST * shape.trees.len())?;
                let first = limbs.len();
                for (joint, tree) in shape.joints.iter().zip(&shape.trees) {
                    let bone =
                        joint.zip(draw.skin).map(|(joint, skin)| model.skins[skin][joint as usize]);
                    let (node, offset) = match bone {
                        Some((node, bind)) => (Some(node), bind),
                        None => (
                            draw.node,
                            draw.instances.as_ref().map_or(DAffine3::IDENTITY, |all| all[copy]),
                        ),
                    };
                    let ((center, radius), stretch) =
                        (tree.whole(), greatest_stretch(offset.matrix3));
                    limbs.push(Limb {
                        node,
                        offset,
                        stretch,
                        arm: offset.transform_point3(center).length() + stretch * radius,
                    });
                    node.inspect(|node| matters[*node] = true);
                }
                bodies.push(Body { draw, mesh, limbs: first..limbs.len() });
            }
        }
        for (index, node) in model.nodes.iter().enumerate().rev() {
            node.parent.inspect(|parent| matters[*parent] |= matters[index]);
        }
        Ok(Self { model, shapes, bodies, limbs, rest_worlds: model.rest_worlds(), matters })
    }

    pub(super) fn shape(&self, body: &Body<'_>) -> &Shape<'a> {
        self.shapes[body.mesh].as_ref().expect("every drawn mesh has a shape")
    }
}
