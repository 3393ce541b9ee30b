//! `Mesh` and `PatchMesh` objects, and the copies of vertices that their normals cause.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::objects::{Label, Mesh, Polygons};
use super::parser::{Child, Parser};
use super::tokens::Tokens;
use crate::error::require;
use crate::record::WarningKind;

impl<'a, T: Tokens<'a>> Parser<T> {
    pub(super) fn mesh(&mut self, label: Label) -> Result<Mesh> {
        let vertices = self.vectors("vertices", true)?;
        let polygons = self.faces(vertices.len())?;
        self.rest_of_mesh(label, vertices, polygons)
    }

    /// Its control points, in whose convex hull Bézier and B-spline patches lie.
    pub(super) fn patch_mesh(&mut self, label: Label, has_type: bool) -> Result<Mesh> {
        if has_type {
            const N_PATCH: u32 = 3;
            const B_SPLINE: u32 = 1;
            let (kind, _degree) = (self.tokens.integer()?, self.tokens.integer()?);
            let basis = self.tokens.integer()?;
            require!(
                kind < N_PATCH && basis <= B_SPLINE,
                Unsupported,
                "N-patches and Catmull-Rom patches reach beyond their control points, and are not read"
            );
        }
        let vertices = self.vectors("control points", true)?;
        self.faces(vertices.len())?;
        let no_polygons = Polygons { sizes: Vec::new(), corners: Vec::new() };
        Ok(Mesh { is_patch: true, ..self.rest_of_mesh(label, vertices, no_polygons)? })
    }

    /// Reads the objects inside a mesh.
    fn rest_of_mesh(
        &mut self,
        label: Label,
        vertices: Vec<[f32; 3]>,
        polygons: Polygons,
    ) -> Result<Mesh> {
        self.end_of_numbers("its counts of vertices and faces say")?;
        let mut mesh = Mesh {
            label,
            vertices,
            polygons,
            bones: Vec::new(),
            copies: Vec::new(),
            is_patch: false,
        };
        while let Some(child) = self.child(false)? {
            let (kind, label) = match child {
                Child::Object(kind, label) => (kind, label),
                Child::Reference(label) => {
                    self.mesh_references.references.push(label);
                    continue;
                }
            };
            self.mesh_references.offer(&kind, &label);
            match &kind[..] {
                b"meshnormals" => match self.copies(mesh.vertices.len(), &mesh.polygons) {
                    Ok(copies) => mesh.copies = copies,
                    // Bad normals move no vertex, so the model is still worth measuring.
                    Err(fault) => self.warn(WarningKind::Normals, format_args!("normals are ignored, so the vertex count and mean may not be D3DX's: {fault}")),
                },
                b"skinweights" => self.add_bone(&mut mesh).context("SkinWeights")?,
                // Only a lost brace puts these here, and skipping them would lose geometry.
                b"mesh" | b"patchmesh" | b"patchmesh9" | b"frame" => bail!("it is not closed before the next mesh or frame"),
                _ => {}
            }
            self.skip_body()?;
        }
        Ok(mesh)
    }

    fn add_bone(&mut self, mesh: &mut Mesh) -> Result<()> {
        let start = self.tokens.clone();
        match self.bone(mesh.vertices.len()) {
            Ok(bone) => mesh.bones.push(bone),
            Err(fault) if self.wants_bones => return Err(fault),
            Err(_) => self.tokens = start,
        }
        Ok(())
    }

    fn vectors(&mut self, what: &str, must_be_finite: bool) -> Result<Vec<[f32; 3]>> {
        let count = self.count(3, what)?;
        let mut vectors = Vec::new();
        vectors.try_reserve_exact(count)?;
        for index in 0..count {
            let vector = [self.tokens.float()?, self.tokens.float()?, self.tokens.float()?];
            let is_finite = || vector.iter().all(|number| number.is_finite());
            ensure!(!must_be_finite || is_finite(), "vertex {index} is NaN or infinite");
            vectors.push(vector);
        }
        Ok(vectors)
    }

    fn faces(&mut self, vertices: usize) -> Result<Polygons> {
        let count = self.count(1, "faces")?;
        let mut faces = Polygons { sizes: Vec::new(), corners: Vec::new() };
        faces.sizes.try_reserve_exact(count)?;
        faces.corners.try_reserve(self.tokens.room().min(count * 3))?;
        for _ in 0..count {
            let size = self.tokens.integer()?;
            faces.sizes.push(size);
            faces.corners.try_reserve(self.tokens.room().min(size as usize))?;
            for _ in 0..size {
                faces.corners.push(self.index(vertices)?);
            }
        }
        Ok(faces)
    }

    #[inline(always)]
    pub(super) fn index(&mut self, count: usize) -> Result<u32> {
        let index = self.tokens.integer()?;
        ensure!((index as usize) < count, "index {index} is out of range: there are {count}");
        Ok(index)
    }

    /// Reads normals. Walking the corners in order, a vertex gains a copy for each further normal
    /// that it is used with. Normals compare as floats: -0 equals 0, and a NaN equals nothing.
    fn copies(&mut self, vertices: usize, faces: &Polygons) -> Result<Vec<u32>> {
        const UNUSED: u32 = u32::MAX;
        let normals = self.vectors("normals", false)?;
        let (has, needs) = (self.tokens.integer()? as usize, faces.sizes.len());
        ensure!(has == needs, "they have {has} faces, but the mesh has {needs}");
        let mut first_normals = vec![UNUSED; vertices];
        let mut further: HashSet<(u32, [u32; 3])> = HashSet::new();
        let mut copies = Vec::new();
        for corners in faces.iter() {
            ensure!(
                self.tokens.integer()? as usize == corners.len(),
                "a face has other corners than in the mesh"
            );
            for &vertex in corners {
                let index = self.index(normals.len())?;
                let (first, normal) =
                    (&mut first_normals[vertex as usize], normals[index as usize]);
                if *first == UNUSED {
                    *first = index;
                } else if normal != normals[*first as usize]
                    && (normal.iter().any(|number| number.is_nan())
                        || further.insert((vertex, normal.map(|number| (number + 0.0).to_bits()))))
                {
                    copies.push(vertex);
                }
            }
        }
        Ok(copies)
    }
}
