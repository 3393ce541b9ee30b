//! The hierarchy of transforms.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{Model, Name};

pub(crate) struct Node {
    pub(crate) name: Option<Name>,
    pub(crate) parent: Option<usize>,
    pub(crate) rest: Placement,
    /// Whether the loader split it off from its parent, with which it is one node of the file.
    pub(crate) is_helper: bool,
}

/// A node's transform, relative to its parent.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    Matrix(DAffine3),
    Trs(Trs),
}

impl Placement {
    /// A matrix loses any shear.
    pub(crate) fn trs(self) -> Trs {
        match self {
            Self::Trs(trs) => trs,
            Self::Matrix(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                if scale.is_finite() && rotation.is_finite() {
                    return Trs { translation, rotation, scale };
                }
                // A flattened axis leaves the rotation undefined.
                let axes = matrix.matrix3;
                let scale = DVec3::from([0, 1, 2].map(|axis| axes.col(axis).length()));
                let unit = |axis: usize| axes.col(axis).try_normalize();
                let rotation = match [0, 1, 2].map(unit) {
                    [Some(x), Some(y), None] => {
                        DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
                    }
                    [Some(x), None, Some(z)] => {
                        DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z))
                    }
                    [None, Some(y), Some(z)] => {
                        DQuat::from_mat3(&DMat3::from_cols(y.cross(z), y, z))
                    }
                    units => (DVec3::AXES.into_iter().zip(units))
                        .find_map(|(axis, unit)| Some(DQuat::from_rotation_arc(axis, unit?)))
                        .unwrap_or(DQuat::IDENTITY),
                };
                Trs { translation, rotation, scale }
            }
        }
    }

    pub(crate) fn matrix(self) -> DAffine3 {
        match self {
            Self::Matrix(matrix) => matrix,
            Self::Trs(trs) => trs.matrix(),
        }
    }
}

/// Scale, then rotation, then translation.
#[derive(Clone, Copy)]
pub(crate) struct Trs {
    pub(crate) translation: DVec3,
    /// Of any length: files round their quaternions, and some write zeros for no rotation.
    pub(crate) rotation: DQuat,
    pub(crate) scale: DVec3,
}

impl Trs {
    pub(crate) fn matrix(self) -> DAffine3 {
        let length = self.rotation.length();
        let rotation = if length == 0.0 { DQuat::IDENTITY } else { self.rotation / length };
        DAffine3::from_scale_rotation_translation(self.scale, rotation, self.translation)
    }
}

impl Model {
    /// The node that stands for the same node of the file as `node`, and is no helper.
    pub(crate) fn owner(&self, node: usize) -> usize {
        let parent = self.nodes[node].parent.filter(|_| self.nodes[node].is_helper);
        parent.map_or(node, |parent| self.owner(parent))
    }

    /// For each node, whether it or a node below it carries a mesh or has weight in a vertex.
    pub(crate) fn moving_nodes(&self) -> Vec<bool> {
        let mut moves = vec![false; self.nodes.len()];
        let mut seen = std::collections::HashSet::new();
        for draw in &self.draws {
            draw.node.inspect(|node| moves[*node] = true);
            if let Some(skin) = draw.skin.filter(|skin| seen.insert((*skin, draw.meshes.clone()))) {
                let influences =
                    self.meshes[draw.meshes.clone()].iter().flat_map(|mesh| &mesh.influences);
                for joint in influences.flat_map(|all| all.joints()) {
                    moves[self.skins[skin][joint].0] = true;
                }
            }
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            node.parent.inspect(|parent| moves[*parent] |= moves[index]);
        }
        moves
    }

    /// Each node's transform to the world, at rest.
    pub(crate) fn rest_worlds(&self) -> Vec<DAffine3> {
        let mut worlds: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let local = node.rest.matrix();
            worlds.push(node.parent.map_or(local, |parent| worlds[parent] * local));
        }
        worlds
    }
}
