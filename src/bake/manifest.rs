//! One file for all models.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Outcomes;
use super::guard::Kind;
use super::store::{Change, Store, existing};
use crate::inputs::input::Skipped;
use crate::inputs::paths::{Folders, folder_of};
use crate::record::{Collider, Failure, Record, path_text};
use crate::text;
use crate::write::output::Output;
use crate::write::{csv, header, is_under};

#[derive(Clone)]
pub(crate) struct Manifest {
    pub(super) path: PathBuf,
    format: Format,
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Csv,
    Header,
}

impl Manifest {
    /// In the format that the extension names.
    pub(crate) fn new(path: PathBuf) -> Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json") => Format::Json,
            Some("csv") => Format::Csv,
            Some("h") => Format::Header,
            _ => bail!("a manifest's name must end in .json, .csv or .h"),
        };
        Ok(Self { path, format })
    }

    /// A model that failed keeps the entry that its sidecar, or else this manifest, last had. So do
    /// the models under the `unmounted` links.
    pub(super) fn update(
        &self,
        outcomes: &Outcomes<'_>,
        base: Option<&Path>,
        unmounted: &[PathBuf],
        store: Store<'_>,
    ) -> Result<Option<Change>> {
        let (mut folders, mut models, mut errors) = (Folders::default(), Vec::new(), Vec::new());
        let (mut listed, mut kept) = (HashSet::new(), HashSet::new());
        let (start, from_base) = (base.unwrap_or(folder_of(&self.path)), base.is_some());
        for link in unmounted {
            kept.insert(path_text(&folders.way_from(start, link)?));
        }
        for (task, outcome) in outcomes {
            let way = folders.way_from(start, &task.input.path)?;
            let path = path_text(&way);
            // Folder arguments that overlap give a model two sidecars, but only one entry.
            if !listed.insert(path.clone()) {
                continue;
            }
            let model = match outcome {
                Ok(baked) => baked
                    .as_ref()
                    .map(|baked| task.input.settings.bounds.noted(Collider::clone(&baked.model))),
                Err(cause) if cause.is::<Skipped>() => {
                    kept.insert(path.clone());
                    None
                }
                Err(cause) => {
                    errors.push(Failure::new(&way, cause));
                    // A copy's collider is in the file's own space, which may not be the manifest's.
                    let stored =
                        |(output, path): &(Output, PathBuf)| output.stored(&existing(path)?);
                    let last = task
                        .outputs
                        .iter()
                        .filter(|(output, _)| !output.is_copy())
                        .find_map(stored);
                    kept.extend(last.is_none().then(|| path.clone()));
                    last
                }
            };
            models.extend(model.map(|model| Collider { path, from_base, ..model }));
        }
        self.write(models, errors, &kept, store)
    }

    /// Lists `models` and `errors`, and what it already has for the paths at or under `kept`.
    pub(super) fn write(
        &self,
        mut models: Vec<Collider>,
        errors: Vec<Failure>,
        kept: &HashSet<String>,
        store: Store<'_>,
    ) -> Result<Option<Change>> {
        let old = existing(&self.path);
        let old_bytes =
            old.as_ref().filter(|_| !kept.is_empty()).map(|old| old.load()).transpose()?;
        let old_text = text::decode(old_bytes.as_deref().unwrap_or_default()).0;
        if let (Format::Json, Ok(old)) = (self.format, old_text.parse::<Record>()) {
            models.extend(old.models.into_iter().filter(|model| is_under(&model.path, kept)));
        }
        let record = Record::new(models, errors);
        let bytes = match self.format {
            Format::Json => record.to_string().into_bytes(),
            Format::Csv => csv::update(&record.models, &old_text, kept),
            Format::Header => header::render(&record.models, &self.path, &old_text, kept),
        };
        store.put(&self.path, Kind::Manifest, old, &bytes)
    }
}
