//! What an OBJ file draws. Its triangles come from `tobj`, which is given the faces written out
//! afresh, so that it never meets the encodings and spellings that it would refuse.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;
use rayon::prelude::*;

use super::scan::{Element, Scanned};
use crate::model::Faces;

/// The faces that `tobj` is given at a time.
const BATCH: usize = 1 << 14;

pub(super) fn build(file: &Scanned) -> Result<Faces> {
    let mut faces = Faces::default();
    let mut polygons = Vec::new();
    let mut rest = &file.corners[..];
    for (kind, count) in &file.elements {
        let corners = rest.split_off(..*count).expect("each corner belongs to an element");
        match kind {
            Element::Face if corners.len() >= 3 => polygons.push(corners),
            Element::Face | Element::Line => faces.add_polyline(corners),
            Element::Points => faces.points.extend(corners),
        }
    }
    let batches = polygons.par_chunks(BATCH).map(|batch| triangulate(batch, &file.vertices));
    faces.triangles = batches.collect::<Result<Vec<_>>>()?.concat();
    Ok(faces)
}

fn triangulate(polygons: &[&[u32]], vertices: &[[f32; 3]]) -> Result<Vec<[u32; 3]>> {
    // For each position in the text: its number there, and in the file.
    let mut numbers: HashMap<[u32; 3], (usize, u32)> = HashMap::new();
    let (mut text, mut faces) = (String::new(), String::new());
    for polygon in polygons {
        faces.push('f');
        for &vertex in *polygon {
            let position @ [x, y, z] = vertices[vertex as usize];
            let next = numbers.len() + 1;
            let (number, _) = *numbers.entry(position.map(f32::to_bits)).or_insert((next, vertex));
            if number == next {
                writeln!(text, "v {x:e} {y:e} {z:e}")?;
            }
            write!(faces, " {number}")?;
        }
        faces.push('\n');
    }
    let options = tobj::LoadOptions { triangulate: true, ..tobj::LoadOptions::default() };
    let no_materials = |_: &std::path::Path| Err(tobj::LoadError::OpenFileFailed);
    let (models, _) = tobj::load_obj_buf(&mut (text + &faces).as_bytes(), &options, no_materials)?;
    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in models {
        let in_file = |position: &[f32; 3]| numbers[&position.map(f32::to_bits)].1;
        let in_file: Vec<u32> = mesh.positions.as_chunks().0.iter().map(in_file).collect();
        let renumber = |corners: &[u32; 3]| corners.map(|corner| in_file[corner as usize]);
        triangles.extend(mesh.indices.as_chunks().0.iter().map(renumber));
    }
    Ok(triangles)
}
