//! `exact` against brute force.

use bsphere::glam::{DMat3, DVec3, Vec3};
use bsphere::{Method, Positions, Sphere};
use fastrand::Rng;

use crate::clouds::{SHAPES, assert_holds, cloud};

fn reach(points: &[DVec3], center: DVec3) -> f64 {
    points.iter().map(|point| point.distance(center)).fold(0.0, f64::max)
}

/// Tries the circumcentre of every two, three and four points, and keeps the one with least reach.
fn brute_force(points: &[DVec3]) -> (DVec3, f64) {
    let mut best = (points[0], reach(points, points[0]));
    let mut offer = |center: DVec3| {
        if center.is_finite() && reach(points, center) < best.1 {
            best = (center, reach(points, center));
        }
    };
    let meet = |rows: [DVec3; 3], sides: [f64; 3]| {
        DMat3::from_cols(rows[0], rows[1], rows[2]).transpose().inverse() * DVec3::from(sides) / 2.0
    };
    for (i, &origin) in points.iter().enumerate() {
        let arms: Vec<DVec3> = points[..i].iter().map(|point| point - origin).collect();
        for (j, &a) in arms.iter().enumerate() {
            offer(origin + a / 2.0);
            for (k, &b) in arms[..j].iter().enumerate() {
                offer(origin + meet([a, b, a.cross(b)], [a.dot(a), b.dot(b), 0.0]));
                for &c in &arms[..k] {
                    offer(origin + meet([a, b, c], [a.dot(a), b.dot(b), c.dot(c)]));
                }
            }
        }
    }
    best
}

/// Brute force on a growing subset, whose radius is a lower bound, until that is nearly enough.
fn least_radius(points: &[[f32; 3]]) -> f64 {
    let origin = Vec3::from(points[0]).as_dvec3();
    let all: Vec<DVec3> = points.iter().map(|p| Vec3::from(*p).as_dvec3() - origin).collect();
    let mut subset = all[..all.len().min(9)].to_vec();
    loop {
        let (center, radius) = brute_force(&subset);
        let far = all.iter().max_by(|a, b| a.distance(center).total_cmp(&b.distance(center)));
        if far.unwrap().distance(center) <= radius * (1.0 + 1e-8) {
            return radius;
        }
        subset.push(*far.unwrap());
    }
}

fn assert_smallest(points: &[[f32; 3]], label: &str) {
    let sphere @ Sphere { center, radius } =
        Method::Exact.fit(Positions::from_slice(points)).unwrap();
    assert_holds(sphere, points);
    let least = least_radius(points);
    let rounding = center.abs().map(|c| c.next_up() - c).as_dvec3().length() / 2.0;
    let underflow = if least < 1e-18 { 5e-23 } else { 0.0 };
    let most = least * (1.0 + 1e-6) + rounding + underflow;
    assert!(f64::from(radius) <= most, "{label}: {sphere:?}, but {least} would do");
}

#[test]
fn is_smallest_on_a_few_points() {
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        assert_smallest(&cloud(seed as usize % SHAPES, rng.usize(1..=9), rng), &format!("{seed}"));
    }
}

#[test]
fn is_smallest_on_many_points() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let points = cloud(seed as usize % SHAPES, rng.usize(10..3000), rng);
        assert_smallest(&points, &format!("{seed}"));
    }
}

#[test]
fn finds_one_outlier_wherever_it_hides() {
    let rng = &mut Rng::with_seed(5);
    let base: Vec<[f32; 3]> = (0..700).map(|_| [rng.f32(), rng.f32(), rng.f32()]).collect();
    for index in 0..base.len() {
        let mut points = base.clone();
        points[index] = [1.3, 1.2, -0.4];
        assert_smallest(&points, &format!("outlier at {index}"));
    }
}

#[test]
fn one_point_has_radius_zero() {
    for count in [1, 2, 1000] {
        let sphere = Method::Exact.fit(Positions::from_slice(&vec![[1e9, -2.0, 0.1]; count]));
        assert_eq!(sphere, Ok(Sphere::new(Vec3::new(1e9, -2.0, 0.1), 0.0)));
    }
}
