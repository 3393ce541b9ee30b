//! What an OBJ file draws. Its triangles come from `tobj`, which is given the faces written out
//! afresh, so that it never meets the encodings and spellings that it would refuse. It cuts every
//! polygon into a fan, so those that a fan would spill out of are cut by `earcut` instead.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::scan::{Element, Scanned};
use crate::model::Faces;

/// The faces that `tobj` is given at a time.
const BATCH: usize = 1 << 14;

/// Cutting ears takes quadratic time at worst, so a polygon of more corners stays a fan.
const MOST_EARS: usize = 2000;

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
    let mut triangles = Vec::new();
    for polygon in polygons {
        if let Some(ears) = ears(polygon, vertices) {
            triangles.extend(ears);
            continue;
        }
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
    for tobj::Model { mesh, .. } in models {
        let in_file = |position: &[f32; 3]| numbers[&position.map(f32::to_bits)].1;
        let in_file: Vec<u32> = mesh.positions.as_chunks().0.iter().map(in_file).collect();
        let renumber = |corners: &[u32; 3]| corners.map(|corner| in_file[corner as usize]);
        triangles.extend(mesh.indices.as_chunks().0.iter().map(renumber));
    }
    Ok(triangles)
}

/// The triangles of a concave `polygon`; `None` if a fan from its first corner will do.
fn ears(polygon: &[u32], vertices: &[[f32; 3]]) -> Option<Vec<[u32; 3]>> {
    if !(4..=MOST_EARS).contains(&polygon.len()) {
        return None;
    }
    let at = |vertex: u32| Vec3::from(vertices[vertex as usize]).as_dvec3();
    let arm = |vertex: u32| at(vertex) - at(polygon[0]);
    let fan = polygon[1..].windows(2).map(|edge| arm(edge[0]).cross(arm(edge[1])));
    let normal = fan.clone().sum::<DVec3>().try_normalize()?;
    if fan.into_iter().all(|blade| blade.dot(normal) >= 0.0) {
        return None;
    }
    let (u, v) = normal.any_orthonormal_pair();
    let flat = polygon.iter().map(|vertex| [arm(*vertex).dot(u), arm(*vertex).dot(v)]);
    let mut corners: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut corners);
    let ears =
        corners.as_chunks().0.iter().map(|ear: &[usize; 3]| ear.map(|corner| polygon[corner]));
    (!corners.is_empty()).then(|| ears.collect())
}
