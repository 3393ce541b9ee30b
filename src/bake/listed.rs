//! The models that a manifest on the disk already lists.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::bases::spellings;
use super::manifest::{Manifest, ManifestFormat};
use crate::inputs::paths::{Folders, normalized, real, resolve};
use crate::load::Blob;
use crate::record::{Record, path_text};
use crate::text;
use crate::write::header;

/// The models in `manifest` but for the `known` ones, whose paths from `start` are as it spells
/// them. No model is missing from `known` under the absolute paths `searched`.
pub(super) fn models(
    manifest: &Manifest,
    start: &Path,
    known: &HashSet<String>,
    searched: &[PathBuf],
    root: Option<&Path>,
) -> Result<Vec<PathBuf>> {
    let Some(old) = Blob::read_if_present(&manifest.path) else { return Ok(Vec::new()) };
    let old = old.load()?;
    let old = text::decode(&old).0;
    let paths: BTreeSet<String> = match manifest.format {
        ManifestFormat::Header => return in_header(&old, start, known, searched, root),
        ManifestFormat::Json => {
            let Ok(Record { models, errors, .. }) = old.parse() else { return Ok(Vec::new()) };
            models
                .into_iter()
                .map(|it| it.path)
                .chain(errors.into_iter().map(|it| it.path))
                .collect()
        }
        ManifestFormat::Csv => {
            let rows = csv::Reader::from_reader(old.as_bytes()).into_records().flatten();
            rows.filter_map(|row| row.get(0).map(str::to_owned)).collect()
        }
    };
    let locate = |path: &String| {
        let [plain, decoded] = spellings(path);
        Ok(resolve(start, if start.join(&decoded).exists() { &decoded } else { &plain })?)
    };
    paths.iter().filter(|path| !known.contains(*path)).map(locate).collect()
}

/// A header has names and no paths, and a name drops any `..`. So the models are looked for from
/// `start` and each folder above it, entering only folders with which some name begins.
fn in_header(
    header: &str,
    start: &Path,
    known: &HashSet<String>,
    searched: &[PathBuf],
    root: Option<&Path>,
) -> Result<Vec<PathBuf>> {
    let mut names: BTreeSet<&str> = header::names(header).collect();
    for model in known {
        if !names.remove(&*header::hashed_name(model)) {
            names.remove(&*header::identifier(model));
        }
    }
    let (mut folders, mut models) = (Folders::default(), Vec::new());
    let (mut unclaimed, root) = (names.clone(), root.map(real).transpose()?);
    let is_allowed = |path: &Path| {
        root.as_ref().is_none_or(|root| real(path).is_ok_and(|path| path.starts_with(root)))
    };
    for top in normalized(start)?.ancestors().take_while(|top| is_allowed(top)) {
        let may_be_listed = |entry: &DirEntry| {
            let path = entry.path();
            let name = header::identifier(&path_text(path.strip_prefix(top).unwrap_or(path)));
            names.range(&*name..).next().is_some_and(|next| next.starts_with(&name))
                && !searched.iter().any(|folder| path == folder)
                && is_allowed(path)
        };
        let walk = WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter();
        for file in walk.filter_entry(may_be_listed).flatten().filter(|it| it.file_type().is_file())
        {
            let path = path_text(&folders.relative_path(start, file.path())?);
            if unclaimed.remove(&*header::hashed_name(&path))
                || !known.contains(&path) && unclaimed.remove(&*header::identifier(&path))
            {
                models.push(file.into_path());
            }
        }
    }
    Ok(models)
}
