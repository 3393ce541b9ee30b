//! Finds objects by name or GUID, in any case.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};

use super::objects::{Label, Object, Objects};
use crate::load::text::quote;
use crate::record::{Warning, WarningKind};

/// Names are not unique: a name refers to the first object that has it.
pub(super) struct Names<T = Option<Object>>(HashMap<Vec<u8>, T>);

/// The keys under which to look a label up, the most specific first.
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

/// The frames that bones and animations name.
pub(super) struct FrameLookup {
    frames: Names<usize>,
    /// For each frame, the nodes at which it appears.
    pub(super) nodes: Vec<Vec<usize>>,
    /// The names that were asked for and that no frame has.
    lost: BTreeSet<String>,
}

impl FrameLookup {
    pub(super) fn new(objects: &Objects) -> Self {
        let frames = objects.frames.iter().enumerate().map(|(index, frame)| (&frame.label, index));
        let nodes = vec![Vec::new(); objects.frames.len()];
        Self { frames: Names::new(frames), nodes, lost: BTreeSet::new() }
    }

    pub(super) fn has(&self, label: &Label) -> bool {
        self.frames.find(label).is_some()
    }

    /// The node at which the frame so labelled first appears.
    pub(super) fn node(&self, label: &Label) -> Option<usize> {
        self.nodes[self.frames.find(label)?].first().copied()
    }

    /// A label that names none is remembered for [`FrameLookup::warning`].
    pub(super) fn frame(&mut self, label: &Label) -> Option<usize> {
        let frame = self.frames.find(label);
        self.lost.extend(frame.is_none().then(|| quote(&label.name)));
        frame
    }

    pub(super) fn warning(&self) -> Option<Warning> {
        let (name, count) = (self.lost.first()?, self.lost.len());
        let message = format!(
            "bones and animations that name no frame move nothing: {count} of them, such as {name}"
        );
        Some(WarningKind::MissingFrame.because(message))
    }
}
