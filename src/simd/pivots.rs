//! Finds the farthest of a few points from one centre after another.

use arrayvec::ArrayVec;
use fearless_simd::{dispatch, prelude::*, u32x16};
use glam::Vec3;

use super::group::{Group, LANES, Picks, by_stride, load, padded_to, run, splat};
use super::level;
use super::reach::{distance_squared, farthest_in_f64, trusted};
use crate::positions::Positions;

/// The points that are searched without a branch.
const TILE: usize = 4 * LANES;

/// The x, y and z of a tile's points.
#[repr(align(64))]
struct Tile([[[f32; LANES]; 4]; 3]);

impl Tile {
    #[inline(always)]
    fn new<S: Simd>([a, b, c, d]: [Group<S>; 4]) -> Self {
        Self([
            [a[0].into(), b[0].into(), c[0].into(), d[0].into()],
            [a[1].into(), b[1].into(), c[1].into(), d[1].into()],
            [a[2].into(), b[2].into(), c[2].into(), d[2].into()],
        ])
    }

    #[inline(always)]
    fn at(&self, lane: usize) -> Vec3 {
        let [x, y, z] = &self.0;
        Vec3::new(x.as_flattened()[lane], y.as_flattened()[lane], z.as_flattened()[lane])
    }

    /// The bits of a group's squared distances.
    #[inline(always)]
    fn group<S: Simd>(&self, simd: S, nth: usize, center: Group<S>) -> u32x16<S> {
        let [x, y, z] = &self.0;
        let group = [x[nth].simd_into(simd), y[nth].simd_into(simd), z[nth].simd_into(simd)];
        distance_squared(group, center).to_bits()
    }

    /// The bits of all the squared distances, and the greatest of them.
    #[inline(always)]
    fn squares<S: Simd>(&self, simd: S, center: Group<S>) -> ([u32x16<S>; 4], u32) {
        let (a, b) = (self.group(simd, 0, center), self.group(simd, 1, center));
        let (c, d) = (self.group(simd, 2, center), self.group(simd, 3, center));
        ([a, b, c, d], a.max(b).max(c.max(d)).reduce_max())
    }
}

/// A few points, sorted by axis once, on the stack. Spare lanes repeat earlier points, so they never
/// come first on a tie.
pub(crate) struct Tiles(ArrayVec<Tile, { Tiles::MOST / TILE }>);

impl Tiles {
    /// The most points that fit.
    pub(crate) const MOST: usize = 512;

    /// Empty, and filled in place, since they are large to move.
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(ArrayVec::new())
    }

    /// Takes in `points`, of which there are 1 to [`Self::MOST`].
    pub(crate) fn fill(&mut self, points: Positions<'_>) {
        let mut room = None;
        let points = padded_to::<LANES>(points, &mut room);
        dispatch!(level(), simd => by_stride!(points => {
            let last = points.len() - LANES;
            for first in (0..points.len().div_ceil(TILE)).map(|tile| tile * TILE) {
                let start = |group: usize| last.min(first + group * LANES);
                let ([a], [b]) = (run(points, start(0)), run(points, start(1)));
                let ([c], [d]) = (run(points, start(2)), run(points, start(3)));
                self.0.push(Tile::new([load(simd, a), load(simd, b), load(simd, c), load(simd, d)]));
            }
        }));
    }

    /// Takes in the points that `list` names, and pads `list`. `None` if they are none or too many,
    /// or if [`Picks::new`] refuses them.
    pub(crate) fn gather(&mut self, points: Positions<'_>, list: &mut Vec<u32>) -> Option<()> {
        let first = *list.first().filter(|_| list.len() <= Self::MOST)?;
        list.resize(list.len().next_multiple_of(TILE), first);
        dispatch!(level(), simd => {
            for indices in list.as_chunks::<TILE>().0 {
                let picks = Picks::new(simd, points, indices)?;
                let (a, b) = (picks.load(simd, 0), picks.load(simd, 1));
                self.0.push(Tile::new([a, b, picks.load(simd, 2), picks.load(simd, 3)]));
            }
            Some(())
        })
    }

    pub(crate) fn first(&self) -> Vec3 {
        self.0[0].at(0)
    }

    /// Hands `next` the first of the farthest points from `center` and their squared reach, and goes
    /// on from each centre that it gives. Gives the last reach.
    #[inline(always)]
    pub(crate) fn pivot(&self, center: Vec3, next: impl FnMut(Vec3, f64) -> Option<Vec3>) -> f64 {
        dispatch!(level(), simd => {
            // Moved in, so that they can stay in registers.
            let (mut center, mut next) = (center, next);
            loop {
                let (farthest, reach_squared) = self.farthest(simd, center);
                let Some(moved) = next(farthest, reach_squared) else { return reach_squared };
                center = moved;
            }
        })
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, center: Vec3) -> (Vec3, f64) {
        let (tiles, from) = (&self.0[..], splat(simd, center));
        let mut best = (&tiles[0], 0);
        if tiles.len() > 1 {
            for tile in tiles {
                let bits = tile.squares(simd, from).1;
                best = std::hint::select_unpredictable(bits > best.1, (tile, bits), best);
            }
        }
        let ([a, b, c, d], bits) = best.0.squares(simd, from);
        let hits = (a.simd_eq(bits).to_bitmask() | b.simd_eq(bits).to_bitmask() << LANES)
            | (c.simd_eq(bits).to_bitmask() | d.simd_eq(bits).to_bitmask() << LANES) << (2 * LANES);
        let (tile, lane, reach_squared) = match trusted(f32::from_bits(bits)) {
            Some(reach_squared) => (best.0, hits.trailing_zeros() as usize, reach_squared),
            None => {
                let (index, reach_squared) = self.farthest_in_f64(center.x, center.y, center.z);
                (&tiles[index / TILE], index, reach_squared)
            }
        };
        (tile.at(lane % TILE), reach_squared)
    }

    /// The centre comes in pieces, since a `Vec3` would be passed, and so kept, in memory.
    #[cold]
    #[inline(never)]
    fn farthest_in_f64(&self, x: f32, y: f32, z: f32) -> (usize, f64) {
        let points = self.0.iter().flat_map(|tile| (0..TILE).map(|lane| tile.at(lane)));
        farthest_in_f64(points, Vec3::new(x, y, z))
    }
}
