//! Turns an artist's collision meshes into pieces, as they were made: nothing is padded.

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use super::fitter::oriented_box;
use super::layout::Slot;
use super::mesh;
use crate::fit::Method;
use crate::load::text::quote;
use crate::model::{Authored, Form};
use crate::positions::Positions;
use crate::record::{BodyKind, Warning, WarningKind};
use crate::shape::{Capsule, Compound, Hull, Piece};
use crate::solid::{overshoot, smallest_sphere};
use crate::surface::Surface;

/// A hull keeps the artist's own points up to this many, beyond which engines simplify it anyway.
const MOST_POINTS: usize = 255;

/// A mesh is convex if its hull stands no farther from it than this fraction of its radius.
const DENT: f32 = 0.01;

/// A piece for each of the artist's meshes in `slot`, and their overshoot around what they are for.
pub(super) fn pieces(slot: &Slot<'_>, warnings: &mut Vec<Warning>) -> Result<Compound> {
    let is_static = slot.options.body.unwrap_or_default() == BodyKind::Static;
    let mut pieces = Vec::new();
    for (authored, surface) in &slot.authored {
        let name = || quote(authored.name.as_bytes());
        let piece =
            piece(authored, surface, is_static).with_context(|| format!("mesh {}", name()))?;
        if authored.form == Form::Hull && !authored.is_godot && !surface.triangles().is_empty() {
            let depth = overshoot::of_pieces(surface, std::slice::from_ref(&piece))?;
            if depth > DENT * smallest_sphere(surface)?.radius {
                warnings.push(WarningKind::NotConvex.because(format!(
                    "{} is not convex, so it gets its hull, which stands up to {depth} from it",
                    name()
                )));
            }
        }
        pieces.push(piece);
    }
    if pieces.iter().all(|piece| *piece == Piece::Mesh) {
        return Ok(Compound { pieces, overshoot: 0.0 });
    }
    let mut drawn = slot.covered.clone();
    drawn.append(&slot.surface);
    if drawn.vertices.is_empty() {
        slot.authored.iter().for_each(|(_, surface)| drawn.append(surface));
    }
    Ok(Compound { overshoot: overshoot::of_pieces(&drawn, &pieces)?, pieces })
}

fn piece(authored: &Authored, surface: &Surface, is_static: bool) -> Result<Piece> {
    let points = Positions::from_slice(&surface.vertices);
    let sphere = Method::Exact.fit(points)?;
    let piece = match authored.form {
        Form::Box => Piece::Box(oriented_box(points)?),
        Form::Sphere => Piece::Sphere(sphere),
        Form::Capsule => Capsule::fit(points)?.into(),
        // Triangles have no inside, which the other kinds of body need.
        Form::Mesh if is_static && mesh::check(surface).is_ok() => Piece::Mesh,
        Form::Hull | Form::Mesh => Piece::Hull(hull(points)?),
    };
    ensure!(piece.is_valid(), "the {} overflows f32", piece.name());
    Ok(piece)
}

/// The corners among `points`, unless they are too many or flat.
fn hull(points: Positions<'_>) -> Result<Hull> {
    let mut all: Vec<Vec3> = points.iter().collect();
    all.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).expect("they are finite"));
    all.dedup();
    let all = Hull { points: all };
    let mut corners = match all.points.len() {
        ..=MOST_POINTS => all.triangles().into_flattened(),
        _ => Vec::new(),
    };
    corners.sort_unstable();
    corners.dedup();
    let own = Hull { points: corners.iter().map(|at| all.points[*at as usize]).collect() };
    let fitted = Hull::fit(points)?;
    // Rounding leaves a turned plane a sliver of volume, which the fit has made up for.
    let volume = |hull: &Hull| crate::solid::mass::volume(&Piece::Hull(hull.clone()));
    Ok(if !corners.is_empty() && 2.0 * volume(&own) > volume(&fitted) { own } else { fitted })
}
