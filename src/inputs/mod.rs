//! From paths and `bsphere.toml` to models with their settings, for every command.

pub(crate) mod batch;
pub(crate) mod bounds;
pub(crate) mod chain;
mod config;
pub(crate) mod find;
mod globs;
pub(crate) mod hints;
pub(crate) mod ignored;
pub(crate) mod input;
pub(crate) mod options;
mod own_outputs;
pub(crate) mod paths;
pub(crate) mod rules;
pub(crate) mod settings;
pub(crate) mod walk;

pub(crate) use config::CONFIG_NAME;

/// What the names of our unfinished files and private folders start with.
pub(crate) const PRIVATE: &str = ".bsphere-";
