//! A `bsphere.toml` together with the files that it extends.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, ensure};

use super::config::{Config, WrittenPath};
use super::paths::{as_compared, folder_of, follow_links, normalized, real, resolve};
use crate::load::Files;
use crate::write::output::Output;

/// One file of a chain.
pub(super) struct ConfigFile {
    pub(super) path: PathBuf,
    pub(super) config: Config,
    /// For each rule, whether a model has matched it.
    pub(super) is_used: Vec<AtomicBool>,
}

/// The files read so far, by absolute path. Several chains may share one.
pub(super) type ConfigCache = BTreeMap<PathBuf, Arc<ConfigFile>>;

/// The files that govern a model, and where the nearest that says so sends its outputs.
pub(crate) struct Chain {
    /// The base first, and the nearest file last.
    pub(super) files: Vec<Arc<ConfigFile>>,
    pub(crate) emit: Option<Vec<Output>>,
    pub(crate) out_dir: Option<Destination>,
    pub(crate) manifests: Vec<Destination>,
}

/// The value of `out-dir`, or one of `manifest`.
pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    /// The same for every spelling of the path.
    pub(crate) identity: PathBuf,
    /// The folder of the file that has the key.
    pub(crate) home: PathBuf,
    /// Such as `art/bsphere.toml: line 3`.
    pub(crate) place: String,
    /// The real `--root`, if that file lies in it and so is not trusted.
    root: Option<PathBuf>,
}

impl Destination {
    fn new(file: &ConfigFile, written: &WrittenPath, root: Option<&Path>) -> Result<Self> {
        let home = folder_of(&file.path).to_owned();
        let path = resolve(&home, &written.path)?;
        Ok(Self {
            identity: as_compared(real(&follow_links(&path))?),
            path,
            home,
            place: format!("{}: {}", file.path.display(), written.place),
            root: root_around(&file.path, root)?,
        })
    }

    /// Fails if a write to `output` would leave the root that holds the file with this key.
    pub(crate) fn confine(&self, output: &Path) -> Result<()> {
        if let Some(root) = &self.root {
            let is_inside = real(&follow_links(output))?.starts_with(root);
            ensure!(is_inside, "{}: {} lies outside the root folder", self.place, output.display());
        }
        Ok(())
    }
}

impl Chain {
    /// Reads `path` and what it extends. A file that the user named may itself lie outside `root`.
    pub(super) fn read(
        path: &Path,
        is_named: bool,
        root: Option<&Path>,
        cache: &mut ConfigCache,
    ) -> Result<Arc<Self>> {
        let nearest = read_file(path, root.filter(|_| !is_named), cache);
        let mut files = vec![nearest.with_context(|| path.display().to_string())?];
        let mut seen = HashSet::from([real(path)?]);
        while let Some(file) = files.last()
            && let Some(extend) = &file.config.extend
        {
            let base = resolve(folder_of(&file.path), &extend.path)?;
            let mut read = || {
                ensure!(seen.insert(real(&base)?), "the files extend each other in a cycle");
                read_file(&base, root_around(&file.path, root)?.as_deref(), cache)
            };
            let read = read().with_context(|| {
                format!(
                    "{}: {}: cannot extend {}",
                    file.path.display(),
                    extend.place,
                    base.display()
                )
            })?;
            files.push(read);
        }
        let emit = files.iter().find_map(|file| file.config.emit.clone());
        let out_dir = files
            .iter()
            .find_map(|file| Some(Destination::new(file, file.config.out_dir.as_ref()?, root)))
            .transpose()?;
        let manifests = files.iter().find_map(|file| {
            let written = file.config.manifests.as_ref()?;
            Some(
                written
                    .iter()
                    .map(|path| Destination::new(file, path, root))
                    .collect::<Result<_>>(),
            )
        });
        let manifests = manifests.transpose()?.unwrap_or_default();
        files.reverse();
        Ok(Arc::new(Self { files, emit, out_dir, manifests }))
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.path)
    }

    /// The file that was found or named.
    pub(crate) fn nearest(&self) -> &Path {
        self.paths().last().expect("a chain starts with a file")
    }
}

fn read_file(path: &Path, root: Option<&Path>, cache: &mut ConfigCache) -> Result<Arc<ConfigFile>> {
    let key = normalized(path)?;
    if let Some(known) = cache.get(&key) {
        return Ok(Arc::clone(known));
    }
    let config = Config::parse(&Files::open(path, root, usize::MAX)?.model().load()?)?;
    let is_used = config.rules.iter().map(|_| AtomicBool::new(false)).collect();
    let file = Arc::new(ConfigFile { path: path.into(), config, is_used });
    cache.insert(key, Arc::clone(&file));
    Ok(file)
}

/// The real `root`, if `file` lies in it.
fn root_around(file: &Path, root: Option<&Path>) -> Result<Option<PathBuf>> {
    let Some(root) = root.map(real).transpose()? else { return Ok(None) };
    Ok(real(folder_of(file))?.starts_with(&root).then_some(root))
}
