//! From paths to measured models and written files.

pub(crate) mod atomic;
pub(crate) mod batch;
pub(crate) mod bounds;
mod config;
pub(crate) mod find;
mod freshness;
pub(crate) mod input;
pub(crate) mod job;
pub(crate) mod lists;
pub(crate) mod orphans;
pub(crate) mod output;
pub(crate) mod paths;
pub(crate) mod plan;
pub(crate) mod rules;
pub(crate) mod settings;
mod walk;

/// What a sidecar adds to its model's name.
pub(crate) const SIDECAR: &str = ".collider.json";
