//! Builds the draws of a scene, reading each mesh and skin once however often it is drawn.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, Mat4};

use super::SHAPE_NAME;
use super::buffers::Buffers;
use super::document::{Document, EXTERNAL_ASSET, get};
use super::instances;
use super::nodes::{self, Nodes};
use super::primitive::{self, Deformers, SharedPositions};
use crate::error::ErrorKind;
use crate::error::require;
use crate::load::{LoadOptions, limits};
use crate::model::{Draw, Mesh, Model, Name, Property, Skin};

struct Scene<'a, 'b> {
    model: &'b mut Model,
    document: &'a Document,
    buffers: Buffers<'a>,
    /// For each node of the document, its place in the model.
    places: &'b [usize],
    /// The model's meshes for a mesh of the document, and the joints that they need.
    meshes: HashMap<(usize, Deformers), (Range<usize>, usize)>,
    mesh_names: HashMap<usize, Option<Name>>,
    skins: HashMap<usize, usize>,
    positions: SharedPositions,
    /// The faces in the meshes read so far; `None` if faces are not wanted.
    face_count: Option<usize>,
    /// For nodes of the model, the morph targets that clips drive.
    driven: HashMap<usize, BTreeSet<usize>>,
}

/// Adds to `model`, which has its nodes and clips, what the chosen scene draws.
pub(super) fn add(
    model: &mut Model,
    buffers: Buffers<'_>,
    tree: &Nodes,
    options: &LoadOptions,
) -> Result<()> {
    let mut driven: HashMap<usize, BTreeSet<usize>> = HashMap::new();
    for track in model.clips.iter().flatten().flat_map(|clip| &clip.tracks) {
        if let Property::Weight(target) = track.property {
            driven.entry(track.node).or_default().insert(target);
        }
    }
    let (document, places) = (buffers.document, &tree.places[..]);
    let (meshes, mesh_names, skins, positions) = Default::default();
    Scene {
        model,
        document,
        buffers,
        places,
        meshes,
        mesh_names,
        skins,
        positions,
        face_count: options.faces.then_some(0),
        driven,
    }
    .add_draws(options.scene, tree)
}

impl Scene<'_, '_> {
    /// Draws scene `chosen`, or else the default. A file without scenes is drawn from its roots,
    /// or if no node has a mesh, as its meshes stand.
    fn add_draws(&mut self, chosen: Option<usize>, tree: &Nodes) -> Result<()> {
        let (document, roots) = (self.document, &tree.roots);
        let (index, scenes) = (chosen.or(document.scene).unwrap_or(0), document.scenes.len());
        let has_scene = chosen.is_some() || scenes > 0;
        let roots = if has_scene { &document.scenes.get(index, "scene")?.nodes } else { roots };
        let order = nodes::depth_first(document, roots, true);
        let order = if has_scene { order.context(format!("scene {index}"))? } else { order? };
        let (mut placements, mut has_mesh) = (0, false);
        for node in order {
            let is_external = document.nodes[node].external_asset.is_some();
            require!(!is_external, Unsupported, "node {node}: {EXTERNAL_ASSET}");
            let Some(mesh) = document.nodes[node].mesh else { continue };
            let draw = self.node_draw(node, mesh).with_context(|| format!("node {node}"))?;
            (placements, has_mesh) = (placements + draw.meshes.len(), true);
            limits::check_placements(placements)?;
            self.add_draw(draw, mesh);
        }
        if !has_scene && !has_mesh {
            for mesh in 0..document.meshes.len() {
                let (draw, _) = self.mesh_draw(mesh, None)?;
                // The meshes of a collider that was embedded are no part of the model.
                if !self.mesh_names[&mesh].as_ref().is_some_and(|it| it.starts_with(SHAPE_NAME)) {
                    self.add_draw(Draw { node: tree.origin, ..draw }, mesh);
                }
            }
        }
        require!(
            has_mesh || scenes <= 1,
            EmptyScene,
            "no geometry: scene {index} has no vertices, but the file has {scenes} scenes"
        );
        Ok(())
    }

    /// `draw` is of the document's `mesh`, which has been read.
    fn add_draw(&mut self, draw: Draw, mesh: usize) {
        if draw.copies() > 0 && !draw.meshes.is_empty() {
            let name = draw.node.and_then(|node| self.model.nodes[node].name.clone());
            let draw = Draw { mesh_name: self.mesh_names[&mesh].clone(), ..draw };
            self.model.add_part(name.or_else(|| self.mesh_names[&mesh].clone()), [draw]);
        }
    }

