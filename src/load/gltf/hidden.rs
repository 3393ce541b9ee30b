//! The collision meshes that a copy of ours no longer draws.

use serde_json::Value;

use super::document::Document;

/// The key in a node's extras that holds the index and the name of the mesh that it had.
pub(crate) const KEY: &str = "bsphere_hidden";

/// Each such node, with its mesh. An editor may since have dropped or renumbered the meshes, so one
/// counts only if it still has its name.
pub(crate) fn meshes(root: &Value) -> Vec<(usize, usize)> {
    let hidden = |(index, node): (usize, &Value)| {
        let note = &node["extras"][KEY];
        let mesh = usize::try_from(note["mesh"].as_u64()?).ok()?;
        let is_same = root["meshes"].get(mesh)?["name"] == note["name"];
        (is_same && node["mesh"].is_null()).then_some((index, mesh))
    };
    root["nodes"].as_array().into_iter().flatten().enumerate().filter_map(hidden).collect()
}

/// Gives the nodes of `document`, which was parsed from `json`, those meshes back.
pub(super) fn restore(document: &mut Document, json: &str) {
    if json.contains(KEY)
        && let Ok(root) = serde_json::from_str(json)
    {
        for (index, mesh) in meshes(&root) {
            if let Some(node) = document.nodes.get_mut(index) {
                node.mesh = Some(mesh);
            }
        }
    }
}
