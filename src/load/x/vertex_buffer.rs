//! The vertex buffer that `D3DXLoadMeshFromX` builds, in its own `f32` steps so that the `d3dx`
//! method gives a game's very numbers.

use anyhow::Result;
use glam::{Mat4, Vec3};

use super::objects::{self, Objects};
use super::place::{Placed, product};
use crate::load::{LoadOptions, limits, text};
use crate::model::{Faces, Mesh, Model, Vertices};

pub(super) fn build(
    objects: &Objects,
    placed: &[Placed],
    file_size: usize,
    options: &LoadOptions,
) -> Result<Model> {
    let size = |placed: &Placed| objects.meshes[placed.mesh].buffer_len();
    limits::check_vertices(placed.iter().map(size).sum(), file_size)?;
    let mut model =
        Model { warnings: objects.warnings.clone(), is_left_handed: true, ..Model::default() };
    let mut faces_so_far = 0;
    for placed in placed.iter().filter(|placed| size(placed) > 0) {
        let mesh = &objects.meshes[placed.mesh];
        // Exporters often name the frame and leave its mesh nameless.
        let frame = placed.frame.map(|frame| &objects.frames[frame].label);
        let name =
            [Some(&mesh.label), frame].into_iter().flatten().find(|label| !label.name.is_empty());
        let name = name.map(|label| text::name(&label.name));
        let faces = if options.faces && faces_so_far < limits::DRAWN {
            mesh.faces()
        } else {
            Faces::default()
        };
        faces_so_far += faces.len();
        let draw = model.add_mesh(name, Mesh { faces, ..Mesh::rigid(mesh.buffer(&placed.world)?) });
        model.draws.push(draw);
    }
    model.parts = options.parts.then(|| model.draws.clone());
    Ok(model)
}

impl objects::Mesh {
    /// Vertices that no face uses count all the same, so they are drawn as points.
    fn faces(&self) -> Faces {
        let mut faces = Faces::default();
        self.polygons.iter().for_each(|corners| faces.add_polygon(corners));
        let mut is_used = vec![false; self.vertices.len()];
        self.polygons.corners.iter().for_each(|vertex| is_used[*vertex as usize] = true);
        faces
            .points
            .extend((0..).zip(is_used).filter(|(_, is_used)| !is_used).map(|(vertex, _)| vertex));
        faces
    }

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
