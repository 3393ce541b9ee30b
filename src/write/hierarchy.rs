//! Questions about the nodes of a glTF document, each answered in one pass over it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::document::items;

pub(super) fn indices(list: &Value) -> impl Iterator<Item = usize> {
    items(list).filter_map(Value::as_f64).map(|index| index as usize)
}

/// The parent of each node that has one.
pub(super) fn parents(root: &Value) -> HashMap<usize, usize> {
    let nodes = items(&root["nodes"]).enumerate();
    nodes
        .flat_map(|(parent, node)| indices(&node["children"]).map(move |child| (child, parent)))
        .collect()
}

/// `node`, and then those above it.
pub(super) fn lineage(parents: &HashMap<usize, usize>, node: usize) -> impl Iterator<Item = usize> {
    // Nodes that no scene uses may form a cycle.
    std::iter::successors(Some(node), |node| parents.get(node).copied()).take(parents.len() + 1)
}

/// `roots`, and all below them.
pub(super) fn descendants(root: &Value, roots: &[usize]) -> HashSet<usize> {
    let (mut found, mut pending) = (HashSet::new(), roots.to_vec());
    while let Some(node) = pending.pop() {
        if found.insert(node) {
            pending.extend(indices(&root["nodes"][node]["children"]));
        }
    }
    found
}

/// The nodes that a clip drives.
pub(super) fn animated(root: &Value) -> HashSet<usize> {
    let channels = items(&root["animations"]).flat_map(|clip| items(&clip["channels"]));
    channels.filter_map(|it| it["target"]["node"].as_f64()).map(|node| node as usize).collect()
}

/// Whether `node` has a transform at rest.
pub(super) fn has_transform(node: &Value) -> bool {
    let identities: [(&str, &[f64]); 4] = [
        ("translation", &[0.0; 3]),
        ("rotation", &[0.0, 0.0, 0.0, 1.0]),
        ("scale", &[1.0; 3]),
        ("matrix", &glam::DMat4::IDENTITY.to_cols_array()),
    ];
    identities.into_iter().any(|(key, identity)| {
        items(&node[key]).zip(identity).any(|(it, same)| it.as_f64() != Some(*same))
    })
}
