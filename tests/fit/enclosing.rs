//! The sphere around spheres, against the exact fit and a search.

use bsphere::glam::{DVec3, Vec3};
use bsphere::{Method, Positions, Sphere};
use fastrand::Rng;

use crate::clouds::{SHAPES, cloud};

fn random(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

fn reach(spheres: &[Sphere], from: DVec3) -> f64 {
    let one = |each: &Sphere| each.center.as_dvec3().distance(from) + f64::from(each.radius);
    spheres.iter().map(one).fold(0.0, f64::max)
}

/// Asserts that `spheres` are held, by little more than `least`.
fn assert_encloses(spheres: &[Sphere], least: f64) {
    let all = Sphere::enclosing(spheres).unwrap();
    assert!(reach(spheres, all.center.as_dvec3()) <= all.radius.into(), "{spheres:?}");
    let rounding = all.center.as_dvec3().length() * 1.2e-7 + 1e-18;
    assert!(
        f64::from(all.radius) <= least * (1.0 + 1e-6) + rounding,
        "{least} {all:?} {spheres:?}"
    );
}

#[test]
fn equal_spheres_add_their_radius_to_the_exact_fit_of_their_centres() {
    let rng = &mut Rng::with_seed(7);
    for round in 0..4000 {
        let centers = cloud(round % SHAPES, rng.usize(1..60), rng);
        let exact = Method::Exact.fit(Positions::from_slice(&centers)).unwrap();
        let radius = exact.radius * rng.choice([0.0, 1e-3, 1.0, 50.0]).unwrap();
        let spheres: Vec<_> = centers.iter().map(|at| Sphere::new((*at).into(), radius)).collect();
        assert_encloses(&spheres, f64::from(exact.radius) + f64::from(radius));
    }
}

#[test]
fn spheres_that_all_touch_one_from_inside_need_no_more_than_that() {
    let rng = &mut Rng::with_seed(9);
    for round in 0..4000 {
        let flatten =
            [DVec3::ONE, DVec3::new(1.0, 1.0, 0.0), DVec3::X, DVec3::new(1.0, 1e-4, 1e-6)];
        let touching = |_| {
            let radius = rng.f64().powi(round as i32 % 7);
            let center = (random(rng) * flatten[round % 4]).normalize() * (1.0 - radius);
            Sphere::new(center.as_vec3(), radius as f32)
        };
        let spheres: Vec<_> = (0..2 + round % 23).map(touching).collect();
        assert_encloses(&spheres, reach(&spheres, DVec3::ZERO));
    }
}

#[test]
fn no_step_of_the_centre_would_let_it_shrink() {
    let rng = &mut Rng::with_seed(8);
    for _ in 0..500 {
        let spheres: Vec<Sphere> = (0..rng.usize(1..12))
            .map(|_| Sphere::new(random(rng).as_vec3(), rng.f32().powi(3) * 2.0))
            .collect();
        // The reach is convex, so a walk downhill finds its least.
        let mut best = Sphere::enclosing(&spheres).unwrap().center.as_dvec3();
        for step in 0..600 {
            let other = best + random(rng) * 0.98f64.powi(step);
            best = if reach(&spheres, other) < reach(&spheres, best) { other } else { best };
        }
        assert_encloses(&spheres, reach(&spheres, best));
    }
}

#[test]
fn bad_spheres_give_none() {
    assert_eq!(Sphere::enclosing(&[]), None);
    for (center, radius) in
        [(Vec3::NAN, 1.0), (Vec3::X, f32::NAN), (Vec3::X, -1.0), (Vec3::MAX, f32::MAX)]
    {
        assert_eq!(
            Sphere::enclosing(&[Sphere::new(Vec3::X, 1.0), Sphere::new(center, radius)]),
            None
        );
    }
}
