//! Gives each file its settings: flags, over rules, over the defaults of its `bsphere.toml`.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::config::{CONFIG_NAME, Config};
use super::input::Input;
use super::options::Options;
use super::paths::{Folders, fold, folder_of, normalized, real};
use super::settings::Settings;
use crate::fit::Method;
use crate::load::{Files, Format, unread_extension};
use crate::record::{Warning, WarningKind};

/// Which `bsphere.toml` applies to a model.
#[derive(Clone, Copy)]
pub(crate) enum ConfigChoice<'a> {
    Nearest,
    Named(&'a Path),
    None,
}

pub(crate) struct Rules<'a> {
    flags: Options,
    methods: &'a [Method],
    pub(super) root: Option<&'a Path>,
    /// The file that `--config` named.
    named: Option<Rc<Loaded>>,
    searches: bool,
    /// What governs each folder, both as it was given and from the root.
    nearest: HashMap<OsString, Option<Rc<Loaded>>>,
    resolved: HashMap<Matches, Arc<Settings>>,
    folders: Folders,
    /// How many files a walk passed over, of each model format that is not read.
    pub(super) unread: BTreeMap<&'static str, usize>,
    warnings: Vec<Warning>,
}

/// A config, and the rules in it that matched a file.
type Matches = (Option<Arc<Path>>, Vec<usize>);

struct Loaded {
    path: Arc<Path>,
    config: Config,
    /// For each rule, whether a file has matched it.
    is_used: Vec<Cell<bool>>,
}

impl Loaded {
    fn read(path: &Path, root: Option<&Path>) -> Result<Rc<Self>> {
        let read = || Config::parse(&Files::open(path, root, usize::MAX)?.model().load()?);
        let config = read().with_context(|| path.display().to_string())?;
        let is_used = vec![Cell::new(false); config.rules.len()];
        Ok(Rc::new(Self { path: path.into(), config, is_used }))
    }
}

impl<'a> Rules<'a> {
    /// `methods` apply where nothing names any.
    pub(crate) fn new(
        flags: Options,
        methods: &'a [Method],
        config: ConfigChoice<'_>,
        root: Option<&'a Path>,
    ) -> Result<Self> {
        let (named, searches) = match config {
            ConfigChoice::Named(path) => (Some(Loaded::read(path, None)?), false),
            other => (None, matches!(other, ConfigChoice::Nearest)),
        };
        let (nearest, resolved, folders, unread, warnings) = Default::default();
        Ok(Self {
            flags,
            methods,
            root,
            named,
            searches,
            nearest,
            resolved,
            folders,
            unread,
            warnings,
        })
    }

    /// The file at `path` as an input. One that a walk of `folder` found is left out if it is
    /// excluded, or has no model's extension and no rule with a raw layout.
    pub(super) fn apply(
        &mut self,
        path: PathBuf,
        folder: Option<&Arc<Path>>,
    ) -> Result<Option<Input>> {
        let loaded =
            if self.searches { self.nearest(folder_of(&path))? } else { self.named.clone() };
        let (mut matched, mut is_raw, mut is_excluded) = (Vec::new(), false, false);
        if let Some(Loaded { path: file, config, is_used }) = loaded.as_deref() {
            let relative = self.folders.relative_to_file(file, &path)?;
            for (index, rule) in config.rules.iter().enumerate() {
                if rule.matches(&relative) {
                    matched.push(index);
                    is_used[index].set(true);
                    is_raw |= rule.options.stride.or(rule.options.fvf).is_some();
                }
            }
            is_excluded = config.exclude.is_match(&relative);
        }
        let format = Format::by_extension(&path);
        // Whether the file is here only because a walk saw its extension.
        let is_by_name = folder.is_some() && !is_raw;
        if folder.is_some() && is_excluded {
            return Ok(None);
        } else if is_by_name && format.is_none() {
            unread_extension(&path).inspect(|name| *self.unread.entry(name).or_default() += 1);
            return Ok(None);
        }
        let key = (loaded.as_ref().map(|loaded| Arc::clone(&loaded.path)), matched);
        if !self.resolved.contains_key(&key) {
            let from_file = loaded.map(|loaded| {
                let rules = key.1.iter().map(|rule| &loaded.config.rules[*rule].options);
                rules.fold(loaded.config.defaults.clone(), |so_far, rule| rule.over(so_far))
            });
            let settings =
                self.flags.over(from_file.unwrap_or_default()).resolve(self.methods, self.root);
            let settings =
                settings.with_context(|| format!("the settings for {}", path.display()))?;
            self.resolved.insert(key.clone(), Arc::new(settings));
        }
        let settings = Arc::clone(&self.resolved[&key]);
        if let (Some(format), Some(chosen)) = (format.filter(|_| is_by_name), &settings.formats)
            && !chosen.contains(&format.name())
        {
            return Ok(None);
        }
        Ok(Some(Input { path, folder: folder.cloned(), settings, config: key.0 }))
    }

    /// What is doubtful about the settings, once every file under the `walked` folders has been seen.
    pub(super) fn warnings(&self, walked: &[Arc<Path>]) -> Result<Vec<Warning>> {
        let key =
            |path: &Path| normalized(path).map(|path| PathBuf::from(fold(&path.to_string_lossy())));
        let walked = walked.iter().map(|folder| key(folder)).collect::<Result<Vec<_>, _>>()?;
        let all = self.nearest.values().flatten().chain(&self.named);
        let all: BTreeMap<_, _> = all.map(|loaded| (&loaded.path, loaded)).collect();
        let mut warnings = self.warnings.clone();
        for Loaded { path, config, is_used } in all.into_values().map(Rc::as_ref) {
            let was_walked = |below: &PathBuf| {
                let folder = key(&folder_of(path).join(below));
                folder.is_ok_and(|folder| walked.iter().any(|walked| folder.starts_with(walked)))
            };
            for (rule, is_used) in config.rules.iter().zip(is_used) {
                if !is_used.get() && rule.glob.folders.iter().all(was_walked) {
                    let (path, place) = (path.display(), &rule.place);
                    warnings.push(
                        WarningKind::UnusedRule
                            .because(format!("{path}: {place}: this rule matched nothing")),
                    );
                }
            }
        }
        Ok(warnings)
    }

    /// The nearest `bsphere.toml` in or above `folder`, but not above the root.
    fn nearest(&mut self, folder: &Path) -> Result<Option<Rc<Loaded>>> {
        if let Some(known) = self.nearest.get(folder.as_os_str()) {
            return Ok(known.clone());
        }
        let absolute = normalized(folder)?;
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
            if file.is_symlink() {
                let cause = "the link leads to no file, so its settings are not applied";
                self.warnings
                    .push(WarningKind::Unmounted.because(format!("{}: {cause}", file.display())));
            }
            absolute.parent().map_or(Ok(None), |parent| self.nearest(parent))?
        };
        self.nearest.insert(folder.into(), found.clone());
        Ok(found)
    }
}
