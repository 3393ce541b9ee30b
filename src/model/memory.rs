//! Allocations whose size a file chooses, so that failing is an error and not an abort.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use bytes::Bytes;
use memmap2::MmapMut;

use crate::error::ErrorKind;

/// The size of a huge page. From this size, a buffer gets pages of its own.
const LARGE: usize = 2 << 20;

fn out_of_memory(bytes: usize) -> anyhow::Error {
    ErrorKind::Limit
        .because(format!("out of memory: cannot allocate {} MiB", bytes.div_ceil(1 << 20)))
}

/// Collects `items`, of which there are `count`.
pub(crate) fn try_collect<T>(count: usize, items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    all.try_reserve_exact(count)
        .map_err(|_| out_of_memory(count.saturating_mul(size_of::<T>())))?;
    all.extend(items);
    Ok(all)
}

/// Writable bytes, aligned for any number.
pub(crate) enum Buffer {
    Heap { words: Vec<u64>, len: usize },
    Pages { pages: MmapMut, len: usize },
}

impl Buffer {
    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        if len < LARGE {
            return Ok(Self::Heap { words: vec![0; len.div_ceil(8)], len });
        }
        // Linux aligns a mapping to huge pages only if it is a whole number of them.
        let room = len.checked_next_multiple_of(LARGE).ok_or_else(|| out_of_memory(len))?;
        let pages = MmapMut::map_anon(room).map_err(|_| out_of_memory(len))?;
        // Faulting in small pages takes longer than reading a file into them. This is only a hint.
        #[cfg(target_os = "linux")]
        let _ = pages.advise_range(memmap2::Advice::HugePage, 0, len / LARGE * LARGE);
        Ok(Self::Pages { pages, len })
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap { words, len } => &bytemuck::cast_slice(words)[..*len],
            Self::Pages { pages, len } => &pages[..*len],
        }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap { words, len } => &mut bytemuck::cast_slice_mut(words)[..*len],
            Self::Pages { pages, len } => &mut pages[..*len],
        }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl From<Buffer> for Bytes {
    fn from(buffer: Buffer) -> Self {
        Self::from_owner(buffer)
    }
}

/// The bytes of `items`, without a copy.
pub(crate) fn shared<T: bytemuck::Pod + Send>(items: Vec<T>) -> Bytes {
    struct Items<T>(Vec<T>);
    impl<T: bytemuck::Pod> AsRef<[u8]> for Items<T> {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }
    Bytes::from_owner(Items(items))
}

/// Prefetches `slots` of `table`. With no store or branch between the loads, their cache misses
/// overlap.
#[inline(always)]
pub(super) fn prefetch<T: Copy + Into<u64>>(table: &[T], slots: impl Iterator<Item = usize>) {
    std::hint::black_box(slots.fold(0, |all, slot| all ^ table[slot].into()));
}
