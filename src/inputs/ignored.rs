//! Finds the globs of `--ignore` and `body-name` that match nothing in a whole run.

use std::collections::BTreeMap;
use std::sync::Mutex;

/// Of the globs in one set of settings, those that no model has matched so far.
#[derive(Default)]
pub(crate) struct Unmatched(Mutex<Option<Vec<String>>>);

impl Unmatched {
    /// Notes the globs that one more model has left `unmatched`.
    pub(crate) fn note(&self, unmatched: &[String]) {
        let mut so_far = self.0.lock().expect("nothing panics under it");
        so_far.get_or_insert_with(|| unmatched.to_vec()).retain(|glob| unmatched.contains(glob));
    }
}

/// The globs that matched nothing in a run, from each model's globs and what its settings have noted.
pub(crate) fn unused<'a>(
    all: impl Iterator<Item = (Vec<String>, &'a Unmatched)>,
) -> impl Iterator<Item = String> {
    let mut is_unused: BTreeMap<String, bool> = BTreeMap::new();
    for (globs, unmatched) in all.filter(|(globs, _)| !globs.is_empty()) {
        if let Some(unmatched) = &*unmatched.0.lock().expect("nothing panics under it") {
            for glob in globs {
                let is_unmatched = unmatched.contains(&glob);
                *is_unused.entry(glob).or_insert(true) &= is_unmatched;
            }
        }
    }
    is_unused.into_iter().filter(|(_, is_unused)| *is_unused).map(|(glob, _)| glob)
}
