//! Finds the models that some paths stand for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::config::CONFIG_NAME;
use super::input::Input;
use super::paths::from_bytes;
use super::rules::Rules;
use super::walk::walk;
use super::{SIDECAR, atomic};
use crate::collider::Failure;
use crate::load::{Format, text};

#[derive(Default)]
pub(crate) struct Found {
    /// Sorted by path, and each once.
    pub(crate) inputs: Vec<Input>,
    /// The folder arguments.
    pub(crate) folders: Vec<Arc<Path>>,
    /// Those, and every folder under them.
    pub(crate) searched: Vec<PathBuf>,
    /// Folders that could not be searched.
    pub(crate) failures: Vec<Failure>,
    /// Whether a folder is missing or unreadable, so that there may be models that were not seen.
    pub(crate) is_partial: bool,
}

/// Fails only for a bad `bsphere.toml`, or settings that contradict each other.
pub(crate) fn find(paths: &[PathBuf], rules: &mut Rules) -> Result<Found> {
    let mut found = Found::default();
    for path in paths {
        if !path.is_dir() {
            found.is_partial |= Format::by_extension(path).is_none() && !path.exists();
            found.inputs.extend(rules.apply(path.clone(), None)?);
            continue;
        }
        let folder: Arc<Path> = path.as_path().into();
        let walked = walk(path, rules.root);
        found.searched.extend(walked.folders);
        for file in walked.files {
            match file {
                Ok(file) if is_ours(&file) => {}
                Ok(file) => found.inputs.extend(rules.apply(file, Some(&folder))?),
                Err(failure) => found.failures.push(failure),
            }
        }
        found.folders.push(folder);
    }
    found.is_partial |= !found.failures.is_empty();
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
