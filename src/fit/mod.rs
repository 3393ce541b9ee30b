//! Fitting spheres and boxes around [`Positions`].

mod capsule;
mod centroid;
mod d3dx;
mod each;
mod enclosing;
mod exact;
pub(crate) mod outward;
mod pivot;
mod ritter;
#[cfg(feature = "load")]
mod upright;

use std::fmt;
use std::str::FromStr;

use crate::positions::Positions;
use crate::shape::{Aabb, Sphere};
use crate::simd;

pub use each::ListError;

/// A way to fit a sphere.
///
/// Three promises:
/// 1. **It holds.** Except with [`Method::D3dx`], every point lies in the sphere, both in exact
///    arithmetic and by the plain `f32` test `dx*dx + dy*dy + dz*dz <= r*r`.
/// 2. **It is smallest.** [`Method::Exact`] exceeds the least possible radius by at most 1e-6 of it,
///    plus the rounding of its centre to `f32`. Below a radius of 1e-18, where `f32` squares
///    underflow, the first promise wins.
/// 3. **It repeats.** The same points give the same bits at any thread count and on any CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The smallest enclosing sphere.
    #[default]
    Exact,
    /// Ritter's (1990) sphere, with the steps of DirectXMath's `BoundingSphere::CreateFromPoints`.
    /// Depends on the order of the points.
    Ritter,
    /// Centred on the mean of the points, which is summed in `f64`.
    Centroid,
    /// `D3DXComputeBoundingSphere`, bit for bit as Wine computes it. Its `f32` mean drifts on large
    /// inputs, and its radius is rounded to nearest, so a point can lie just outside.
    D3dx,
    /// The smallest sphere centred on the origin, for code that tests a position and a radius alone.
    Pivot,
}

impl Method {
    /// In the order of their numbers in the C header.
    pub(crate) const ALL: [Self; 5] =
        [Self::Exact, Self::Ritter, Self::Centroid, Self::D3dx, Self::Pivot];

    /// Fits a sphere around `points`. Large inputs use the current rayon pool.
    ///
    /// # Errors
    /// If there are no points, one is NaN or infinite, or the sphere is beyond `f32`.
    pub fn fit(self, points: Positions<'_>) -> Result<Sphere, FitError> {
        checked(points, |points| {
            let sphere = match self {
                Self::Exact => exact::fit(points)?,
                Self::Ritter => ritter::fit(points)?,
                Self::Centroid => centroid::fit(points),
                Self::D3dx => d3dx::fit(points),
                Self::Pivot => pivot::fit(points),
            };
            (sphere.center.is_finite() && sphere.radius.is_finite()).then_some(sphere)
        })
    }

    /// The name on the command line and in JSON, which [`str::parse`] reads back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Ritter => "ritter",
            Self::Centroid => "centroid",
            Self::D3dx => "d3dx",
            Self::Pivot => "pivot",
        }
    }
}

impl Aabb {
    /// The smallest box around `points`.
    ///
    /// # Errors
    /// If there are no points, or one is NaN or infinite.
    pub fn fit(points: Positions<'_>) -> Result<Self, FitError> {
        checked(points, simd::bounds)
    }
}

/// Runs `fit`, whose passes notice bad points for free, and looks for the cause only if it fails.
fn checked<'a, T>(
    points: Positions<'a>,
    fit: impl FnOnce(Positions<'a>) -> Option<T>,
) -> Result<T, FitError> {
    if points.is_empty() {
        return Err(FitError::Empty);
    }
    fit(points).ok_or_else(|| match points.iter().position(|point| !point.is_finite()) {
        Some(index) => FitError::NotFinite { index },
        None => FitError::Overflow,
    })
}

/// Why nothing could be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// There are no points.
    #[error("there are no vertices")]
    Empty,
    /// A point has a NaN or infinite coordinate.
    #[error("vertex {index} is NaN or infinite")]
    NotFinite {
        /// The first such point, counted from 0.
        index: usize,
    },
    /// The sphere is too large for `f32`, or for [`Method::D3dx`], a step on the way to it is.
    #[error("the sphere overflows f32")]
    Overflow,
    /// A cover was asked for with no spheres, or more than 1,024.
    #[error("a cover has 1 to {} spheres", crate::Cover::MOST)]
    SphereCount,
    /// A compound was asked for with no pieces, or more than 256.
    #[error("a compound has 1 to {} pieces", crate::Compound::MOST)]
    PieceCount,
    /// A list names a vertex beyond the buffer.
    #[error("there is no vertex {index}")]
    NoSuchVertex {
        /// The first such index.
        index: u32,
    },
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no [`Method`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not a method; choose from {names}", names = Method::ALL.map(Method::name).join(", "))]
pub struct ParseMethodError(String);

impl FromStr for Method {
    type Err = ParseMethodError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = |method: &Self| method.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| ParseMethodError(text.to_owned()))
    }
}
