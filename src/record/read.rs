//! A record from and to text.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{FORMAT, Record, VERSION, json};
use crate::error::{Error, require};
use crate::text;

/// What every version of the record starts with.
#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<u64>,
}

impl Record {
    /// Reads a sidecar, a JSON manifest, or the saved output of `inspect --format json`. Every number
    /// has the bits that were computed. Fields that this release does not know are ignored.
    /// [`str::parse`] does the same for text.
    ///
    /// # Errors
    /// If the file is not such a record, or has a newer `version` than this release reads.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || {
            // Checked first, since opening a pipe would wait for ever.
            require!(path.metadata()?.is_file(), Io, "not a regular file");
            Self::parse(&std::fs::read(path)?)
        };
        read().map_err(|cause| Error::new(path, &cause))
    }

    /// Whether `bytes` are a whole record, even if of a version that is too new to read.
    #[cfg(feature = "cli")]
    pub(crate) fn is_sound(bytes: &[u8]) -> bool {
        let is_newer = |cause| crate::ErrorKind::of(&cause) == crate::ErrorKind::Unsupported;
        Self::parse(bytes).map_or_else(is_newer, |_| true)
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text::unicode(bytes)?;
        let record = serde_json::from_str::<Self>(&text);
        // A newer record may not parse at all, and its version is then the better message.
        let heading = match &record {
            Ok(record) => {
                Heading { format: Some(record.format.clone()), version: Some(record.version) }
            }
            Err(_) => serde_json::from_str(&text).context("not a collider record")?,
        };
        let is_ours = heading.format.as_deref() == Some(FORMAT);
        ensure!(is_ours, "not a collider record: its \"format\" is not \"{FORMAT}\"");
        let version =
            heading.version.filter(|version| *version > 0).context("the record has no version")?;
        require!(
            version <= VERSION,
            Unsupported,
            "the record has version {version}, which is newer than the {VERSION} that this bsphere reads; upgrade bsphere"
        );
        let record = record.context("invalid collider record")?;
        for model in &record.models {
            model.check_bodies().with_context(|| format!("invalid collider of {}", model.path))?;
        }
        Ok(record)
    }
}

impl FromStr for Record {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text.as_bytes()).map_err(|cause| Error::new(Path::new(""), &cause))
    }
}

/// The JSON, byte for byte as the program writes it.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&json::render(self))
    }
}
