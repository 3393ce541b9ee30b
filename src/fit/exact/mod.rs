//! The smallest enclosing sphere, in little more than one pass.
//!
//! Solve a small sample, measure every block of points from its centre, and solve again with the
//! farthest point of each block that pokes out (after K. Clarkson, "Las Vegas algorithms for linear
//! and integer programming when the dimension is small", 1995). Later rounds measure only blocks
//! that the centre's movement could have pushed out. The ball in hand is always the smallest around
//! some of the points, so it is a lower bound, and the search ends when the measured reach meets it.

mod ball;
mod survey;

use glam::Vec3;

use super::outward;
use crate::positions::Positions;
use crate::shape::Sphere;
use crate::simd;
use ball::Ball;
use survey::Survey;

/// Up to this many points, pivoting on all of them beats sampling.
const FEW: usize = 512;

/// Above this many points, reading one is likely to miss the cache.
const UNCACHED: usize = 1 << 18;

/// The relative rounding error of `f32`.
const ROUNDOFF: f64 = 1.0 / (1 << 24) as f64;

/// How far a reach may exceed the ball while pivoting. A reach overstates by under 6 roundoffs, so
/// a point beyond this is truly outside.
const PIVOT_TOLERANCE: f64 = 7.0 * ROUNDOFF;

/// How far the final reach may exceed the ball. Rounding it up adds 2, and the promised 1e-6 is
/// 16.7. The gap to [`PIVOT_TOLERANCE`] lets a sample settle a model whose points all lie on a sphere.
const FINAL_TOLERANCE: f64 = 14.0 * ROUNDOFF;

/// `None` if a point is not finite.
pub(super) fn fit(points: Positions<'_>) -> Option<Sphere> {
    let mut ball = Ball::at(points.at(0));
    if points.len() <= FEW {
        let reach_squared = enclose(&mut ball, points)?;
        return Some(outward::sphere(ball.rounded_center(), reach_squared));
    }
    let mut core = sample(points);
    enclose(&mut ball, Positions::from_slice(&core))?;
    core.clear();
    let mut survey = Survey::new(points);
    loop {
        let center = ball.rounded_center();
        let limit = ball.limit_squared(FINAL_TOLERANCE);
        core.extend(ball.support().iter().map(Vec3::to_array));
        let reach_squared = survey.measure(center, ball.radius(), limit, &mut core);
        let before = ball.radius();
        if reach_squared > limit {
            enclose(&mut ball, Positions::from_slice(&core))?;
        }
        // A round that does not end the search grows the ball, and there are only so many balls.
        if ball.radius() <= before {
            return Some(outward::sphere(center, reach_squared));
        }
    }
}

/// Points from all over the buffer. A larger sample costs more, and leaves fewer blocks to measure twice.
fn sample(points: Positions<'_>) -> Vec<[f32; 3]> {
    let step = points.len().isqrt() / 2;
    // Beyond the cache, a point's neighbours come almost free with it.
    let run = if points.len() > UNCACHED { 8 } else { 1 };
    let mut sample = Vec::with_capacity(points.len() / step * run);
    for stretch in 0..points.len() / step {
        // Even steps can follow one column of a grid. Steps of the golden ratio cannot.
        let jitter = u64::from((stretch as u32).wrapping_mul(0x9e37_79b9)) * (step - run) as u64;
        let first = stretch * step + (jitter >> 32) as usize;
        for index in first..first + run {
            sample.push(points.at(index).to_array());
        }
    }
    sample
}

/// Pivots on the farthest point until `ball` holds `points`, and gives their squared reach from it.
fn enclose(ball: &mut Ball, points: Positions<'_>) -> Option<f64> {
    let mut last = 0.0;
    simd::pivot(
        points,
        ball.rounded_center(),
        #[inline(always)]
        |farthest, reach_squared| {
            last = reach_squared;
            let is_outside =
                reach_squared.is_finite() && reach_squared > ball.limit_squared(PIVOT_TOLERANCE);
            (is_outside && ball.take_in(farthest)).then(|| ball.rounded_center())
        },
    );
    last.is_finite().then_some(last)
}
