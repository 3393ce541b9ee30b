//! Adds the flag that helps to the library's errors, which name none.

use std::path::Path;

use crate::error::ErrorKind;
use crate::load::text::UNKNOWN_ENCODING;
use crate::record::{Failure, path_text};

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
        _ if message.ends_with(UNKNOWN_ENCODING) => "; give it with --name-encoding",
        _ => "",
    };
    message + hint
}
