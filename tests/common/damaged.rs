//! What must hold for any model that loads, however damaged its file. The fuzz targets check it too.

use bsphere::glam::{Affine3A, DVec3, Vec3};
use bsphere::{Capsule, Collider, Cover, Joint, MeasureOptions, Model, Scope, Sphere};

fn contains(sphere: &Sphere, point: Vec3) -> bool {
    sphere.center.as_dvec3().distance(point.as_dvec3()) <= f64::from(sphere.radius)
}

/// Whether `model` has a capsule, which must then contain its vertices.
pub fn check_capsule(model: &Model) -> bool {
    let Ok(vertices) = model.vertices() else { return false };
    let Ok(Capsule { a, b, radius }) = Capsule::fit(vertices.positions()) else { return false };
    let (a, axis) = (a.as_dvec3(), b.as_dvec3() - a.as_dvec3());
    for point in vertices.positions().iter().map(|point| point.as_dvec3() - a) {
        let along = (point.dot(axis) / axis.length_squared()).clamp(0.0, 1.0);
        let nearest = if along.is_nan() { DVec3::ZERO } else { axis * along };
        assert!(point.distance(nearest) <= f64::from(radius), "the capsule misses a vertex");
    }
    true
}

/// Whether `model` has joint spheres, whose bound must then contain its vertices. `file` is its source.
pub fn check_joints(model: &Model, file: &[u8]) -> bool {
    let mut options = MeasureOptions::default();
    options.joints = true;
    let Ok(Collider { joints: Some(joints), .. }) = Collider::measure(model, &options) else {
        return false;
    };
    let Some(bound) = Joint::bound(&joints, |_| Affine3A::IDENTITY) else { return false };
    let Ok(vertices) = model.vertices() else { return false };
    // Damage can make a .x frame's matrix projective. The vertex buffer then divides by w, as D3DX
    // does, and the joints do not, so the two need not agree.
    if file.windows(4).take(64).any(|magic| magic == b"xof ") {
        return true;
    }
    assert!(vertices.positions().iter().all(|at| contains(&bound, at)), "the joints miss a vertex");
    true
}

/// Whether `model` has a cover, which must then contain the corners of its faces.
pub fn check_cover(model: &Model) -> bool {
    let Ok(surface) = model.surface(Scope::Whole) else { return false };
    let Ok(cover) = Cover::fit(&surface, 2) else { return false };
    let corners =
        [surface.triangles().as_flattened(), surface.lines().as_flattened(), surface.points()];
    for corner in corners.into_iter().flatten() {
        let point = surface.vertices()[*corner as usize].into();
        assert!(cover.spheres.iter().any(|it| contains(it, point)), "the cover misses a corner");
    }
    true
}
