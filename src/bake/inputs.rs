//! Finds the models that some paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use super::config::CONFIG_NAME;
use super::paths::{folder_of, from_bytes, real};
use super::rules::Rules;
use super::settings::Settings;
use super::{SIDECAR, atomic};
use crate::collider::{self, Collider, Failure, path_text};
use crate::load::{self, Files, Format, text};
use crate::write::{glb, gltf::embedded};

pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The folder argument under which it was found; `None` if it was named.
    pub(super) folder: Option<Arc<Path>>,
    pub(crate) settings: Arc<Settings>,
    /// The file that the settings came from.
    pub(super) config: Option<Arc<Path>>,
}

impl Input {
    /// The path below its folder argument, or for a named file its name.
    pub(super) fn inside(&self) -> &Path {
        let below = self.folder.as_ref().and_then(|folder| self.path.strip_prefix(folder).ok());
        below.unwrap_or(Path::new(self.path.file_name().unwrap_or_default()))
    }

    pub(super) fn has_gltf_name(&self) -> bool {
        matches!(Format::by_extension(&self.path), Some(Format::Gltf))
    }

    /// `None` if a walk came upon one of our own outputs: a preview, or a copy of a model in the same folder.
    pub(crate) fn open(&self, size_limit: usize) -> Result<Option<Files>> {
        let files = Files::open(&self.path, self.settings.load.root.as_deref(), size_limit)?;
        let Some(folder) = self.folder.as_ref().filter(|_| self.has_gltf_name()) else {
            return Ok(Some(files));
        };
        if glb::is_preview(files.model()) {
            return Ok(None);
        }
        if let Some(collider) = embedded(files.model()) {
            let source = real(&folder_of(&self.path).join(collider.path))?;
            if source.starts_with(real(folder)?) && source != real(&self.path)? {
                return Ok(None);
            }
        }
        Ok(Some(files))
    }

    /// `None` as for [`Input::open`].
    pub(crate) fn measure(&self, size_limit: usize) -> Result<Option<Collider>> {
        let Settings { load, measure, .. } = &*self.settings;
        let measure = |mut files| collider::measure(&load::read(&mut files, load)?, measure);
        self.open(size_limit)?.map(measure).transpose()
    }
}

pub(crate) fn failure(path: &Path, cause: &anyhow::Error) -> Failure {
    Failure { path: path_text(path), message: format!("{cause:#}") }
}

#[derive(Default)]
pub(crate) struct Found {
    /// Sorted by path, and each once.
    pub(crate) inputs: Vec<Input>,
    /// The folder arguments.
    pub(crate) folders: Vec<Arc<Path>>,
    /// Folders that could not be searched.
    pub(crate) failures: Vec<Failure>,
}

/// Fails only for a bad `bsphere.toml`, or settings that contradict each other.
pub(crate) fn find(paths: &[PathBuf], rules: &mut Rules) -> Result<Found> {
    let mut found = Found::default();
    for path in paths {
        if !path.is_dir() {
            found.inputs.extend(rules.apply(path.clone(), None)?);
            continue;
        }
        let folder: Arc<Path> = path.as_path().into();
        for file in files_under(path) {
            match file {
                Ok(file) if is_ours(&file) => {}
                Ok(file) => found.inputs.extend(rules.apply(file, Some(&folder))?),
                Err(failure) => found.failures.push(failure),
            }
        }
        found.folders.push(folder);
    }
    found.inputs.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found
        .inputs
        .dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str() && a.inside() == b.inside());
    Ok(found)
}

/// Files of ours that a rule for raw buffers could otherwise match.
fn is_ours(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(SIDECAR.as_bytes())
        || name.starts_with(atomic::TEMPORARY.as_bytes())
        || name == CONFIG_NAME.as_bytes()
}

/// The paths in a list with one on each line, or with zeros between them as from `find -print0`.
pub(crate) fn listed(list: &[u8]) -> Result<Vec<PathBuf>> {
    text::refuse_utf32(list)?;
    let list = text::narrow(list);
    let separators: &[u8] = if list.contains(&0) { b"\0" } else { b"\r\n" };
    let lines =
        list.split(|byte| separators.contains(byte)).filter(|line| !line.trim_ascii().is_empty());
    let path = |line: &[u8]| {
        // Blanks and quotes around a path are dropped, unless the file really has them.
        let bare = line.trim_ascii();
        let bare =
            bare.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(bare);
        from_bytes(if bare != line && from_bytes(line).exists() { line } else { bare })
    };
    Ok(lines.map(path).collect())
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
