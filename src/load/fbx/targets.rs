//! What an animated property moves: a node, or blend channels.

use std::collections::HashMap;

use anyhow::Result;
use ufbx::{AnimProp, ElementType, Scene};

use super::FileBudget;

/// Whether `property` is part of a node's own transform.
pub(super) fn is_transform(property: &AnimProp) -> bool {
    let starts = ["Lcl ", "Rotation", "Scaling", "PreRotation", "PostRotation"];
    property.element.type_ == ElementType::Node
        && starts.iter().any(|start| property.prop_name.starts_with(start))
}

/// Whether `property` is the weight that a blend channel holds itself.
pub(super) fn is_channel_weight(property: &AnimProp) -> bool {
    property.element.type_ == ElementType::BlendChannel && property.prop_name == "DeformPercent"
}

/// Up to version 7100, a blend weight is a property of the mesh or its node, named after the shape.
/// These are the channels for each such element and name.
pub(super) struct Targets<'a>(HashMap<(u32, &'a str), Vec<u32>>);

impl<'a> Targets<'a> {
    pub(super) fn of(scene: &'a Scene, budget: &mut FileBudget) -> Result<Self> {
        let mut all = HashMap::<_, Vec<_>>::new();
        for mesh in scene.meshes.iter().filter(|_| !scene.anim_layers.is_empty()) {
            let nodes = mesh.element.instances.iter().filter(|_| scene.metadata.version < 7200);
            let owners: Vec<_> = nodes.map(|node| &node.element).chain([&mesh.element]).collect();
            for channel in mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
                budget.spend(owners.len() * size_of::<((u32, &str), Vec<u32>)>())?;
                for owner in &owners {
                    let key = (owner.element_id, &*channel.element.name);
                    all.entry(key).or_default().push(channel.element.element_id);
                }
            }
        }
        Ok(Self(all))
    }

    /// The elements of the nodes and blend channels that the curves of `property` move.
    pub(super) fn moved_by(&self, property: &'a AnimProp) -> &[u32] {
        let element = &property.element.element_id;
        if property.anim_value.curves.iter().all(Option::is_none) {
            &[]
        } else if is_transform(property) || is_channel_weight(property) {
            std::slice::from_ref(element)
        } else {
            self.0.get(&(*element, &*property.prop_name)).map_or(&[], Vec::as_slice)
        }
    }
}
