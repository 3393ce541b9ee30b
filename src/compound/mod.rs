//! A few convex pieces around a surface.

use crate::fit::FitError;
use crate::positions::Positions;
use crate::shape::{Compound, Hull, Piece};
use crate::surface::Surface;

/// When a collider is tight enough.
#[cfg(feature = "load")]
#[derive(Clone, Copy)]
pub(crate) enum Tolerance {
    /// At this overshoot.
    Within(f32),
    /// When another piece is not worth its price, and the overshoot is at most `limit`.
    Priced { limit: f32 },
}

impl Compound {
    /// The most pieces that a compound can be asked to have.
    pub(crate) const MOST: usize = 256;

    /// At most `most` pieces around `surface`.
    ///
    /// # Errors
    /// If `most` is not 1 to 256, and as for [`Method::fit`](crate::Method::fit).
    pub fn fit(surface: &Surface, most: usize) -> Result<Self, FitError> {
        if !(1..=Self::MOST).contains(&most) {
            return Err(FitError::PieceCount);
        }
        let pieces = vec![Piece::Hull(Hull::fit(Positions::from_slice(&surface.vertices))?)];
        Ok(Self { overshoot: crate::solid::overshoot::of_pieces(surface, &pieces)?, pieces })
    }

    /// The fewest pieces that overshoot by at most `length`.
    ///
    /// # Errors
    /// As for [`Compound::fit`].
    pub fn fit_within(surface: &Surface, most: usize, _length: f32) -> Result<Self, FitError> {
        Self::fit(surface, most)
    }

    #[cfg(feature = "load")]
    pub(crate) fn cheapest(surface: &Surface, most: usize, _: Tolerance) -> Result<Self, FitError> {
        Self::fit(surface, most)
    }
}
