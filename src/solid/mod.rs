//! What all fits to a surface share. They work in the space where the model's smallest sphere is
//! the unit ball.

pub(crate) mod convex;
pub(crate) mod overshoot;
pub(crate) mod tree;
