//! The faces of a PLY file, which may come before their vertices, and which vertices they use.

use anyhow::{Result, anyhow, bail};

use super::header::Role;
use crate::model::{Mesh, Triangulator, Vertices};
use crate::record::Warning;
use crate::surface::Faces;

/// What ends a list. No vertex has this index.
pub(super) const END: u32 = u32::MAX;

pub(super) struct Corners {
    is_used: Vec<bool>,
    /// If faces are wanted: all polygons and all strips, each followed by [`END`].
    lists: Option<[Vec<u32>; 2]>,
}

/// `index` as a corner among `count` vertices. In strips, -1 is [`END`].
#[inline(always)]
pub(super) fn checked(index: i64, count: usize, role: Role) -> Result<u32> {
    match u32::try_from(index) {
        Ok(index) if (index as usize) < count && index != END => Ok(index),
        _ if role == Role::Strips && (index == -1 || index == i64::from(END)) => Ok(END),
        _ => Err(anyhow!("index {index} is out of range: there are {count} vertices")),
    }
}

impl Corners {
    pub(super) fn new(vertices: usize, wants_faces: bool) -> Self {
        Self { is_used: vec![false; vertices], lists: wants_faces.then(Default::default) }
    }

    /// Takes `corners` that were [`checked`], with an [`END`] after each list.
    pub(super) fn add(&mut self, role: Role, corners: &[u32]) -> Result<()> {
        for corner in corners {
            if let Some(is_used) = self.is_used.get_mut(*corner as usize) {
                *is_used = true;
            }
        }
        if let Some(lists) = &mut self.lists {
            let list = &mut lists[usize::from(role == Role::Strips)];
            list.try_reserve(corners.len())?;
            list.extend(corners);
        }
        Ok(())
    }

    /// The mesh of those `vertices` that are used, or of all if none is.
    pub(super) fn into_mesh(self, vertices: Vertices, warnings: &mut Vec<Warning>) -> Result<Mesh> {
        let mut faces = Faces::default();
        if let Some([polygons, strips]) = self.lists {
            let mut triangulator = Triangulator::new(vertices.positions());
            polygons
                .split(|corner| *corner == END)
                .for_each(|polygon| triangulator.add(polygon, &mut faces));
            strips.split(|corner| *corner == END).for_each(|strip| faces.add_strip(strip));
            warnings.extend(triangulator.warning());
        }
        let mesh = Mesh { faces, ..Mesh::rigid(vertices) };
        if !self.is_used.contains(&true) || !self.is_used.contains(&false) {
            return Ok(mesh);
        }
        let used: Vec<u32> =
            (0..).zip(self.is_used).filter_map(|(index, is)| is.then_some(index)).collect();
        // Checked here, while the vertices still have the file's numbers.
        if let Some(bad) =
            used.iter().find(|at| !mesh.vertices.positions().at(**at as usize).is_finite())
        {
            bail!("vertex {bad} is NaN or infinite");
        }
        mesh.select(&used)
    }
}
