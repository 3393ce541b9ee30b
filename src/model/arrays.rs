//! Models from geometry that a program already holds.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Draw, Mesh, Model, Triangulator, Vertices, shared};
use crate::error::{Error, require};
use crate::positions::Positions;
use crate::surface::Faces;

impl Model {
    /// A model of one mesh, with its faces. Every vertex counts, and neither array is copied.
    ///
    /// # Errors
    /// If there are no vertices, or an index names none.
    pub fn from_triangles(
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, Error> {
        let mut model = Self::with_faces();
        let faces = Faces { triangles, ..Faces::default() };
        let checked = check_indices(faces.corners(), vertices.len());
        let draw = model.add_mesh(Mesh { faces, ..Mesh::rigid(vertices) });
        model.draws.push(draw);
        model.finish(checked)
    }

    /// A model of the meshes that [`tobj`] loaded, each a part, with their faces. Positions are not
    /// copied. To keep the meshes, fit [`Positions::from`] each one instead.
    ///
    /// # Errors
    /// If there are no vertices, or an index names none.
    pub fn from_tobj(meshes: Vec<tobj::Model>) -> Result<Self, Error> {
        let mut model = Self { parts: Some(Vec::new()), ..Self::with_faces() };
        let added = meshes.into_iter().enumerate().try_for_each(|(index, mesh)| {
            model.add_tobj(mesh).with_context(|| format!("mesh {index}"))
        });
        model.finish(added)
    }

    fn with_faces() -> Self {
        Self { face_limit: usize::MAX, max_skin_weights: usize::MAX, ..Self::default() }
    }

    fn add_tobj(&mut self, tobj::Model { mesh, name }: tobj::Model) -> Result<()> {
        let vertices = Vertices::packed(shared(mesh.positions));
        check_indices(mesh.indices.iter().copied(), vertices.len())?;
        let (mut faces, mut triangulator) =
            (Faces::default(), Triangulator::new(vertices.positions()));
        // Without arities, all faces are triangles.
        let mut arities = mesh.face_arities.iter().map(|corners| *corners as usize);
        let mut rest = &mesh.indices[..];
        while !rest.is_empty() {
            let polygon = rest.split_off(..arities.next().unwrap_or(3));
            triangulator.add(polygon.context("its indices end within a face")?, &mut faces);
        }
        self.surface_faults.extend(triangulator.fault());
        if vertices.len() > 0 {
            let draw: Draw = self.add_mesh(Mesh { faces, ..Mesh::rigid(vertices) });
            self.add_part(Some(name.into()), [draw]);
        }
        Ok(())
    }

    fn finish(self, checked: Result<()>) -> Result<Self, Error> {
        let finished = checked.and_then(|()| self.ensure_geometry());
        finished.map(|()| self).map_err(|cause| Error::new(Path::new(""), &cause))
    }

    pub(crate) fn ensure_geometry(&self) -> Result<()> {
        let count = self.vertex_count(&self.draws);
        require!(count > 0, NoGeometry, "no geometry: the model has no vertices");
        Ok(())
    }
}

fn check_indices(mut indices: impl Iterator<Item = u32>, count: usize) -> Result<()> {
    indices.try_for_each(|index| {
        ensure!(
            (index as usize) < count,
            "index {index} is out of range: there are {count} vertices"
        );
        Ok(())
    })
}

/// Views the positions of a mesh that [`tobj`] loaded, without a copy.
impl<'a> From<&'a tobj::Mesh> for Positions<'a> {
    fn from(mesh: &'a tobj::Mesh) -> Self {
        Self::from_slice(mesh.positions.as_chunks().0)
    }
}
