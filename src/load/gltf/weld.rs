//! Counts a vertex once, though glTF stores it again for each normal and texture coordinate.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;

use super::suspects;
use crate::model::{Buffer, Mesh};
use crate::positions::Positions;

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

    let suspects = suspects::find(points)?;
    // Open addressing. A slot holds a vertex plus one, so that zeroed memory is an empty table.
    let slots = (suspects.len() * 2).next_power_of_two();
    let mut table = Buffer::zeroed(slots * 4)?;
    let table: &mut [u32] = bytemuck::cast_slice_mut(&mut table);
    let mut repeats = Vec::new();
    for vertex in suspects.into_iter().map(|vertex| vertex as usize) {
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
fn mix(hash: u64, (wide, narrow): (u64, u32)) -> u64 {
    let other = (u64::from(narrow) ^ hash.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let product = u128::from(wide ^ hash) * u128::from(other | 1);
    product as u64 ^ (product >> 64) as u64
}
