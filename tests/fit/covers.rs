//! What covers promise, on every kind of soup.

use bsphere::glam::{Vec3, vec3};
use bsphere::{Aabb, Cover, FitError, Method, Positions, Ray, Sphere, Surface};
use fastrand::Rng;
use rayon::prelude::*;

use crate::meshes::{cuboid, lathe, patch, random, round, soup, torus};
use crate::subdivide::{is_in, uncovered};

fn soups(rng: &mut Rng) -> Vec<(&'static str, Surface)> {
    let tangle: Vec<Vec3> = (0..60).map(|_| random(rng)).collect();
    let moved = |scale: f32, shift: f32| {
        soup(&tangle.iter().map(|point| point * scale + shift).collect::<Vec<_>>())
    };
    let islands: Vec<Vec3> = (0..12)
        .flat_map(|nth| {
            cuboid(Vec3::splat(0.01))
                .into_iter()
                .map(move |corner| corner + 500.0 * random(&mut Rng::with_seed(nth)))
        })
        .collect();
    let cloud: Vec<Vec3> = (0..500).map(|_| random(rng)).collect();
    vec![
        ("a tangle", soup(&tangle)),
        ("far away", moved(1.0, 1e6)),
        ("tiny", moved(1e-20, 0.0)),
        ("huge", moved(1e30, 0.0)),
        ("two triangles", soup(&patch(1, |u, v| vec3(u, 0.0, v) * 1e4))),
        ("a bowl", soup(&patch(10, |u, v| round(u, v / 2.0)))),
        (
            "lines and points",
            soup(
                &tangle
                    .iter()
                    .enumerate()
                    .map(|(nth, _)| tangle[nth - nth % 3 + usize::from(nth % 6 == 2)])
                    .collect::<Vec<_>>(),
            ),
        ),
        ("one line", soup(&[Vec3::ZERO, Vec3::X, Vec3::X * 3.0])),
        ("one point", soup(&[Vec3::ONE; 3])),
        ("islands", soup(&islands)),
        ("a cloud", Surface::new((&cloud[..]).into(), &[]).unwrap()),
        ("a torus", torus()),
    ]
}

#[test]
fn every_point_of_any_soup_is_held_and_no_sphere_is_idle() {
    for (name, surface) in soups(&mut Rng::with_seed(5)) {
        let whole = Method::Exact.fit(Positions::from_slice(surface.vertices())).unwrap();
        assert_eq!(Cover::fit(&surface, 1).unwrap().spheres, [whole], "{name}");
        for count in [2, 13, 70] {
            let Cover { spheres, overshoot, .. } = Cover::fit(&surface, count).unwrap();
            assert!(
                spheres.len() <= count && (0.0..=2.0 * whole.radius).contains(&overshoot),
                "{name} {count}"
            );
            assert_eq!(uncovered(&surface, &spheres), None, "{name} {count}");
            let passes = |point: Vec3| {
                spheres.iter().any(|sphere| {
                    sphere.center.distance_squared(point) <= sphere.radius * sphere.radius
                })
            };
            assert!(
                surface.vertices().iter().all(|point| passes((*point).into())),
                "{name} {count}"
            );
            // These have no inside that a sphere could be kept for.
            for left_out in (0..spheres.len()).filter(|_| {
                spheres.len() > 1
                    && ["two triangles", "one line", "a cloud", "islands"].contains(&name)
            }) {
                let others = [&spheres[..left_out], &spheres[left_out + 1..]].concat();
                assert!(
                    uncovered(&surface, &others).is_some(),
                    "{name} {count}: {left_out} is idle"
                );
            }
        }
    }
}

#[test]
fn the_inside_of_a_closed_model_is_filled() {
    let rng = &mut Rng::with_seed(6);
    for (half, count) in
        [(Vec3::ONE, 6), (Vec3::ONE, 100), (vec3(3.0, 0.4, 2.0), 60), (vec3(3.0, 0.05, 1.0), 200)]
    {
        let spheres = Cover::fit(&soup(&cuboid(half)), count).unwrap().spheres;
        for point in (0..20_000).map(|_| (random(rng) * half).as_dvec3()) {
            assert!(spheres.iter().any(|sphere| is_in(point, sphere)), "{half} {count}: {point}");
        }
    }
}

