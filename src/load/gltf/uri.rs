//! Where a buffer's URI leads: into the URI itself, or to a file relative to the model.

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::error::require;
use crate::load::{Blob, Files, NameEncoding};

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

/// Calls `visit` with every URI: of buffers, of images, and of whatever extensions add.
#[cfg(feature = "cli")]
pub(crate) fn for_each(value: &mut serde_json::Value, visit: &mut impl FnMut(&mut String)) {
    use serde_json::Value;
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each(item, visit)),
        Value::Object(members) => {
            for (key, member) in members.iter_mut().filter(|(key, _)| *key != "extras") {
                match member {
                    Value::String(uri) if key == "uri" || key.ends_with("Uri") => visit(uri),
                    _ => for_each(member, visit),
                }
            }
        }
        _ => {}
    }
}

pub(super) fn open(uri: &str, files: &Files<'_>) -> Result<Blob> {
    if scheme(uri).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data")) {
        return Ok(Blob::Memory(decode_data(uri).context("the data URI")?.into()));
    }
    let name = NameEncoding::default().decode(&percent_decode_str(uri).collect::<Vec<u8>>());
    // Exporters on Windows leave backslashes in.
    let name = name.replace('\\', "/");
    open_file(&name, uri, files).with_context(|| format!("cannot read '{name}'"))
}

fn open_file(name: &str, uri: &str, files: &Files<'_>) -> Result<Blob> {
    // An escaped colon is part of a file's name, and starts no URL.
    let is_url = |scheme: &str| scheme.len() > 1 && !scheme.eq_ignore_ascii_case("file");
    let is_local = !scheme(uri).is_some_and(is_url);
    require!(is_local, Forbidden, "URLs are refused: nothing is fetched from a network");
    let is_rooted = matches!(name.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);
    require!(is_relative(uri) && !is_rooted, Forbidden, "absolute paths are refused");
    files.open_buffer(name).or_else(|error| {
        // Some exporters do not escape a name that has a percent sign in it.
        let missing = error.downcast_ref::<std::io::Error>().is_some();
        if missing && name != uri { files.open_buffer(uri) } else { Err(error) }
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
