//! Writes that leave the old file or the new one, whatever happens meanwhile.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::inputs::PRIVATE;
use crate::inputs::paths::folder_of;

/// Writes `bytes` beside `path` under a name of its own, and renames that over `path`.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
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
        .prefix(PRIVATE)
        .suffix(".tmp")
        .make_in(folder, |path| fs::File::create_new(path))
}
