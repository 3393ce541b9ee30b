//! Gives each file its settings: flags, over rules, over the defaults of its `bsphere.toml`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::config::{CONFIG_NAME, Config};
use super::input::Input;
use super::paths::{Folders, folder_of, real, spelt_out};
use super::settings::{Overrides, Settings};
use crate::fit::Method;
use crate::load::{Files, Format};

pub(crate) struct Rules<'a> {
    flags: Overrides,
    methods: &'a [Method],
    pub(super) root: Option<&'a Path>,
    /// The file that `--config` named.
    named: Option<Rc<Loaded>>,
    /// What governs each folder, both as it was given and from the root.
    nearest: HashMap<OsString, Option<Rc<Loaded>>>,
    resolved: HashMap<Matches, Arc<Settings>>,
    folders: Folders,
}

/// A config, and the rules in it that matched a file.
type Matches = (Option<Arc<Path>>, Vec<usize>);

struct Loaded {
    path: Arc<Path>,
    config: Config,
}

impl Loaded {
    fn read(path: &Path, root: Option<&Path>) -> Result<Rc<Self>> {
        let read = || Config::parse(&Files::open(path, root, usize::MAX)?.model().load()?);
        let config = read().with_context(|| path.display().to_string())?;
        Ok(Rc::new(Self { path: path.into(), config }))
    }
}

impl<'a> Rules<'a> {
    /// `methods` apply where nothing names any.
    pub(crate) fn new(
        flags: Overrides,
        methods: &'a [Method],
        config: Option<&Path>,
        root: Option<&'a Path>,
    ) -> Result<Self> {
        let named = config.map(|path| Loaded::read(path, None)).transpose()?;
        let (nearest, resolved, folders) = Default::default();
        Ok(Self { flags, methods, root, named, nearest, resolved, folders })
    }

    /// The file at `path` as an input. One that a walk of `folder` found is left out if it is
    /// excluded, or has no model's extension and no rule with a raw layout.
    pub(super) fn apply(
        &mut self,
        path: PathBuf,
        folder: Option<&Arc<Path>>,
    ) -> Result<Option<Input>> {
        let loaded = match &self.named {
            Some(named) => Some(Rc::clone(named)),
            None => self.nearest(folder_of(&path))?,
        };
        let mut is_wanted = Format::by_extension(&path).is_some();
        let mut matched = Vec::new();
        if let Some(Loaded { path: file, config }) = loaded.as_deref() {
            let relative = self.folders.way(file, &path)?;
            matched.extend(
                (0..config.rules.len()).filter(|rule| config.rules[*rule].matches(&relative)),
            );
            is_wanted |= matched.iter().any(|rule| config.rules[*rule].settings.stride.is_some());
            is_wanted &= !config.exclude.is_match(&relative);
        }
        if folder.is_some() && !is_wanted {
            return Ok(None);
        }
        let key = (loaded.as_ref().map(|loaded| Arc::clone(&loaded.path)), matched);
        if !self.resolved.contains_key(&key) {
            let from_file = loaded.map(|loaded| {
                let rules = key.1.iter().map(|rule| &loaded.config.rules[*rule].settings);
                rules.fold(loaded.config.defaults.clone(), |so_far, rule| rule.over(so_far))
            });
            let settings =
                self.flags.over(from_file.unwrap_or_default()).resolve(self.methods, self.root);
            let settings =
                settings.with_context(|| format!("the settings for {}", path.display()))?;
            self.resolved.insert(key.clone(), Arc::new(settings));
        }
        let settings = Arc::clone(&self.resolved[&key]);
        Ok(Some(Input { path, folder: folder.cloned(), settings, config: key.0 }))
    }

    /// The nearest `bsphere.toml` in or above `folder`, but not above the root.
    fn nearest(&mut self, folder: &Path) -> Result<Option<Rc<Loaded>>> {
        if let Some(known) = self.nearest.get(folder.as_os_str()) {
            return Ok(known.clone());
        }
        let absolute = spelt_out(folder)?;
        let file = absolute.join(CONFIG_NAME);
        let found = if absolute.as_os_str() != folder.as_os_str() {
            self.nearest(&absolute)?
        } else if let Some(root) = self.root
            && !real(folder)?.starts_with(real(root)?)
        {
            None
        } else if file.is_file() {
            // Named from the working folder, for messages and depfiles.
            let relative = pathdiff::diff_paths(&file, std::env::current_dir()?);
            Some(Loaded::read(&relative.unwrap_or(file), self.root)?)
        } else {
            absolute.parent().map_or(Ok(None), |parent| self.nearest(parent))?
        };
        self.nearest.insert(folder.into(), found.clone());
        Ok(found)
    }
}
