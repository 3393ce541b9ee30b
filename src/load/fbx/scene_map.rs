//! Maps the objects of an FBX scene to the nodes of the model.

use std::collections::HashMap;

use super::mesh::Channel;
use super::targets::Targets;

/// Where the scene's objects went in the model.
pub(super) struct SceneMap<'a> {
    /// For each node of the scene, the index of the last model node that it became.
    pub(super) places: Vec<Option<usize>>,
    /// By its element, each blend channel once for each node that it moves.
    pub(super) channels: HashMap<u32, Vec<(usize, Channel<'a>)>>,
    /// By model node, its copies, which move with it.
    pub(super) copies: HashMap<usize, Vec<usize>>,
    pub(super) targets: Targets<'a>,
}
