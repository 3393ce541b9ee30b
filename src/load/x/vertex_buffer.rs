//! The vertex buffer that `D3DXLoadMeshFromX` builds, in its own `f32` steps so that the `d3dx`
//! method gives a game's very numbers.

use anyhow::Result;
use glam::{Mat4, Vec3};

use super::objects::{self, Objects};
use super::place::{Placed, product};
use crate::load::{LoadOptions, limits, text};
use crate::model::{Mesh, Model, Vertices};

pub(super) fn build(
    objects: &Objects,
    placed: &[Placed],
    file_size: usize,
    options: &LoadOptions,
) -> Result<Model> {
    let size = |placed: &Placed| objects.meshes[placed.mesh].buffer_len();
    limits::check_vertices(placed.iter().map(size).sum(), file_size)?;
    let mut model = Model { warnings: objects.warnings.clone(), ..Model::default() };
    for placed in placed.iter().filter(|placed| size(placed) > 0) {
        let mesh = &objects.meshes[placed.mesh];
        // Exporters often name the frame and leave its mesh nameless.
        let frame = placed.frame.map(|frame| &objects.frames[frame].label);
        let name =
            [Some(&mesh.label), frame].into_iter().flatten().find(|label| !label.name.is_empty());
        let name = name.map(|label| text::name(&label.name));
        let draw = model.add_mesh(name, Mesh::rigid(mesh.buffer(&placed.world)?));
        model.draws.push(draw);
    }
    model.parts = options.parts.then(|| model.draws.clone());
    Ok(model)
}

impl objects::Mesh {
    fn buffer_len(&self) -> usize {
        self.vertices.len() + self.copies.len()
    }

    /// The listed vertices, used or not, and then the copies, as `D3DXVec3TransformCoord` places them.
    fn buffer(&self, world: &Mat4) -> Result<Vertices> {
        let copies = self.copies.iter().map(|vertex| &self.vertices[*vertex as usize]);
        Vertices::filled(self.buffer_len(), |buffer| {
            for (slot, vertex) in buffer.iter_mut().zip(self.vertices.iter().chain(copies)) {
                let placed = product(world, Vec3::from(*vertex).extend(1.0));
                *slot = (placed / placed.w).truncate().to_array();
            }
        })
    }
}
