//! Inherit modes, as a plain hierarchy. A node that takes its parent's scale axis by axis, or not at
//! all, hangs from the parent before that is scaled. The helper nodes that `ufbx` offers for this
//! misplace nodes with pivots.

use glam::DVec3;
use ufbx::{InheritMode, Node};

use super::trs;
use crate::model::Trs;

pub(super) fn is_plain(node: &Node) -> bool {
    node.inherit_mode == InheritMode::Normal
}

/// The part of an FBX node's transform that one of the model's nodes carries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TransformPart {
    Whole,
    /// Its translation and rotation.
    Pose,
    /// Its scale, in a child of the former.
    Scale,
}

impl TransformPart {
    pub(super) fn all_of(node: &Node) -> &'static [Self] {
        if node.children.iter().all(|child| is_plain(child)) {
            &[Self::Whole]
        } else {
            &[Self::Pose, Self::Scale]
        }
    }

    /// This part of the transform `local` of `node`. `scale_of` gives the scale that another node
    /// passes to its children.
    pub(super) fn of(
        self,
        node: &Node,
        local: ufbx::Transform,
        scale_of: impl Fn(&Node) -> DVec3,
    ) -> Trs {
        let mut whole = trs(local);
        if let Some(parent) = node.parent.as_ref().filter(|_| !is_plain(node)) {
            whole.translation *= scale_of(parent);
            whole.scale *=
                node.inherit_scale_node.as_ref().map_or(DVec3::ONE, |from| scale_of(from));
        }
        match self {
            Self::Whole => whole,
            Self::Pose => Trs { scale: DVec3::ONE, ..whole },
            Self::Scale => {
                Trs { translation: DVec3::ZERO, rotation: glam::DQuat::IDENTITY, ..whole }
            }
        }
    }
}
