//! Takes an earlier collider of ours out of a glTF document, without shifting any index.

use std::collections::HashSet;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::document::{detach, items, object};
use super::hierarchy::{animated, has_transform, indices, parents};
use super::physics::{FAMILIES, shapes_of};
use super::shapes::Shapes;
use crate::load::gltf::SHAPE_NAME;
use crate::record::{BodyKind, Collider};

/// The key in a node's extras that holds the record, and marks the node as ours.
pub(super) const MARK: &str = "bsphere";

/// The key in a node's extras that holds the index of its body in the record.
pub(super) const BODY_MARK: &str = "bsphere_body";

/// The node that holds a whole record. Anything else under the same key is the user's.
pub(super) fn our_node(root: &Value) -> Option<(usize, Collider)> {
    let nodes = items(&root["nodes"]).enumerate();
    nodes.filter(|(_, node)| node["mesh"].is_null()).find_map(|(index, node)| {
        Some((index, Collider::deserialize(node["extras"].get(MARK)?).ok()?))
    })
}

/// The places that an earlier collider leaves. They are used again, since removing them would shift indices.
#[derive(Default)]
pub(super) struct Free {
    /// The first to use is the last.
    pub(super) nodes: Vec<usize>,
    pub(super) shapes: Shapes,
}

fn is_shape(node: &Value) -> bool {
    node["name"].as_str().is_some_and(|name| name.starts_with(SHAPE_NAME))
}

/// Whether `node` has something of the user's, its children aside.
fn is_in_use(node: &Value) -> bool {
    let mut extensions = node["extensions"].as_object().into_iter().flat_map(Map::keys);
    !node["camera"].is_null()
        || !node["mesh"].is_null()
        || extensions.any(|name| FAMILIES.iter().all(|family| family.1 != name))
}

/// Takes the physics and the record off an earlier collider's nodes, and frees those that hold nothing else.
pub(super) fn retire(root: &mut Value) -> Result<Free> {
    let Some((own, record)) = our_node(root) else { return Ok(Free::default()) };
    object(&mut root["nodes"][own]["extras"])?.shift_remove(MARK);
    let mut pinned = animated(root);
    pinned.extend(items(&root["skins"]).flat_map(|skin| indices(&skin["joints"])));
    let was_dynamic = record.bodies().iter().any(|body| body.kind == BodyKind::Dynamic);
    if was_dynamic && record.per.is_none() && !pinned.contains(&own) {
        unload(root, own);
    }
    let mut nodes = left_over(root, &pinned);
    let (mut places, mut freed) = ([Vec::new(), Vec::new()], HashSet::new());
    let counts = FAMILIES.map(|(list, _)| items(&root["extensions"][list]["shapes"]).count());
    for index in earlier_nodes(root, own) {
        let node = &mut root["nodes"][index];
        for (((_, body), places), count) in FAMILIES.into_iter().zip(&mut places).zip(counts) {
            places.extend(shapes_of(node, body).filter(|shape| *shape < count));
            let all = node.get_mut("extensions").and_then(Value::as_object_mut);
            all.map(|all| all.shift_remove(body));
        }
        let extras = node.get_mut("extras").and_then(Value::as_object_mut);
        let was_body = extras.and_then(|extras| extras.shift_remove(BODY_MARK)).is_some();
        let has_children = indices(&node["children"]).any(|child| !freed.contains(&child));
        if has_children || is_in_use(node) || pinned.contains(&index) || !freed.insert(index) {
            continue;
        }
        if was_body {
            *node = json!({"name": format!("{SHAPE_NAME}spare")});
        }
        object(node)?.retain(|key, _| key == "name" || key == "extras");
        nodes.push(index);
    }
    detach(root, "nodes", "children", &freed);
    detach(root, "scenes", "nodes", &freed);
    // In the order in which they were first given out, so that the same collider gives the same file.
    nodes.sort_by_key(|index| std::cmp::Reverse((*index != own, *index)));
    for places in &mut places {
        places.sort_unstable_by(|a, b| b.cmp(a));
        places.dedup();
    }
    Ok(Free { nodes, shapes: Shapes::vacate(root, places) })
}

/// Puts the nodes that the dynamic body `own` carries back at the top of its scenes, unless it has
/// since been moved.
fn unload(root: &mut Value, own: usize) {
    let node = &root["nodes"][own];
    let is_top = items(&root["scenes"]).any(|scene| indices(&scene["nodes"]).any(|top| top == own));
    if !is_top || has_transform(node) || is_in_use(node) || parents(root).contains_key(&own) {
        return;
    }
    let carried: Vec<usize> =
        indices(&node["children"]).filter(|child| !is_shape(&root["nodes"][child])).collect();
    detach(root, "nodes", "children", &carried.iter().copied().collect());
    let scenes = root["scenes"].as_array_mut().into_iter().flatten();
    for tops in scenes.filter_map(|scene| scene.get_mut("nodes")?.as_array_mut()) {
        if let Some(place) = tops.iter().position(|top| *top == own) {
            tops.splice(place..place, carried.iter().map(|node| json!(node)));
        }
    }
}

/// The nodes of the collider whose record is in `own`, with children before their parents.
fn earlier_nodes(root: &Value, own: usize) -> Vec<usize> {
    let (nodes, parents) = (&root["nodes"], parents(root));
    let bodies = items(nodes).enumerate().filter(|(_, node)| node["extras"][BODY_MARK].is_u64());
    let bodies = bodies.map(|(index, _)| index).filter(|index| *index != own);
    let mut all = Vec::new();
    for body in bodies.chain([own]) {
        all.extend(indices(&nodes[body]["children"]).filter(|child| is_shape(&nodes[child])));
        all.push(body);
        // The node that undoes a shear.
        all.extend(parents.get(&body).filter(|up| body != own && is_shape(&nodes[**up])));
    }
    all
}

/// The nodes that a collider with more shapes once left empty and unattached.
fn left_over(root: &Value, pinned: &HashSet<usize>) -> Vec<usize> {
    let is_empty = |node: &Value| node.as_object().is_some_and(|node| node.len() == 1);
    let nodes = items(&root["nodes"]).enumerate();
    let empty = nodes.filter(|(_, node)| is_shape(node) && is_empty(node)).map(|(index, _)| index);
    let tops = items(&root["scenes"]).flat_map(|scene| indices(&scene["nodes"]));
    let attached: HashSet<usize> = tops.chain(parents(root).into_keys()).collect();
    empty.filter(|index| !attached.contains(index) && !pinned.contains(index)).collect()
}
