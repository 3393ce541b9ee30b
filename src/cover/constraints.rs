//! The constraints of the descent: points that the balls must contain, enforced by an augmented
//! Lagrangian.
//!
//! A point's force is spread over the nearby balls, with weights that fall off slowly. A ball that
//! could cheaply take the point over then feels it from afar, which avoids most local minima.

use glam::{Vec3, Vec4};

use crate::simd::balls::{Blocks, nearest};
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

    /// The binding constraints on the surface of `ball`, each with its multiplier.
    pub(super) fn binding(&self, ball: Vec4) -> impl Iterator<Item = (Vec3, f32)> {
        let pulling = self.multipliers.iter().enumerate().filter(|(_, pull)| **pull > 0.0);
        let points = pulling.map(|(at, pull)| (self.points.at(at), *pull));
        points.filter(move |(point, _)| {
            (point.distance(ball.truncate()) - ball.w).abs() < 0.1 * ball.w
        })
    }
}
