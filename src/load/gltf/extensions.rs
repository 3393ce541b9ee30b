//! Decides whether a file can be measured without the extensions that it has.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;

use super::document::Document;
use crate::error::ErrorKind;
use crate::record::Warning;

/// Extensions that are read, or are known to leave vertices alone.
const KNOWN: [&str; 22] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_primitive_restart",
    "KHR_mesh_primitive_restart",
    "KHR_animation_pointer",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "EXT_mesh_features",
    "EXT_instance_features",
    "EXT_structural_metadata",
    "CESIUM_primitive_outline",
    "EXT_mesh_manifold",
    "FB_ngon_encoding",
    "GODOT_single_root",
    "KHR_collision_shapes",
    "MOZ_hubs_components",
    "MSFT_audio_emitter",
    "MSFT_lod",
    "VRM",
];

/// Families that only concern appearance, sound, physics or annotations.
const HARMLESS_PREFIXES: [&str; 12] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_technique",
    "KHR_audio",
    "KHR_xmp",
    "KHR_physics_",
    "KHR_node_",
    "OMI_",
    "VRMC_",
];

/// Words that mark another vendor's extension as one of appearance.
const APPEARANCE_WORDS: [&str; 7] =
    ["material", "materials", "texture", "textures", "image", "light", "lights"];

const APPEARANCE_LISTS: [&str; 5] = ["materials", "textures", "images", "samplers", "cameras"];
const GEOMETRY_LISTS: [&str; 8] =
    ["scenes", "nodes", "meshes", "skins", "accessors", "bufferViews", "buffers", "animations"];

/// Finds the unknown extensions that could move vertices: all but those whose name, or the objects
/// that carry them, show that they are about appearance alone. Refuses one that is required, and
/// warns of the others.
pub(super) fn check(document: &Document, json: &str) -> Result<Vec<Warning>> {
    let displaces = |name: &str| name.contains("displace");
    let is_unknown = |name: &&str| {
        displaces(name)
            || !KNOWN.contains(name)
                && !HARMLESS_PREFIXES.iter().any(|start| name.starts_with(start))
    };
    let required = document.extensions_required.iter().map(String::as_str).filter(is_unknown);
    let used = document.extensions_used.as_array().into_iter().flatten().filter_map(Value::as_str);
    let used = used.filter(is_unknown);
    if required.clone().chain(used.clone()).next().is_none() {
        return Ok(Vec::new());
    }
    let root: Value = serde_json::from_str(json)?;
    let used_in = |lists: &[&str]| {
        let mut names = HashSet::new();
        lists.iter().for_each(|list| find_extensions(&root[list], &mut names));
        names
    };
    let (on_appearance, on_geometry) = (used_in(&APPEARANCE_LISTS), used_in(&GEOMETRY_LISTS));
    let could_move = |name: &&str| {
        let is_appearance = on_appearance.contains(name)
            || name.split('_').any(|word| APPEARANCE_WORDS.contains(&word));
        !is_appearance || displaces(name) || on_geometry.contains(name)
    };
    if let Some(name) = required.into_iter().find(could_move) {
        let message =
            format!("the file requires {name}, which is not supported and could move vertices");
        return Err(ErrorKind::Unsupported.because(message));
    }
    let is_present = |name: &&str| {
        on_geometry.contains(name)
            || on_appearance.contains(name)
            || root["extensions"][name].is_object()
    };
    let warning = |name: &str| {
        Warning::new("unplayed", format!("{name} is not read, and could move vertices where it is"))
    };
    Ok(used.filter(could_move).filter(is_present).map(warning).collect())
}

/// Adds to `found` the name of every extension object in `value`.
fn find_extensions<'a>(value: &'a Value, found: &mut HashSet<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_extensions(item, found)),
        Value::Object(members) => {
            let extensions = members.get("extensions").and_then(Value::as_object);
            found.extend(extensions.into_iter().flat_map(|all| all.keys().map(String::as_str)));
            members.values().for_each(|member| find_extensions(member, found));
        }
        _ => {}
    }
}
