//! The model as `D3DXLoadMeshHierarchyFromX` sees it: frames, meshes, bones and clips.

use anyhow::{Result, ensure};
use glam::{DAffine3, Mat4};

use super::names::FrameLookup;
use super::objects::{self, Item, Label, Objects};
use super::parser::wants_bones;
use super::place::Instances;
use super::sets;
use crate::error::{ErrorKind, require};
use crate::load::text::quote;
use crate::load::{LoadOptions, NameEncoding};
use crate::model::{
    Draw, Influence, Influences, Mesh, Model, Name, Node, Placement, Skin, Triangulator,
};
use crate::positions::Positions;
use crate::surface::Faces;

fn affine(matrix: Mat4) -> DAffine3 {
    DAffine3::from_mat4(matrix.as_dmat4())
}

pub(super) fn build(
    mut objects: Objects,
    instances: &Instances,
    options: &LoadOptions,
    names: NameEncoding,
    file_size: usize,
) -> Result<Model> {
    let name =
        |label: &Label| (!label.name.is_empty()).then(|| Name::from(names.decode(&label.name)));
    let mut model = Model {
        parts: options.parts.then(Vec::new),
        warnings: std::mem::take(&mut objects.warnings),
        is_animated: objects.is_animated,
        is_left_handed: true,
        ..Model::default()
    };
    let mut targets = FrameLookup::new(&objects);
    let frame_names: Vec<_> = objects.frames.iter().map(|frame| name(&frame.label)).collect();
    for &(frame, parent) in &instances.frames {
        // Of several matrices, the hierarchy keeps the last.
        let matrix = objects.frames[frame].items.iter().rev().find_map(|item| match item {
            Item::Matrix(matrix) => Some(affine(**matrix)),
            _ => None,
        });
        targets.nodes[frame].push(model.nodes.len());
        let rest = Placement::Matrix(matrix.unwrap_or_default());
        model.nodes.push(Node { name: frame_names[frame].clone(), parent, rest, is_helper: false });
    }
    if wants_bones(options) {
        let (worlds, moves) = (model.rest_worlds(), options.clips && model.is_animated);
        let lost: Vec<_> = objects.meshes.iter().map(|mesh| lost_bone(&targets, mesh)).collect();
        for placed in &instances.meshes {
            let (mesh, Some(bone)) = (&objects.meshes[placed.mesh], lost[placed.mesh]) else {
                continue;
            };
            let world = placed.node.map_or(DAffine3::IDENTITY, |node| worlds[node]);
            ensure!(
                !moves && is_as_bound(&targets, mesh, world, &worlds),
                "mesh {}: the bone {} moves vertices, but no frame has that name",
                quote(&mesh.label.name),
                quote(&bone.frame.name)
            );
        }
    }
    let meshes = std::mem::take(&mut objects.meshes).into_iter();
    let meshes: Vec<(Option<Name>, Draw)> = meshes
        .map(|mesh| (name(&mesh.label), add_mesh(&mut model, &mut targets, mesh, options.faces)))
        .collect();
    for placed in &instances.meshes {
        let (name, draw) = meshes[placed.mesh].clone();
        // Exporters often name the frame and leave its mesh nameless.
        let name = name.or_else(|| model.nodes[placed.node?].name.clone());
        model.add_part(name, [Draw { node: placed.node, ..draw }]);
    }
    if options.clips && !model.draws.is_empty() {
        require!(
            !objects.has_compressed_set,
            Unsupported,
            "a CompressedAnimationSet cannot be played; export the animation uncompressed"
        );
        model.clips = Some(sets::clips(&objects, &mut targets, names, file_size)?);
    }
    model.warnings.extend(targets.warning().filter(|_| wants_bones(options)));
    Ok(model)
}

fn weighted_bones(mesh: &objects::Mesh) -> impl Iterator<Item = &objects::Bone> {
    mesh.bones.iter().filter(|bone| bone.weights.iter().any(|(_, weight)| *weight > 0.0))
}

/// A bone without a frame, if others have one. A mesh with none of its skeleton is drawn as it was bound.
fn lost_bone<'a>(targets: &FrameLookup, mesh: &'a objects::Mesh) -> Option<&'a objects::Bone> {
    let has_skeleton = weighted_bones(mesh).any(|bone| targets.has(&bone.frame));
    weighted_bones(mesh).find(|bone| has_skeleton && !targets.has(&bone.frame))
}

/// Whether the bones that have frames leave `mesh` at `world`, so that a lost one would as well.
fn is_as_bound(
    targets: &FrameLookup,
    mesh: &objects::Mesh,
    world: DAffine3,
    worlds: &[DAffine3],
) -> bool {
    // Files round their matrices to a few digits.
    let tolerance = 1e-4 * world.to_cols_array().iter().fold(0.0, |most, it| it.abs().max(most));
    weighted_bones(mesh).all(|bone| {
        let drawn = targets.node(&bone.frame).map(|node| worlds[node] * affine(bone.offset));
        drawn.is_none_or(|drawn| drawn.abs_diff_eq(world, tolerance))
    })
}

/// Adds the listed vertices of `mesh`, with its skin.
fn add_mesh(
    model: &mut Model,
    targets: &mut FrameLookup,
    mesh: objects::Mesh,
    wants_faces: bool,
) -> Draw {
    let mut faces = Faces::default();
    if wants_faces {
        let mut triangulator = Triangulator::new(Positions::from_slice(&mesh.vertices));
        mesh.polygons.iter().for_each(|polygon| triangulator.add(polygon, &mut faces));
        model.surface_faults.extend(triangulator.fault());
    }
    if mesh.is_patch {
        let name = quote(&mesh.label.name);
        let message = format!("mesh {name}: a patch mesh has no faces; convert it to polygons");
        model.mesh_faults.push((model.meshes.len(), (ErrorKind::Unsupported, message)));
    }
    let (skin, influences) = (!mesh.bones.is_empty()).then(|| skin(targets, &mesh)).unzip();
    let draw = model.add_mesh(Mesh { faces, influences, ..Mesh::rigid(mesh.vertices) });
    let place = skin.is_some().then_some(model.skins.len());
    model.skins.extend(skin);
    Draw { skin: place, ..draw }
}

/// A vertex with no weight follows the mesh's frame.
fn skin(targets: &mut FrameLookup, mesh: &objects::Mesh) -> (Skin, Influences) {
    let (mut skin, mut weights) = (Vec::new(), Vec::new());
    for bone in &mesh.bones {
        if let Some(node) =
            targets.frame(&bone.frame).and_then(|frame| targets.nodes[frame].first())
        {
            let by = |weight: f32| Influence { joint: skin.len() as u32, weight: weight.into() };
            weights.extend(bone.weights.iter().map(|(vertex, weight)| (*vertex, by(*weight))));
            skin.push((*node, affine(bone.offset)));
        }
    }
    (skin, Influences::from_pairs(mesh.vertices.len(), weights))
}
