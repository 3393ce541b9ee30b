//! Text as people save it.

use std::borrow::Cow;

use anyhow::{Result, anyhow, bail};
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The encoding that `head`, the start of a text, declares or shows, and the length of its mark.
/// Anything that extends ASCII is reported as UTF-8.
pub(super) fn encoding(head: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(head).unwrap_or(match head {
        [1..=127, 0, 1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, 0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    })
}

pub(crate) fn refuse_utf32(head: &[u8]) -> Result<()> {
    if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") {
        bail!("the text is UTF-32; save it as UTF-8");
    }
    Ok(())
}

/// `bytes` without a byte order mark, and converted if they are UTF-16. Other encodings stay as
/// they are, since their keywords and numbers are ASCII.
pub(crate) fn narrow(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = encoding(bytes);
    if encoding == UTF_8 {
        return Cow::Borrowed(&bytes[mark..]);
    }
    Cow::Owned(encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned().into_bytes())
}

/// A whole document that must be Unicode.
pub(crate) fn unicode(bytes: &[u8]) -> Result<String> {
    refuse_utf32(bytes)?;
    String::from_utf8(narrow(bytes).into_owned()).map_err(|error| {
        let line = line_of(error.as_bytes(), error.utf8_error().valid_up_to());
        anyhow!("line {line}: the text is neither UTF-8 nor UTF-16; save it as UTF-8")
    })
}

/// A name in no declared encoding: UTF-8, Shift-JIS or Latin-1.
pub(super) fn name(bytes: &[u8]) -> String {
    if let Ok(name) = str::from_utf8(bytes) {
        return name.to_owned();
    }
    // Kana and common kanji start with bytes that are no letters in Latin-1.
    let japanese = bytes.iter().any(|byte| (0x81..=0x9f).contains(byte));
    let decoded = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes);
    let decoded = decoded.filter(|_| japanese);
    decoded.unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0).into_owned()
}

/// Whether `word` stops in the middle of a Shift-JIS character, whose second byte can look like a
/// backslash or a brace.
pub(super) fn ends_in_shift_jis_lead(word: &[u8]) -> bool {
    if word.last().is_none_or(|byte| *byte < 0x81) || str::from_utf8(word).is_ok() {
        return false;
    }
    let mut at = 0;
    while at < word.len() {
        at += if matches!(word[at], 0x81..=0x9f | 0xe0..=0xfc) { 2 } else { 1 };
    }
    at > word.len() && word.iter().any(|byte| (0x81..=0x9f).contains(byte))
}

/// The line of byte `at`, counted from 1, with any of the three line ends.
pub(crate) fn line_of(text: &[u8], at: usize) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &text[..at.min(text.len())]);
    1 + ends.filter(|end| text[*end] == b'\n' || text.get(end + 1) != Some(&b'\n')).count()
}

/// The start of some text from a file, fit to go in a message.
pub(super) fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 40;
    let more = if bytes.len() > SHOWN { "..." } else { "" };
    format!("'{}{more}'", name(&bytes[..bytes.len().min(SHOWN)]).escape_debug())
}

/// The length of the invisible character, other than ASCII's, that `text` starts with: a byte order
/// mark from joining files, a no-break space, or a wide space in UTF-8 or Shift-JIS.
pub(super) fn odd_blank(text: &[u8]) -> Option<usize> {
    match text {
        [0xef, 0xbb, 0xbf, ..] | [0xe3, 0x80, 0x80, ..] => Some(3),
        [0xc2, 0xa0, ..] | [0x81, 0x40, ..] => Some(2),
        _ => None,
    }
}

/// Whether `word` is one of `keywords`, which have spaces between them, in any case.
pub(super) fn is_among(keywords: &str, word: &[u8]) -> bool {
    keywords.split(' ').any(|keyword| keyword.as_bytes().eq_ignore_ascii_case(word))
}
