//! Files that bsphere wrote, and whose source is gone.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::Request;
use super::plan::Task;
use super::store::existing;
use crate::inputs::paths::{Folders, folder_of, from_bytes, normalized};
use crate::inputs::walk::{Links, is_unmounted, walk};
use crate::record::{Collider, path_text};
use crate::write::output::Output;

pub(crate) struct Orphan {
    pub(crate) path: PathBuf,
    pub(super) output: Output,
    pub(crate) stored: Collider,
}

/// The orphans under the output folder, or without one the orphaned sidecars under `folders`. No
/// input or output of `tasks` is one.
pub(super) fn find(
    tasks: &[Task],
    request: &Request<'_>,
    folders: &[Arc<Path>],
) -> Result<Vec<Orphan>> {
    let mut places = Folders::default();
    let in_use = tasks.iter().flat_map(|task| task.paths().chain([&task.input.path]));
    let mut seen = in_use.map(|path| places.identity(path)).collect::<Result<HashSet<_>, _>>()?;
    // A copy keeps the way from its first place, which leads nowhere from its new one.
    let live: HashSet<String> = tasks.iter().map(|task| path_text(&task.source)).collect();
    let walks = match request.out_dir {
        Some(out_dir) => vec![walk(out_dir, Links::Keep)],
        None => folders.iter().map(|folder| walk(folder, Links::Follow(request.root))).collect(),
    };
    let mut orphans = Vec::new();
    for path in walks.into_iter().flat_map(|walked| walked.files).flatten() {
        if seen.insert(places.identity(&path)?)
            && let Some((output, stored)) = written_for(&path, request)
            && !(stored.path.contains('/') && live.contains(&stored.path))
            && start(&path, &stored, request).is_some_and(|start| is_gone(start, &stored.path))
        {
            orphans.push(Orphan { path, output, stored });
        }
    }
    Ok(orphans)
}

/// The folder from which the path `stored` in `file` starts, if that is known.
fn start<'a>(file: &'a Path, stored: &Collider, request: &Request<'a>) -> Option<&'a Path> {
    if stored.from_base { request.base } else { Some(folder_of(file)) }
}

/// The model that `bake` wrote `path` for. A file that someone linked, copied or renamed is theirs.
fn written_for(path: &Path, request: &Request<'_>) -> Option<(Output, Collider)> {
    let out_dir = request.out_dir;
    let below = out_dir.map_or(path.file_name().map(Path::new), |dir| path.strip_prefix(dir).ok());
    let below = path_text(below?);
    let outputs = Output::ALL.into_iter().filter(|output| out_dir.is_some() || !output.is_copy());
    outputs.into_iter().find_map(|output| {
        // Outputs mirror their sources, so the source's path ends as the output's does.
        let mirrored = Path::new(below.strip_suffix(output.suffix())?);
        output.path(mirrored).filter(|_| !path.is_symlink())?;
        let stored = output.stored(&existing(path)?)?;
        let in_full = |folder: &Path, way: &Path| {
            Some(path_clean::clean(Path::new(&path_text(&normalized(folder).ok()?)).join(way)))
        };
        let source = in_full(start(path, &stored, request)?, stored.path.as_ref())?;
        let is_in_place = match out_dir {
            Some(_) => source.ends_with(mirrored),
            None => source == in_full(folder_of(path), mirrored)?,
        };
        (stored.source_hash.is_some() && is_in_place).then_some((output, stored))
    })
}

/// Only a plain "not found" counts: a source that cannot be reached just now may still exist.
fn is_gone(folder: &Path, source: &str) -> bool {
    let unescaped = from_bytes(&percent_decode_str(source).collect::<Vec<u8>>());
    [Path::new(source), &unescaped].iter().map(|source| folder.join(source)).all(|source| {
        source.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
            && !source.ancestors().any(is_unmounted)
    }) && !is_found_higher_up(folder, source)
}

/// Whether `source` leads to a file with another number of steps up, as it does from outputs that
/// were moved to another depth of their project.
fn is_found_higher_up(folder: &Path, source: &str) -> bool {
    let (down, folder) = (source.trim_start_matches("../"), normalized(folder).unwrap_or_default());
    down.contains('/') && folder.ancestors().any(|above| above.join(down).is_file())
}
