//! Finds the models that some paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use super::settings::Settings;
use crate::collider::{self, Collider, Failure, path_text};
use crate::load::{self, Files, Format};

pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The path below its folder argument, or for a named file its name.
    pub(crate) inside: PathBuf,
    pub(crate) settings: Arc<Settings>,
}

impl Input {
    pub(crate) fn open(&self, size_limit: usize) -> Result<Files> {
        Files::open(&self.path, self.settings.load.root.as_deref(), size_limit)
    }

    pub(crate) fn measure(&self, files: &mut Files) -> Result<Collider> {
        collider::measure(&load::read(files, &self.settings.load)?, &self.settings.measure)
    }
}

pub(crate) fn failure(path: &Path, cause: &anyhow::Error) -> Failure {
    Failure { path: path_text(path), message: format!("{cause:#}") }
}

#[derive(Default)]
pub(crate) struct Found {
    /// Sorted by path, and each once.
    pub(crate) inputs: Vec<Input>,
    /// Folders that could not be searched.
    pub(crate) failures: Vec<Failure>,
}

pub(crate) fn find(paths: &[PathBuf], settings: Settings) -> Found {
    let settings = Arc::new(settings);
    let mut found = Found::default();
    for path in paths {
        let mut add = |path: PathBuf, inside: PathBuf| {
            found.inputs.push(Input { path, inside, settings: Arc::clone(&settings) });
        };
        if !path.is_dir() {
            add(path.clone(), path.file_name().unwrap_or_default().into());
            continue;
        }
        for file in files_under(path) {
            match file {
                Ok(file) if Format::by_extension(&file).is_some() => {
                    let inside = file.strip_prefix(path).unwrap_or(&file).to_owned();
                    add(file, inside);
                }
                Ok(_) => {}
                Err(failure) => found.failures.push(failure),
            }
        }
    }
    found.inputs.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found.inputs.dedup_by(|a, b| a.path == b.path);
    found
}

/// Everything but folders under `root`. Links are followed, each target once.
pub(super) fn files_under(root: &Path) -> impl Iterator<Item = Result<PathBuf, Failure>> {
    let mut linked = HashSet::new();
    let wanted = move |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        // macOS leaves `._ship.obj` beside `ship.obj` on foreign disks and in archives.
        let is_clutter = name == b".git" || name.starts_with(b"._");
        let is_link = entry.path_is_symlink() && entry.file_type().is_dir();
        entry.depth() == 0
            || !is_clutter && (!is_link || linked.insert(entry.path().canonicalize().ok()))
    };
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    walk.into_iter().filter_entry(wanted).filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| Ok(entry.into_path())),
        Err(error) => {
            let (path, cause) = (error.path().unwrap_or(root), error.io_error()?);
            // A broken link is a file like any other, and fails if it is read.
            Some(if path.is_dir() {
                Err(failure(path, &anyhow!("{cause}")))
            } else {
                Ok(path.to_owned())
            })
        }
    })
}
