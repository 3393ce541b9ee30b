//! Writes that leave the old file or the new one, whatever happens meanwhile.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::paths::folder_of;

/// What the names of unfinished files start with.
pub(super) const TEMPORARY: &str = ".bsphere-";

/// Writes `bytes` beside `path` under a name of its own, and renames that over `path`.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let folder = folder_of(path);
        let mut file = match create_in(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                fs::create_dir_all(folder)?;
                create_in(folder)?
            }
            other => other?,
        };
        file.as_file_mut().write_all(bytes)?;
        Ok(file.into_temp_path().persist(path)?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

fn create_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Opened here, so that the file has ordinary permissions and an error names no random path.
    tempfile::Builder::new()
        .prefix(TEMPORARY)
        .suffix(".tmp")
        .make_in(folder, |path| fs::File::create_new(path))
}
