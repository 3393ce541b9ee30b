//! Links with plain names, which stand in a depfile for files whose names Make or Ninja would misread.
//! Both tools follow a link to see when its file changed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::inputs::PRIVATE;
use crate::inputs::paths::Folders;
use crate::write::depfile::{can_name, is_misread};

/// Replaces each of the `needs` that calls for it by a link in a folder beside `depfile`, and
/// removes the links there that are no longer needed.
pub(super) fn substitute<'a>(
    depfile: &Path,
    needs: impl Iterator<Item = &'a mut PathBuf>,
) -> Result<()> {
    let name_of = |path: &Path| format!("{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes()));
    let own_name = name_of(depfile.file_name().unwrap_or_default().as_ref());
    let folder = depfile.with_file_name(format!("{PRIVATE}{own_name}"));
    let (mut folders, mut in_use) = (Folders::default(), HashSet::new());
    for need in needs.filter(|need| is_misread(need) && can_name(need)) {
        fs::create_dir_all(&folder)?;
        let target = folders.relative_to_file(&folder.join("link"), need)?;
        let alias = folder.join(name_of(&target));
        // Where there are no links, the name itself is the best there is.
        if alias.is_symlink() || link(&target, &alias).is_ok() {
            in_use.insert(alias.clone());
            *need = alias;
        }
    }
    if !folder.is_symlink() {
        let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        entries
            .filter(|old| old.is_symlink() && !in_use.contains(old))
            .try_for_each(fs::remove_file)?;
        // This fails unless it is empty.
        let _ = fs::remove_dir(&folder);
    }
    Ok(())
}

fn link(target: &Path, alias: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, alias);
    #[cfg(not(unix))]
    return Err(std::io::Error::other(format!("{target:?} has no alias {alias:?}")));
}
