//! Remembers how far each block of points reaches, so that most are measured only once.

use glam::Vec3;
use rayon::prelude::*;

use super::ROUNDOFF;
use crate::positions::Positions;
use crate::simd::{self, BLOCK, Known, Marks, SPAN};

pub(super) struct Survey<'a> {
    points: Positions<'a>,
    marks: Vec<Marks>,
    /// The centre from which the marks (cached block distances) were measured. By the triangle
    /// inequality, they also bound the distance from any other centre.
    anchor: Option<Vec3>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(points: Positions<'a>) -> Self {
        Self { points, marks: vec![[0; 4]; points.len().div_ceil(BLOCK)], anchor: None }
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
        // Points are passed over only if they would pass an `f32` test from the new centre too.
        let inner = radius * (1.0 - 4.0 * ROUNDOFF);
        let skip = self.mark_to_skip(center, inner);
        let known = Known { skip, floor: simd::mark_within(inner) };
        if skip.is_none() {
            self.anchor = Some(center);
        }
        let points = self.points;
        let measure = |index: usize, marks: &mut [Marks], outliers: &mut Vec<[f32; 3]>| {
            let span = points.slice(index * SPAN..(index + 1) * SPAN);
            simd::measure_blocks(span, center, (marks, known), limit, outliers)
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

    /// The greatest mark whose points can be skipped; `None` if remeasuring everything is cheaper.
    fn mark_to_skip(&self, center: Vec3, inner: f64) -> Option<u32> {
        let moved = center.as_dvec3().distance(self.anchor?.as_dvec3());
        let skip = simd::mark_within(inner - moved)?;
        // An estimate is enough, so sample every fourth block, or about 64 of them.
        let tried = self.marks.iter().step_by(self.marks.len() / 64 + 4);
        let above = |marks: &Marks| marks.iter().filter(|mark| **mark > skip).count();
        (tried.clone().map(above).sum::<usize>() < 2 * tried.len()).then_some(skip)
    }
}
