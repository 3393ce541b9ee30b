//! The rules that tell Make or Ninja when to bake again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::members::Members;
use super::ownership::FileKind;
use super::store::{Mode, Store};
use super::{Outcomes, Request, aliases};
use crate::inputs::input::Skipped;
use crate::inputs::paths::{folder_of, real};
use crate::write::depfile::{self, Rule};

/// With a manifest, that is the one target, and it depends on everything; without, each model has a rule.
pub(super) fn write(
    path: &Path,
    outcomes: &Outcomes<'_>,
    request: &Request<'_>,
    manifests: &[Members],
    searched: &[PathBuf],
    store: Store<'_>,
) -> Result<()> {
    let mut rules: Vec<Rule> = Vec::new();
    for (task, outcome) in outcomes.iter().filter(|(_, outcome)| !matches!(outcome, Ok(None))) {
        let model = &task.input.path;
        let buffers = outcome.iter().flatten().flat_map(|baked| &baked.model.buffers);
        let needs = [model.clone()]
            .into_iter()
            .chain(buffers.map(|name| model.with_file_name(name)))
            .chain(task.input.config_paths().map(Path::to_owned))
            .chain(request.list_file.cloned());
        // A model that was skipped has no outputs, but mending it changes a manifest.
        let is_skipped = outcome.as_ref().is_err_and(|cause| cause.is::<Skipped>());
        let targets = task.paths().filter(|_| !is_skipped).cloned().collect();
        rules.push(Rule { targets, needs: needs.collect() });
    }
    if !manifests.is_empty() {
        let targets: Vec<PathBuf> =
            manifests.iter().map(|members| members.manifest.path.clone()).collect();
        let written =
            rules.iter().flat_map(|rule| &rule.targets).chain(&targets).map(PathBuf::as_path);
        let folders = watched_folders(searched, written.chain([path]))?;
        let needs: BTreeSet<_> =
            rules.into_iter().flat_map(|rule| rule.needs).chain(folders).collect();
        rules = vec![Rule { targets, needs: needs.into_iter().collect() }];
    }
    // A tool that names its outputs in full, as CMake does, may read this from another folder.
    for rule in rules.iter_mut().filter(|rule| rule.targets.iter().all(|path| path.is_absolute())) {
        for need in &mut rule.needs {
            *need = absolute(need)?;
        }
    }
    let aliased = aliases::substitute(path, rules.iter_mut().flat_map(|rule| &mut rule.needs));
    let bytes = aliased.and_then(|()| depfile::render(&rules));
    let bytes = bytes.with_context(|| format!("cannot write {}", path.display()))?;
    let store = Store { mode: Mode::Update, ..store };
    store.put(path, FileKind::Depfile, bytes).map(drop)
}

/// `path` from the root. The working folder has no links in it, so a leading `..` can be worked out.
fn absolute(path: &Path) -> Result<PathBuf> {
    let (mut full, mut rest) = (std::env::current_dir()?, path);
    while let Ok(below) = rest.strip_prefix("..") {
        full.pop();
        rest = below;
    }
    Ok(std::path::absolute(full.join(rest))?)
}

/// The `searched` folders, whose times change when a model is added. Those that hold an output are
/// left out, or every bake would call for another.
fn watched_folders<'a>(
    searched: &[PathBuf],
    written: impl Iterator<Item = &'a Path>,
) -> Result<Vec<PathBuf>> {
    let written: BTreeSet<&Path> = written.map(folder_of).collect();
    let written = written.into_iter().map(real).collect::<Result<BTreeSet<_>, _>>()?;
    let mut watched = Vec::new();
    // A name that cannot be written stops the run only if a model lies under it.
    for folder in searched.iter().filter(|folder| depfile::can_name(folder)) {
        let place = real(folder)?;
        // What lies under a folder sorts right after it.
        if !written.range(place.clone()..).next().is_some_and(|output| output.starts_with(&place)) {
            watched.push(folder.to_owned());
        }
    }
    Ok(watched)
}
