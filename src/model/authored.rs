//! Collision that an artist made.

use super::Name;
use crate::surface::Surface;

/// The piece that a collision mesh stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Box,
    Sphere,
    Capsule,
    Hull,
    Mesh,
}

/// A mesh whose name makes it a collider.
pub(crate) struct Authored {
    pub(crate) name: Name,
    pub(crate) form: Form,
    /// Whether the name is by Godot's convention, and not Unreal's.
    pub(crate) is_godot: bool,
    /// The node that has it.
    pub(crate) node: Option<usize>,
    /// The part that it is for, if it names one or is one.
    pub(crate) part: Option<usize>,
    /// In the world, at rest.
    pub(crate) surface: Surface,
}
