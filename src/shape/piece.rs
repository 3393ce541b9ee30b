//! The convex pieces that a collider is made of.

use glam::{DVec3, Vec3};

use super::{Capsule, Hull, OrientedBox, Pose, Sphere};

/// One piece of a collider. Each but a mesh is the convex hull of a few points, grown by a radius.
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
    /// A convex hull.
    Hull(Hull),
    /// The body's own triangles, which are not repeated here.
    Mesh,
}

/// Finding a hull's faces takes quadratic time, and no engine takes nearly so many points.
const MOST_POINTS: usize = 4096;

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
            Self::Hull(_) => "hull",
            Self::Mesh => "mesh",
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
            Self::Hull(ref hull) => {
                Self::Hull(Hull { points: hull.points.iter().copied().map(place).collect() })
            }
            Self::Mesh => Self::Mesh,
        }
    }

    /// The points whose convex hull, grown by the radius, is this piece.
    pub(crate) fn core(&self) -> (Vec<DVec3>, f64) {
        match self {
            Self::Sphere(it) => (vec![it.center.as_dvec3()], it.radius.into()),
            Self::Capsule(it) => (vec![it.a.as_dvec3(), it.b.as_dvec3()], it.radius.into()),
            Self::Box(it) => (it.corners().into(), 0.0),
            Self::Hull(it) => (it.points.iter().map(|point| point.as_dvec3()).collect(), 0.0),
            Self::Mesh => (Vec::new(), 0.0),
        }
    }

    /// Whether its numbers are finite, no length is negative, and a hull has 1 to 4,096 points.
    pub fn is_valid(&self) -> bool {
        let (points, radius) = self.core();
        let is_inside_out = matches!(self, Self::Box(it) if it.size.min_element() < 0.0);
        (0.0..f64::INFINITY).contains(&radius)
            && ((1..=MOST_POINTS).contains(&points.len()) || *self == Self::Mesh)
            && points.iter().all(|point| point.is_finite())
            && !is_inside_out
    }
}
