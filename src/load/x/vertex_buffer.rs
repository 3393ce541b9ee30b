//! The vertex buffer that `D3DXLoadMeshFromX` builds, in its own `f32` steps so that the `d3dx`
//! method gives a game's very numbers.

use anyhow::Result;
use glam::Vec3;

use super::objects::Objects;
use super::place::{Placed, product};
use crate::load::limits;
use crate::model::{D3dxRest, Vertices};

/// For each mesh: its listed vertices, used or not, and then the copies, as
/// `D3DXVec3TransformCoord` places them.
pub(super) fn build(objects: &Objects, placed: &[Placed], file_size: usize) -> Result<D3dxRest> {
    let (mut starts, mut count) = (vec![0], 0);
    for mesh in placed.iter().map(|placed| &objects.meshes[placed.mesh]) {
        count += mesh.vertices.len() + mesh.copies.len();
        starts.push(count);
    }
    limits::check_vertices(count, file_size)?;
    let vertices = Vertices::filled(count, |buffer| {
        for (Placed { mesh, world, .. }, start) in placed.iter().zip(&starts) {
            let mesh = &objects.meshes[*mesh];
            let copies = mesh.copies.iter().map(|vertex| &mesh.vertices[*vertex as usize]);
            for (slot, vertex) in
                buffer[*start..].iter_mut().zip(mesh.vertices.iter().chain(copies))
            {
                let placed = product(world, Vec3::from(*vertex).extend(1.0));
                *slot = (placed / placed.w).truncate().to_array();
            }
        }
    })?;
    Ok(D3dxRest { vertices, starts })
}
