//! One file for all models.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Outcomes;
use super::members::Others;
use super::ownership::FileKind;
use super::plan::Target;
use super::store::{Change, Mode, Store};
use crate::inputs::input::Skipped;
use crate::inputs::paths::{Folders, folder_of, follow_links};
use crate::load::Blob;
use crate::record::{Collider, Failure, Record, path_text};
use crate::text;
use crate::write::{csv, header, is_under};

#[derive(Clone)]
pub(crate) struct Manifest {
    pub(super) path: PathBuf,
    pub(super) format: ManifestFormat,
}

#[derive(Clone, Copy)]
pub(super) enum ManifestFormat {
    Json,
    Csv,
    Header,
}

/// What to carry over from the manifest as it is, by the paths that it spells.
#[derive(Default)]
pub(super) struct Kept {
    /// The models at or under these paths.
    entries: HashSet<String>,
    errors: HashSet<String>,
}

impl Manifest {
    /// In the format that the extension names.
    pub(crate) fn new(path: PathBuf) -> Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json") => ManifestFormat::Json,
            Some("csv") => ManifestFormat::Csv,
            Some("h") => ManifestFormat::Header,
            _ => bail!("a manifest's name must end in .json, .csv or .h"),
        };
        Ok(Self { path, format })
    }

    /// The folder from which its paths start.
    pub(super) fn start(&self, base: Option<&Path>) -> PathBuf {
        base.map_or_else(|| folder_of(&follow_links(&self.path)).to_owned(), Path::to_owned)
    }

    /// A model that failed keeps the entry that its sidecar, or else this manifest, last had. So do
    /// the models under the `unmounted` links, and the `others` that are not current.
    pub(super) fn update(
        &self,
        outcomes: &Outcomes<'_>,
        others: &Others,
        base: Option<&Path>,
        unmounted: &[PathBuf],
        store: Store<'_>,
    ) -> Result<Option<Change>> {
        let (mut folders, mut models, mut errors) = (Folders::default(), Vec::new(), Vec::new());
        let (mut listed, mut kept) = (HashSet::new(), HashSet::new());
        let (start, from_base) = (&self.start(base), base.is_some());
        for link in unmounted {
            kept.insert(path_text(&folders.relative_path(start, link)?));
        }
        for (task, outcome) in outcomes {
            let relative = folders.relative_path(start, &task.input.path)?;
            let path = path_text(&relative);
            // Folder arguments that overlap give a model two sidecars, but only one entry.
            if !listed.insert(path.clone()) {
                continue;
            }
            let model = match outcome {
                Ok(baked) => baked.as_ref().map(|baked| baked.model.clone()),
                Err(cause) if cause.is::<Skipped>() => {
                    kept.insert(path.clone());
                    None
                }
                Err(cause) => {
                    errors.push(Failure::new(&relative, cause));
                    // A copy's collider is in the file's own space, which may not be the manifest's.
                    let stored = |target: &Target| {
                        target.output.stored(&Blob::read_if_present(&target.path)?)
                    };
                    let mut own = task.targets.iter().filter(|target| !target.output.is_copy());
                    let last = own.find_map(stored);
                    kept.extend(last.is_none().then(|| path.clone()));
                    last
                }
            };
            models.extend(model.map(|model| Collider { path, from_base, ..model }));
        }
        let mut kept = Kept { entries: kept, errors: HashSet::new() };
        for (model, record) in others.records() {
            let path = path_text(&folders.relative_path(start, model)?);
            if let Some(record) = record {
                models.push(Collider { path, from_base, ..record });
            } else {
                kept.entries.insert(path.clone());
                kept.errors.insert(path);
            }
        }
        self.write(models, errors, &kept, store)
    }

    /// Lists `models` and `errors`, and what it already has for the `kept` paths.
    pub(super) fn write(
        &self,
        mut models: Vec<Collider>,
        mut errors: Vec<Failure>,
        Kept { entries: kept, errors: kept_errors }: &Kept,
        store: Store<'_>,
    ) -> Result<Option<Change>> {
        let is_checked = store.mode == Mode::Check;
        let old = Blob::read_if_present(&self.path).filter(|_| is_checked || !kept.is_empty());
        let old_bytes = old.map(|old| old.load()).transpose()?;
        let old_text = text::decode(old_bytes.as_deref().unwrap_or_default()).0;
        if let (ManifestFormat::Json, Ok(old)) = (self.format, old_text.parse::<Record>()) {
            // A check passes if only the hash differs.
            let hashes: HashMap<_, _> =
                old.models.iter().map(|it| (&it.path, &it.source_hash)).collect();
            for model in models.iter_mut().filter(|_| is_checked) {
                hashes.get(&model.path).inspect(|hash| model.source_hash.clone_from(hash));
            }
            models.extend(old.models.into_iter().filter(|model| is_under(&model.path, kept)));
            errors.extend(old.errors.into_iter().filter(|error| kept_errors.contains(&error.path)));
        }
        let record = Record::new(models, errors);
        let bytes = match self.format {
            ManifestFormat::Json => record.to_string().into_bytes(),
            ManifestFormat::Csv => csv::update(&record.models, &old_text, kept),
            ManifestFormat::Header => header::render(&record.models, &self.path, &old_text, kept),
        };
        store.put(&self.path, FileKind::Manifest, bytes)
    }
}
