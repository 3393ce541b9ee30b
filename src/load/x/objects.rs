//! The objects of a file that bear on geometry, as they are written.

use std::ops::Range;

use glam::Mat4;

use crate::model::Track;
use crate::record::Warning;

#[derive(Default)]
pub(super) struct Objects {
    /// What stands outside any frame.
    pub(super) top: Vec<Item>,
    pub(super) frames: Vec<Frame>,
    pub(super) meshes: Vec<Mesh>,
    /// The labels of all other objects, to which a frame may refer without placing anything.
    pub(super) others: Vec<Label>,
    /// These three are empty unless clips were asked for.
    pub(super) sets: Vec<AnimationSet>,
    pub(super) animations: Vec<Animation>,
    /// Each `AnimationKey`, as tracks whose nodes are not yet set.
    pub(super) keys: Vec<(Label, Vec<Track>)>,
    pub(super) is_animated: bool,
    /// Whether there is a `CompressedAnimationSet`.
    pub(super) has_compressed_set: bool,
    /// Whether there is anything but templates.
    pub(super) has_data: bool,
    pub(super) warnings: Vec<Warning>,
}

/// What an object is known by. Either part may be empty.
#[derive(Clone, Default)]
pub(super) struct Label {
    pub(super) name: Vec<u8>,
    pub(super) guid: Vec<u8>,
}

pub(super) struct Frame {
    pub(super) label: Label,
    pub(super) items: Vec<Item>,
}

pub(super) enum Item {
    /// Sixteen floats for row vectors, which are in the order of a column-major matrix.
    Matrix(Box<Mat4>),
    Object(Object),
    Reference(Label),
}

/// An index into the frames or the meshes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Object {
    Frame(usize),
    Mesh(usize),
}

pub(super) struct Mesh {
    pub(super) label: Label,
    pub(super) vertices: Vec<[f32; 3]>,
    pub(super) bones: Vec<Bone>,
    pub(super) polygons: Polygons,
    /// The vertices of which D3DX appends a copy, for being used with another normal.
    pub(super) copies: Vec<u32>,
    /// Whether the vertices are the control points of patches. Then there are no polygons.
    pub(super) is_patch: bool,
}

pub(super) struct Polygons {
    /// How many corners each has.
    pub(super) sizes: Vec<u32>,
    pub(super) corners: Vec<u32>,
}

impl Polygons {
    pub(super) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.corners[..];
        self.sizes.iter().map_while(move |size| rest.split_off(..*size as usize))
    }
}

/// A `SkinWeights` object.
pub(super) struct Bone {
    pub(super) frame: Label,
    /// Listed vertices and their weights.
    pub(super) weights: Vec<(u32, f32)>,
    pub(super) offset: Mat4,
}

pub(super) struct AnimationSet {
    pub(super) label: Label,
    /// Those that are written inside it.
    pub(super) animations: Range<usize>,
    pub(super) references: Vec<Label>,
}

pub(super) struct Animation {
    pub(super) label: Label,
    /// Those that are written inside it.
    pub(super) keys: Range<usize>,
    /// To the frame that it drives, and perhaps to keys and options.
    pub(super) references: Vec<Label>,
}
