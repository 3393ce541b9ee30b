//! The model as `D3DXLoadMeshHierarchyFromX` sees it, with bones and clips.

use std::collections::BTreeSet;

use anyhow::Result;
use glam::{DAffine3, DVec4, Mat4};

use super::names::Names;
use super::objects::{self, AnimationSet, Item, Label, Objects};
use super::place::Layout;
use crate::load::limits::Budget;
use crate::load::text;
use crate::model::{
    Clip, Draw, Influence, Influences, Interpolation, Mesh, Model, Node, Placement, Property,
    Track, Warning,
};

fn affine(matrix: Mat4) -> DAffine3 {
    DAffine3::from_mat4(matrix.as_dmat4())
}

struct Builder {
    frames: Names<usize>,
    /// For each frame, the nodes at which it appears.
    nodes: Vec<Vec<usize>>,
    /// The names that bones or animations use and no frame has.
    lost: BTreeSet<String>,
}

pub(super) fn add(
    model: &mut Model,
    objects: &Objects,
    layout: &Layout,
    file_size: usize,
) -> Result<()> {
    let frames =
        Names::new(objects.frames.iter().enumerate().map(|(index, frame)| (&frame.label, index)));
    let mut builder =
        Builder { frames, nodes: vec![Vec::new(); objects.frames.len()], lost: BTreeSet::new() };
    for &(frame, parent) in &layout.frames {
        // Of several matrices, the hierarchy keeps the last.
        let matrix = objects.frames[frame].items.iter().rev().find_map(|item| match item {
            Item::Matrix(matrix) => Some(affine(**matrix)),
            _ => None,
        });
        builder.nodes[frame].push(model.nodes.len());
        model.nodes.push(Node { parent, rest: Placement::Matrix(matrix.unwrap_or_default()) });
    }
    let meshes: Vec<Draw> =
        objects.meshes.iter().map(|mesh| builder.skinned(model, mesh)).collect();
    let placed =
        layout.meshes.iter().filter(|placed| !objects.meshes[placed.mesh].vertices.is_empty());
    model.animated_draws = Some(
        placed.map(|placed| Draw { node: placed.node, ..meshes[placed.mesh].clone() }).collect(),
    );

    let mut budget = Budget::default();
    let clips = objects
        .sets
        .iter()
        .map(|set| builder.clip(set, &mut |bytes| budget.spend(bytes, file_size)));
    model.clips = Some(clips.collect::<Result<_>>()?);
    if let Some(name) = builder.lost.first() {
        let message = format!(
            "bones and animations that name no frame are ignored: {} of them, such as {name}",
            builder.lost.len()
        );
        model.warnings.push(Warning::new("missing-frame", message));
    }
    Ok(())
}

impl Builder {
    fn nodes_of(&mut self, label: &Label) -> &[usize] {
        let frame = self.frames.find(label);
        self.lost.extend(frame.is_none().then(|| text::quote(&label.name)));
        frame.map_or(&[], |frame| &self.nodes[frame])
    }

    /// Adds the listed vertices of `mesh`, and its skin. A vertex with no weight follows the mesh's frame.
    fn skinned(&mut self, model: &mut Model, mesh: &objects::Mesh) -> Draw {
        let mut skin = Vec::new();
        let mut rows: Vec<Vec<Influence>> =
            vec![Vec::new(); if mesh.bones.is_empty() { 0 } else { mesh.vertices.len() }];
        for bone in &mesh.bones {
            if let Some(node) = self.nodes_of(&bone.frame).first() {
                for (vertex, weight) in &bone.weights {
                    rows[*vertex as usize]
                        .push(Influence { joint: skin.len() as u32, weight: f64::from(*weight) });
                }
                skin.push((*node, affine(bone.offset)));
            }
        }
        let mut influences = Influences::default();
        rows.iter().for_each(|row| influences.push(row));
        let influences = (!rows.is_empty()).then_some(influences);
        model.skins.push(skin);
        let draw = model.add_mesh(None, Mesh { influences, ..Mesh::rigid(mesh.vertices.clone()) });
        Draw { skin: Some(model.skins.len() - 1), ..draw }
    }

    fn clip(
        &mut self,
        set: &AnimationSet,
        spend: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Clip> {
        // Keys replace the frame's matrix, so without scale keys its scale is gone too.
        let unscaled = Track::new(
            Property::Scale,
            Interpolation::Linear,
            [0.0].into(),
            vec![DVec4::ONE.with_w(0.0)],
        );
        let (mut defaults, mut tracks) = (Vec::new(), Vec::new());
        for (frame, keyed) in set.animations.iter().filter(|(_, keyed)| !keyed.is_empty()) {
            for &node in self.nodes_of(frame) {
                spend((keyed.len() + 1) * 4 * size_of::<Track>())?;
                defaults.push(unscaled.on(node));
                tracks.extend(keyed.iter().map(|track| track.on(node)));
            }
        }
        defaults.append(&mut tracks);
        Ok(Clip::new((!set.label.name.is_empty()).then(|| text::name(&set.label.name)), defaults))
    }
}
