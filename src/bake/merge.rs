//! Manifests from stored records, without the models.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::guard::{Guard, Kind};
use super::manifest::Manifest;
use super::plan::distinct;
use super::store::{Mode, Store};
use crate::inputs::paths::{Folders, folder_of};
use crate::inputs::walk::{Links, unmounted_message, walk};
use crate::record::{Collider, Failure, Record, path_text};
use crate::write::output::SIDECAR;

/// Writes `manifests` from the records that `paths` stand for, or nothing if one is bad or two are
/// about one model. Gives the number of models, and the failures that the records tell of.
pub(crate) fn merge(
    paths: &[PathBuf],
    list_file: Option<&PathBuf>,
    manifests: &[Manifest],
    base: Option<&Path>,
) -> Result<(usize, Vec<Failure>)> {
    let mut folders = Folders::default();
    let guard = Guard::new(std::iter::empty(), list_file);
    let written = distinct(manifests.iter().map(|manifest| &*manifest.path), &mut folders)?;
    manifests.iter().try_for_each(|manifest| guard.admit(&manifest.path, Kind::Manifest))?;
    let mut records = Vec::new();
    for path in paths {
        for file in sidecars(path)? {
            if !written.contains(folders.identity(&file)?.as_os_str()) {
                records.push((Record::read(&file)?, file));
            } else if file == *path {
                bail!("an output would overwrite the source {}", file.display());
            }
        }
    }
    ensure!(!records.is_empty(), "no records were found");
    let is_based = |(record, _): &&(Record, PathBuf)| record.models.iter().any(|it| it.from_base);
    let is_loose = |(record, _): &&(Record, PathBuf)| record.models.iter().any(|it| !it.from_base);
    let based = records.iter().find(is_based);
    if let (Some((_, based)), Some((_, loose)), None) = (based, records.iter().find(is_loose), base)
    {
        let (based, loose) = (based.display(), loose.display());
        bail!("{based} was baked with --base and {loose} without; give that --base here too");
    }
    let from_base = base.is_some() || based.is_some();

    let mut summary = (0, Vec::new());
    for manifest in manifests {
        let start = base.unwrap_or(folder_of(&manifest.path));
        let (mut models, mut errors, mut origins) = (Vec::new(), Vec::new(), HashMap::new());
        for entry @ (record, file) in &records {
            let stays = based.is_some() && !is_loose(&entry);
            let mut rebase = |stored: &str| -> Result<String> {
                let path = match stays {
                    true => stored.to_owned(),
                    false => path_text(&folders.way_from(start, &folder_of(file).join(stored))?),
                };
                if let Some(first) = origins.insert(path.clone(), file) {
                    bail!(
                        "{} and {} both hold a record for {path}",
                        first.display(),
                        file.display()
                    );
                }
                Ok(path)
            };
            for model in &record.models {
                models.push(Collider { path: rebase(&model.path)?, from_base, ..model.clone() });
            }
            for error in &record.errors {
                errors.push(Failure { path: rebase(&error.path)?, ..error.clone() });
            }
        }
        summary = (models.len(), errors.clone());
        manifest.write(
            models,
            errors,
            &HashSet::new(),
            Store { guard: &guard, mode: Mode::Update },
        )?;
    }
    Ok(summary)
}

/// The sidecars under a folder, or else the file itself.
fn sidecars(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walked = walk(path, Links::Follow(None));
    if let Some(link) = walked.unmounted.first() {
        bail!(unmounted_message(link));
    }
    let mut files = Vec::new();
    for file in walked.files {
        match file {
            Ok(file) if path_text(&file).ends_with(SIDECAR) => files.push(file),
            Ok(_) => {}
            Err(Failure { path, message }) => bail!("{path}: {message}"),
        }
    }
    Ok(files)
}
