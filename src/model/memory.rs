//! Allocations whose size a file chooses, so that failing is an error and not an abort.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use memmap2::MmapMut;

/// The size of a huge page. From this size, a buffer gets pages of its own.
const LARGE: usize = 2 << 20;

fn out_of_memory(bytes: usize) -> anyhow::Error {
    anyhow!("out of memory: cannot allocate {} MiB", bytes.div_ceil(1 << 20))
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

/// Whatever keeps the memory behind some [`Bytes`] alive.
trait Owner: Send + Sync {
    fn bytes(&self) -> &[u8];
}

impl Owner for Buffer {
    fn bytes(&self) -> &[u8] {
        self
    }
}

impl<T: bytemuck::Pod + Send + Sync> Owner for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

/// Read-only bytes that are shared, not copied, by cloning and slicing.
#[derive(Clone)]
pub(crate) struct Bytes {
    owner: Arc<dyn Owner>,
    range: Range<usize>,
}

impl Bytes {
    fn new(owner: impl Owner + 'static) -> Self {
        Self { range: 0..owner.bytes().len(), owner: Arc::new(owner) }
    }

    /// The bytes in `range`, which must exist.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.range.len());
        let start = self.range.start;
        Self { owner: Arc::clone(&self.owner), range: start + range.start..start + range.end }
    }
}

impl From<Buffer> for Bytes {
    fn from(buffer: Buffer) -> Self {
        Self::new(buffer)
    }
}

impl<T: bytemuck::Pod + Send + Sync> From<Vec<T>> for Bytes {
    fn from(items: Vec<T>) -> Self {
        Self::new(items)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.owner.bytes()[self.range.clone()]
    }
}
