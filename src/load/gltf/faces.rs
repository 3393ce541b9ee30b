//! What a primitive draws, in terms of the vertices that were kept of it.

use gltf::json::mesh::Mode;
use gltf::json::validation::Checked;

use super::used::Selection;
use crate::model::Faces;

/// `indices` name the `count` stored vertices, of which `used` were selected and `repeats` then dropped.
pub(super) fn build(
    mode: Checked<Mode>,
    indices: Vec<u32>,
    count: usize,
    used: &Selection,
    repeats: &[(u32, u32)],
) -> Faces {
    let mut places: Vec<u32> = Vec::new();
    let (mut repeats, mut kept) = (repeats.iter().peekable(), 0..);
    for vertex in 0..used.as_ref().map_or(count, Vec::len) as u32 {
        let first = repeats
            .next_if(|(repeat, _)| *repeat == vertex)
            .map(|(_, first)| places[*first as usize]);
        places.extend(first.or_else(|| kept.next()));
    }
    let place = |index: &u32| {
        places[used
            .as_ref()
            .map_or(*index as usize, |used| used.partition_point(|other| other < index))]
    };
    let mut faces = Faces::default();
    // An index out of range has been shown to be a restart.
    for run in indices.split(|index| *index as usize >= count) {
        let run: Vec<u32> = run.iter().map(place).collect();
        match mode {
            Checked::Valid(Mode::Triangles) => {
                run.chunks(3).for_each(|corners| faces.add_polygon(corners))
            }
            Checked::Valid(Mode::TriangleStrip) => {
                run.windows(3).for_each(|corners| faces.add_polygon(corners))
            }
            Checked::Valid(Mode::TriangleFan) => faces.add_polygon(&run),
            Checked::Valid(Mode::Lines) => run.chunks(2).for_each(|ends| faces.add_polyline(ends)),
            Checked::Valid(Mode::LineStrip) => faces.add_polyline(&run),
            Checked::Valid(Mode::LineLoop) => {
                faces.add_polyline(&[&run, &run[..run.len().min(1)]].concat())
            }
            Checked::Valid(Mode::Points) | Checked::Invalid => faces.points.extend(run),
        }
    }
    faces
}
