//! Decides where each model's outputs go, and that no two collide, before anything is written.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::SIDECAR;
use super::input::Input;
use super::output::existing;
use super::paths::{Folders, real};
use crate::load::Format;
use crate::write::gltf::embedded;

/// What to write.
pub(crate) struct Targets<'a> {
    pub(crate) out_dir: Option<&'a Path>,
    pub(crate) sidecars: bool,
    /// Copies of glTF files, with the collider inside. These need an `out_dir`.
    pub(crate) copies: bool,
    /// Files about all the models: the manifests and the depfile.
    pub(crate) lists: Vec<&'a Path>,
}

pub(crate) struct Task {
    pub(crate) input: Input,
    pub(super) sidecar: Option<PathBuf>,
    pub(super) copy: Option<PathBuf>,
    /// The model, as those two refer to it.
    pub(super) source: PathBuf,
}

impl Task {
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.sidecar.iter().chain(&self.copy)
    }
}

/// What tells one file from another.
fn identity(folders: &mut Folders, file: &Path) -> Result<OsString> {
    let mut identity = folders.locate(file)?.into_os_string();
    if cfg!(any(windows, target_os = "macos")) {
        identity.make_ascii_lowercase();
    }
    Ok(identity)
}

pub(crate) fn plan(inputs: Vec<Input>, targets: &Targets<'_>) -> Result<Vec<Task>> {
    let mut folders = Folders::default();
    let mut lists = HashSet::new();
    for list in &targets.lists {
        ensure!(
            lists.insert(identity(&mut folders, list)?),
            "{} would be written twice",
            list.display()
        );
    }
    let out_dir = targets.out_dir.map(real).transpose()?;
    // For each output, the task that writes it.
    let mut writers: HashMap<OsString, usize> = HashMap::with_capacity(inputs.len());
    let mut tasks: Vec<Task> = Vec::with_capacity(inputs.len());
    let mut sources: Vec<OsString> = Vec::with_capacity(inputs.len());
    'inputs: for input in inputs {
        let source = identity(&mut folders, &input.path)?;
        let is_list = || lists.contains(&source) && Format::by_extension(&input.path).is_none();
        if input.folder.is_some()
            && (is_list() || is_old_copy(&input, &source, out_dir.as_deref())?)
        {
            continue;
        }
        let place = targets.out_dir.map_or(input.path.clone(), |dir| dir.join(input.inside()));
        let mut sidecar = place.clone();
        sidecar.as_mut_os_string().push(SIDECAR);
        let task = Task {
            source: folders.way(&place, &input.path)?,
            sidecar: targets.sidecars.then_some(sidecar),
            copy: (targets.copies && input.has_gltf_name()).then_some(place),
            input,
        };
        for output in task.outputs() {
            let written = identity(&mut folders, output)?;
            ensure!(!lists.contains(&written), "{} would be written twice", output.display());
            match *writers.entry(written).or_insert(tasks.len()) {
                writer if writer == tasks.len() => {}
                // The same file by another path.
                writer if sources[writer] == source => continue 'inputs,
                writer => {
                    let (first, second) =
                        (tasks[writer].input.path.display(), task.input.path.display());
                    bail!("{first} and {second} would both write {}", output.display());
                }
            }
        }
        tasks.push(task);
        sources.push(source);
    }
    for (task, source) in tasks.iter().zip(&sources) {
        let is_output = writers.contains_key(source) || lists.contains(source);
        ensure!(!is_output, "an output would overwrite the source {}", task.input.path.display());
    }
    Ok(tasks)
}

/// Whether a walk went down into the output folder and found a copy that an earlier run left there.
fn is_old_copy(input: &Input, real_path: &OsString, out_dir: Option<&Path>) -> Result<bool> {
    let (Some(folder), Some(out_dir)) = (&input.folder, out_dir) else { return Ok(false) };
    Ok(input.has_gltf_name()
        && Path::new(real_path).starts_with(out_dir)
        && !real(folder)?.starts_with(out_dir)
        && existing(&input.path).is_some_and(|file| embedded(&file).is_some()))
}
