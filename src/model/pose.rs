//! Puts vertices in the world: morphs, then skins or nodes. All in `f64`, rounded once at the end.

use anyhow::Result;
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::dual_quaternion::DualJoint;
use super::{Draw, Mesh, Model, Vertices};
use crate::positions::Positions;
use crate::simd::SPAN;

impl Model {
    /// The vertices of `draws`, with the nodes at `worlds`.
    pub(crate) fn pose(&self, draws: &[Draw], worlds: &[DAffine3]) -> Result<Vertices> {
        if let [draw] = draws
            && let [mesh] = &self.meshes[draw.meshes.clone()]
            && draw.node.is_none_or(|node| worlds[node] == DAffine3::IDENTITY)
            && draw.instances.is_none()
            && mesh.morphs.iter().all(|(target, _)| draw.weight(*target) == 0.0)
            && mesh.influences.is_none()
        {
            return Ok(mesh.vertices.slice(0..mesh.len()));
        }
        Vertices::filled(self.vertex_count(draws), |mut rest| {
            for draw in draws {
                let size = self.vertex_count(std::slice::from_ref(draw));
                let posed = rest.split_off_mut(..size).expect("the draws were counted");
                if size > 0 {
                    self.pose_draw(draw, worlds, posed);
                }
            }
        })
    }

    fn pose_draw(&self, draw: &Draw, worlds: &[DAffine3], posed: &mut [[f32; 3]]) {
        let world = draw.node.map_or(DAffine3::IDENTITY, |node| worlds[node]);
        let skin = draw.skin.iter().flat_map(|skin| &self.skins[*skin]);
        let joints: Vec<DAffine3> = skin.map(|(node, bind)| worlds[*node] * *bind).collect();
        let pose_copy = |(copy, mut rest): (usize, &mut [[f32; 3]])| {
            let world = draw.instances.as_ref().map_or(world, |instances| world * instances[copy]);
            for mesh in &self.meshes[draw.meshes.clone()] {
                let posed = rest.split_off_mut(..mesh.len()).expect("meshes were counted");
                let weights = mesh.weights(draw);
                let transform =
                    |joint: Option<u32>| joint.map_or(&world, |joint| &joints[joint as usize]);
                let points = mesh.vertices.positions();
                let is_rigid = mesh.influences.is_none() && weights.iter().all(|it| *it == 0.0);
                let duals: Option<Vec<_>> =
                    mesh.is_dual().then(|| joints.iter().map(DualJoint::new).collect());
                for_chunks(posed, SPAN, |(span, posed)| {
                    // Most meshes are, and this loop is several times faster.
                    if is_rigid {
                        let points = points.slice(span * SPAN..points.len());
                        for (slot, point) in posed.iter_mut().zip(points.iter()) {
                            *slot = world.transform_point3(point.as_dvec3()).as_vec3().to_array();
                        }
                        return;
                    } else if let Some(duals) = &duals {
                        for (vertex, slot) in (span * SPAN..).zip(posed) {
                            let point = mesh.morph(points, vertex, &weights);
                            let linear = mesh.skin(vertex, point, transform);
                            *slot =
                                mesh.skin_dual(vertex, point, linear, duals).as_vec3().to_array();
                        }
                        return;
                    }
                    for (vertex, slot) in (span * SPAN..).zip(posed) {
                        *slot = mesh
                            .skin(vertex, mesh.morph(points, vertex, &weights), transform)
                            .as_vec3()
                            .to_array();
                    }
                });
            }
        };
        for_chunks(posed, posed.len() / draw.copies(), pose_copy);
    }
}

/// Calls `each` with every chunk and its number, on other threads too if there is enough to do.
fn for_chunks(
    posed: &mut [[f32; 3]],
    size: usize,
    each: impl Fn((usize, &mut [[f32; 3]])) + Sync + Send,
) {
    if posed.len() >= 4 * SPAN {
        posed.par_chunks_mut(size).enumerate().for_each(each);
    } else {
        posed.chunks_mut(size).enumerate().for_each(each);
    }
}

impl Mesh {
    /// The weight that `draw` gives each of the morphs.
    pub(crate) fn weights(&self, draw: &Draw) -> Vec<f64> {
        self.morphs.iter().map(|(target, _)| draw.weight(*target)).collect()
    }

    /// Where `vertex` of `points`, which are this mesh's own, lies with `weights` for its morphs.
    #[inline]
    pub(crate) fn morph(&self, points: Positions<'_>, vertex: usize, weights: &[f64]) -> DVec3 {
        let mut point = points.at(vertex).as_dvec3();
        for ((_, offsets), weight) in
            self.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            point += offsets.positions().at(vertex).as_dvec3() * *weight;
        }
        point
    }

    /// Where `vertex` lies in the world, if morphs have put it at `point`.
    /// `transform` gives that of a joint, or for `None` that of the mesh's node.
    #[inline]
    pub(crate) fn skin<'a>(
        &self,
        vertex: usize,
        point: DVec3,
        transform: impl Fn(Option<u32>) -> &'a DAffine3,
    ) -> DVec3 {
        match self.influences_of(vertex) {
            [] => transform(None).transform_point3(point),
            influences => influences
                .iter()
                .map(|by| transform(Some(by.joint)).transform_point3(point) * by.weight)
                .sum(),
        }
    }
}
