//! Builds the draws of a scene, reading each mesh and skin once however often it is drawn.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, Mat4};

use super::buffers::Buffers;
use super::document::{Document, get};
use super::primitive::{self, Movers, SharedPositions};
use super::{instances, nodes};
use crate::load::limits;
use crate::model::{Clip, Draw, Mesh, Model, Property, Skin};

pub(super) struct Scene<'a> {
    pub(super) model: Model,
    document: &'a Document,
    pub(super) buffers: Buffers<'a>,
    /// For each node of the document, its place in the model.
    pub(super) places: Vec<usize>,
    /// The model's meshes for a mesh of the document, and the joints that they need.
    meshes: HashMap<(usize, Movers), (Range<usize>, usize)>,
    skins: HashMap<usize, usize>,
    positions: SharedPositions,
    wants_faces: bool,
    /// The nodes of the model, and for each the morph targets that must be read whatever their weight.
    driven: HashMap<usize, BTreeSet<usize>>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(buffers: Buffers<'a>, wants_faces: bool) -> Result<Self> {
        let document = buffers.document;
        let (nodes, places) = nodes::read(document)?;
        let (meshes, skins, positions) = Default::default();
        let model = Model { nodes, ..Model::default() };
        Ok(Self {
            model,
            document,
            buffers,
            places,
            meshes,
            skins,
            positions,
            wants_faces,
            driven: HashMap::new(),
        })
    }

    /// What scene `chosen`, or else the default, draws at rest.
    pub(super) fn draws(&mut self, chosen: Option<usize>) -> Result<Vec<Draw>> {
        let document = self.document;
        let mut draws = Vec::new();
        if chosen.is_none() && document.scenes.is_empty() {
            for mesh in 0..document.meshes.len() {
                draws.push(self.mesh_draw(mesh, None)?.0);
            }
        } else {
            let index = chosen.or(document.scene).unwrap_or(0);
            let roots = &get(&document.scenes, index, "scene")?.nodes;
            let mut placements = 0;
            for node in nodes::depth_first(document, roots).context(format!("scene {index}"))? {
                if let Some(mesh) = document.nodes[node].mesh {
                    let draw =
                        self.node_draw(node, mesh).with_context(|| format!("node {node}"))?;
                    placements += draw.meshes.len();
                    limits::check_placements(placements)?;
                    draws.push(draw);
                }
            }
            let scenes = document.scenes.len();
            ensure!(
                !draws.is_empty() || scenes == 1,
                "no geometry: scene {index} has no vertices; --scene chooses among the file's {scenes}"
            );
        }
        draws.retain(|draw| draw.copies() > 0 && !draw.meshes.is_empty());
        Ok(draws)
    }

    /// The draws again, with the morph targets that `clips` drive; `None` if they drive none.
    pub(super) fn draws_with_morphs(
        &mut self,
        chosen: Option<usize>,
        clips: &[Clip],
    ) -> Result<Option<Vec<Draw>>> {
        for track in clips.iter().flat_map(|clip| &clip.tracks) {
            if let Property::Weight(target) = track.property {
                self.driven.entry(track.node).or_default().insert(target);
            }
        }
        self.wants_faces &= self.driven.is_empty();
        (!self.driven.is_empty()).then(|| self.draws(chosen)).transpose()
    }

    fn node_draw(&mut self, index: usize, mesh: usize) -> Result<Draw> {
        let node = &self.document.nodes[index];
        let (mut draw, joints) = self.mesh_draw(mesh, Some(index))?;
        draw.name = node.name.clone().or(draw.name);
        draw.node = Some(self.places[index]);
        if let Some(skin) = node.skin.filter(|_| joints > 0) {
            let place = self.skin(skin)?;
            let has = self.model.skins[place].len();
            ensure!(joints <= has, "joint {} is out of range: skin {skin} has {has}", joints - 1);
            // Each draw poses all the joints of its skin.
            self.buffers.spend(has * size_of::<usize>())?;
            draw.skin = Some(place);
        }
        if let Some(instancing) = node.extensions.as_ref().and_then(|all| all.instancing.as_ref()) {
            let instances = instances::read(instancing, &mut self.buffers);
            draw.instances = Some(instances.context("EXT_mesh_gpu_instancing")?);
        }
        Ok(draw)
    }

    /// A draw of mesh `index` in its own space, as `node` has it, and the number of joints that it needs.
    fn mesh_draw(&mut self, index: usize, node: Option<usize>) -> Result<(Draw, usize)> {
        let driven = node.and_then(|node| self.driven.get(&self.places[node]));
        let node = node.map(|node| &self.document.nodes[node]);
        let mesh = get(&self.document.meshes, index, "mesh")?;
        let weights: Arc<[f64]> = match node.and_then(|node| node.weights.as_deref()) {
            Some(weights) => weights.into(),
            None => mesh.weights.iter().flatten().map(|weight| f64::from(*weight)).collect(),
        };
        self.buffers.spend(size_of_val(&*weights))?;
        let weighted = (0..weights.len()).filter(|target| weights[*target] != 0.0);
        let targets = weighted.chain(driven.into_iter().flatten().copied()).collect();
        let skinned = node.is_some_and(|node| node.skin.is_some());
        let key = (index, Movers { targets, skinned });
        if !self.meshes.contains_key(&key) {
            self.buffers.spend(mesh.primitives.len() * size_of::<Mesh>())?;
            let first = self.model.meshes.len();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                let read = primitive::read(
                    primitive,
                    &key.1,
                    self.wants_faces,
                    &mut self.buffers,
                    &mut self.positions,
                );
                self.model
                    .meshes
                    .extend(read.with_context(|| format!("mesh {index}, primitive {number}"))?);
            }
            let influences = self.model.meshes[first..].iter().flat_map(|mesh| &mesh.influences);
            let joints = influences.map(|all| all.joints_needed()).max().unwrap_or(0);
            self.meshes.insert(key.clone(), (first..self.model.meshes.len(), joints));
        }
        let (meshes, joints) = self.meshes[&key].clone();
        Ok((Draw { name: mesh.name.clone(), meshes, weights, ..Draw::default() }, joints))
    }

    /// The place of skin `index` in the model.
    fn skin(&mut self, index: usize) -> Result<usize> {
        if !self.skins.contains_key(&index) {
            let skin = get(&self.document.skins, index, "skin")?;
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
            let (has, needs) = (column.count, binds.len());
            ensure!(has >= needs, "it has {has} inverse bind matrices for {needs} joints");
            for (bind, floats) in binds.iter_mut().zip(column.floats()?.chunks(16)) {
                *bind = DAffine3::from_mat4(Mat4::from_cols_slice(floats).as_dmat4());
            }
        }
        let nodes = skin.joints.iter().map(|joint| get(&self.places, joint.value(), "node"));
        nodes.zip(binds).map(|(node, bind)| Ok((*node?, bind))).collect()
    }
}
