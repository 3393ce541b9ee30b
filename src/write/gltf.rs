//! A copy of a glTF file with the collider inside.
//!
//! Neither family of physics extensions gives a sphere a centre, or says what uneven scale does to
//! one. So the collider is a node of its own at the root of the scene, placed by its translation.

use std::path::Path;

use anyhow::{Context, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::glb;
use super::output::Source;
use crate::error::ErrorKind;
use crate::load::gltf::{container::Container, uri};
use crate::load::{Blob, Format};
use crate::record::{Collider, json};

/// The key in a node's extras that holds the record, and marks the node as ours.
const MARK: &str = "bsphere";

/// For each family: the extension that lists shapes, the one that puts a shape on a node, and where
/// in the latter the shape's index is.
const FAMILIES: [(&str, &str, &[&str]); 2] = [
    ("KHR_implicit_shapes", "KHR_physics_rigid_bodies", &["collider", "geometry", "shape"]),
    ("OMI_physics_shape", "OMI_physics_body", &["collider", "shape"]),
];

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Whether `path` has an extension of glTF's.
pub(crate) fn has_name(path: &Path) -> bool {
    Format::by_extension(path).is_some_and(|format| format.name() == "gltf")
}

/// Whether `file` is glTF, valid or not, and was not just cut short, as a copy may be by a power cut.
pub(crate) fn is_model(file: &Blob) -> bool {
    let json = match Container::open(file) {
        Ok(container) => container.json,
        Err(cause) => return ErrorKind::of(&cause) != ErrorKind::Malformed,
    };
    match serde_json::from_str::<Value>(&json) {
        Ok(root) => root["asset"].is_object() || !root["meshes"].is_null(),
        Err(error) => !error.is_eof() && json.contains("\"asset\""),
    }
}

/// The collider that [`embed`] put in `file`, if it did.
pub(crate) fn embedded(file: &Blob) -> Option<Collider> {
    let json = Container::open(file).ok().filter(|all| all.json.contains(MARK))?.json;
    Some(our_node(&serde_json::from_str(&json).ok()?)?.1)
}

/// The node that holds a whole record. Anything else under the same key is the user's.
fn our_node(root: &Value) -> Option<(usize, Collider)> {
    let nodes = root["nodes"].as_array()?.iter().enumerate();
    nodes.filter(|(_, node)| node["mesh"].is_null()).find_map(|(index, node)| {
        Some((index, Collider::deserialize(node["extras"].get(MARK)?).ok()?))
    })
}

/// Whether moving the node at `index` would move something of the user's, or be undone by a clip.
fn is_in_use(root: &Value, index: usize) -> bool {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let node = &root["nodes"][index];
    let mut extensions = node["extensions"].as_object().into_iter().flat_map(Map::keys);
    let mut channels = items(&root["animations"]).flat_map(|clip| items(&clip["channels"]));
    items(&node["children"]).next().is_some()
        || !node["camera"].is_null()
        || extensions.any(|name| FAMILIES.iter().all(|family| family.1 != name))
        || channels.any(|channel| channel["target"]["node"] == index)
        || items(&root["skins"])
            .flat_map(|skin| items(&skin["joints"]))
            .any(|joint| *joint == index)
}

/// Takes the node at `index` out of the list `key` of each of the document's `holders`.
fn detach(root: &mut Value, holders: &str, key: &str, index: usize) {
    let holders = root.get_mut(holders).and_then(Value::as_array_mut).into_iter().flatten();
    for holder in holders.filter_map(Value::as_object_mut) {
        if let Some(Value::Array(list)) = holder.get_mut(key)
            && let Some(place) = list.iter().position(|node| *node == index)
        {
            list.remove(place);
            // glTF allows no empty lists.
            if list.is_empty() {
                holder.shift_remove(key);
            }
        }
    }
}

/// The source with its collider in the chosen scene, or else the default one.
pub(crate) fn embed(&Source { file, path, scene, collider }: &Source<'_>) -> Result<Vec<u8>> {
    let container = Container::open(file)?;
    let mut root: Value = serde_json::from_str(&container.json)?;
    let escape =
        |name: &std::ffi::OsStr| format!("{}/", percent_encode(name.as_encoded_bytes(), ESCAPED));
    let way_back: String = path.parent().into_iter().flatten().map(escape).collect();
    uri::for_each(&mut root, &mut |uri| {
        if uri::is_relative(uri) {
            uri.insert_str(0, &way_back);
        }
    });

    // An earlier collider's node and shapes are reused, since removing them would shift indices.
    let (mut index, mut node) =
        (array(&mut root, "nodes")?.len(), json!({"name": "bsphere_collider"}));
    match our_node(&root) {
        Some((old, _)) if is_in_use(&root, old) => {
            let old = &mut root["nodes"][old];
            object(&mut old["extras"])?.shift_remove(MARK);
            for (_, body, _) in FAMILIES {
                let all = old.get_mut("extensions").and_then(Value::as_object_mut);
                if let Some(shape) = all.and_then(|all| all.shift_remove(body)) {
                    node["extensions"][body] = shape;
                }
            }
        }
        Some((old, _)) => (index, node) = (old, root["nodes"][old].clone()),
        None => {}
    }
    for moved in ["matrix", "rotation", "scale"] {
        object(&mut node)?.shift_remove(moved);
    }
    node["translation"] = json!(collider.sphere.center.as_dvec3().to_array());
    node["extras"][MARK] = serde_json::from_str(&json::render(collider))?;
    for family in FAMILIES {
        set_shape(&mut root, &mut node, family, collider.sphere.radius).context(family.0)?;
    }
    set_or_push(array(&mut root, "nodes")?, Some(index), node);

    detach(&mut root, "nodes", "children", index);
    detach(&mut root, "scenes", "nodes", index);
    let scene = scene.or(root["scene"].as_f64().map(|scene| scene as usize)).unwrap_or(0);
    if let Some(scene) = root.get_mut("scenes").and_then(|scenes| scenes.get_mut(scene)) {
        array(scene, "nodes")?.push(json!(index));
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
