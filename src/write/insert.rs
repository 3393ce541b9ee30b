//! Puts a collider into a glTF document, in place of an earlier one of ours.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Source;
use super::document::{allocate, array, detach, items, object};
use super::physics::{FAMILIES, Solid, on_group, shapes_of, solid};
use super::shapes::Shapes;
use super::storage::Carrier;
use crate::load::gltf::{SHAPE_NAME, rtc_shift};
use crate::record::{self, BodyKind, Collider};

/// The key in a node's extras that holds the record, and marks the node as ours.
pub(super) const MARK: &str = "bsphere";

/// With this, Godot builds only the first node and what is below it.
const SINGLE_ROOT: &str = "GODOT_single_root";

/// The node that holds a whole record. Anything else under the same key is the user's.
pub(super) fn our_node(root: &Value) -> Option<(usize, Collider)> {
    let nodes = items(&root["nodes"]).enumerate();
    nodes.filter(|(_, node)| node["mesh"].is_null()).find_map(|(index, node)| {
        Some((index, Collider::deserialize(node["extras"].get(MARK)?).ok()?))
    })
}

fn indices(list: &Value) -> impl Iterator<Item = usize> {
    items(list).filter_map(Value::as_f64).map(|index| index as usize)
}

fn is_shape(node: &Value) -> bool {
    node["name"].as_str().is_some_and(|name| name.starts_with(SHAPE_NAME))
}

fn is_animated(root: &Value, index: usize) -> bool {
    let mut channels = items(&root["animations"]).flat_map(|clip| items(&clip["channels"]));
    channels.any(|channel| channel["target"]["node"] == index)
}

/// Whether the node at `index` has a transform, at rest or in a clip.
fn is_moved(root: &Value, index: usize) -> bool {
    let identities: [(&str, &[f64]); 4] = [
        ("translation", &[0.0; 3]),
        ("rotation", &[0.0, 0.0, 0.0, 1.0]),
        ("scale", &[1.0; 3]),
        ("matrix", &glam::DMat4::IDENTITY.to_cols_array()),
    ];
    let differs = |(key, identity): (&str, &[f64])| {
        items(&root["nodes"][index][key]).zip(identity).any(|(it, same)| it.as_f64() != Some(*same))
    };
    identities.into_iter().any(differs) || is_animated(root, index)
}

/// Whether moving the node at `index` would move something of the user's, or be undone by a clip.
fn is_in_use(root: &Value, index: usize) -> bool {
    let node = &root["nodes"][index];
    let mut extensions = node["extensions"].as_object().into_iter().flat_map(Map::keys);
    items(&node["children"]).next().is_some()
        || !node["camera"].is_null()
        || !node["mesh"].is_null()
        || extensions.any(|name| FAMILIES.iter().all(|family| family.1 != name))
        || is_animated(root, index)
        || items(&root["skins"]).any(|skin| indices(&skin["joints"]).any(|joint| joint == index))
}

/// The places that an earlier collider leaves. They are used again, since removing them would shift indices.
#[derive(Default)]
struct Free {
    nodes: Vec<usize>,
    shapes: Shapes,
}

/// Takes the physics and the record off an earlier collider's nodes, and frees those that hold nothing else.
fn retire(root: &mut Value) -> Result<Free> {
    let mut free = Free::default();
    let Some((own, _)) = our_node(root) else { return Ok(free) };
    let children = indices(&root["nodes"][own]["children"]);
    let shapes: Vec<usize> = children.filter(|child| is_shape(&root["nodes"][child])).collect();
    object(&mut root["nodes"][own]["extras"])?.shift_remove(MARK);
    free.nodes = left_over(root);
    let mut places = [Vec::new(), Vec::new()];
    for index in shapes.into_iter().rev().chain([own]) {
        for ((list, body), places) in FAMILIES.into_iter().zip(&mut places) {
            let count = items(&root["extensions"][list]["shapes"]).count();
            places.extend(shapes_of(&root["nodes"][index], body).filter(|shape| *shape < count));
            let all = root["nodes"][index].get_mut("extensions").and_then(Value::as_object_mut);
            all.map(|all| all.shift_remove(body));
        }
        if !is_in_use(root, index) {
            detach(root, "nodes", "children", index);
            detach(root, "scenes", "nodes", index);
            object(&mut root["nodes"][index])?.retain(|key, _| key == "name" || key == "extras");
            free.nodes.push(index);
        }
    }
    free.shapes = Shapes::vacate(root, places);
    Ok(free)
}

