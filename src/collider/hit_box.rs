//! The one piece that `auto` gives a joint of a character.

use anyhow::{Context, Result};

use super::fitter::Fitter;
use crate::shape::{Compound, Piece};
use crate::solid::mass::volume;

/// How many times its hull's volume a piece may have and still be preferred. A limb bends, and the
/// round ends of a capsule go on holding it at the joint, where a hull's flat ends would open up.
const LIMB_CAPSULE: f64 = 2.6;
const LIMB_BOX: f64 = 1.3;
const RIGID_BOX: f64 = 1.6;

/// Around a slice of a trunk, a capsule would swell over the limbs beside it. So a stubby one may be
/// only so many times wider than its region is thick, and any may overshoot by only this fraction
/// of the model's radius.
const MOST_WIDTH: f64 = 1.5;
const MOST_OF_RADIUS: f32 = 0.15;

/// A hull touches the skin all over, so the least bend would take vertices out of it. It is grown by
/// this fraction of the model's radius.
const SLACK: f64 = 0.005;

/// A capsule, a box or a hull, in a model of this `radius`. A skin bends the region if it `is_limb`.
pub(super) fn fit(
    fitter: &Fitter<'_>,
    is_limb: bool,
    radius: f32,
    padding: f32,
) -> Result<Compound> {
    let (solid, hull) = (fitter.oriented_box().ok(), fitter.hull().ok());
    let slack = if is_limb { SLACK * f64::from(radius) } else { 0.0 };
    let hull = hull.map(|hull| hull.padded(slack)).filter(Piece::is_valid);
    let is_slim = |capsule: &Piece| match (capsule, &solid) {
        (Piece::Capsule(it), _) if it.a.distance(it.b) >= 2.0 * it.radius => true,
        (_, Some(Piece::Box(it))) => {
            2.0 * capsule.core().1 <= MOST_WIDTH * f64::from(it.size.min_element())
        }
        _ => true,
    };
    let capsule = is_limb.then(|| fitter.capsule().ok()).flatten().filter(is_slim);
    let box_allowance = if is_limb { LIMB_BOX } else { RIGID_BOX };
    let mut priced: Vec<(f64, Piece)> =
        [(capsule, LIMB_CAPSULE), (solid, box_allowance), (hull, 1.0)]
            .into_iter()
            .filter_map(|(piece, allowance)| piece.map(|piece| (volume(&piece) / allowance, piece)))
            .collect();
    priced.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Engines refuse a piece without a size, such as the capsule around one point.
    let sized = priced.into_iter().filter(|(price, _)| *price > 0.0);
    let limit = MOST_OF_RADIUS * radius + padding;
    let fits = |it: &Compound| it.pieces[0].core().1 == 0.0 || it.overshoot <= limit;
    let mut measured = sized.map(|(_, piece)| fitter.alone(piece));
    measured.find(|it| it.as_ref().map_or(true, fits)).context("the shape overflows f32")?
}
