//! Dependency files, in the syntax that Make and Ninja share.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

pub(crate) struct Rule {
    pub(crate) targets: Vec<PathBuf>,
    pub(crate) needs: Vec<PathBuf>,
}

pub(crate) fn render(rules: &[Rule]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    let mut needed = BTreeSet::new();
    let mut siblings = Siblings::default();
    for rule in rules.iter().filter(|rule| !rule.targets.is_empty()) {
        let targets =
            rule.targets.iter().map(|target| escape(target, true)).collect::<Result<Vec<_>>>()?;
        text.extend(targets.join(&b' '));
        text.push(b':');
        for need in &rule.needs {
            text.extend(b" \\\n  ");
            text.extend(escape(need, false)?);
            needed.insert(need);
        }
        text.push(b'\n');
    }
    // An empty rule for each lets Make go on when one has been deleted.
    for need in needed {
        // Where a link could not stand in for it, Ninja would not know the escaped `%` again.
        if need.as_os_str().as_encoded_bytes().contains(&b'%') {
            continue;
        }
        text.extend(escape(need, true)?);
        // An empty recipe keeps the built-in rules off, but also the user's own, so it is no default.
        text.extend(if siblings.wake_a_built_in_rule(need) { &b":\n\t\n"[..] } else { b":\n" });
    }
    Ok(text)
}

/// Whether `head`, the start of a file, is laid out just as [`render`] does it.
pub(crate) fn is_ours(head: &[u8]) -> bool {
    // A power cut may have left zeros in place of the rest.
    let head = head.split(|byte| *byte == 0).next().unwrap_or_default();
    let mut lines =
        head.split_inclusive(|byte| *byte == b'\n').filter_map(|line| line.strip_suffix(b"\n"));
    let lone_manifest =
        [".json:\n", ".csv:\n", ".h:\n"].iter().any(|end| head.ends_with(end.as_bytes()))
            && lines.clone().count() == 1;
    let is_rule = |line: &[u8]| line.ends_with(b": \\");
    lone_manifest
        || lines.next().is_some_and(is_rule)
            && lines.all(|line| {
                is_rule(line) || line.starts_with(b"  ") || line.ends_with(b":") || line == b"\t"
            })
}

/// Whether `head`, the whole of the file at `path`, is a depfile of ours that ends in its first line.
pub(crate) fn is_cut_in_targets(head: &[u8], path: &Path) -> bool {
    let has = |end: &str| memchr::memmem::find(head, end.as_bytes()).is_some();
    path.extension().is_some_and(|extension| extension == "d")
        && !head.contains(&b'\n')
        && [".json", ".csv", ".h ", ".gl"].into_iter().any(has)
}

/// For each folder, the names that Make's built-in rules could build from a file in it: `ship.obj`
/// if there is a `ship.obj.c`.
#[derive(Default)]
struct Siblings(HashMap<PathBuf, HashSet<OsString>>);

impl Siblings {
    fn wake_a_built_in_rule(&mut self, need: &Path) -> bool {
        const SOURCES: &str = "c cc cpp C o s S sh m f F p r mod y l w";
        let (Some(folder), Some(name)) = (need.parent(), need.file_name()) else { return false };
        let stem = |entry: std::fs::DirEntry| {
            let name = PathBuf::from(entry.file_name());
            let extension = name.extension()?;
            SOURCES.split(' ').find(|source| extension == *source)?;
            Some(name.file_stem()?.to_owned())
        };
        let list = || {
            Path::new(".")
                .join(folder)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(stem)
                .collect()
        };
        self.0.entry(folder.to_owned()).or_insert_with(list).contains(name)
    }
}

/// Whether Make, Ninja or CMake would misread the name, as a pattern, a target or two names. None
/// has an escape that the others read.
pub(crate) fn is_misread(need: &Path) -> bool {
    let name = need.as_os_str().as_encoded_bytes();
    let is_special = |byte: &u8| b"%['\"&^<>`".contains(byte) || cfg!(unix) && *byte == b':';
    name.iter().any(is_special) || name.ends_with(b" ")
}

pub(crate) fn can_name(need: &Path) -> bool {
    escape(need, false).is_ok()
}

/// Fails for a name that Make would take for a recipe, an assignment or a pattern however it is
/// written, or that Ninja would then misread.
fn escape(path: &Path, is_target: bool) -> Result<Vec<u8>> {
    let bytes = path.as_os_str().as_encoded_bytes();
    // Home folders, and special targets such as `.IGNORE`.
    let is_special = bytes.starts_with(b"~")
        || matches!(bytes, [b'.', rest @ ..] if !rest.is_empty() && rest.iter().all(|byte| byte.is_ascii_uppercase() || *byte == b'_'));
    ensure!(!is_special, "Make gives the name {} a meaning of its own", path.display());
    let mut escaped = Vec::new();
    for &byte in bytes {
        match byte {
            b'\\' if cfg!(windows) => escaped.push(b'/'),
            b':' if cfg!(windows) => escaped.push(byte),
            b' ' | b'#' | b':' => escaped.extend([b'\\', byte]),
            b'$' => escaped.extend(b"$$"),
            b'%' if is_target => escaped.extend([b'\\', byte]),
            ..b' ' | 0x7f | b';' | b'=' | b'|' | b'\\' | b'*' | b'?' => {
                bail!("a depfile cannot hold the {:?} in {}", char::from(byte), path.display())
            }
            _ => escaped.push(byte),
        }
    }
    // To Make, `a(b)` is a member of an archive. Only folders are likely to end so.
    if bytes.ends_with(b")") {
        ensure!(path.is_dir(), "a depfile cannot hold the final ')' of {}", path.display());
        escaped.extend(b"/.");
    }
    Ok(escaped)
}
