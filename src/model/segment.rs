//! Divides a model into what moves as one, each of which gets a body.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use glam::DAffine3;

use super::{Model, Name, Part, try_collect};
use crate::error::require;
use crate::surface::Surface;

/// A few bytes can ask for millions of instances, and each would be a body.
const MOST_PARTS: usize = 100_000;

/// Some of a model's geometry that moves as one, in the world and at rest.
#[derive(Default)]
pub(crate) struct Segment {
    pub(crate) name: Option<Name>,
    /// The node that it follows.
    pub(crate) node: Option<usize>,
    /// Its own space, which may be scaled, sheared or mirrored.
    pub(crate) world: DAffine3,
    /// What needs a collider.
    pub(crate) surface: Surface,
    /// Vertices of other segments that it has much weight in.
    pub(crate) blended: Vec<[f32; 3]>,
    /// What has the artist's already.
    pub(crate) covered: Surface,
    /// The artist's meshes that go with it, as indices into [`Model::authored`].
    pub(crate) authored: Vec<usize>,
    /// The meshes that it is one instance of.
    pub(crate) meshes: Option<Range<usize>>,
    /// Whether a skin bends it.
    pub(crate) is_skin: bool,
}

/// A model to divide.
pub(crate) struct Divider<'a> {
    pub(crate) model: &'a Model,
    pub(crate) worlds: &'a [DAffine3],
    pub(crate) parts: &'a [Part],
    /// Whether the artist's collision is taken.
    pub(crate) takes_authored: bool,
    /// Whether what has this name must not be merged into anything else.
    pub(crate) is_named: &'a dyn Fn(&str) -> bool,
}

