//! Passes that test many points, or directions, against some balls. A ball is a centre and a radius.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use glam::{Vec3, Vec4};

pub(crate) use super::group::LANES;
use super::group::{covering, padded_to};
use super::level;
use crate::positions::Positions;

/// Points, axis by axis in blocks. Copies of a block's first point fill it up.
#[derive(Clone, Default)]
pub(crate) struct Blocks {
    blocks: Vec<[[f32; LANES]; 3]>,
    len: usize,
}

impl Blocks {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> Vec3 {
        let ([x, y, z], lane) = (&self.blocks[index / LANES], index % LANES);
        Vec3::new(x[lane], y[lane], z[lane])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Vec3> {
        (0..self.len).map(|index| self.at(index))
    }

    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self, simd: S) -> impl Iterator<Item = [f32x16<S>; 3]> {
        self.blocks.iter().map(
            #[inline(always)]
            move |block| load(simd, block),
        )
    }

    pub(crate) fn push(&mut self, point: Vec3) {
        if self.len.is_multiple_of(LANES) {
            self.blocks.push(point.to_array().map(|number| [number; LANES]));
        }
        for axis in 0..3 {
            self.blocks[self.len / LANES][axis][self.len % LANES] = point[axis];
        }
        self.len += 1;
    }
}

impl FromIterator<Vec3> for Blocks {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let mut blocks = Self::default();
        points.into_iter().for_each(|point| blocks.push(point));
        blocks
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> [f32x16<S>; 3] {
    [f32x16::from_slice(simd, x), f32x16::from_slice(simd, y), f32x16::from_slice(simd, z)]
}

#[inline(always)]
fn distance_squared<S: Simd>([x, y, z]: [f32x16<S>; 3], to: Vec3) -> f32x16<S> {
    let (dx, dy, dz) = (x - to.x, y - to.y, z - to.z);
    dx * dx + dy * dy + dz * dz
}

/// For each point, the least *gap* to a ball, and the first ball that has it. A gap is the power over
/// the diameter, which near the ball's surface is the distance outside it, and needs no root.
pub(crate) fn nearest(points: &Blocks, balls: &[Vec4]) -> Vec<(f32, u32)> {
    let terms = |ball: &Vec4| (ball.truncate(), ball.w * ball.w, 0.5 / ball.w);
    let balls: Vec<(Vec3, f32, f32)> = balls.iter().map(terms).collect();
    let mut found = Vec::with_capacity(points.blocks.len() * LANES);
    dispatch!(level(), simd => for block in &points.blocks {
        let block = load(simd, block);
        let (mut least, mut owner) = (f32x16::splat(simd, f32::INFINITY), u32x16::splat(simd, 0));
        for (index, (center, radius_squared, scale)) in (0..).zip(&balls) {
            let gap = (distance_squared(block, *center) - *radius_squared) * *scale;
            let is_less = gap.simd_lt(least);
            (least, owner) = (is_less.select(gap, least), is_less.select(u32x16::splat(simd, index), owner));
        }
        let (least, owner): ([f32; LANES], [u32; LANES]) = (least.into(), owner.into());
        found.extend(least.into_iter().zip(owner));
    });
    found.truncate(points.len);
    found
}

/// Calls `near` with each point that is less than its own `limit` outside `ball`, and with how far
/// it is. `limits` has an entry for each lane.
#[inline(always)]
pub(crate) fn each_within(
    points: &Blocks,
    ball: Vec4,
    limits: &[f32],
    mut near: impl FnMut(usize, f32),
) {
    dispatch!(level(), simd => {
        for (number, (block, limits)) in points.blocks.iter().zip(limits.as_chunks::<LANES>().0).enumerate() {
            let outside = distance_squared(load(simd, block), ball.truncate()).sqrt() - ball.w;
            let mut lanes = outside.simd_lt(f32x16::from_slice(simd, limits)).to_bitmask();
            let outside: [f32; LANES] = outside.into();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                near(number * LANES + lane, outside[lane]);
                lanes &= lanes - 1;
            }
        }
    });
}

/// Calls `exposed` with each of `directions`, a whole number of blocks, that lies in none of `caps`.
/// A cap holds the directions whose dot product with its first three numbers exceeds its fourth.
#[inline(always)]
pub(crate) fn each_exposed(directions: &Blocks, caps: &[Vec4], mut exposed: impl FnMut(Vec3)) {
    dispatch!(level(), simd => for block in &directions.blocks {
        let [x, y, z] = load(simd, block);
        let mut lanes = (1 << LANES) - 1;
        for cap in caps {
            lanes &= (x * cap.x + y * cap.y + z * cap.z).simd_le(cap.w).to_bitmask();
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            exposed(Vec3::new(block[0][lane], block[1][lane], block[2][lane]));
            lanes &= lanes - 1;
        }
    });
}

/// Whether [`each_exposed`] would find any. For many caps, since it stops as early as it can.
pub(crate) fn any_exposed(directions: &Blocks, caps: &[Vec4]) -> bool {
    dispatch!(level(), simd => {
        for block in &directions.blocks {
            let ([x, y, z], mut lanes) = (load(simd, block), (1 << LANES) - 1);
            for cap in caps {
                lanes &= (x * cap.x + y * cap.y + z * cap.z).simd_le(cap.w).to_bitmask();
                if lanes == 0 {
                    break;
                }
            }
            if lanes != 0 {
                return true;
            }
        }
        false
    })
}

/// For each run of `run` blocks, the point that is farthest from the segment from `a` to `b`, and
/// its squared distance.
pub(crate) fn farthest_from_segment(
    points: &Blocks,
    run: usize,
    a: Vec3,
    b: Vec3,
) -> Vec<(Vec3, f32)> {
    let (along, mut found) = (b - a, Vec::new());
    let per_length = along / along.length_squared().max(1e-20);
    dispatch!(level(), simd => for blocks in points.blocks.chunks(run) {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut most, mut owner) = (zero, u32x16::splat(simd, 0));
        for (index, block) in (0..).zip(blocks) {
            let [x, y, z] = load(simd, block);
            let (x, y, z) = (x - a.x, y - a.y, z - a.z);
            let fraction = (x * per_length.x + y * per_length.y + z * per_length.z).max(zero).min(one);
            let (x, y, z) = (x - fraction * along.x, y - fraction * along.y, z - fraction * along.z);
            let squared = x * x + y * y + z * z;
            (most, owner) = (most.max(squared), squared.simd_gt(most).select(u32x16::splat(simd, index), owner));
        }
        let lane = (1..LANES).fold(0, |best, lane| if most[lane] > most[best] { lane } else { best });
        found.push((Vec3::from(blocks[owner[lane] as usize].map(|axis| axis[lane])), most[lane]));
    });
    found
}

/// `points` as they lie from `origin`, in units of `1 / scale`. Some may come twice.
pub(crate) fn relative(points: Positions<'_>, origin: Vec3, scale: f32) -> Blocks {
    let mut blocks: Vec<[[f32; LANES]; 3]> = Vec::with_capacity(points.len().div_ceil(LANES));
    let mut room = None;
    let groups = padded_to::<LANES>(points, &mut room);
    dispatch!(level(), simd => for (_, rows) in covering(groups) {
        let [x, y, z] = super::group::load(simd, rows);
        blocks.push([((x - origin.x) * scale).into(), ((y - origin.y) * scale).into(), ((z - origin.z) * scale).into()]);
    });
    Blocks { len: blocks.len() * LANES, blocks }
}
