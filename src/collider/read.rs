//! Reads a stored record back.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::record::{FORMAT, Record, VERSION};
use crate::load::{Files, text};
use crate::model::Error;

/// What every version of the record starts with.
#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<u64>,
}

impl Record {
    /// Reads a sidecar, a JSON manifest, or the saved output of `inspect --format json`. Every number
    /// has the bits that were computed. Fields that this release does not know are ignored.
    ///
    /// # Errors
    /// If the file is not such a record, or has a newer `version` than this release reads.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || Self::parse(&Files::open(path, None, usize::MAX)?.model().load()?);
        read().map_err(|cause| Error::new(path, &cause))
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
        ensure!(
            version <= VERSION,
            "the record has version {version}, which is newer than the {VERSION} that this bsphere reads; upgrade bsphere"
        );
        record.context("invalid collider record")
    }
}
