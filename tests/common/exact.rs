//! Proves that pieces hold a triangle in exact arithmetic, by cutting each piece away from it.

use bsphere::glam::{DVec3, Vec3};
use bsphere::{OrientedBox, Piece, Surface};
use num_bigint::{BigInt, Sign};
use num_integer::Integer;

/// A point as x, y and z over w; or a plane, which has the points with a positive product beyond it.
type Four = [BigInt; 4];

/// Every `f32` times this power of two is whole.
const SHIFT: usize = 149;

fn whole(number: f32) -> BigInt {
    let (exponent, fraction) = (number.to_bits() >> 23 & 0xff, number.to_bits() & 0x7f_ffff);
    let size = match exponent {
        0 => BigInt::from(fraction),
        _ => BigInt::from(fraction | 1 << 23) << (exponent - 1),
    };
    if number < 0.0 { -size } else { size }
}

fn reduced(four: Four) -> Four {
    let divisor = four.iter().fold(BigInt::ZERO, |divisor, number| divisor.gcd(number));
    if divisor == BigInt::ZERO { four } else { four.map(|number| number / &divisor) }
}

fn point(at: Vec3) -> Four {
    reduced([whole(at.x), whole(at.y), whole(at.z), BigInt::from(1) << SHIFT])
}

fn dot(a: &[BigInt], b: &[BigInt]) -> BigInt {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plane_through(corners: [Vec3; 3]) -> Four {
    let [a, b, c] = corners.map(|corner| corner.to_array().map(whole));
    let [u, v] = [&b, &c].map(|to| [0, 1, 2].map(|axis| &to[axis] - &a[axis]));
    let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &u[i] * &v[j] - &u[j] * &v[i]);
    let offset = -dot(&normal, &a);
    let [x, y, z] = normal.map(|number| number << SHIFT);
    reduced([x, y, z, offset])
}

/// Every plane through three of `points` that has the rest behind it.
pub fn hull_planes(points: &[Vec3]) -> Vec<Four> {
    let (exact, mut planes): (Vec<Four>, _) =
        (points.iter().copied().map(point).collect(), Vec::new());
    let all = || 0..points.len();
    for (a, b, c) in all().flat_map(|a| all().flat_map(move |b| all().map(move |c| (a, b, c)))) {
        let corners = [a, b, c].map(|index| points[index]);
        let [origin, to_b, to_c] = corners.map(|corner| corner.as_dvec3());
        let (u, v) = (to_b - origin, to_c - origin);
        let is_far_beyond = |other: &Vec3| {
            let offset = other.as_dvec3() - origin;
            u.cross(v).dot(offset) > 1e-12 * u.length() * v.length() * offset.length()
        };
        if a < b && a < c && b != c && !points.iter().any(is_far_beyond) {
            let plane = plane_through(corners);
            let signs: Vec<Sign> = exact.iter().map(|point| dot(&plane, point).sign()).collect();
            if !signs.contains(&Sign::Plus)
                && signs.contains(&Sign::Minus)
                && !planes.contains(&plane)
            {
                planes.push(plane);
            }
        }
    }
    assert!(planes.len() >= 4, "the hull is flat: {points:?}");
    planes
}

fn box_planes(OrientedBox { center, size, rotation }: OrientedBox) -> Vec<Four> {
    let [x, y, z, w] = &rotation.to_array().map(whole);
    // The columns of the rotation, times the square of the quaternion's length.
    let axes = [
        [w * w + x * x - y * y - z * z, (x * y + w * z) * 2, (x * z - w * y) * 2],
        [(x * y - w * z) * 2, w * w - x * x + y * y - z * z, (y * z + w * x) * 2],
        [(x * z + w * y) * 2, (y * z - w * x) * 2, w * w - x * x - y * y + z * z],
    ];
    let (length, center) = (x * x + y * y + z * z + w * w, center.to_array().map(whole));
    let side = |axis: usize, sign: i32| {
        let normal = axes[axis].clone().map(|number: BigInt| number * sign * 2);
        let offset = -dot(&normal, &center) - whole(size[axis]) * &length;
        let [x, y, z] = normal.map(|number| number << SHIFT);
        reduced([x, y, z, offset])
    };
    (0..3).flat_map(|axis| [side(axis, 1), side(axis, -1)]).collect()
}