    fn node_draw(&mut self, index: usize, mesh: usize) -> Result<Draw> {
        let node = &self.document.nodes[index];
        let (mut draw, joints) = self.mesh_draw(mesh, Some(index))?;
        draw.node = Some(self.places[index]);
        if let Some(skin) = node.skin.filter(|_| joints > 0) {
            let place = self.skin(skin)?;
            let (has, listed) = (
                self.model.skins[place].len(),
                self.document.skins.get(skin, "skin")?.joints.len(),
            );
            ensure!(
                joints <= listed,
                "joint {} is out of range: skin {skin} has {listed}",
                joints - 1
            );
            ensure!(
                joints <= has,
                "skin {skin}: it has {has} inverse bind matrices for {joints} joints in use"
            );
            // Each draw poses all the joints of its skin.
            self.buffers.spend(has * size_of::<usize>())?;
            draw.skin = Some(place);
        }
        if let Some(instancing) = node.extensions.as_ref().and_then(|all| all.instancing.as_ref()) {
            let instances = instances::read(instancing, &mut self.buffers);
            let instances = instances.context("EXT_mesh_gpu_instancing")?;
            // The extension does not say whether instances move a skin, and viewers disagree.
            require!(
                draw.skin.is_none() || instances.iter().all(|each| *each == DAffine3::IDENTITY),
                Unsupported,
                "EXT_mesh_gpu_instancing does not define where instances of a skinned mesh are drawn"
            );
            draw.instances = Some(instances);
        }
        Ok(draw)
    }

    /// A draw of mesh `index` in its own space, as `node` has it, and the number of joints that it needs.
    fn mesh_draw(&mut self, index: usize, node: Option<usize>) -> Result<(Draw, usize)> {
        let driven = node.and_then(|node| self.driven.get(&self.places[node]));
        let node = node.map(|node| &self.document.nodes[node]);
        let mesh = self.document.meshes.get(index, "mesh")?;
        let weights: Arc<[f64]> = match node.and_then(|node| node.weights.as_deref()) {
            Some(weights) => weights.into(),
            None => mesh.weights.iter().flatten().map(|weight| f64::from(*weight)).collect(),
        };
        self.buffers.spend(size_of_val(&*weights))?;
        let weighted = (0..weights.len()).filter(|target| weights[*target] != 0.0);
        let weighted: BTreeSet<usize> = weighted.collect();
        let targets = weighted.iter().chain(driven.into_iter().flatten()).copied().collect();
        self.mesh_names.entry(index).or_insert_with(|| mesh.name.as_deref().map(Name::from));
        let skinned = node.is_some_and(|node| node.skin.is_some());
        let key = (index, Deformers { targets, weighted, skinned });
        if !self.meshes.contains_key(&key) {
            self.buffers.spend(mesh.primitives.len() * size_of::<Mesh>())?;
            let first = self.model.meshes.len();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                let read = primitive::read(
                    primitive,
                    &key.1,
                    self.face_count.as_mut(),
                    &mut self.buffers,
                    &mut self.positions,
                );
                let place = || format!("mesh {index}, primitive {number}");
                let Some(mesh) = read.with_context(place)? else { continue };
                let limit = self.buffers.face_limit();
                if self.face_count > Some(limit) {
                    let message = format!("{}: over the limit on faces: {limit}", place());
                    let fault = (ErrorKind::Limit, message);
                    self.model.mesh_faults.push((self.model.meshes.len(), fault));
                }
                self.model.meshes.push(mesh);
            }
            let influences = self.model.meshes[first..].iter().flat_map(|mesh| &mesh.influences);
            let joints = influences.flat_map(|all| all.joints()).max().map_or(0, |last| last + 1);
            self.meshes.insert(key.clone(), (first..self.model.meshes.len(), joints));
        }
        let (meshes, joints) = self.meshes[&key].clone();
        Ok((Draw { meshes, weights, ..Draw::default() }, joints))
    }

    /// The place of skin `index` in the model.
    fn skin(&mut self, index: usize) -> Result<usize> {
        if !self.skins.contains_key(&index) {
            let skin = self.document.skins.get(index, "skin")?;
            let skin = self.read_skin(skin).with_context(|| format!("skin {index}"))?;
            self.skins.insert(index, self.model.skins.len());
            self.model.skins.push(skin);
        }
        Ok(self.skins[&index])
    }

    fn read_skin(&mut self, skin: &gltf::json::Skin) -> Result<Skin> {
        let mut binds = vec![DAffine3::IDENTITY; skin.joints.len()];
        if let Some(accessor) = skin.inverse_bind_matrices {
            let column = self.buffers.column(accessor.value(), 16)?;
            // Exporters list spare joints that have no matrix. No vertex may use those.
            binds.truncate(column.count);
            for (bind, floats) in binds.iter_mut().zip(column.floats()?.chunks(16)) {
                *bind = DAffine3::from_mat4(Mat4::from_cols_slice(floats).as_dmat4());
            }
        }
        let nodes = skin.joints.iter().map(|joint| get(self.places, joint.value(), "node"));
        nodes.zip(binds).map(|(node, bind)| Ok((*node?, bind))).collect()
    }
}
