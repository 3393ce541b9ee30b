//! The outputs that are about all models at once: manifests and the depfile.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::job::Baked;
use super::output::{Change, Mode, existing, in_sidecar};
use super::paths::{Folders, folder_of, real};
use super::plan::Task;
use crate::collider::{Collider, Failure, Record, path_text};
use crate::write::{csv, depfile, header, json};

/// One file for all models, in the format that its extension names.
#[derive(Clone)]
pub(crate) struct Manifest {
    pub(crate) path: PathBuf,
    render: fn(&Record, &Path) -> Vec<u8>,
}

/// How each task went; `Ok(None)` for a file that was skipped.
pub(crate) type Outcomes<'a> = [(&'a Task, &'a Result<Option<Baked>>)];

impl Manifest {
    pub(crate) fn new(path: PathBuf) -> Result<Self> {
        let render: fn(&Record, &Path) -> Vec<u8> =
            match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("json") => |record, _| json::render(record),
                Some("csv") => |record, _| csv::render(&record.models),
                Some("h") => |record, path| header::render(&record.models, path),
                _ => bail!("a manifest's name must end in .json, .csv or .h"),
            };
        Ok(Self { path, render })
    }

    /// A model that failed keeps the entry that its sidecar, or else this manifest, last had.
    pub(crate) fn update(&self, outcomes: &Outcomes<'_>, mode: Mode) -> Result<Option<Change>> {
        let old = existing(&self.path);
        let old_models = std::cell::LazyCell::new(|| {
            let record = old.as_ref().and_then(|old| Record::parse(&old.load().ok()?).ok());
            let models = record.into_iter().flat_map(|record| record.models);
            models.map(|model| (model.path.clone(), model)).collect::<HashMap<_, _>>()
        });
        let (mut folders, mut models, mut errors) = (Folders::default(), Vec::new(), Vec::new());
        let mut listed = HashSet::new();
        for (task, outcome) in outcomes {
            let way = folders.way(&self.path, &task.input.path)?;
            let path = path_text(&way);
            // Folder arguments that overlap give a model two sidecars, but only one entry.
            if !listed.insert(path.clone()) {
                continue;
            }
            let model = match outcome {
                Ok(baked) => baked.as_ref().map(|baked| baked.model.clone()),
                Err(cause) => {
                    errors.push(Failure::new(&way, cause));
                    let sidecar = task.sidecar.as_deref().and_then(existing);
                    sidecar.as_ref().and_then(in_sidecar).or_else(|| old_models.get(&path).cloned())
                }
            };
            models.extend(model.map(|model| Collider { path, ..model }));
        }
        mode.put(&self.path, old.as_ref(), &(self.render)(&Record::new(models, errors), &self.path))
    }
}

/// The model, its buffers and its `bsphere.toml`.
fn files_read<'a>(
    task: &'a Task,
    outcome: &'a Result<Option<Baked>>,
) -> impl Iterator<Item = PathBuf> + 'a {
    let model = &task.input.path;
    let buffers = outcome.iter().flatten().flat_map(|baked| &baked.model.buffers);
    let buffers = buffers.map(|name| model.with_file_name(name));
    [model.clone()]
        .into_iter()
        .chain(buffers)
        .chain(task.input.config.as_deref().map(Path::to_owned))
}

/// Fails if one of `lists` would replace a source. Planning cannot tell, as it has read no model.
pub(crate) fn ensure_none_was_read(
    lists: &[&Path],
    outcomes: &Outcomes<'_>,
    list_file: Option<&PathBuf>,
) -> Result<()> {
    let mut folders = Folders::default();
    for list in lists {
        let read = outcomes
            .iter()
            .flat_map(|(task, outcome)| files_read(task, outcome))
            .chain(list_file.cloned());
        for source in read.filter(|source| source.file_name() == list.file_name()) {
            let is_other = folders.locate(&source)? != folders.locate(list)?;
            ensure!(is_other, "an output would overwrite the source {}", source.display());
        }
    }
    Ok(())
}

/// Writes the rules that tell Make or Ninja when to bake again. With a manifest, that is the one
/// target, and it depends on everything; without, each model has a rule.
pub(crate) fn write_depfile(
    path: &Path,
    outcomes: &Outcomes<'_>,
    manifests: &[Manifest],
    searched: &[PathBuf],
    list_file: Option<&PathBuf>,
) -> Result<()> {
    let mut rules: Vec<depfile::Rule> = Vec::new();
    for (task, outcome) in outcomes.iter().filter(|(_, outcome)| !matches!(outcome, Ok(None))) {
        let needs = files_read(task, outcome).chain(list_file.cloned()).collect();
        rules.push(depfile::Rule { targets: task.outputs().cloned().collect(), needs });
    }
    if !manifests.is_empty() {
        let targets: Vec<PathBuf> =
            manifests.iter().map(|manifest| manifest.path.clone()).collect();
        let written =
            rules.iter().flat_map(|rule| &rule.targets).chain(&targets).map(PathBuf::as_path);
        let folders = watched_folders(searched, written.chain([path]))?;
        let needs: BTreeSet<_> =
            rules.into_iter().flat_map(|rule| rule.needs).chain(folders).collect();
        rules = vec![depfile::Rule { targets, needs: needs.into_iter().collect() }];
    }
    let bytes =
        depfile::render(&rules).with_context(|| format!("cannot write {}", path.display()))?;
    Mode::Update.put(path, existing(path).as_ref(), &bytes).map(drop)
}

/// The `searched` folders, whose times change when a model is added. Those that hold an output are
/// left out, or every bake would call for another.
fn watched_folders<'a>(
    searched: &[PathBuf],
    written: impl Iterator<Item = &'a Path>,
) -> Result<Vec<PathBuf>> {
    let written: BTreeSet<&Path> = written.map(folder_of).collect();
    let written = written.into_iter().map(real).collect::<Result<Vec<_>, _>>()?;
    let mut watched = Vec::new();
    // A name that cannot be written stops the run only if a model lies under it.
    for folder in searched.iter().filter(|folder| depfile::can_name(folder)) {
        let place = real(folder)?;
        if !written.iter().any(|output| output.starts_with(&place)) {
            watched.push(folder.to_owned());
        }
    }
    Ok(watched)
}
