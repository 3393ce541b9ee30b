//! Stops an artist's collision meshes from being drawn, in a way that can be read back and undone.

use serde_json::{Value, json};

use super::document::integer;
use crate::load::gltf::hidden::{KEY, meshes};

/// Moves the mesh of each of `nodes` into its extras.
pub(super) fn hide(root: &mut Value, nodes: &[usize]) {
    for index in nodes {
        let node = &root["nodes"][index];
        let Some(mesh) = integer(&node["mesh"]) else { continue };
        // glTF allows none of these without a mesh.
        let needs_mesh = ["skin", "weights"].iter().any(|key| !node[key].is_null())
            || !node["extensions"]["EXT_mesh_gpu_instancing"].is_null()
            || !root["meshes"][mesh]["primitives"][0]["targets"].is_null();
        if needs_mesh || !(node["extras"].is_object() || node["extras"].is_null()) {
            continue;
        }
        let note = json!({"mesh": mesh, "name": root["meshes"][mesh]["name"]});
        let node = &mut root["nodes"][index];
        node["extras"][KEY] = note;
        node.as_object_mut().map(|node| node.shift_remove("mesh"));
    }
}

/// Gives back the meshes that [`hide`] took.
pub(super) fn restore(root: &mut Value) {
    for (index, mesh) in meshes(root) {
        let node = &mut root["nodes"][index];
        node["mesh"] = json!(mesh);
        node["extras"].as_object_mut().map(|extras| extras.shift_remove(KEY));
        if node["extras"] == json!({}) {
            node.as_object_mut().map(|node| node.shift_remove("extras"));
        }
    }
}
