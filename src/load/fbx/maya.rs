//! Maya draws a skin relative to its mesh's node, so a node that moved after binding takes the skin
//! along. Engines leave the skin with its joints. A file of Maya's is measured in both places.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use glam::{DAffine3, DVec3};
use ufbx::Scene;

use super::scene_map::SceneMap;
use super::{FileBudget, matrix, vector};
use crate::model::{Draw, Model, Node, Placement};

/// A node that moves its mesh by less than this fraction of the mesh's size is where it was bound.
const ROUNDING: f64 = 1e-4;

/// Whether Maya was the last program to save `scene`.
pub(super) fn wrote(scene: &Scene) -> bool {
    let (latest, original) =
        (&scene.metadata.latest_application.name, &scene.metadata.original_application.name);
    if latest.is_empty() { original } else { latest }.contains("Maya")
}

pub(super) struct MovedSkins {
    /// At rest, for the nodes of the file.
    worlds: Vec<DAffine3>,
    /// The nodes that clips move, if clips are read.
    animated: HashSet<usize>,
}

impl MovedSkins {
    pub(super) fn new(model: &Model, animated: HashSet<usize>) -> Self {
        Self { worlds: model.rest_worlds(), animated }
    }

    /// `draw`, which is of `mesh`, as Maya has it, if that is elsewhere. It gets a copy of its skeleton,
    /// which hangs from its node.
    pub(super) fn add(
        &self,
        (model, scene_map): (&mut Model, &mut SceneMap<'_>),
        draw: &Draw,
        mesh: &ufbx::Mesh,
        budget: &mut FileBudget,
    ) -> Result<Option<Draw>> {
        let (Some(node), Some(skin)) = (draw.node, draw.skin) else { return Ok(None) };
        let mut clusters = mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters);
        let Some(cluster) = clusters.find(|it| !it.weights.is_empty()) else { return Ok(None) };
        let bound = matrix(&cluster.bind_to_world) * matrix(&cluster.geometry_to_bone);
        let unbind = bound.inverse();

        // The joints and all above them, each with its copy.
        let mut skeleton = BTreeMap::new();
        for (joint, _) in &model.skins[skin] {
            let mut next = Some(*joint);
            while let Some(place) = next.filter(|place| skeleton.insert(*place, 0).is_none()) {
                next = model.nodes[place].parent;
            }
        }
        budget.spend(mesh.vertices.len() + skeleton.len() * size_of::<usize>())?;
        // An animated group that holds both the mesh and its skeleton carries them once.
        let mut above = std::iter::successors(Some(node), |place| model.nodes[*place].parent);
        let is_animated =
            above.any(|place| self.animated.contains(&place) && !skeleton.contains_key(&place));
        if !unbind.is_finite() || !is_animated && !has_moved(mesh, bound, self.worlds[node]) {
            return Ok(None);
        }

        budget.spend(skeleton.len() * 2 * size_of::<Node>())?;
        let (root, name) = (model.nodes.len(), model.nodes[node].name.clone());
        let rest = Placement::Matrix(unbind);
        model.nodes.push(Node { name, parent: Some(node), rest, is_helper: true });
        skeleton.values_mut().zip(root + 1..).for_each(|(copy, place)| *copy = place);
        for (place, copy) in &skeleton {
            let Node { ref name, parent, rest, is_helper } = model.nodes[*place];
            let parent = Some(parent.map_or(root, |parent| skeleton[&parent]));
            model.nodes.push(Node { name: name.clone(), parent, rest, is_helper });
            scene_map.copies.entry(*place).or_default().push(*copy);
        }
        let joints = model.skins[skin].iter().map(|(joint, bind)| (skeleton[joint], *bind));
        model.skins.push(joints.collect());
        Ok(Some(Draw { skin: Some(model.skins.len() - 1), ..draw.clone() }))
    }
}

fn has_moved(mesh: &ufbx::Mesh, bound: DAffine3, now: DAffine3) -> bool {
    let (mut min, mut max, mut shift) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0_f64);
    for point in mesh.vertices.iter().map(|point| vector(*point)) {
        let then = bound.transform_point3(point);
        (min, max) = (min.min(then), max.max(then));
        shift = shift.max(then.distance(now.transform_point3(point)));
    }
    shift > ROUNDING * min.distance(max)
}
