use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3, Quat, Vec3, dvec3, vec3};

use super::{Distribution, volume};
use crate::shape::{Capsule, Hull, OrientedBox, Piece, Sphere};

fn cuboid(center: Vec3, size: Vec3, rotation: Quat) -> Piece {
    Piece::Box(OrientedBox { center, size, rotation })
}

fn turned(moments: DVec3, axes: DQuat) -> DMat3 {
    DMat3::from_quat(axes) * DMat3::from_diagonal(moments) * DMat3::from_quat(axes).transpose()
}

fn of_cuboid(size: DVec3) -> DVec3 {
    (size.length_squared() - size * size) / 12.0
}

/// `tolerance` is a fraction of the largest moment, and of the radius of gyration.
#[track_caller]
fn assert_spread(pieces: &[Piece], center: DVec3, tensor: DMat3, tolerance: f64) {
    let found = Distribution::of(pieces);
    let size = found.moments.max_element();
    assert!(found.center.abs_diff_eq(center, tolerance * size.sqrt()), "{}", found.center);
    let found = turned(found.moments, found.axes);
    assert!(found.abs_diff_eq(tensor, tolerance * size), "{found} is not {tensor}");
}

#[test]
fn single_pieces_have_the_textbook_moments() {
    let far = vec3(1e5, -2e5, 3e5);
    let ball = Piece::Sphere(Sphere::new(far, 0.5));
    assert!((volume(&ball) - PI / 6.0).abs() < 1e-12);
    assert_spread(&[ball], far.as_dvec3(), DMat3::IDENTITY * 0.1, 1e-12);

    let (size, rotation) = (vec3(1.0, 2.0, 5.0), Quat::from_xyzw(0.1, 0.7, -0.5, 0.5).normalize());
    let tensor = turned(of_cuboid(size.as_dvec3()), rotation.as_dquat().normalize());
    assert_spread(&[cuboid(far, size, rotation)], far.as_dvec3(), tensor, 2e-4);

    // A cylinder of radius 1 and length 4 has three times the volume of the two ends.
    let capsule = Piece::Capsule(Capsule { a: Vec3::ZERO, b: Vec3::Y * 4.0, radius: 1.0 });
    let (along, across) = (0.75 * 0.5 + 0.25 * 0.4, 0.75 * 19.0 / 12.0 + 0.25 * (0.4 + 4.0 + 1.5));
    let tensor = DMat3::from_diagonal(dvec3(across, along, across));
    assert_spread(&[capsule], DVec3::Y * 2.0, tensor, 1e-12);

    let corner = Piece::Hull(Hull { points: vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z] });
    let tensor = DMat3::from_cols_array(&[6.0, 1.0, 1.0, 1.0, 6.0, 1.0, 1.0, 1.0, 6.0]) / 80.0;
    assert_spread(&[corner], DVec3::splat(0.25), tensor, 2e-4);
}

#[test]
fn overlaps_count_once() {
    let slice = |from: f32, to: f32| {
        cuboid(vec3(from.midpoint(to), 0.0, 0.0), vec3(to - from, 1.0, 2.0), Quat::IDENTITY)
    };
    let inner = Piece::Sphere(Sphere::new(Vec3::X * 5.0, 0.5));
    let pieces = [slice(0.0, 3.0), slice(0.0, 3.0), slice(2.5, 3.25), slice(3.0, 6.0), inner];
    let tensor = DMat3::from_diagonal(of_cuboid(dvec3(6.0, 1.0, 2.0)));
    assert_spread(&pieces, DVec3::X * 3.0, tensor, 1e-3);
    assert_eq!(Distribution::of(&pieces).axes, DQuat::IDENTITY);
}

#[test]
fn the_axes_turn_as_little_as_they_can() {
    let size = vec3(1.0, 2.0, 5.0);
    let found = Distribution::of(&[cuboid(Vec3::ZERO, size, Quat::from_rotation_z(1.4))]);
    assert!(found.moments.abs_diff_eq(of_cuboid(dvec3(2.0, 1.0, 5.0)), 1e-6));
    assert!(found.axes.abs_diff_eq(DQuat::from_rotation_z(1.4 - PI / 2.0), 1e-6));
}

#[test]
fn pieces_without_a_volume_are_point_masses() {
    let pieces = [-1.0, 3.0].map(|x| Piece::Sphere(Sphere::new(Vec3::X * x, 0.0)));
    assert_spread(&pieces, DVec3::X, DMat3::from_diagonal(dvec3(0.0, 4.0, 4.0)), 1e-12);
}

/// A piece of each kind in turn, and a test for a point in it that shares no code with the fit.
fn random_piece(rng: &mut fastrand::Rng, kind: usize) -> (Piece, Box<dyn Fn(Vec3) -> bool>) {
    let mut vector = || vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5;
    let (center, offset, size) = (vector(), vector(), vector() * 0.6 + 0.6);
    let (rotation, radius) = (Quat::from_scaled_axis(vector() * 5.0), size.x / 2.0);
    let local = move |point: Vec3| rotation.inverse() * (point - center) / size;
    match kind % 4 {
        0 => (
            Piece::Sphere(Sphere::new(center, radius)),
            Box::new(move |point| point.distance(center) < radius),
        ),
        1 => (
            Piece::Capsule(Capsule { a: center, b: center + offset, radius }),
            Box::new(move |point| {
                let along = (point - center).dot(offset) / offset.length_squared();
                point.distance(center + offset * along.clamp(0.0, 1.0)) < radius
            }),
        ),
        2 => (
            cuboid(center, size, rotation),
            Box::new(move |point| local(point).abs().max_element() < 0.5),
        ),
        _ => {
            let tips = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let points = tips.map(|tip| center + rotation * (tip * size)).collect();
            let is_inside = move |point| local(point).abs().element_sum() < 1.0;
            (Piece::Hull(Hull { points }), Box::new(is_inside))
        }
    }
}

#[test]
fn a_heap_of_every_kind_agrees_with_counting_cells() {
    const SIDE: usize = 120;
    for (seed, count) in [(1, 2), (2, 4), (3, 9), (4, 160)] {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (pieces, tests): (Vec<_>, Vec<_>) =
            (0..count).map(|kind| random_piece(&mut rng, kind)).unzip();
        let side = if count > 100 { SIDE / 2 } else { SIDE };
        let place = |nth: usize| ((nth % side) as f32 + 0.5) / side as f32 * 3.0 - 1.5;
        let cells =
            (0..side.pow(3)).map(|it| vec3(place(it), place(it / side), place(it / side / side)));
        let inside = cells.filter(|cell| tests.iter().any(|is_inside| is_inside(*cell)));
        let inside: Vec<DVec3> = inside.map(|cell| cell.as_dvec3()).collect();
        let center = inside.iter().sum::<DVec3>() / inside.len() as f64;
        let tensor = inside.iter().map(|cell| {
            let arm = cell - center;
            DMat3::IDENTITY * arm.length_squared()
                - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
        });
        assert_spread(&pieces, center, tensor.sum::<DMat3>() / inside.len() as f64, 5e-3);
    }
}
