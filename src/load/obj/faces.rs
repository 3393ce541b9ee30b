//! What an OBJ file draws.

use super::scan::{Element, Run, Scanned};
use crate::model::{Counts, SurfaceFault, Triangulator};
use crate::positions::Positions;
use crate::surface::Faces;

/// The faces of `file`, and how many come before each heading.
pub(super) fn build(file: &Scanned, faults: &mut Vec<SurfaceFault>) -> (Faces, Vec<Counts>) {
    let (mut faces, mut before) = (Faces::default(), Vec::new());
    let mut triangulator = Triangulator::new(Positions::from_slice(&file.vertices));
    let mut rest = &file.corners[..];
    for (index, &Run { kind, corners, count }) in file.runs.iter().enumerate() {
        while file.headings.get(before.len()).is_some_and(|heading| heading.runs <= index) {
            before.push(faces.counts());
        }
        let run = rest.split_off(..corners * count).expect("each corner belongs to an element");
        match (kind, corners) {
            (_, 0) => {}
            (Element::Face, 3) => faces.triangles.extend_from_slice(run.as_chunks().0),
            (Element::Face, _) => {
                run.chunks(corners).for_each(|polygon| triangulator.add(polygon, &mut faces));
            }
            (Element::Line, _) => run.chunks(corners).for_each(|line| faces.add_polyline(line)),
            (Element::Points, _) => faces.points.extend(run),
        }
    }
    before.resize(file.headings.len(), faces.counts());
    faults.extend(triangulator.fault());
    (faces, before)
}
