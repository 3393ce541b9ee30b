//! Puts names on outlines, clear of each other and, where there is room, of the model.

use glam::{Vec2, Vec3, vec2};

use super::canvas::Canvas;

/// The places round an outline that are tried.
const PLACES: usize = 24;

/// One tag may cover the model for every so many pixels of width. Later outlines that lie wholly
/// over it go without.
const WIDTH_FOR_A_TAG: usize = 150;

pub(super) struct Outline<'a> {
    pub(super) center: Vec2,
    pub(super) radius: f32,
    pub(super) tag: &'a str,
    pub(super) ink: Vec3,
}

/// Earlier outlines choose first. `is_covered` says whether the model shows at a point.
pub(super) fn draw<'a>(
    canvas: &mut Canvas,
    outlines: impl Iterator<Item = Outline<'a>>,
    is_covered: impl Fn(Vec2) -> bool,
) {
    // The middle and half the size of each plate.
    let mut plates: Vec<(Vec2, Vec2)> = Vec::new();
    let mut may_cover = canvas.width / WIDTH_FOR_A_TAG;
    for Outline { center, radius, tag, ink } in outlines {
        let half = Canvas::half_plate(tag);
        let last = vec2(canvas.width as f32, canvas.height as f32) - half;
        // Steps of the golden angle spread the tags round outlines that nearly coincide.
        let place = |step: usize| {
            let (sin, cos) = libm::sincosf(-0.8 + 2.4 * (plates.len() + step) as f32);
            (center + vec2(cos, sin) * radius).min(last).max(half).round()
        };
        let is_free = |at: &Vec2| {
            plates.iter().all(|(other, its_half)| (at - other).abs().cmpge(half + its_half).any())
        };
        let hides_model = |at: Vec2| {
            let ends = [-0.8, 0.0, 0.8].map(|share| at + vec2(half.x * share, 0.0));
            ends.into_iter().any(&is_covered)
        };
        let best = (0..PLACES).map(place).filter(is_free).min_by_key(|at| hides_model(*at));
        if let Some(at) = best.filter(|at| !hides_model(*at) || may_cover > 0) {
            may_cover -= usize::from(hides_model(at));
            canvas.tag(at, tag, ink);
            plates.push((at, half));
        }
    }
}
