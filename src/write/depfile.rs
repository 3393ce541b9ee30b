//! Dependency files, in the syntax that Make and Ninja share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

pub(crate) struct Rule {
    pub(crate) targets: Vec<PathBuf>,
    pub(crate) needs: Vec<PathBuf>,
}

pub(crate) fn render(rules: &[Rule]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    let mut needed = BTreeSet::new();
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
    for need in needed.into_iter().filter_map(|need| escape(need, true).ok()) {
        text.extend(need);
        text.extend(b":\n");
    }
    Ok(text)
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
            b'%' if !is_target => escaped.push(byte),
            ..b' ' | 0x7f | b';' | b'=' | b'|' | b'\\' | b'%' | b'*' | b'?' => {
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
