//! Lists the files under a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use walkdir::WalkDir;

use super::PRIVATE;
use crate::load::confine;
use crate::record::Failure;

/// How often links may lead into one folder. Links to links could otherwise multiply without end.
const MAX_LINKS: usize = 100;

pub(crate) struct Walked {
    /// Everything but folders.
    pub(crate) files: Vec<Result<PathBuf, Failure>>,
    /// The folders that were entered, the first included.
    pub(crate) folders: Vec<PathBuf>,
    /// The links for which [`is_unmounted`] holds, and the first folder if it is empty.
    pub(crate) unmounted: Vec<PathBuf>,
}

pub(crate) enum Links<'a> {
    /// But not out of this root.
    Follow(Option<&'a Path>),
    /// List them as files.
    Keep,
}

/// Whether `path` is a link that leads nowhere or to an empty folder.
pub(crate) fn is_unmounted(path: &Path) -> bool {
    // Without a final slash, which would make the system follow the link.
    path.components().as_path().is_symlink() && (!path.exists() || is_empty(path))
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

/// What to say of one of [`Walked::unmounted`].
pub(crate) fn unmounted_message(path: &Path) -> String {
    let state = match is_unmounted(path) {
        true => "the link leads nowhere, or to an empty folder",
        false => "the folder is empty",
    };
    format!("{}: {state}; is it mounted?", path.display())
}

pub(crate) fn walk(folder: &Path, links: Links<'_>) -> Walked {
    let (mut files, mut folders, mut unmounted) = (Vec::new(), Vec::new(), Vec::new());
    let mut linked = HashMap::new();
    let (follows, root) =
        if let Links::Follow(root) = links { (true, root) } else { (false, None) };
    // Sorts by file name: siblings share a prefix, and whole paths are cheaper to compare.
    let walk = WalkDir::new(folder).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    let mut walk = walk.follow_links(follows).into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            // A link loop has no I/O error, and is skipped. A broken link is a file like any other, and fails if it is read.
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let unreadable = |cause| {
                    if path.is_dir() {
                        Err(Failure::new(path, &anyhow!("{cause}")))
                    } else {
                        Ok(path.to_owned())
                    }
                };
                unmounted.extend(is_unmounted(path).then(|| path.to_owned()));
                files.extend(error.io_error().map(unreadable));
                continue;
            }
        };
        // macOS leaves `._ship.obj` beside `ship.obj` on foreign disks and in archives.
        let name = entry.file_name().as_encoded_bytes();
        let is_clutter = entry.depth() > 0
            && (name == b".git" || name.starts_with(b"._") || name.starts_with(PRIVATE.as_bytes()));
        if !entry.file_type().is_dir() && entry.depth() > 0 {
            files.extend((!is_clutter).then(|| Ok(entry.into_path())));
            continue;
        }
        let mut enter = || {
            root.map(|root| confine(entry.path(), root)).transpose()?;
            if entry.path_is_symlink() {
                let visits: &mut usize = linked.entry(entry.path().canonicalize()?).or_default();
                *visits += 1;
                ensure!(*visits <= MAX_LINKS, "over the limit on links to one folder: {MAX_LINKS}");
            }
            Ok(())
        };
        if is_clutter {
            walk.skip_current_dir();
        } else if let Err(cause) = enter() {
            files.push(Err(Failure::new(entry.path(), &cause)));
            walk.skip_current_dir();
        } else {
            if (entry.path_is_symlink() || entry.depth() == 0) && is_empty(entry.path()) {
                unmounted.push(entry.path().to_owned());
            }
            folders.push(entry.into_path());
        }
    }
    Walked { files, folders, unmounted }
}
