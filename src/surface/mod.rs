//! Vertices with the triangles, lines and points that they make.

#[cfg(feature = "load")]
mod split;

use crate::positions::Positions;

/// Triangles, lines and points, as indices of vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Faces {
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) lines: Vec<[u32; 2]>,
    pub(crate) points: Vec<u32>,
}

impl Faces {
    pub(crate) fn corners(&self) -> impl Iterator<Item = u32> {
        let corners = self.triangles.as_flattened().iter().chain(self.lines.as_flattened());
        corners.chain(&self.points).copied()
    }
}

/// Vertices, and the triangles, lines and points that they make. Every index is in range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub(crate) vertices: Vec<[f32; 3]>,
    pub(crate) faces: Faces,
}

impl Surface {
    /// Copies a vertex buffer and its triangles. Without triangles, every vertex is a point.
    ///
    /// # Errors
    /// If an index names no vertex.
    pub fn new(vertices: Positions<'_>, triangles: &[[u32; 3]]) -> Result<Self, IndexError> {
        let mut faces = Faces { triangles: triangles.to_vec(), ..Faces::default() };
        if let Some(index) = faces.corners().find(|index| *index as usize >= vertices.len()) {
            return Err(IndexError { index, vertices: vertices.len() });
        }
        if triangles.is_empty() {
            faces.points = (0..=u32::MAX).take(vertices.len()).collect();
        }
        Ok(Self { vertices: vertices.iter().map(Into::into).collect(), faces })
    }

    /// The positions that the indices name.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// The triangles. Those of a model are wound as in its file, however a node mirrors them.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.faces.triangles
    }

    /// The line segments.
    pub fn lines(&self) -> &[[u32; 2]] {
        &self.faces.lines
    }

    /// The lone points.
    pub fn points(&self) -> &[u32] {
        &self.faces.points
    }
}

/// An index that names no vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("index {index} is out of range: there are {vertices} vertices")]
pub struct IndexError {
    index: u32,
    vertices: usize,
}
