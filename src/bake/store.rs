//! A file that `bake` keeps current: what it holds now, and bringing it up to date.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::guard::{Guard, Kind};
use crate::load::{Blob, open_regular};

/// What to do about outputs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Write those that differ.
    Update,
    /// Measure everything again, and write them all.
    Force,
    /// Write nothing.
    Check,
}

/// An output that was, or under [`Mode::Check`] would have been, written.
pub(crate) struct Change {
    pub(crate) path: PathBuf,
    pub(crate) existed: bool,
    /// The radius that it had, if that could be read.
    pub(crate) before: Option<f32>,
    /// The radius that it should have, if it is about one model.
    pub(crate) after: Option<f32>,
}

/// What is at `path`; `None` if nothing readable is.
pub(super) fn existing(path: &Path) -> Option<Blob> {
    let (file, metadata) = open_regular(path).ok()?;
    Blob::of_file(&file, metadata.len().try_into().ok()?).ok()
}

/// Where outputs are put.
#[derive(Clone, Copy)]
pub(super) struct Store<'a> {
    pub(super) guard: &'a Guard<'a>,
    pub(super) mode: Mode,
}

impl Store<'_> {
    /// Makes `path`, which holds `old`, hold `bytes`. An equal file keeps its timestamp.
    pub(super) fn put(
        self,
        path: &Path,
        kind: Kind,
        old: Option<Blob>,
        bytes: &[u8],
    ) -> Result<Option<Change>> {
        let equals =
            |old: &Blob| old.len() == bytes.len() && old.load().is_ok_and(|old| *old == *bytes);
        if self.mode != Mode::Force && old.as_ref().is_some_and(equals) {
            return Ok(None);
        }
        // A large one is still open, and Windows would not replace it.
        let existed = old.map(drop).is_some();
        match self.mode {
            Mode::Check => self.guard.admit(path, kind)?,
            _ => self.guard.write(path, kind, bytes)?,
        }
        Ok(Some(Change { path: path.to_owned(), existed, before: None, after: None }))
    }
}
