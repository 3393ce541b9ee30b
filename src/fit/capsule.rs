//! A small capsule around some points.
//!
//! For one direction, the axis goes through the centre of the smallest circle around the points as
//! seen along it, and a few radii are tried. Directions are compared on a core set of the points, best
//! first, and the winner is checked against them all. What it misses joins the core set.

use glam::Vec3;

use super::{FitError, Method, outward};
use crate::positions::Positions;
use crate::random::Random;
use crate::shape::{Capsule, Sphere};
use crate::simd::balls::{self, Blocks, LANES};

/// How many directions over the whole sphere are tried at first, and about half the angle between them.
const DIRECTIONS: usize = 96;
const FIRST_STEP: f32 = 0.18;

/// How far outside the points may be, as a fraction of the radius, for the search to end.
const TOLERANCE: f32 = 1e-3;

const MAX_TURNS: usize = 2000;

/// The relative rounding error of `f32`.
const ROUNDOFF: f64 = 1.0 / (1 << 24) as f64;

struct Candidate {
    direction: Vec3,
    capsule: Capsule,
    volume: f32,
    /// The angle of its next perturbation.
    step: f32,
    /// The size of the core set that it was fitted to.
    known: usize,
}

impl Capsule {
    /// A capsule in any direction that holds `points` as [`Method`]'s spheres do. It is not the
    /// smallest, but is never larger than the smallest sphere, which it becomes if nothing is better.
    ///
    /// # Errors
    /// As for [`Method::fit`].
    pub fn fit(points: Positions<'_>) -> Result<Self, FitError> {
        let Sphere { center, radius } = Method::Exact.fit(points)?;
        let ball = Self { a: center, b: center, radius };
        // Beyond these, the squares in a plain test of a segment underflow or overflow.
        if !(1e-12..1e18).contains(&radius) {
            return Ok(ball);
        }
        let scale = radius.recip();
        let unit = search(&balls::relative(points, center, scale));
        let [a, b] = [unit.a, unit.b]
            .map(|end| (center.as_dvec3() + end.as_dvec3() / f64::from(scale)).as_vec3() + 0.0);
        // Room for the rounding here, of the ends, and in a plain test of the distance to the segment.
        let reach = (f64::from(unit.radius) + 48.0 * ROUNDOFF) / f64::from(scale)
            + 4.0 * ROUNDOFF * center.as_dvec3().length();
        let capsule = Self { a, b, radius: outward::sphere(center, reach * reach).radius };
        Ok(if capsule.volume() < ball.volume() { capsule } else { ball })
    }
}

/// A capsule whose radius reaches all of `points`, which lie in the unit ball.
fn search(points: &Blocks) -> Capsule {
    let farthest = |runs: usize, a: Vec3, b: Vec3| {
        balls::farthest_from_segment(points, points.len().div_ceil(LANES * runs), a, b)
    };
    // The points that are farthest from some corners lie all round the hull.
    let corner =
        |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let mut core: Vec<Vec3> =
        (0..8).map(corner).map(|corner| farthest(1, corner, corner)[0].0).collect();
    let far = farthest(1, Vec3::ZERO, Vec3::ZERO)[0].0;
    core.extend([far, farthest(1, far, far)[0].0]);
    let mut random = Random(0);
    let spiral = random.directions(DIRECTIONS);
    let directions =
        spiral.iter().take(DIRECTIONS / 2).chain(Vec3::AXES).chain((core[9] - far).try_normalize());
    let mut candidates: Vec<Candidate> =
        directions.map(|direction| along(direction, &core, FIRST_STEP)).collect();
    let mut best = Capsule { a: Vec3::ZERO, b: Vec3::ZERO, radius: 2.0 };
    for _ in 0..MAX_TURNS {
        // A candidate whose direction is still coarse may yet shrink.
        let hope = |each: &Candidate| each.volume * (1.0 - each.step);
        let next = candidates
            .iter_mut()
            .min_by(|a, b| hope(a).total_cmp(&hope(b)))
            .expect("there are some");
        let Capsule { a, b, radius } = next.capsule;
        if next.known < core.len() {
            *next = along(next.direction, &core, next.step);
        } else if next.step > (0.004 * radius).max(1e-6) {
            let (u, v) = next.direction.any_orthonormal_pair();
            // The three search directions are rotated at random each time, so that a ridge cannot
            // block the search.
            let u = (u * (random.next_f32() - 0.5) + v * (random.next_f32() - 0.5)).normalize_or(u);
            let v = next.direction.cross(u);
            let turned = [u, -0.5 * u + 0.866 * v, -0.5 * u - 0.866 * v].into_iter().map(|side| {
                along((next.direction + side * next.step).normalize(), &core, next.step)
            });
            match turned.into_iter().find(|turned| turned.volume < next.volume * 0.999) {
                Some(better) => *next = better,
                None => next.step *= 0.6,
            }
        } else {
            let found = farthest(6, a, b);
            let reach = found.iter().map(|(_, squared)| *squared).fold(0.0, f32::max).sqrt();
            let holding = Capsule { a, b, radius: reach };
            best = if holding.volume() < best.volume() { holding } else { best };
            if reach <= radius * (1.0 + TOLERANCE) + 1e-6 {
                break;
            }
            core.extend(
                found
                    .iter()
                    .filter(|(_, squared)| squared.sqrt() > radius.midpoint(reach))
                    .map(|(point, _)| point),
            );
            next.step = ((reach - radius) * 0.5).clamp(next.step, FIRST_STEP);
        }
    }
    best
}

/// The best capsule around `core` whose axis has this `direction`.
fn along(direction: Vec3, core: &[Vec3], step: f32) -> Candidate {
    let mut flat: Vec<Vec3> =
        core.iter().map(|point| point - direction * point.dot(direction)).collect();
    let circle = Method::Exact.fit(Positions::from(&flat[..])).expect("the points are finite");
    // Each point's height, and its squared distance from the axis.
    for (flat, point) in flat.iter_mut().zip(core) {
        *flat = Vec3::new(point.dot(direction), flat.distance_squared(circle.center), 0.0);
    }
    let with_radius = |radius: f32| {
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for point in &flat {
            let within = (radius * radius - point.y).max(0.0).sqrt();
            (low, high) = (low.min(point.x + within), high.max(point.x - within));
        }
        let (low, high) =
            if low <= high { (low, high) } else { (low.midpoint(high), low.midpoint(high)) };
        let capsule = Capsule {
            a: circle.center + direction * low,
            b: circle.center + direction * high,
            radius,
        };
        Candidate { direction, capsule, volume: capsule.volume() as f32, step, known: core.len() }
    };
    // A slightly larger radius can make the capsule much shorter.
    let mut best = with_radius(circle.radius);
    for factor in [1.004, 1.015, 1.035, 1.065, 1.1, 1.15, 1.22] {
        match with_radius(circle.radius * factor) {
            wider if wider.volume < best.volume => best = wider,
            _ if factor > 1.02 => break,
            _ => {}
        }
    }
    best
}
