//! Moves the faces of a hull outwards, and keeps its number of corners.
//!
//! Every direction in which a corner is the farthest point is a positive sum of the normals of its
//! faces. So a point that is beyond all of those faces, as they are moved, is farther in each such
//! direction than anything behind them. The hull of such points holds the moved faces' solid.

use glam::{DVec3, DVec4};

use super::project;
use crate::solid::polygon::height;
use crate::solid::polytope::{Polytope, bounds};

/// A sharp corner is bevelled, and not drawn out to a spike of over this many margins.
const MITRE_LIMIT: f64 = 1.8;

/// Points that are still outside may draw a corner out by this many times their height.
const SPIKE_LIMIT: f64 = 6.0;

/// A spike that is shorter than this cannot be seen.
const UNSEEN: f64 = 2e-4;

/// The corners of a hull that holds all the points of `inner`, with `margin` around them.
/// If it `is_strict`, there are none where the points that are still outside would draw out a spike.
pub(super) fn corners(inner: &Polytope, margin: f64, is_strict: bool) -> Option<Vec<DVec3>> {
    let planes = supporting_planes(inner);
    // A simplified barrel must still stand, and still have a level top.
    let is_level = |plane: &&DVec4| plane.y.abs().max(plane.z.abs()) > 1.0 - 1e-9;
    let mut ceilings: Vec<DVec4> = Vec::new();
    for plane in planes.iter().filter(is_level) {
        if ceilings.iter().all(|known| known.truncate().dot(plane.truncate()) < 0.5) {
            ceilings.push(*plane);
        }
    }
    let mut around: Vec<([u32; 3], DVec4)> =
        (inner.faces.iter().map(|face| face.corners).zip(planes))
            .flat_map(|([a, b, c], plane)| [[a, b, c], [b, c, a], [c, a, b]].map(|it| (it, plane)))
            .collect();
    around.sort_by_key(|(corners, _)| corners[0]);
    let (mut corners, mut planes) = (Vec::new(), Vec::new());
    for faces in around.chunk_by(|a, b| a.0[0] == b.0[0]) {
        let corner = inner.points[faces[0].0[0] as usize];
        let mut mitre = |margin: f64| {
            planes.clear();
            planes.extend(faces.iter().map(|(_, plane)| plane.with_w(plane.w + margin)));
            let free = project::beyond(&planes, corner).filter(|point| point.length() < 3.0)?;
            let room = margin + 1e-6;
            let is_over = ceilings.iter().any(|plane| height(*plane, free) > room);
            planes.extend(ceilings.iter().map(|plane| -plane.with_w(plane.w + room)));
            let below = is_over.then(|| project::beyond(&planes, corner)).flatten();
            below
                .filter(|point| point.distance(corner) < 3.0 * free.distance(corner))
                .or(Some(free))
        };
        let excess = faces.iter().map(|(_, plane)| -height(*plane, corner)).fold(0.0, f64::max);
        let is_blunt = |point: &DVec3| point.distance(corner) <= UNSEEN.max(SPIKE_LIMIT * excess);
        let touching = mitre(0.0).filter(|point| !is_strict || is_blunt(point))?;
        let limit = UNSEEN.max(MITRE_LIMIT * margin);
        match mitre(margin).filter(|point| point.distance(touching) <= limit) {
            Some(point) => corners.push(point),
            None => {
                let shifts =
                    bevel(faces, margin).unwrap_or_else(|| cube(DVec3::ZERO, margin).into());
                corners.extend(shifts.iter().map(|shift| touching + shift));
            }
        }
    }
    Some(corners)
}

/// Where the corners go, from a sharp one with these `faces`, if it and its sharp edges are cut off
/// `margin` away. Each serves a narrow part of the cone of its normals. `None` if that is flat.
fn bevel(faces: &[([u32; 3], DVec4)], margin: f64) -> Option<Vec<DVec3>> {
    let mut rim = Vec::new();
    for ([_, _, last], plane) in faces {
        let (_, next) = faces.iter().find(|([_, first, _], _)| first == last)?;
        let (from, to) = (plane.truncate(), next.truncate());
        if from.dot(to) < -0.1 {
            let across = Some(from + to).filter(|sum| sum.length() > 1e-6)?.normalize();
            rim.extend([[from, across], [across, to]]);
        } else {
            rim.push([from, to]);
        }
    }
    let tip = rim
        .iter()
        .map(|[from, to]| (from + to) * from.distance(*to))
        .sum::<DVec3>()
        .try_normalize()?;
    let shift = |[from, to]: [DVec3; 2]| {
        let planes = [tip, from, to].map(|normal| normal.extend(margin));
        project::beyond(&planes, DVec3::ZERO).filter(|shift| shift.length() < 3.0 * margin)
    };
    rim.into_iter().map(shift).collect()
}

pub(super) fn cube(center: DVec3, half: f64) -> [DVec3; 8] {
    let side = |is_far: bool| if is_far { half } else { -half };
    std::array::from_fn(|bits| center + DVec3::from([1, 2, 4].map(|bit| side(bits & bit != 0))))
}

/// The plane of each face, moved out to the farthest of the points that are still outside.
fn supporting_planes(inner: &Polytope) -> Vec<DVec4> {
    let mut planes: Vec<DVec4> = inner.faces.iter().map(|face| face.plane).collect();
    let mut points = Vec::new();
    for face in inner.faces.iter().filter(|face| !face.outside.is_empty()) {
        points.clear();
        points.extend(face.outside.iter().map(|point| inner.points[*point as usize]));
        let [low, high] = bounds(points.iter().copied());
        for plane in &mut planes {
            let farthest = DVec3::select(plane.truncate().cmpgt(DVec3::ZERO), high, low);
            if height(*plane, farthest) > 0.0 {
                plane.w += points.iter().map(|point| height(*plane, *point)).fold(0.0, f64::max);
            }
        }
    }
    planes
}
