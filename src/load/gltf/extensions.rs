//! Decides whether a file can be measured without the extensions that it has.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;

use super::document::Document;
use crate::error::{ErrorKind, require};
use crate::load::text::is_among;

/// Extensions that are read.
const READ: [&str; 10] = [
    "CESIUM_RTC",
    "KHR_gaussian_splatting",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_primitive_restart",
    "KHR_mesh_primitive_restart",
    "KHR_animation_pointer",
];

/// Extensions that are known to leave vertices alone.
const INERT: [&str; 14] = [
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "EXT_mesh_features",
    "EXT_instance_features",
    "CESIUM_primitive_outline",
    "EXT_mesh_manifold",
    "FB_ngon_encoding",
    "GODOT_single_root",
    "KHR_collision_shapes",
    "MOZ_hubs_components",
    "MSFT_audio_emitter",
    "MSFT_lod",
    "VRM",
    "CESIUM_tile_edges",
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

/// Words that mark another vendor's extension as one of appearance, or of metadata.
const APPEARANCE_WORDS: &str = "material materials texture textures image light lights";
const METADATA_WORDS: &str = "metadata meta xmp license licence copyright tags annotations";

/// Words that mark an extension as one that draws geometry of its own, or moves the file's.
const GEOMETRY_WORDS: &str = "displacement displace micromap instancing billboard voxels voxel nurbs \
    brep subdivision tessellation procedural rtc particle particles xref external externalAsset \
    georeference crs";

/// Words that mark an extension on an animation as one that changes what is played.
const ANIMATION_WORDS: &str = "animation2 property interpolation bezier spline curve curves";

const APPEARANCE_LISTS: [&str; 5] = ["materials", "textures", "images", "samplers", "cameras"];
const GEOMETRY_LISTS: [&str; 8] =
    ["scenes", "nodes", "meshes", "skins", "accessors", "bufferViews", "buffers", "animations"];

fn has_word(name: &str, words: &str) -> bool {
    name.split('_').skip(1).any(|word| is_among(words, word.as_bytes()))
}

/// Whether the name of an extension shows that it neither draws nor moves geometry.
pub(super) fn is_inert(name: &str) -> bool {
    let is_harmless = HARMLESS_PREFIXES.iter().any(|start| name.starts_with(start));
    INERT.contains(&name)
        || has_word(name, METADATA_WORDS)
        || is_harmless && !name.contains("displace")
}

pub(super) fn is_of_splats(name: &str) -> bool {
    name.contains("splat")
}

pub(super) fn packed_splats(name: &str) -> anyhow::Error {
    ErrorKind::Unsupported
        .because(format!("packed Gaussian splats ({name}) are not read; export them unpacked"))
}

/// Refuses an unknown extension that is required, unless its name or the objects that carry it show that
/// it is about appearance alone. glTF lets a viewer ignore one that is not required, and what it then
/// draws is measured; but not if the name says that geometry would be lost or misplaced.
///
/// Gives the name of an extension that changes the animations, if there is one.
pub(super) fn check<'a>(document: &'a Document, json: &str) -> Result<Option<&'a str>> {
    let is_unknown = |name: &&str| !READ.contains(name) && !is_inert(name);
    let required = document.extensions_required.iter().map(String::as_str).filter(is_unknown);
    let used = document.extensions_used.as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut used = used.filter(is_unknown);
    if required.clone().chain(used.clone()).next().is_none() {
        return Ok(None);
    }
    let root: Value = serde_json::from_str(json)?;
    let used_in = |lists: &[&str]| {
        let mut names = HashSet::new();
        lists.iter().for_each(|list| find_extensions(&root[list], &mut names));
        names
    };
    let (on_appearance, on_geometry) = (used_in(&APPEARANCE_LISTS), used_in(&GEOMETRY_LISTS));
    let could_move = |name: &&str| {
        let is_appearance = on_appearance.contains(name) || has_word(name, APPEARANCE_WORDS);
        !is_appearance || name.contains("displace") || on_geometry.contains(name)
    };
    if let Some(name) = required.into_iter().find(could_move) {
        let message =
            format!("the file requires {name}, which is not supported and could move vertices");
        let unread = || ErrorKind::Unsupported.because(message);
        return Err(if is_of_splats(name) { packed_splats(name) } else { unread() });
    }
    for name in used.clone().filter(could_move).filter(|name| has_word(name, GEOMETRY_WORDS)) {
        let is_present = on_geometry.contains(name)
            || on_appearance.contains(name)
            || root["extensions"][name].is_object();
        require!(!is_present, Unsupported, "{name} draws or moves geometry, and is not read");
    }
    let on_animations = used_in(&["animations"]);
    Ok(used.find(|name| on_animations.contains(name) && has_word(name, ANIMATION_WORDS)))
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
