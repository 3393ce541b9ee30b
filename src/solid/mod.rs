//! What all fits to a surface share. They work in the space where the model's smallest sphere is
//! the unit ball.

#[cfg(feature = "load")]
pub(crate) mod convex;
#[cfg(feature = "load")]
pub(crate) mod overshoot;
pub(crate) mod tree;
