//! The hit tests, on worked examples and against their own definitions. The comparison with parry3d
//! is in `benches/tests`, beside the other peers.

use bsphere::glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use bsphere::{Aabb, Circle, Ray, Rect, Sphere};
use fastrand::Rng;

const UNIT: Aabb = Aabb::new(Vec3::ZERO, Vec3::ONE);

fn ball(x: f32, y: f32, z: f32, radius: f32) -> Sphere {
    Sphere::new(vec3(x, y, z), radius)
}

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 6.0 - 3.0))
}

#[test]
fn circles_hit_rectangles_from_outside_and_inside() {
    let side = Circle::new(vec2(170.0, 130.0), 25.0)
        .contact_rect(Rect::new(100.0, 100.0, 50.0, 60.0))
        .unwrap();
    assert_eq!((side.point, side.normal, side.depth), (vec2(150.0, 130.0), Vec2::X, 5.0));
    let rect = Rect::new(200.0, 120.0, 40.0, 40.0);
    let inside = Circle::new(vec2(220.0, 140.0), 20.0).contact_rect(rect).unwrap();
    assert_eq!((inside.normal.length(), inside.depth), (1.0, 40.0));
    assert!(Circle::new(vec2(197.0, 116.0), 5.0).hits_rect(rect));
    assert!(!Circle::new(vec2(196.0, 116.0), 5.0).hits_rect(rect));
    let corner = Circle::new(vec2(197.0, 100.0), 5.0).sweep_rect(vec2(0.0, 32.0), rect).unwrap();
    assert_eq!(
        (corner.time, corner.point, corner.normal),
        (0.5, vec2(200.0, 120.0), vec2(-0.6, -0.8))
    );
    let boxes = Rect::new(238.0, 130.0, 10.0, 10.0).contact_rect(rect).unwrap();
    assert_eq!((boxes.point, boxes.normal, boxes.depth), (vec2(239.0, 135.0), Vec2::X, 2.0));
    let coin = Circle::new(Vec2::ZERO, 1.0);
    assert!(coin.hits_circle(coin) && !coin.hits_circle(Circle::new(vec2(2.0, 0.0), 1.0)));
    assert_eq!(coin.contact_circle(coin).unwrap().depth, 2.0);
    assert_eq!(
        coin.sweep_circle(vec2(8.0, 0.0), Circle::new(vec2(4.0, 0.0), 1.0)).unwrap().time,
        0.25
    );
}

#[test]
fn touching_is_a_hit_except_between_spheres() {
    let (a, b) = (ball(0.0, 0.0, 0.0, 2.0), ball(3.0, 4.0, 0.0, 3.0));
    assert!(!a.hits_sphere(b) && a.placed(vec3(0.001, 0.0, 0.0)).hits_sphere(b));
    assert_eq!(a.sweep_sphere(Vec3::NEG_X, b), None);
    assert_eq!(a.sweep_sphere(Vec3::X, b).unwrap().time, 0.0);
    assert_eq!(ball(4.0, 5.0, 0.5, 5.0).contact_aabb(UNIT).unwrap().depth, 0.0);
    assert!(UNIT.hits_aabb(Aabb::new(Vec3::ONE, Vec3::splat(2.0))));
    assert_eq!(Ray::new(vec3(-4.0, 2.0, 0.0), Vec3::X * 2.0).cast_sphere(a).unwrap().time, 2.0);
    assert_eq!(Ray::new(vec3(2.0, 0.0, 0.0), Vec3::X).cast_sphere(a).unwrap().time, 0.0);
    assert_eq!(Ray::new(vec3(-4.0, 1.0, 1.0), Vec3::X).cast_aabb(UNIT).unwrap().time, 4.0);
}

#[test]
fn a_path_that_exactly_grazes_hits_whatever_the_rounding() {
    let rng = &mut Rng::with_seed(5);
    let platform = Aabb::new(vec3(0.0, -1.0, -1.0), vec3(10.0, 0.0, 1.0));
    for _ in 0..2000 {
        let (radius, motion) = (0.01 + rng.f32(), Vec3::X * (2.5 + 7.0 * rng.f32()));
        let rolling = ball(-2.0, radius, 0.0, radius);
        let times = [
            rolling.sweep_aabb(motion, platform),
            Ray::new(rolling.center, motion).cast_sphere(ball(0.0, 0.0, 0.0, radius)),
        ];
        for time in times.map(|impact| impact.expect("touching is a hit").time) {
            assert!((time * motion.x - 2.0).abs() < 1e-5, "{rolling:?} by {motion}: {time}");
        }
    }
}

