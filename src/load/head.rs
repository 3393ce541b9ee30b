//! The start of a file, from which its format is told.

use anyhow::Result;
use bytes::Bytes;

use super::{Blob, text};
use crate::error::require;

/// How much of a file is looked at.
const LEN: usize = 8192;

pub(super) struct Head {
    /// As they are stored.
    pub(super) bytes: Bytes,
    /// The same, made [`narrow`](text::narrow).
    pub(super) text: Vec<u8>,
    pub(super) is_text: bool,
    /// The size of the whole file.
    pub(super) size: usize,
}

impl Head {
    pub(super) fn of(file: &Blob) -> Result<Self> {
        let bytes = file.peek(0, LEN)?;
        let text = text::narrow(&bytes).into_owned();
        // DOS editors end a file with Ctrl-Z, and some exporters with zeros.
        let body = &text[..text.iter().rposition(|byte| *byte > b' ').unwrap_or(0)];
        let is_text = text.first() >= Some(&b'\t') && !body.iter().any(|byte| *byte < b'\t');
        Ok(Self { bytes, text, is_text, size: file.len() })
    }

    /// The text after any blank space.
    pub(super) fn start(&self) -> &[u8] {
        self.text.trim_ascii_start()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.size <= LEN && self.start().is_empty()
    }
}

pub(super) fn refuse_lfs_pointer(start: &[u8]) -> Result<()> {
    require!(
        !start.starts_with(b"version https://git-lfs"),
        Unsupported,
        "this is a Git LFS pointer, not the file itself; run `git lfs pull`"
    );
    Ok(())
}
