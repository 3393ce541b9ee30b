//! One model with the options of the command line, for the Python package.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use anyhow::Result;

use crate::error::{Error, ErrorKind};
use crate::fit::Method;
use crate::inputs::options::Options;
use crate::load::{Files, contain_panic};

/// The model's record as JSON. `options` is a JSON object with the keys of `bsphere.toml`. With
/// `bytes`, nothing is opened: `path` is only a name, and other files come from `buffers`.
pub fn measure(
    path: &Path,
    bytes: Option<Vec<u8>>,
    buffers: &HashMap<String, Vec<u8>>,
    options: &str,
) -> Result<String, Error> {
    let supply = |name: &str| buffers.get(name).cloned().ok_or(io::ErrorKind::NotFound.into());
    let measure = || -> Result<String> {
        // By way of a value, so that a message names no place in JSON that the user never saw.
        let options = serde_json::from_value::<Options>(serde_json::from_str(options)?)
            .map_err(|cause| ErrorKind::InvalidInput.because(cause.to_string()))?;
        options.check_complete()?;
        let settings = options.resolve(&[Method::Exact], None)?;
        let files = match bytes {
            Some(bytes) => Files::in_memory(path, bytes, &supply),
            None => Files::open(path, None, usize::MAX)?,
        };
        Ok(serde_json::to_string(&settings.report(&settings.read(&files)?)?)?)
    };
    contain_panic(measure).map_err(|cause| Error::new(path, &cause))
}
