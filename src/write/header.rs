//! A C header of constants, each named after its model.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::c_values::{BODY_TYPES, Constant, SPHERE_TYPE, constants};
use crate::record::{Collider, path_text};

const FIRST_LINE: &str = "/* Written by bsphere. Edits will be overwritten. */";
const CONSTANT: &str = "static const bsphere_";
const PREFIX: &str = " collider";

pub(crate) fn is_ours(file: &[u8]) -> bool {
    super::signature::starts_as(file, FIRST_LINE)
}

/// The header that is to be saved as `path`, with the lines of `old` for the models at or under
/// the `kept` paths.
pub(crate) fn render(
    models: &[Collider],
    path: &Path,
    old: &str,
    kept: &HashSet<String>,
) -> Vec<u8> {
    let all: Vec<(&str, Constant)> = models
        .iter()
        .flat_map(|model| constants(model).into_iter().map(|it| (&*model.path, it)))
        .collect();
    let full_name = |label: &str, model: &str| format!("{model} {label}");
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (model, Constant { label, .. }) in &all {
        *uses.entry(identifier(&full_name(label, model))).or_default() += 1;
    }
    for model in kept {
        *uses.entry(identifier(model)).or_default() += 1;
    }
    let statements =
        old.match_indices(CONSTANT).filter_map(|(at, _)| old[at..].split_inclusive(';').next());
    let mut old: BTreeMap<&str, &str> = statements
        .filter_map(|line| Some((line.split_once(PREFIX)?.1.split([' ', '[']).next()?, line)))
        .collect();
    let mut lines: Vec<(&str, String)> = Vec::new();
    for (model, Constant { kind, label, value }) in &all {
        let full_name = full_name(label, model);
        let mut name = identifier(&full_name);
        // All who share a name lose it, so that a new model never takes over an old one's constant.
        if uses[&name] > 1 {
            let _ = write!(name, "_{:016x}", xxh3_64(full_name.as_bytes()));
        }
        lines.push((model, format!("{CONSTANT}{kind}{PREFIX}{name}{value};")));
        old.remove(name.as_str());
    }
    let mut kept: Vec<&String> = kept.iter().collect();
    kept.sort();
    for model in kept {
        // Its own name, and those that go on with an underscore, which sorts just before a backtick.
        let name = identifier(model);
        let (first, end) = (format!("{name}_"), format!("{name}`"));
        let names = old.range(first.as_str()..end.as_str()).map(|(name, _)| (*name).to_owned());
        let names: Vec<String> = names.chain([name.clone()]).collect();
        let mut found: Vec<&str> =
            names.iter().filter_map(|name| old.remove(name.as_str())).collect();
        // In the order that they had.
        found.sort_by_key(|line| line.as_ptr());
        lines.extend(found.into_iter().map(|line| (model.as_str(), line.to_owned())));
    }
    lines.sort_by_key(|(model, _)| *model);
    let guard =
        identifier(&path_text(path.file_name().unwrap_or_default().as_ref())).to_uppercase();
    let has_bodies = lines.iter().any(|(_, line)| line[CONSTANT.len()..].starts_with("body"));
    let body_types = if has_bodies { BODY_TYPES } else { "" };
    let mut text = format!(
        "{FIRST_LINE}\n#ifndef BSPHERE_MANIFEST{guard}\n#define BSPHERE_MANIFEST{guard}\n\n{SPHERE_TYPE}{body_types}\n"
    );
    text.extend(lines.into_iter().map(|(_, line)| line + "\n"));
    (text + "\n#endif\n").into_bytes()
}

/// The names of the constants in the header `text`, without their common prefix.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter_map(|word| word.strip_prefix("collider"))
}

/// The name of the sphere of `model` if another model's path gives the same [`identifier`].
pub(crate) fn hashed_name(model: &str) -> String {
    format!("{}_{:016x}", identifier(model), xxh3_64(format!("{model} ").as_bytes()))
}

/// The words of `text` in lower case, each after an underscore. Other scripts give their code points.
pub(crate) fn identifier(text: &str) -> String {
    let mut name = String::new();
    for word in text
        .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        name.push('_');
        for c in word.chars() {
            let _ = if c.is_ascii() {
                write!(name, "{}", c.to_ascii_lowercase())
            } else {
                write!(name, "u{:x}", u32::from(c))
            };
        }
    }
    name
}
