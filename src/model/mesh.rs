//! The vertices of one mesh, and what can move them.

use std::ops::Range;

use anyhow::Result;
use bytes::Bytes;

use super::memory::{Buffer, shared};
use crate::positions::{Layout, LayoutError, POSITION_SIZE, Positions};
use crate::surface::Faces;

/// Vertex positions that own or share their memory. Cloning copies none of it.
#[derive(Clone)]
pub struct Vertices {
    bytes: Bytes,
    layout: Layout,
}

impl Vertices {
    pub(crate) fn strided(bytes: Bytes, layout: Layout) -> Result<Self, LayoutError> {
        Positions::strided(&bytes, layout)?;
        Ok(Self { bytes, layout })
    }

    pub(super) fn packed(bytes: Bytes) -> Self {
        let count = bytes.len() / POSITION_SIZE;
        Self { bytes, layout: Layout { offset: 0, stride: POSITION_SIZE, count } }
    }

    /// `count` vertices, which `fill` writes.
    pub(crate) fn filled(count: usize, fill: impl FnOnce(&mut [[f32; 3]])) -> Result<Self> {
        let mut buffer = Buffer::zeroed(count.saturating_mul(POSITION_SIZE))?;
        fill(bytemuck::cast_slice_mut(&mut buffer));
        Ok(Self::packed(buffer.into()))
    }

    /// The vertices in `range`, which must exist, without a copy.
    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        let Layout { offset, stride, .. } = self.layout;
        let layout = Layout { offset: offset + range.start * stride, stride, count: range.len() };
        Self { bytes: self.bytes.clone(), layout }
    }

    /// A copy of these and then `other`.
    pub(crate) fn join(&self, other: &Self) -> Result<Self> {
        let points = self.positions().iter().chain(other.positions().iter());
        Self::filled(self.len() + other.len(), |all| {
            all.iter_mut().zip(points).for_each(|(slot, point)| *slot = point.to_array());
        })
    }

    /// A copy of the vertices at `indices`.
    pub(crate) fn select(&self, indices: &[u32]) -> Result<Self> {
        let points = self.positions();
        Self::filled(indices.len(), |selected| {
            for (slot, index) in selected.iter_mut().zip(indices) {
                *slot = points.at(*index as usize).to_array();
            }
        })
    }

    /// The view that [`Method::fit`](crate::Method::fit) takes.
    pub fn positions(&self) -> Positions<'_> {
        Positions::strided(&self.bytes, self.layout).expect("the layout was checked on creation")
    }

    pub(crate) fn len(&self) -> usize {
        self.layout.count
    }
}

impl From<Vec<[f32; 3]>> for Vertices {
    fn from(points: Vec<[f32; 3]>) -> Self {
        Self::packed(shared(points))
    }
}

impl std::fmt::Debug for Vertices {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Vertices").field(&self.positions()).finish()
    }
}

/// The vertices that count, in the mesh's own space.
pub(crate) struct Mesh {
    pub(crate) vertices: Vertices,
    /// For each morph target that moves positions: its number, and an offset for each vertex.
    pub(crate) morphs: Vec<(usize, Vertices)>,
    pub(crate) influences: Option<Influences>,
    /// Empty unless the loader was asked for faces.
    pub(crate) faces: Faces,
    /// How many of the last vertices duplicate earlier ones at rest, and differ only under animated
    /// morph targets. They do not count, and no face uses them.
    pub(crate) rest_duplicates: usize,
}

impl Mesh {
    pub(crate) fn rigid(vertices: impl Into<Vertices>) -> Self {
        Self {
            vertices: vertices.into(),
            morphs: Vec::new(),
            influences: None,
            faces: Faces::default(),
            rest_duplicates: 0,
        }
    }

    /// How many vertices count at rest.
    pub(crate) fn len(&self) -> usize {
        self.vertices.len() - self.rest_duplicates
    }

    pub(crate) fn influences_of(&self, vertex: usize) -> &[Influence] {
        self.influences.as_ref().map_or(&[], |all| all.of(vertex))
    }

