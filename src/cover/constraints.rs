//! The constraints of the descent: points that the balls must contain, enforced by an augmented
//! Lagrangian.
//!
//! A point's force is spread over the nearby balls, with weights that fall off slowly. A ball that
//! could cheaply take the point over then feels it from afar, which avoids most local minima.

use glam::{Vec3, Vec4};

use super::boundary::Neighbours;
use crate::simd::balls::{Blocks, nearest};

/// The fraction of the penalty force that is added to a point's multiplier at each step.
const RATE: f32 = 0.4;

#[derive(Clone)]
pub(super) struct Constraints {
    pub(super) points: Blocks,
    multipliers: Vec<f32>,
}

/// The active set: the points near the boundary. Valid until the balls have moved far.
pub(super) struct Active {
    /// For each ball, the points that are nearest to it, with their numbers.
    points: Vec<Vec<(Vec3, u32)>>,
}

/// The penalty parameters for one step.
pub(super) struct Penalty {
    /// The force for each unit of distance that a point is outside.
    pub(super) stiffness: f32,
    /// That distance is clamped to this.
    pub(super) max_violation: f32,
    /// A ball that is this much farther than the nearest gets a sixteenth of the nearest's weight.
    pub(super) softness: f32,
}

/// Four balls in SIMD lanes, and the force on each so far.
#[derive(Clone, Copy)]
struct BallLanes {
    center: [Vec4; 3],
    radius: Vec4,
    pull: [Vec4; 4],
    /// For the current point.
    distance: Vec4,
    weight: Vec4,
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

    /// The points that have a multiplier, or are less than `slack` inside `balls`.
    pub(super) fn active(&self, balls: &[Vec4], slack: f32) -> Active {
        let mut points = vec![Vec::new(); balls.len()];
        for (at, (gap, ball)) in nearest(&self.points, balls).into_iter().enumerate() {
            if gap > -slack || self.multipliers[at] > 0.0 {
                points[ball as usize].push((self.points.at(at), at as u32));
            }
        }
        Active { points }
    }

    /// Adds the pull of the `active` points to the `forces` on `balls`, and updates their multipliers.
    pub(super) fn pull(
        &mut self,
        active: &Active,
        balls: &[Vec4],
        neighbours: &Neighbours,
        penalty: &Penalty,
        forces: &mut [Vec4],
    ) {
        let mut groups = Vec::new();
        for (own, points) in active.points.iter().enumerate() {
            let (center, radius, around) =
                (balls[own].truncate(), balls[own].w, neighbours.around(own));
            groups.clear();
            for (point, at) in points {
                let multiplier = &mut self.multipliers[*at as usize];
                if *multiplier == 0.0 && point.distance_squared(center) <= radius * radius {
                    continue;
                } else if groups.is_empty() {
                    groups.extend(around.chunks(4).map(|numbers| BallLanes::of(numbers, balls)));
                }
                let gaps = groups.iter_mut().map(|lanes| lanes.gaps(*point));
                let gap = gaps.fold(Vec4::INFINITY, Vec4::min).min_element();
                let penalty_force = penalty.stiffness * gap.min(penalty.max_violation);
                let pull = *multiplier + penalty_force;
                *multiplier = (*multiplier + RATE * penalty_force).max(0.0);
                if pull > 0.0 {
                    let weights =
                        groups.iter_mut().map(|lanes| lanes.weights(gap, penalty.softness));
                    let total = weights.fold(Vec4::ZERO, |total, weights| total + weights);
                    let pull = pull / (total.x + total.y + total.z + total.w);
                    groups.iter_mut().for_each(|lanes| lanes.add_pull(*point, pull));
                }
            }
            for (lanes, numbers) in groups.iter().zip(around.chunks(4)) {
                for (lane, number) in numbers.iter().enumerate() {
                    forces[usize::from(*number)] += Vec4::from(lanes.pull.map(|part| part[lane]));
                }
            }
        }
    }

    /// The binding constraints on the surface of `ball`, each with its multiplier.
    pub(super) fn binding(&self, ball: Vec4) -> impl Iterator<Item = (Vec3, f32)> {
        let is_on =
            move |point: Vec3| (point.distance(ball.truncate()) - ball.w).abs() < 0.1 * ball.w;
        self.points
            .iter()
            .zip(self.multipliers.iter().copied())
            .filter(move |(point, pull)| *pull > 0.0 && is_on(*point))
    }
}

impl BallLanes {
    fn of(numbers: &[u16], balls: &[Vec4]) -> Self {
        let absent = Vec4::new(9.0, 9.0, 9.0, 0.0);
        let lanes =
            [0, 1, 2, 3].map(|lane| numbers.get(lane).map_or(absent, |at| balls[usize::from(*at)]));
        let [x, y, z, radius] = [0, 1, 2, 3].map(|part| Vec4::from(lanes.map(|ball| ball[part])));
        Self {
            center: [x, y, z],
            radius,
            pull: [Vec4::ZERO; 4],
            distance: Vec4::ZERO,
            weight: Vec4::ZERO,
        }
    }

    #[inline(always)]
    fn gaps(&mut self, point: Vec3) -> Vec4 {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.center[axis]);
        self.distance = (x * x + y * y + z * z + 1e-30).sqrt();
        self.distance - self.radius
    }

    #[inline(always)]
    fn weights(&mut self, least_gap: f32, softness: f32) -> Vec4 {
        // Clamped, since products of tiny weights would be subnormal, which is slow.
        let root = (softness / (self.distance - self.radius - least_gap + softness))
            .max(Vec4::splat(1e-3));
        self.weight = (root * root) * (root * root);
        self.weight
    }

    #[inline(always)]
    fn add_pull(&mut self, point: Vec3, pull: f32) {
        let (pull, [x, y, z, outward]) = (self.weight * pull, &mut self.pull);
        let toward = pull / self.distance;
        (*x, *y, *z) = (
            *x + (point.x - self.center[0]) * toward,
            *y + (point.y - self.center[1]) * toward,
            *z + (point.z - self.center[2]) * toward,
        );
        *outward += pull;
    }
}