/// The nodes that a collider with more shapes once left empty and unattached, the first last.
fn left_over(root: &Value) -> Vec<usize> {
    let is_empty = |node: &Value| node.as_object().is_some_and(|node| node.len() == 1);
    let nodes = items(&root["nodes"]).enumerate();
    let empty = nodes.filter(|(_, node)| is_shape(node) && is_empty(node)).map(|(index, _)| index);
    let tops = items(&root["scenes"]).flat_map(|scene| indices(&scene["nodes"]));
    let attached: HashSet<usize> = tops.chain(parents(root).into_keys()).collect();
    let mut free: Vec<usize> =
        empty.filter(|index| !attached.contains(index) && !is_in_use(root, *index)).collect();
    free.reverse();
    free
}

/// The parent of each node that has one.
fn parents(root: &Value) -> HashMap<usize, usize> {
    let nodes = items(&root["nodes"]).enumerate();
    nodes
        .flat_map(|(parent, node)| indices(&node["children"]).map(move |child| (child, parent)))
        .collect()
}

/// `node`, and then those above it.
fn lineage(parents: &HashMap<usize, usize>, node: usize) -> impl Iterator<Item = usize> {
    // Nodes that no scene uses may form a cycle.
    std::iter::successors(Some(node), |node| parents.get(node).copied()).take(parents.len() + 1)
}

/// The `roots` of a scene, each once and freed of any parent, to become the children of a body.
/// Some exporters list a node as a root although an unused node has it as a child.
fn release(root: &mut Value, roots: &[usize]) -> Vec<usize> {
    let (parents, mut seen) = (parents(root), HashSet::new());
    let listed: HashSet<usize> = roots.iter().copied().collect();
    let is_top = |node: &usize| !lineage(&parents, *node).skip(1).any(|up| listed.contains(&up));
    let tops: Vec<usize> =
        roots.iter().copied().filter(|node| is_top(node) && seen.insert(*node)).collect();
    for node in tops.iter().filter(|node| parents.contains_key(node)) {
        detach(root, "nodes", "children", *node);
    }
    tops
}

/// Why a `body` of ours would do harm in this file, whose `scene` has these `roots`.
fn conflict(root: &Value, scene: usize, roots: &[usize], body: BodyKind) -> Option<&'static str> {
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
    let parents = parents(root);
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
    } else if body == BodyKind::Dynamic
        && roots.iter().flat_map(|node| lineage(&parents, *node)).any(|node| others.contains(&node))
    {
        Some(
            "its scenes share nodes, which cannot move under a dynamic body, so the copy gets the record but no physics",
        )
    } else if body == BodyKind::Dynamic
        && roots
            .iter()
            .flat_map(|node| lineage(&parents, *node).skip(1))
            .any(|up| is_moved(root, up))
    {
        Some(
            "a root of its scene has a parent that moves it, so it cannot hang from a dynamic body, and the copy gets the record but no physics",
        )
    } else {
        None
    }
}

