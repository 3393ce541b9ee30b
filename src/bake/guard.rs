//! The one guard of every write and delete. No output may replace a model, a file that an input
//! refers to, or a `bsphere.toml`, directly or through a link.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

use super::atomic;
use super::store::existing;
use crate::inputs::CONFIG_NAME;
use crate::inputs::input::Input;
use crate::inputs::paths::{Folders, as_compared, fold, folder_of, from_bytes};
use crate::load::{Blob, Files, Format, contain_panic, unread_extension};
use crate::record::Record;
use crate::write::output::Output;
use crate::write::{csv, depfile, glb, gltf, header};

/// What is to be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Output(Output),
    Manifest,
    Depfile,
    Preview,
}

impl Kind {
    /// Whether `old` is plainly an earlier file of this kind. Pictures do not show who made them.
    fn wrote(self, old: &Blob, path: &Path, base: Option<&Path>) -> bool {
        let head = || old.peek(0, 1 << 16).unwrap_or_default();
        match self {
            Self::Output(output) => output.stored(old).is_some_and(|stored| {
                // A copy that was moved over its source is now the only one.
                let source =
                    base.filter(|_| stored.from_base).unwrap_or(folder_of(path)).join(stored.path);
                source.canonicalize().ok() != path.canonicalize().ok()
            }),
            Self::Manifest => {
                header::is_ours(&head())
                    || csv::is_ours(&head())
                    || old.load().is_ok_and(|bytes| Record::parse(&bytes).is_ok())
            }
            Self::Depfile => depfile::is_ours(&head()),
            Self::Preview => glb::is_preview(old),
        }
    }
}

pub(crate) struct Guard<'a> {
    inputs: Vec<&'a Input>,
    list_file: Option<&'a PathBuf>,
    base: Option<&'a Path>,
    /// The inputs, their settings and the list, under each of their [`identities`].
    sources: OnceLock<HashMap<PathBuf, PathBuf>>,
    /// The files that the inputs name, by [`identities`] in lower case, each with such an input.
    references: OnceLock<HashMap<String, PathBuf>>,
}

impl<'a> Guard<'a> {
    pub(crate) fn new(
        inputs: impl Iterator<Item = &'a Input>,
        list_file: Option<&'a PathBuf>,
    ) -> Self {
        let (sources, references) = Default::default();
        Self { inputs: inputs.collect(), list_file, base: None, sources, references }
    }

    /// For outputs whose stored paths start from `base`.
    pub(super) fn with_base(self, base: Option<&'a Path>) -> Self {
        Self { base, ..self }
    }

    pub(crate) fn write(&self, path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
        self.admit(path, kind)?;
        atomic::write(path, bytes)
    }

    pub(super) fn remove(&self, path: &Path, kind: Kind) -> Result<()> {
        self.admit(path, kind)?;
        std::fs::remove_file(path).context("cannot remove it")
    }