impl Divider<'_> {
    /// One segment for everything.
    pub(crate) fn whole(&self) -> Result<Vec<Segment>> {
        self.by_nodes(&vec![None; self.model.nodes.len()], false)
    }

    /// A segment for each part, and for each instance that a part draws.
    pub(crate) fn parts(&self) -> Result<Vec<Segment>> {
        let copies = self.parts.iter().map(|part| self.model.draws[part.draws.start].copies());
        let count = copies.fold(0, usize::saturating_add);
        require!(count <= MOST_PARTS, Limit, "{count} is over the limit on bodies: {MOST_PARTS}");
        let (mut segments, mut firsts) = (Vec::new(), Vec::new());
        let anchors = self.anchors(|_| true);
        for (index, part) in self.parts.iter().enumerate() {
            firsts.push(segments.len());
            let (draws, surface) = (&self.model.draws[part.draws.clone()], self.surface(part)?);
            let node = draws[0].node.and_then(|node| anchors[node]);
            let is_plain = draws.len() == 1 && draws[0].skin.is_none() && part.subset.is_none();
            let mut add = |instance: DAffine3, surface: Surface| {
                let mut segment = Segment { name: part.name.clone(), ..self.at(node) };
                segment.world *= instance;
                segment.meshes = is_plain.then(|| draws[0].meshes.clone());
                self.give(&mut segment, index, &surface);
                segments.push(segment);
            };
            match draws[0].instances.as_ref().filter(|_| is_plain && !self.is_covered(index)) {
                Some(instances) => {
                    let each = surface.vertices.len() / instances.len();
                    let copies: Vec<usize> =
                        (0..surface.vertices.len()).map(|vertex| vertex / each).collect();
                    for (copy, surface) in surface.split(&copies) {
                        add(instances[copy], surface);
                    }
                }
                None => add(DAffine3::IDENTITY, surface),
            }
        }
        for (index, authored) in self.authored() {
            let place = authored.part.map(|part| firsts[part]).unwrap_or_else(|| {
                let node = authored.node.and_then(|node| anchors[node]);
                segments.push(Segment { name: Some(authored.name.clone()), ..self.at(node) });
                segments.len() - 1
            });
            segments[place].authored.push(index);
        }
        Ok(segments)
    }

    /// A segment for each node that a clip moves and each part that is named, and one for the rest.
    pub(crate) fn moving_parts(&self) -> Result<Vec<Segment>> {
        let model = self.model;
        let is_named = |node: usize| model.nodes[node].name.as_deref().is_some_and(self.is_named);
        let anchors = self.anchors(|node| model.moved_nodes.contains(&node) || is_named(node));
        self.by_nodes(&anchors, true)
    }

    /// A segment for each of the `anchors`, which say what each node follows. With `parts_named`, a
    /// part that is named gets its own even if no node has that name.
    fn by_nodes(&self, anchors: &[Option<usize>], parts_named: bool) -> Result<Vec<Segment>> {
        let (mut segments, mut keys) = (BTreeMap::new(), Vec::new());
        for (index, part) in self.parts.iter().enumerate() {
            let node = self.model.draws[part.draws.start].node.and_then(|node| anchors[node]);
            let mut empty = self.at(node);
            let is_apart = parts_named
                && part.name != empty.name
                && part.name.as_deref().is_some_and(self.is_named);
            if is_apart {
                empty.name.clone_from(&part.name);
            }
            keys.push((node, is_apart.then_some(index)));
            self.give(segments.entry(keys[index]).or_insert(empty), index, &self.surface(part)?);
        }
        for (index, authored) in self.authored() {
            let own = (authored.node.and_then(|node| anchors[node]), None);
            let key = authored.part.map_or(own, |part| keys[part]);
            segments.entry(key).or_insert_with(|| self.at(key.0)).authored.push(index);
        }
        Ok(segments.into_values().collect())
    }

    /// For each node, the nearest at or above it that `is_chosen` and that a body can hang from.
    pub(super) fn anchors(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut anchors: Vec<Option<usize>> = Vec::with_capacity(self.model.nodes.len());
        for (index, node) in self.model.nodes.iter().enumerate() {
            // Nothing below a flattened node has a size.
            let is_fit = !node.is_helper && is_invertible(&self.worlds[index]) && is_chosen(index);
            anchors.push(is_fit.then_some(index).or(node.parent.and_then(|up| anchors[up])));
        }
        anchors
    }

    /// An empty segment that follows `node`.
    pub(super) fn at(&self, node: Option<usize>) -> Segment {
        Segment {
            name: node.and_then(|node| self.model.nodes[node].name.clone()),
            node,
            world: node.map_or(DAffine3::IDENTITY, |node| self.worlds[node]),
            ..Segment::default()
        }
    }

    /// Adds `surface`, which is of the part at `index`, to `segment`.
    pub(super) fn give(&self, segment: &mut Segment, index: usize, surface: &Surface) {
        let to = if self.is_covered(index) { &mut segment.covered } else { &mut segment.surface };
        to.append(surface);
    }

    fn is_covered(&self, part: usize) -> bool {
        self.takes_authored && self.model.covered_parts.get(part) == Some(&true)
    }

    pub(super) fn authored(&self) -> impl Iterator<Item = (usize, &super::Authored)> {
        self.model.authored.iter().enumerate().filter(|_| self.takes_authored)
    }

    pub(super) fn surface(&self, part: &Part) -> Result<Surface> {
        // The limit is on all parts together.
        let most = if self.model.has_all_faces { usize::MAX } else { 0 };
        let (rest, faces) = self.model.surface_up_to(most, Some(part), self.worlds)?;
        let vertices = try_collect(rest.len(), rest.positions().iter().map(Into::into))?;
        Ok(Surface { vertices, faces })
    }
}

/// Whether no axis is flattened to nothing beside the others.
pub(crate) fn is_invertible(world: &DAffine3) -> bool {
    let axes = world.matrix3;
    let longest = [0, 1, 2].map(|axis| axes.col(axis).length()).into_iter().fold(0.0, f64::max);
    world.is_finite() && (axes / longest).determinant().abs() > 1e-12
}
