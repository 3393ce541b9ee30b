//! The files that one model comes from. Every one of them is opened here, and nowhere else.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};

use super::Blob;

/// The model's files are more than [`Files::open`] was told to allow.
#[derive(Debug)]
pub(crate) struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("too large to read beside other files")
    }
}

impl std::error::Error for TooLarge {}

/// A model file, and those that it has referred to so far.
pub(crate) struct Files {
    path: PathBuf,
    root: Option<PathBuf>,
    size_limit: usize,
    /// The model comes first, with an empty name.
    opened: Vec<Opened>,
}

struct Opened {
    name: String,
    blob: Blob,
    stamp: Stamp,
}

/// What a write to a file changes.
#[derive(PartialEq)]
struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self(metadata.len(), metadata.modified().ok())
    }

    fn ensure_still(&self, file: &File) -> Result<()> {
        ensure!(Self::of(&file.metadata()?) == *self, "the file changed while it was being read");
        Ok(())
    }
}

impl Files {
    /// Opens the model at `path`. It and all later files must lie under `root`, and fail with
    /// [`TooLarge`] once together they exceed `size_limit`.
    pub(crate) fn open(path: &Path, root: Option<&Path>, size_limit: usize) -> Result<Self> {
        let root = root.map(Path::to_owned);
        let mut files = Self { path: path.to_owned(), root, size_limit, opened: Vec::new() };
        files.add("", path)?;
        Ok(files)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn model(&self) -> &Blob {
        &self.opened[0].blob
    }

    /// The bytes in all files opened so far.
    pub(crate) fn size(&self) -> usize {
        self.opened.iter().map(|file| file.blob.len()).sum()
    }

    /// Opens the file at `name`, a path relative to the model's folder.
    pub(crate) fn open_beside(&mut self, name: &str) -> Result<Blob> {
        if let Some(file) = self.opened[1..].iter().find(|file| file.name == name) {
            return Ok(file.blob.clone());
        }
        ensure!(Path::new(name).is_relative(), "absolute paths are refused");
        self.add(name, &self.path.with_file_name("").join(name))
    }

    /// The names of the files that were opened beside the model, in that order.
    pub(crate) fn others(&self) -> Vec<String> {
        self.opened[1..].iter().map(|file| file.name.clone()).collect()
    }

    pub(crate) fn close_others(&mut self) {
        self.opened.truncate(1);
    }

    /// Fails if a file that is still on disk has been written to since it was opened.
    pub(crate) fn ensure_unchanged(&self) -> Result<()> {
        self.opened.iter().try_for_each(|opened| match &opened.blob {
            Blob::Disk(file, _) if opened.name.is_empty() => opened.stamp.ensure_still(file),
            Blob::Disk(file, _) => opened.stamp.ensure_still(file).context(opened.name.clone()),
            Blob::Memory(_) => Ok(()),
        })
    }

    fn add(&mut self, name: &str, path: &Path) -> Result<Blob> {
        let confined = self.root.as_deref().map(|root| confine(path, root)).transpose()?;
        let path = confined.as_deref().unwrap_or(path);
        // Asked before opening, which on a pipe would wait for ever.
        let metadata = fs::metadata(path)?;
        ensure!(metadata.is_file(), "not a regular file");
        let (file, stamp) = (Arc::new(File::open(path)?), Stamp::of(&metadata));
        let len = usize::try_from(stamp.0)?;
        if self.size().saturating_add(len) > self.size_limit {
            return Err(anyhow!(TooLarge));
        }
        let blob = Blob::of_file(&file, len);
        if !matches!(blob, Ok(Blob::Disk(..))) {
            stamp.ensure_still(&file)?;
        }
        let blob = blob?;
        self.opened.push(Opened { name: name.to_owned(), blob: blob.clone(), stamp });
        Ok(blob)
    }
}

/// `path` without its symbolic links, if that lies under `root`.
pub(crate) fn confine(path: &Path, root: &Path) -> Result<PathBuf> {
    let root = root.canonicalize().context("the root folder")?;
    // A missing file is judged by its nearest folder, so that errors do not tell what exists outside.
    let absolute = std::path::absolute(path)?;
    let nearest = absolute.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    ensure!(nearest.is_some_and(|real| real.starts_with(&root)), "it lies outside the root folder");
    Ok(path.canonicalize()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::{LoadOptions, blob::SMALL, read};

    #[test]
    fn a_file_rewritten_after_it_was_opened_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.obj");
        for (line, lines) in [("v 1 2 3\n", 10), ("v 4 5 6\n", SMALL / 4), ("v 1 2 3\n", SMALL)] {
            fs::write(&path, "v 1 2 3\n".repeat(SMALL / 4)).unwrap();
            File::options()
                .write(true)
                .open(&path)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
            let mut files = Files::open(&path, None, usize::MAX).unwrap();
            fs::write(&path, line.repeat(lines)).unwrap();
            let error = read(&mut files, &LoadOptions::default()).unwrap_err();
            assert_eq!(error.to_string(), "the file changed while it was being read");
        }
    }
}
