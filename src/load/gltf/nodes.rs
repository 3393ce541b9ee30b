//! The node hierarchy, checked and put in an order that has parents first.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde::Deserialize;

use super::document::{self, Document, get};
use crate::load::limits;
use crate::model::{Model, Name, Node, Placement, Trs};

/// How the nodes of a document became those of a model.
pub(super) struct Nodes {
    /// For each node of the document, its place in the model.
    pub(super) places: Vec<usize>,
    /// The nodes of the document that have no parent, or hang from a cycle.
    pub(super) roots: Vec<usize>,
    /// The node above all others, if `CESIUM_RTC` moves the model.
    pub(super) origin: Option<usize>,
    /// By node of the document. A fault refuses the file only if its node moves a vertex.
    faults: BTreeMap<usize, anyhow::Error>,
}

impl Nodes {
    pub(super) fn read(document: &Document) -> Result<(Vec<Node>, Self)> {
        let all = &document.nodes;
        let origin = rtc_origin(document)?;
        let first = usize::from(origin.is_some());
        let mut tree = Self {
            places: vec![usize::MAX; all.len()],
            roots: Vec::new(),
            origin: origin.as_ref().map(|_| 0),
            faults: BTreeMap::new(),
        };
        let mut parents: Vec<Option<usize>> = vec![None; all.len()];
        for (index, node) in all.iter().enumerate() {
            if let Some(fault) = &node.fault {
                tree.blame(index, anyhow!("node {index}: invalid glTF JSON: {fault}"));
            }
            for &child in node.children.iter().filter(|child| **child < all.len()) {
                if let Some(other) = parents[child].replace(index).filter(|other| *other != index) {
                    let cause = "a cycle, or a shared node";
                    tree.blame(
                        child,
                        anyhow!("node {child} is a child of both {other} and {index}: {cause}"),
                    );
                }
            }
        }
        tree.roots.extend((0..all.len()).filter(|node| parents[*node].is_none()));
        let mut order = depth_first(document, &tree.roots, false)?;
        for (place, index) in order.iter().enumerate() {
            tree.places[*index] = first + place;
        }
        // A node that no root leads to hangs from a cycle.
        let lost: Vec<usize> =
            (0..all.len()).filter(|node| tree.places[*node] == usize::MAX).collect();
        for lost in lost {
            tree.blame(lost, anyhow!("node {lost} is in or under a cycle of nodes"));
            tree.places[lost] = first + order.len();
            tree.roots.push(lost);
            order.push(lost);
        }
        let node = |(place, index): (usize, &usize)| Node {
            name: all[*index].name.as_deref().map(Name::from),
            is_helper: false,
            parent: parents[*index]
                .map(|parent| tree.places[parent])
                .filter(|parent| *parent < place)
                .or(tree.origin),
            rest: placement(&all[*index]),
        };
        Ok((origin.into_iter().chain((first..).zip(&order).map(node)).collect(), tree))
    }

    /// Notes what is wrong with `node`, unless something else is already.
    pub(super) fn blame(&mut self, node: usize, fault: anyhow::Error) {
        self.faults.entry(node).or_insert(fault);
    }

    /// Fails with the first fault in a node that moves a vertex of `model`.
    pub(super) fn check(self, model: &Model) -> Result<()> {
        let deformers = std::cell::LazyCell::new(|| model.moving_nodes());
        let fault = self.faults.into_iter().find(|(node, _)| deformers[self.places[*node]]);
        fault.map_or(Ok(()), |(_, fault)| Err(fault))
    }
}

/// `roots` and their descendants, each once. If they are `drawn`, none may be missing or unreadable.
pub(super) fn depth_first(document: &Document, roots: &[usize], drawn: bool) -> Result<Vec<usize>> {
    let mut seen = vec![false; document.nodes.len()];
    let mut order = Vec::new();
    let mut pending: Vec<(usize, usize)> = roots.iter().rev().map(|root| (*root, 1)).collect();
    while let Some((index, depth)) = pending.pop() {
        if !drawn && index >= seen.len() {
            continue;
        }
        let node = get(&document.nodes, index, "node")?;
        limits::check_depth(depth).with_context(|| format!("node {index}"))?;
        if let Some(fault) = node.fault.as_ref().filter(|_| drawn && node.is_opaque) {
            return Err(anyhow!("node {index}: invalid glTF JSON: {fault}"));
        }
        if !std::mem::replace(&mut seen[index], true) {
            order.push(index);
            pending.extend(node.children.iter().rev().map(|child| (*child, depth + 1)));
        }
    }
    Ok(order)
}

/// How far the extension `CESIUM_RTC`, which may be null, moves the model.
pub(crate) fn rtc_shift(rtc: &serde_json::Value) -> Result<Option<DVec3>> {
    if rtc.is_null() {
        return Ok(None);
    }
    let [x, y, z] = <[f64; 3]>::deserialize(&rtc["center"]).context("the center of CESIUM_RTC")?;
    // It is added after glTF's y-up axes have been turned to the Earth's, which have z up.
    Ok(Some(DVec3::new(x, z, -y)))
}

/// A node at the centre of `CESIUM_RTC`, if there is one.
fn rtc_origin(document: &Document) -> Result<Option<Node>> {
    Ok(rtc_shift(&document.extensions["CESIUM_RTC"])?.map(|shift| {
        let rest = Placement::Matrix(DAffine3::from_translation(shift));
        Node { name: None, parent: None, rest, is_helper: false }
    }))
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
