//! STL, binary and text. Both are streamed, and each distinct position is kept once.

mod binary;
mod nesting;
mod repair;
mod size;
mod text;

use anyhow::{Result, ensure};

use super::head::Head;
use super::{Files, LoadOptions};
use crate::model::{Mesh, Model, Name, Part, Subset, SurfaceFault, Triangulator, Welder};
use crate::positions::Positions;
use crate::record::Warning;
use crate::surface::Faces;

/// A binary file may start with `solid` too, and a text without it.
pub(super) fn recognises(head: &Head, _is_named: bool) -> bool {
    let first = head.start().split(|byte| *byte <= b' ').next().unwrap_or_default();
    let has_line_end = !head.is_text
        && size::declared(&head.bytes) > Some(0)
        && matches!(size::spare(&head.bytes, head.size), Some(1 | 2));
    size::has_exact_size(head) || has_line_end || super::text::is_among("solid facet", first)
}

pub(super) fn admits(head: &Head) -> Result<()> {
    let is_solid = head.start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"solid"));
    ensure!(!head.is_text || is_solid, "not STL: the text does not start with 'solid'");
    Ok(())
}

pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let (file, head) = (files.model(), Head::of(files.model())?);
    let mut solids =
        Solids { wants_faces: options.faces, wants_parts: options.parts, ..Solids::default() };
    // The count of a binary file has a zero in it, even if its header is all text.
    let has_count = head.text.get(80..84).is_some_and(|count| count[0] > 0 && count[3] == 0);
    if head.is_text && !has_count && !size::has_exact_size(&head) {
        text::read(file, options.name_encoding.in_file(&head.bytes), &mut solids)?;
    } else {
        binary::read(file, &mut solids)?;
    }
    Ok(solids.finish())
}

/// What has been read so far.
#[derive(Default)]
struct Solids {
    wants_faces: bool,
    wants_parts: bool,
    welder: Welder,
    faces: Faces,
    /// The vertices of the facet in hand.
    facet: Vec<u32>,
    /// The solids of a text, if parts are wanted.
    parts: Vec<(Option<Name>, Subset)>,
    names: Vec<Name>,
    warnings: Vec<Warning>,
    surface_faults: Vec<SurfaceFault>,
}

impl Solids {
    fn begin(&mut self, name: Option<Name>) {
        self.names.extend(name.clone());
        if self.wants_parts {
            let faces = vec![self.faces.counts()..self.faces.counts()];
            self.parts.push((name, Subset { faces, ..Subset::default() }));
        }
    }

    #[inline(always)]
    fn add_corner(&mut self, vertex: u32) {
        if self.wants_faces || self.wants_parts {
            self.facet.push(vertex);
        }
    }

    #[inline(always)]
    fn end_facet(&mut self) {
        if self.facet.is_empty() {
            return;
        } else if self.wants_faces && self.facet.len() <= 3 {
            self.faces.add_fan(&self.facet);
        } else if self.wants_faces {
            let mut triangulator = Triangulator::new(Positions::from_slice(self.welder.points()));
            triangulator.add(&self.facet, &mut self.faces);
            self.surface_faults.extend(triangulator.fault());
        }
        if let Some((_, subset)) = self.parts.last_mut() {
            subset.vertices.extend(&self.facet);
            subset.faces[0].end = self.faces.counts();
        }
        self.facet.clear();
    }

    fn finish(mut self) -> Model {
        let mut model =
            Model::of_mesh(Mesh { faces: self.faces, ..Mesh::rigid(self.welder.into_points()) });
        self.parts.retain(|(_, subset)| !subset.vertices.is_empty());
        let part = |(name, mut subset): (Option<Name>, Subset)| {
            subset.vertices.sort_unstable();
            subset.vertices.dedup();
            Part { name, draws: 0..1, subset: Some(subset) }
        };
        let mut parts: Vec<Part> = self.parts.into_iter().map(part).collect();
        parts.extend(parts.is_empty().then_some(Part { name: None, draws: 0..1, subset: None }));
        model.parts = self.wants_parts.then_some(parts);
        Model {
            group_names: self.names,
            warnings: self.warnings,
            surface_faults: self.surface_faults,
            ..model
        }
    }
}
