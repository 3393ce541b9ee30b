//! Picks starting centres by k-medoids with swaps (Schubert and Rousseeuw, 2021). A point's cost is
//! the cube of the overshoot that a sphere needs to reach it, which favours deep centres.

use glam::{Vec3, Vec4};

use super::field::Field;
use crate::random::Random;
use crate::simd::balls::{Blocks, LANES, each_within};

/// Candidate centres, each with its depth: the greatest radius that gives no overshoot.
fn candidates(field: &Field, count: usize, random: &mut Random) -> Vec<Vec4> {
    let shell_overshoot = field.shell_overshoot(count);
    let wanted = 100 + 14 * count;
    let mut all = random.sample(&field.ridges, wanted * 2 / 3);
    // Thin parts have no inside cells, and a sphere centred between two of them may cover both
    // best.
    let directions = random.directions(LANES);
    for point in random.sample(&field.surface_samples, wanted - all.len()) {
        let others =
            [(); 6].map(|()| field.surface_samples[random.below(field.surface_samples.len())]);
        let near = others.into_iter().find(|other| other.distance(point) < 3.0 * shell_overshoot);
        let center = near.map_or(point, |near| near.midpoint(point));
        let radius = field.distance(center).abs() + shell_overshoot / 2.0;
        let overshoots =
            directions.iter().map(|direction| field.distance(center + direction * radius));
        let depth = (radius - overshoots.fold(0.0, f32::max)).min(field.distance(center).abs());
        all.push(center.extend(depth));
    }
    for last in (1..all.len()).rev() {
        all.swap(last, random.below(last + 1));
    }
    all
}

/// For each point, the overshoots that its two cheapest medoids need to reach it.
struct Medoids {
    points: Blocks,
    chosen: Vec<Vec4>,
    first: Vec<(f32, usize)>,
    /// Padded to a whole number of SIMD lanes.
    second: Vec<f32>,
    /// For each medoid, how much the cost would rise without it.
    removal_costs: Vec<f32>,
}

fn cost(outside: f32) -> f32 {
    let outside = outside.max(0.0);
    outside * outside * outside
}

fn outside(point: Vec3, ball: Vec4) -> f32 {
    point.distance(ball.truncate()) - ball.w
}

/// At most `count` balls that hold a sample of the surface. Below 1, `depth` favours deep centres less.
pub(super) fn choose(field: &Field, count: usize, depth: f32, random: &mut Random) -> Vec<Vec4> {
    let mut candidates = candidates(field, count, random);
    candidates.iter_mut().for_each(|candidate| candidate.w *= depth);
    let points: Blocks =
        random.sample(&field.surface_samples, 300 + 12 * count).into_iter().collect();
    let mut second = vec![f32::NEG_INFINITY; points.len().next_multiple_of(LANES)];
    second[..points.len()].fill(0.0);
    let chosen = candidates[..count.min(candidates.len())].to_vec();
    let mut medoids = Medoids {
        first: vec![(0.0, 0); points.len()],
        removal_costs: vec![0.0; chosen.len()],
        points,
        chosen,
        second,
    };
    medoids.assign(0..medoids.points.len());
    for _ in 0..2 {
        if candidates.iter().filter(|candidate| medoids.try_swap(**candidate)).count() == 0 {
            break;
        }
    }
    let mut reaches = vec![0.0f32; medoids.chosen.len()];
    medoids
        .first
        .iter()
        .for_each(|(outside, medoid)| reaches[*medoid] = reaches[*medoid].max(*outside));
    let ball =
        |(medoid, reach): (Vec4, f32)| medoid.with_w((medoid.w + reach).max(field.step / 2.0));
    medoids.chosen.into_iter().zip(reaches).map(ball).collect()
}

impl Medoids {
    fn assign(&mut self, changed: impl Iterator<Item = usize>) {
        for index in changed {
            // Nothing in the unit ball is this far from anything else.
            let (point, mut first, mut second) = (self.points.at(index), (4.0, 0), 4.0);
            for (medoid, ball) in self.chosen.iter().enumerate() {
                let outside = outside(point, *ball);
                if outside < first.0 {
                    (second, first) = (first.0, (outside, medoid));
                } else if outside < second {
                    second = outside;
                }
            }
            (self.first[index], self.second[index]) = (first, second);
        }
        self.removal_costs.fill(0.0);
        for ((first, medoid), second) in self.first.iter().zip(&self.second) {
            self.removal_costs[*medoid] += cost(*second) - cost(*first);
        }
    }

    /// Swaps `candidate` for the medoid that lowers the cost most. False if no swap lowers it.
    fn try_swap(&mut self, candidate: Vec4) -> bool {
        let (mut removal_costs, mut gain) = (self.removal_costs.clone(), 0.0);
        each_within(
            &self.points,
            candidate,
            &self.second,
            #[inline(always)]
            |point, outside| {
                let (first, medoid) = self.first[point];
                gain += cost(first) - cost(outside.min(first));
                removal_costs[medoid] -= cost(self.second[point]) - cost(outside.max(first));
            },
        );
        let least = removal_costs.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1));
        let Some((medoid, _)) =
            least.filter(|(_, removal_cost)| removal_cost.max(0.0) < gain * 0.999)
        else {
            return false;
        };
        let mut changed = Vec::new();
        for ball in [std::mem::replace(&mut self.chosen[medoid], candidate), candidate] {
            each_within(&self.points, ball.with_w(ball.w + 1e-5), &self.second, |point, _| {
                changed.push(point)
            });
        }
        changed.sort_unstable();
        changed.dedup();
        self.assign(changed.into_iter());
        true
    }
}
