//! How well a union of balls fits.

use glam::{Vec3, Vec4};

use super::boundary::{Neighbours, has_escaping_ray};
use super::field::Field;
use crate::random::Random;
use crate::simd::balls::LANES;
use crate::solid::tree::Tree;

/// The most faces that are tested for exact distances. The first point is always measured in full.
const MAX_WORK: usize = 200_000;

/// Samples the boundary of the union at about `count` points. Calls `visit` with each point, its ball,
/// and its normal times the fraction of the ball's area that it stands for.
fn each_sample(balls: &[Vec4], count: usize, mut visit: impl FnMut(Vec3, Vec4, Vec3)) {
    let directions = Random(1).directions((count / balls.len()).max(64).next_multiple_of(LANES));
    let (neighbours, mut caps, fraction) =
        (Neighbours::of(balls, 0.0), Vec::new(), 1.0 / directions.len() as f32);
    for (index, ball) in balls.iter().enumerate() {
        neighbours.each_exposed(
            balls,
            index,
            &directions,
            &mut caps,
            #[inline(always)]
            |direction| visit(ball.truncate() + direction * ball.w, *ball, direction * fraction),
        );
    }
}

/// An estimated cost, which is lower for a better fit, and the estimated overshoot.
pub(super) fn fit_cost(field: &Field, balls: &[Vec4]) -> (f32, f32) {
    let (mut volume, mut overshoot) = (0.0, 0.0f32);
    each_sample(balls, 2000 + 64 * balls.len(), |point, ball, direction| {
        // By the divergence theorem.
        volume += point.dot(direction) * ball.w * ball.w;
        overshoot = overshoot.max(field.distance(point));
    });
    // Volume is squared since it varies less: most of it is the model's own.
    (volume * volume * overshoot, overshoot)
}

/// The overshoot, which is the greatest distance from the outer boundary of the union to the surface,
/// and the point that has it.
pub(super) fn measure(tree: &Tree<'_>, field: &Field, balls: &[Vec4]) -> (f64, Vec3) {
    let (mut samples, mut greatest) = (Vec::new(), 0.0);
    each_sample(balls, 24_000 + 300 * balls.len(), |point, _, _| {
        let bound = field.distance(point).abs();
        if bound > greatest - field.step {
            samples.push((bound, point));
            greatest = greatest.max(field.distance(point));
        }
    });
    samples.retain(|(bound, _)| *bound > greatest - field.step);
    samples.iter_mut().for_each(|(bound, point)| *bound = field.fine_distance(*point));
    samples.sort_by_key(|(bound, _)| !bound.to_bits());
    // The grid's distances are upper bounds, so only the first few need the faces themselves.
    let (directions, mut exact, mut work) = (Random(0).directions(128), 0.0, 0);
    let mut worst = Vec3::ZERO;
    for (bound, point) in samples {
        if f64::from(bound) <= exact * 1.005 || work > MAX_WORK {
            break;
        } else if field.distance(point) >= 0.0 || has_escaping_ray(point, balls, &directions) {
            let distance = tree.distance(point.as_dvec3(), bound.into(), exact, &mut work);
            if distance > exact {
                (exact, worst) = (distance, point);
            }
        }
    }
    (exact, worst)
}
