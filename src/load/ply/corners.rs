//! The faces of a PLY file, which may come before their vertices, and which vertices they use.

use anyhow::{Result, anyhow, bail, ensure};

use super::element::{Element, Role};
use crate::error::ErrorKind::Unsupported;
use crate::error::require;
use crate::model::{Mesh, Model, Triangulator, Vertices};
use crate::record::{Warning, WarningKind};
use crate::simd;
use crate::surface::Faces;

/// What ends a list. No vertex has this index.
pub(super) const END: u32 = u32::MAX;

pub(super) struct Corners {
    is_used: Vec<bool>,
    /// Whether anything but lines and points uses a vertex.
    has_faces: bool,
    /// If faces are wanted: all polygons, strips and lines, each followed by [`END`].
    lists: Option<[Vec<u32>; 3]>,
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
        Self {
            is_used: vec![false; vertices],
            has_faces: false,
            lists: wants_faces.then(Default::default),
        }
    }

    /// Takes `corners` that were [`checked`], with an [`END`] after each list.
    pub(super) fn add(&mut self, role: Role, corners: &[u32]) -> Result<()> {
        for corner in corners {
            if let Some(is_used) = self.is_used.get_mut(*corner as usize) {
                *is_used = true;
            }
        }
        self.has_faces |= !matches!(role, Role::Lines | Role::Grid)
            && corners.iter().any(|corner| *corner != END);
        let place = [Role::Polygons, Role::Strips, Role::Lines].iter().position(|it| *it == role);
        if let Some((lists, place)) = self.lists.as_mut().zip(place) {
            lists[place].try_reserve(corners.len())?;
            lists[place].extend(corners);
        }
        Ok(())
    }

    /// The model of the `vertices` that faces use, or if there are no faces, of all that are not NaN.
    pub(super) fn into_model(mut self, vertices: Vertices, elements: &[Element]) -> Result<Model> {
        let (mut faces, mut model) = (Faces::default(), Model::default());
        if let Some([polygons, strips, lines]) = self.lists.take() {
            let is_end = |corner: &u32| *corner == END;
            let mut triangulator = Triangulator::new(vertices.positions());
            polygons.split(is_end).for_each(|polygon| triangulator.add(polygon, &mut faces));
            strips.split(is_end).for_each(|strip| faces.add_strip(strip));
            lines.split(is_end).for_each(|line| faces.add_polyline(line));
            model.surface_faults.extend(triangulator.fault());
        }
        for Element { name, .. } in elements.iter().filter(|it| it.role == Role::Cells) {
            let message = format!("the faces of the element {name} are not known");
            model.surface_faults.push((Unsupported, message));
        }
        let kept = if self.has_faces {
            self.used(elements)?
        } else {
            self.samples(&vertices, &mut model.warnings)?
        };
        let mut mesh = Mesh { faces, ..Mesh::rigid(vertices) };
        if let Some(kept) = kept {
            // Checked here, while the vertices still have the file's numbers.
            let points = mesh.vertices.positions();
            if let Some(bad) = kept.iter().find(|at| !points.at(**at as usize).is_finite()) {
                bail!("vertex {bad} is NaN or infinite");
            }
            mesh = mesh.select(&kept)?;
        }
        model.draws = vec![model.add_mesh(mesh)];
        Ok(model)
    }

    /// The vertices that are used; `None` if all are.
    fn used(self, elements: &[Element]) -> Result<Option<Vec<u32>>> {
        if !self.is_used.contains(&false) {
            return Ok(None);
        }
        for element in elements {
            require!(
                !element.may_list_vertices(),
                Unsupported,
                "the element {} is not read, and may draw the vertices that no face uses",
                element.name
            );
        }
        Ok(Some((0..).zip(self.is_used).filter_map(|(index, is)| is.then_some(index)).collect()))
    }

    /// The points of a cloud, without those that a scanner wrote as NaN; `None` if all are finite.
    fn samples(self, vertices: &Vertices, warnings: &mut Vec<Warning>) -> Result<Option<Vec<u32>>> {
        let (points, count) = (vertices.positions(), vertices.len());
        if count == 0 || simd::bounds(points).is_some() {
            return Ok(None);
        }
        let counts = |at: &u32| self.is_used[*at as usize] || !points.at(*at as usize).is_nan();
        let kept: Vec<u32> = (0..u32::try_from(count)?).filter(counts).collect();
        ensure!(!kept.is_empty(), "each of the {count} points is NaN");
        if let missing @ 1.. = count - kept.len() {
            let message = format!("points that are NaN are left out: {missing} of {count}");
            warnings.push(WarningKind::MissingPoints.because(message));
        }
        Ok(Some(kept))
    }
}
