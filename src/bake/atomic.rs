//! Writes that leave the old file or the new one, whatever happens meanwhile.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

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
        // Before the contents, which a private file must not show meanwhile. On Windows the only
        // permission is "read-only", and such a file is not replaced.
        if let (true, Ok(old)) = (cfg!(unix), path.metadata()) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        let mut temporary = file.into_temp_path();
        replace(&temporary, path)?;
        temporary.disable_cleanup(true);
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Windows refuses to replace a file that is open, as scanners and other bakes have it for a moment.
fn replace(new: &Path, old: &Path) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| {
        let is_refused = error.kind() == ErrorKind::PermissionDenied;
        cfg!(windows) && (is_refused || error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    let mut waits = (0..12).map(|doublings| Duration::from_millis(1 << doublings));
    loop {
        match fs::rename(new, old) {
            Err(error) if is_held(&error) => {
                if old.metadata().is_ok_and(|it| it.permissions().readonly()) {
                    return Err(io::Error::other("it is read-only"));
                }
                let cause =
                    || io::Error::other(format!("another program may have it open: {error}"));
                std::thread::sleep(waits.next().ok_or_else(cause)?);
            }
            outcome => return outcome,
        }
    }
}

fn create_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Opened here, so that the file has ordinary permissions and an error names no random path.
    tempfile::Builder::new()
        .prefix(PRIVATE)
        .suffix(".tmp")
        .make_in(folder, |path| fs::File::create_new(path))
}
