//! The planes at which a piece might be cut, and which of them are best.

use glam::{Vec3, Vec4};

use super::cells::{CellId, Cells, Wireframe};
use super::cost::{Care, Gauge, Peak};
use super::field::Field;
use super::sides::Sides;
use crate::simd::hulls::{self, Cloud, RoughHull};

/// Vertices this near to a face's plane may belong to that face.
const COPLANAR: f32 = 3e-4;

/// A cut leaves at least this much on each side.
const THINNEST: f32 = 0.004;

/// How many faces, and how many hollows, give planes to try.
const FACES: usize = 8;
const HOLLOWS: usize = 2;

/// A face's own plane leaves a cleaner edge than another, which must be better by this factor.
const CLEAN: f32 = 1.1;

/// A plane, and how costly the halves are that it leaves.
#[derive(Clone, Copy)]
struct Cut {
    plane: Vec4,
    score: f32,
}

/// The ways to cut one piece.
pub(super) struct Cuts {
    /// The best first.
    pub(super) best: Vec<Vec4>,
    /// One through the middle.
    pub(super) halving: Option<Vec4>,
}

pub(super) struct Cutter<'a> {
    wireframe: Wireframe,
    field: &'a Field<'a>,
    sides: &'a Sides,
    /// The planes of faces that are being tried.
    flush: Vec<Vec4>,
}

impl<'a> Cutter<'a> {
    /// The ways to cut the piece that has `own` cells, and a hull with these `extremes`.
    pub(super) fn rank(
        cells: &Cells,
        own: &[CellId],
        extremes: &[Vec3],
        sides: &'a Sides,
        field: &'a Field<'a>,
    ) -> Cuts {
        let mut cutter =
            Self { wireframe: cells.wireframe(own, extremes), field, sides, flush: Vec::new() };
        let mut gauge = Gauge::default();
        gauge.rate(&cutter.wireframe.points, field, Care::Full);
        let mut planes = cutter.along_faces(cells, own, &gauge.hull);
        cutter.flush = planes.clone();
        let flush = cutter.along_rims(&gauge, &mut planes);
        let middles = cutter.through_middle();
        cutter.through_hollows(&gauge, &mut planes);
        let (first, second) =
            planes.split_at(planes.len().min((planes.len() + middles.len()) / 2 + 1));
        let score = |planes| cutter.score(planes, f32::MAX);
        let (mut cuts, (more, mut halving)) =
            rayon::join(|| score(first), || (score(second), score(&middles)));
        cuts.extend(more);
        cuts.extend(&halving);
        cuts[flush..].iter_mut().for_each(|cut| cut.score *= CLEAN);
        for cuts in [&mut cuts, &mut halving] {
            cuts.sort_by(|a, b| a.score.total_cmp(&b.score));
            cuts.retain(|cut| cut.score < f32::MAX);
        }
        if let Some(&best) = cuts.first() {
            let [low, high, _] = cutter.wireframe.points.heights(best.plane, 0.0);
            let near = [low, high].map(|end| best.plane + Vec4::W * 0.3 * end);
            let more = cutter.score(&near, best.score).into_iter();
            let better = more.filter(|cut| cut.score < best.score / CLEAN);
            cuts.splice(0..0, better.min_by(|a, b| a.score.total_cmp(&b.score)));
        }
        // A cut along the mouth of a hollow only makes two mouths of it.
        let mouth = gauge.peaks(0.0).max_by(|a, b| a.distance.total_cmp(&b.distance));
        let opens = |plane: &&Vec4| {
            mouth.is_none_or(|it| it.facet.normal.dot(plane.truncate()).abs() < 0.7)
        };
        let across = halving.iter().map(|cut| &cut.plane).chain(&middles).find(opens);
        Cuts { halving: across.copied(), best: cuts.iter().take(2).map(|cut| cut.plane).collect() }
    }

    /// Adds the planes along the model's axes that touch it beside the deepest hollow. In a sheet,
    /// they follow the jambs of a door. Returns how many planes there are then.
    fn along_rims(&self, gauge: &Gauge, planes: &mut Vec<Vec4>) -> usize {
        let worst = gauge.peaks(0.003).max_by(|a, b| a.distance.total_cmp(&b.distance));
        for peak in worst.iter() {
            let foot = self.field.foot(peak.point);
            let axes = self.sides.axes.into_iter().flat_map(|axis| [axis, -axis]);
            for axis in axes.filter(|axis| axis.dot(peak.point - foot) > 0.6 * peak.distance) {
                let plane = axis.extend(axis.dot(foot));
                let [_, _, nearest] = self.wireframe.points.heights(plane, 0.02);
                if nearest > -0.03 {
                    self.offer(plane + Vec4::W * nearest, planes, 1e-3);
                }
            }
        }
        planes.len()
    }

    fn through_middle(&self) -> Vec<Vec4> {
        let mut planes = Vec::new();
        for axis in self.sides.axes {
            let [low, high, _] = self.wireframe.points.heights(axis.extend(0.0), 0.0);
            self.offer(axis.extend(low.midpoint(high)), &mut planes, 0.0);
        }
        planes
    }

