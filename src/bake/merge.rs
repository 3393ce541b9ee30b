//! Manifests from stored records, without the models.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::bases::spellings;
use super::guard::Guard;
use super::manifest::{Kept, Manifest};
use super::ownership::FileKind;
use super::plan::distinct;
use super::store::{Mode, Store};
use crate::inputs::paths::{Folders, folder_of, follow_links, real};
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
    let guard = Guard::new(std::iter::empty(), list_file, None);
    let written = distinct(manifests.iter().map(|manifest| &*manifest.path), &mut folders)?;
    for manifest in manifests {
        guard.admit(&manifest.path, FileKind::Manifest, &[])?;
    }
    let mut records = Vec::new();
    for path in paths {
        for file in sidecars(path)? {
            let target = follow_links(&file);
            if !written.contains(folders.identity(&target)?.as_os_str()) {
                records.push((Record::read(&file)?, target));
            } else if file == *path {
                bail!("an output would overwrite the source {}", file.display());
            }
        }
    }
    ensure!(!records.is_empty(), "no records were found");
    let is_based = |(record, _): &&(Record, PathBuf)| record.models.iter().any(|it| it.from_base);
    let is_relative =
        |(record, _): &&(Record, PathBuf)| record.models.iter().any(|it| !it.from_base);
    let based = records.iter().find(is_based);
    if let (Some((_, based)), Some((_, loose)), None) =
        (based, records.iter().find(is_relative), base)
    {
        let (based, loose) = (based.display(), loose.display());
        bail!("{based} was baked with --base and {loose} without; give that --base here too");
    }
    let from_base = base.is_some() || based.is_some();
    refuse_moved(&records, base)?;

    let mut summary = (0, Vec::new());
    for manifest in manifests {
        let start = &manifest.start(base);
        let (mut models, mut errors, mut origins) = (Vec::new(), Vec::new(), HashMap::new());
        for entry @ (record, file) in &records {
            let stays = based.is_some() && !is_relative(&entry);
            let mut rebase = |stored: &str| -> Result<String> {
                let path = match stays {
                    true => stored.to_owned(),
                    false => {
                        path_text(&folders.relative_path(start, &folder_of(file).join(stored))?)
                    }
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
            &Kept::default(),
            Store { guard: &guard, mode: Mode::Update },
        )?;
    }
    Ok(summary)
}

/// Refuses records that were moved since they were baked, as their relative paths are then wrong.
/// Such a path climbs to some folder and descends from there. That folder is accepted if a model
/// is found from it, or if it is the working folder or the base.
fn refuse_moved(records: &[(Record, PathBuf)], base: Option<&Path>) -> Result<()> {
    let mut known = HashSet::from([real(".".as_ref())?, real(base.unwrap_or(".".as_ref()))?]);
    let mut doubtful = Vec::new();
    let mut folders = Folders::default();
    for (record, file) in records {
        for model in record.models.iter().filter(|model| !model.from_base) {
            let climb = model.path.len() - model.path.trim_start_matches("../").len();
            let top = folder_of(file).join(&model.path[..climb]).join("model");
            let top = folder_of(&folders.locate(&top)?).to_owned();
            if spellings(&model.path).iter().any(|path| folder_of(file).join(path).exists()) {
                known.insert(top);
            } else {
                doubtful.push((top, file, &model.path));
            }
        }
    }
    if let Some((_, file, path)) = doubtful.iter().find(|(top, ..)| !known.contains(top)) {
        bail!(
            "{}: its model is not at {path}, so the record seems to have been moved; merge it where \
             it was baked, or bake with --base",
            file.display()
        );
    }
    Ok(())
}

/// The sidecars under a folder, or else the file itself.
fn sidecars(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walked = walk(path, Links::Follow(None));
    if let Some(link) = walked.unmounted.iter().find(|it| it.is_symlink()) {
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
