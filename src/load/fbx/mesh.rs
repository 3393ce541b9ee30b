//! One mesh, with its skin and its blend shapes.

use std::collections::HashSet;

use anyhow::Result;

use super::{FileBudget, skin, vector};
use crate::model::{Draw, Mesh, Model, Triangulator, Vertices};
use crate::positions::POSITION_SIZE;

/// A blend channel: one weight that fades through a row of shapes.
#[derive(Clone)]
pub(super) struct Channel<'a> {
    pub(super) source: &'a ufbx::BlendChannel,
    /// The morph target of its first shape. The others follow.
    pub(super) first_target: usize,
}

/// Adds `source` to the model, and gives a draw of it without a node. `places` has the model's node
/// for each of the scene's. Of the shapes without weight, only those of `driven` channels are read.
pub(super) fn add<'a>(
    model: &mut Model,
    source: &'a ufbx::Mesh,
    places: &[Option<usize>],
    driven: &HashSet<u32>,
    wants_faces: bool,
    budget: &mut FileBudget,
) -> Result<(Draw, Vec<Channel<'a>>)> {
    let count = source.vertices.len();
    let mut mesh = Mesh::rigid(Vertices::filled(count, |points| {
        for (slot, point) in points.iter_mut().zip(&source.vertices) {
            *slot = vector(*point).as_vec3().to_array();
        }
    })?);
    if wants_faces {
        let mut triangulator = Triangulator::new(mesh.vertices.positions());
        for face in &source.faces {
            let corners = &source.vertex_indices.as_ref()[face.index_begin as usize..];
            triangulator.add(&corners[..face.num_indices as usize], &mut mesh.faces);
        }
        model.surface_faults.extend(triangulator.fault());
    }

    let (mut weights, mut channels) = (Vec::new(), Vec::new());
    for channel in source.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
        let is_driven = driven.contains(&channel.element.element_id);
        channels
            .extend(is_driven.then_some(Channel { source: channel, first_target: weights.len() }));
        for key in &channel.keyframes {
            if is_driven || key.effective_weight != 0.0 {
                budget.spend(count * POSITION_SIZE)?;
                mesh.morphs.push((weights.len(), offsets(&key.shape, count)?));
            }
            weights.push(key.effective_weight);
        }
    }

    let (joints, influences) = skin::read(source, places, budget)?.unzip();
    let skin = joints.is_some().then_some(model.skins.len());
    model.skins.extend(joints);
    mesh.influences = influences;

    let is_used = |vertex: &u32| source.vertex_first_index[*vertex as usize] != u32::MAX;
    if source.num_indices > 0 && source.vertex_first_index.contains(&u32::MAX) {
        mesh = mesh.select(&(0..count as u32).filter(is_used).collect::<Vec<_>>())?;
    }
    Ok((Draw { skin, weights: weights.into(), ..model.add_mesh(mesh) }, channels))
}

/// The offset of each of `count` vertices.
fn offsets(shape: &ufbx::BlendShape, count: usize) -> Result<Vertices> {
    Vertices::filled(count, |offsets| {
        for (nth, (vertex, offset)) in
            shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
        {
            let weight = shape.offset_weights.get(nth).copied().unwrap_or(1.0);
            if let Some(slot) = offsets.get_mut(*vertex as usize) {
                *slot = (glam::Vec3::from(*slot) + (vector(*offset) * weight).as_vec3()).to_array();
            }
        }
    })
}
