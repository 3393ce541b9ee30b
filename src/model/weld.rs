//! Counts a vertex once, though a file stores it again for each normal, texture coordinate or face.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;

use super::{Buffer, Mesh, suspects};
use crate::positions::Positions;

impl Mesh {
    /// Removes the vertices that repeat an earlier one. Those that differ only in morph targets that
    /// have no weight at rest, as `is_idle` tells, are kept at the end as `rest_duplicates`.
    pub(crate) fn welded(self, is_idle: impl Fn(usize) -> bool) -> Result<Self> {
        let suspects = suspects::find(self.vertices.positions())?;
        let at_rest = repeats(&self, &suspects, |target| !is_idle(target))?;
        if at_rest.is_empty() {
            return Ok(self);
        }
        let count = self.vertices.len();
        let wants_places = self.faces.len() > 0;
        let (mut kept, mut places) = (Vec::with_capacity(count - at_rest.len()), Vec::new());
        let mut pending = at_rest.iter().peekable();
        for vertex in 0..count as u32 {
            let first = pending.next_if(|(repeat, _)| *repeat == vertex).map(|(_, first)| *first);
            if wants_places {
                places.push(first.map_or(kept.len() as u32, |first| places[first as usize]));
            }
            kept.extend(first.is_none().then_some(vertex));
        }
        let counted = kept.len();
        if self.morphs.iter().any(|(target, _)| is_idle(*target)) {
            let always = repeats(&self, &suspects, |_| true)?;
            let differs_in_clips =
                |vertex: &u32| always.binary_search_by_key(vertex, |pair| pair.0).is_err();
            kept.extend(at_rest.iter().map(|(repeat, _)| *repeat).filter(differs_in_clips));
        }
        let mesh = self.reorder(&kept, |vertex| places[vertex as usize])?;
        Ok(Self { rest_duplicates: kept.len() - counted, ..mesh })
    }
}

/// Those of `suspects` that repeat an earlier vertex, in ascending order, each with the first of its
/// kind. Vertices are the same if their bits, their joints and the morph targets that `count` are.
fn repeats(
    mesh: &Mesh,
    suspects: &[u32],
    counts: impl Fn(usize) -> bool,
) -> Result<Vec<(u32, u32)>> {
    // Random, so that no file can be made to collide. The result does not depend on it.
    let seed = RandomState::new().hash_one(0);
    let points = mesh.vertices.positions();
    let morphs: Vec<Positions<'_>> = mesh
        .morphs
        .iter()
        .filter(|(target, _)| counts(*target))
        .map(|(_, moves)| moves.positions())
        .collect();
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

    // Open addressing. A slot holds a vertex plus one, so that zeroed memory is an empty table.
    let slots = (suspects.len() * 2).next_power_of_two();
    let mut table = Buffer::zeroed(slots * 4)?;
    let table: &mut [u32] = bytemuck::cast_slice_mut(&mut table);
    let mut repeats = Vec::new();
    for vertex in suspects.iter().map(|vertex| *vertex as usize) {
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

#[inline(always)]
fn bits(points: Positions<'_>, vertex: usize) -> (u64, u32) {
    let [x, y, z] = points.at(vertex).to_array().map(f32::to_bits);
    (u64::from(x) | u64::from(y) << 32, z)
}

/// Folds the halves of a wide product.
#[inline(always)]
pub(super) fn mix(hash: u64, (wide, narrow): (u64, u32)) -> u64 {
    let other = (u64::from(narrow) ^ hash.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let product = u128::from(wide ^ hash) * u128::from(other | 1);
    product as u64 ^ (product >> 64) as u64
}