#[test]
fn covers_are_near_the_known_best_and_the_overshoot_is_true() {
    // Eight spheres in a row, each around an eighth of the line.
    let line = Cover::fit(&soup(&[Vec3::ZERO, Vec3::X * 16.0, Vec3::X * 16.0]), 8).unwrap();
    assert!((1.0..1.05).contains(&line.overshoot), "{line:?}");
    // Sixteen over a square, each around a cell, are no better than the best.
    let square = Cover::fit(&soup(&patch(1, |u, v| vec3(u, v, 0.0) * 4.0)), 16).unwrap();
    assert!((0.66..0.72).contains(&square.overshoot), "{square:?}");
    let [one, many] =
        [1, 12].map(|count| Cover::fit(&soup(&patch(24, round)), count).unwrap().overshoot);
    assert!(one < 0.02 && many <= one * 1.05, "a ball is its own cover: {one} {many}");
    let few = [Vec3::X, Vec3::Y, Vec3::X, Vec3::Z];
    // A lone point gets a little size, since engines refuse a sphere without.
    let dots = Cover::fit(&Surface::new((&few[..]).into(), &[]).unwrap(), 3).unwrap().spheres;
    assert!(
        dots.len() == 3 && dots.iter().all(|dot| (1e-4..1e-3).contains(&dot.radius)),
        "{dots:?}"
    );

    // Two cubes far apart are each covered as if alone.
    let cubes = [0.0, 3000.0]
        .map(|x| cuboid(Vec3::ONE).iter().map(|corner| corner + Vec3::X * x).collect::<Vec<_>>());
    let [both, one] = [(cubes.concat(), 32), (cubes[0].clone(), 16)]
        .map(|(corners, count)| Cover::fit(&soup(&corners), count).unwrap().overshoot);
    assert!(both < one * 1.1, "{both} {one}");
    // A bowl is lined and not plugged.
    let bowl = Cover::fit(&soup(&patch(24, |u, v| round(u, v * 0.7))), 64).unwrap();
    assert!(
        bowl.overshoot < 0.3 && !bowl.hits_sphere(Sphere::new(Vec3::ZERO, 0.5)),
        "{}",
        bowl.overshoot
    );

    let (half, rng) = (vec3(2.0, 1.0, 0.5), &mut Rng::with_seed(7));
    let Cover { spheres, overshoot, .. } = Cover::fit(&soup(&cuboid(half)), 20).unwrap();
    let on =
        |sphere: &Sphere, rng: &mut Rng| sphere.center + random(rng).normalize() * sphere.radius;
    let greatest = (0..200_000)
        .map(|nth| on(&spheres[nth % spheres.len()], rng))
        .map(|point| (point.abs() - half).max(Vec3::ZERO).length())
        .fold(0.0, f32::max);
    assert!((overshoot / greatest - 1.0).abs() < 0.02, "{overshoot} {greatest}");
}

#[test]
fn more_spheres_never_overshoot_more() {
    let rng = &mut Rng::with_seed(8);
    let drum = |radius: f32, height: f32| {
        lathe(20, &[(0.0, 0.0), (radius, 0.0), (radius, height), (0.0, height)])
    };
    let shapes = [
        ("disc", drum(1.0, 0.02 + 0.1 * rng.f32())),
        ("squat drum", drum(1.0, 0.3 + 0.5 * rng.f32())),
        ("drum", drum(60.0, 107.0)),
        ("box", cuboid(random(rng).abs() + 0.3)),
        ("plate", cuboid(vec3(1.0 + rng.f32(), 0.03, 1.0))),
    ];
    shapes.into_par_iter().for_each(|(name, corners)| {
        let counts = (1..=16).chain([18, 20, 22, 24]);
        let overshoots: Vec<f32> =
            counts.map(|count| Cover::fit(&soup(&corners), count).unwrap().overshoot).collect();
        let mut least = f32::MAX;
        for overshoot in &overshoots {
            assert!(*overshoot <= 1.02 * least.min(1e30), "{name}: {overshoots:?}");
            least = least.min(*overshoot);
        }
        // Nor does the cover stay as it was.
        assert!(overshoots[19] < 0.62 * overshoots[0], "{name}: {overshoots:?}");
    });
}

#[test]
fn a_model_made_of_balls_gets_those_balls() {
    let balls = [(Vec3::ZERO, 1.0), (Vec3::Y * 1.3, 0.7), (Vec3::Y * 2.2, 0.4)];
    let ball = |(center, radius): (Vec3, f32)| patch(24, move |u, v| center + round(u, v) * radius);
    let snowman = soup(&balls.map(ball).concat());
    for count in [3, 4, 10] {
        let cover = Cover::fit(&snowman, count).unwrap();
        assert!(cover.overshoot < 0.015, "{cover:?}");
        for (sphere, (center, radius)) in cover.spheres.iter().zip(balls) {
            assert!(
                sphere.center.distance(center) + (sphere.radius - radius).abs() < 0.01,
                "{cover:?}"
            );
        }
    }
    assert_eq!(Cover::fit_within(&snowman, 64, 0.02).unwrap().spheres.len(), 3);
}

