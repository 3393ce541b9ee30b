//! The vertices of one mesh, and what can move them.

use anyhow::Result;

use super::memory::{Buffer, Bytes};
use crate::positions::{Layout, LayoutError, POSITION_SIZE, Positions};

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

    fn packed(bytes: Bytes) -> Self {
        let count = bytes.len() / POSITION_SIZE;
        Self { bytes, layout: Layout { offset: 0, stride: POSITION_SIZE, count } }
    }

    /// `count` vertices, which `fill` writes.
    pub(crate) fn filled(count: usize, fill: impl FnOnce(&mut [[f32; 3]])) -> Result<Self> {
        let mut buffer = Buffer::zeroed(count.saturating_mul(POSITION_SIZE))?;
        fill(bytemuck::cast_slice_mut(&mut buffer));
        Ok(Self::packed(buffer.into()))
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
        Self::packed(points.into())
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
}

/// What a mesh draws, as indices of its vertices.
#[derive(Default)]
pub(crate) struct Faces {
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) lines: Vec<[u32; 2]>,
    pub(crate) points: Vec<u32>,
}

impl Faces {
    pub(crate) fn len(&self) -> usize {
        self.triangles.len() + self.lines.len() + self.points.len()
    }

    /// Adds a polygon as a fan from its first corner, or as a line or point if that is all it is.
    pub(crate) fn add_polygon(&mut self, corners: &[u32]) {
        match corners {
            [first, rest @ ..] if rest.len() > 1 => {
                self.triangles.extend(rest.windows(2).map(|edge| [*first, edge[0], edge[1]]));
            }
            _ => self.add_polyline(corners),
        }
    }

    pub(crate) fn add_polyline(&mut self, corners: &[u32]) {
        self.lines.extend(corners.windows(2).map(|ends| [ends[0], ends[1]]));
        self.points.extend(corners.iter().filter(|_| corners.len() == 1));
    }

    /// Adds `other`, with its indices put through `renumber`.
    pub(crate) fn add_all(&mut self, other: &Self, renumber: impl Fn(u32) -> u32) {
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(&renumber)));
        self.lines.extend(other.lines.iter().map(|line| line.map(&renumber)));
        self.points.extend(other.points.iter().copied().map(&renumber));
    }
}

impl Mesh {
    pub(crate) fn rigid(vertices: impl Into<Vertices>) -> Self {
        Self {
            vertices: vertices.into(),
            morphs: Vec::new(),
            influences: None,
            faces: Faces::default(),
        }
    }

    pub(crate) fn influences_of(&self, vertex: usize) -> &[Influence] {
        self.influences.as_ref().map_or(&[], |all| all.of(vertex))
    }

    /// A copy with only the vertices at `indices`, and no faces.
    pub(crate) fn select(&self, indices: &[u32]) -> Result<Self> {
        let select =
            |(target, offsets): &(usize, Vertices)| Ok((*target, offsets.select(indices)?));
        Ok(Self {
            vertices: self.vertices.select(indices)?,
            morphs: self.morphs.iter().map(select).collect::<Result<_>>()?,
            influences: self.influences.as_ref().map(|all| all.select(indices)),
            faces: Faces::default(),
        })
    }
}

/// One joint's share in a vertex.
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
}

impl Influences {
    /// Adds the next vertex, normalising its weights and dropping those that are not positive.
    pub(crate) fn push(&mut self, influences: &[Influence]) {
        let positive = influences.iter().filter(|influence| influence.weight > 0.0);
        let total: f64 = positive.clone().map(|influence| influence.weight).sum();
        self.all.extend(positive.map(|&old| Influence { weight: old.weight / total, ..old }));
        self.ends.push(self.all.len());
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
        selected
    }

    /// The number of joints that a skin must have.
    pub(crate) fn joints_needed(&self) -> usize {
        self.all.iter().map(|influence| influence.joint as usize + 1).max().unwrap_or(0)
    }
}
