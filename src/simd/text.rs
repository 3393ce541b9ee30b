//! Sorts bytes of text by kind, many at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// A bit for each byte that is a digit or a slash, and a bit for each that is a space.
///
/// Uses only what every CPU of the target has, so that it inlines into a parser's loop.
#[inline(always)]
pub(crate) fn index_and_space_bits(bytes: &[u8; 64]) -> (u64, u64) {
    dispatch!(Level::baseline(), simd => {
        let bytes = u8x64::from_slice(simd, bytes);
        let past_slash = bytes - b'/';
        (past_slash.min(b'9' - b'/').simd_eq(past_slash).to_bitmask(), bytes.simd_eq(b' ').to_bitmask())
    })
}
