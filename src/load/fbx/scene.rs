//! The nodes of a scene, and what they draw.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use ufbx::{ElementType, Scene, SkinningMethod};

use super::inherit::{Share, is_plain};
use super::mesh::{self, Channel};
use super::{Spending, matrix, vector};
use crate::error::require;
use crate::load::text::quote;
use crate::load::{LoadOptions, limits};
use crate::model::{Draw, Model, Name, Node, Placement};
use crate::record::Warning;

/// Where the scene's objects went in the model.
pub(super) struct Rig<'a> {
    /// For each node of the scene, the last of its shares.
    pub(super) places: Vec<Option<usize>>,
    /// By its element, each blend channel once for each node that it moves.
    pub(super) channels: HashMap<u32, Vec<(usize, Channel<'a>)>>,
}

pub(super) fn build<'a>(
    scene: &'a Scene,
    options: &LoadOptions,
    budget: &mut Spending,
) -> Result<(Model, Rig<'a>)> {
    let mut model = Model { parts: options.parts.then(Vec::new), ..Model::default() };
    let mut rig = Rig { places: vec![None; scene.nodes.len()], channels: HashMap::new() };
    let drawn = add_nodes(scene, &mut model, &mut rig.places);
    let properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let animated: HashSet<u32> =
        properties.filter(|each| moves(each)).map(|each| each.element.element_id).collect();
    model.is_animated = !animated.is_empty();
    let driven = if options.clips { animated } else { HashSet::new() };
    let mut meshes: HashMap<u32, (Draw, Vec<Channel<'a>>)> = HashMap::new();
    for (place, mesh) in drawn {
        let name = model.nodes[place].name.clone();
        if let Entry::Vacant(new) = meshes.entry(mesh.element.typed_id) {
            let read = mesh::add(&mut model, mesh, &rig.places, &driven, options.faces, budget);
            let read = read.with_context(|| {
                format!("mesh {}", quote(name.as_deref().unwrap_or_default().as_bytes()))
            })?;
            let mesh_name = Some(Name::from(&*mesh.element.name));
            new.insert((Draw { mesh_name, ..read.0 }, read.1));
        }
        let (draw, channels) = &meshes[&mesh.element.typed_id];
        budget.spend(channels.len() * size_of::<Channel<'_>>())?;
        for channel in channels {
            rig.channels
                .entry(channel.source.element.element_id)
                .or_default()
                .push((place, channel.clone()));
        }
        model.add_part(name, [Draw { node: Some(place), ..draw.clone() }]);
        limits::check_placements(model.draws.len())?;
    }
    model.warnings.extend(warnings(scene));
    let has_only_nurbs = model.draws.is_empty() && !scene.nurbs_surfaces.is_empty();
    require!(
        !has_only_nurbs,
        NoGeometry,
        "no geometry but NURBS, which are not read; convert them to polygons"
    );
    Ok((model, rig))
}

/// Whether the animation of this property can move a vertex.
pub(super) fn moves(property: &ufbx::AnimProp) -> bool {
    let is_transform = ["Lcl ", "Rotation", "Scaling", "PreRotation", "PostRotation"];
    property.anim_value.curves.iter().any(Option::is_some)
        && match property.element.type_ {
            ElementType::Node => {
                is_transform.iter().any(|start| property.prop_name.starts_with(start))
            }
            ElementType::BlendChannel => property.prop_name == "DeformPercent",
            _ => false,
        }
}

/// Adds the nodes depth first, and gives the meshes that count, each with the place of its node.
fn add_nodes<'a>(
    scene: &'a Scene,
    model: &mut Model,
    places: &mut [Option<usize>],
) -> Vec<(usize, &'a ufbx::Mesh)> {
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
        let add_share = |share: &Share| {
            add(match share {
                // As a matrix, the change of axes is exact.
                Share::Whole if node.is_root => Placement::Matrix(matrix(&node.node_to_parent)),
                _ => Placement::Trs(
                    share.of(node, node.local_transform, |other| vector(other.inherit_scale)),
                ),
            })
        };
        let shares: Vec<usize> = Share::all_of(node).iter().map(add_share).collect();
        let (posed, scaled) = (shares[0], shares[shares.len() - 1]);
        places[node.element.typed_id as usize] = Some(scaled);
        // Children do not inherit the geometric transform.
        let holder = if node.has_geometry_transform {
            add(Placement::Matrix(matrix(&node.geometry_to_node)))
        } else {
            scaled
        };
        let meshes =
            node.all_attribs.iter().filter(|each| each.type_ == ElementType::Mesh && counts);
        let meshes = meshes.map(|each| &scene.meshes[each.typed_id as usize]);
        drawn.extend(meshes.filter(|mesh| mesh.num_vertices > 0).map(|mesh| (holder, mesh)));
        // Of a group of levels of detail only the first counts. The others may still hold joints.
        let has_levels = node.all_attribs.iter().any(|each| each.type_ == ElementType::LodGroup);
        for (index, child) in node.children.iter().enumerate().rev() {
            let parent = if is_plain(child) { scaled } else { posed };
            pending.push((child, Some(parent), counts && (index == 0 || !has_levels)));
        }
    }
    drawn
}

fn warnings(scene: &Scene) -> impl Iterator<Item = Warning> {
    let is_dual = |skin: &ufbx::SkinDeformer| {
        skin.skinning_method == SkinningMethod::DualQuaternion
            || skin.skinning_method == SkinningMethod::BlendedDqLinear
                && skin.dq_weights.iter().any(|weight| *weight > 0.0)
    };
    let curves = scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len();
    let is_cut = scene
        .metadata
        .warnings
        .iter()
        .any(|warning| warning.type_ == ufbx::WarningType::TruncatedArray);
    let all = [
        (
            scene.skin_deformers.iter().any(|skin| is_dual(skin)),
            "dual-quaternion",
            "a dual-quaternion skin is blended linearly, which gives another shape where it bends",
        ),
        (curves > 0, "free-form", "NURBS and curves are skipped"),
        (
            !scene.cache_deformers.is_empty(),
            "unplayed",
            "a vertex cache is not read, and could move vertices",
        ),
        (
            scene.meshes.iter().any(|mesh| mesh.skin_deformers.len() > 1),
            "unplayed",
            "a mesh has several skins, and only the first is read",
        ),
        (is_cut, "unterminated", "an array is shorter than its mesh needs"),
    ];
    all.into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, code, message)| Warning::new(code, message))
}
