//! Splits a file at its `o` and `g` statements.

use std::collections::HashMap;

use super::scan::Scanned;
use crate::model::Mesh;

/// Each part that has vertices, in order of first use. A group that is opened again in the same
/// object is one part. Without elements, a part has the vertices that are listed under it.
pub(super) fn split(file: &Scanned) -> Vec<(Option<String>, Mesh)> {
    let mut parts: Vec<(&str, Vec<u32>)> = Vec::new();
    let mut numbers: HashMap<(&str, &str), usize> = HashMap::new();
    let (mut object, mut group) = ("", "");
    let (mut vertices, mut corners) = (0, 0);
    for heading in file.headings.iter().map(Some).chain([None]) {
        let vertices_end = heading.map_or(file.vertices.len(), |heading| heading.vertices);
        let corners_end = heading.map_or(file.corners.len(), |heading| heading.corners);
        let indices: Vec<u32> = if file.corners.is_empty() {
            (vertices as u32..vertices_end as u32).collect()
        } else {
            file.corners[corners..corners_end].to_vec()
        };
        if !indices.is_empty() {
            let number = *numbers.entry((object, group)).or_insert(parts.len());
            if number == parts.len() {
                parts.push((if group.is_empty() { object } else { group }, Vec::new()));
            }
            parts[number].1.extend(indices);
        }
        (vertices, corners) = (vertices_end, corners_end);
        match heading {
            Some(heading) if heading.is_object => (object, group) = (&heading.name, ""),
            Some(heading) => group = &heading.name,
            None => {}
        }
    }
    let to_mesh = |(name, mut indices): (&str, Vec<u32>)| {
        indices.sort_unstable();
        indices.dedup();
        let points: Vec<_> = indices.iter().map(|index| file.vertices[*index as usize]).collect();
        ((!name.is_empty()).then(|| name.to_owned()), Mesh::rigid(points))
    };
    parts.into_iter().map(to_mesh).collect()
}