#[test]
fn a_pile_of_faces_does_not_let_the_outside_into_a_closed_model() {
    let rng = &mut Rng::with_seed(9);
    let pile = (0..3 * 30_000).map(|_| random(rng).normalize() * 0.9 + Vec3::X * 2.2);
    let corners: Vec<Vec3> = cuboid(Vec3::ONE).into_iter().chain(pile).collect();
    let spheres = Cover::fit(&soup(&corners), 40).unwrap().spheres;
    for point in (0..5000).map(|_| random(rng).as_dvec3()) {
        assert!(spheres.iter().any(|sphere| is_in(point, sphere)), "{point}");
    }
}

#[test]
fn slivers_are_held_though_few_of_them_guide_the_fit() {
    let rod = soup(&lathe(600, &[(0.0, 0.0), (1.0, 0.0), (1.0, 10.0), (0.0, 10.0)]));
    let cover = Cover::fit(&rod, 8).unwrap();
    assert_eq!(uncovered(&rod, &cover.spheres), None);
    // Eight in a row reach 1.18 from the axis, and 0.55 beyond the ends.
    assert!(cover.overshoot < 0.56, "{}", cover.overshoot);
}

#[test]
fn within_gives_the_fewest_spheres() {
    let surface = torus();
    let cover = Cover::fit_within(&surface, 64, 0.45).unwrap();
    assert!(
        cover.overshoot <= 0.45
            && Cover::fit(&surface, cover.spheres.len() - 1).unwrap().overshoot > 0.45
    );
    assert_eq!(Cover::fit_within(&surface, 4, 0.01), Cover::fit(&surface, 4));
    assert_eq!(Cover::fit_within(&surface, 64, 9.0).unwrap().spheres.len(), 1);
}

#[test]
fn the_threads_change_no_bit() {
    let surface = torus();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| Cover::fit(&surface, 9))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn bad_input_is_refused_and_unused_vertices_do_not_count() {
    let points = [Vec3::X, Vec3::NAN, Vec3::Y, Vec3::Z];
    let with = |triangle| Surface::new((&points[..]).into(), &[triangle]).unwrap();
    assert_eq!(Cover::fit(&with([0, 1, 2]), 4), Err(FitError::NotFinite { index: 1 }));
    assert_eq!(
        uncovered(&with([0, 2, 3]), &Cover::fit(&with([0, 2, 3]), 4).unwrap().spheres),
        None
    );
    assert_eq!(Cover::fit(&Surface::default(), 4), Err(FitError::Empty));
    for count in [0, 1025] {
        assert_eq!(Cover::fit(&with([0, 2, 3]), count), Err(FitError::SphereCount));
    }
}

#[test]
fn hit_tests_take_the_deepest_and_the_earliest_sphere() {
    let pair = Cover::from(vec![Sphere::new(Vec3::X * 3.0, 1.0), Sphere::new(Vec3::X * -3.0, 2.0)]);
    let (ball, gap) =
        (|x: f32, radius| Sphere::new(Vec3::X * x, radius), Aabb::new(Vec3::ZERO, Vec3::ONE));
    assert!(!pair.hits_sphere(ball(0.5, 1.0)) && !pair.hits_aabb(gap));
    assert_eq!(
        pair.contact_sphere(ball(0.0, 2.5)).map(|contact| (contact.depth, contact.normal)),
        Some((1.5, Vec3::NEG_X))
    );
    assert_eq!(pair.sweep_sphere(Vec3::X * 10.0, ball(10.0, 1.0)).unwrap().time, 0.5);
    assert_eq!(pair.sweep_aabb(Vec3::X * 4.0, gap).unwrap().time, 0.25);
    assert_eq!(Ray::new(Vec3::ZERO, Vec3::X).cast_cover(&pair).unwrap().time, 2.0);
    assert_eq!(Ray::new(Vec3::ZERO, Vec3::Y).cast_cover(&pair), None);
    let above = pair.clone().placed(Vec3::Y * 8.0);
    assert!(!above.hits_cover(&pair) && above.contact_cover(&pair).is_none());
    assert_eq!(above.sweep_cover(Vec3::NEG_Y * 8.0, &pair).unwrap().time, 0.5);
}
