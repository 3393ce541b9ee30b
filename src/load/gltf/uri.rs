//! Where a buffer's URI leads: into the URI itself, or to a file relative to the model.

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::load::{Blob, Files, text};

/// The scheme of `uri`, such as `https`. A drive letter counts as one.
fn scheme(uri: &str) -> Option<&str> {
    let in_scheme = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
    let (scheme, _) = uri.split_at_checked(uri.find(|c| !in_scheme(c))?)?;
    (uri[scheme.len()..].starts_with(':') && scheme.starts_with(char::is_alphabetic))
        .then_some(scheme)
}

/// Whether `uri` depends on the folder that the model is in.
pub(crate) fn is_relative(uri: &str) -> bool {
    scheme(uri).is_none() && !uri.starts_with(['/', '\\'])
}

pub(super) fn open(uri: &str, files: &mut Files) -> Result<Blob> {
    if scheme(uri).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data")) {
        return Ok(Blob::Memory(decode_data(uri).context("the data URI")?.into()));
    }
    // Exporters on Windows leave backslashes in.
    let name = text::name(&percent_decode_str(uri).collect::<Vec<u8>>()).replace('\\', "/");
    open_file(&name, uri, files).with_context(|| format!("cannot read '{name}'"))
}

fn open_file(name: &str, uri: &str, files: &mut Files) -> Result<Blob> {
    match scheme(name) {
        Some(scheme) if scheme.len() > 1 && !scheme.eq_ignore_ascii_case("file") => {
            bail!("URLs are refused: nothing is fetched from a network")
        }
        _ if !is_relative(name) => bail!("absolute paths are refused"),
        _ => {}
    }
    files.open_beside(name).or_else(|error| {
        // Some exporters do not escape a name that has a percent sign in it.
        let missing = error.downcast_ref::<std::io::Error>().is_some();
        if missing && name != uri { files.open_beside(uri) } else { Err(error) }
    })
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (kind, payload) = uri.split_once(',').context("it has no comma before its data")?;
    if !kind.ends_with(";base64") {
        return Ok(percent_decode_str(payload).collect());
    }
    STANDARD_NO_PAD.decode(payload.trim_end_matches('=')).or_else(|_| {
        // The rare payload that is wrapped in lines or escaped.
        let mut plain: Vec<u8> = percent_decode_str(payload).collect();
        plain.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
        STANDARD_NO_PAD.decode(plain).context("invalid base64")
    })
}
