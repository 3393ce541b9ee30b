//! Bytes that may still be on disk. Files are read, never mapped: truncating a mapped file would
//! kill the process.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use rayon::prelude::*;

use crate::model::Buffer;

/// The bytes that a thread reads at a time: a huge page.
const STRIPE: usize = 2 << 20;

/// Files up to this size are read at once, so that they can be closed.
pub(super) const SMALL: usize = 1 << 20;

/// Cheap to clone and to slice.
#[derive(Clone)]
pub(crate) enum Blob {
    Memory(Bytes),
    Disk(Arc<File>, Range<usize>),
}

impl Blob {
    /// The `len` bytes of `file`, which must be newly opened.
    pub(crate) fn of_file(file: &Arc<File>, len: usize) -> io::Result<Self> {
        if len > SMALL {
            return Ok(Self::Disk(Arc::clone(file), 0..len));
        }
        let mut bytes = Vec::with_capacity(len);
        if file.as_ref().take(len as u64).read_to_end(&mut bytes)? < len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Self::Memory(bytes.into()))
    }

    /// What is at `path`; `None` if nothing readable is.
    #[cfg(feature = "cli")]
    pub(crate) fn read_if_present(path: &std::path::Path) -> Option<Self> {
        let (file, metadata) = super::files::open_regular(path).ok()?;
        Self::of_file(&file, metadata.len().try_into().ok()?).ok()
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::Disk(_, range) => range.len(),
        }
    }

    /// The `len` bytes from `start`, if they all exist.
    pub(crate) fn slice(&self, start: usize, len: usize) -> Option<Self> {
        let end = start.checked_add(len).filter(|end| *end <= self.len())?;
        Some(match self {
            Self::Memory(bytes) => Self::Memory(bytes.slice(start..end)),
            Self::Disk(file, range) => {
                Self::Disk(Arc::clone(file), range.start + start..range.start + end)
            }
        })
    }

    /// At most `len` bytes from `start`, in memory.
    pub(crate) fn peek(&self, start: usize, len: usize) -> Result<Bytes> {
        let start = start.min(self.len());
        self.slice(start, len.min(self.len() - start)).expect("the range was cut to fit").load()
    }

    /// All the bytes, in memory.
    pub(crate) fn load(&self) -> Result<Bytes> {
        if let Self::Memory(bytes) = self {
            return Ok(bytes.clone());
        }
        let mut buffer = Buffer::zeroed(self.len())?;
        let stripes = buffer.par_chunks_mut(STRIPE).enumerate();
        stripes.try_for_each(|(index, stripe)| self.read_at(index * STRIPE, stripe))?;
        Ok(buffer.into())
    }

    /// Fills `buffer` with the bytes from `start`, which must exist.
    pub(crate) fn read_at(&self, start: usize, buffer: &mut [u8]) -> io::Result<()> {
        assert!(start + buffer.len() <= self.len());
        match self {
            Self::Memory(bytes) => buffer.copy_from_slice(&bytes[start..][..buffer.len()]),
            Self::Disk(file, range) => read_exact_at(file, buffer, (range.start + start) as u64)?,
        }
        Ok(())
    }

    pub(crate) fn reader(&self) -> impl Read + Send + '_ {
        Reader { blob: self, at: 0 }
    }
}

struct Reader<'a> {
    blob: &'a Blob,
    at: usize,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.blob.len() - self.at);
        self.blob.read_at(self.at, &mut buffer[..len])?;
        self.at += len;
        Ok(len)
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => (buffer, offset) = (&mut buffer[read..], offset + read as u64),
        }
    }
    Ok(())
}
