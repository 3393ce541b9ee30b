//! Decides where each model's outputs go, before anything is written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::inputs::Input;
use super::paths::Folders;
use crate::collider::path_text;

/// What a sidecar adds to its model's name.
pub(super) const SIDECAR: &str = ".collider.json";

pub(crate) struct Task {
    pub(crate) input: Input,
    pub(crate) output: PathBuf,
    /// The model, as the output refers to it.
    pub(crate) source: String,
}

pub(crate) fn plan(inputs: Vec<Input>, out_dir: Option<&Path>) -> Result<Vec<Task>> {
    let mut folders = Folders::default();
    let mut writers: HashMap<PathBuf, usize> = HashMap::new();
    let mut tasks: Vec<Task> = Vec::new();
    for input in inputs {
        let mut output = out_dir.map_or(input.path.clone(), |dir| dir.join(&input.inside));
        output.as_mut_os_string().push(SIDECAR);
        if let Some(other) = writers.insert(folders.locate(&output)?, tasks.len()) {
            let (first, second) = (tasks[other].input.path.display(), input.path.display());
            bail!("{first} and {second} would both write {}", output.display());
        }
        let source = path_text(&folders.way(&output, &input.path)?);
        tasks.push(Task { input, output, source });
    }
    Ok(tasks)
}
