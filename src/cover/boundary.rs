//! The boundary of a union of balls: the parts of their surfaces that lie in no other.

use glam::{Vec3, Vec4};

use crate::simd::balls::{Blocks, any_exposed, each_exposed};

/// For each ball, itself and then those that overlap it.
pub(super) struct Neighbours(Vec<Vec<u16>>);

impl Neighbours {
    /// Balls that are less than `slack` apart count as overlapping.
    pub(super) fn of(balls: &[Vec4], slack: f32) -> Self {
        let mut all: Vec<Vec<u16>> = (0..balls.len() as u16).map(|own| vec![own]).collect();
        for (a, one) in balls.iter().enumerate() {
            for (b, other) in balls[..a].iter().enumerate() {
                let reach = one.w + other.w + slack;
                if one.truncate().distance_squared(other.truncate()) < reach * reach {
                    all[a].push(b as u16);
                    all[b].push(a as u16);
                }
            }
        }
        Self(all)
    }

    pub(super) fn around(&self, ball: usize) -> &[u16] {
        &self.0[ball]
    }

    /// Calls `exposed` with each of `directions` in which ball `index` is on the boundary.
    #[inline(always)]
    pub(super) fn each_exposed(
        &self,
        balls: &[Vec4],
        index: usize,
        directions: &Blocks,
        caps: &mut Vec<Vec4>,
        exposed: impl FnMut(Vec3),
    ) {
        let (center, radius) = (balls[index].truncate(), balls[index].w);
        let cap = |other: &u16| {
            let other = balls[usize::from(*other)];
            let apart = other.truncate() - center;
            (apart * (2.0 * radius))
                .extend(apart.length_squared() + radius * radius - other.w * other.w)
        };
        caps.clear();
        caps.extend(self.0[index][1..].iter().map(cap));
        each_exposed(directions, caps, exposed);
    }
}

/// Whether a ray from `point` in one of `directions` misses all `balls`. If so, the point is outside
/// anything that they enclose.
pub(super) fn has_escaping_ray(point: Vec3, balls: &[Vec4], directions: &Blocks) -> bool {
    let cap = |ball: &Vec4| {
        let apart = ball.truncate() - point;
        apart.extend((apart.length_squared() - ball.w * ball.w).max(0.0).sqrt())
    };
    any_exposed(directions, &balls.iter().map(cap).collect::<Vec<_>>())
}
