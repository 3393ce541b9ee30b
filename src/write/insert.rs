//! Puts a collider into a glTF document, in place of an earlier one of ours.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use super::document::{allocate, array, detach, items, object};
use super::hierarchy::{animated, has_transform, indices, lineage, parents};
use super::mounts::{self, Mount};
use super::physics::{Solid, on_group, solid};
use super::retire::{BODY_MARK, Free, MARK, retire};
use super::storage::Carrier;
use super::{Source, conflict, hidden};
use crate::collider::frame_matrix;
use crate::load::gltf::{SHAPE_NAME, rtc_shift};
use crate::record::{self, Body, BodyKind, Per};

/// With this, Godot builds only the first node and what is below it.
const SINGLE_ROOT: &str = "GODOT_single_root";

/// What the collider goes into.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Host {
    /// The model's own document, in this scene or else the default one.
    Copy(Option<usize>),
    /// An empty one.
    Alone,
}

/// Adds the collider of `source` to the document. Gives a warning if it gets no physics.
pub(super) fn insert(
    root: &mut Value,
    carrier: &mut Carrier<'_>,
    &Source { collider, rig, .. }: &Source<'_>,
    host: Host,
) -> Result<Option<&'static str>> {
    array(root, "nodes")?;
    hidden::restore(root);
    let mut free = retire(root)?;
    let scene = if let Host::Copy(scene) = host { scene } else { None };
    let scene = scene.or(root["scene"].as_f64().map(|scene| scene as usize)).unwrap_or(0);
    let roots = roots(root, scene, &free);
    let bodies = collider.bodies();
    let kind = bodies.first().map_or(BodyKind::Static, |body| body.kind);
    let mut note = conflict::of(root, scene, &roots, kind);
    if host != Host::Alone && kind == BodyKind::Dynamic && collider.per.is_some() {
        note.get_or_insert(
            "dynamic parts or joints would leave their meshes behind, so the copy gets the record but no physics",
        );
    }
    let (mut solids, mut meshes) = (Vec::new(), rig.meshes.iter());
    for body in bodies.iter().filter(|_| note.is_none()) {
        let own = body.pieces.iter().filter_map(|piece| solid(piece, &mut meshes).transpose());
        solids.push(own.collect::<Result<Vec<Solid<'_>>>>()?);
    }
    free.shapes.add_meshes(root, carrier, solids.iter().flatten())?;
    if solids.iter().all(Vec::is_empty) {
        note.get_or_insert(match bodies.is_empty() {
            true => "every body has the shape none, so it gets no physics shape",
            false => {
                "its radius is zero, which KHR_implicit_shapes forbids, so it gets no physics shape"
            }
        });
    }
    let mounts = match host {
        Host::Copy(_) => {
            hidden::hide(root, &rig.hidden);
            mounts::in_file(rig)
        }
        // Godot cannot simulate a body below a scaled node.
        Host::Alone if kind == BodyKind::Dynamic => HashMap::new(),
        Host::Alone => mounts::copy_tree(root, rig)?,
    };

    let own = match free.nodes.pop() {
        Some(own) => own,
        None => allocate(array(root, "nodes")?, &mut Vec::new(), json!({})),
    };
    let name = &mut root["nodes"][own]["name"];
    if name.as_str().is_none_or(|name| name.starts_with(SHAPE_NAME)) {
        *name = json!("bsphere_collider");
    }
    // A reader adds this to every node, and the record has it already.
    let shift = rtc_shift(&root["extensions"]["CESIUM_RTC"])?.unwrap_or_default();
    let mut writer = Writer { root, free, shapes: 0 };
    let mut carries = false;
    if let Some(per) = collider.per {
        for (index, (body, solids)) in bodies.iter().zip(solids).enumerate() {
            let mount = rig.anchors[index].and_then(|node| mounts.get(&node)).copied();
            let mount = mount.unwrap_or((own, DAffine3::from_translation(shift)));
            writer.hang(index, body, per, solids, mount)?;
        }
    } else {
        let mut solids = solids.pop().unwrap_or_default();
        solids.iter_mut().for_each(|solid| solid.center -= shift);
        carries = kind == BodyKind::Dynamic && !solids.is_empty();
        if carries || solids.len() > 1 {
            writer.group(own, &bodies[0], solids, shift)?;
        } else {
            writer.single(own, kind, solids.pop(), collider.sphere.center.as_dvec3() - shift)?;
        }
    }
    let Writer { root, free, .. } = writer;
    root["nodes"][own]["extras"][MARK] = serde_json::from_str(&record::json::render(collider))?;
    // Last, so that a node that was used again has its keys in the same order as a new one.
    let node = object(&mut root["nodes"][own])?;
    let extras = node.shift_remove("extras");
    node.extend(extras.map(|extras| ("extras".to_owned(), extras)));
    if carries {
        let carried = release(root, &roots);
        array(&mut root["nodes"][own], "children")?.extend(carried.into_iter().map(Value::from));
    }
    attach(root, own, scene, carries)?;
    free.shapes.drop_spare(root)?;
    Ok(note)
}

