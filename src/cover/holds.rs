//! The points that the balls must hold, and how hard each pulls on them: an augmented Lagrangian.
//!
//! A point's pull is shared among the balls around it, with a long tail. A ball that could take the
//! point over cheaply then feels it from afar, which ends most of the descent's dead ends.

use glam::{Vec3, Vec4};

use super::boundary::Neighbours;
use crate::simd::balls::{Blocks, nearest};

/// The share of a point's stretch that its multiplier takes on at each step.
const RATE: f32 = 0.4;

#[derive(Clone)]
pub(super) struct Holds {
    pub(super) points: Blocks,
    multipliers: Vec<f32>,
}

/// The points near the boundary, for as long as the balls have not moved far.
pub(super) struct Active {
    /// For each ball, the points that are nearest to it, with their numbers.
    points: Vec<Vec<(Vec3, u32)>>,
}

/// How points pull during one step.
pub(super) struct Springs {
    /// The pull for a unit of length that a point is outside.
    pub(super) stiffness: f32,
    /// The greatest such length that counts.
    pub(super) longest: f32,
    /// A ball that is this much farther than the nearest gets a sixteenth of its share.
    pub(super) softness: f32,
}

/// Four balls side by side, and the pull on each so far.
#[derive(Clone, Copy)]
struct Four {
    center: [Vec4; 3],
    radius: Vec4,
    pull: [Vec4; 4],
    /// For the point in hand.
    distance: Vec4,
    share: Vec4,
}

impl Holds {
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

    /// Those that pull, or are less than `slack` inside `balls`.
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
        springs: &Springs,
        forces: &mut [Vec4],
    ) {
        let mut fours = Vec::new();
        for (own, points) in active.points.iter().enumerate() {
            let (center, radius, around) =
                (balls[own].truncate(), balls[own].w, neighbours.around(own));
            fours.clear();
            for (point, at) in points {
                let multiplier = &mut self.multipliers[*at as usize];
                if *multiplier == 0.0 && point.distance_squared(center) <= radius * radius {
                    continue;
                } else if fours.is_empty() {
                    fours.extend(around.chunks(4).map(|numbers| Four::of(numbers, balls)));
                }
                let gaps = fours.iter_mut().map(|four| four.gaps(*point));
                let gap = gaps.fold(Vec4::INFINITY, Vec4::min).min_element();
                let stretch = springs.stiffness * gap.min(springs.longest);
                let pull = *multiplier + stretch;
                *multiplier = (*multiplier + RATE * stretch).max(0.0);
                if pull > 0.0 {
                    let shares = fours.iter_mut().map(|four| four.shares(gap, springs.softness));
                    let total = shares.fold(Vec4::ZERO, |total, shares| total + shares);
                    let pull = pull / (total.x + total.y + total.z + total.w);
                    fours.iter_mut().for_each(|four| four.add_pull(*point, pull));
                }
            }
            for (four, numbers) in fours.iter().zip(around.chunks(4)) {
                for (lane, number) in numbers.iter().enumerate() {
                    forces[usize::from(*number)] += Vec4::from(four.pull.map(|part| part[lane]));
                }
            }
        }
    }

    /// The points on the surface of `ball` that pull, each with how hard.
    pub(super) fn taut(&self, ball: Vec4) -> impl Iterator<Item = (Vec3, f32)> {
        let is_on =
            move |point: Vec3| (point.distance(ball.truncate()) - ball.w).abs() < 0.1 * ball.w;
        self.points
            .iter()
            .zip(self.multipliers.iter().copied())
            .filter(move |(point, pull)| *pull > 0.0 && is_on(*point))
    }
}

impl Four {
    fn of(numbers: &[u16], balls: &[Vec4]) -> Self {
        let absent = Vec4::new(9.0, 9.0, 9.0, 0.0);
        let four =
            [0, 1, 2, 3].map(|lane| numbers.get(lane).map_or(absent, |at| balls[usize::from(*at)]));
        let [x, y, z, radius] = [0, 1, 2, 3].map(|part| Vec4::from(four.map(|ball| ball[part])));
        Self {
            center: [x, y, z],
            radius,
            pull: [Vec4::ZERO; 4],
            distance: Vec4::ZERO,
            share: Vec4::ZERO,
        }
    }

    #[inline(always)]
    fn gaps(&mut self, point: Vec3) -> Vec4 {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - self.center[axis]);
        self.distance = (x * x + y * y + z * z + 1e-30).sqrt();
        self.distance - self.radius
    }

    #[inline(always)]
    fn shares(&mut self, least_gap: f32, softness: f32) -> Vec4 {
        // Not so small that products of it are subnormal, and slow.
        let root = (softness / (self.distance - self.radius - least_gap + softness))
            .max(Vec4::splat(1e-3));
        self.share = (root * root) * (root * root);
        self.share
    }

    #[inline(always)]
    fn add_pull(&mut self, point: Vec3, pull: f32) {
        let (pull, [x, y, z, outward]) = (self.share * pull, &mut self.pull);
        let toward = pull / self.distance;
        (*x, *y, *z) = (
            *x + (point.x - self.center[0]) * toward,
            *y + (point.y - self.center[1]) * toward,
            *z + (point.z - self.center[2]) * toward,
        );
        *outward += pull;
    }
}
