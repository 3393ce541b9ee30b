//! Sets an artist's collision meshes aside, and finds the parts that they are for.

use std::collections::HashMap;

use anyhow::Result;

use super::conventions::{self, Role};
use super::limits;
use crate::model::{Authored, Mesh, Model, Name, Part};
use crate::positions::Positions;
use crate::shape::Aabb;
use crate::surface::Surface;

/// Copies those of the parts of `model` that have a collision role, each with the name that gave it.
/// `None` if they are over the limits of a file of this size.
pub(super) fn copy(
    model: &Model,
    roles: &[Option<(Role, &str)>],
    is_out: &[bool],
    file_size: usize,
) -> Result<Option<Vec<Authored>>> {
    let parts = model.parts.as_deref().unwrap_or_default();
    let collision =
        parts.iter().zip(roles).enumerate().filter_map(|(index, (part, role))| match role {
            Some((Role::Unreal(form), name)) => Some((index, part, *form, *name, false)),
            Some((Role::Godot { form, .. }, name)) => Some((index, part, *form, *name, true)),
            _ => None,
        });
    let collision: Vec<_> = collision.collect();
    if collision.is_empty() {
        return Ok(Some(Vec::new()));
    }
    // Parts that share one mesh cannot be more than it.
    let instanced = collision.iter().filter(|it| it.1.subset.is_none());
    let draws: Vec<_> = instanced.flat_map(|it| model.draws[it.1.draws.clone()].to_vec()).collect();
    let names = collision.iter().map(|it| it.3.len()).sum();
    let is_within_limits = limits::check_vertices(model.vertex_count(&draws), file_size).is_ok()
        && limits::check_names(names, file_size).is_ok()
        && model.count(&draws, |mesh: &Mesh| mesh.faces.len()) <= limits::faces(file_size);
    if !is_within_limits {
        return Ok(None);
    }
    // Where each part will be once the others are gone.
    let places: Vec<usize> = (is_out.iter())
        .scan(0, |next, is_out| Some(std::mem::replace(next, *next + usize::from(!is_out))))
        .collect();
    let worlds = model.rest_worlds();
    let mut authored = Vec::new();
    for (index, part, form, name, is_godot) in collision {
        let (rest, faces) = model.surface_up_to(usize::MAX, Some(part), &worlds)?;
        let surface =
            Surface { vertices: rest.positions().iter().map(Into::into).collect(), faces };
        let (node, part) =
            (model.draws[part.draws.start].node, (!is_out[index]).then(|| places[index]));
        if !surface.vertices.is_empty() {
            authored.push(Authored { name: Name::from(name), form, is_godot, node, part, surface });
        }
    }
    Ok(Some(authored))
}

/// Finds the parts that need no collider of ours, in a `model` that has only its drawn parts left.
pub(super) fn assign(model: &mut Model) -> Result<()> {
    let (parts, worlds) = (model.parts.as_deref().unwrap_or_default(), model.rest_worlds());
    // Godot's bodies are all that its copy will have.
    let mut is_covered = vec![model.authored.iter().any(|it| it.is_godot); parts.len()];
    let mut named: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        for alias in names(model, part).flat_map(conventions::aliases) {
            let same = named.entry(alias).or_default();
            same.extend((same.last() != Some(&index)).then_some(index));
        }
    }
    let mut boxes = HashMap::new();
    let mut found = Vec::new();
    for authored in &model.authored {
        let mut own = Vec::from_iter(authored.part);
        if own.is_empty() && !authored.is_godot {
            let targets = conventions::targets(&authored.name);
            own = targets.iter().find_map(|name| named.get(name)).cloned().unwrap_or_default();
            own.extend((own.is_empty() && parts.len() == 1).then_some(0));
        }
        // Of several parts with one name, it is for those that it touches.
        if own.len() > 1 {
            let reach = Aabb::fit(Positions::from_slice(&authored.surface.vertices)).ok();
            for part in &own {
                if !boxes.contains_key(part) {
                    let rest = model.rest(Some(&parts[*part]), &worlds)?;
                    boxes.insert(*part, Aabb::fit(rest.positions()).ok());
                }
            }
            own.retain(|part| boxes[part].zip(reach).is_some_and(|(a, b)| a.hits_aabb(b)));
        }
        own.iter().for_each(|part| is_covered[*part] = true);
        found.push(own.first().copied());
    }
    model.authored.iter_mut().zip(found).for_each(|(authored, part)| authored.part = part);
    model.covered_parts = is_covered;
    Ok(())
}

/// Those of the part, its mesh, its node, and the node above, which may group several meshes.
fn names<'a>(model: &'a Model, part: &'a Part) -> impl Iterator<Item = &'a str> {
    let draw = &model.draws[part.draws.start];
    let node = draw.node.map(|node| model.owner(node));
    let group = node.and_then(|node| model.nodes[node].parent);
    let nodes = node.into_iter().chain(group).filter_map(|node| model.nodes[node].name.as_deref());
    part.names().chain(draw.mesh_name.as_deref()).chain(nodes)
}
