//! Relations between paths, which must not depend on the working folder.

use std::collections::hash_map::{Entry, HashMap};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// The folder that holds the file at `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` from the root, with `.` and `..` worked out without a look at the disk.
pub(crate) fn normalized(path: &Path) -> io::Result<PathBuf> {
    std::path::absolute(path).map(path_clean::clean)
}

/// `text` in lower case and with composed accents, which macOS stores decomposed.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // By way of upper case, so that the two lower-case sigmas become one.
    text.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// Where `path` really is, or would be if it were made.
pub(crate) fn real(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let resolve = |ancestor: &Path| {
        Some(ancestor.canonicalize().ok()?.join(absolute.strip_prefix(ancestor).ok()?))
    };
    normalized(&absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone()))
}

/// `path` as this system's usual file systems compare it.
pub(crate) fn as_compared(path: PathBuf) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) {
        fold(&path.to_string_lossy()).into()
    } else {
        path
    }
}

/// The path that `bytes` spell. Outside Unix, they must be UTF-8 to spell it rightly.
pub(crate) fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// Answers about folders, remembered because many files share each. Keyed by plain bytes, which
/// hash faster than paths.
#[derive(Default)]
pub(crate) struct Folders {
    real: HashMap<OsString, PathBuf>,
    ways: HashMap<(OsString, OsString), PathBuf>,
}

impl Folders {
    /// `file` in its real folder. The file itself may be a link.
    pub(crate) fn locate(&mut self, file: &Path) -> io::Result<PathBuf> {
        let folder = match self.real.entry(folder_of(file).into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(real(folder_of(file))?),
        };
        Ok(folder.join(file.file_name().unwrap_or_default()))
    }

    /// What tells the file at `file` from others.
    pub(crate) fn identity(&mut self, file: &Path) -> io::Result<PathBuf> {
        self.locate(file).map(as_compared)
    }

    /// The path by which the file `from` refers to the file `to`.
    pub(crate) fn way(&mut self, from: &Path, to: &Path) -> io::Result<PathBuf> {
        let way = match self.ways.entry((folder_of(from).into(), folder_of(to).into())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(between(folder_of(from), folder_of(to))?),
        };
        Ok(way.join(to.file_name().unwrap_or_default()))
    }
}

/// The way between two folders. As spelt if that leads there, since where a link points may differ
/// from one machine to the next.
fn between(from: &Path, to: &Path) -> io::Result<PathBuf> {
    let diff = |from: &Path, to: PathBuf| pathdiff::diff_paths(&to, from).unwrap_or(to);
    let spelt = diff(&normalized(from)?, normalized(to)?);
    let (from, to) = (real(from)?, real(to)?);
    Ok(if real(&normalized(&from.join(&spelt))?)? == to { spelt } else { diff(&from, to) })
}
