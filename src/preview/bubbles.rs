//! The spheres of a cover, as one glassy skin around the model.

use glam::{Vec2, Vec3, vec2};

use super::canvas::Canvas;
use super::samples::Samples;

/// A sphere in pixels, with greater depths nearer the eye.
pub(super) struct Bubble {
    pub(super) center: Vec3,
    pub(super) radius: f32,
    pub(super) ink: Vec3,
}

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

/// Lays the front of the union over the picture, with a line where one sphere meets or hides another.
pub(super) fn draw(canvas: &mut Canvas, bubbles: &[Bubble], model: &Samples) {
    let side = canvas.width * SAMPLES;
    let place = |x: usize, y: usize| (vec2(x as f32, y as f32) + 0.5) / SAMPLES as f32;
    let mut front = vec![(f32::NEG_INFINITY, usize::MAX); side * side];
    for (number, Bubble { center, radius, .. }) in bubbles.iter().enumerate() {
        let span = |middle: f32| {
            ((middle - radius) * SAMPLES as f32) as usize
                ..side.min(((middle + radius) * SAMPLES as f32) as usize + 1)
        };
        for (x, y) in span(center.y).flat_map(|y| span(center.x).map(move |x| (x, y))) {
            let depth = center.z
                + (radius * radius - place(x, y).distance_squared(center.truncate())).sqrt();
            // Outside the circle, the root is NaN.
            if depth > front[y * side + x].0 {
                front[y * side + x] = (depth, number);
            }
        }
    }
    for (x, y) in (1..side - 1).flat_map(|y| (1..side - 1).map(move |x| (x, y))) {
        let (depth, number) = front[y * side + x];
        let Some(Bubble { center, radius, ink }) = bubbles.get(number) else { continue };
        let normal = (place(x, y).extend(depth) - center) / radius;
        let is_seam = [1, side].iter().any(|step| {
            front[y * side + x - step].1 != number || front[y * side + x + step].1 == usize::MAX
        });
        let light = normal.dot(Vec3::new(-0.48, -0.62, 0.62)).max(0.0);
        let at: Vec2 = place(x, y);
        let veil = if model.depth(at).is_finite() { 0.16 } else { 0.3 };
        let (colour, alpha) = if is_seam {
            (*ink, 0.95)
        } else {
            (ink * (0.45 + 0.55 * light), veil + 0.3 * (1.0 - normal.z).powi(2))
        };
        canvas.blend(x / SAMPLES, y / SAMPLES, colour, alpha * 1.2 / (SAMPLES * SAMPLES) as f32);
    }
}
