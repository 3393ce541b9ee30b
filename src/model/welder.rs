//! Welds a stream of bare positions as it is read, so that the repeats are never stored.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, ensure};

use super::Buffer;
use super::memory::prefetch;
use super::weld::mix;

/// Numbers positions in the order in which they first come.
pub(crate) struct Welder {
    points: Vec<[f32; 3]>,
    /// Open addressing, at most half full. A slot holds a vertex plus one, so zeros are empty, and a [`tag`].
    table: Buffer,
    /// The latest vertex for each of a few hashes. Neighbouring triangles share corners, and this
    /// stays in the cache when the table does not.
    recent: Box<[([u32; 3], u32)]>,
    /// Random, so that no file can be made to collide. The result does not depend on it.
    seed: u64,
}

const RECENT: usize = 1 << 13;

/// The points whose slots are fetched together.
const BATCH: usize = 256;

impl Default for Welder {
    fn default() -> Self {
        let (table, seed) =
            (Buffer::Heap { words: Vec::new(), len: 0 }, RandomState::new().hash_one(0));
        Self { points: Vec::new(), table, recent: vec![([0; 3], 0); RECENT].into(), seed }
    }
}

impl Welder {
    /// Appends the number of each of `points` to `vertices`, and fails at the first that is not
    /// finite. 0 and -0 are one place.
    pub(crate) fn add_all(&mut self, points: &[[f32; 3]], vertices: &mut Vec<u32>) -> Result<()> {
        let plain = |point: &[f32; 3]| point.map(|number| number + 0.0);
        for batch in points.chunks(BATCH) {
            self.reserve(batch.len())?;
            let mut hashes = [0; BATCH];
            hashes.iter_mut().zip(batch).for_each(|(hash, point)| *hash = self.hash(plain(point)));
            let table: &[u32] = bytemuck::cast_slice(&self.table);
            prefetch(table, hashes.iter().map(|hash| *hash as usize & (table.len() - 1)));
            for (point, hash) in batch.iter().zip(hashes) {
                vertices.push(self.add(plain(point), hash)?);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, point: [f32; 3], hash: u64) -> Result<u32> {
        let bits = point.map(f32::to_bits);
        let place = (hash >> 48) as usize % RECENT;
        let (known, vertex) = self.recent[place];
        if vertex > 0 && known == bits {
            return Ok(vertex - 1);
        }
        let vertex = self.look_up(point, hash)?;
        self.recent[place] = (bits, vertex + 1);
        Ok(vertex)
    }

    #[inline(always)]
    fn hash(&self, point: [f32; 3]) -> u64 {
        let [x, y, z] = point.map(f32::to_bits);
        mix(self.seed, (u64::from(x) | u64::from(y) << 32, z))
    }

    fn look_up(&mut self, point: [f32; 3], hash: u64) -> Result<u32> {
        let table: &mut [u32] = bytemuck::cast_slice_mut(&mut self.table);
        let mask = table.len() - 1;
        let (mut slot, tag) = (hash as usize & mask, tag(hash, mask));
        while table[slot] != 0 {
            let vertex = (table[slot] ^ tag).wrapping_sub(1);
            if (vertex as usize) < mask && self.points[vertex as usize] == point {
                return Ok(vertex);
            }
            slot = (slot + 1) & mask;
        }
        ensure!(point.iter().all(|number| number.is_finite()), "a vertex is NaN or infinite");
        self.points.push(point);
        let count = u32::try_from(self.points.len())?;
        table[slot] = tag | count;
        Ok(count - 1)
    }

    /// Makes room for `more` new positions.
    pub(crate) fn reserve(&mut self, more: usize) -> Result<()> {
        let slots = ((self.points.len() + more) * 2).next_power_of_two().max(256);
        if slots <= self.table.len() / 4 {
            return Ok(());
        }
        self.points.try_reserve_exact(slots / 2 - self.points.len())?;
        // The old table is freed here, before the new one's pages are touched.
        self.table = Buffer::zeroed(slots * 4)?;
        for vertex in 0..self.points.len() {
            let hash = self.hash(self.points[vertex]);
            let mut slot = hash as usize & (slots - 1);
            let table: &mut [u32] = bytemuck::cast_slice_mut(&mut self.table);
            while table[slot] != 0 {
                slot = (slot + 1) & (slots - 1);
            }
            table[slot] = tag(hash, slots - 1) | (vertex as u32 + 1);
        }
        Ok(())
    }

    pub(crate) fn points(&self) -> &[[f32; 3]] {
        &self.points
    }

    pub(crate) fn into_points(self) -> Vec<[f32; 3]> {
        self.points
    }
}

/// Bits of `hash` for the part of a slot that its vertex leaves free. They tell most vertices apart
/// without a look at their positions, which would miss the cache.
#[inline(always)]
fn tag(hash: u64, mask: usize) -> u32 {
    (hash >> 32) as u32 & !(mask as u32)
}
