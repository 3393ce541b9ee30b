//! The text of OBJ and .x, whose keywords and numbers are ASCII and whose names are in no declared
//! encoding.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, WINDOWS_1252};

use crate::text::encoding;

/// `bytes` without a byte order mark, and converted if they are UTF-16. Other encodings stay as
/// they are.
pub(crate) fn narrow(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = encoding(bytes);
    if encoding == UTF_8 {
        return Cow::Borrowed(&bytes[mark..]);
    }
    Cow::Owned(encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned().into_bytes())
}

/// The encoding of names in OBJ and .x files. Parses from a WHATWG label, such as `windows-1251`.
/// The default guesses for each name: UTF-8, else Shift-JIS, else Latin-1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NameEncoding(Option<&'static Encoding>);

impl NameEncoding {
    /// For the names in a file that starts with `head`, once it is [`narrow`]. A byte order mark wins.
    pub(super) fn in_file(self, head: &[u8]) -> Self {
        if encoding(head) == (UTF_8, 0) { self } else { Self::default() }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> String {
        let guess = || {
            // Kana and common kanji start with bytes that are no letters in Latin-1.
            let japanese = || {
                bytes.iter().any(|byte| (0x81..=0x9f).contains(byte))
                    && !SHIFT_JIS.decode_without_bom_handling(bytes).1
            };
            match str::from_utf8(bytes) {
                Ok(_) => UTF_8,
                Err(_) if japanese() => SHIFT_JIS,
                Err(_) => WINDOWS_1252,
            }
        };
        self.0.unwrap_or_else(guess).decode_without_bom_handling(bytes).0.into_owned()
    }

    /// Whether `word` stops in the middle of a two-byte character, whose second byte can look like
    /// a brace.
    pub(super) fn ends_mid_character(self, word: &[u8]) -> bool {
        if word.last().is_none_or(|byte| *byte < 0x81) {
            return false;
        } else if let Some(encoding) = self.0 {
            return encoding != UTF_8 && self.decode(word).ends_with(char::REPLACEMENT_CHARACTER);
        }
        let mut at = 0;
        while at < word.len() {
            at += if matches!(word[at], 0x81..=0x9f | 0xe0..=0xfc) { 2 } else { 1 };
        }
        at > word.len()
            && word.iter().any(|byte| (0x81..=0x9f).contains(byte))
            && str::from_utf8(word).is_err()
    }
}

impl fmt::Display for NameEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.map_or("auto", Encoding::name))
    }
}

/// Text that is no label of a [`NameEncoding`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseNameEncodingError(String);

impl fmt::Display for ParseNameEncodingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let examples = "such as windows-1252, shift_jis or gbk";
        write!(f, "'{}' is no label of an encoding that extends ASCII, {examples}", self.0)
    }
}

impl std::error::Error for ParseNameEncodingError {}

impl FromStr for NameEncoding {
    type Err = ParseNameEncodingError;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        match Encoding::for_label(label.as_bytes()) {
            Some(encoding) if encoding.is_ascii_compatible() => Ok(Self(Some(encoding))),
            _ if label.eq_ignore_ascii_case("auto") => Ok(Self::default()),
            _ => Err(ParseNameEncodingError(label.to_owned())),
        }
    }
}

/// The start of some text from a file, fit to go in a message.
pub(super) fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 40;
    let more = if bytes.len() > SHOWN { "..." } else { "" };
    let shown = NameEncoding::default().decode(&bytes[..bytes.len().min(SHOWN)]);
    format!("'{}{more}'", shown.escape_debug())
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
