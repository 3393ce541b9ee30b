//! Decides where each model's outputs go, and that none collides with another or an input, before anything is written.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Request;
use crate::inputs::input::Input;
use crate::inputs::paths::{Folders, as_compared, follow_links, real};
use crate::load::{Blob, Format};
use crate::record::path_text;
use crate::write::output::Output;

pub(crate) struct Task {
    pub(crate) input: Input,
    /// In the order of [`Output::ALL`].
    pub(crate) targets: Vec<Target>,
    /// Where a bake with another `--emit` would have left outputs.
    pub(super) unasked: Vec<Target>,
    pub(super) from_base: bool,
}

/// One output of a model.
pub(crate) struct Target {
    pub(super) output: Output,
    pub(super) path: PathBuf,
    /// The relative path to the model, from the file that a write really replaces.
    pub(super) source: PathBuf,
    /// The model as the record names it: by that path, or from the base.
    pub(super) stored_path: String,
}

impl Task {
    fn new(input: Input, request: &Request<'_>, folders: &mut Folders) -> Result<Self> {
        let place = request.out_dir.map_or(input.path.clone(), |dir| dir.join(input.inside()));
        let based =
            request.base.map(|base| folders.relative_path(base, &input.path)).transpose()?;
        let (mut targets, mut unasked) = (Vec::new(), Vec::new());
        for output in Output::ALL {
            let Some(path) = output.path(&place) else { continue };
            let is_asked = request.outputs.contains(&output);
            let is_source = output.is_copy() && request.out_dir.is_none();
            if !is_asked && (is_source || request.only_output.is_some()) {
                continue;
            }
            let path = request.only_output.map_or(path, Path::to_owned);
            let file = if is_asked { follow_links(&path) } else { path.clone() };
            let source = folders.relative_to_file(&file, &input.path)?;
            let stored_path = path_text(based.as_ref().unwrap_or(&source));
            let list = if is_asked { &mut targets } else { &mut unasked };
            list.push(Target { output, path, source, stored_path });
        }
        let has_output = request.only_output.is_none() || !targets.is_empty();
        ensure!(has_output, "{}: only glTF files get a copy", input.path.display());
        Ok(Self { input, targets, unasked, from_base: based.is_some() })
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.targets.iter().map(|target| &target.path)
    }
}

/// The identities of `outputs`, of which no two may be one file.
pub(super) fn distinct<'a>(
    outputs: impl Iterator<Item = &'a Path>,
    folders: &mut Folders,
) -> Result<HashSet<OsString>> {
    let mut all = HashSet::new();
    for output in outputs {
        let is_new = all.insert(folders.identity(&follow_links(output))?.into_os_string());
        ensure!(is_new, "{} would be written twice", output.display());
    }
    Ok(all)
}

pub(super) fn plan(inputs: Vec<Input>, request: &Request<'_>) -> Result<Vec<Task>> {
    let mut folders = Folders::default();
    let lists = distinct(request.lists().map(|(list, _)| list), &mut folders)?;
    let out_dir = request.out_dir.map(real).transpose()?.map(as_compared);
    // For each output, the task that writes it.
    let mut writers: HashMap<OsString, usize> = HashMap::with_capacity(inputs.len());
    let mut tasks: Vec<Task> = Vec::with_capacity(inputs.len());
    let mut sources: Vec<PathBuf> = Vec::with_capacity(inputs.len());
    'inputs: for input in inputs {
        let source = folders.identity(&input.path)?;
        let is_list =
            || lists.contains(source.as_os_str()) && Format::by_extension(&input.path).is_none();
        if input.folder.is_some()
            && (is_list() || is_old_output(&input, &source, out_dir.as_deref())?)
        {
            continue;
        }
        let task = Task::new(input, request, &mut folders)?;
        for output in task.paths() {
            let written = folders.identity(&follow_links(output))?.into_os_string();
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
        let is_output = writers.contains_key(source.as_os_str());
        ensure!(!is_output, "an output would overwrite the source {}", task.input.path.display());
    }
    Ok(tasks)
}

/// Whether a walk went down into the output folder and found a copy that an earlier run left there.
fn is_old_output(input: &Input, identity: &Path, out_dir: Option<&Path>) -> Result<bool> {
    let (Some(folder), Some(out_dir)) = (&input.folder, out_dir) else { return Ok(false) };
    let mut copies = Output::ALL
        .into_iter()
        .filter(|output| output.is_copy() && output.path(identity).is_some());
    Ok(identity.starts_with(out_dir)
        && !as_compared(real(folder)?).starts_with(out_dir)
        && copies.any(|copy| {
            Blob::read_if_present(&input.path).is_some_and(|file| copy.stored(&file).is_some())
        }))
}
