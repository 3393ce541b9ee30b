//! A beam search: descents from several starts and perturbations, of which the best continue.

use glam::{DVec3, DVec4, IVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::descent::Descent;
use super::field::Field;
use super::overshoot::fit_cost;
use super::radii::EVERYWHERE;
use super::seeds::{self, Candidates};
use super::{radii, voids};
use crate::random::Random;
use crate::simd::balls::{Blocks, LANES};
use crate::solid::tree::Tree;

/// How many descents continue at each stage. It is fixed, so that the threads cannot change the
/// result.
const BEAM_WIDTH: usize = 2;

/// A number of batches of steps, over which the learning rate decays from one value to another.
struct Stage {
    batches: usize,
    learning_rates: [f32; 2],
}

const ROUGH: Stage = Stage { batches: 12, learning_rates: [0.2, 0.05] };
const FINE: Stage = Stage { batches: 42, learning_rates: [0.14, 0.002] };

/// The batches between two searches of the true surface for missed points.
const BATCHES_PER_CHECK: usize = 5;

pub(super) struct Search<'a> {
    tree: &'a Tree<'a>,
    field: &'a Field,
    count: usize,
    /// Sets of directions, so that each step samples the boundary elsewhere.
    directions: Vec<Blocks>,
}

impl<'a> Search<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, field: &'a Field, count: usize) -> Self {
        let (each, mut random) = ((900 / count + LANES).next_multiple_of(LANES), Random(2));
        Self { tree, field, count, directions: (0..64).map(|_| random.directions(each)).collect() }
    }

    /// The finished descents, whose balls nearly cover the surface. With fewer balls the start matters
    /// more, so more starts and perturbations are tried.
    pub(super) fn run(&self) -> Vec<Descent> {
        let (field, count, candidates) = (self.field, self.count, Candidates::new(self.field));
        let deep =
            field.centers().zip(&field.cells).filter(|(_, cell)| cell.distance < -2.0 * field.step);
        let deep: Vec<Vec3> = deep.map(|(center, _)| center).collect();
        let start = |seed: usize| {
            let mut random = Random(seed as u64);
            let balls = seeds::choose(field, &candidates, count, &mut random);
            let mut points = random.sample(&field.surface_samples, 1500 + 30 * count.min(400));
            points.extend(random.sample(&deep, points.len() / 8));
            self.descend(
                Descent::new(
                    balls,
                    points.into_iter().collect(),
                    field.shell_overshoot / 2.0,
                    random,
                ),
                &ROUGH,
            )
        };
        let starts = (64 / count).clamp(1, 8).next_multiple_of(BEAM_WIDTH);
        let mut best = survivors((0..starts).into_par_iter().map(start).collect());
        for round in 0..(96 / count).min(4) {
            let change = |(nth, (_, descent)): (usize, &(f32, Descent))| {
                let mut descent = descent.clone();
                descent.random = Random((starts + round * BEAM_WIDTH + nth) as u64);
                (0..count.div_ceil(32)).for_each(|_| descent.relocate());
                self.descend(descent, &ROUGH)
            };
            let changed: Vec<_> = best.par_iter().enumerate().map(change).collect();
            best = survivors(best.into_iter().chain(changed).collect());
        }
        best.into_par_iter().map(|(_, descent)| self.descend(descent, &FINE).1).collect()
    }

    /// `descent` after `stage`, with its cost.
    fn descend(&self, mut descent: Descent, stage: &Stage) -> (f32, Descent) {
        let Stage { batches, learning_rates: [first, last] } = *stage;
        for batch in 0..batches {
            let left = batches - batch;
            if left % BATCHES_PER_CHECK == 3 {
                self.constrain_missed(&mut descent, left % (3 * BATCHES_PER_CHECK) == 8);
            }
            let remaining = left as f32 / batches as f32;
            descent.run_batch(
                self.field,
                &self.directions,
                last + (first - last) * remaining * remaining,
            );
        }
        (fit_cost(self.field, &descent.inflated()).0, descent)
    }

    /// Adds constraints: for each ball, the worst point that it misses in each of 27 directions.
    fn constrain_missed(&self, descent: &mut Descent, with_voids: bool) {
        let balls: Vec<DVec4> = descent.balls.iter().map(|ball| ball.as_dvec4()).collect();
        let mut worst = vec![Vec4::ZERO; balls.len() * 27];
        let mut missed = |ball: usize, point: DVec3| {
            let offset = point - balls[ball].truncate();
            let (distance, side) =
                (offset.length(), (offset.normalize_or_zero() * 1.4 + 1.5).as_ivec3());
            let worst = &mut worst[ball * 27 + side.dot(IVec3::new(1, 3, 9)) as usize];
            if distance as f32 > worst.w {
                *worst = point.extend(distance).as_vec4();
            }
        };
        radii::find_missed(self.tree, &balls, EVERYWHERE, &mut missed);
        if with_voids {
            voids::find_missed(self.field, &balls, EVERYWHERE, &mut missed);
        }
        worst
            .iter()
            .filter(|worst| worst.w > 0.0)
            .for_each(|worst| descent.constraints.add(worst.truncate()));
    }
}

fn survivors(mut all: Vec<(f32, Descent)>) -> Vec<(f32, Descent)> {
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.truncate(BEAM_WIDTH);
    all
}
