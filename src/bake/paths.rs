//! Relations between paths, which must not depend on the working folder.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The folder that holds the file at `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` from the root, with `.` and `..` worked out by spelling alone.
pub(super) fn spelt_out(path: &Path) -> io::Result<PathBuf> {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    Ok(plain)
}

/// Where `path` really is, or would be if it were made.
pub(super) fn real(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let resolve = |ancestor: &Path| {
        Some(ancestor.canonicalize().ok()?.join(absolute.strip_prefix(ancestor).ok()?))
    };
    spelt_out(&absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone()))
}

/// Answers about folders, remembered because many files share each.
#[derive(Default)]
pub(super) struct Folders {
    real: HashMap<PathBuf, PathBuf>,
    ways: HashMap<(PathBuf, PathBuf), PathBuf>,
}

impl Folders {
    /// `file` in its real folder. The file itself may be a link.
    pub(super) fn locate(&mut self, file: &Path) -> io::Result<PathBuf> {
        let folder = folder_of(file);
        if !self.real.contains_key(folder) {
            self.real.insert(folder.to_owned(), real(folder)?);
        }
        Ok(self.real[folder].join(file.file_name().unwrap_or_default()))
    }

    /// The path by which the file `from` refers to the file `to`.
    pub(super) fn way(&mut self, from: &Path, to: &Path) -> io::Result<PathBuf> {
        let key = (folder_of(from).to_owned(), folder_of(to).to_owned());
        if !self.ways.contains_key(&key) {
            self.ways.insert(key.clone(), between(&key.0, &key.1)?);
        }
        Ok(self.ways[&key].join(to.file_name().unwrap_or_default()))
    }
}

/// The way between two folders. As spelt if that leads there, since where a link points may differ
/// from one machine to the next.
fn between(from: &Path, to: &Path) -> io::Result<PathBuf> {
    let diff = |from: &Path, to: PathBuf| pathdiff::diff_paths(&to, from).unwrap_or(to);
    let spelt = diff(&spelt_out(from)?, spelt_out(to)?);
    let (from, to) = (real(from)?, real(to)?);
    Ok(if real(&from.join(&spelt))? == to { spelt } else { diff(&from, to) })
}
