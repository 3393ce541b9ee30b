//! Meshes, nodes, skins, morphs and clips, free of any file format, and posing them.

mod clip;
mod error;
mod memory;
mod mesh;
mod node;
mod pose;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;

pub(crate) use clip::{Clip, Interpolation, Property, Rates, Track};
pub use error::{Error, Warning};
pub(crate) use memory::{Buffer, Bytes, try_collect};
pub use mesh::Vertices;
pub(crate) use mesh::{Faces, Influence, Influences, Mesh};
pub(crate) use node::{Node, Placement, Trs};

/// The geometry of a model file, as [`load`](crate::load) gives it.
#[derive(Default)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) meshes: Vec<Mesh>,
    /// A parent comes before its children.
    pub(crate) nodes: Vec<Node>,
    pub(crate) skins: Vec<Skin>,
    /// What is drawn at rest, in the order in which its points count.
    pub(crate) draws: Vec<Draw>,
    /// The pieces to measure one by one, if they were asked for.
    pub(crate) parts: Option<Vec<Draw>>,
    /// The clips, if they were asked for.
    pub(crate) clips: Option<Vec<Clip>>,
    /// What clips move, where that is not `draws`: a .x file is skinned only in its clips, and
    /// morph targets that are idle at rest are read only for them.
    pub(crate) animated_draws: Option<Vec<Draw>>,
    /// Whether the file has clips, asked for or not.
    pub(crate) is_animated: bool,
    /// How many nodes and vertices may be posed for the clips.
    pub(crate) sample_limit: usize,
    /// Whether pictures must mirror it to look as it does in its game.
    pub(crate) is_left_handed: bool,
    pub(crate) warnings: Vec<Warning>,
}

/// Some meshes, placed in the world.
#[derive(Clone, Default)]
pub(crate) struct Draw {
    pub(crate) name: Option<String>,
    pub(crate) meshes: Range<usize>,
    /// Moves the vertices that no joint does. Without one they stay where they are.
    pub(crate) node: Option<usize>,
    /// Draws the meshes once for each of these transforms, in the node's space.
    pub(crate) instances: Option<Arc<[DAffine3]>>,
    pub(crate) skin: Option<usize>,
    /// The weights of the morph targets at rest; those left out are 0.
    pub(crate) weights: Arc<[f64]>,
}

impl Draw {
    pub(crate) fn of_mesh(name: Option<String>, mesh: usize) -> Self {
        Self { name, meshes: mesh..mesh + 1, ..Self::default() }
    }

    pub(crate) fn weight(&self, target: usize) -> f64 {
        self.weights.get(target).copied().unwrap_or(0.0)
    }

    /// How many times the meshes are drawn.
    pub(crate) fn copies(&self) -> usize {
        self.instances.as_ref().map_or(1, |instances| instances.len())
    }
}

/// For each joint, its node and the transform from the mesh's space to that node's.
pub(crate) type Skin = Vec<(usize, DAffine3)>;

impl Model {
    /// The world-space vertices of the rest pose, which are shared with the model if nothing moves them.
    ///
    /// # Errors
    /// If there is not enough memory for them.
    pub fn vertices(&self) -> Result<Vertices, Error> {
        self.pose(&self.draws, &self.rest_worlds()).map_err(|cause| Error::new(&self.path, &cause))
    }

    /// What the loader found doubtful about the file.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Adds a mesh, and gives a draw that leaves it where it is.
    pub(crate) fn add_mesh(&mut self, name: Option<String>, mesh: Mesh) -> Draw {
        self.meshes.push(mesh);
        Draw::of_mesh(name, self.meshes.len() - 1)
    }

    /// How many vertices `draws` put in the world.
    pub(crate) fn vertex_count(&self, draws: &[Draw]) -> usize {
        let count = |draw: &Draw| {
            let meshes = self.meshes[draw.meshes.clone()].iter();
            meshes.map(|mesh| mesh.vertices.len()).sum::<usize>().saturating_mul(draw.copies())
        };
        draws.iter().map(count).fold(0, usize::saturating_add)
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("path", &self.path).finish_non_exhaustive()
    }
}
