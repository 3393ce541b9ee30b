//! Remembers how far each block of points reaches, so that most are measured only once.

use glam::Vec3;
use rayon::prelude::*;

use super::ROUNDOFF;
use crate::positions::Positions;
use crate::simd::{self, BLOCK, SPAN};

pub(super) struct Survey<'a> {
    points: Positions<'a>,
    /// For each block, its reach when last measured, less what `travelled` was then. By the triangle
    /// inequality, adding today's `travelled` bounds its reach from today's centre.
    marks: Vec<f64>,
    /// The length of the path that the centre has taken.
    travelled: f64,
    center: Vec3,
}

impl<'a> Survey<'a> {
    pub(super) fn new(points: Positions<'a>, center: Vec3) -> Self {
        let marks = vec![f64::INFINITY; points.len().div_ceil(BLOCK)];
        Self { points, marks, travelled: 0.0, center }
    }

    /// The squared reach of all points from `center`, given that they reach at least `radius`.
    /// Adds to `outliers` the farthest points of the worst blocks whose squared reach is over `limit`.
    pub(super) fn measure(
        &mut self,
        center: Vec3,
        radius: f64,
        limit: f64,
        outliers: &mut Vec<[f32; 3]>,
    ) -> f64 {
        self.travelled += center.as_dvec3().distance(self.center.as_dvec3());
        self.center = center;
        let (points, travelled) = (self.points, self.travelled);
        // A block is skipped only if it would pass an `f32` test from the new centre too.
        let safe = radius * (1.0 - 4.0 * ROUNDOFF) - travelled;
        let measure = |index: usize, marks: &mut [f64], outliers: &mut Vec<[f32; 3]>| {
            let span = points.slice(index * SPAN..(index + 1) * SPAN);
            let (mut most, mut threshold) = (0.0, limit);
            simd::measure_blocks(
                span,
                center,
                marks,
                safe,
                #[inline(always)]
                |mark, block, reach_squared| {
                    *mark = reach_squared.sqrt() - travelled;
                    if reach_squared > most {
                        most = reach_squared;
                    }
                    if reach_squared > threshold {
                        add_farthest(outliers, block, center);
                        // Blocks that poke out far less than another are mostly cured along with it.
                        threshold = limit.midpoint(most);
                    }
                },
            );
            most
        };
        let spans = self.marks.chunks_mut(SPAN / BLOCK).enumerate();
        if !simd::is_parallel(points) {
            return spans.map(|(index, marks)| measure(index, marks, outliers)).fold(0.0, f64::max);
        }
        let spans = self.marks.par_chunks_mut(SPAN / BLOCK).enumerate().map(|(index, marks)| {
            let mut found = Vec::new();
            (measure(index, marks, &mut found), found)
        });
        spans.collect::<Vec<_>>().into_iter().fold(0.0, |most, (reach_squared, found)| {
            outliers.extend(found);
            reach_squared.max(most)
        })
    }
}

/// Kept out of the pass's loop, whose registers it would spill.
#[cold]
fn add_farthest(outliers: &mut Vec<[f32; 3]>, block: Positions<'_>, center: Vec3) {
    outliers.push(block.at(simd::farthest(block, center).0).to_array());
}