#[test]
fn degenerate_input_gives_unit_normals_or_a_miss() {
    let a = ball(0.5, 0.5, 0.5, 1.0);
    assert_eq!(
        a.contact_sphere(a).map(|contact| (contact.normal, contact.depth)),
        Some((Vec3::X, 2.0))
    );
    assert_eq!(Ray::new(a.center, Vec3::ZERO).cast_aabb(UNIT).unwrap().time, 0.0);
    assert_eq!(Ray::new(Vec3::NEG_ONE, Vec3::ZERO).cast_aabb(UNIT), None);
    assert_eq!(Ray::new(Vec3::NEG_ONE, Vec3::ZERO).cast_sphere(a), None);
    let (bad, bad_box) =
        (ball(f32::NAN, 0.5, 0.5, 1.0), Aabb::new(vec3(0.0, f32::NAN, 0.0), Vec3::ONE));
    assert_eq!(
        [
            bad.sweep_sphere(Vec3::X, a),
            bad.sweep_aabb(Vec3::X, UNIT),
            a.sweep_aabb(Vec3::X, bad_box)
        ],
        [None; 3]
    );
    assert_eq!(Ray::new(vec3(-1.0, 0.5, 0.5), Vec3::X).cast_aabb(bad_box), None);
    assert!(ball(0.0, 0.0, 0.0, 2e30).hits_sphere(ball(3e30, 0.0, 0.0, 2e30)));
}

#[test]
fn a_fast_bullet_does_not_tunnel() {
    let wall = Aabb::new(vec3(0.0, -1.0, -1.0), vec3(0.0, 1.0, 1.0));
    for radius in [0.0, 1e-20, 1e-3] {
        let (bullet, motion) = (ball(-1e6, 0.0, 0.0, radius), vec3(4e6, 0.1, 0.0));
        let impact = bullet.sweep_aabb(motion, wall).unwrap();
        assert_eq!((impact.time, impact.normal), (0.25, Vec3::NEG_X));
        assert_eq!(
            bullet.sweep_sphere(motion, ball(0.0, 0.0, 0.0, 0.03)).map(|impact| impact.time),
            Some(0.25)
        );
        assert_eq!(bullet.sweep_sphere(motion, ball(0.0, 0.0, 0.0, 0.02)), None);
    }
}

#[test]
fn contacts_separate_and_sweeps_stop_at_the_first_touch() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..20_000 {
        let (corner, motion) = (vector(rng), vector(rng) * 3.0);
        let (sphere, aabb) = (
            Sphere::new(vector(rng), rng.f32() * 2.0),
            Aabb::new(corner, corner + vector(rng).abs()),
        );
        let other = Sphere::new(corner, rng.f32() * 2.0);
        let to_box = |point: Vec3| point.distance(point.clamp(aabb.min, aabb.max));
        let to_ball = |point: Vec3| (point.distance(other.center) - other.radius).max(0.0);
        for (distance, contact, impact) in [
            (
                &to_box as &dyn Fn(Vec3) -> f32,
                sphere.contact_aabb(aabb),
                sphere.sweep_aabb(motion, aabb),
            ),
            (&to_ball, sphere.contact_sphere(other), sphere.sweep_sphere(motion, other)),
        ] {
            let gap = |moved: Vec3| distance(sphere.center + moved) - sphere.radius;
            if let Some(contact) = contact {
                assert!(
                    gap(contact.normal * contact.depth).abs() < 1e-5
                        && contact.normal.is_normalized()
                );
                assert!(
                    distance(contact.point) < 1e-5
                        && contact.point.distance(sphere.center) < sphere.radius + 1e-5
                );
                assert_eq!(impact.unwrap().time, 0.0);
                continue;
            }
            let free = impact.map_or(1.0, |impact| impact.time);
            assert!((0..=50).all(|step| gap(motion * (free * step as f32 / 50.0)) > -1e-5));
            if let Some(impact) = impact {
                let center = sphere.center + motion * impact.time;
                assert!(gap(motion * impact.time).abs() < 1e-5);
                assert!(center.abs_diff_eq(impact.point + impact.normal * sphere.radius, 1e-5));
            }
        }
    }
}

#[test]
fn merged_and_transformed_spheres_hold_and_are_tight() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| Sphere::new(vector(rng), rng.f32() * 4.0));
        let merged = a.merge(b);
        let reach = |part: Sphere| {
            part.center.as_dvec3().distance(merged.center.as_dvec3()) + f64::from(part.radius)
        };
        assert!(reach(a).max(reach(b)) <= f64::from(merged.radius));
        let least =
            ((a.center.distance(b.center) + a.radius + b.radius) / 2.0).max(a.radius).max(b.radius);
        assert!(merged.radius < least + 1e-5);

        let transform = Affine3A::from_cols_array_2d(&[(); 4].map(|()| vector(rng).to_array()));
        let (moved, exact) = (a.transformed(transform), transform.as_daffine3());
        // Power iteration finds the direction that is stretched most.
        let gram = exact.matrix3.transpose() * exact.matrix3;
        let longest =
            (0..2000).fold(vector(rng).as_dvec3(), |direction, _| (gram * direction).normalize());
        let ends =
            [1.0, -1.0].map(|sign| a.center.as_dvec3() + longest * sign * f64::from(a.radius));
        let reach = ends.map(|end| exact.transform_point3(end).distance(moved.center.as_dvec3()));
        let reach = reach[0].max(reach[1]);
        assert!(
            reach <= f64::from(moved.radius)
                && f64::from(moved.radius) < reach * (1.0 + 1e-6) + 2e-6
        );
    }
    assert_eq!(ball(1.0, 2.0, 3.0, 4.0).transformed(Affine3A::IDENTITY), ball(1.0, 2.0, 3.0, 4.0));
    assert_eq!(ball(1.0, 2.0, 3.0, 4.0).transformed(Affine3A::ZERO), ball(0.0, 0.0, 0.0, 0.0));
}
