//! A hull that is certain to hold some points once it is stored in `f32`.

use glam::{DVec3, DVec4, Vec3};

use super::{collapse, offset};
use crate::shape::Hull;
use crate::solid::polytope::{Polytope, STEP, UnitFrame, bounds, spanning};

/// Corners are found until there are this many times as many as may be kept.
const SPARE: usize = 3;

/// A face with this share of the area is something to stand on, if it is level enough.
const LARGE: f64 = 0.02;

/// A hull with more corners than an engine wants, and room for rounding.
pub(crate) struct OuterHull {
    pub(super) frame: UnitFrame,
    pub(super) polytope: Polytope,
    most: usize,
    spike_weight: f64,
}

impl OuterHull {
    /// Holds all within `padding` of `points`, is at least `thickness` across in every direction,
    /// and can be cut down to `most` corners.
    pub(crate) fn new(points: &[DVec3], padding: f64, thickness: f64, most: usize) -> Self {
        let tight = UnitFrame::around(points, padding + thickness);
        // Half a step of `f32` along each axis, for any corner that the later stages may make.
        let reach = tight.origin.abs() + 3.0 * tight.size;
        let rounding = (reach / f64::from(1 << 24) + f64::from(f32::from_bits(1))).length();
        let thickness = thickness.max(4.0 * rounding);
        let frame = UnitFrame { size: tight.size + 4.0 * rounding, ..tight };
        // Points go to the lattice twice, each time by under a step.
        let margin = (padding + rounding) / frame.size + 2.0 * STEP;
        let mut local: Vec<DVec3> = points.iter().map(|point| frame.inwards(*point)).collect();
        thicken(&mut local, thickness / frame.size);
        let [low, high] = bounds(local.iter().copied());
        let outer = Polytope::within(local).and_then(|mut inner| {
            inner.grow(SPARE * most, 4.0 * STEP + rounding / frame.size / 2.0);
            // Beside a knife edge, a point that is barely beyond a face can be far from the hull.
            let corners = offset::corners(&inner, margin, true).or_else(|| {
                inner.grow(2 * SPARE * most, 0.0);
                offset::corners(&inner, margin, false)
            });
            Polytope::around(corners?)
        });
        let polytope = outer.unwrap_or_else(|| boxed([low - margin, high + margin]));
        // Volume alone makes the tightest hulls, but would turn bevels back into spikes.
        let spike_weight = if padding > 1e-4 * frame.size { 3.0 } else { 0.03 };
        Self { frame, polytope, most, spike_weight }
    }

    /// With few enough corners, and its volume.
    pub(crate) fn simplified(&self) -> (Hull, f64) {
        let mut polytope = self.polytope.clone();
        collapse::simplify(&mut polytope, self.most, &self.ceilings(), self.spike_weight);
        if polytope.corner_count() > self.most {
            polytope = boxed(
                bounds(self.polytope.corners().into_iter()).map(|it| it + it.signum() * STEP),
            );
        }
        let stored = |corner: DVec3| self.frame.outwards(corner).as_vec3() + 0.0;
        let mut points: Vec<Vec3> = polytope.corners().into_iter().map(stored).collect();
        points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).expect("none is NaN"));
        points.dedup();
        let size = self.frame.size;
        (Hull { points }, polytope.volume() * size * size * size)
    }

    pub(crate) fn area(&self) -> f64 {
        self.polytope.area() * self.frame.size * self.frame.size
    }

    /// The normal and area of each flat side, the largest first.
    pub(super) fn sides(&self) -> Vec<(DVec3, f64)> {
        let mut faces: Vec<_> = self.polytope.faces.iter().collect();
        faces.sort_by(|a, b| b.area.total_cmp(&a.area));
        let mut sides: Vec<(DVec3, f64)> = Vec::new();
        for face in faces {
            let normal = face.plane.truncate();
            match sides.iter_mut().find(|side| side.0.dot(normal) > 1.0 - 1e-6) {
                Some(side) => side.1 += face.area,
                None => sides.push((normal, face.area)),
            }
        }
        sides.sort_by(|a, b| b.1.total_cmp(&a.1));
        sides
    }

    /// The normals of the floors, tops and ramps, with y or z up.
    pub(super) fn floors(&self) -> Vec<DVec3> {
        let least = LARGE * self.polytope.area();
        let is_floor = |(normal, area): &(DVec3, f64)| {
            let is_level = normal.y.abs().max(normal.z.abs()) > 1.0 - 1e-6;
            *area > least * if is_level { 0.25 } else { 2.0 } && (is_level || normal.y > 0.5)
        };
        self.sides().into_iter().filter(is_floor).map(|side| side.0).collect()
    }

    /// The planes that no corner should pass: the floors, and the ground.
    fn ceilings(&self) -> Vec<DVec4> {
        let corners = self.polytope.corners();
        let plane = |normal: DVec3| {
            let reach = corners.iter().map(|corner| corner.dot(normal)).fold(f64::MIN, f64::max);
            normal.extend(reach + 4e-6)
        };
        self.floors().into_iter().chain([DVec3::NEG_Y]).map(plane).collect()
    }
}

fn boxed([low, high]: [DVec3; 2]) -> Polytope {
    let corners =
        offset::cube(DVec3::ZERO, 1.0).map(|it| DVec3::select(it.cmpgt(DVec3::ZERO), high, low));
    Polytope::around(corners.into()).expect("the margin gives it a volume")
}

/// Adds copies of flat `points`, until they are `thickness` across. They go downwards, so that a
/// floor keeps its plane.
fn thicken(points: &mut Vec<DVec3>, thickness: f64) {
    let [a, b, c, _] = spanning(points).map(|index| points[index]);
    let line = (b - a).normalize_or(DVec3::X);
    let normal = Some(line.cross(c - a)).filter(|normal| normal.length() > 1e-9);
    let normal = normal.map_or(line.any_orthonormal_vector(), DVec3::normalize);
    for axis in [normal, normal.cross(line), line] {
        let (low, high) = (points.iter().map(|point| point.dot(axis)))
            .fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
        if high - low < thickness {
            let is_up = axis.dot(DVec3::new(1e-8, 1.0, 1e-4)) > 0.0;
            let shift = if is_up { -axis } else { axis } * (thickness - (high - low));
            let count = points.len();
            points.extend_from_within(..);
            points[count..].iter_mut().for_each(|point| *point += shift);
        }
    }
}
