//! Where a line runs inside a piece.

use glam::DVec3;

use crate::solid::convex::Convex;

/// From and to, as distances along a line.
pub(super) type Chord = (f64, f64);

const WHOLE: Chord = (f64::NEG_INFINITY, f64::INFINITY);

/// The part of the line through `origin` along the unit `direction` that lies in `piece`.
pub(super) fn chord(piece: &Convex, origin: DVec3, direction: DVec3) -> Option<Chord> {
    if !piece.faces.is_empty() {
        return piece.planes.iter().try_fold(WHOLE, |chord, plane| {
            let normal = plane.truncate();
            clip(chord, normal.dot(origin) - plane.w, normal.dot(direction))
        });
    }
    let (a, b) = (piece.points[0], piece.points[piece.points.len() - 1]);
    let ball = |center: DVec3| near_zero(origin - center, direction, piece.radius);
    let Some(axis) = (b - a).try_normalize() else { return ball(a) };
    let across = |vector: DVec3| vector - axis * axis.dot(vector);
    let cylinder = near_zero(across(origin - a), across(direction), piece.radius)
        .and_then(|chord| clip(chord, axis.dot(a - origin), -axis.dot(direction)))
        .and_then(|chord| clip(chord, axis.dot(origin - b), axis.dot(direction)));
    // A capsule is convex, so the chords of its parts leave no gap.
    [ball(a), ball(b), cylinder].into_iter().flatten().reduce(|x, y| (x.0.min(y.0), x.1.max(y.1)))
}

/// The part of a chord where `height + t * slope` is not above 0.
fn clip((from, to): Chord, height: f64, slope: f64) -> Option<Chord> {
    if slope == 0.0 {
        return (height <= 0.0).then_some((from, to));
    }
    let at = -height / slope;
    let (from, to) = if slope > 0.0 { (from, to.min(at)) } else { (from.max(at), to) };
    (from < to).then_some((from, to))
}

/// Where `start + t * step` is no longer than `radius`.
fn near_zero(start: DVec3, step: DVec3, radius: f64) -> Option<Chord> {
    let speed = step.length_squared();
    if speed < 1e-24 {
        return (start.length_squared() < radius * radius).then_some(WHOLE);
    }
    let nearest = -start.dot(step) / speed;
    let room = radius * radius - (start + step * nearest).length_squared();
    let half = (room > 0.0).then(|| (room / speed).sqrt())?;
    Some((nearest - half, nearest + half))
}
