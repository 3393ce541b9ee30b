//! Moves all the balls at once, to lessen the volume that they cover outside the model, weighted by
//! the sixth power of its distance. That volume's gradient is the weight summed over the union's boundary.
//! The steps are Adam's (Kingma and Ba, 2015).

use glam::Vec4;

use super::boundary::Neighbours;
use super::field::Field;
use super::holds::{Holds, Springs};
use crate::random::Random;
use crate::simd::balls::{Blocks, nearest};

/// The steps for which neighbours, and the points near the boundary, are taken to stay the same.
pub(super) const STRIDE: usize = 8;

/// The pull of a point that is a step outside, as a share of the load on a ball.
const STIFFNESS: f32 = 0.1;

/// Over what share of the scale a point's pull is still shared when the steps are small.
const SOFTNESS: f32 = 0.12;

/// The least radius, and the least scale.
const SMALLEST: f32 = 1e-7;

#[derive(Clone, Copy, Default)]
struct Motion {
    mean: Vec4,
    square: f32,
}

#[derive(Clone)]
pub(super) struct Descent {
    pub(super) balls: Vec<Vec4>,
    motions: Vec<Motion>,
    /// For each ball, how hard the objective presses on it.
    loads: Vec<f32>,
    pub(super) holds: Holds,
    /// The overshoot that is typical of the weight, which is the unit of length for steps.
    pub(super) scale: f32,
    /// What the scale may grow to. Longer steps would make the overshoot that lengthens them.
    widest: f32,
    pub(super) random: Random,
}

impl Descent {
    pub(super) fn new(balls: Vec<Vec4>, points: Blocks, scale: f32, random: Random) -> Self {
        let (motions, loads) = (vec![Motion::default(); balls.len()], vec![0.0; balls.len()]);
        Self {
            holds: Holds::new(points),
            balls,
            motions,
            loads,
            scale,
            widest: scale * 1.5,
            random,
        }
    }

    /// Takes [`STRIDE`] steps of about `pace` times the scale.
    pub(super) fn stride(&mut self, field: &Field, directions: &[Blocks], pace: f32) {
        let length = pace * self.scale;
        let neighbours = Neighbours::of(&self.balls, length * 4.0);
        let active = self.holds.active(&self.balls, length * 4.0);
        let mut forces = vec![Vec4::ZERO; self.balls.len()];
        let softness = 4.0 * length + SOFTNESS * self.scale;
        let mut typical = 0.0;
        for _ in 0..STRIDE {
            let set = &directions[self.random.below(directions.len())];
            typical += self.press(field, &neighbours, set, &mut forces);
            let load = self.loads.iter().sum::<f32>() / self.balls.len() as f32;
            let springs = Springs {
                stiffness: STIFFNESS * (load + 1e-6) / length,
                longest: 8.0 * length,
                softness,
            };
            self.holds.pull(&active, &self.balls, &neighbours, &springs, &mut forces);
            for ((ball, motion), force) in self.balls.iter_mut().zip(&mut self.motions).zip(&forces)
            {
                let square = force.truncate().length_squared() + force.w * force.w;
                motion.mean += (*force - motion.mean) * 0.5;
                motion.square = if motion.square > 0.0 {
                    motion.square + (square - motion.square) * 0.1
                } else {
                    square
                };
                *ball +=
                    motion.mean * (pace * self.scale.min(ball.w) / (motion.square.sqrt() + 1e-12));
                ball.w = ball.w.max(SMALLEST);
            }
        }
        self.rescale((0.5 + 0.5 * typical / STRIDE as f32).min(1.2));
    }

    /// Sets `forces` to what the objective asks of each ball, and gives the typical overshoot over the scale.
    fn press(
        &mut self,
        field: &Field,
        neighbours: &Neighbours,
        directions: &Blocks,
        forces: &mut [Vec4],
    ) -> f32 {
        let (unit, mut caps, mut weights, mut moments) =
            (1.0 / (self.scale * self.scale), Vec::new(), 0.0, 0.0);
        for (index, (force, load)) in forces.iter_mut().zip(&mut self.loads).enumerate() {
            let (center, radius) = (self.balls[index].truncate(), self.balls[index].w);
            let (mut sum, mut moment) = (Vec4::ZERO, 0.0);
            neighbours.each_exposed(
                &self.balls,
                index,
                directions,
                &mut caps,
                #[inline(always)]
                |direction| {
                    let point = center + direction * radius;
                    let cell = field.cell(point);
                    let square = if cell.distance < 0.0 {
                        0.0
                    } else {
                        (point.distance_squared(cell.nearest) * unit).min(1e3)
                    };
                    let weight = square * square * square;
                    (sum, moment) =
                        (sum + direction.extend(1.0) * weight, moment + weight * square);
                },
            );
            let area = radius * radius * unit / directions.len() as f32;
            (*force, weights, moments) =
                (sum * -area, weights + sum.w * area, moments + moment * area);
            *load += (sum.w * area - *load) * 0.25;
        }
        if weights > 0.0 { (moments / weights).sqrt() } else { 1.0 }
    }

    /// Multiplies the scale by `factor`, and converts what is measured in it.
    fn rescale(&mut self, factor: f32) {
        let scale = (self.scale * factor).clamp(SMALLEST, self.widest);
        let square = (self.scale / scale) * (self.scale / scale);
        // An area times a weight.
        let forces = (square * square) * (square * square);
        self.scale = scale;
        self.holds.multiply(forces);
        self.loads.iter_mut().for_each(|load| *load *= forces);
        for Motion { mean, square } in &mut self.motions {
            (*mean, *square) = (*mean * forces, *square * forces * forces);
        }
    }

    /// The balls, each grown to hold the points that are nearest to it.
    pub(super) fn inflated(&self) -> Vec<Vec4> {
        let (mut balls, points) = (self.balls.clone(), &self.holds.points);
        for (point, (_, ball)) in
            points.iter().zip(nearest(points, &balls)).filter(|(_, (gap, _))| *gap > 0.0)
        {
            let ball = &mut balls[ball as usize];
            ball.w = ball.w.max(point.distance(ball.truncate()));
        }
        balls
    }

    /// Moves a lightly loaded ball to where it takes a share of a heavily loaded one's points.
    pub(super) fn relocate(&mut self) {
        let mut pick = |is_light: bool| {
            let scores = self
                .loads
                .iter()
                .map(|load| load * (0.3 + self.random.share()) * if is_light { -1.0 } else { 1.0 });
            scores.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(ball, _)| ball)
        };
        let (light, heavy) = (pick(true), pick(false));
        let ball = self.balls[heavy];
        let pulls = self.holds.taut(ball).map(|(point, pull)| (point, pull * self.random.share()));
        if let Some((point, _)) = pulls.max_by(|a, b| a.1.total_cmp(&b.1)) {
            self.balls[light] = (point + (ball.truncate() - point) * 0.4).extend(ball.w * 0.5);
            self.motions[light] = Motion::default();
            self.loads[light] = self.loads[heavy] / 2.0;
        }
    }
}