    /// The joint with the greatest weight in `vertex`, the first on a tie.
    pub(crate) fn strongest_joint(&self, vertex: usize) -> Option<usize> {
        let influences = self.influences_of(vertex).iter().rev();
        influences.max_by(|a, b| a.weight.total_cmp(&b.weight)).map(|by| by.joint as usize)
    }

    /// With only the vertices at `indices`, which ascend and include all that the faces use.
    pub(crate) fn select(self, indices: &[u32]) -> Result<Self> {
        self.reorder(indices, |vertex| indices.partition_point(|other| *other < vertex) as u32)
    }

    /// With the vertices at `indices`. `place` gives the new index of each that the faces use.
    pub(super) fn reorder(mut self, indices: &[u32], place: impl Fn(u32) -> u32) -> Result<Self> {
        self.vertices = self.vertices.select(indices)?;
        for (_, offsets) in &mut self.morphs {
            *offsets = offsets.select(indices)?;
        }
        self.influences = self.influences.map(|all| all.select(indices));
        self.faces.renumber(place);
        Ok(self)
    }
}

/// One joint's weight in a vertex.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Influence {
    pub(crate) joint: u32,
    pub(crate) weight: f64,
}

impl Influence {
    /// A last weight computed as 1 minus the others can be a hair below zero, and is then dropped.
    pub(crate) fn is_valid(weight: f64) -> bool {
        weight.is_finite() && weight > -1e-3
    }
}

/// The joints that move each vertex. A vertex's weights are positive and add up to 1, or it has none.
#[derive(Default)]
pub(crate) struct Influences {
    all: Vec<Influence>,
    /// Where each vertex's entries end in `all`.
    ends: Vec<usize>,
    /// For each vertex, the weight of dual-quaternion skinning; empty if all are 0.
    pub(super) dual_weights: Vec<f64>,
}

impl Influences {
    /// Adds the next vertex, normalising its weights and dropping those that are not positive.
    pub(crate) fn push(&mut self, influences: &[Influence]) {
        let positive = influences.iter().filter(|influence| influence.weight > 0.0);
        let total: f64 = positive.clone().map(|influence| influence.weight).sum();
        self.all.extend(positive.map(|&old| Influence { weight: old.weight / total, ..old }));
        self.ends.push(self.all.len());
    }

    /// For `count` vertices, from a list of vertices and what moves them.
    pub(crate) fn from_pairs(count: usize, mut pairs: Vec<(u32, Influence)>) -> Self {
        pairs.sort_by_key(|(vertex, _)| *vertex);
        let (mut all, mut row) = (Self::default(), Vec::new());
        let mut pairs = pairs.into_iter().peekable();
        for vertex in 0..count as u32 {
            row.clear();
            row.extend(std::iter::from_fn(|| Some(pairs.next_if(|pair| pair.0 == vertex)?.1)));
            all.push(&row);
        }
        all
    }

    /// Sets each vertex's weight of dual-quaternion skinning. It has no effect on a vertex with one
    /// joint.
    pub(crate) fn with_dual_weights(self, dual_weights: Vec<f64>) -> Self {
        let matters =
            |(vertex, dual_weight): (usize, &f64)| *dual_weight > 0.0 && self.of(vertex).len() > 1;
        if dual_weights.iter().enumerate().any(matters) {
            Self { dual_weights, ..self }
        } else {
            self
        }
    }

    fn of(&self, vertex: usize) -> &[Influence] {
        let start = vertex.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.all[start..self.ends[vertex]]
    }

    /// The influences of the vertices at `indices`.
    fn select(&self, indices: &[u32]) -> Self {
        let mut selected = Self::default();
        for index in indices {
            selected.all.extend(self.of(*index as usize));
            selected.ends.push(selected.all.len());
        }
        let weights = indices.iter().filter_map(|index| self.dual_weights.get(*index as usize));
        selected.with_dual_weights(weights.copied().collect())
    }

    /// The joint of each influence of each vertex.
    pub(crate) fn joints(&self) -> impl Iterator<Item = usize> {
        self.all.iter().map(|influence| influence.joint as usize)
    }
}
