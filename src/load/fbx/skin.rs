//! The skin of one mesh.

use anyhow::{Result, ensure};
use ufbx::{SkinDeformer, SkinningMethod};

use super::{FileBudget, matrix};
use crate::error::require;
use crate::model::{Influence, Influences, Skin};

/// Joins the skins of `mesh` that have weights, if any has. `places` has the model's node for each of
/// the scene's.
pub(super) fn read(
    mesh: &ufbx::Mesh,
    places: &[Option<usize>],
    budget: &mut FileBudget,
) -> Result<Option<(Skin, Influences)>> {
    if mesh.skin_deformers.is_empty() {
        return Ok(None);
    }
    let count = mesh.vertices.len();
    let (mut joints, mut pairs) = (Vec::new(), Vec::new());
    // For each vertex, the number of the skin that moves it.
    let mut owners = vec![None; count];
    for (number, deformer) in mesh.skin_deformers.iter().enumerate() {
        for cluster in &deformer.clusters {
            let bone = cluster.bone_node.as_ref();
            let Some(node) = bone.and_then(|bone| places[bone.element.typed_id as usize]) else {
                continue;
            };
            budget.spend(cluster.vertices.len() * size_of::<(u32, Influence)>())?;
            for (&vertex, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
                ensure!(
                    Influence::is_valid(weight),
                    "vertex {vertex} has a skin weight of {weight}"
                );
                if let Some(owner) = owners.get_mut(vertex as usize).filter(|_| weight > 0.0) {
                    require!(
                        *owner.get_or_insert(number) == number,
                        Unsupported,
                        "several skins move vertex {vertex}; merge them into one"
                    );
                    pairs.push((vertex, Influence { joint: joints.len() as u32, weight }));
                }
            }
            joints.push((node, matrix(&cluster.geometry_to_bone)));
        }
    }
    if pairs.is_empty() {
        return Ok(None);
    }
    let weights = dual_weights(mesh, &owners)?;
    Ok(Some((joints, Influences::from_pairs(count, pairs).with_dual_weights(weights))))
}

/// For each vertex, the weight of dual-quaternion skinning against linear skinning.
fn dual_weights(mesh: &ufbx::Mesh, owners: &[Option<usize>]) -> Result<Vec<f64>> {
    let skins = &mesh.skin_deformers;
    let is_dual = |number: usize| skins[number].skinning_method == SkinningMethod::DualQuaternion;
    let mut weights: Vec<f64> =
        owners.iter().map(|owner| f64::from(u8::from(owner.is_some_and(is_dual)))).collect();
    let is_blended = |skin: &SkinDeformer| skin.skinning_method == SkinningMethod::BlendedDqLinear;
    for (number, skin) in skins.iter().enumerate().filter(|(_, skin)| is_blended(skin)) {
        for (&vertex, &weight) in skin.dq_vertices.iter().zip(&skin.dq_weights) {
            ensure!(weight.is_finite(), "vertex {vertex} has a dual-quaternion weight of {weight}");
            if owners.get(vertex as usize) == Some(&Some(number)) {
                weights[vertex as usize] = weight.clamp(0.0, 1.0);
            }
        }
    }
    Ok(weights)
}
