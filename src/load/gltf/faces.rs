//! What a primitive draws.

use gltf::json::mesh::Mode;
use gltf::json::validation::Checked::{self, Invalid, Valid};

use crate::surface::Faces;

/// About how many faces [`build`] makes of so many `corners`.
pub(super) fn count(mode: Checked<Mode>, corners: usize) -> usize {
    match mode {
        Valid(Mode::Triangles) => corners.div_ceil(3),
        Valid(Mode::Lines) => corners.div_ceil(2),
        _ => corners,
    }
}

/// `indices` name `count` vertices. One that is out of range restarts a strip.
pub(super) fn build(mode: Checked<Mode>, indices: &[u32], count: usize) -> Faces {
    let mut faces = Faces::default();
    for run in indices.split(|index| *index as usize >= count) {
        match mode {
            Valid(Mode::Triangles) => {
                let (triangles, rest) = run.as_chunks();
                faces.triangles.extend_from_slice(triangles);
                faces.add_polyline(rest);
            }
            Valid(Mode::TriangleStrip) => faces.add_strip(run),
            Valid(Mode::TriangleFan) => faces.add_fan(run),
            Valid(Mode::Lines) => run.chunks(2).for_each(|ends| faces.add_polyline(ends)),
            Valid(Mode::LineStrip) => faces.add_polyline(run),
            Valid(Mode::LineLoop) => faces.add_polyline(&[run, &run[..run.len().min(1)]].concat()),
            Valid(Mode::Points) | Invalid => faces.points.extend(run),
        }
    }
    faces
}
