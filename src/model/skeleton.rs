//! Divides a model among the joints that matter.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::Vec3;

use super::segment::{Divider, Segment};
use super::{Model, Part};
use crate::surface::Surface;

/// A joint is merged into its parent if the box around its vertices has a diagonal of less than this
/// fraction of the model's length. On a person that takes fingers, toes and eyes, and leaves hands.
const SMALL: f32 = 0.1;

/// A rigid mesh is worn, as a helmet is, if its joint's own box fills this much of the box around both.
const WORN: f32 = 0.4;

/// A joint with this much weight in a vertex holds it too, since it pulls it out of the other's body.
const SHARED: f64 = 0.2;

/// The box around some vertices, which may be none.
#[derive(Clone, Copy)]
struct Extent(Vec3, Vec3);

impl Extent {
    const EMPTY: Self = Self(Vec3::INFINITY, Vec3::NEG_INFINITY);

    fn with(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn is_empty(self) -> bool {
        self.0.x > self.1.x
    }

    fn size(self) -> Vec3 {
        (self.1 - self.0).max(Vec3::ZERO)
    }
}

impl Model {
    /// Whether a skin bends the rest pose.
    pub(crate) fn is_skinned(&self) -> bool {
        !self.rests_as_d3dx && self.draws.iter().any(|draw| draw.skin.is_some())
    }
}

impl Divider<'_> {
    /// A segment for each joint, and each node with a rigid mesh, that is not merged into its parent.
    /// A vertex goes to the one with the most weight in it.
    pub(crate) fn joints(&self) -> Result<Vec<Segment>> {
        let surfaces = self.parts.iter().map(|part| self.surface(part));
        let surfaces = surfaces.collect::<Result<Vec<Surface>>>()?;
        let anchors = self.anchors(|_| true);
        let count = self.model.nodes.len();
        let (mut extents, mut is_skin) = (vec![Extent::EMPTY; count], vec![false; count]);
        for (part, surface) in self.parts.iter().zip(&surfaces) {
            let strongest = self.strongest(part, surface, &anchors, |_, _| {});
            for (node, vertex) in strongest.into_iter().zip(&surface.vertices) {
                let Some(node) = node else { continue };
                extents[node] = extents[node].with(Extent((*vertex).into(), (*vertex).into()));
                is_skin[node] |= self.is_skinned(part);
            }
        }
        let is_kept = self.kept(extents, &is_skin, &anchors);
        let anchors = self.anchors(|node| is_kept[node]);

        let mut segments = BTreeMap::<_, Segment>::new();
        for (index, (part, surface)) in self.parts.iter().zip(surfaces).enumerate() {
            let strongest = self.strongest(part, &surface, &anchors, |vertex, node| {
                segments
                    .entry(node)
                    .or_insert_with(|| self.at(node))
                    .blended
                    .push(surface.vertices[vertex]);
            });
            for (node, share) in surface.split(&strongest) {
                let segment = segments.entry(node).or_insert_with(|| self.at(node));
                segment.is_skin |= self.is_skinned(part);
                self.give(segment, index, &share);
            }
        }
        for (index, authored) in self.authored() {
            // On a skin, the artist's mesh follows the joint that it hangs from.
            let rigid =
                authored.part.map(|part| &self.parts[part]).filter(|it| !self.is_skinned(it));
            let node = rigid.map_or(authored.node, |part| self.model.draws[part.draws.start].node);
            let node = node.and_then(|node| anchors[node]);
            segments.entry(node).or_insert_with(|| self.at(node)).authored.push(index);
        }
        Ok(segments.into_values().collect())
    }

    fn is_skinned(&self, part: &Part) -> bool {
        !self.model.rests_as_d3dx && self.model.draws[part.draws.start].skin.is_some()
    }

    /// For each vertex of `part`, which has this `surface`, the anchor whose joints weigh most in it.
    /// `also` is given the vertex and each other anchor that has much weight in it.
    fn strongest(
        &self,
        part: &Part,
        surface: &Surface,
        anchors: &[Option<usize>],
        mut also: impl FnMut(usize, Option<usize>),
    ) -> Vec<Option<usize>> {
        let draws = &self.model.draws[part.draws.clone()];
        if !self.is_skinned(part) {
            return vec![draws[0].node.and_then(|node| anchors[node]); surface.vertices.len()];
        }
        let mut strongest = Vec::with_capacity(surface.vertices.len());
        let mut weights: Vec<(Option<usize>, f64)> = Vec::new();
        for draw in draws {
            let own = draw.node.and_then(|node| anchors[node]);
            let skin = draw.skin.map_or(&[][..], |skin| &self.model.skins[skin]);
            for mesh in (0..draw.copies()).flat_map(|_| &self.model.meshes[draw.meshes.clone()]) {
                for vertex in 0..mesh.len() {
                    let influences = mesh.influences_of(vertex).iter();
                    weights.clear();
                    weights.extend(
                        influences.map(|by| (anchors[skin[by.joint as usize].0], by.weight)),
                    );
                    weights.sort_by_key(|(anchor, _)| *anchor);
                    let sums = weights.chunk_by(|a, b| a.0 == b.0).map(|same| {
                        (same[0].0, same.iter().map(|(_, weight)| weight).sum::<f64>())
                    });
                    let best =
                        sums.clone().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(own, |it| it.0);
                    for (anchor, _) in sums.filter(|it| it.0 != best && it.1 >= SHARED) {
                        also(strongest.len(), anchor);
                    }
                    strongest.push(best);
                }
            }
        }
        strongest
    }

    /// For each node, whether it gets a body. `extents` are of the vertices that each is strongest in.
    fn kept(
        &self,
        mut extents: Vec<Extent>,
        is_skin: &[bool],
        anchors: &[Option<usize>],
    ) -> Vec<bool> {
        let nodes = &self.model.nodes;
        let parent = |node: usize| nodes[node].parent.and_then(|parent| anchors[parent]);
        // A long spear must not make its bearer's hands count as small.
        let has_skin = is_skin.contains(&true);
        let measured = extents.iter().zip(is_skin).filter(|(_, is_skin)| **is_skin == has_skin);
        let least =
            SMALL * measured.fold(Extent::EMPTY, |all, it| all.with(*it.0)).size().max_element();
        let mut has_body_above = vec![false; nodes.len()];
        for node in 0..nodes.len() {
            has_body_above[node] =
                parent(node).is_some_and(|up| has_body_above[up] || !extents[up].is_empty());
        }
        let (own, mut is_kept) = (extents.clone(), vec![false; nodes.len()]);
        // Children first, so that a chain of small joints is kept wherever it has grown large.
        for node in (0..nodes.len()).rev() {
            let extent = extents[node];
            if extent.is_empty() {
                continue;
            }
            let is_worn = |up: usize| {
                let [alone, both] = [own[up], own[up].with(extent)];
                is_skin[up]
                    && !is_skin[node]
                    && alone.size().element_product() > WORN * both.size().element_product()
            };
            let is_named = nodes[node].name.as_deref().is_some_and(self.is_named);
            match parent(node).filter(|_| has_body_above[node] && !is_named) {
                Some(up) if extent.size().length() < least || is_worn(up) => {
                    extents[up] = extents[up].with(extent);
                }
                _ => is_kept[node] = true,
            }
        }
        is_kept
    }
}
