//! Hashes of positions.

use fearless_simd::{dispatch, prelude::*, u32x16};

use super::group::{LANES, covering, load, padded_to};
use super::level;
use crate::positions::Positions;

/// Odd, with about half their bits set.
pub(super) const FACTORS: [u32; 3] = [0x9e37_79b9, 0x85eb_ca6b, 0xc2b2_ae35];

/// Fills `hashes` with one for the bits of each of `points`, which are not empty. A file can be
/// made to collide, so a match may only ever lead to a closer look.
pub(crate) fn hash_each(points: Positions<'_>, hashes: &mut [u32]) {
    assert_eq!(points.len(), hashes.len());
    let mut room = None;
    let points = padded_to::<LANES>(points, &mut room);
    dispatch!(level(), simd => {
        for (first, rows) in covering(points) {
            let group = load(simd, rows);
            let mut hash = u32x16::splat(simd, 0);
            for axis in 0..3 {
                // Round numbers have only high bits, which a product would shift out.
                hash ^= group[axis].to_bits();
                hash = (hash ^ (hash >> 15)) * FACTORS[axis];
            }
            hash ^= hash >> 16;
            match hashes.get_mut(first..first + LANES) {
                Some(lanes) => hash.store_slice(lanes),
                None => hashes.copy_from_slice(&hash.as_slice()[..hashes.len()]),
            }
        }
    });
}
