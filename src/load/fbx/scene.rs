//! The nodes of a scene, and what they draw.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use ufbx::{Element, ElementType, Scene};

use super::curves::changes;
use super::inherit::{TransformPart, is_plain};
use super::maya::{self, MovedSkins};
use super::mesh::{self, Channel};
use super::scene_map::SceneMap;
use super::targets::{Targets, is_transform};
use super::{FileBudget, free_form, matrix, unplayable, vector};
use crate::error::{ErrorKind, require};
use crate::load::text::quote;
use crate::load::{LoadOptions, limits};
use crate::model::{Draw, Model, Name, Node, Placement};

pub(super) fn build<'a>(
    scene: &'a Scene,
    options: &LoadOptions,
    budget: &mut FileBudget,
) -> Result<(Model, SceneMap<'a>)> {
    let mut model = Model { parts: options.parts.then(Vec::new), ..Model::default() };
    let (places, targets) = (vec![None; scene.nodes.len()], Targets::of(scene, budget)?);
    let mut scene_map =
        SceneMap { places, channels: HashMap::new(), copies: HashMap::new(), targets };
    let drawn = add_nodes(scene, &mut model, &mut scene_map.places);
    let properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let driven =
        properties.filter(|_| options.clips).flat_map(|each| scene_map.targets.moved_by(each));
    let driven: HashSet<u32> = driven.copied().collect();
    model.is_animated = is_animated(scene, budget)?;
    let moved_skins = (maya::wrote(scene) && !scene.skin_deformers.is_empty())
        .then(|| MovedSkins::new(&model, changing_nodes(scene, &scene_map)));
    let mut read: HashMap<u32, (Draw, Vec<Channel<'a>>)> = HashMap::new();
    for &(place, geometry) in &drawn {
        let name = model.nodes[place].name.clone();
        let mesh = as_mesh(scene, geometry);
        if let Entry::Vacant(new) = read.entry(geometry.element_id) {
            let added = match mesh {
                Some(it) => {
                    mesh::add(&mut model, it, &scene_map.places, &driven, options.faces, budget)
                }
                None => free_form::read(scene, geometry, options.faces)
                    .map(|points| (model.add_mesh(points), Vec::new())),
            };
            let mesh_name = Some(Name::from(&*geometry.name));
            let added = added.map(|(draw, channels)| (Draw { mesh_name, ..draw }, channels));
            let label =
                || format!("mesh {}", quote(name.as_deref().unwrap_or_default().as_bytes()));
            let (draw, _) = new.insert(added.with_context(label)?);
            if mesh.is_none() && !free_form::is_polyline(scene, geometry) {
                let message = format!("{}: NURBS have no faces; convert them to polygons", label());
                model.mesh_faults.push((draw.meshes.start, (ErrorKind::Unsupported, message)));
            }
        }
        let (draw, channels) = &read[&geometry.element_id];
        if model.meshes[draw.meshes.start].len() == 0 {
            continue;
        }
        budget.spend(channels.len() * size_of::<Channel<'_>>())?;
        for channel in channels {
            scene_map
                .channels
                .entry(channel.source.element.element_id)
                .or_default()
                .push((place, channel.clone()));
        }
        let draw = Draw { node: Some(place), ..draw.clone() };
        let in_maya = match moved_skins.as_ref().zip(mesh) {
            Some((skins, mesh)) => skins.add((&mut model, &mut scene_map), &draw, mesh, budget)?,
            None => None,
        };
        model.add_part(name, [draw].into_iter().chain(in_maya));
        limits::check_placements(model.draws.len())?;
    }
    let is_surface = |(_, geometry): &(usize, &Element)| {
        matches!(geometry.type_, ElementType::NurbsSurface | ElementType::NurbsTrimSurface)
    };
    require!(
        drawn.is_empty() || !drawn.iter().all(is_surface),
        Unsupported,
        "there is nothing but NURBS surfaces; convert them to polygons"
    );
    let is_lost = |mesh: &ufbx::Mesh| mesh.num_vertices > 0 && mesh.element.instances.is_empty();
    ensure!(
        !model.draws.is_empty() || !scene.meshes.iter().any(|mesh| is_lost(mesh)),
        "the file is damaged: it has a mesh, but no connection places one in the scene"
    );
    Ok((model, scene_map))
}

/// Whether curves, a cache or a constraint may move something in `scene`.
pub(super) fn is_animated(scene: &Scene, budget: &mut FileBudget) -> Result<bool> {
    let targets = Targets::of(scene, budget)?;
    let mut properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    Ok(properties.any(|each| !targets.moved_by(each).is_empty()) || unplayable::may_move(scene))
}

fn as_mesh<'a>(scene: &'a Scene, element: &Element) -> Option<&'a ufbx::Mesh> {
    (element.type_ == ElementType::Mesh).then(|| &scene.meshes[element.typed_id as usize])
}

