//! What the measurements show to be doubtful about a model.

use super::layout::label;
use crate::positions::Positions;
use crate::record::{Collider, Fit, Warning, WarningKind};
use crate::shape::{Aabb, Compound, Sphere};

/// `f32` steps of more than this fraction of the radius count as lost detail.
const COARSE: f32 = 1e-3;

/// A centre more than this many radii from the origin counts as far.
const FAR: f64 = 3.0;

/// How far, as a fraction of the radius, the rounding in a file's bone matrices may move its mesh.
const SKIN_TOLERANCE: f64 = 1e-3;

/// The warnings that follow from where a model of `vertices` lies.
pub(super) fn of_placement(
    sphere: Sphere,
    aabb: Aabb,
    vertices: usize,
) -> impl Iterator<Item = Warning> {
    let Sphere { center, radius } = sphere;
    let reach = aabb.min.abs().max(aabb.max.abs()).max_element();
    let step = reach - reach.next_down();
    // Vertices that coincide may have been one point all along, so only a visible step counts.
    let size = if radius > 0.0 { radius } else { 1.0 };
    let precision = (vertices > 1 && step > size * COARSE).then(|| {
        let message = format!(
            "f32 loses precision here: coordinates near {reach} move in steps of {step}, and the \
             radius is only {radius}; move the model nearer to its origin"
        );
        WarningKind::Precision.because(message)
    });
    let distance = center.as_dvec3().length();
    let off_origin = (distance > FAR * f64::from(radius)).then(|| {
        let message = format!(
            "the sphere lies far from the model's origin: {} away, with a radius of {radius}",
            distance as f32
        );
        WarningKind::OffOrigin.because(message)
    });
    let no_size = (vertices > 1 && radius == 0.0)
        .then(|| WarningKind::NoSize.because("the radius is 0: every vertex lies at one point"));
    precision.into_iter().chain(off_origin).chain(no_size)
}

/// The warning for a .x file whose bones put `drawn` outside the `sphere` of its unskinned buffer.
pub(super) fn of_skin(sphere: Fit, drawn: Positions<'_>) -> Option<Warning> {
    let (center, radius) = (sphere.center.as_dvec3(), f64::from(sphere.radius));
    let distances = drawn.iter().map(|point| point.as_dvec3().distance(center));
    let reach = distances.max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
    let is_held = reach <= radius * (1.0 + SKIN_TOLERANCE) + center.length() * 1e-6;
    let message = format!(
        "this sphere holds D3DX's unskinned buffer, but the skin draws the mesh up to {} outside it",
        (reach - radius) as f32
    );
    (!is_held).then(|| WarningKind::Skin.because(message))
}

/// The warning for covers of at most `most` spheres that overshoot by more than `length`.
pub(super) fn of_covers(collider: &Collider, length: f32, most: usize) -> Option<Warning> {
    let parts = collider.parts.iter().flatten().flat_map(|part| &part.cover);
    let worst = parts.chain(&collider.cover).map(|cover| cover.overshoot).fold(0.0, f32::max);
    of_cover(worst, length, most)
}

/// The same for one cover, which overshoots by `worst`.
pub(super) fn of_cover(worst: f32, length: f32, most: usize) -> Option<Warning> {
    let message =
        format!("{most} spheres are too few: they overshoot by {worst}, which is over {length}");
    (worst > length).then(|| WarningKind::Overshoot.because(message))
}

/// The same for a compound of at most `most` pieces.
pub(super) fn of_compound(compound: &Compound, length: f32, most: usize) -> Option<Warning> {
    let worst = compound.overshoot;
    let message = format!(
        "with at most {most} pieces the compound overshoots by {worst}, which is over {length}"
    );
    (worst > length).then(|| WarningKind::Overshoot.because(message))
}

/// Of the warnings about bodies, each with its body's name: the first of each kind, and a count of the rest.
pub(super) fn of_bodies(all: &[(Option<&str>, &Warning)]) -> Vec<Warning> {
    let mut firsts: Vec<Warning> = Vec::new();
    for (name, warning) in all {
        if firsts.iter().any(|first| first.code == warning.code) {
            continue;
        }
        let mut first = (*warning).clone();
        if name.is_some() {
            first.message = format!("{}: {}", label(*name), first.message);
        }
        let others = all.iter().filter(|(_, other)| other.code == warning.code).count() - 1;
        if others > 0 {
            first.message += &format!(" (and {others} more like it)");
        }
        firsts.push(first);
    }
    firsts
}
