//! A model's own triangles as its collider.

use std::collections::HashSet;

use anyhow::Result;
use glam::Vec3;

use crate::error::require;
use crate::surface::Surface;

/// Fails unless the triangles of `surface` are all of it. Its lines and points may only repeat
/// their edges and corners, as a wireframe does.
pub(super) fn check(surface: &Surface) -> Result<()> {
    let at = |vertex: u32| Vec3::from(surface.vertices[vertex as usize]);
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| at(corner).as_dvec3());
        (b - a).cross(c - a).length_squared() > 0.0
    };
    require!(
        surface.triangles().iter().any(has_area),
        InvalidInput,
        "the model has no triangles with an area"
    );
    let segment = |ends: [u32; 2]| {
        let [a, b] = ends.map(|end| (at(end) + 0.0).to_array().map(f32::to_bits));
        [a.min(b), a.max(b)]
    };
    let points = surface.points().iter().map(|point| [*point; 2]);
    let mut loose: HashSet<_> =
        points.chain(surface.lines().iter().copied()).map(segment).collect();
    for &[a, b, c] in surface.triangles() {
        if loose.is_empty() {
            break;
        }
        for ends in [[a, b], [b, c], [c, a], [a, a], [b, b], [c, c]] {
            loose.remove(&segment(ends));
        }
    }
    require!(loose.is_empty(), InvalidInput, "the model has lines or points beside its triangles");
    Ok(())
}