/// The places of the nodes whose transform changes in a clip. There are none unless keys were read.
fn changing_nodes(scene: &Scene, scene_map: &SceneMap<'_>) -> HashSet<usize> {
    let properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let changing = properties.filter(|each| is_transform(each) && changes(each));
    changing.filter_map(|each| scene_map.places[each.element.typed_id as usize]).collect()
}

/// Adds the nodes depth first, and gives the geometry that counts, each piece with the place of its node.
fn add_nodes<'a>(
    scene: &'a Scene,
    model: &mut Model,
    places: &mut [Option<usize>],
) -> Vec<(usize, &'a Element)> {
    let (mut drawn, mut pending) = (Vec::new(), vec![(&*scene.root_node, None::<usize>, true)]);
    while let Some((node, mut parent, counts)) = pending.pop() {
        let name = (!node.element.name.is_empty()).then(|| Name::from(&*node.element.name));
        let first = model.nodes.len();
        let mut add = |rest: Placement| {
            model.nodes.push(Node {
                name: name.clone(),
                parent,
                rest,
                is_helper: model.nodes.len() > first,
            });
            *parent.insert(model.nodes.len() - 1)
        };
        let add_transform = |part: &TransformPart| {
            add(match part {
                // As a matrix, the change of axes is exact.
                TransformPart::Whole if node.is_root => {
                    Placement::Matrix(matrix(&node.node_to_parent))
                }
                _ => Placement::Trs(
                    part.of(node, node.local_transform, |other| vector(other.inherit_scale)),
                ),
            })
        };
        let parts: Vec<usize> = TransformPart::all_of(node).iter().map(add_transform).collect();
        let (posed, scaled) = (parts[0], parts[parts.len() - 1]);
        places[node.element.typed_id as usize] = Some(scaled);
        // Children do not inherit the geometric transform.
        let owner = if node.has_geometry_transform {
            add(Placement::Matrix(matrix(&node.geometry_to_node)))
        } else {
            scaled
        };
        let draws = |each: &&Element| {
            as_mesh(scene, each).is_some_and(|mesh| mesh.num_vertices > 0)
                || free_form::is_free_form(scene, each)
        };
        // `ufbx` does not list a type that it does not know among the attributes.
        let linked = node.element.connections_dst.iter().map(|link| &*link.src);
        let unknown = linked.filter(|each| each.type_ == ElementType::Unknown);
        let attributes = (&node.all_attribs).into_iter().chain(unknown).filter(|_| counts);
        drawn.extend(attributes.filter(draws).map(|each| (owner, each)));
        // Of a group of levels of detail only the first counts. The others may still hold joints.
        let has_levels = node.all_attribs.iter().any(|each| each.type_ == ElementType::LodGroup);
        for (index, child) in node.children.iter().enumerate().rev() {
            let parent = if is_plain(child) { scaled } else { posed };
            pending.push((child, Some(parent), counts && (index == 0 || !has_levels)));
        }
    }
    drawn
}
