//! A copy of a glTF file with the collider inside.
//!
//! Neither family of physics extensions gives a sphere a centre, or says what uneven scale does to
//! one. So the collider is a node of its own at the root of the scene, placed by its translation.

use std::path::Path;

use anyhow::{Context, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Map, Value, json};

use super::{glb, json};
use crate::collider::Collider;
use crate::load::Blob;
use crate::load::gltf::{container::Container, uri};

/// The key in a node's extras that holds the record, and marks the node as ours.
const MARK: &str = "bsphere";

/// For each family: the extension that lists shapes, the one that puts a shape on a node, and where
/// in the latter the shape's index is.
const FAMILIES: [(&str, &str, &[&str]); 2] = [
    ("KHR_implicit_shapes", "KHR_physics_rigid_bodies", &["collider", "geometry", "shape"]),
    ("OMI_physics_shape", "OMI_physics_body", &["collider", "shape"]),
];

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn parse(file: &Blob, wanted: impl Fn(&str) -> bool) -> Option<Value> {
    let json = Container::open(file).ok()?.json;
    wanted(&json).then(|| serde_json::from_str(&json).ok())?
}

pub(crate) fn is_gltf(file: &Blob) -> bool {
    parse(file, |_| true).is_some_and(|root| root["asset"].is_object())
}

/// The collider that [`embed`] put in `file`, if it did.
pub(crate) fn embedded(file: &Blob) -> Option<Collider> {
    let mut root = parse(file, |json| json.contains(MARK))?;
    let node = our_node(&root)?;
    serde_json::from_value(root["nodes"][node]["extras"][MARK].take()).ok()
}

fn our_node(root: &Value) -> Option<usize> {
    root["nodes"]
        .as_array()?
        .iter()
        .position(|node| node["extras"][MARK].is_object() && node["mesh"].is_null())
}

/// `source` with `collider` in `scene`, or else the default one. `way_back` leads from the folder of
/// the copy to that of the source.
pub(crate) fn embed(
    source: &Blob,
    collider: &Collider,
    way_back: &Path,
    scene: Option<usize>,
) -> Result<Vec<u8>> {
    let container = Container::open(source)?;
    let mut root: Value = serde_json::from_str(&container.json)?;
    let escape =
        |name: &std::ffi::OsStr| format!("{}/", percent_encode(name.as_encoded_bytes(), ESCAPED));
    redirect(&mut root, &way_back.iter().map(escape).collect::<String>());

    // An earlier collider's node and shapes are reused, since removing them would shift indices.
    let count = array(&mut root, "nodes")?.len();
    let index = our_node(&root).unwrap_or(count);
    let mut node = root["nodes"].get(index).cloned().unwrap_or(json!({"name": "bsphere_collider"}));
    for moved in ["matrix", "rotation", "scale"] {
        object(&mut node)?.shift_remove(moved);
    }
    node["translation"] = json!(collider.sphere.center.as_dvec3().to_array());
    node["extras"][MARK] = serde_json::from_slice(&json::render(collider))?;
    for family in FAMILIES {
        set_shape(&mut root, &mut node, family, collider.sphere.radius).context(family.0)?;
    }
    set_or_push(array(&mut root, "nodes")?, Some(index), node);

    let scene = scene.or(root["scene"].as_f64().map(|scene| scene as usize)).unwrap_or(0);
    let scenes = root.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for (number, each) in scenes.enumerate() {
        if let Some(roots) = each.get_mut("nodes").and_then(Value::as_array_mut) {
            roots.retain(|root| *root != index);
            roots.extend((number == scene).then(|| json!(index)));
        }
    }

    let Some(rest) = container.rest else {
        return Ok((serde_json::to_string_pretty(&root)? + "\n").into_bytes());
    };
    let binary = container.binary.map(|binary| binary.load()).transpose()?;
    glb::render(&root, binary.as_deref(), &rest.load()?)
}

/// Gives `node` a sphere of `radius` in one family of extensions, or none if that is zero.
fn set_shape(
    root: &mut Value,
    node: &mut Value,
    (list, body, keys): (&str, &str, &[&str]),
    radius: f32,
) -> Result<()> {
    let old = keys.iter().fold(&node["extensions"][body], |value, key| &value[key]).as_u64();
    let old = old.map(|index| index as usize);
    if radius == 0.0 {
        node.get_mut("extensions").and_then(Value::as_object_mut).map(|all| all.shift_remove(body));
        return Ok(());
    }
    let extensions = member(root, "extensions", json!({}))?;
    let shapes = array(member(extensions, list, json!({}))?, "shapes")?;
    // In full, so that a reader that parses doubles is not left a rounding short.
    let shape = set_or_push(
        shapes,
        old,
        json!({"type": "sphere", "sphere": {"radius": f64::from(radius)}}),
    );
    if body.starts_with("KHR") {
        // Blender's add-on fails without this empty object.
        member(extensions, body, json!({}))?;
    }
    let reference = keys.iter().rev().fold(json!(shape), |inner, key| json!({*key: inner}));
    object(member(node, "extensions", json!({}))?)?.insert(body.to_owned(), reference);
    let used = array(root, "extensionsUsed")?;
    for name in [list, body] {
        if !used.contains(&json!(name)) {
            used.push(json!(name));
        }
    }
    Ok(())
}

/// Puts `prefix` before every relative URI: of buffers, of images, and of whatever extensions add.
fn redirect(value: &mut Value, prefix: &str) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| redirect(item, prefix)),
        Value::Object(members) => {
            for (key, member) in members {
                match (key.as_str(), member) {
                    ("extras", _) => {}
                    ("uri", Value::String(uri)) if uri::is_relative(uri) => {
                        uri.insert_str(0, prefix)
                    }
                    (_, member) => redirect(member, prefix),
                }
            }
        }
        _ => {}
    }
}

fn set_or_push(items: &mut Vec<Value>, index: Option<usize>, item: Value) -> usize {
    let index = index.unwrap_or(usize::MAX).min(items.len());
    items.resize(items.len().max(index + 1), Value::Null);
    items[index] = item;
    index
}

fn object(value: &mut Value) -> Result<&mut Map<String, Value>> {
    value.as_object_mut().context("the JSON has something else where an object belongs")
}

/// The member `key` of `parent`, which becomes `empty` if it is missing or null.
fn member<'a>(parent: &'a mut Value, key: &str, empty: Value) -> Result<&'a mut Value> {
    let member = object(parent)?.entry(key).or_insert(Value::Null);
    if member.is_null() {
        *member = empty;
    }
    Ok(member)
}

fn array<'a>(parent: &'a mut Value, key: &str) -> Result<&'a mut Vec<Value>> {
    member(parent, key, json!([]))?
        .as_array_mut()
        .with_context(|| format!("\"{key}\" is not an array"))
}
