//! A file that `bake` keeps current: whether it is, and bringing it up to date.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::guard::{Guard, Permit};
use super::ownership::FileKind;
use crate::load::Blob;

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
    /// What differs, for people; may be empty.
    pub(crate) difference: String,
}

/// Where outputs are put.
#[derive(Clone, Copy)]
pub(super) struct Store<'a> {
    pub(super) guard: &'a Guard<'a>,
    pub(super) mode: Mode,
}

/// A write that the guard has allowed.
pub(super) struct Pending {
    change: Change,
    write: Option<(Permit, Vec<u8>)>,
}

impl Pending {
    pub(super) fn commit(self) -> Result<Change> {
        self.write.map(|(permit, bytes)| permit.write(&bytes)).transpose()?;
        Ok(self.change)
    }
}

impl Store<'_> {
    /// The write that makes `path`, which holds `old`, hold `bytes`; `None` if it already does.
    /// `describe` is given the old bytes and the new, and says how they differ.
    pub(super) fn prepare(
        self,
        path: &Path,
        kind: FileKind<'_>,
        old: Option<Blob>,
        bytes: Vec<u8>,
        describe: impl FnOnce(&[u8], &[u8]) -> String,
    ) -> Result<Option<Pending>> {
        let existed = old.is_some();
        // A file of over twice the size is not the same, even with other line ends.
        let old = old.filter(|old| old.len() <= 2 * bytes.len() + 4096).map(|old| old.load());
        let old = old.transpose()?.unwrap_or_default();
        if existed && self.mode != Mode::Force && is_same(&old, &bytes) {
            return Ok(None);
        }
        let permit = self.guard.admit(path, kind, &bytes)?;
        let change = Change { path: path.to_owned(), existed, difference: describe(&old, &bytes) };
        Ok(Some(Pending { change, write: (self.mode != Mode::Check).then_some((permit, bytes)) }))
    }

    /// Removes an output that has been found to be its model's own, for this `reason`.
    pub(super) fn remove(self, path: &Path, reason: &str) -> Result<Change> {
        if self.mode != Mode::Check {
            self.guard.remove(path).with_context(|| path.display().to_string())?;
        }
        Ok(Change { path: path.to_owned(), existed: true, difference: reason.to_owned() })
    }

    /// Writes a file about all models, unless it is current.
    pub(super) fn put(
        self,
        path: &Path,
        kind: FileKind<'_>,
        bytes: Vec<u8>,
    ) -> Result<Option<Change>> {
        let old = Blob::read_if_present(path);
        let pending = self.prepare(path, kind, old, bytes, super::difference::of_lines)?;
        pending.map(Pending::commit).transpose()
    }
}

/// Git may check text out with CRLF, which changes nothing in it.
fn is_same(old: &[u8], new: &[u8]) -> bool {
    let lines = |bytes| str::from_utf8(bytes).map(str::lines);
    old == new
        || old.len() > new.len()
            && matches!((lines(old), lines(new)), (Ok(old), Ok(new)) if old.clone().eq(new.clone()))
}