    /// Fails unless a file of this `kind` may take the place of what is at `path`.
    pub(crate) fn admit(&self, path: &Path, kind: Kind) -> Result<()> {
        let name = path.display();
        let is_config = |path: &Path| {
            path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(CONFIG_NAME))
        };
        ensure!(!is_config(path), "{name} is for settings, and is left alone");
        let Ok(entry) = path.symlink_metadata() else { return Ok(()) };
        let identities = identities(&mut Folders::default(), path);
        if let Some(source) = identities.iter().find_map(|identity| self.sources().get(identity)) {
            bail!("an output would overwrite the source {}", source.display());
        }
        ensure!(
            !identities.iter().any(|path| is_config(path)),
            "{name} is for settings, and is left alone"
        );
        ensure!(!entry.is_dir(), "cannot write {name}: it is a folder");
        let old = existing(path);
        // A device or a pipe would be lost, and so would a file that cannot be looked into.
        ensure!(old.is_some() || !path.exists(), "{name} is no readable file, and is left alone");
        if old.as_ref().is_some_and(|old| kind.wrote(old, path, self.base)) {
            return Ok(());
        }
        let mut folded = identities.iter().map(|identity| fold(&identity.to_string_lossy()));
        if let Some(model) = folded.find_map(|identity| self.references().get(&identity)) {
            bail!(
                "an output would overwrite the source {name}, which {} refers to",
                model.display()
            );
        }
        let is_model =
            match old.as_ref().and_then(|old| Some((old, Format::by_content(old, path)?))) {
                // Any JSON starts as glTF does.
                Some((old, format)) if format.name() == "gltf" => gltf::is_model(old),
                Some(_) => true,
                None => false,
            };
        let is_named_so = |path: &PathBuf| {
            Format::by_extension(path).is_some() || unread_extension(path).is_some()
        };
        let may_be_gltf = matches!(kind, Kind::Output(_) | Kind::Preview) && gltf::has_name(path);
        let what =
            if kind == Kind::Preview { "and no preview" } else { "that bsphere did not write" };
        ensure!(
            !is_model && (may_be_gltf || !identities.iter().any(is_named_so)),
            "{name} is a model {what}, and is left alone"
        );
        // A depfile can have any name, so a glob after a forgotten one can hand it any file.
        let is_foreign = old.is_some_and(|old| old.len() > 0)
            && path.extension().is_none_or(|extension| extension != "d");
        ensure!(kind != Kind::Depfile || !is_foreign, "{name} is no depfile, and is left alone");
        Ok(())
    }

    fn sources(&self) -> &HashMap<PathBuf, PathBuf> {
        self.sources.get_or_init(|| {
            let configs: HashSet<&Path> =
                self.inputs.iter().flat_map(|input| input.config.as_deref()).collect();
            let paths = self.inputs.iter().map(|input| &input.path).chain(self.list_file);
            let (mut folders, mut sources) = (Folders::default(), HashMap::new());
            for path in paths.map(PathBuf::as_path).chain(configs) {
                sources.extend(
                    identities(&mut folders, path)
                        .into_iter()
                        .map(|identity| (identity, path.to_owned())),
                );
            }
            sources
        })
    }

    /// Reads every input again, so it is asked for only when a stranger's file is in the way.
    fn references(&self) -> &HashMap<String, PathBuf> {
        // Not under the cell's lock: reading uses the pool, whose threads may come here meanwhile.
        if let Some(known) = self.references.get() {
            return known;
        }
        let (mut folders, mut all) = (Folders::default(), HashMap::new());
        for input in &self.inputs {
            for file in contain_panic(|| referred_to(input)).unwrap_or_default() {
                // Models from Windows name their textures in any case.
                let identities = identities(&mut folders, &file).into_iter();
                all.extend(
                    identities
                        .map(|identity| (fold(&identity.to_string_lossy()), input.path.clone())),
                );
            }
        }
        self.references.get_or_init(|| all)
    }
}

/// Where `path` is, and if it is a link, where that ends.
fn identities(folders: &mut Folders, path: &Path) -> Vec<PathBuf> {
    let target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
    folders.identity(path).into_iter().chain(target.map(as_compared)).collect()
}

/// Every path at which some reader would look for a file that `input` names.
fn referred_to(input: &Input) -> Result<HashSet<PathBuf>> {
    let settings = &input.settings.load;
    let files = Files::open(&input.path, settings.root.as_deref(), usize::MAX)?;
    let format =
        Format::by_content(files.model(), &input.path).or(Format::by_extension(&input.path));
    let mut paths = HashSet::new();
    for mut name in format.map_or(Ok(Vec::new()), |format| (format.references)(&files))? {
        let decoded = settings.name_encoding.decode(&name).replace('\\', "/");
        name.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
        for name in [from_bytes(&name), decoded.into()] {
            // A path from the artist's machine is looked for beside the model.
            paths.extend(name.file_name().map(|bare| input.path.with_file_name(bare)));
            paths.insert(input.path.with_file_name("").join(name));
        }
    }
    Ok(paths)
}
