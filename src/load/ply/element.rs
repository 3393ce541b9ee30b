//! The elements and properties that a header declares, and what they mean for geometry.

use anyhow::{Result, ensure};

use crate::error::require;
use crate::load::text::is_among;
use crate::load::words::unexpected;

pub(super) struct Element {
    /// In lower case, and in quotes.
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) role: Role,
    pub(super) properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Vertices,
    /// Vertices whose positions are packed, each within the box of its `chunk`.
    PackedSplats,
    Polygons,
    Strips,
    /// Edges, or lines of more than two vertices.
    Lines,
    /// Anything else that lists vertices, such as tetrahedra. They count, but their faces are not known.
    Cells,
    /// A scanner's grid, whose vertices are points.
    Grid,
    /// It has a position, but draws nothing.
    Viewpoint,
    Other,
}

pub(super) struct Property {
    /// In lower case.
    pub(super) name: Vec<u8>,
    /// For a list, the type of its length.
    pub(super) list: Option<Scalar>,
    pub(super) scalar: Scalar,
    pub(super) meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Axis(usize),
    /// A list of vertices.
    Corners,
    /// One vertex, such as an end of an edge, and whether it is the row's last.
    Corner(bool),
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Role {
    pub(super) fn named(name: &[u8]) -> Self {
        match name {
            b"vertex" => Self::Vertices,
            b"face" | b"faces" | b"polygon" | b"triangle" => Self::Polygons,
            b"tristrips" | b"tristrip" => Self::Strips,
            b"edge" | b"edges" | b"line" | b"polyline" => Self::Lines,
            b"range_grid" => Self::Grid,
            b"camera" | b"light" | b"sensor" | b"normal" => Self::Viewpoint,
            _ => Self::Other,
        }
    }

    /// Whether its rows name vertices.
    pub(super) fn has_corners(self) -> bool {
        matches!(self, Self::Polygons | Self::Strips | Self::Lines | Self::Cells | Self::Grid)
    }
}

impl Meaning {
    pub(super) fn of(role: Role, is_list: bool, name: &[u8]) -> Self {
        // As in `vertex1`, `vertex_index2` and `v3`.
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let is_numbered =
            digits > 0 && is_among("vertex vertex_ vertex_index v", &name[..name.len() - digits]);
        match (role, is_list, name) {
            (Role::Vertices, false, &[axis @ b'x'..=b'z']) => Self::Axis((axis - b'x').into()),
            (Role::Vertices | Role::Viewpoint, ..) => Self::Other,
            (_, true, b"vertex_indices" | b"vertex_index") => Self::Corners,
            (_, false, _) if is_numbered => Self::Corner(false),
            _ => Self::Other,
        }
    }
}

impl Scalar {
    pub(super) fn named(word: &[u8]) -> Result<Self> {
        Ok(match &word.to_ascii_lowercase()[..] {
            b"char" | b"int8" => Self::Signed(1),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"short" | b"int16" => Self::Signed(2),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"int" | b"int32" => Self::Signed(4),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"int64" => Self::Signed(8),
            b"uint64" => Self::Unsigned(8),
            b"half" | b"float16" => Self::Float(2),
            b"float" | b"float32" => Self::Float(4),
            b"double" | b"float64" => Self::Float(8),
            _ => return Err(unexpected("a type", word)),
        })
    }

    pub(super) fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }

    fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }
}

impl Element {
    pub(super) fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name.as_bytes())
    }

    /// The size of a binary row, if it has no lists.
    pub(super) fn stride(&self) -> Option<usize> {
        self.properties.iter().map(|each| each.list.is_none().then(|| each.scalar.size())).sum()
    }

    /// Whether it is not understood, and has a list that could be of vertices.
    pub(super) fn may_list_vertices(&self) -> bool {
        // Lists of bytes are strings.
        let is_indices = |each: &Property| {
            each.list.is_some() && !each.scalar.is_float() && each.scalar.size() > 1
        };
        self.role == Role::Other && self.count > 0 && self.properties.iter().any(is_indices)
    }

    fn count_of(&self, meaning: Meaning) -> usize {
        self.properties.iter().filter(|property| property.meaning == meaning).count()
    }

    /// Decides what it is, now that all its properties are known, and checks that it can be read.
    pub(super) fn settle(&mut self) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let has_list = self.count_of(Meaning::Corners) > 0;
        let mut has_singles = false;
        for property in self.properties.iter_mut().rev() {
            if property.meaning != Meaning::Corner(false) {
                continue;
            } else if has_list || property.scalar.is_float() {
                property.meaning = Meaning::Other;
            } else {
                (property.meaning, has_singles) = (Meaning::Corner(!has_singles), true);
            }
        }
        if self.role == Role::Other && (has_list || has_singles) {
            self.role = Role::Cells;
        } else if self.role == Role::Vertices && self.property("packed_position").is_some() {
            self.role = Role::PackedSplats;
        }
        let name = &self.name;
        let needs = match self.role {
            Role::Vertices => {
                &[(Meaning::Axis(0), "x"), (Meaning::Axis(1), "y"), (Meaning::Axis(2), "z")][..]
            }
            role if role.has_corners() && !has_singles => &[(Meaning::Corners, "vertex_indices")],
            _ => &[],
        };
        let is_splat = ["f_dc_0", "rot_0"].iter().any(|name| self.property(name).is_some());
        require!(
            !is_splat || self.property("x").is_none_or(|x| x.scalar.is_float()),
            Unsupported,
            "Gaussian splats whose positions are stored as integers are not read"
        );
        for (meaning, property) in needs {
            let count = self.count_of(*meaning);
            ensure!(
                count == 1,
                "the element {name} needs one property '{property}', and has {count}"
            );
        }
        let has_position = ["x", "y", "z"].iter().all(|axis| self.property(axis).is_some());
        require!(
            self.role != Role::Other || !has_position,
            Unsupported,
            "the element {name} has positions, but only those of 'vertex' are read"
        );
        Ok(())
    }
}
