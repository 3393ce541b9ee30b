//! Finds the farthest of a few points from one centre after another.

use arrayvec::ArrayVec;
use fearless_simd::{dispatch, prelude::*, u32x16};
use glam::Vec3;

use super::group::{Group, LANES, at_least_a_group, by_stride, load, run, splat};
use super::level;
use super::reach::{MARGIN, TRUSTED, distance_squared, farthest, farthest_in_f64};
use crate::positions::Positions;

/// The points that are searched without a branch.
const TILE: usize = 4 * LANES;

/// Up to this many tiles are sorted by axis once, on the stack.
const MOST_TILES: usize = 8;

type Tile<S> = [Group<S>; 4];

/// Hands `next` the first of the farthest points from `center` and their squared reach, and goes on
/// from each centre that it gives.
#[inline(always)]
pub(crate) fn pivot(
    points: Positions<'_>,
    mut center: Vec3,
    mut next: impl FnMut(Vec3, f64) -> Option<Vec3>,
) {
    if points.len() > MOST_TILES * TILE {
        loop {
            let (index, reach_squared) = farthest(points, center);
            let Some(moved) = next(points.at(index), reach_squared) else { return };
            center = moved;
        }
    }
    let mut room = None;
    let points = at_least_a_group(points, &mut room);
    dispatch!(level(), simd => {
        let mut tiles = ArrayVec::new();
        transpose(simd, points, &mut tiles);
        loop {
            let (farthest, reach_squared) = search(simd, points, &tiles, center);
            let Some(moved) = next(farthest, reach_squared) else { return };
            center = moved;
        }
    });
}

/// Where a group starts. Those past the end repeat the last sixteen points, which never come first
/// on a tie.
#[inline(always)]
fn start(points: Positions<'_>, group: usize) -> usize {
    (group * LANES).min(points.len() - LANES)
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, points: Positions<'_>, tiles: &mut ArrayVec<Tile<S>, MOST_TILES>) {
    by_stride!(points => for first in (0..points.len().div_ceil(TILE)).map(|tile| 4 * tile) {
        let ([a], [b]) = (run(points, start(points, first)), run(points, start(points, first + 1)));
        let ([c], [d]) = (run(points, start(points, first + 2)), run(points, start(points, first + 3)));
        tiles.push([load(simd, a), load(simd, b), load(simd, c), load(simd, d)]);
    });
}

#[inline(always)]
fn search<S: Simd>(simd: S, points: Positions<'_>, tiles: &[Tile<S>], center: Vec3) -> (Vec3, f64) {
    let (lane, most) = farthest_lane(simd, tiles, center);
    let (index, reach_squared) = if TRUSTED.contains(&most) {
        (start(points, lane / LANES) + lane % LANES, f64::from(most) * MARGIN)
    } else {
        farthest_in_f64(points, center)
    };
    (points.at(index), reach_squared)
}

#[inline(always)]
fn farthest_lane<S: Simd>(simd: S, tiles: &[Tile<S>], center: Vec3) -> (usize, f32) {
    let center = splat(simd, center);
    let mut best = (0, 0);
    if tiles.len() > 1 {
        for (index, tile) in tiles.iter().enumerate() {
            let bits = squares(tile, center).1;
            best = std::hint::select_unpredictable(bits > best.1, (index, bits), best);
        }
    }
    let ([a, b, c, d], bits) = squares(&tiles[best.0], center);
    let hits = (a.simd_eq(bits).to_bitmask() | b.simd_eq(bits).to_bitmask() << LANES)
        | (c.simd_eq(bits).to_bitmask() | d.simd_eq(bits).to_bitmask() << LANES) << (2 * LANES);
    (best.0 * TILE + hits.trailing_zeros() as usize, f32::from_bits(bits))
}

/// The bits of a tile's squared distances, and the greatest of them.
#[inline(always)]
fn squares<S: Simd>([a, b, c, d]: &Tile<S>, center: Group<S>) -> ([u32x16<S>; 4], u32) {
    let (a, b) = (distance_squared(*a, center).to_bits(), distance_squared(*b, center).to_bits());
    let (c, d) = (distance_squared(*c, center).to_bits(), distance_squared(*d, center).to_bits());
    ([a, b, c, d], a.max(b).max(c.max(d)).reduce_max())
}
