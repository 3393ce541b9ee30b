//! The size that a binary STL should have for its triangle count.

use crate::load::head::Head;

pub(super) const HEADER: usize = 84;
pub(super) const TRIANGLE: usize = 50;

pub(super) fn declared(head: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*head.get(HEADER - 4..)?.first_chunk()?) as usize)
}

/// How many bytes follow the triangles that a file of `size` declares, if it has room for them.
pub(super) fn spare(head: &[u8], size: usize) -> Option<usize> {
    size.checked_sub(declared(head)?.checked_mul(TRIANGLE)?)?.checked_sub(HEADER)
}

pub(super) fn has_exact_size(head: &Head) -> bool {
    spare(&head.bytes, head.size) == Some(0)
}
