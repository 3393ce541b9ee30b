//! Finds objects by name or GUID, in any case.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::objects::{Label, Object, Objects};
use crate::load::text::quote;

/// Names are not unique: the first to bear one has it.
pub(super) struct Names<T = Option<Object>>(HashMap<Vec<u8>, T>);

/// The ways to look a label up, the surest first.
fn keys(label: &Label) -> [Vec<u8>; 3] {
    [label.guid.to_ascii_lowercase(), label.name.clone(), label.name.to_ascii_lowercase()]
}

impl<T: Copy> Names<T> {
    pub(super) fn new<'a>(all: impl Iterator<Item = (&'a Label, T)> + Clone) -> Self {
        let mut names = HashMap::new();
        for spelling in 0..3 {
            for (label, item) in all.clone() {
                names.entry(std::mem::take(&mut keys(label)[spelling])).or_insert(item);
            }
        }
        names.remove(&[][..]);
        Self(names)
    }

    pub(super) fn find(&self, label: &Label) -> Option<T> {
        keys(label).iter().find_map(|key| self.0.get(key).copied())
    }
}

impl Names {
    /// Every object. A mesh wins over the frame that is named after it.
    pub(super) fn of_all(objects: &Objects) -> Self {
        let meshes =
            objects.meshes.iter().enumerate().map(|(i, m)| (&m.label, Some(Object::Mesh(i))));
        let frames =
            objects.frames.iter().enumerate().map(|(i, f)| (&f.label, Some(Object::Frame(i))));
        Self::new(meshes.chain(frames).chain(objects.others.iter().map(|label| (label, None))))
    }

    /// What a frame places by referring to `label`; `None` for an object such as a material.
    pub(super) fn resolve(&self, label: &Label) -> Result<Option<Object>> {
        self.find(label).with_context(|| {
            format!("a frame refers to {}, which is not in the file", quote(&label.name))
        })
    }
}
