//! Adds the flag that helps to the library's messages, which name none.

use std::path::Path;

use crate::error::ErrorKind;
use crate::load::text::UNKNOWN_ENCODING;
use crate::record::{Collider, Failure, path_text};

const NAME_ENCODING: &str = "; give it with --name-encoding";

impl Failure {
    pub(crate) fn new(path: &Path, cause: &anyhow::Error) -> Self {
        Self { path: path_text(path), message: explain(cause) }
    }
}

/// The whole chain of causes, and what to try.
pub(crate) fn explain(cause: &anyhow::Error) -> String {
    let message = format!("{cause:#}");
    let hint = match ErrorKind::of(cause) {
        ErrorKind::UnknownFormat => "; for a raw vertex buffer, give --stride or --fvf",
        ErrorKind::EmptyScene => "; choose one with --scene",
        _ if message.ends_with(UNKNOWN_ENCODING) => NAME_ENCODING,
        _ => "",
    };
    message + hint
}

pub(crate) fn with_hints(mut collider: Collider) -> Collider {
    for warning in &mut collider.warnings {
        warning.message += match warning.code.as_str() {
            "rest-pose" => "; see --shape envelope",
            "encoding" if warning.message.ends_with(UNKNOWN_ENCODING) => NAME_ENCODING,
            "skin" => "; see --skin",
            _ => "",
        };
    }
    collider
}
