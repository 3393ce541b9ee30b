//! Keeps a walk from taking what `out-dir` and `manifest` made an earlier bake write.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::chain::Chain;
use super::input::Input;
use super::paths::{Folders, as_compared, real};
use crate::load::Format;

/// `inputs` without the manifests and glTF copies of `chains`. A copy stays if it was named, or its
/// output folder was, but then goes in no manifest of theirs.
pub(super) fn remove(inputs: Vec<Input>, chains: &[Arc<Chain>]) -> Result<Vec<Input>> {
    let manifests = chains.iter().flat_map(|chain| &chain.manifests);
    let manifests: HashSet<&Path> = manifests.map(|manifest| &*manifest.identity).collect();
    let mut out_dirs = HashSet::new();
    for out_dir in chains.iter().flat_map(|chain| &chain.out_dir) {
        // An output folder that also holds the models says nothing about a file in it.
        if !as_compared(real(&out_dir.home)?).starts_with(&out_dir.identity) {
            out_dirs.insert(&*out_dir.identity);
        }
    }
    if manifests.is_empty() && out_dirs.is_empty() {
        return Ok(inputs);
    }
    let (mut folders, mut models) = (Folders::default(), Vec::new());
    for mut input in inputs {
        let identity = folders.identity(&input.path)?;
        let mut is_skipped = input.folder.is_some()
            && Format::by_extension(&input.path).is_none()
            && manifests.contains(&*identity);
        if let Some(out_dir) = identity.ancestors().find(|above| out_dirs.contains(above))
            && input.is_copy()
        {
            input.is_listed = false;
            if let Some(folder) = &input.folder {
                is_skipped = !as_compared(real(folder)?).starts_with(out_dir);
            }
        }
        if !is_skipped {
            models.push(input);
        }
    }
    Ok(models)
}
