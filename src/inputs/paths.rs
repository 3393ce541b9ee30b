//! Relations between paths, which must not depend on the working folder.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

pub(crate) use crate::load::text::fold;

/// Whether this system's usual file systems take names in any case.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// The folder that holds the file at `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` from the root, with `.` and `..` worked out without a look at the disk.
pub(crate) fn normalized(path: &Path) -> io::Result<PathBuf> {
    std::path::absolute(plain(path)).map(path_clean::clean)
}

/// `path` with a Windows drive or share spelt in one way: `C:\a` for `\\?\c:\a`. The standard library
/// puts the prefix back where a long path needs it.
pub(crate) fn plain(path: &Path) -> PathBuf {
    let mut rest = path.components();
    let Some(Component::Prefix(prefix)) = rest.next() else { return path.to_owned() };
    let start = match prefix.kind() {
        Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => {
            format!("{}:", char::from(drive.to_ascii_uppercase()))
        }
        Prefix::VerbatimUNC(server, share) => {
            format!(r"\\{}\{}", server.display(), share.display())
        }
        _ => return path.to_owned(),
    };
    [Component::Normal(start.as_ref())].into_iter().chain(rest).collect()
}

/// Where `path` really is, or would be if it were made.
pub(crate) fn real(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(plain(path))?;
    let resolve = |ancestor: &Path| {
        Some(ancestor.canonicalize().ok()?.join(absolute.strip_prefix(ancestor).ok()?))
    };
    normalized(&absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone()))
}

/// `relative` from `folder`, with `..` worked out lexically unless a link makes that lead elsewhere.
pub(crate) fn resolve(folder: &Path, relative: &Path) -> io::Result<PathBuf> {
    let joined = folder.join(relative);
    let (lexical, real_path) = (path_clean::clean(&joined), real(&joined)?);
    Ok(if real(&lexical)? == real_path { lexical } else { real_path })
}

/// `path` as this system's usual file systems compare it.
pub(crate) fn as_compared(path: PathBuf) -> PathBuf {
    if IGNORES_CASE { fold(&plain(&path).to_string_lossy()).into() } else { path }
}

/// `bytes` as a path. Outside Unix they must be UTF-8.
pub(crate) fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// The file that a write to `path` must replace: itself, or where its links end, even if nothing is there.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

/// A cache of lookups by folder, since many files share each. Keyed by plain bytes, which
/// hash faster than paths.
#[derive(Default)]
pub(crate) struct Folders {
    real: HashMap<OsString, PathBuf>,
    relative: HashMap<(OsString, OsString), PathBuf>,
    /// For each folder, its names by their folded forms.
    names: HashMap<OsString, HashMap<String, Vec<OsString>>>,
}

impl Folders {
    /// `file` in its real folder. The file itself may be a link.
    pub(crate) fn locate(&mut self, file: &Path) -> io::Result<PathBuf> {
        let (folder, name) = (folder_of(file), file.file_name().unwrap_or_default());
        if let Some(real) = self.real.get(folder.as_os_str()) {
            return Ok(real.join(name));
        }
        Ok(self.real.entry(folder.into()).or_insert(real(folder)?).join(name))
    }

    /// A key that is the same for every spelling of the path `file`.
    pub(crate) fn identity(&mut self, file: &Path) -> io::Result<PathBuf> {
        self.locate(file).map(as_compared)
    }

    /// `path` in the case that its names have on disk, so that how it was typed leaves no trace.
    pub(crate) fn respell(&mut self, path: &Path) -> PathBuf {
        if !IGNORES_CASE {
            return path.to_owned();
        }
        let mut spelt = PathBuf::new();
        for part in plain(path).components() {
            let stored = match part {
                Component::Normal(name) => self.stored_name(&spelt, name),
                _ => None,
            };
            spelt.push(stored.as_deref().unwrap_or(part.as_os_str()));
        }
        spelt
    }

    /// The other spelling under which `folder` holds `name`, if there is one.
    fn stored_name(&mut self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let names = self.names.entry(folder.into()).or_insert_with(|| {
            let mut names: HashMap<String, Vec<OsString>> = HashMap::new();
            for entry in Path::new(".").join(folder).read_dir().into_iter().flatten().flatten() {
                let name = entry.file_name();
                names.entry(fold(&name.to_string_lossy())).or_default().push(name);
            }
            names
        });
        match &names.get(&fold(&name.to_string_lossy()))?[..] {
            [stored] if stored != name && folder.join(name).exists() => Some(stored.clone()),
            _ => None,
        }
    }

    /// The path by which the file `from` refers to the file `to`.
    pub(crate) fn relative_to_file(&mut self, from: &Path, to: &Path) -> io::Result<PathBuf> {
        self.relative_path(folder_of(from), to)
    }

    /// The path from `folder` to the file `to`, which is absolute if that is on another drive.
    pub(crate) fn relative_path(&mut self, folder: &Path, to: &Path) -> io::Result<PathBuf> {
        let (key, name) =
            ((folder.into(), folder_of(to).into()), to.file_name().unwrap_or_default());
        if let Some(known) = self.relative.get(&key) {
            return Ok(known.join(name));
        }
        let between = self.between(folder, folder_of(to))?;
        Ok(self.relative.entry(key).or_insert(between).join(name))
    }

    /// The relative path between two folders. The lexical path is preferred, since a link's target
    /// may differ between machines; links are resolved only if that path leads elsewhere.
    fn between(&mut self, from: &Path, to: &Path) -> io::Result<PathBuf> {
        let mut diff = |from: &Path, to: &Path| {
            let (from, to) = (self.respell(from), self.respell(to));
            let shares_a_root = from.components().next() == to.components().next();
            pathdiff::diff_paths(&to, from).filter(|_| shares_a_root).unwrap_or(to)
        };
        let spelt = diff(&normalized(from)?, &normalized(to)?);
        let (from, to) = (real(from)?, real(to)?);
        let leads_there =
            as_compared(real(&normalized(&from.join(&spelt))?)?) == as_compared(to.clone());
        Ok(if leads_there { spelt } else { diff(&from, &to) })
    }
}
