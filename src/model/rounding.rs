//! How far rounding to `f32` may have moved a model's vertices from where its file puts them.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3};

use super::{Draw, Model};
use crate::shape::Aabb;

impl Model {
    /// A bound on that distance for `draws`, whose posed vertices lie in `aabb`.
    pub(crate) fn rounding(&self, draws: &[Draw], worlds: &[DAffine3], aabb: Aabb) -> f64 {
        let in_world = half_step(aabb).length();
        let is_moved = |draw: &&Draw| {
            draw.node.is_some_and(|node| worlds[node] != DAffine3::IDENTITY)
                || draw.instances.is_some()
                || draw.skin.is_some()
                || !draw.weights.is_empty()
        };
        let mut moved = draws.iter().filter(is_moved).peekable();
        if moved.peek().is_none() || !self.is_rounded {
            return if moved.peek().is_some() || self.is_rounded { in_world } else { 0.0 };
        }
        // A mesh can be stored far from its origin, and be brought back by its node.
        let mut steps = HashMap::new();
        let mut in_meshes: f64 = 0.0;
        for draw in moved {
            let step = *steps.entry(draw.meshes.clone()).or_insert_with(|| {
                let meshes = self.meshes[draw.meshes.clone()].iter();
                let boxes = meshes.filter_map(|mesh| Aabb::fit(mesh.vertices.positions()).ok());
                boxes.map(half_step).fold(DVec3::ZERO, DVec3::max)
            });
            let joints = draw.skin.iter().flat_map(|skin| &self.skins[*skin]);
            let joints = joints.map(|(node, bind)| worlds[*node] * *bind);
            for transform in joints.chain(draw.node.map(|node| worlds[node])) {
                in_meshes = in_meshes.max((transform.matrix3.abs() * step).length());
            }
        }
        in_meshes + in_world
    }
}

/// For each axis, the most that rounding to `f32` moves a coordinate within `aabb`.
pub(crate) fn half_step(aabb: Aabb) -> DVec3 {
    let reach: Vec3 = aabb.min.abs().max(aabb.max.abs()).min(Vec3::MAX * 0.5);
    (reach.map(f32::next_up) - reach).as_dvec3() * 0.5
}
