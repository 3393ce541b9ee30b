//! Lists the files under a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use walkdir::WalkDir;

use crate::collider::Failure;
use crate::load::confine;

/// How often links may lead into one folder. Links to links could otherwise multiply without end.
const MOST_LINKS: usize = 100;

pub(super) struct Walked {
    /// Everything but folders.
    pub(super) files: Vec<Result<PathBuf, Failure>>,
    /// The folders that were entered, the first included.
    pub(super) folders: Vec<PathBuf>,
}

/// Links are followed, but not out of `root`.
pub(super) fn walk(folder: &Path, root: Option<&Path>) -> Walked {
    let (mut files, mut folders, mut linked) = (Vec::new(), Vec::new(), HashMap::new());
    let mut walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            // A loop has no cause to report. A broken link is a file like any other, and fails if it is read.
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let unreadable = |cause| {
                    if path.is_dir() {
                        Err(Failure::new(path, &anyhow!("{cause}")))
                    } else {
                        Ok(path.to_owned())
                    }
                };
                files.extend(error.io_error().map(unreadable));
                continue;
            }
        };
        // macOS leaves `._ship.obj` beside `ship.obj` on foreign disks and in archives.
        let name = entry.file_name().as_encoded_bytes();
        let is_clutter = entry.depth() > 0 && (name == b".git" || name.starts_with(b"._"));
        if !entry.file_type().is_dir() {
            files.extend((!is_clutter).then(|| Ok(entry.into_path())));
            continue;
        }
        let mut enter = || {
            root.map(|root| confine(entry.path(), root)).transpose()?;
            if entry.path_is_symlink() {
                let visits: &mut usize = linked.entry(entry.path().canonicalize()?).or_default();
                *visits += 1;
                ensure!(
                    *visits <= MOST_LINKS,
                    "over the limit on links to one folder: {MOST_LINKS}"
                );
            }
            Ok(())
        };
        if is_clutter {
            walk.skip_current_dir();
        } else if let Err(cause) = enter() {
            files.push(Err(Failure::new(entry.path(), &cause)));
            walk.skip_current_dir();
        } else {
            folders.push(entry.into_path());
        }
    }
    Walked { files, folders }
}
