//! Hangs a rigid frame from a node that may be scaled, sheared or mirrored.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

use super::document::array;
use crate::collider::Rig;
use crate::model::{Placement, Trs, is_invertible};

/// Axes whose cosine is below this are square. Each body has room for what that leaves.
const SQUARE: f64 = 1e-6;

/// A node of the document, and its transform to the world.
pub(super) type Mount = (usize, DAffine3);

/// The transforms of one node, or of one and its child, that amount to `local`. glTF allows no shear
/// in a node, but any matrix is a rotation, a scale and another rotation.
pub(super) fn steps(local: DAffine3) -> (Option<Trs>, Trs) {
    let (mut axes, mut turn) = (local.matrix3, DMat3::IDENTITY);
    // One-sided Jacobi (Hestenes, 1958): turns pairs of columns until all are square.
    for sweep in 0..32 {
        let pairs = [(0, 1), (0, 2), (1, 2)];
        let cosine = |(i, j)| axes.col(i).normalize().dot(axes.col(j).normalize()).abs();
        if pairs.into_iter().all(|pair| cosine(pair) <= if sweep == 0 { SQUARE } else { 1e-12 }) {
            break;
        }
        for (i, j) in pairs {
            let (a, b) = (axes.col(i), axes.col(j));
            let cotangent = (b.length_squared() - a.length_squared()) / (2.0 * a.dot(b));
            if !cotangent.is_finite() {
                continue;
            }
            let tangent =
                cotangent.signum() / (cotangent.abs() + (1.0 + cotangent * cotangent).sqrt());
            let cos = (1.0 + tangent * tangent).sqrt().recip();
            for matrix in [&mut axes, &mut turn] {
                let (a, b) = (matrix.col(i), matrix.col(j));
                *matrix.col_mut(i) = (a - b * tangent) * cos;
                *matrix.col_mut(j) = (a * tangent + b) * cos;
            }
        }
    }
    let outer = Placement::Matrix(DAffine3 { matrix3: axes, ..local }).trs();
    if turn == DMat3::IDENTITY {
        return (None, outer);
    }
    let rotation = DQuat::from_mat3(&turn.transpose());
    (Some(outer), Trs { translation: DVec3::ZERO, rotation, scale: DVec3::ONE })
}

/// Gives `node` a transform, leaving out what is the default.
pub(super) fn place(node: &mut Value, Trs { translation, rotation, scale }: Trs) {
    let rotation = rotation.normalize();
    if translation != DVec3::ZERO {
        node["translation"] = json!(translation.to_array());
    }
    if !rotation.abs_diff_eq(DQuat::IDENTITY, 1e-12) {
        node["rotation"] = json!(rotation.to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if !scale.abs_diff_eq(DVec3::ONE, 1e-12) {
        node["scale"] = json!(scale.to_array());
    }
}

/// The mounts of a copy, by node of the rig: the file's own nodes.
pub(super) fn in_file(rig: &Rig) -> HashMap<usize, Mount> {
    let mount = |node: &usize| Some((*node, (rig.nodes[*node].in_file?, rig.nodes[*node].world)));
    rig.anchors.iter().flatten().filter_map(mount).collect()
}

/// Adds to a document that has one empty scene the nodes that lead to bodies, and gives their mounts.
pub(super) fn copy_tree(root: &mut Value, rig: &Rig) -> Result<HashMap<usize, Mount>> {
    let mut is_needed = vec![false; rig.nodes.len()];
    rig.anchors.iter().flatten().for_each(|node| is_needed[*node] = true);
    for (index, node) in rig.nodes.iter().enumerate().rev() {
        node.parent.inspect(|parent| is_needed[*parent] |= is_needed[index]);
    }
    let mut mounts: HashMap<usize, Mount> = HashMap::new();
    for (index, node) in rig.nodes.iter().enumerate().filter(|(index, _)| is_needed[*index]) {
        let parent = node.parent.map(|parent| mounts[&parent]);
        let above = parent.map_or(DAffine3::IDENTITY, |(_, world)| world);
        // Any shear is lost here, and each body makes up for it.
        let local = Some(above.inverse() * node.world).filter(is_invertible).unwrap_or_default();
        let trs = Placement::Matrix(local).trs();
        let mut copy = node.name.as_deref().map_or(json!({}), |name| json!({"name": name}));
        place(&mut copy, trs);
        let nodes = array(root, "nodes")?;
        nodes.push(copy);
        let own = nodes.len() - 1;
        match parent {
            Some((parent, _)) => array(&mut nodes[parent], "children")?.push(json!(own)),
            None => array(&mut root["scenes"][0], "nodes")?.push(json!(own)),
        }
        mounts.insert(index, (own, above * trs.matrix()));
    }
    Ok(mounts)
}
