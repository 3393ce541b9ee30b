//! Adds the flag that helps to the library's messages, which name none.

use std::path::Path;

use crate::error::ErrorKind;
use crate::record::{Collider, Failure, path_text};

impl Failure {
    pub(crate) fn new(path: &Path, cause: &anyhow::Error) -> Self {
        Self { path: path_text(path), message: explain(cause) }
    }
}

/// The whole chain of causes, and what to try.
pub(crate) fn explain(cause: &anyhow::Error) -> String {
    let hint = match ErrorKind::of(cause) {
        ErrorKind::UnknownFormat => "; for a raw vertex buffer, give --stride or --fvf",
        ErrorKind::EmptyScene => "; choose one with --scene",
        _ => "",
    };
    format!("{cause:#}{hint}")
}

pub(crate) fn with_hints(mut collider: Collider) -> Collider {
    for warning in &mut collider.warnings {
        warning.message += match warning.code.as_str() {
            "rest-pose" => "; see --shape envelope",
            "collision-helper" => "; see --ignore",
            "skin" => "; see --skin",
            _ => "",
        };
    }
    collider
}
