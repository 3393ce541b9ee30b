//! From the bytes of a document to its text.

use std::borrow::Cow;

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::require;

/// The encoding that `head`, the start of a text, declares or shows, and the length of its mark.
/// Anything that extends ASCII is reported as UTF-8.
pub(crate) fn encoding(head: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(head).unwrap_or(match head {
        [1..=127, 0, 1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, 0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    })
}

pub(crate) fn refuse_utf32(head: &[u8]) -> Result<()> {
    let is_utf32 = head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff");
    require!(!is_utf32, Unsupported, "the text is UTF-32; save it as UTF-8");
    Ok(())
}

/// The text of a document, and the line of the first bytes that had to be replaced by U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<usize>) {
    let (text, _, has_errors) = encoding(bytes).0.decode(bytes);
    let replaced = has_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    let line = replaced.map(|at| line_of(text.as_bytes(), at));
    (text, line)
}

/// A whole document that must be Unicode.
pub(crate) fn unicode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    refuse_utf32(bytes)?;
    match decode(bytes) {
        (text, None) => Ok(text),
        (_, Some(line)) => {
            bail!("line {line}: the text is neither UTF-8 nor UTF-16; save it as UTF-8")
        }
    }
}

/// The line of byte `at`, counted from 1, with any of the three line ends.
pub(crate) fn line_of(text: &[u8], at: usize) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &text[..at.min(text.len())]);
    1 + ends.filter(|end| text[*end] == b'\n' || text.get(end + 1) != Some(&b'\n')).count()
}

/// Whether a terminal or an editor would act on `c` instead of showing it.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
