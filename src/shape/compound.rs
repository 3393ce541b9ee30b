use super::Piece;

/// The union of some convex pieces, as [`Compound::fit`] gives it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Compound {
    /// Hulls, boxes, capsules and spheres, the largest first.
    pub pieces: Vec<Piece>,
    /// How far the outside of the union stands from the model at most.
    pub overshoot: f32,
}
