//! Seeded point sets, most of them degenerate on purpose.

use std::f64::consts::{PI, TAU};

use bsphere::Sphere;
use bsphere::glam::{DQuat, DVec3, Vec3};
use fastrand::Rng;

pub const SHAPES: usize = 10;

fn in_cube(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

fn point(shape: usize, rng: &mut Rng) -> DVec3 {
    let (sin, cos) = (f64::from(rng.u8(..24)) * TAU / 24.0).sin_cos();
    match shape {
        0 => in_cube(rng),
        1 => DVec3::ONE,                                    // one point
        2 => in_cube(rng).round(),                          // a lattice, with duplicates
        3 => DVec3::X * in_cube(rng),                       // collinear
        4 => in_cube(rng).with_z(0.0),                      // coplanar
        5 => DVec3::new(sin, cos, 0.0),                     // cocircular
        6 => DVec3::new(sin, cos, in_cube(rng).z.signum()), // a cylinder
        7 => in_cube(rng).normalize(),                      // cospherical
        8 => in_cube(rng).normalize().abs().with_x(in_cube(rng).x.signum() * 1e-4).normalize(),
        _ => {
            let (ring, z) = (f64::from(rng.u8(..=12)) * PI / 12.0).sin_cos();
            DVec3::new(sin * ring, cos * ring, z) // a UV sphere
        }
    }
}

/// `count` points of a shape, perhaps turned, jittered, moved far away and scaled to an extreme.
pub fn cloud(shape: usize, count: usize, rng: &mut Rng) -> Vec<[f32; 3]> {
    let angle = if rng.bool() { rng.f64() * TAU } else { 0.0 };
    let turn = DQuat::from_axis_angle(in_cube(rng).normalize(), angle);
    let jitter = rng.choice([0.0, 0.0, 1e-8, 1e-7, 1e-6, 1e-5, 1e-3]).unwrap();
    let offset = in_cube(rng) * rng.choice([0.0, 0.0, 0.0, 3.0, 1e3, 1e6]).unwrap();
    let scale = if rng.bool() { 1.0 } else { 10f64.powf(rng.f64() * 50.0 - 25.0) };
    let mut place = || (turn * point(shape, rng) + in_cube(rng) * jitter + offset) * scale;
    let mut points: Vec<[f32; 3]> = (0..count).map(|_| place().as_vec3().to_array()).collect();
    if rng.bool() {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    }
    points
}

/// The first promise, in `f64` and in `f32` arithmetic.
pub fn assert_holds(sphere: Sphere, points: &[[f32; 3]]) {
    let Sphere { center, radius } = sphere;
    for point in points.iter().copied().map(Vec3::from) {
        let d = point - center;
        assert!(d.x * d.x + d.y * d.y + d.z * d.z <= radius * radius, "{point} in {sphere:?}");
        // In `f64`, where the product is exact. MinGW's own `fmaf` is wrong for tiny numbers.
        let square_onto = |sum: f32, side: f32| (f64::from(side).powi(2) + f64::from(sum)) as f32;
        let fused = square_onto(square_onto(d.z * d.z, d.y), d.x);
        assert!(fused <= radius * radius, "{point} in {sphere:?}, fused");
        let distance = point.as_dvec3().distance(center.as_dvec3());
        assert!(distance <= f64::from(radius), "{point} in {sphere:?}, in f64");
    }
}
