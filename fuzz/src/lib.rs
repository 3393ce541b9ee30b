//! What the fuzz targets share: load some bytes, and check whatever comes of them.
#![cfg(feature = "load")]

use std::sync::LazyLock;

use bsphere::{Collider, LoadOptions, MeasureOptions};

static FOLDER: LazyLock<tempfile::TempDir> =
    LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

/// Reads `pieces`, joined, as a file called `name`. An error is fine; a panic or a wrong sphere is not.
pub fn check(name: &str, pieces: &[&[u8]]) {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, pieces.concat()).expect("the scratch folder has room");
    let mut options = LoadOptions::default();
    options.parts = true;
    options.clips = true;
    options.root = Some(FOLDER.path().to_owned());
    let Ok(model) = bsphere::load_with(&path, &options) else { return };
    let Ok(collider) = Collider::measure(&model, &MeasureOptions::default()) else { return };
    let (center, radius) = (collider.sphere.center, collider.sphere.radius);
    let vertices = model.vertices().expect("they were just measured");
    assert!(
        vertices.positions().iter().all(|point| point.distance_squared(center) <= radius * radius)
    );
}
