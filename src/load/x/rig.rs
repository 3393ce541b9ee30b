//! The model as `D3DXLoadMeshHierarchyFromX` sees it, with bones and clips.

use anyhow::Result;
use glam::{DAffine3, Mat4};

use super::names::Targets;
use super::objects::{self, Item, Objects};
use super::place::Layout;
use super::sets;
use crate::model::{Draw, Influence, Influences, Mesh, Model, Node, Placement};

fn affine(matrix: Mat4) -> DAffine3 {
    DAffine3::from_mat4(matrix.as_dmat4())
}

pub(super) fn add(
    model: &mut Model,
    objects: &Objects,
    layout: &Layout,
    file_size: usize,
) -> Result<()> {
    let mut targets = Targets::new(objects);
    for &(frame, parent) in &layout.frames {
        // Of several matrices, the hierarchy keeps the last.
        let matrix = objects.frames[frame].items.iter().rev().find_map(|item| match item {
            Item::Matrix(matrix) => Some(affine(**matrix)),
            _ => None,
        });
        targets.nodes[frame].push(model.nodes.len());
        model.nodes.push(Node { parent, rest: Placement::Matrix(matrix.unwrap_or_default()) });
    }
    let meshes: Vec<Draw> =
        objects.meshes.iter().map(|mesh| skinned(model, &mut targets, mesh)).collect();
    let placed =
        layout.meshes.iter().filter(|placed| !objects.meshes[placed.mesh].vertices.is_empty());
    model.animated_draws = Some(
        placed.map(|placed| Draw { node: placed.node, ..meshes[placed.mesh].clone() }).collect(),
    );

    model.clips = Some(sets::clips(objects, &mut targets, file_size)?);
    model.warnings.extend(targets.warning());
    Ok(())
}

/// Adds the listed vertices of `mesh`, and its skin. A vertex with no weight follows the mesh's frame.
fn skinned(model: &mut Model, targets: &mut Targets, mesh: &objects::Mesh) -> Draw {
    let mut skin = Vec::new();
    let mut rows: Vec<Vec<Influence>> =
        vec![Vec::new(); if mesh.bones.is_empty() { 0 } else { mesh.vertices.len() }];
    for bone in &mesh.bones {
        if let Some(node) =
            targets.frame(&bone.frame).and_then(|frame| targets.nodes[frame].first())
        {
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
