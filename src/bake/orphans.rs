//! Files that bsphere wrote, and whose source is gone.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::SIDECAR;
use super::output::{existing, in_sidecar};
use super::paths::{Folders, folder_of, from_bytes};
use super::plan::Task;
use super::walk::walk;
use crate::collider::{Collider, path_text};
use crate::load::Format;
use crate::write::gltf::embedded;

pub(crate) struct Orphan {
    pub(crate) path: PathBuf,
    pub(crate) stored: Collider,
}

/// The orphans under `out_dir`, or without one the orphaned sidecars under `folders`. No input or
/// output of `tasks` is one.
pub(crate) fn find(
    tasks: &[Task],
    out_dir: Option<&Path>,
    folders: &[&Path],
    root: Option<&Path>,
) -> Result<Vec<Orphan>> {
    let mut places = Folders::default();
    let in_use = tasks.iter().flat_map(|task| task.outputs().chain([&task.input.path]));
    let mut seen = in_use.map(|path| places.locate(path)).collect::<Result<HashSet<_>, _>>()?;
    // The root confines what was uploaded, and the output folder is not that.
    let (searched, root) =
        if out_dir.is_some() { (out_dir.as_slice(), None) } else { (folders, root) };
    let mut orphans = Vec::new();
    for path in searched.iter().flat_map(|folder| walk(folder, root).files).flatten() {
        if seen.insert(places.locate(&path)?)
            && let Some(stored) = written_for(&path, out_dir.is_some())
            && is_gone(folder_of(&path), &stored.path)
        {
            orphans.push(Orphan { path, stored });
        }
    }
    Ok(orphans)
}

/// The model that `bake` wrote `path` for. A file that someone copied or renamed is theirs.
fn written_for(path: &Path, may_be_a_copy: bool) -> Option<Collider> {
    let name = path_text(path.file_name()?.as_ref());
    let (stored, source_name) = match (name.strip_suffix(SIDECAR), Format::by_extension(path)) {
        (Some(source_name), _) => (in_sidecar(&existing(path)?)?, source_name),
        (None, Some(Format::Gltf)) if may_be_a_copy => (embedded(&existing(path)?)?, name.as_str()),
        _ => return None,
    };
    (stored.source_hash.is_some() && stored.path.rsplit('/').next() == Some(source_name))
        .then_some(stored)
}

/// Only a plain "not found" counts: a source that cannot be reached just now may still exist.
fn is_gone(folder: &Path, source: &str) -> bool {
    let unescaped = from_bytes(&percent_decode_str(source).collect::<Vec<u8>>());
    [Path::new(source), &unescaped].iter().all(|source| {
        folder
            .join(source)
            .symlink_metadata()
            .is_err_and(|error| error.kind() == ErrorKind::NotFound)
    })
}
