//! What the fuzz targets share: load some bytes, and check whatever comes of them.
#![cfg(feature = "load")]

use bsphere::{Collider, LoadOptions, MeasureOptions, Scope};

/// Reads `pieces`, joined, as a file called `name`. An error is fine; a panic or a wrong sphere is not.
pub fn check(name: &str, pieces: &[&[u8]]) {
    let mut options = LoadOptions::default();
    (options.parts, options.clips, options.faces) = (true, true, true);
    let no_buffer = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let Ok(model) = bsphere::load_bytes(name, pieces.concat(), &options, no_buffer) else { return };
    let Ok(collider) = Collider::measure(&model, &MeasureOptions::default()) else { return };
    let (center, radius) = (collider.sphere.center, collider.sphere.radius);
    let Ok(surface) = model.surface(Scope::Whole) else { return };
    let corners =
        [surface.triangles().as_flattened(), surface.lines().as_flattened(), surface.points()];
    for corner in corners.into_iter().flatten() {
        let point = surface.vertices()[*corner as usize];
        assert!(center.distance_squared(point.into()) <= radius * radius);
    }
}
