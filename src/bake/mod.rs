//! From paths to measured models and written files.

pub(crate) mod atomic;
pub(crate) mod batch;
pub(crate) mod inputs;
mod paths;
pub(crate) mod plan;
pub(crate) mod settings;