/// Adds nodes to a document.
struct Writer<'a> {
    root: &'a mut Value,
    free: Free,
    /// How many nodes have been named as shapes.
    shapes: usize,
}

impl Writer<'_> {
    fn add(&mut self, parent: usize, node: Value) -> Result<usize> {
        let nodes = array(self.root, "nodes")?;
        let index = allocate(nodes, &mut self.free.nodes, node);
        array(&mut nodes[parent], "children")?.push(json!(index));
        Ok(index)
    }

    fn named_as_shape(&mut self) -> Value {
        self.shapes += 1;
        json!({"name": format!("{SHAPE_NAME}{}", self.shapes - 1)})
    }

    /// Puts one solid on the node at `index`, or else only moves that to `center`.
    fn single(
        &mut self,
        index: usize,
        kind: BodyKind,
        solid: Option<Solid<'_>>,
        center: DVec3,
    ) -> Result<()> {
        let mut node = self.root["nodes"][index].take();
        node["translation"] = json!(center.to_array());
        solid.map(|solid| self.free.shapes.add(self.root, &mut node, solid, kind)).transpose()?;
        self.root["nodes"][index] = node;
        Ok(())
    }

    /// Makes the node at `index` one `body`, with a child for each of `solids`.
    fn group(
        &mut self,
        index: usize,
        body: &Body,
        solids: Vec<Solid<'_>>,
        shift: DVec3,
    ) -> Result<()> {
        let mut children = Vec::new();
        for solid in solids {
            let mut child = self.named_as_shape();
            self.free.shapes.add(self.root, &mut child, solid, body.kind)?;
            children.push(self.add(index, child)?);
        }
        self.root["nodes"][index]["extensions"] = on_group(body, &children, shift)?;
        Ok(())
    }

    /// Adds `body`, which is at `index` in the record, below the node that it follows.
    fn hang(
        &mut self,
        index: usize,
        body: &Body,
        per: Per,
        solids: Vec<Solid<'_>>,
        (mut parent, world): Mount,
    ) -> Result<()> {
        if solids.is_empty() {
            return Ok(());
        }
        let (outer, inner) = mounts::steps(world.inverse() * frame_matrix(body.frame));
        if let Some(outer) = outer {
            let mut between = self.named_as_shape();
            mounts::place(&mut between, outer);
            parent = self.add(parent, between)?;
        }
        // Not the very name of its node, by which clips find that in some engines.
        let role = if per == Per::Joint { "hitbox" } else { "body" };
        let name = format!("{}_{role}", body.name.as_deref().unwrap_or("bsphere"));
        let mut node = json!({"name": name, "extras": {BODY_MARK: index}});
        mounts::place(&mut node, inner);
        let own = self.add(parent, node)?;
        self.group(own, body, solids, DVec3::ZERO)
    }
}

/// The `roots` of a scene, each once and freed of any parent, to become the children of a body.
/// Some exporters list a node as a root although an unused node has it as a child.
fn release(root: &mut Value, roots: &[usize]) -> Vec<usize> {
    let (parents, mut seen) = (parents(root), HashSet::new());
    let listed: HashSet<usize> = roots.iter().copied().collect();
    let is_top = |node: &usize| !lineage(&parents, *node).skip(1).any(|up| listed.contains(&up));
    let tops: Vec<usize> =
        roots.iter().copied().filter(|node| is_top(node) && seen.insert(*node)).collect();
    detach(root, "nodes", "children", &seen);
    tops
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
        let first = &root["nodes"][0];
        let stays =
            !has_transform(first) && !animated(root).contains(&0) && first["skin"].is_null();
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
