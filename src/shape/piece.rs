//! The convex pieces that a collider is made of.

use glam::{DVec3, Vec3};

use super::{Capsule, OrientedBox, Pose, Sphere, round_up};

/// One convex piece of a collider. Each is the convex hull of a few points, grown by a radius.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "record", serde(tag = "type", rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Piece {
    /// A sphere.
    Sphere(Sphere),
    /// A capsule, whose ends are apart.
    Capsule(Capsule),
    /// A box.
    Box(OrientedBox),
}

/// Engines refuse a side of length 0, so a flat piece is this thick, as a fraction of its length.
const LEAST_THICKNESS: f32 = 1e-4;

impl From<Capsule> for Piece {
    fn from(capsule @ Capsule { a, b, radius }: Capsule) -> Self {
        if a == b { Self::Sphere(Sphere::new(a, radius)) } else { Self::Capsule(capsule) }
    }
}

/// A flat box gets a little thickness.
impl From<OrientedBox> for Piece {
    fn from(solid: OrientedBox) -> Self {
        let least = Vec3::splat(solid.size.max_element() * LEAST_THICKNESS);
        Self::Box(OrientedBox { size: solid.size.max(least), ..solid })
    }
}

impl Piece {
    /// Its `type` in a record.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Sphere(_) => "sphere",
            Self::Capsule(_) => "capsule",
            Self::Box(_) => "box",
        }
    }

    /// The same piece in the space around `frame`.
    #[must_use]
    pub fn placed(&self, frame: Pose) -> Self {
        let place = |point: Vec3| frame.transform_point(point);
        match *self {
            Self::Sphere(Sphere { center, radius }) => {
                Self::Sphere(Sphere::new(place(center), radius))
            }
            Self::Capsule(Capsule { a, b, radius }) => {
                Self::Capsule(Capsule { a: place(a), b: place(b), radius })
            }
            Self::Box(OrientedBox { center, size, rotation }) => {
                let rotation = (frame.rotation.as_dquat() * rotation.as_dquat()).as_quat();
                Self::Box(OrientedBox { center: place(center), size, rotation })
            }
        }
    }

    /// A piece of the same kind that holds everything within `length` of this one.
    #[must_use]
    pub fn padded(&self, length: f64) -> Self {
        let grow = |size: f32, sides: f64| round_up(f64::from(size) + sides * length);
        match *self {
            Self::Sphere(it) => Self::Sphere(Sphere { radius: grow(it.radius, 1.0), ..it }),
            Self::Capsule(it) => Self::Capsule(Capsule { radius: grow(it.radius, 1.0), ..it }),
            Self::Box(it) => {
                Self::Box(OrientedBox { size: it.size.map(|size| grow(size, 2.0)), ..it })
            }
        }
    }

    /// The points whose convex hull, grown by the radius, is this piece.
    pub(crate) fn core(&self) -> (Vec<DVec3>, f64) {
        match self {
            Self::Sphere(it) => (vec![it.center.as_dvec3()], it.radius.into()),
            Self::Capsule(it) => (vec![it.a.as_dvec3(), it.b.as_dvec3()], it.radius.into()),
            Self::Box(it) => (it.corners().into(), 0.0),
        }
    }

    /// The faces of a piece without a radius, as indices of its core, anticlockwise from outside.
    #[cfg(feature = "load")]
    pub(crate) fn faces(&self) -> Vec<[u32; 3]> {
        const SIDES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        match self {
            Self::Sphere(_) | Self::Capsule(_) => Vec::new(),
            Self::Box(_) => SIDES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        }
    }

    /// Whether its numbers are finite, and no length is negative.
    pub fn is_valid(&self) -> bool {
        let (points, radius) = self.core();
        let is_inside_out = matches!(self, Self::Box(it) if it.size.min_element() < 0.0);
        (0.0..f64::INFINITY).contains(&radius)
            && !points.is_empty()
            && points.iter().all(|point| point.is_finite())
            && !is_inside_out
    }
}
