//! The hit tests against parry3d, on seeded random shapes.

use bsphere::glam::Vec3;
use bsphere::{Aabb, Contact, Impact, Ray, Sphere};
use fastrand::Rng;
use parry3d::math::{Pose, Vector};
use parry3d::query::{self, ShapeCastOptions};
use parry3d::shape::{Ball, Cuboid, Shape};

/// parry3d works in `f32`, and for some pairs by iteration.
const CLOSE: f32 = 2e-3;

struct Theirs(Pose, Box<dyn Shape>);

fn convert(vector: Vec3) -> Vector {
    vector.to_array().into()
}

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 5.0 - 2.5))
}

fn sphere(rng: &mut Rng) -> (Sphere, Theirs) {
    let (center, radius) = (vector(rng), 0.1 + rng.f32() * 1.5);
    (
        Sphere::new(center, radius),
        Theirs(Pose::from_translation(convert(center)), Box::new(Ball::new(radius))),
    )
}

fn aabb(rng: &mut Rng) -> (Aabb, Theirs) {
    let (center, half) = (vector(rng), vector(rng).abs() * 0.6 + 0.1);
    let theirs =
        Theirs(Pose::from_translation(convert(center)), Box::new(Cuboid::new(convert(half))));
    (Aabb::new(center - half, center + half), theirs)
}

fn compare_contact(ours: Option<Contact>, a: &Theirs, b: &Theirs) {
    let theirs = query::contact(&a.0, &*a.1, &b.0, &*b.1, 100.0).unwrap().unwrap();
    match ours {
        None => assert!(theirs.dist > -CLOSE, "{theirs:?}"),
        Some(ours) => {
            assert!((ours.depth + theirs.dist).abs() < CLOSE, "{ours:?} {theirs:?}");
            // Normals can tie, so ours is judged by what it does.
            let moved = Pose::from_translation(a.0.translation + convert(ours.normal * ours.depth));
            let after = query::contact(&moved, &*a.1, &b.0, &*b.1, 100.0).unwrap().unwrap();
            assert!(after.dist.abs() < CLOSE, "{ours:?} {after:?}");
        }
    }
}

fn compare_sweep(ours: Option<Impact>, motion: Vec3, a: &Theirs, b: &Theirs) {
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let theirs =
        query::cast_shapes(&a.0, convert(motion), &*a.1, &b.0, Vector::ZERO, &*b.1, options);
    let times = [ours.map(|hit| hit.time), theirs.unwrap().map(|hit| hit.time_of_impact)];
    if times[0].zip(times[1]).is_some_and(|(ours, theirs)| (ours - theirs).abs() < CLOSE) {
        return;
    }
    // They may differ on a graze, where the shapes stay within a hair of touching between the two.
    let [first, second] = times.map(|time| time.unwrap_or(1.0));
    for step in (0..=200).filter(|_| times != [None; 2]) {
        let time = first + (second - first) * step as f32 / 200.0;
        let moved = Pose::from_translation(a.0.translation + convert(motion * time));
        let gap = query::contact(&moved, &*a.1, &b.0, &*b.1, 100.0).unwrap().unwrap().dist;
        assert!(gap > -CLOSE && (step > 0 || ours.is_none() || gap < CLOSE), "{times:?}: {gap}");
    }
}

#[test]
fn contacts_and_sweeps_agree() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..20_000 {
        let (a, b, c, d, motion) =
            (sphere(rng), sphere(rng), aabb(rng), aabb(rng), vector(rng) * 3.0);
        compare_contact(a.0.contact_sphere(b.0), &a.1, &b.1);
        compare_contact(a.0.contact_aabb(c.0), &a.1, &c.1);
        compare_contact(c.0.contact_aabb(d.0), &c.1, &d.1);
        compare_sweep(a.0.sweep_sphere(motion, b.0), motion, &a.1, &b.1);
        compare_sweep(a.0.sweep_aabb(motion, c.0), motion, &a.1, &c.1);
        compare_sweep(c.0.sweep_aabb(motion, d.0), motion, &c.1, &d.1);
    }
}

#[test]
fn rays_agree() {
    let rng = &mut Rng::with_seed(2);
    let mut hits = 0;
    for _ in 0..20_000 {
        let (ray, a, b) = (Ray::new(vector(rng), vector(rng)), sphere(rng), aabb(rng));
        let their_ray = query::Ray::new(convert(ray.origin), convert(ray.direction));
        for (ours, shape) in [(ray.cast_sphere(a.0), a.1), (ray.cast_aabb(b.0), b.1)] {
            let theirs = shape.1.cast_ray_and_get_normal(&shape.0, &their_ray, f32::MAX, true);
            assert_eq!(ours.is_some(), theirs.is_some(), "{ray:?}");
            if let Some((ours, theirs)) = ours.zip(theirs) {
                assert!((ours.time - theirs.time_of_impact).abs() < CLOSE, "{ours:?} {theirs:?}");
                assert!(ours.time == 0.0 || convert(ours.normal).distance(theirs.normal) < CLOSE);
                hits += 1;
            }
        }
    }
    assert!(hits > 2000);
}