/// Adds the collider of `source` to `scene`, or else the default one. Gives a warning if it gets no
/// physics.
pub(super) fn insert(
    root: &mut Value,
    carrier: &mut Carrier<'_>,
    &Source { collider, triangles, .. }: &Source<'_>,
    scene: Option<usize>,
) -> Result<Option<&'static str>> {
    array(root, "nodes")?;
    let mut free = retire(root)?;
    let scene = scene.or(root["scene"].as_f64().map(|scene| scene as usize)).unwrap_or(0);
    let roots = roots(root, scene, &free);
    let bodies = collider.bodies();
    let body = bodies.first().map_or(BodyKind::Static, |body| body.kind);
    let mut note = conflict(root, scene, &roots, body);
    let pieces = bodies.iter().filter(|_| note.is_none()).flat_map(record::Body::placed_pieces);
    let solids = pieces.filter_map(|piece| solid(&piece, triangles).transpose());
    let mut solids = solids.collect::<Result<Vec<Solid<'_>>>>()?;
    free.shapes.add_meshes(root, carrier, &solids)?;
    // A reader adds this to every node, and the record has it already.
    let shift = rtc_shift(&root["extensions"]["CESIUM_RTC"])?.unwrap_or_default();
    solids.iter_mut().for_each(|solid| solid.center -= shift);
    if solids.is_empty() {
        note.get_or_insert(
            "its radius is zero, which KHR_implicit_shapes forbids, so it gets no physics shape",
        );
    }
    let carries = body == BodyKind::Dynamic && !solids.is_empty();

    let own = match free.nodes.pop() {
        Some(own) => own,
        None => {
            allocate(array(root, "nodes")?, &mut Vec::new(), json!({"name": "bsphere_collider"}))
        }
    };
    let mut node = root["nodes"][own].take();
    let is_group = carries || solids.len() > 1;
    if !is_group {
        node["translation"] = json!(
            solids
                .first()
                .map_or(collider.sphere.center.as_dvec3() - shift, |solid| solid.center)
                .to_array()
        );
    }
    node["extras"][MARK] = serde_json::from_str(&record::json::render(collider))?;
    if is_group {
        let mut children = Vec::new();
        for (number, solid) in solids.into_iter().enumerate() {
            let mut child = json!({"name": format!("{SHAPE_NAME}{number}")});
            free.shapes.add(root, &mut child, solid, body)?;
            children.push(allocate(array(root, "nodes")?, &mut free.nodes, child));
        }
        node["extensions"] = on_group(&bodies[0], &children, shift)?;
        children.extend(if carries { release(root, &roots) } else { Vec::new() });
        node["children"] = json!(children);
    } else if let Some(solid) = solids.pop() {
        free.shapes.add(root, &mut node, solid, body)?;
    }
    root["nodes"][own] = node;
    attach(root, own, scene, carries)?;
    free.shapes.drop_spare(root)?;
    Ok(note)
}

/// The top nodes of `scene`, or of a file without scenes.
fn roots(root: &Value, scene: usize, free: &Free) -> Vec<usize> {
    if root["scenes"][scene].is_object() {
        return indices(&root["scenes"][scene]["nodes"]).collect();
    }
    let children = items(&root["nodes"]).flat_map(|node| indices(&node["children"]));
    let taken: HashSet<usize> = children.chain(free.nodes.iter().copied()).collect();
    (0..items(&root["nodes"]).count()).filter(|node| !taken.contains(node)).collect()
}

/// Puts the node `own` at the top of `scene`, alone if it `carries` the others.
fn attach(root: &mut Value, own: usize, scene: usize, carries: bool) -> Result<()> {
    if items(&root["extensionsUsed"]).any(|name| name == SINGLE_ROOT) {
        let stays = !is_moved(root, 0) && root["nodes"][0]["skin"].is_null();
        let is_shown = indices(&root["scenes"][scene]["nodes"]).any(|node| node == 0);
        if !carries && stays && is_shown && own != 0 {
            array(&mut root["nodes"][0], "children")?.push(json!(own));
            return Ok(());
        }
        // The file then has more at its top than the first node.
        for list in ["extensionsUsed", "extensionsRequired"] {
            array(root, list)?.retain(|name| name != SINGLE_ROOT);
            if array(root, list)?.is_empty() {
                object(root)?.shift_remove(list);
            }
        }
    }
    if let Some(scene) = root.get_mut("scenes").and_then(|scenes| scenes.get_mut(scene)) {
        let roots = array(scene, "nodes")?;
        roots.retain(|_| !carries);
        roots.push(json!(own));
    }
    Ok(())
}