    /// Adds `plane` to `planes` if it is new and cuts something off. It is moved just clear of the
    /// vertices that lie in it, so that a table's underside stays with its top.
    fn offer(&self, plane: Vec4, planes: &mut Vec<Vec4>, apart: f32) {
        let repeats = |other: &Vec4| {
            let cosine = other.truncate().dot(plane.truncate());
            cosine.abs() > 0.995 && (other.w - plane.w * cosine.signum()).abs() < apart
        };
        if !planes.iter().any(repeats) {
            let [low, high, near] = self.wireframe.points.heights(plane, COPLANAR);
            let plane = plane + Vec4::W * (2.0 * near.max(0.0) + 4e-6);
            // A sheet has no thickness, and is cut off whole.
            let takes_some = low < -THINNEST || low.abs() < COPLANAR && high > 8.0 * THINNEST;
            planes.extend((takes_some && high > THINNEST).then_some(plane));
        }
    }

    /// The planes of the large faces that lie deepest in `hull`.
    fn along_faces(&self, cells: &Cells, own: &[CellId], hull: &RoughHull) -> Vec<Vec4> {
        let mut areas = vec![0.0; self.sides.planes.len()];
        for (polygon, face) in cells.polygons(own).filter(|(polygon, _)| polygon.len() > 2) {
            let fan =
                polygon[1..].array_windows().map(|[b, c]| (b - polygon[0]).cross(c - polygon[0]));
            let area = fan.sum::<Vec3>().length();
            self.sides.of_faces[face]
                .iter()
                .flatten()
                .for_each(|side| areas[*side as usize] += area);
        }
        let corners: Cloud = hull.corners.iter().copied().collect();
        let promise = |(plane, area): (&Vec4, f32)| {
            let [_, high, _] = corners.heights(*plane, 0.0);
            (*plane, area * high.clamp(0.0, 0.3))
        };
        let mut ranked: Vec<_> =
            self.sides.planes.iter().zip(areas).filter(|it| it.1 > 1e-4).map(promise).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut planes = Vec::new();
        for (plane, _) in ranked {
            if planes.len() >= FACES {
                break;
            }
            self.offer(plane, &mut planes, 0.0);
        }
        planes
    }

    /// Planes through the places where `hull` is farthest from the model.
    fn through_hollows(&self, gauge: &Gauge, planes: &mut Vec<Vec4>) {
        let (hull, mut samples) = (&gauge.hull, gauge.peaks(0.003).collect::<Vec<_>>());
        let through = |point: Vec3, normal: Vec3| normal.extend(normal.dot(point));
        for _ in 0..HOLLOWS + (FACES - self.flush.len()) / 6 {
            let Some(&worst) = samples.iter().max_by(|a, b| a.distance.total_cmp(&b.distance))
            else {
                break;
            };
            let [a, b, c] = worst.facet.corners.map(|corner| hull.corners[usize::from(corner)]);
            let bridge = [b - a, c - b, a - c]
                .into_iter()
                .max_by_key(|edge| edge.length_squared().to_bits());
            let bridge = bridge.unwrap_or(Vec3::X).normalize();
            let bottom = self.bottom(worst);
            self.offer(through(bottom, bridge), planes, 0.02);
            self.offer(through(bottom, bridge.cross(worst.facet.normal).normalize()), planes, 0.02);
            for axis in
                self.sides.axes.into_iter().filter(|axis| axis.dot(worst.facet.normal).abs() < 0.9)
            {
                self.offer(through(bottom, axis), planes, 0.02);
            }
            let apart = 2.5 * worst.distance + 0.05;
            samples.retain(|sample| sample.point.distance_squared(worst.point) > apart * apart);
        }
    }

    /// The bottom of the hollow under `sample`, found by walking away from the hull and the model.
    fn bottom(&self, sample: Peak) -> Vec3 {
        let mut point = sample.point;
        for _ in 0..6 {
            let distance = self.field.distance(point);
            point -= sample.facet.normal * distance.max(0.0) * 0.7;
            let away = point - self.field.foot(point);
            point += (away - sample.facet.normal * away.dot(sample.facet.normal)) * 0.3;
        }
        point
    }

    /// One that is worse than an earlier one, or than `bound`, may not be worked out in full.
    fn score(&self, planes: &[Vec4], mut bound: f32) -> Vec<Cut> {
        let Wireframe { points, ends } = &self.wireframe;
        let (mut halves, mut gauge) = (<[Cloud; 2]>::default(), Gauge::default());
        let score = |&plane: &Vec4| {
            // A cut that only just misses a limb of a reduced copy would take a slice of the real one.
            let overlap = if self.flush.contains(&plane) { 0.0 } else { self.sides.doubt };
            hulls::cut(points, ends, plane, overlap, &mut halves);
            halves.sort_by_key(|half| usize::MAX - half.len());
            let mut score = 0.0;
            for half in &halves {
                if half.len() == 0 || score > bound {
                    return Cut { plane, score: f32::MAX };
                }
                score += gauge.rate(half, self.field, Care::Quick).cost * weight(&gauge);
            }
            bound = bound.min(score);
            Cut { plane, score }
        };
        planes.iter().map(score).collect()
    }
}

/// A long half counts for more, which favours the cuts that open an arch.
fn weight(gauge: &Gauge) -> f32 {
    let [low, high] = gauge.bounds();
    low.distance(high) + 0.5
}
