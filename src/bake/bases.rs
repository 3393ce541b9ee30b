//! Where the model of a stored collider is.
//!
//! A record baked with `--base` does not say which base that was, so that its bytes are the same
//! everywhere. Each base therefore keeps a list of its models in the output folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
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

/// The lists in each output folder of a run.
pub(super) struct Bases<'a> {
    /// For outputs in no output folder, and then for each real folder.
    lists: Vec<BaseLists<'a>>,
    /// For each spelling of an output folder, its index there.
    indices: HashMap<PathBuf, usize>,
}

impl Default for Bases<'_> {
    fn default() -> Self {
        Self { lists: vec![BaseLists::default()], indices: HashMap::new() }
    }
}

impl<'a> Bases<'a> {
    pub(super) fn read(base: Option<&'a Path>, out_dirs: &[PathBuf]) -> Result<Self> {
        let (mut lists, mut indices) = (vec![BaseLists::read(base, None)?], HashMap::new());
        let mut by_real_path = HashMap::new();
        for out_dir in out_dirs {
            let index = *by_real_path.entry(real(out_dir)?).or_insert(lists.len());
            if index == lists.len() {
                lists.push(BaseLists::read(base, Some(out_dir))?);
            }
            indices.insert(out_dir.clone(), index);
        }
        Ok(Self { lists, indices })
    }

    pub(super) fn of(&self, out_dir: Option<&Path>) -> &BaseLists<'a> {
        &self.lists[out_dir.map_or(0, |out_dir| self.indices[out_dir])]
    }

    /// Those of the innermost output folder that the path `output` starts with.
    pub(super) fn around(&self, output: &Path) -> &BaseLists<'a> {
        self.of(output.ancestors().find(|above| self.indices.contains_key(*above)))
    }

    /// The new list of each folder in which a model was `baked` or `pruned`. Both are pairs
    /// of an output folder and a stored path.
    pub(super) fn updated<'p>(
        &self,
        baked: impl Iterator<Item = (&'p Path, &'p str)>,
        pruned: impl Iterator<Item = (&'p Path, &'p str)>,
    ) -> Vec<(PathBuf, String)> {
        let mut changes = vec![(Vec::new(), Vec::new()); self.lists.len()];
        baked.for_each(|(out_dir, path)| changes[self.indices[out_dir]].0.push(path));
        pruned.for_each(|(out_dir, path)| changes[self.indices[out_dir]].1.push(path));
        let changed = self
            .lists
            .iter()
            .zip(changes)
            .filter(|(_, (baked, pruned))| baked.len() + pruned.len() > 0);
        changed.filter_map(|(lists, (baked, pruned))| lists.updated(&baked, &pruned)).collect()
    }
}

/// The lists in one output folder.
#[derive(Default)]
pub(super) struct BaseLists<'a> {
    base: Option<&'a Path>,
    /// Without links.
    out_dir: Option<PathBuf>,
    /// This run's [`List::base`].
    own: Option<String>,
    lists: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> BaseLists<'a> {
    fn read(base: Option<&'a Path>, out_dir: Option<&Path>) -> Result<Self> {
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

    /// The folder that the path `stored` in `file` is relative to; `None` if another base baked it.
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
    fn updated(&self, baked: &[&str], pruned: &[&str]) -> Option<(PathBuf, String)> {
        let base = self.own.clone()?;
        let mut models = self.lists.get(&base).cloned().unwrap_or_default();
        pruned.iter().for_each(|path| _ = models.remove(*path));
        models.extend(baked.iter().map(|path| (*path).to_owned()));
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
