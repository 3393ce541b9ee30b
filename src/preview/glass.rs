//! The translucent sphere around a model.

use glam::{Vec2, Vec3, vec2};

use super::canvas::{BACKGROUND, Canvas, colour};

pub(super) const GLASS: Vec3 = colour(0xa9d3ff);
const WHITE: Vec3 = colour(0xffffff);

/// In pixels.
#[derive(Clone, Copy)]
pub(super) struct Glass {
    pub(super) center: Vec2,
    pub(super) radius: f32,
}

impl Glass {
    /// How much the far wall, the near wall and the highlight show at a pixel.
    #[inline(always)]
    fn layers(self, x: usize, y: usize) -> [f32; 3] {
        let flat =
            (vec2(x as i32 as f32, y as i32 as f32) + 0.5 - self.center) / self.radius.max(1e-6);
        let normal = flat.extend((1.0 - flat.length_squared()).max(0.0).sqrt());
        // So near the outline, half of this is the distance from it.
        let inside = (0.5 + 0.5 * self.radius * (1.0 - flat.length_squared())).clamp(0.0, 1.0);
        // Anything less is black at this power, and slow once it underflows.
        let facing = normal.dot(Vec3::new(-0.5, -0.62, 0.6)).clamp(0.5, 1.0);
        [0.09 + 0.05 * normal.y, 0.03 + 0.38 * (1.0 - normal.z).powi(3), 0.22 * facing.powi(60)]
            .map(|alpha| alpha * inside)
    }

    /// Draws it on a blank canvas, with nothing inside.
    pub(super) fn draw_empty(self, canvas: &mut Canvas) {
        // A row of each channel at a time, which the compiler vectorises.
        let mut channels = [(); 3].map(|()| vec![0.0; canvas.width]);
        for y in 0..canvas.height {
            let [red, green, blue] = &mut channels;
            for (x, ((red, green), blue)) in red.iter_mut().zip(green).zip(blue).enumerate() {
                let [far, near, shine] = self.layers(x, y);
                let seen = BACKGROUND.lerp(GLASS, far).lerp(GLASS, near).lerp(WHITE, shine);
                (*red, *green, *blue) = seen.into();
            }
            canvas.set_row(y, &channels);
        }
    }

    /// How `inside` looks through the near wall.
    #[inline]
    pub(super) fn over(self, inside: Vec3, x: usize, y: usize) -> Vec3 {
        let [_, near, shine] = self.layers(x, y);
        inside.lerp(GLASS, near).lerp(WHITE, shine)
    }
}
