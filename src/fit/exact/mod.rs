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
use crate::simd::{self, Tiles};
use ball::Ball;
use survey::Survey;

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
    // For so few points, pivoting on all of them is faster than sampling.
    if points.len() <= Tiles::MOST {
        let mut tiles = Tiles::new();
        tiles.fill(points);
        return fit_few(&tiles);
    }
    let mut ball = Ball::at(points.at(0));
    // Beyond the cache, a point's neighbours come almost free with it.
    let mut core = if points.len() > UNCACHED { sample::<8>(points) } else { sample::<1>(points) };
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

/// What [`fit`] gives for the points in `tiles`.
pub(super) fn fit_few(tiles: &Tiles) -> Option<Sphere> {
    let mut ball = Ball::at(tiles.first());
    let reach_squared = enclose_few(&mut ball, tiles)?;
    Some(outward::sphere(ball.rounded_center(), reach_squared))
}

/// Runs of points from all over the buffer. A larger sample costs more, and leaves fewer blocks to
/// measure twice.
#[inline(never)]
fn sample<const RUN: usize>(points: Positions<'_>) -> Vec<[f32; 3]> {
    let step = points.len().isqrt() / 2;
    let run = move |stretch: usize| -> [[f32; 3]; RUN] {
        // Even steps can follow one column of a grid. Steps of the golden ratio cannot.
        let jitter = u64::from((stretch as u32).wrapping_mul(0x9e37_79b9)) * (step - RUN) as u64;
        let first = stretch * step + (jitter >> 32) as usize;
        std::array::from_fn(|nth| points.at(first + nth).to_array())
    };
    (0..points.len() / step).map(run).collect::<Vec<_>>().into_flattened()
}

/// Pivots on the farthest point until `ball` holds `points`, and gives their squared reach from it.
fn enclose(ball: &mut Ball, points: Positions<'_>) -> Option<f64> {
    if points.len() <= Tiles::MOST {
        let mut tiles = Tiles::new();
        tiles.fill(points);
        return enclose_few(ball, &tiles);
    }
    let mut limit = ball.limit_squared(PIVOT_TOLERANCE);
    loop {
        let (index, reach_squared) = simd::farthest(points, ball.rounded_center());
        if pivot(ball, &mut limit, points.at(index), reach_squared).is_none() {
            return reach_squared.is_finite().then_some(reach_squared);
        }
    }
}

#[inline(always)]
fn enclose_few(ball: &mut Ball, tiles: &Tiles) -> Option<f64> {
    let mut limit = ball.limit_squared(PIVOT_TOLERANCE);
    let reach_squared = tiles.pivot(
        ball.rounded_center(),
        #[inline(always)]
        move |farthest, reach_squared| pivot(ball, &mut limit, farthest, reach_squared),
    );
    reach_squared.is_finite().then_some(reach_squared)
}

/// Takes in the farthest point if its squared reach is beyond `limit`, and gives the new centre.
#[inline(always)]
fn pivot(ball: &mut Ball, limit: &mut f64, farthest: Vec3, reach_squared: f64) -> Option<Vec3> {
    let is_outside = reach_squared > *limit && reach_squared < f64::INFINITY;
    if !is_outside || !ball.take_in(farthest) {
        return None;
    }
    // Computed here, so that it is ready when the next search ends.
    *limit = ball.limit_squared(PIVOT_TOLERANCE);
    Some(ball.rounded_center())
}
