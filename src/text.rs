//! From the bytes of a document to its text.

use std::borrow::Cow;

use anyhow::{Result, bail};
use encoding_rs::UTF_8;

use crate::error::require;

/// Refuses UTF-32, and UTF-16 without a byte order mark. Their zero bytes would be taken for binary
/// data or for the ends of names.
pub(crate) fn refuse_wide(head: &[u8]) -> Result<()> {
    let is_wide = matches!(
        head,
        [0xff, 0xfe, 0, 0, ..]
            | [0, 0, 0xfe, 0xff, ..]
            | [b'\t'..=b'~', 0, 0, 0, b'\t'..=b'~', 0, 0, 0, ..]
            | [0, 0, 0, b'\t'..=b'~', 0, 0, 0, b'\t'..=b'~', ..]
            | [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..]
            | [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..]
    );
    require!(
        !is_wide,
        Unsupported,
        "the text is UTF-32, or UTF-16 without a byte order mark; save it as UTF-8"
    );
    Ok(())
}

/// The text of a document, and the line of the first bytes that had to be replaced by U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<usize>) {
    let (text, _, has_errors) = UTF_8.decode(bytes);
    let replaced = has_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    let line = replaced.map(|at| line_of(text.as_bytes(), at));
    (text, line)
}

/// A whole document that must be Unicode.
pub(crate) fn unicode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    refuse_wide(bytes)?;
    match decode(bytes) {
        (text, None) => Ok(text),
        (_, Some(line)) => {
            bail!("line {line}: the text is neither UTF-8 nor UTF-16; save it as UTF-8")
        }
    }
}

/// `bytes` with `%XX` for each that is not UTF-8, so that different names stay different.
#[cfg(feature = "load")]
pub(crate) fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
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
