//! Decides whether a file can be measured without an extension that it requires.

use std::collections::HashSet;

use anyhow::{Result, bail};
use serde_json::Value;

use super::document::Document;

/// Extensions that are read, or are known to leave vertices alone.
const KNOWN: [&str; 16] = [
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

/// Refuses an unknown required extension, unless its name or the objects that carry it show that it
/// is about appearance alone.
pub(super) fn refuse_unknown(document: &Document, json: &str) -> Result<()> {
    let is_known = |name: &str| {
        KNOWN.contains(&name) || HARMLESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    let displaces = |name: &str| name.contains("displace");
    let required = document.extensions_required.iter();
    let mut unknown = required.filter(|name| displaces(name) || !is_known(name)).peekable();
    if unknown.peek().is_none() {
        return Ok(());
    }
    let root: Value = serde_json::from_str(json)?;
    let used_in = |lists: &[&str]| {
        let mut names = HashSet::new();
        lists.iter().for_each(|list| find_extensions(&root[list], &mut names));
        names
    };
    let (on_appearance, on_geometry) = (used_in(&APPEARANCE_LISTS), used_in(&GEOMETRY_LISTS));
    for name in unknown {
        let appearance = on_appearance.contains(name.as_str())
            || name.split('_').any(|word| APPEARANCE_WORDS.contains(&word));
        if !appearance || displaces(name) || on_geometry.contains(name.as_str()) {
            bail!("the file requires {name}, which is not supported and could move vertices");
        }
    }
    Ok(())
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
