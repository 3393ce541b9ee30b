//! Finds what in a glTF file a body of ours would get in the way of.

use std::collections::HashSet;

use serde_json::Value;

use super::document::{integer, items};
use super::hierarchy::{animated, descendants, has_transform, indices, lineage, parents};
use crate::load::conventions::{Role, role};
use crate::record::BodyKind;

/// Why a `body` of ours would do harm in this file, whose `scene` has these `roots`.
pub(super) fn of(
    root: &Value,
    scene: usize,
    roots: &[usize],
    body: BodyKind,
) -> Option<&'static str> {
    let extensions =
        items(&root["nodes"]).flat_map(|node| node["extensions"].as_object()).flatten();
    let is_physics = |name: &str| {
        name.contains("physics_body") || name.contains("rigid_bodies") || name == "OMI_collider"
    };
    let theirs: Vec<(&String, &Value)> = extensions.filter(|(name, _)| is_physics(name)).collect();
    let moves = |(_, body): &(&String, &Value)| {
        let kind = body["motion"].get("type").or(body.get("type"));
        kind.map_or(body["motion"].is_object(), |kind| kind != "static" && kind != "trigger")
    };
    let others = items(&root["scenes"]).enumerate().filter(|(number, _)| *number != scene);
    let others: HashSet<usize> = others.flat_map(|(_, other)| indices(&other["nodes"])).collect();
    let (parents, animated) = (parents(root), animated(root));
    let is_moved = |node: usize| has_transform(&root["nodes"][node]) || animated.contains(&node);
    if root["extensions"]["OMI_collider"].is_object()
        || theirs.iter().any(|(name, _)| *name == "OMI_collider")
    {
        Some(
            "it has OMI_collider shapes, which ours would displace in Godot, so the copy gets the record but no physics",
        )
    } else if theirs.iter().any(moves) || body == BodyKind::Dynamic && !theirs.is_empty() {
        Some(
            "it has a body of its own, which ours would obstruct, so the copy gets the record but no physics",
        )
    } else if descendants(root, roots).into_iter().any(|node| is_godot_body(root, node)) {
        Some(
            "Godot makes a body from a suffix such as -col in it, so the copy gets the record but no physics",
        )
    } else if body == BodyKind::Dynamic
        && roots.iter().flat_map(|node| lineage(&parents, *node)).any(|node| others.contains(&node))
    {
        Some(
            "its scenes share nodes, which cannot move under a dynamic body, so the copy gets the record but no physics",
        )
    } else if body == BodyKind::Dynamic
        && roots.iter().flat_map(|node| lineage(&parents, *node).skip(1)).any(is_moved)
    {
        Some(
            "a root of its scene has a parent that moves it, so it cannot hang from a dynamic body, and the copy gets the record but no physics",
        )
    } else {
        None
    }
}

/// Whether Godot's importer makes a body of the node at `index`, by its name or its mesh's.
fn is_godot_body(root: &Value, index: usize) -> bool {
    let node = &root["nodes"][index];
    let role_of = |item: &Value| item["name"].as_str().and_then(role);
    integer(&node["mesh"]).is_some_and(|mesh| {
        [node, &root["meshes"][mesh]]
            .into_iter()
            .any(|it| matches!(role_of(it), Some(Role::Godot { .. })))
    })
}
