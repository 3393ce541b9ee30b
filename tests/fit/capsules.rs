//! Capsules hold, and are near the best that a slow search finds.

use bsphere::glam::{DVec3, Quat, Vec3};
use bsphere::{Capsule, Method, Positions};
use fastrand::Rng;

use crate::brute_capsule::least_volume;

fn contains(Capsule { a, b, radius }: Capsule, point: Vec3) -> bool {
    let fraction = ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
    let plain = point.distance_squared(if fraction.is_nan() { a } else { a + (b - a) * fraction })
        <= radius * radius;
    let [point, a, b] = [point, a, b].map(|vector| vector.as_dvec3());
    let nearest: DVec3 = a
        + (b - a) * ((point - a).dot(b - a) / (b - a).length_squared().max(1e-300)).clamp(0.0, 1.0);
    plain && point.distance(nearest) <= radius.into()
}

#[test]
fn capsules_hold_and_are_within_three_percent_of_a_search_over_directions() {
    let rng = &mut Rng::with_seed(9);
    let vector = |rng: &mut Rng| Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
    for round in 0..24 {
        let (size, turn) = (vector(rng).powf(3.0), Quat::from_scaled_axis(vector(rng) * 3.0));
        let (count, is_round) = (rng.choice([4, 9, 60, 700]).unwrap(), rng.bool());
        let point = |point: Vec3| turn * (size * if is_round { point.normalize() } else { point });
        let points: Vec<Vec3> = (0..count).map(|_| point(vector(rng))).collect();
        let capsule = Capsule::fit(Positions::from(&points[..])).unwrap();
        assert!(capsule.volume() <= least_volume(&points, 400) * 1.03, "{round}");
        for (scale, shift) in [(1.0, 0.0), (1.0, 3e4), (1e-21, 0.0), (1e15, 1e15)] {
            let points: Vec<Vec3> = points.iter().map(|point| point * scale + shift).collect();
            let (capsule, sphere) = (
                Capsule::fit((&points[..]).into()).unwrap(),
                Method::Exact.fit((&points[..]).into()).unwrap(),
            );
            assert!(
                points.iter().all(|point| contains(capsule, *point)),
                "{round} {scale} {shift}"
            );
            assert!(
                capsule.volume()
                    <= Capsule { a: sphere.center, b: sphere.center, radius: sphere.radius }
                        .volume()
            );
        }
    }
}

#[test]
fn a_line_and_a_point_have_thin_capsules() {
    let line = Capsule::fit((&[Vec3::ZERO, Vec3::ONE, Vec3::ONE * 9.0][..]).into()).unwrap();
    assert!(
        line.radius < 1e-4 && (line.a.distance(line.b) - 9.0 * 3f32.sqrt()).abs() < 1e-3,
        "{line:?}"
    );
    assert_eq!(
        Capsule::fit((&[Vec3::X][..]).into()),
        Ok(Capsule { a: Vec3::X, b: Vec3::X, radius: 0.0 })
    );
}
