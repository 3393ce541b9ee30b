//! Splits a model into islands, if they are so small and far apart that one grid cannot resolve them.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use super::field::Field;
use crate::fit::Method;
use crate::positions::Positions;
use crate::solid::tree::Tree;
use crate::surface::Surface;

/// A model that fills more cells than this has parts that are large enough for the grid.
const MOST_CELLS: usize = 2000;

/// Each island and its radius; `None` if the model is better fitted whole.
pub(super) fn split(tree: &Tree<'_>, field: &Field) -> Option<Vec<(Surface, f32)>> {
    if field.surface_samples.len() > MOST_CELLS {
        return None;
    }
    // Coarse cells that touch are one island.
    let cell = |point: Vec3| (point / (2.0 * field.step)).floor().as_ivec3();
    let around =
        |cell: IVec3| (0..27).map(move |nth| cell + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1);
    let corner = |face: &[u32; 3]| tree.point(face[0]).as_vec3();
    let cells =
        field.surface_samples.iter().copied().chain(tree.faces.iter().map(corner)).map(cell);
    let mut labels: HashMap<IVec3, Option<usize>> =
        cells.clone().map(|cell| (cell, None)).collect();
    let mut found = 0;
    for first in cells {
        let (mut pending, is_new) = (vec![first], labels[&first].is_none());
        while let Some(next) = pending.pop() {
            if let Some(label @ None) = labels.get_mut(&next) {
                *label = Some(found);
                pending.extend(around(next));
            }
        }
        found += usize::from(is_new);
    }
    if !(2..=crate::Cover::MOST).contains(&found) {
        return None;
    }
    let (mut islands, mut numbers) = (vec![Surface::default(); found], HashMap::new());
    for face in &tree.faces {
        let label = labels[&cell(corner(face))]?;
        let island = &mut islands[label];
        let number = |vertex: u32| {
            *numbers.entry((label, vertex)).or_insert_with(|| {
                island.vertices.push(tree.vertices[vertex as usize]);
                island.vertices.len() as u32 - 1
            })
        };
        let face = face.map(number);
        island.faces.triangles.push(face);
    }
    let spheres = islands
        .iter()
        .map(|island| Method::Exact.fit(Positions::from_slice(&island.vertices)).ok());
    let spheres = spheres.collect::<Option<Vec<_>>>()?;
    // No island's spheres may reach another island, or some could be redundant.
    let is_alone = |(nth, one): (usize, &crate::shape::Sphere)| {
        one.radius < tree.frame.radius / 4.0
            && spheres[..nth]
                .iter()
                .all(|other| other.center.distance(one.center) > 2.0 * (one.radius + other.radius))
    };
    let radii = spheres.iter().map(|sphere| sphere.radius);
    spheres.iter().enumerate().all(is_alone).then(|| islands.into_iter().zip(radii).collect())
}

/// How many of `count` spheres each of the `islands` gets.
pub(super) fn share(islands: &[(Surface, f32)], count: usize) -> Vec<usize> {
    let mut counts = vec![1; islands.len()];
    for _ in islands.len()..count {
        // Overshoot is proportional to the radius over the square root of the count.
        let overshoot = |nth: &usize| (islands[*nth].1 / (counts[*nth] as f32).sqrt()).to_bits();
        let worst = (0..islands.len()).max_by_key(overshoot).unwrap_or(0);
        counts[worst] += 1;
    }
    counts
}
