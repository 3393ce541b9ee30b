//! The node hierarchy, checked and put in an order that has parents first.

use anyhow::{Context, Result, bail};
use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::document::{self, Document, get};
use crate::load::limits;
use crate::model::{Node, Placement, Trs};

/// The model's nodes, and for each node of the document its place among them.
pub(super) fn read(document: &Document) -> Result<(Vec<Node>, Vec<usize>)> {
    let all = &document.nodes;
    let mut parents: Vec<Option<usize>> = vec![None; all.len()];
    for (index, node) in all.iter().enumerate() {
        for &child in &node.children {
            get(all, child, "node").with_context(|| format!("the children of node {index}"))?;
            if let Some(other) = parents[child].replace(index).filter(|other| *other != index) {
                bail!(
                    "node {child} is a child of both {other} and {index}: a cycle, or a shared node"
                );
            }
        }
    }
    let roots: Vec<usize> = (0..all.len()).filter(|node| parents[*node].is_none()).collect();
    let order = depth_first(document, &roots)?;
    let mut places = vec![usize::MAX; all.len()];
    for (place, index) in order.iter().enumerate() {
        places[*index] = place;
    }
    // With one parent each, a node that no root leads to hangs from a cycle.
    if let Some(lost) = places.iter().position(|place| *place == usize::MAX) {
        bail!("node {lost} is in or under a cycle of nodes");
    }
    let node = |index: &usize| Node {
        parent: parents[*index].map(|parent| places[parent]),
        rest: placement(&all[*index]),
    };
    Ok((order.iter().map(node).collect(), places))
}

/// `roots` and their descendants, each once.
pub(super) fn depth_first(document: &Document, roots: &[usize]) -> Result<Vec<usize>> {
    let mut seen = vec![false; document.nodes.len()];
    let mut order = Vec::new();
    let mut pending: Vec<(usize, usize)> = roots.iter().rev().map(|root| (*root, 1)).collect();
    while let Some((index, depth)) = pending.pop() {
        let node = get(&document.nodes, index, "node")?;
        limits::check_depth(depth).with_context(|| format!("node {index}"))?;
        if !std::mem::replace(&mut seen[index], true) {
            order.push(index);
            pending.extend(node.children.iter().rev().map(|child| (*child, depth + 1)));
        }
    }
    Ok(order)
}

fn placement(node: &document::Node) -> Placement {
    let has_trs = node.translation.is_some() || node.rotation.is_some() || node.scale.is_some();
    match node.matrix.as_deref().map(DMat4::from_cols_array) {
        // Some exporters write the default matrix beside the real transform.
        Some(matrix) if !(has_trs && matrix == DMat4::IDENTITY) => {
            Placement::Matrix(DAffine3::from_mat4(matrix))
        }
        _ => Placement::Trs(Trs {
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
            rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        }),
    }
}
