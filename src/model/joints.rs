//! The vertices that each joint moves. A node that carries a rigid mesh counts as a joint.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{DAffine3, DVec3};

use super::{Draw, Mesh, Model};
use crate::error::{ErrorKind, require};

/// Where one node alone would put its vertices: first all, then those for which it is strongest.
type Places = [Vec<[f32; 3]>; 2];

impl Model {
    /// By node, with `None` for what follows no node.
    pub(super) fn joint_points(
        &self,
        worlds: &[DAffine3],
    ) -> Result<BTreeMap<Option<usize>, Places>> {
        require!(
            !self.is_projective,
            Unsupported,
            "a frame's matrix is projective, so no joint holds its mesh"
        );
        if let Some(skin) = self.dual_quaternion_skin() {
            let message =
                format!("the spheres of joints cannot hold {skin}; export it as a linear skin");
            return Err(ErrorKind::Unsupported.because(message));
        }
        let weights = |mesh: &Mesh| {
            mesh.len() + mesh.influences.as_ref().map_or(0, |all| all.joints().count())
        };
        let (count, limit) = (self.count(&self.draws, weights), self.max_skin_weights);
        require!(
            count <= limit,
            Limit,
            "{count} is over the limit on skin weights after instancing: {limit}"
        );
        let mut all = BTreeMap::<Option<usize>, Places>::new();
        for draw in &self.draws {
            let skin = draw.skin.iter().flat_map(|skin| &self.skins[*skin]);
            let joints: Vec<_> =
                skin.map(|(node, bind)| (Some(self.owner(*node)), worlds[*node] * *bind)).collect();
            let world = draw.node.map_or(DAffine3::IDENTITY, |node| worlds[node]);
            for copy in 0..draw.copies() {
                let own = (
                    draw.node.map(|node| self.owner(node)),
                    draw.instances.as_ref().map_or(world, |all| world * all[copy]),
                );
                for mesh in &self.meshes[draw.meshes.clone()] {
                    add(mesh, draw, &joints, own, &mut all)?;
                }
            }
        }
        let names = all.keys().flatten().flat_map(|node| &self.nodes[*node].name);
        let bytes: usize = names.map(|name| name.len()).sum();
        require!(bytes <= limit, Limit, "over the limit on the names of joints: {limit} bytes");
        Ok(all)
    }
}

/// A node, and the transform from the mesh's space to the world by way of it.
type Mover = (Option<usize>, DAffine3);

fn add(
    mesh: &Mesh,
    draw: &Draw,
    joints: &[Mover],
    own: Mover,
    all: &mut BTreeMap<Option<usize>, Places>,
) -> Result<()> {
    let (points, weights) = (mesh.vertices.positions(), mesh.weights(draw));
    for vertex in 0..mesh.len() {
        let point: DVec3 = mesh.morph(points, vertex, &weights);
        let strongest = mesh.strongest_joint(vertex);
        let movers = mesh
            .influences_of(vertex)
            .iter()
            .map(|by| (joints[by.joint as usize], strongest == Some(by.joint as usize)));
        for ((node, transform), is_strongest) in
            movers.chain(strongest.is_none().then_some((own, true)))
        {
            let place = transform.transform_point3(point).as_vec3().to_array();
            for places in
                all.entry(node).or_default().iter_mut().take(1 + usize::from(is_strongest))
            {
                places.try_reserve(1)?;
                places.push(place);
            }
        }
    }
    Ok(())
}
