//! Files that bsphere wrote, and whose source is gone.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Request;
use super::bases::Bases;
use super::plan::Task;
use crate::inputs::find::Found;
use crate::inputs::paths::{Folders, folder_of, normalized};
use crate::inputs::walk::{Links, is_unmounted, walk};
use crate::load::Blob;
use crate::record::{Collider, path_text};
use crate::write::output::Output;

pub(crate) struct Orphan {
    pub(crate) path: PathBuf,
    pub(crate) stored: Collider,
}

/// The orphans under the output folder, or without one the orphaned sidecars under the folder
/// arguments. No input or output of `tasks` is one.
pub(super) fn find(
    tasks: &[Task],
    request: &Request<'_>,
    found: &Found,
    bases: &Bases<'_>,
) -> Result<Vec<Orphan>> {
    let mut places = Folders::default();
    let in_use = tasks.iter().flat_map(|task| task.paths().chain([&task.input.path]));
    let mut seen = in_use.map(|path| places.identity(path)).collect::<Result<HashSet<_>, _>>()?;
    // An output that the user copied elsewhere has a stale relative path. It is not pruned while its
    // model is still an input.
    let targets = tasks.iter().flat_map(|task| &task.targets);
    let live: HashSet<String> = targets.map(|target| path_text(&target.source)).collect();
    let unmounted =
        found.unmounted.iter().map(|it| normalized(it)).collect::<Result<Vec<_>, _>>()?;
    let walks = match request.out_dir {
        Some(out_dir) => vec![walk(out_dir, Links::Keep)],
        None => found.folders.iter().map(|it| walk(it, Links::Follow(request.root))).collect(),
    };
    let mut orphans = Vec::new();
    for path in walks.into_iter().flat_map(|walked| walked.files).flatten() {
        if seen.insert(places.identity(&path)?)
            && let Some(stored) = written_for(&path, request, bases)
            && !(stored.path.contains('/') && live.contains(&stored.path))
            && bases.sources(&path, &stored, None).iter().all(|source| is_gone(source, &unmounted))
            && (stored.from_base || !is_found_higher_up(folder_of(&path), &stored.path))
        {
            orphans.push(Orphan { path, stored });
        }
    }
    Ok(orphans)
}

/// The model that `bake` wrote `path` for. A file that someone linked, copied or renamed is theirs,
/// and so is one that another base baked.
fn written_for(path: &Path, request: &Request<'_>, bases: &Bases<'_>) -> Option<Collider> {
    let out_dir = request.out_dir;
    let below = out_dir.map_or(path.file_name().map(Path::new), |dir| path.strip_prefix(dir).ok());
    let below = path_text(below?);
    let outputs = Output::ALL.into_iter().filter(|output| out_dir.is_some() || !output.is_copy());
    outputs.into_iter().find_map(|output| {
        // Outputs mirror their sources, so the source's path ends as the output's does.
        let mirrored = Path::new(below.strip_suffix(output.suffix())?);
        output.path(mirrored).filter(|_| !path.is_symlink())?;
        let stored = output.stored(&Blob::read_if_present(path)?)?;
        let in_full = |folder: &Path, relative: &Path| {
            Some(path_clean::clean(Path::new(&path_text(&normalized(folder).ok()?)).join(relative)))
        };
        let source = in_full(bases.start(path, &stored)?, stored.path.as_ref())?;
        let is_in_place = match out_dir {
            Some(_) => source.ends_with(mirrored),
            None => source == in_full(folder_of(path), mirrored)?,
        };
        (stored.source_hash.is_some() && is_in_place).then_some(stored)
    })
}

/// Only a plain "not found" counts: a source that cannot be reached just now may still exist.
fn is_gone(source: &Path, unmounted: &[PathBuf]) -> bool {
    let full = normalized(source).unwrap_or_default();
    let kinds = [ErrorKind::NotFound, ErrorKind::NotADirectory];
    source.symlink_metadata().is_err_and(|error| kinds.contains(&error.kind()))
        && !source.ancestors().any(is_unmounted)
        && !unmounted.iter().any(|folder| full.starts_with(folder))
}

/// Whether `source` leads to a file with another number of steps up, as it does from outputs that
/// were moved to another depth of their project.
fn is_found_higher_up(folder: &Path, source: &str) -> bool {
    let (down, folder) = (source.trim_start_matches("../"), normalized(folder).unwrap_or_default());
    down.contains('/') && folder.ancestors().any(|above| above.join(down).is_file())
}
