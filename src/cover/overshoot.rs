//! How well a union of balls fits.

use glam::{Vec3, Vec4};

use super::boundary::{Neighbours, is_in_the_open};
use super::field::Field;
use crate::random::Random;
use crate::simd::balls::LANES;
use crate::solid::tree::Tree;

/// The most faces that are tried for exact distances, beyond the first point's.
const MOST_WORK: usize = 200_000;

/// Calls `visit` with about `count` points all over the boundary, each with its ball, and with its
/// direction times the solid angle that it stands for, as a share of the whole.
fn each_sample(balls: &[Vec4], count: usize, mut visit: impl FnMut(Vec3, Vec4, Vec3)) {
    let directions = Random(1).directions((count / balls.len()).max(64).next_multiple_of(LANES));
    let (neighbours, mut caps, share) =
        (Neighbours::of(balls, 0.0), Vec::new(), 1.0 / directions.len() as f32);
    for (index, ball) in balls.iter().enumerate() {
        neighbours.each_exposed(
            balls,
            index,
            &directions,
            &mut caps,
            #[inline(always)]
            |direction| visit(ball.truncate() + direction * ball.w, *ball, direction * share),
        );
    }
}

/// A rough figure that is lower for a better fit, and the rough overshoot that is part of it.
pub(super) fn badness(field: &Field, balls: &[Vec4]) -> (f32, f32) {
    let (mut volume, mut overshoot) = (0.0, 0.0f32);
    each_sample(balls, 8192 + 128 * balls.len(), |point, ball, direction| {
        // By the divergence theorem.
        volume += point.dot(direction) * ball.w * ball.w;
        overshoot = overshoot.max(field.distance(point));
    });
    // Volume is harder to lower, since most of it is the model's own.
    (volume * volume * overshoot, overshoot)
}

/// The greatest distance from the boundary, where it can be reached from outside, to the surface.
pub(super) fn measure(tree: &Tree<'_>, field: &Field, balls: &[Vec4]) -> f64 {
    let (mut samples, mut greatest) = (Vec::new(), 0.0);
    each_sample(balls, 40_000 + 400 * balls.len(), |point, _, _| {
        let bound = field.distance(point).abs();
        if bound > greatest - 2.0 * field.step {
            samples.push((bound, point));
            greatest = greatest.max(field.distance(point));
        }
    });
    samples.retain(|(bound, _)| *bound > greatest - 2.0 * field.step);
    samples.iter_mut().for_each(|(bound, point)| *bound = field.fine_distance(*point));
    samples.sort_by(|a, b| b.0.total_cmp(&a.0));
    // The grid's distances are upper bounds, so only the first few need the faces themselves.
    let (directions, mut exact, mut work) = (Random(0).directions(128), 0.0, 0);
    for (bound, point) in samples {
        if f64::from(bound) <= exact * 1.005 || work > MOST_WORK {
            break;
        } else if field.distance(point) >= 0.0 || is_in_the_open(point, balls, &directions) {
            exact = exact.max(tree.distance(point.as_dvec3(), bound.into(), exact, &mut work));
        }
    }
    exact
}
