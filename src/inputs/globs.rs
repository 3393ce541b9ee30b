//! Patterns for paths, which ignore case and how accents are composed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::paths::fold;

/// As in `.gitignore`, a pattern without a slash matches at any depth, and one that matches a folder
/// matches all that is in it.
#[derive(Default)]
pub(super) struct Globs {
    set: GlobSet,
    /// For each pattern, the folder outside which it matches nothing.
    pub(super) folders: Vec<PathBuf>,
}

impl Globs {
    pub(super) fn new(patterns: &[String]) -> Result<Self> {
        let (mut set, mut folders) = (GlobSetBuilder::new(), Vec::new());
        for pattern in patterns {
            let pattern = fold(pattern).replace('\\', "/");
            let pattern = pattern.trim_end_matches('/');
            let depth = if pattern.contains('/') { "" } else { "**/" };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            for inside in ["", "/**"] {
                let glob = format!("{depth}{pattern}{inside}");
                set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
            let plain = pattern.split('/').take_while(|name| !name.contains(['*', '?', '[', '{']));
            folders.push(plain.filter(|_| depth.is_empty()).collect());
        }
        Ok(Self { set: set.build()?, folders })
    }

    pub(super) fn is_match(&self, path: &Path) -> bool {
        !self.set.is_empty() && self.set.is_match(fold(&path.to_string_lossy()))
    }
}
