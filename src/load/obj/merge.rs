//! Joins scanned chunks in file order, and decides which vertices count.

use std::ops::ControlFlow;

use anyhow::{Result, bail, ensure};

use super::scan::{FreeForm, Heading, Remark, Scanned};
use super::{faces, parts};
use crate::error::ErrorKind::Unsupported;
use crate::load::{Blob, LoadOptions, commas};
use crate::model::{Mesh, Model, Name, SurfaceFault};
use crate::record::WarningKind;

/// The bytes in the shortest `v` statement.
const SHORTEST_VERTEX: usize = "v 0 0 0".len();

#[derive(Default)]
pub(super) struct Merger {
    /// No valid index exceeds this, so none makes `used` grow beyond the size of the file.
    most_vertices: usize,
    wants_parts: bool,
    wants_faces: bool,
    /// Everything so far, as if it had been one chunk. Corners are kept only when they are needed.
    whole: Scanned,
    has_elements: bool,
    used: Vec<bool>,
    names: Vec<Name>,
}

impl Merger {
    pub(super) fn new(file_size: usize, options: &LoadOptions) -> Self {
        let most_vertices = file_size / SHORTEST_VERTEX;
        Self {
            most_vertices,
            wants_parts: options.parts,
            wants_faces: options.faces,
            ..Self::default()
        }
    }

    /// Takes the next chunk, and breaks once the file is known to be bad.
    pub(super) fn add(&mut self, chunk: Scanned) -> ControlFlow<()> {
        self.append(chunk);
        if self.whole.error.is_none() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn append(&mut self, mut chunk: Scanned) {
        let whole = &mut self.whole;
        let (lines, vertices, corners) = (whole.lines, whole.vertices.len(), whole.corners.len());
        let in_file = |(line, message): Remark| (lines + line, message);
        if chunk.furthest_back.0 > vertices {
            let message = "a negative index is out of range: it reaches before the first vertex";
            chunk.error = Some((chunk.furthest_back.1, message.to_owned()));
        }
        if chunk.error.is_some() {
            whole.error = chunk.error.map(in_file);
            return;
        }
        whole.lines += chunk.lines;
        whole.vertices.extend(chunk.vertices);
        if chunk.highest.0 > whole.highest.0 {
            whole.highest = (chunk.highest.0, lines + chunk.highest.1);
        }
        let bad = chunk.bad_vertices.into_iter();
        whole.bad_vertices.extend(bad.map(|(index, remark)| (vertices + index, in_file(remark))));
        whole.unknown = whole.unknown.take().or(chunk.unknown.map(in_file));
        whole.undecoded = whole.undecoded.take().or(chunk.undecoded);
        whole.saw_comma |= chunk.saw_comma;
        whole.free_form.append(chunk.free_form, lines);

        for corner in chunk.relative {
            chunk.corners[corner] = chunk.corners[corner].wrapping_add(vertices as u32);
        }
        self.has_elements |= !chunk.corners.is_empty();
        // A face may name a vertex that is yet to come.
        let known = whole.vertices.len().max((whole.highest.0 as usize).min(self.most_vertices));
        self.used.resize(known, false);
        for corner in &chunk.corners {
            if let Some(used) = self.used.get_mut(*corner as usize) {
                *used = true;
            }
        }
        self.names.extend(chunk.headings.iter().map(|heading| Name::from(&*heading.name)));
        if self.wants_parts || self.wants_faces {
            let runs = whole.runs.len();
            whole.runs.extend(chunk.runs);
            whole.corners.extend(chunk.corners);
            whole.headings.extend(chunk.headings.into_iter().map(|heading| Heading {
                vertices: vertices + heading.vertices,
                corners: corners + heading.corners,
                runs: runs + heading.runs,
                ..heading
            }));
        }
    }

    pub(super) fn finish(self, file: &Blob) -> Result<Model> {
        let Self { mut whole, has_elements, used, names, .. } = self;
        let count = whole.vertices.len();
        if let Some((line, message)) = &whole.error {
            bail!("line {}: {message}", line + 1);
        }
        if let (index, line) = whole.highest
            && index as usize > count
        {
            bail!("line {}: index {index} is out of range: there are {count} vertices", line + 1);
        }
        let counts = |vertex: usize| !has_elements || used[vertex];
        if let Some((_, (line, fault))) = whole.bad_vertices.iter().find(|bad| counts(bad.0)) {
            bail!("line {}: {fault}", line + 1);
        }

        let mut surface_faults = Vec::from_iter(whole.free_form.check()?);
        let mut warnings = Vec::from_iter(whole.undecoded.take());
        if whole.saw_comma {
            warnings.push(commas::check(file, "v vt vn")?);
        }
        if let Some((line, message)) = &whole.unknown {
            // Unknown statements without vertices suggest that this is not OBJ, so it must not pass as
            // empty.
            ensure!(count > 0, "line {}: {message}, and there are no vertices", line + 1);
            let message = format!("line {}: {message}, and is skipped", line + 1);
            warnings.push(WarningKind::UnknownStatement.because(message));
        }
        if has_elements && used.contains(&false) {
            if !whole.corners.is_empty() {
                let places = used
                    .iter()
                    .scan(0, |next, used| Some(std::mem::replace(next, *next + u32::from(*used))));
                let places: Vec<u32> = places.collect();
                whole.corners.iter_mut().for_each(|corner| *corner = places[*corner as usize]);
            }
            let mut used = used.iter();
            whole.vertices.retain(|_| used.next() == Some(&true));
        }
        let (faces, mut face_ends) = faces::build(&whole, &mut surface_faults);
        face_ends.push(faces.counts());
        let parts = self.wants_parts.then(|| parts::split(&whole, &face_ends));
        Ok(Model {
            parts,
            warnings,
            surface_faults,
            group_names: names,
            ..Model::of_mesh(Mesh { faces, ..Mesh::rigid(whole.vertices) })
        })
    }
}

impl FreeForm {
    /// Merges in the state of a chunk that starts after so many `lines`.
    fn append(&mut self, chunk: Self, lines: usize) {
        self.first = self.first.or(chunk.first.map(|line| lines + line));
        self.unbounded = self.unbounded.take().or(chunk.unbounded);
        self.is_rational |= chunk.is_rational;
        self.has_negative_weight |= chunk.has_negative_weight;
    }

    /// Fails unless the control points bound what is drawn. Even then they are not its surface.
    fn check(&self) -> Result<Option<SurfaceFault>> {
        let Some(line) = self.first else { return Ok(None) };
        let message = |cause: &str| {
            format!("line {}: free-form curves and surfaces {cause}; export polygons", line + 1)
        };
        let unbounded = match &self.unbounded {
            Some(basis) => format!("of the type {basis}"),
            None if self.is_rational && self.has_negative_weight => "with negative weights".into(),
            None => return Ok(Some((Unsupported, message("have no faces")))),
        };
        Err(Unsupported.because(message(&format!("{unbounded} can leave their control points"))))
    }
}
