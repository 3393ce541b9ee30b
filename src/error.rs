//! Why a file could not be read or measured.

use std::collections::TryReserveError;
use std::path::{Path, PathBuf};

/// A file could not be read or measured. Displays as `path: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}{message}", path.display(), if path.as_os_str().is_empty() { "" } else { ": " })]
pub struct Error {
    kind: ErrorKind,
    path: PathBuf,
    message: String,
}

/// The sort of an [`Error`], for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file, or a buffer that it needs, does not exist.
    NotFound,
    /// It exists but cannot be read, or changed while it was being read.
    Io,
    /// It lies where files are not read from: outside the root, or at a URL or an absolute path.
    Forbidden,
    /// Nothing shows what the file is. A raw vertex buffer needs a layout.
    UnknownFormat,
    /// It is in a format or version, or needs an extension, that this release does not read.
    Unsupported,
    /// It is truncated, damaged or against its format.
    Malformed,
    /// It has no vertices.
    NoGeometry,
    /// The glTF scene has no vertices, but the file has other scenes.
    EmptyScene,
    /// It asks for more work or memory than the limits, or the machine, allow.
    Limit,
    /// An option or an argument is out of range, or asks for what was not loaded.
    InvalidInput,
    /// A decoder panicked.
    Internal,
}

/// An error with an explicit kind. Other errors are [`ErrorKind::Malformed`], unless they come from
/// I/O or allocation.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
struct Cause(ErrorKind, String);

impl ErrorKind {
    pub(crate) fn because(self, message: impl Into<String>) -> anyhow::Error {
        Cause(self, message.into()).into()
    }

    pub(crate) fn of(error: &anyhow::Error) -> Self {
        let cause = error.root_cause();
        if let Some(Cause(kind, _)) = cause.downcast_ref() {
            return *kind;
        }
        match cause.downcast_ref().map(std::io::Error::kind) {
            Some(std::io::ErrorKind::NotFound) => Self::NotFound,
            Some(std::io::ErrorKind::OutOfMemory) => Self::Limit,
            Some(_) => Self::Io,
            None if cause.is::<TryReserveError>() => Self::Limit,
            None => Self::Malformed,
        }
    }
}

/// As `anyhow::ensure!`, with an [`ErrorKind`] before the message.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let is_met: bool = $condition;
        if !is_met {
            return Err($crate::error::ErrorKind::$kind.because(format!($($message)+)));
        }
    };
}
pub(crate) use require;

impl Error {
    pub(crate) fn new(path: &Path, cause: &anyhow::Error) -> Self {
        Self { kind: ErrorKind::of(cause), path: path.to_owned(), message: format!("{cause:#}") }
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file, as it was named; empty if there was none.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The place in the file and the cause, for people to read.
    pub fn message(&self) -> &str {
        &self.message
    }
}
