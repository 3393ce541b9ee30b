//! What a lone hull promises.

use bsphere::glam::{Quat, Vec3, vec3};
use bsphere::{FitError, Hull, Piece, Surface};
use fastrand::Rng;

use crate::exact_arithmetic::unheld;
use crate::meshes::{cuboid, lathe, patch, random};

fn fit(points: &[Vec3]) -> Hull {
    Hull::fit(points.into()).unwrap()
}

fn reach(points: &[Vec3], direction: Vec3) -> f64 {
    points.iter().map(|point| point.as_dvec3().dot(direction.as_dvec3())).fold(f64::MIN, f64::max)
}

#[test]
fn a_hull_holds_every_point_in_exact_arithmetic() {
    let mut rng = Rng::with_seed(1);
    let ball: Vec<Vec3> = (0..400).map(|_| random(&mut rng).normalize()).collect();
    let turn = Quat::from_scaled_axis(vec3(0.3, 0.5, 0.7));
    let shaped =
        |size: Vec3, shift: f32| ball.iter().map(|it| turn * (it * size) + shift).collect();
    let clouds: [(&str, Vec<Vec3>); 11] = [
        ("ball", ball.clone()),
        ("far ball", shaped(Vec3::ONE, 3e4)),
        ("tiny", shaped(Vec3::splat(1e-30), 0.0)),
        ("huge", shaped(Vec3::splat(1e30), 0.0)),
        ("disc", shaped(vec3(1.0, 1.0, 0.0), 0.0)),
        ("far disc", shaped(vec3(1.0, 1.0, 0.0), 1e3)),
        ("lens", shaped(vec3(1.0, 1.0, 2e-3), 0.0)),
        ("needle", shaped(vec3(1.0, 1e-6, 1e-6), 0.0)),
        ("segment", vec![Vec3::X, Vec3::Y]),
        ("point", vec![vec3(1.0, 2.0, 3.0); 5]),
        ("cone", lathe(200, &[(0.0, 5.0), (1.0, 0.0)])),
    ];
    for (name, points) in clouds {
        let hull = fit(&points);
        assert!(hull.points.len() <= 64 && hull.triangles().len() >= 4, "{name}");
        let cloud = Surface::new(points[..].into(), &[]).unwrap();
        assert_eq!(unheld(&cloud, &[Piece::Hull(hull.clone())]), None, "{name}");
        let size = reach(&points, Vec3::ONE) + reach(&points, Vec3::NEG_ONE);
        for direction in ball.iter().filter(|_| size > 0.0) {
            let excess = reach(&hull.points, *direction) - reach(&points, *direction);
            assert!(excess < 0.04 * size, "{name} stands out by {excess} of {size}");
        }
    }
}

#[test]
fn the_proof_sees_a_miss_of_one_bit() {
    let corners = cuboid(Vec3::ONE);
    let hull = |size: f32| Piece::Hull(Hull { points: cuboid(vec3(1.0, size, 1.0)) });
    assert_eq!(unheld(&crate::meshes::soup(&corners), &[hull(1.0)]), None);
    assert!(unheld(&crate::meshes::soup(&corners), &[hull(1f32.next_down())]).is_some());
}

#[test]
fn a_convex_mesh_keeps_just_its_corners() {
    let turn = Quat::from_scaled_axis(vec3(0.3, 0.5, 0.7));
    let side = |y: f32| patch(9, move |u, v| turn * vec3(u, y, v));
    let corners = cuboid(Vec3::splat(0.5)).into_iter().map(|corner| turn * (corner + 0.5));
    let hull = fit(&[side(0.0), side(0.5), side(1.0)].concat());
    assert_eq!(hull.points.len(), 8);
    for corner in corners {
        assert!(hull.points.iter().any(|point| point.distance(corner) < 1e-4), "{corner}");
    }
}

#[test]
fn a_simplified_barrel_keeps_its_base_and_its_top() {
    let hull = fit(&lathe(40, &[(0.7, 0.0), (0.9, 0.5), (1.0, 1.0), (0.9, 1.5), (0.7, 2.0)]));
    for (y, up) in [(0.0, Vec3::NEG_Y), (2.0, Vec3::Y)] {
        assert!((reach(&hull.points, up) - f64::from(y)).abs() < 1e-4);
        let level: Vec<Vec3> =
            hull.points.iter().copied().filter(|it| (it.y - y).abs() < 1e-4).collect();
        assert!(
            [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].iter().all(|way| reach(&level, *way) > 0.69)
        );
    }
}

#[test]
fn a_floor_gets_its_thickness_below() {
    let hull = fit(&patch(1, |u, v| vec3(u, 3.0, v)));
    assert!(reach(&hull.points, Vec3::Y) < 3.0 + 1e-5);
    assert!(reach(&hull.points, Vec3::NEG_Y) > -3.0 + 5e-4);
}

#[test]
fn padding_holds_everything_within_its_length() {
    let mut rng = Rng::with_seed(2);
    let wedge = [Vec3::ZERO, Vec3::X, vec3(0.0, 0.02, 0.0), Vec3::Z];
    let round: Vec<Vec3> = (0..32).map(|_| random(&mut rng).normalize()).collect();
    for (points, length) in [(&wedge[..], 0.1), (&round, 0.01), (&round, 50.0)] {
        let Piece::Hull(padded) = Piece::Hull(Hull { points: points.into() }).padded(length) else {
            panic!()
        };
        assert!(padded.points.len() <= 32);
        for direction in (0..2000).map(|_| random(&mut rng).normalize()) {
            let gain = (reach(&padded.points, direction) - reach(points, direction)) / length;
            assert!((0.999_999..2.5).contains(&gain), "{gain}");
        }
    }
}

#[test]
fn bad_points_are_errors() {
    assert_eq!(Hull::fit((&[] as &[Vec3]).into()), Err(FitError::Empty));
    assert_eq!(Hull::fit([Vec3::X, Vec3::NAN][..].into()), Err(FitError::NotFinite { index: 1 }));
    assert_eq!(Hull::fit([Vec3::MAX, Vec3::MIN][..].into()), Err(FitError::Overflow));
}
