//! Which morph targets move which vertices, and bounds on how far, for a mesh and for each of its balls.
//!
//! Two bounds hold for the sum of `weight * offset` over the morphs of a vertex. One adds up each
//! morph's weight times its longest offset, and is tight when few morphs are active. The other is the
//! greatest weight times the greatest sum of one vertex's offsets, and is tight when morphs do not overlap.

use std::ops::Range;

use anyhow::Result;
use glam::{DVec3, Vec3};

use super::tree::{Contents, SphereTree};
use crate::model::{Mesh, Rates, try_collect};
use crate::positions::Positions;
use crate::shape::round_up;

/// The morphs of a mesh, by vertex. A morph is known by its place in the mesh.
pub(super) struct Morphs<'a> {
    offsets: Vec<Positions<'a>>,
    /// For each vertex in turn, the morphs that move it, ascending.
    by_vertex: Vec<u32>,
    /// Where each vertex's entries start in `by_vertex`, and where the last one's end.
    starts: Vec<usize>,
    /// For each vertex, the sum of the lengths of its offsets.
    totals: Vec<f32>,
    greatest_total: f32,
    /// For each morph, the length of its longest offset.
    longest: Vec<f32>,
}

/// The same bounds for each ball of a tree.
pub(super) struct BallMorphs {
    /// For each ball: the greatest total of its vertices, and its entries in `longest`.
    balls: Vec<(f32, Range<usize>)>,
    /// A morph, and the length of its longest offset in a ball.
    longest: Vec<(u32, f32)>,
}

/// A NaN counts as infinite, so that nothing is culled and the vertex is found.
fn length(offset: Vec3) -> f32 {
    let length = offset.as_dvec3().length();
    if length.is_nan() { f32::INFINITY } else { round_up(length) }
}

/// A morph with no weight moves nothing, even by an infinite offset.
fn weighted(weight: f64, length: f32) -> f64 {
    if weight == 0.0 { 0.0 } else { weight * f64::from(length) }
}

impl<'a> Morphs<'a> {
    /// `None` if the mesh has none.
    pub(super) fn new(mesh: &'a Mesh) -> Result<Option<Self>> {
        if mesh.morphs.is_empty() {
            return Ok(None);
        }
        let offsets: Vec<_> = mesh.morphs.iter().map(|(_, offsets)| offsets.positions()).collect();
        let count = mesh.vertices.len();
        let (mut starts, mut totals) = (vec![0; count + 1], vec![0.0f32; count]);
        let mut longest = vec![0.0f32; offsets.len()];
        let moves =
            |morph: usize| offsets[morph].iter().enumerate().filter(|by| by.1 != Vec3::ZERO);
        for (morph, longest) in longest.iter_mut().enumerate() {
            for (vertex, offset) in moves(morph) {
                let length = length(offset);
                starts[vertex] += 1;
                totals[vertex] = round_up(f64::from(totals[vertex]) + f64::from(length));
                *longest = longest.max(length);
            }
        }
        // A counting sort: each start is first the vertex's end, and moves down as it is filled.
        (0..count).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
        let mut by_vertex = try_collect(starts[count], std::iter::repeat_n(0, starts[count]))?;
        for morph in (0..offsets.len()).rev() {
            for (vertex, _) in moves(morph) {
                starts[vertex] -= 1;
                by_vertex[starts[vertex]] = morph as u32;
            }
        }
        let greatest_total = totals.iter().copied().fold(0.0, f32::max);
        Ok(Some(Self { offsets, by_vertex, starts, totals, greatest_total, longest }))
    }

    /// The morphs that move `vertex`.
    pub(super) fn of(&self, vertex: usize) -> &[u32] {
        &self.by_vertex[self.starts[vertex]..self.starts[vertex + 1]]
    }

    /// Where `weights` put `vertex`, which is at `point` without them.
    pub(super) fn apply(&self, vertex: usize, point: DVec3, weights: &[f64]) -> DVec3 {
        let morphs = self.of(vertex).iter().map(|morph| *morph as usize);
        morphs.filter(|morph| weights[*morph] != 0.0).fold(point, |point, morph| {
            point + self.offsets[morph].at(vertex).as_dvec3() * weights[morph]
        })
    }

    /// Bounds on the offset of any vertex, given those on each morph's weight.
    pub(super) fn rates(&self, weights: &[Rates]) -> Rates {
        let bound = |rate: fn(&Rates) -> f64| {
            let rates = weights.iter().map(rate);
            let sum = rates.clone().zip(&self.longest).map(|(rate, most)| weighted(rate, *most));
            sum.sum::<f64>().min(weighted(rates.fold(0.0, f64::max), self.greatest_total))
        };
        Rates {
            size: bound(|weight| weight.size),
            speed: bound(|weight| weight.speed),
            acceleration: bound(|weight| weight.acceleration),
        }
    }

    /// How far `vertex` can move if no weight is larger than `greatest_weight`.
    pub(super) fn vertex_bound(&self, vertex: usize, greatest_weight: f64) -> f64 {
        weighted(greatest_weight, self.totals[vertex])
    }
}

impl BallMorphs {
    pub(super) fn new(tree: &SphereTree, morphs: &Morphs<'_>) -> Result<Self> {
        let mut all = Self { balls: vec![(0.0, 0..0); tree.balls().len()], longest: Vec::new() };
        let mut entries: Vec<(u32, f32)> = Vec::new();
        for ball in (0..all.balls.len()).rev() {
            let mut total = 0.0f32;
            match tree.contents(ball) {
                Contents::Balls(children) => {
                    for (child_total, range) in children.map(|child| &all.balls[child]) {
                        total = total.max(*child_total);
                        entries.extend(&all.longest[range.clone()]);
                    }
                }
                Contents::Members(members) => {
                    for vertex in members.iter().map(|(_, vertex)| *vertex as usize) {
                        total = total.max(morphs.totals[vertex]);
                        entries.extend(morphs.of(vertex).iter().map(|&morph| {
                            (morph, length(morphs.offsets[morph as usize].at(vertex)))
                        }));
                    }
                }
            }
            entries.sort_by_key(|(morph, _)| *morph);
            entries.dedup_by(|next, kept| {
                let is_same = next.0 == kept.0;
                kept.1 = if is_same { kept.1.max(next.1) } else { kept.1 };
                is_same
            });
            all.balls[ball] = (total, all.longest.len()..all.longest.len() + entries.len());
            all.longest.try_reserve(entries.len())?;
            all.longest.append(&mut entries);
        }
        Ok(all)
    }

    /// How far a vertex in `ball` can move if no weight is larger than `greatest_weight`.
    pub(super) fn quick_bound(&self, ball: usize, greatest_weight: f64) -> f64 {
        weighted(greatest_weight, self.balls[ball].0)
    }

    /// How far a vertex in `ball` can move with `weights`, and the number of morphs that this looked at.
    pub(super) fn summed_bound(&self, ball: usize, weights: &[Rates]) -> (f64, usize) {
        let longest = &self.longest[self.balls[ball].1.clone()];
        let each =
            longest.iter().map(|&(morph, most)| weighted(weights[morph as usize].size, most));
        (each.sum(), longest.len())
    }
}
