//! What gives a picture its place and size, since every model fills its own.

use glam::{Vec2, Vec3, vec2};

use super::canvas::{BACKGROUND, Canvas, LETTER_HEIGHT, colour};

const INK: Vec3 = colour(0xe8ecf2);

/// A cross at `origin`, or if that is out of the picture a dot on the edge towards it.
pub(super) fn origin(canvas: &mut Canvas, origin: Vec2, weight: f32) {
    let (half, arm) = (canvas.width as f32 / 2.0, 5.0 * weight);
    let beyond = (origin - half).abs().max_element() / (half - arm);
    if beyond > 1.0 {
        return canvas.ring((origin - half) / beyond + half, arm / 2.0, weight, INK);
    }
    for (width, ink) in [(3.0 * weight, BACKGROUND), (1.2 * weight, INK)] {
        for axis in Vec2::AXES {
            canvas.outline([origin - axis * arm, origin + axis * arm], 0.0, width, ink);
        }
    }
}

/// A bar of a round length, in the bottom left corner. `scale` is in pixels for each unit.
pub(super) fn scale_bar(canvas: &mut Canvas, scale: f64, weight: f32) {
    let room = canvas.width as f64 * 0.16 / scale;
    let exponent = libm::floor(libm::log10(room));
    let digit =
        [5.0, 2.0].into_iter().find(|digit| digit * libm::exp10(exponent) <= room).unwrap_or(1.0);
    let length = digit * libm::exp10(exponent);
    let label = if exponent.abs() <= 3.0 {
        format!("{length:.*}", -exponent as usize)
    } else {
        format!("{digit}e{exponent}")
    };
    let left = vec2(8.0, canvas.height as f32 - 8.0);
    let right = left + Vec2::X * (length * scale) as f32;
    for line in [[left, right], [left, left - Vec2::Y * 4.0], [right, right - Vec2::Y * 4.0]] {
        canvas.outline(line, 0.0, weight, INK);
    }
    canvas.text(8, canvas.height - 13 - LETTER_HEIGHT, &label, INK);
}
