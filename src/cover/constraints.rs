//! The constraints of the descent: points that the balls must contain, enforced by an augmented
//! Lagrangian.
//!
//! A point's force is spread over the nearby balls, with weights that fall off slowly. A ball that
//! could cheaply take the point over then feels it from afar, which avoids most local minima.

use glam::{Vec3, Vec4};

use crate::simd::balls::{Blocks, LANES, each_within, nearest};
use crate::simd::descent::Constraint;

#[derive(Clone)]
pub(super) struct Constraints {
    pub(super) points: Blocks,
    multipliers: Vec<f32>,
}

impl Constraints {
    pub(super) fn new(points: Blocks) -> Self {
        Self { multipliers: vec![0.0; points.len()], points }
    }

    pub(super) fn add(&mut self, point: Vec3) {
        self.points.push(point);
        self.multipliers.push(0.0);
    }

    pub(super) fn multiply(&mut self, factor: f32) {
        self.multipliers.iter_mut().for_each(|multiplier| *multiplier *= factor);
    }

    /// The active set: for each of `balls`, the points that are nearest to it and have a multiplier,
    /// or are less than `slack` inside. It is valid until the balls have moved far.
    pub(super) fn active(&self, balls: &[Vec4], slack: f32) -> Vec<Vec<Constraint>> {
        let mut points: Vec<_> = balls.iter().map(|_| Vec::with_capacity(32)).collect();
        for (at, (gap, ball)) in nearest(&self.points, balls).into_iter().enumerate() {
            if (gap > -slack) | (self.multipliers[at] > 0.0) {
                points[ball as usize].push((self.points.at(at), self.multipliers[at], at as u32));
            }
        }
        points
    }

    /// Takes the multipliers back from the `active` set.
    pub(super) fn update(&mut self, active: &[Vec<Constraint>]) {
        for (_, multiplier, at) in active.iter().flatten() {
            self.multipliers[*at as usize] = *multiplier;
        }
    }

    /// Calls `spare` with each of `balls`, from the last, whose points all lie in another as well,
    /// or within `margin` of one. If it gives `true`, the ball no longer counts.
    pub(super) fn each_spare(
        &self,
        balls: &[Vec4],
        margin: f32,
        mut spare: impl FnMut(usize) -> bool,
    ) {
        let mut limits = vec![margin; self.points.len()];
        limits.resize(self.points.len().next_multiple_of(LANES), f32::NEG_INFINITY);
        let mut coverage = vec![0u16; self.points.len()];
        let mut contained = vec![Vec::new(); balls.len()];
        for (ball, contained) in balls.iter().zip(&mut contained) {
            each_within(&self.points, *ball, &limits, |point, _| contained.push(point));
            contained.iter().for_each(|point| coverage[*point] += 1);
        }
        for (ball, contained) in contained.iter().enumerate().rev() {
            if contained.iter().all(|point| coverage[*point] > 1) && spare(ball) {
                contained.iter().for_each(|point| coverage[*point] -= 1);
            }
        }
    }

    /// The binding constraints on the surface of `ball`, each with its multiplier.
    pub(super) fn binding(&self, ball: Vec4) -> impl Iterator<Item = (Vec3, f32)> {
        let pulling = self.multipliers.iter().enumerate().filter(|(_, pull)| **pull > 0.0);
        let points = pulling.map(|(at, pull)| (self.points.at(at), *pull));
        points.filter(move |(point, _)| {
            (point.distance(ball.truncate()) - ball.w).abs() < 0.1 * ball.w
        })
    }
}
