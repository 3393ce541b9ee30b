//! A collider as a flat list of what it has spheres for.

use crate::record::{Collider, Fit};
use crate::shape::{Aabb, Cover};

/// A model, one of its parts, clips or joints, the core of a joint, or its envelope.
pub(crate) struct Row<'a> {
    /// `model`, `part`, `clip`, `envelope`, `joint` or `core`.
    pub(crate) kind: &'static str,
    pub(crate) index: Option<usize>,
    pub(crate) name: Option<&'a str>,
    pub(crate) vertices: Option<usize>,
    pub(crate) aabb: Option<Aabb>,
    pub(crate) sphere: Fit,
    pub(crate) others: &'a [Fit],
    pub(crate) cover: Option<&'a Cover>,
}

impl Row<'_> {
    pub(crate) fn fits(&self) -> impl Iterator<Item = &Fit> {
        [&self.sphere].into_iter().chain(self.others)
    }

    /// Such as `part 2`.
    pub(crate) fn tag(&self) -> String {
        self.index.map_or(self.kind.to_owned(), |index| format!("{} {index}", self.kind))
    }

    /// Such as `part 2 hull`.
    pub(crate) fn label(&self) -> String {
        self.name.map_or(self.tag(), |name| format!("{} {name}", self.tag()))
    }
}

/// The model first.
pub(crate) fn rows(model: &Collider) -> impl Iterator<Item = Row<'_>> {
    let bare = |kind, sphere| Row {
        kind,
        index: None,
        name: None,
        vertices: None,
        aabb: None,
        sphere,
        others: &[],
        cover: None,
    };
    let whole = Row {
        vertices: Some(model.vertices),
        aabb: Some(model.aabb),
        others: &model.others,
        cover: model.cover.as_ref(),
        ..bare("model", model.sphere)
    };
    let parts = model.parts.iter().flatten().map(move |part| Row {
        index: Some(part.index),
        name: part.name.as_deref(),
        vertices: Some(part.vertices),
        aabb: Some(part.aabb),
        cover: part.cover.as_ref(),
        ..bare("part", part.sphere)
    });
    let clips = model.clips.iter().flatten().map(move |clip| Row {
        index: Some(clip.index),
        name: clip.name.as_deref(),
        ..bare("clip", clip.sphere)
    });
    let joints = model.joints.iter().flatten().flat_map(move |joint| {
        let row = move |(kind, sphere)| Row {
            index: Some(joint.index),
            name: joint.name.as_deref(),
            ..bare(kind, sphere)
        };
        [("joint", joint.sphere)].into_iter().chain(joint.core.map(|core| ("core", core))).map(row)
    });
    [whole]
        .into_iter()
        .chain(parts)
        .chain(clips)
        .chain(joints)
        .chain(model.envelope.map(|sphere| bare("envelope", sphere)))
}
