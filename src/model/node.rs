//! The hierarchy of transforms.

use glam::{DAffine3, DQuat, DVec3};

use super::Model;

pub(crate) struct Node {
    pub(crate) parent: Option<usize>,
    pub(crate) rest: Placement,
}

/// A node's transform, relative to its parent.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    Matrix(DAffine3),
    Trs(Trs),
}

impl Placement {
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
