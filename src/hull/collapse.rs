//! Takes corners off a hull, and only ever grows it: the two ends of an edge give way to one point
//! that is beyond all their faces (progressive hulls; Sander and others, 2000).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, DVec4};

use super::project;
use crate::solid::polygon::height;
use crate::solid::polytope::{Polytope, STEP};

/// A corner that stands out by less than this is only rounding, and goes even if there is room.
const ROUNDING: f64 = 1e-5;

/// Passing a ceiling costs this many times as much as adding to the mean distance.
const CEILING_WEIGHT: f64 = 10.0;

struct Collapse {
    point: DVec3,
    /// How far it is from the first hull, roughly.
    error: f64,
    cost: f64,
}

struct Simplifier<'a> {
    hull: &'a mut Polytope,
    ceilings: &'a [DVec4],
    area: f64,
    spike_weight: f64,
    /// For each point: its error, and the plane and area of each of its faces.
    errors: Vec<f64>,
    stars: Vec<Vec<(DVec4, f64)>>,
    planes: Vec<DVec4>,
}

/// Collapses edges, the cheapest first, until `hull` has `most` corners or none can go. New
/// corners keep below the `ceilings` unless that costs far more. A collapse costs the mean distance
/// that it adds, and `spike_weight` times the square of the greatest.
pub(super) fn simplify(hull: &mut Polytope, most: usize, ceilings: &[DVec4], spike_weight: f64) {
    let (area, count) = (hull.area(), hull.points.len());
    let (errors, stars) = (vec![0.0; count], vec![Vec::new(); count]);
    let mut state =
        Simplifier { hull, ceilings, area, spike_weight, errors, stars, planes: Vec::new() };
    state.find_stars();
    let edges = state.hull.faces.iter().flat_map(|face| face.edges()).filter(|[a, b]| a < b);
    // The bits of a cost sort as it does. Each is worked out again when its turn comes.
    let mut queue: BinaryHeap<_> = edges.map(|edge| Reverse((0, edge))).collect();
    while let Some(Reverse((known, edge))) = queue.pop() {
        let must = state.hull.corner_count() > most;
        let Some(Collapse { point, error, cost }) = state.plan(edge, must) else { continue };
        if cost.to_bits() > known {
            queue.push(Reverse((cost.to_bits(), edge)));
        } else if state.hull.corner_count() > 4 && state.errors.len() < 4 * count {
            let corner = state.errors.len() as u32;
            state.hull.insert(point);
            state.errors.push(error);
            state.stars.push(Vec::new());
            state.find_stars();
            let new = state.hull.faces.iter().rev().take_while(|face| face.corners[2] == corner);
            queue.extend(new.map(|face| Reverse((0, [face.corners[0], corner]))));
        }
    }
}

impl Simplifier<'_> {
    fn find_stars(&mut self) {
        self.stars.iter_mut().for_each(Vec::clear);
        for face in &self.hull.faces {
            for corner in face.corners {
                self.stars[corner as usize].push((face.plane, face.area));
            }
        }
    }

    /// Unless a corner `must` go, only one that is mere rounding may.
    fn plan(&mut self, edge: [u32; 2], must: bool) -> Option<Collapse> {
        let [first, second] = edge.map(|end| &self.stars[end as usize]);
        if first.is_empty() || second.is_empty() {
            return None;
        }
        let faces = || first.iter().chain(second.iter().filter(|face| !first.contains(face)));
        let [a, b] = edge.map(|end| self.hull.points[end as usize]);
        let spares = |end, other: &[(DVec4, f64)]| {
            other.iter().all(|(plane, _)| height(*plane, end) > -ROUNDING)
        };
        let survivor = (spares(a, second).then_some(a)).or_else(|| spares(b, first).then_some(b));
        let target = survivor.or_else(|| {
            let rise = || faces().map(|(plane, area)| plane.truncate() * area).sum::<DVec3>();
            must.then(|| a.midpoint(b) - rise() / (6.0 * self.area * self.spike_weight))
        })?;
        self.planes.clear();
        // A step beyond, so that the point is still so on the lattice.
        self.planes.extend(faces().map(|(plane, _)| plane.with_w(plane.w + STEP)));
        let [before_a, before_b] = edge.map(|end| self.errors[end as usize]);
        let rate = |point: DVec3| {
            let along = ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            let moved = point.distance(a.lerp(b, along));
            let error = moved + before_a + (before_b - before_a) * along;
            let volume: f64 = faces().map(|(plane, area)| area * height(*plane, point) / 3.0).sum();
            let over = self.ceilings.iter().map(|it| height(*it, point)).fold(0.0, f64::max);
            let cost = volume.max(0.0) / self.area + self.spike_weight * error * error;
            let is_allowed = must || moved < 10.0 * ROUNDING && over < ROUNDING;
            let collapse = Collapse { point, error, cost: cost + CEILING_WEIGHT * over };
            (is_allowed && point.length() < 3.0).then_some(collapse)
        };
        let free = project::beyond(&self.planes, target)?;
        let below = self.ceilings.iter().any(|it| height(*it, free) > 0.0).then(|| {
            self.planes.extend(self.ceilings.iter().map(|plane| -plane));
            project::beyond(&self.planes, target)
        });
        let both = below.flatten().into_iter().chain([free]);
        both.filter_map(rate).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}
