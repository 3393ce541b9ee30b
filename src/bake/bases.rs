//! Where the model of a stored collider is.
//!
//! A record baked with `--base` does not say which base that was, so that its bytes are the same
//! everywhere. Each base therefore keeps a list of its models in the output folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::inputs::PRIVATE;
use crate::inputs::paths::{folder_of, from_bytes, real};
use crate::load::Blob;
use crate::record::{Collider, json, path_text};

#[derive(Serialize, Deserialize)]
struct List {
    /// The base, below the nearest folder that also holds the outputs.
    base: String,
    models: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Bases<'a> {
    base: Option<&'a Path>,
    /// Without links.
    out_dir: Option<PathBuf>,
    /// This run's [`List::base`].
    own: Option<String>,
    lists: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> Bases<'a> {
    pub(super) fn read(base: Option<&'a Path>, out_dir: Option<&Path>) -> Result<Self> {
        let Some(out_dir) = out_dir.map(real).transpose()? else {
            return Ok(Self { base, ..Self::default() });
        };
        let own = base.map(real).transpose()?.map(|base| {
            let below = out_dir.ancestors().find_map(|above| base.strip_prefix(above).ok());
            path_text(below.unwrap_or(&base))
        });
        let entries = out_dir.read_dir().into_iter().flatten().flatten();
        let lists = entries
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix().as_bytes()))
            .filter_map(|entry| Blob::read_if_present(&entry.path())?.load().ok())
            .filter_map(|bytes| serde_json::from_slice::<List>(&bytes).ok());
        let lists = lists.map(|list| (list.base, list.models)).collect();
        Ok(Self { base, out_dir: Some(out_dir), own, lists })
    }

    /// The folder from which this run can tell that the path `stored` in `file` starts.
    pub(super) fn start<'f>(&'f self, file: &'f Path, stored: &Collider) -> Option<&'f Path> {
        if !stored.from_base {
            return Some(folder_of(file));
        }
        let is_listed = |own| self.lists.get(own).is_some_and(|all| all.contains(&stored.path));
        self.base.filter(|_| self.own.as_ref().is_none_or(is_listed))
    }

    /// Every place at which the model of the collider `stored` in `file` may be. `near` is a model
    /// that it might be.
    pub(super) fn sources(
        &self,
        file: &Path,
        stored: &Collider,
        near: Option<&Path>,
    ) -> Vec<PathBuf> {
        let mut starts: Vec<PathBuf> =
            self.start(file, stored).map(Into::into).into_iter().collect();
        if stored.from_base {
            for (base, _) in self.lists.iter().filter(|(_, all)| all.contains(&stored.path)) {
                let above = self.out_dir.iter().flat_map(|out_dir| out_dir.ancestors());
                starts.extend(above.flat_map(|above| spellings(base).map(|base| above.join(base))));
            }
        }
        if starts.is_empty() {
            starts.extend(self.base.map(Into::into));
            for place in near.into_iter().chain([file]).flat_map(std::path::absolute) {
                starts.extend(place.ancestors().skip(1).map(Into::into));
            }
        }
        let source = |start: &PathBuf| spellings(&stored.path).map(|path| start.join(path));
        starts.iter().flat_map(source).collect()
    }

    /// The file and contents of this base's list, once it has the `baked` and lacks the `pruned`.
    pub(super) fn updated<'p>(
        &self,
        baked: impl Iterator<Item = &'p str>,
        pruned: impl Iterator<Item = &'p str>,
    ) -> Option<(PathBuf, String)> {
        let base = self.own.clone()?;
        let mut models = self.lists.get(&base).cloned().unwrap_or_default();
        pruned.for_each(|path| _ = models.remove(path));
        models.extend(baked.map(str::to_owned));
        let name = format!("{}{:016x}", prefix(), xxh3_64(base.as_bytes()));
        Some((self.out_dir.as_ref()?.join(name), json::render(&List { base, models })))
    }
}

fn prefix() -> String {
    format!("{PRIVATE}base-")
}

/// A `%XX` in a stored path is a byte that is not UTF-8, or else just those three characters.
pub(super) fn spellings(stored: &str) -> [PathBuf; 2] {
    [stored.into(), from_bytes(&percent_decode_str(stored).collect::<Vec<u8>>())]
}
