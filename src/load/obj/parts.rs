//! Splits a file at its `o` and `g` statements.

use std::collections::HashMap;

use super::scan::Scanned;
use crate::model::{Counts, Name, Part, Subset};

/// Each part that has vertices, in order of first use. A group that is opened again in the same
/// object is one part. Without elements, a part has the vertices that are listed under it.
/// `face_ends` counts the faces before each heading, and then all of them.
pub(super) fn split(file: &Scanned, face_ends: &[Counts]) -> Vec<Part> {
    let mut parts: Vec<(&str, Subset)> = Vec::new();
    let mut numbers: HashMap<(&str, &str), usize> = HashMap::new();
    let (mut object, mut group, mut object_name) = ("", "", None);
    let (mut vertices, mut corners, mut faces) = (0, 0, Counts::default());
    for (heading, &faces_end) in file.headings.iter().map(Some).chain([None]).zip(face_ends) {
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
                let subset = Subset {
                    object: object_name.clone(),
                    is_group: !group.is_empty(),
                    ..Subset::default()
                };
                parts.push((if group.is_empty() { object } else { group }, subset));
            }
            parts[number].1.vertices.extend(indices);
            parts[number].1.faces.push(faces..faces_end);
        }
        (vertices, corners, faces) = (vertices_end, corners_end, faces_end);
        match heading {
            Some(heading) if heading.is_object => {
                (object, group, object_name) = (&heading.name, "", Some(Name::from(&*heading.name)))
            }
            Some(heading) => group = &heading.name,
            None => {}
        }
    }
    let part = |(name, mut subset): (&str, Subset)| {
        subset.vertices.sort_unstable();
        subset.vertices.dedup();
        let name = (!name.is_empty()).then(|| Name::from(name));
        Part { name, draws: 0..1, subset: Some(subset) }
    };
    parts.into_iter().map(part).collect()
}
