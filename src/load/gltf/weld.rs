//! Counts a vertex once, though glTF stores it again for each normal and texture coordinate.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use rayon::prelude::*;

use crate::model::{Buffer, Mesh};
use crate::positions::Positions;

/// Meshes of fewer vertices go straight to the table.
const FILTER_FROM: usize = 1 << 15;

/// The vertices that are hashed at a time.
const BATCH: usize = 1024;

/// The vertices that repeat an earlier one, in ascending order, each with the first of its kind.
/// Vertices are the same if they have the same bits, and whatever moves one moves the other.
pub(super) fn repeats(mesh: &Mesh) -> Result<Vec<(u32, u32)>> {
    // Random, so that no file can be made to collide. The result does not depend on it.
    let seed = RandomState::new().hash_one(0);
    let points = mesh.vertices.positions();
    let morphs: Vec<Positions<'_>> =
        mesh.morphs.iter().map(|(_, moves)| moves.positions()).collect();
    let influences = |vertex: usize| mesh.influences_of(vertex);
    let hash = |vertex: usize| {
        let hash =
            morphs.iter().chain([&points]).fold(seed, |hash, of| mix(hash, bits(*of, vertex)));
        (influences(vertex).iter())
            .fold(hash, |hash, by| mix(hash, (by.weight.to_bits(), by.joint)))
    };
    let same = |a: usize, b: usize| {
        [&points].into_iter().chain(&morphs).all(|of| bits(*of, a) == bits(*of, b))
            && influences(a) == influences(b)
    };

    let candidates = candidates(points, seed)?;
    // Open addressing. A slot holds a vertex plus one, so that zeroed memory is an empty table.
    let slots = (candidates.len() * 2).next_power_of_two();
    let mut table = Buffer::zeroed(slots * 4)?;
    let table: &mut [u32] = bytemuck::cast_slice_mut(&mut table);
    let mut repeats = Vec::new();
    for vertex in candidates.into_iter().map(|vertex| vertex as usize) {
        let mut slot = hash(vertex) as usize & (slots - 1);
        while table[slot] != 0 && !same(table[slot] as usize - 1, vertex) {
            slot = (slot + 1) & (slots - 1);
        }
        match table[slot].checked_sub(1) {
            Some(first) => repeats.push((vertex as u32, first)),
            None => table[slot] = vertex as u32 + 1,
        }
    }
    Ok(repeats)
}

/// All vertices that share their position with another, and a few more, in ascending order.
///
/// A table of every vertex of a large mesh would miss the cache on each one. Two Bloom filters are
/// small enough not to: the first finds positions that may have come before, the second their firsts.
fn candidates(points: Positions<'_>, seed: u64) -> Result<Vec<u32>> {
    let all = 0..points.len() as u32;
    if points.len() < FILTER_FROM {
        return Ok(all.collect());
    }
    let hash = |vertex: u32| mix(seed, bits(points, vertex as usize));
    let mut seen = Buffer::zeroed(points.len().next_multiple_of(8))?;
    let mut seen = Filter(bytemuck::cast_slice_mut(&mut seen));
    let mut suspects = Vec::new();
    let mut batch = Vec::with_capacity(BATCH);
    for first in all.clone().step_by(BATCH) {
        // With the hashes ready, the loop is short enough for many cache misses to overlap.
        batch.clear();
        batch.extend((first..all.end).take(BATCH).map(hash));
        suspects.extend(batch.iter().filter(|hash| seen.insert(**hash)));
    }
    let mut repeated = vec![0; suspects.len() / 2 + 1];
    let mut repeated = Filter(&mut repeated);
    for hash in suspects {
        repeated.insert(hash);
    }
    let in_batch =
        |first: u32| (first..all.end).take(BATCH).filter(|vertex| repeated.contains(hash(*vertex)));
    Ok(all.clone().into_par_iter().step_by(BATCH).flat_map_iter(in_batch).collect())
}

/// A Bloom filter that keeps all three bits of an item in one word. A byte for each item keeps false
/// yeses to a few in a hundred.
struct Filter<'a>(&'a mut [u64]);

impl Filter<'_> {
    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, u64) {
        let word = ((hash >> 32) * self.0.len() as u64) >> 32;
        (word as usize, 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63))
    }

    #[inline(always)]
    fn contains(&self, hash: u64) -> bool {
        let (word, mask) = self.place(hash);
        self.0[word] & mask == mask
    }

    /// Adds an item, and says whether it may have been there already.
    #[inline(always)]
    fn insert(&mut self, hash: u64) -> bool {
        let (was_there, (word, mask)) = (self.contains(hash), self.place(hash));
        self.0[word] |= mask;
        was_there
    }
}

#[inline(always)]
fn bits(points: Positions<'_>, vertex: usize) -> (u64, u32) {
    let [x, y, z] = points.at(vertex).to_array().map(f32::to_bits);
    (u64::from(x) | u64::from(y) << 32, z)
}

/// Folds the halves of a wide product.
#[inline(always)]
fn mix(hash: u64, (wide, narrow): (u64, u32)) -> u64 {
    let other = (u64::from(narrow) ^ hash.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let product = u128::from(wide ^ hash) * u128::from(other | 1);
    product as u64 ^ (product >> 64) as u64
}
