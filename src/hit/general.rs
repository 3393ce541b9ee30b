//! Any convex pieces, as points and a radius, by `parry3d`'s GJK and EPA.

use glam::{DVec3, Vec3};
use parry3d::math::{Pose, Vector};
use parry3d::query::ShapeCastOptions;
use parry3d::query::details::{
    cast_shapes_support_map_support_map, contact_support_map_support_map,
};
use parry3d::shape::SupportMap;

use crate::shape::{Contact, Impact, Piece, Ray, Sphere};

/// A point this near to a piece, in the units of a [`Pair`], counts as in it.
const NEAR: f32 = 1e-5;

/// The points whose convex hull, grown by the radius, is a solid. There is at least one.
pub(super) type Core = (Vec<DVec3>, f64);

/// `None` for a piece that nothing can hit.
pub(super) fn core(piece: &Piece) -> Option<Core> {
    Some(piece.core()).filter(|(points, _)| !points.is_empty() && piece.is_valid())
}

struct Rounded {
    points: Vec<Vector>,
    radius: f32,
}

impl SupportMap for Rounded {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let along = |point: &&Vector| point.dot(direction);
        let farthest = self.points.iter().max_by(|a, b| along(a).total_cmp(&along(b)));
        farthest.copied().unwrap_or_default() + direction.normalize_or_zero() * self.radius
    }
}

impl Rounded {
    fn core(&self) -> Self {
        Self { points: self.points.clone(), radius: 0.0 }
    }
}

/// Two pieces, moved and scaled to about the unit ball, since `parry3d` has absolute tolerances.
struct Pair {
    a: Rounded,
    b: Rounded,
    origin: DVec3,
    size: f64,
}

/// A ball around a piece's core and radius.
fn ball((points, radius): &Core) -> (DVec3, f64) {
    let center = points.iter().sum::<DVec3>() / points.len() as f64;
    (center, points.iter().map(|point| point.distance(center)).fold(0.0, f64::max) + radius)
}

impl Pair {
    /// With `a` moved by `shift`.
    fn new(a: &Core, shift: DVec3, b: &Core) -> Self {
        let (ball_a, ball_b) = (ball(a), ball(b));
        let origin = if ball_a.1 < ball_b.1 { ball_a.0 + shift } else { ball_b.0 };
        let size = Some(ball_a.1.max(ball_b.1)).filter(|size| *size > 0.0).unwrap_or(1.0);
        let local = |(points, radius): &Core, shift: DVec3| Rounded {
            points: points.iter().map(|point| theirs((point + shift - origin) / size)).collect(),
            radius: (radius / size) as f32,
        };
        Self { a: local(a, shift), b: local(b, DVec3::ZERO), origin, size }
    }

    /// A point in both, by alternating projections from `start`. Overshooting each a little ends
    /// the search where the overlap has any volume.
    fn common_point(&self, start: Vector) -> Vector {
        let mut point = start;
        for _ in 0..200 {
            let mut is_in_both = true;
            for piece in [&self.a, &self.b] {
                let hit = closest(&Rounded { points: vec![point], radius: 0.0 }, &piece.core());
                if let Some(hit) = hit.filter(|hit| hit.dist > piece.radius + NEAR) {
                    point += hit.normal1 * (hit.dist - piece.radius) * 1.5;
                    is_in_both = false;
                }
            }
            if is_in_both {
                break;
            }
        }
        point
    }

    fn in_world(&self, point: Vector) -> DVec3 {
        self.origin + ours(point) * self.size
    }
}

fn theirs(vector: DVec3) -> Vector {
    vector.as_vec3().to_array().into()
}

fn ours(vector: Vector) -> DVec3 {
    Vec3::from(vector.to_array()).as_dvec3()
}

pub(super) fn contact(a: &Core, b: &Core) -> Option<Contact> {
    let (ball_a, ball_b) = (ball(a), ball(b));
    if ball_a.0.distance(ball_b.0) > ball_a.1 + ball_b.1 {
        return None;
    }
    let pair = Pair::new(a, DVec3::ZERO, b);
    let (cores, radii) = ([pair.a.core(), pair.b.core()], pair.a.radius + pair.b.radius);
    // Between cores the answer is exact, where on a curved surface GJK only approaches it.
    let of_cores = closest(&cores[0], &cores[1]);
    if of_cores.is_some_and(|hit| hit.dist > radii) {
        return None;
    }
    // Cores that cross or lie in one plane give EPA no volume to work on, so a few more directions
    // are tried. The depth along each follows from the support points alone.
    let [along_a, along_b] =
        cores.each_ref().map(|it| it.points[it.points.len() - 1] - it.points[0]);
    let across = [
        along_a.cross(along_b),
        (along_a + along_b).normalize_or(Vector::X).any_orthonormal_vector(),
    ];
    let found = of_cores.into_iter().chain(closest(&pair.a, &pair.b)).map(|hit| hit.normal1);
    let directions = found.chain(across).filter_map(Vector::try_normalize).flat_map(|it| [it, -it]);
    let depth = |to_b: Vector| {
        (pair.a.local_support_point(to_b) - pair.b.local_support_point(-to_b)).dot(to_b)
    };
    let (to_b, depth) = directions.map(|it| (it, depth(it))).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let start = of_cores.map_or(cores[0].points[0], |hit| hit.point1.midpoint(hit.point2));
    (depth >= 0.0).then(|| {
        let point = pair.in_world(pair.common_point(start));
        Contact::new(point, -ours(to_b), f64::from(depth) * pair.size)
    })
}

fn closest(a: &Rounded, b: &Rounded) -> Option<parry3d::query::Contact> {
    // Nothing in a pair is this far apart.
    contact_support_map_support_map(&Pose::IDENTITY, a, b, 9.0)
}

pub(super) fn sweep(a: &Core, motion: Vec3, b: &Core) -> Option<Impact> {
    contact(a, b).map(Contact::at_start).or_else(|| travel(a, motion.as_dvec3(), 1.0, b))
}

pub(super) fn cast(ray: Ray, solid: &Core) -> Option<Impact> {
    let start = core(&Piece::Sphere(Sphere::new(ray.origin, 0.0)))?;
    (contact(&start, solid).map(Contact::at_start))
        .or_else(|| travel(&start, ray.direction.as_dvec3(), f64::INFINITY, solid))
}

/// When `a`, which does not overlap `b` at first, meets it within `duration` times `velocity`.
fn travel(a: &Core, velocity: DVec3, duration: f64, b: &Core) -> Option<Impact> {
    let direction = velocity.try_normalize()?;
    // The approach from afar is made here, in `f64`.
    let (ball_a, ball_b) = (ball(a), ball(b));
    let (offset, reach) = (ball_b.0 - ball_a.0, (ball_a.1 + ball_b.1) * 1.01);
    if offset.cross(direction).length() > reach {
        return None;
    }
    let approach = (offset.dot(direction) - reach).max(0.0);
    let pair = Pair::new(a, direction * approach, b);
    let options = ShapeCastOptions::with_max_time_of_impact(9.0);
    let hit = cast_shapes_support_map_support_map(
        &Pose::IDENTITY,
        theirs(direction),
        &pair.b,
        &pair.a,
        options,
    )?;
    let distance = approach + f64::from(hit.time_of_impact) * pair.size;
    let time = distance / velocity.length();
    (time <= duration).then(|| Impact::new(pair.in_world(hit.witness1), ours(hit.normal1), time))
}
