//! Hit tests between pieces, against distances that are found by sampling.

use bsphere::glam::{Quat, Vec3};
use bsphere::{Capsule, Hull, OrientedBox, Piece, Pose, Ray, Sphere};
use fastrand::Rng;

const CLOSE: f32 = 5e-3;

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}

fn piece(kind: usize, rng: &mut Rng) -> Piece {
    let (center, radius) = (vector(rng) * 1.5, 0.1 + rng.f32() * 0.6);
    let size = vector(rng).abs() * 2.0 + 0.1;
    match kind {
        0 => Piece::Sphere(Sphere::new(center, radius)),
        1 => Piece::Capsule(Capsule { a: center, b: center + vector(rng), radius }),
        2 => Piece::Box(OrientedBox { center, size, rotation: Quat::IDENTITY }),
        3 => Piece::Hull(Hull { points: (0..12).map(|_| center + vector(rng)).collect() }),
        _ => Piece::Box(OrientedBox {
            center,
            size,
            rotation: Quat::from_scaled_axis(vector(rng) * 2.0),
        }),
    }
}

const KINDS: usize = 5;

/// How far `piece` reaches along the unit `direction`.
fn reach(piece: &Piece, direction: Vec3) -> f32 {
    match piece {
        Piece::Sphere(it) => it.center.dot(direction) + it.radius,
        Piece::Capsule(it) => it.a.dot(direction).max(it.b.dot(direction)) + it.radius,
        Piece::Box(it) => {
            it.center.dot(direction) + (it.rotation.inverse() * direction).abs().dot(it.size / 2.0)
        }
        Piece::Hull(it) => it.points.iter().map(|at| at.dot(direction)).fold(f32::MIN, f32::max),
        _ => unreachable!(),
    }
}

/// How far `a` must move along `direction` for a plane across it to part them.
fn overlap(a: &Piece, b: &Piece, direction: Vec3) -> f32 {
    reach(b, direction) + reach(a, -direction)
}

/// The least overlap that a random search finds; negative if they are apart.
fn least_overlap(a: &Piece, b: &Piece, rng: &mut Rng) -> f32 {
    let mut best = Vec3::X;
    for round in 0..3000 {
        let step = if round < 300 { 9.0 } else { 0.5 * 0.997f32.powi(round - 300) };
        let other = (best + vector(rng) * step).normalize();
        best = if overlap(a, b, other) < overlap(a, b, best) { other } else { best };
    }
    overlap(a, b, best)
}

fn pairs(seed: u64) -> impl Iterator<Item = (Piece, Piece, Rng)> {
    let mut rng = Rng::with_seed(seed);
    (0..40 * KINDS * KINDS).map(move |nth| {
        (piece(nth % KINDS, &mut rng), piece(nth / KINDS % KINDS, &mut rng), rng.fork())
    })
}

#[test]
fn a_contact_is_the_shortest_way_out() {
    let mut hits = 0;
    for (a, b, mut rng) in pairs(1) {
        let sampled = least_overlap(&a, &b, &mut rng);
        let Some(contact) = a.contact(&b) else {
            assert!(sampled < 4.0 * CLOSE && !a.hits(&b), "{a:?} {b:?}: {sampled}");
            continue;
        };
        assert!(contact.depth <= sampled + CLOSE, "{a:?} {b:?}: {contact:?} {sampled}");
        assert!(
            (overlap(&a, &b, contact.normal) - contact.depth).abs() < CLOSE,
            "{a:?} {b:?}: {contact:?}"
        );
        let point = Piece::Sphere(Sphere::new(contact.point, 0.0));
        for own in [&a, &b] {
            assert!(least_overlap(&point, own, &mut rng) > -CLOSE, "{a:?} {b:?}: {contact:?}");
        }
        hits += 1;
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn a_sweep_or_a_ray_stops_where_they_first_touch() {
    let mut hits = 0;
    for (a, b, mut rng) in pairs(2).filter(|(a, b, _)| !a.hits(b)) {
        let (motion, ray) =
            (vector(&mut rng) * 4.0, Ray::new(vector(&mut rng) * 3.0, vector(&mut rng) * 9.0));
        let start = Piece::Sphere(Sphere::new(ray.origin, 0.0));
        for (mover, motion, impact) in
            [(&a, motion, a.sweep(motion, &b)), (&start, ray.direction, ray.cast_piece(&b))]
        {
            let at = |time: f32| mover.placed(Pose::at(motion * time));
            let end = impact.map_or(1.0, |impact| impact.time);
            for step in (0..50).filter(|_| end > 0.0) {
                let depth = at(end * step as f32 / 50.0).contact(&b).map_or(0.0, |it| it.depth);
                assert!(depth < CLOSE, "{mover:?} {motion} {b:?}: {impact:?}");
            }
            if let Some(impact) = impact.filter(|impact| impact.time > 0.0) {
                let moved = at(impact.time);
                assert!(
                    overlap(&moved, &b, impact.normal).abs() < 4.0 * CLOSE,
                    "{mover:?} {b:?}: {impact:?}"
                );
                assert!(
                    least_overlap(&moved, &b, &mut rng) > -CLOSE,
                    "{mover:?} {b:?}: {impact:?}"
                );
                assert!(
                    (reach(&b, impact.normal) - impact.point.dot(impact.normal)).abs()
                        < 4.0 * CLOSE
                );
                hits += 1;
            }
        }
    }
    assert!(hits > 50, "{hits}");
}

#[test]
fn crossing_axes_tiny_pieces_and_far_rays_are_no_trouble() {
    for scale in [1e-6, 1.0, 1e6] {
        let rod = |axis: Vec3| {
            Piece::Capsule(Capsule { a: -axis * scale, b: axis * scale, radius: 0.25 * scale })
        };
        let contact = rod(Vec3::X).contact(&rod(Vec3::Y)).unwrap();
        assert!(
            (contact.depth / scale - 0.5).abs() < CLOSE && contact.normal.z.abs() > 0.99,
            "{contact:?}"
        );
        assert!((rod(Vec3::X).contact(&rod(Vec3::X)).unwrap().depth / scale - 0.5).abs() < 0.02);
        let impact =
            Ray::new(Vec3::Y * 1e4 * scale, -Vec3::Y * scale).cast_piece(&rod(Vec3::X)).unwrap();
        assert!(
            (impact.time - 9999.75).abs() < CLOSE && (impact.point.y / scale - 0.25).abs() < CLOSE
        );
    }
}

#[test]
fn a_piece_without_geometry_hits_nothing() {
    let ball = Piece::Sphere(Sphere::new(Vec3::ZERO, 9.0));
    for empty in [Piece::Mesh, Piece::Hull(Hull { points: Vec::new() })] {
        assert!(!ball.hits(&empty) && !empty.hits(&ball) && !empty.hits(&empty));
        assert_eq!(empty.sweep(Vec3::X, &ball), None);
        assert_eq!(Ray::new(Vec3::ZERO, Vec3::X).cast_piece(&empty), None);
    }
}