/// The parts of `polygon` that are not beyond `plane`, and that are.
fn split(polygon: Vec<Four>, plane: &Four) -> [Vec<Four>; 2] {
    let heights: Vec<BigInt> = polygon.iter().map(|point| dot(plane, point)).collect();
    if heights.iter().all(|height| height.sign() != Sign::Plus) {
        return [polygon, Vec::new()];
    }
    let [mut within, mut beyond] = [Vec::new(), Vec::new()];
    for (from, to) in (0..polygon.len()).map(|from| (from, (from + 1) % polygon.len())) {
        let (before, after) = (&heights[from], &heights[to]);
        within.extend((before.sign() != Sign::Plus).then(|| polygon[from].clone()));
        beyond.extend((before.sign() != Sign::Minus).then(|| polygon[from].clone()));
        if before.sign() * after.sign() == Sign::Minus {
            let [before, after] = [before, after].map(|it| BigInt::from(it.magnitude().clone()));
            let crossing = reduced(
                [0, 1, 2, 3].map(|it| &polygon[from][it] * &after + &polygon[to][it] * &before),
            );
            within.push(crossing.clone());
            beyond.push(crossing);
        }
    }
    [within, beyond]
}

fn rounded(point: &Four) -> DVec3 {
    let number = |axis: usize| {
        let scaled: BigInt = (&point[axis] << 200) / &point[3];
        scaled.to_string().parse::<f64>().unwrap() / 2f64.powi(200)
    };
    [0, 1, 2].map(number).into()
}

fn is_in_round(point: DVec3, piece: &Piece) -> bool {
    let (a, b, radius) = match piece {
        Piece::Sphere(it) => (it.center, it.center, it.radius),
        Piece::Capsule(it) => (it.a, it.b, it.radius),
        _ => return false,
    };
    let (a, b) = (a.as_dvec3(), b.as_dvec3());
    let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-300)).clamp(0.0, 1.0);
    point.distance(a.lerp(b, along)) < f64::from(radius)
}

/// A corner of a part of `surface` that no hull or box of `pieces` holds, nor one of the round ones.
pub fn unheld(surface: &Surface, pieces: &[Piece]) -> Option<DVec3> {
    let planes = |piece: &Piece| match piece {
        Piece::Hull(hull) => Some(hull_planes(&hull.points)),
        Piece::Box(solid) => Some(box_planes(*solid)),
        _ => None,
    };
    let solids: Vec<Vec<Four>> = pieces.iter().filter_map(planes).collect();
    let triangles = surface.triangles().iter().map(|corners| &corners[..]);
    triangles.chain(surface.points().chunks(1)).find_map(|face| {
        let corners: Vec<Four> =
            face.iter().map(|it| point(surface.vertices()[*it as usize].into())).collect();
        let mut parts = vec![corners];
        for planes in &solids {
            for mut part in std::mem::take(&mut parts) {
                let misses =
                    |plane: &Four| part.iter().all(|point| dot(plane, point).sign() == Sign::Plus);
                if planes.iter().any(misses) {
                    parts.push(part);
                    continue;
                }
                for plane in planes {
                    let [within, beyond] = split(part, plane);
                    parts.extend((!beyond.is_empty()).then_some(beyond));
                    part = within;
                }
            }
        }
        let mut parts = parts.iter().map(|part| part.iter().map(rounded).collect::<Vec<_>>());
        let is_held =
            |part: &[DVec3]| pieces.iter().any(|it| part.iter().all(|at| is_in_round(*at, it)));
        parts.find(|part| !is_held(part)).map(|part| part[0])
    })
}
