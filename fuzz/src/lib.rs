//! What the fuzz targets share: load some bytes, and check whatever comes of them.
#![cfg(feature = "load")]

#[path = "../../tests/common/damaged.rs"]
mod damaged;

use bsphere::{Collider, LoadOptions, MeasureOptions, Scope};

/// Reads `pieces`, joined, as a file called `name`. An error is fine; a panic or a wrong collider is not.
pub fn check(name: &str, pieces: &[&[u8]]) {
    let mut options = LoadOptions::default();
    (options.parts, options.clips, options.faces) = (true, true, true);
    let no_buffer = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let file = pieces.concat();
    let Ok(model) = bsphere::load_bytes(name, file.clone(), &options, no_buffer) else { return };
    let Ok(collider) = Collider::measure(&model, &MeasureOptions::default()) else { return };
    let (center, radius) = (collider.sphere.center, collider.sphere.radius);
    damaged::check_capsule(&model);
    damaged::check_joints(&model, &file);
    // A cover takes far longer than all the rest, so only some inputs get one.
    if file.len().is_multiple_of(32) {
        damaged::check_cover(&model);
    }
    let Ok(surface) = model.surface(Scope::Whole) else { return };
    let corners =
        [surface.triangles().as_flattened(), surface.lines().as_flattened(), surface.points()];
    for corner in corners.into_iter().flatten() {
        let point = surface.vertices()[*corner as usize];
        assert!(center.distance_squared(point.into()) <= radius * radius);
    }
}
