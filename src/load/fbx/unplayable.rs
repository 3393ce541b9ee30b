//! What moves geometry over time and cannot be played: vertex caches, constraints that were not baked,
//! and animated geometric transforms.

use std::collections::HashSet;

use anyhow::Result;
use ufbx::{AnimProp, AnimStack, Constraint, ConstraintType, ElementType, Node, Scene};

use super::FileBudget;
use super::curves::changes;
use super::scene_map::SceneMap;
use super::targets::is_transform;
use crate::error::{ErrorKind, require};
use crate::load::text::quote;
use crate::model::Model;

/// Whether any of these may be there. Keys are not needed to tell.
pub(super) fn may_move(scene: &Scene) -> bool {
    let is_keyed = |property: &&AnimProp| property.anim_value.curves.iter().any(Option::is_some);
    let properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    scene.meshes.iter().any(|mesh| !mesh.cache_deformers.is_empty())
        || (properties.filter(is_keyed))
            .any(|it| is_geometric(it) || it.element.type_ == ElementType::Constraint)
}

fn is_geometric(property: &AnimProp) -> bool {
    property.element.type_ == ElementType::Node && property.prop_name.starts_with("Geometric")
}

/// Fails if one of these moves a vertex of `model`.
pub(super) fn refuse(
    scene: &Scene,
    model: &Model,
    scene_map: &SceneMap<'_>,
    budget: &mut FileBudget,
) -> Result<()> {
    let moving = model.moving_nodes();
    let counts =
        |node: &Node| scene_map.places[node.element.typed_id as usize].is_some_and(|at| moving[at]);
    let name = |node: &Node| quote(node.element.name.as_bytes());
    for mesh in scene.meshes.iter().filter(|mesh| !mesh.cache_deformers.is_empty()) {
        for node in &mesh.element.instances {
            let name = name(node);
            require!(
                !counts(node),
                Unsupported,
                "mesh {name} has a vertex cache, which is not played"
            );
        }
    }
    for (index, stack) in scene.anim_stacks.iter().enumerate() {
        let properties = || stack.layers.iter().flat_map(|layer| &layer.anim_props);
        for property in properties().filter(|it| is_geometric(it) && changes(it)) {
            let node = &scene.nodes[property.element.typed_id as usize];
            require!(
                node.all_attribs.is_empty() || !counts(node),
                Unsupported,
                "clip {index}: the animated geometric transform of {} is not played",
                name(node)
            );
        }
        if let Some(node) = constrained(scene, stack, budget)?.into_iter().find(|it| counts(it)) {
            let cause =
                format!("a constraint moves {}, and constraints are not played", name(node));
            let message = format!("clip {index}: {cause}; bake it to keys on export");
            return Err(ErrorKind::Unsupported.because(message));
        }
    }
    Ok(())
}

/// The nodes that constraints move during `stack`, and that have no keys baked in their place.
fn constrained<'a>(
    scene: &'a Scene,
    stack: &AnimStack,
    budget: &mut FileBudget,
) -> Result<Vec<&'a Node>> {
    if scene.constraints.is_empty() {
        return Ok(Vec::new());
    }
    let (mut keyed, mut changing) = (HashSet::new(), HashSet::new());
    for property in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
        let element = &property.element;
        if property.anim_value.curves.iter().any(Option::is_some) {
            keyed.insert((element.element_id, &*property.prop_name));
        }
        if (is_transform(property) || element.type_ == ElementType::Constraint) && changes(property)
        {
            changing.insert(element.element_id);
        }
    }
    let mut unbaked: Vec<(&Constraint, &Node)> = Vec::new();
    for constraint in &scene.constraints {
        let Some(node) = constraint.node.as_deref() else { continue };
        let is_keyed = |name: &&str| keyed.contains(&(node.element.element_id, *name));
        let is_on = constraint.active && constraint.weight != 0.0
            || changing.contains(&constraint.element.element_id);
        if is_on && !driven_properties(constraint).iter().all(is_keyed) {
            unbaked.push((constraint, node));
        }
    }
    // One constraint may follow a node that another moves.
    let mut moved = Vec::new();
    loop {
        let mut steps = scene.constraints.len();
        let is_moved = |(constraint, node): &mut (&Constraint, &Node)| {
            let linked = constraint.element.connections_dst.iter().map(|link| &*link.src);
            let linked = linked.filter(|it| it.type_ == ElementType::Node);
            let sources = linked.filter(|it| it.element_id != node.element.element_id);
            let sources = sources.map(|it| &scene.nodes[it.typed_id as usize]);
            let mut inputs = (sources.chain(node.parent.as_deref()))
                .flat_map(|from| std::iter::successors(Some(from), |it| it.parent.as_deref()))
                .inspect(|_| steps += 1);
            changing.contains(&constraint.element.element_id)
                || inputs.any(|it| changing.contains(&it.element.element_id))
        };
        let found: Vec<&Node> = unbaked.extract_if(.., is_moved).map(|(_, node)| node).collect();
        budget.spend(steps)?;
        if found.is_empty() {
            return Ok(moved);
        }
        changing.extend(found.iter().map(|node| node.element.element_id));
        moved.extend(found);
    }
}

fn driven_properties(constraint: &Constraint) -> &'static [&'static str] {
    match constraint.type_ {
        ConstraintType::Position => &["Lcl Translation"],
        ConstraintType::Aim | ConstraintType::Rotation | ConstraintType::SingleChainIk => {
            &["Lcl Rotation"]
        }
        ConstraintType::Scale => &["Lcl Scaling"],
        ConstraintType::Parent | ConstraintType::Unknown => &["Lcl Translation", "Lcl Rotation"],
    }
}
