//! Dual-quaternion skinning: Kavan, Collins, Žára and O'Sullivan (2008). Scale and shear are blended
//! linearly and applied first.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use super::{Draw, Mesh, Model, Placement};

/// A joint's transform, as a stretch and then a unit dual quaternion.
pub(super) struct DualJoint {
    stretch: DMat3,
    real: DVec4,
    dual: DVec4,
}

impl DualJoint {
    pub(super) fn new(transform: &DAffine3) -> Self {
        let real = DVec4::from(Placement::Matrix(*transform).trs().rotation).normalize_or(DVec4::W);
        let rotation = DQuat::from_vec4(real);
        Self {
            stretch: DMat3::from_quat(rotation).transpose() * transform.matrix3,
            real,
            dual: (DQuat::from_vec4(transform.translation.extend(0.0) / 2.0) * rotation).into(),
        }
    }
}

impl Mesh {
    /// Whether dual quaternions blend any of its vertices.
    pub(super) fn is_dual(&self) -> bool {
        self.influences.as_ref().is_some_and(|all| !all.dual_weights.is_empty())
    }

    /// Where `vertex` lies in the world, if morphs put it at `point` and a linear skin at `linear`.
    pub(super) fn skin_dual(
        &self,
        vertex: usize,
        point: DVec3,
        linear: DVec3,
        joints: &[DualJoint],
    ) -> DVec3 {
        let dual_weight = self.influences.as_ref().map_or(0.0, |all| all.dual_weights[vertex]);
        let Some(pivot) = self.strongest_joint(vertex).filter(|_| dual_weight > 0.0) else {
            return linear;
        };
        let (mut stretched, mut real, mut dual) = (DVec3::ZERO, DVec4::ZERO, DVec4::ZERO);
        for by in self.influences_of(vertex) {
            let joint = &joints[by.joint as usize];
            // A quaternion and its negative are one rotation; this sign blends along the shorter arc.
            let sign = if joint.real.dot(joints[pivot].real) < 0.0 { -1.0 } else { 1.0 };
            stretched += joint.stretch * point * by.weight;
            real += joint.real * (sign * by.weight);
            dual += joint.dual * (sign * by.weight);
        }
        let [real, dual] = [real, dual].map(|part| DQuat::from_vec4(part / real.length()));
        let blended = real * stretched + 2.0 * (dual * real.conjugate()).xyz();
        linear + (blended - linear) * dual_weight
    }
}

impl Model {
    /// Names the first draw with a dual-quaternion skin. Such a vertex is no weighted mean of where its
    /// joints would each put it, on which the spheres of clips and of joints rely.
    pub(crate) fn dual_quaternion_skin(&self) -> Option<String> {
        let is_dual = |draw: &&Draw| {
            draw.skin.is_some() && self.meshes[draw.meshes.clone()].iter().any(Mesh::is_dual)
        };
        let name = self.draws.iter().find(is_dual)?.name.as_deref().unwrap_or_default();
        Some(format!("the dual-quaternion skin of mesh '{name}'"))
    }
}
