//! Narrows a large mesh down to the vertices that may be duplicates.
//!
//! A hash table of every vertex would miss the cache on each one. Two Bloom filters are small enough
//! not to: the first finds positions that may have come before, the second their first occurrences.

use anyhow::Result;
use rayon::prelude::*;

use super::Buffer;
use super::memory::prefetch;
use crate::positions::Positions;
use crate::simd::{self, SPAN};

/// Meshes of fewer vertices are not worth filtering.
const FILTER_FROM: usize = 1 << 15;

/// The hashes that are sorted out at a time.
const BATCH: usize = 1024;

/// The most threads that fill the first filter. Each reads every hash, so more would gain nothing.
const MAX_SHARDS: usize = 8;

/// The words of a filter that a core's own cache can be expected to hold.
const CACHED_WORDS: usize = 1 << 18;

/// All vertices that share their position with another, and a few more, in ascending order.
pub(super) fn find(points: Positions<'_>) -> Result<Vec<u32>> {
    if points.len() < FILTER_FROM {
        return Ok((0..points.len() as u32).collect());
    }
    let mut hashes = Buffer::zeroed(points.len() * 4)?;
    let hashes: &mut [u32] = bytemuck::cast_slice_mut(&mut hashes);
    // Long stretches, so that two threads seldom fault in one huge page.
    hashes.par_chunks_mut(SPAN).with_min_len(32).enumerate().for_each(|(span, hashes)| {
        simd::hash_each(points.slice(span * SPAN..(span + 1) * SPAN), hashes);
    });
    let shards = 1 << rayon::current_num_threads().min(MAX_SHARDS).ilog2();
    let twice = (0..shards).into_par_iter().map(|shard| seen_twice(hashes, shard, shards));
    let twice = twice.collect::<Result<Vec<_>>>()?.concat();
    let mut repeated = vec![0u64; twice.len() / 2 + 1];
    for hash in twice {
        let word = word_of(hash, repeated.len());
        repeated[word] |= mask_of(hash);
    }
    let in_span = |(span, hashes)| matching(&repeated, hashes, (span * SPAN) as u32);
    Ok(hashes.par_chunks(SPAN).enumerate().map(in_span).collect::<Vec<_>>().concat())
}

/// Every hash in `shard` that occurs more than once, and about 1% false positives. A hash's lowest
/// bits choose its shard, so `shards` is a power of two.
#[inline(never)]
fn seen_twice(hashes: &[u32], shard: u32, shards: u32) -> Result<Vec<u32>> {
    let mut seen = Buffer::zeroed((hashes.len() / shards as usize).next_multiple_of(8))?;
    let seen: &mut [u64] = bytemuck::cast_slice_mut(&mut seen);
    // A fresh page that is read before it is written faults twice, and stops the other threads.
    std::hint::black_box(&mut *seen).fill(0);
    let (mut twice, mut kept, mut again) = (Vec::new(), [0; BATCH], [0; BATCH]);
    for batch in hashes.chunks(BATCH) {
        let own = keep(batch, &mut kept, move |hash| hash & (shards - 1) == shard);
        let seen = &mut *seen;
        if seen.len() > CACHED_WORDS {
            prefetch(seen, own.iter().map(|hash| word_of(*hash, seen.len())));
        }
        twice.extend(keep(own, &mut again, move |hash| {
            let (word, mask) = (&mut seen[word_of(hash, seen.len())], mask_of(hash));
            std::mem::replace(word, *word | mask) & mask == mask
        }));
    }
    Ok(twice)
}

/// The `hashes` that pass `test`. Has no branch to mispredict, so that many cache misses overlap.
#[inline(never)]
fn keep<'a>(
    hashes: &[u32],
    room: &'a mut [u32; BATCH],
    mut test: impl FnMut(u32) -> bool,
) -> &'a [u32] {
    let mut count = 0;
    for &hash in hashes {
        room[count % BATCH] = hash;
        count += usize::from(test(hash));
    }
    &room[..count]
}

/// The vertices, counted from `first`, whose hashes `filter` may hold.
#[inline(never)]
fn matching(filter: &[u64], hashes: &[u32], first: u32) -> Vec<u32> {
    let may_contain = |hash: &u32| mask_of(*hash) & !filter[word_of(*hash, filter.len())] == 0;
    let (mut found, mut rest) = (Vec::new(), hashes.iter());
    while rest.any(may_contain) {
        found.push(first + (hashes.len() - rest.len() - 1) as u32);
    }
    found
}

/// The one word, in a filter of `words`, that holds all of a hash's bits.
#[inline(always)]
fn word_of(hash: u32, words: usize) -> usize {
    ((u64::from(hash) * words as u64) >> 32) as usize
}

/// The bits that a hash sets in its word. A look-up costs less than four shifts.
#[inline(always)]
fn mask_of(hash: u32) -> u64 {
    static MASKS: [u64; 1024] = {
        let mut masks = [0; 1024];
        let (mut bit, mut random) = (0, 1u64);
        while bit < 4 * masks.len() {
            random = random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            masks[bit / 4] |= 1 << (random >> 58);
            bit += 1;
        }
        masks
    };
    // The bits below those that choose the word, and above those that choose the shard.
    MASKS[hash as usize / MAX_SHARDS % MASKS.len()]
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn no_shared_position_is_missed_and_few_others_are_named() {
        let shapes: [fn(usize) -> [f32; 3]; 3] = [
            |index| [index % 50, index / 50 % 50, index / 2500].map(|whole| whole as f32 - 25.0),
            |index| [(index % 300) as f32 * 0.25, 0.0, (index / 300) as f32 * 0.25],
            |index| [0.37, 0.011, 1.3].map(|rate| (index as f64 * rate).sin() as f32),
        ];
        let rng = &mut fastrand::Rng::with_seed(1);
        for (shape, threads) in shapes.into_iter().zip([1, 2, 3]) {
            let mut points: Vec<[f32; 3]> = (0..5 * SPAN + threads).map(shape).collect();
            for _ in 0..500 {
                let [from, to] = [(); 2].map(|()| rng.usize(..points.len()));
                points[to] = points[from];
            }
            *points.last_mut().unwrap() = points[0];
            let key = |vertex: u32| points[vertex as usize].map(f32::to_bits);
            let mut counts = HashMap::new();
            (0..points.len() as u32)
                .for_each(|vertex| *counts.entry(key(vertex)).or_insert(0) += 1);
            let is_shared = |vertex: &u32| counts[&key(*vertex)] > 1;

            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| find(Positions::from_slice(&points))).unwrap();
            assert!(found.len() < points.len() / 20, "{} suspects", found.len());
            assert!(
                found.into_iter().filter(is_shared).eq((0..points.len() as u32).filter(is_shared))
            );
        }
    }
}
