//! The words and numbers on a line of STL or PLY text.

use anyhow::{Result, anyhow};

use super::number;
use super::text::{is_padding, odd_blank, quote};

pub(super) struct Words<'a> {
    /// What is left, of this line and those after it.
    pub(super) rest: &'a [u8],
    /// Whether a comma was read as a decimal point.
    pub(super) saw_comma: bool,
    /// Whether a run of zeros stood before more text, as where a block of the file was lost.
    pub(super) saw_hole: bool,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { rest: text, saw_comma: false, saw_hole: false }
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        loop {
            match self.rest {
                [b' ' | b'\t', rest @ ..] => self.rest = rest,
                [b'!'..=0x7f | b'\n' | b'\r', ..] | [] => return,
                [0, ..] => self.skip_zeros(),
                [..b' ', rest @ ..] => self.rest = rest,
                text => {
                    let Some(len) = odd_blank(text) else { return };
                    self.rest = &text[len..];
                }
            }
        }
    }

    #[cold]
    fn skip_zeros(&mut self) {
        // More zeros than would pad a name, and fewer than a disk sector.
        const HOLE: usize = 128;
        let len = self.rest.iter().take_while(|byte| **byte == 0).count();
        self.rest = &self.rest[len..];
        self.saw_hole |= len >= HOLE && !is_padding(&self.rest[..self.rest.len().min(HOLE)]);
    }

    /// The next word on this line; empty at its end.
    #[inline(always)]
    pub(super) fn word(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let len = self.rest.iter().take_while(|byte| **byte > b' ').count();
        self.rest.split_off(..len).expect("it was counted")
    }

    /// Takes `text` if that is just what comes next.
    #[inline(always)]
    pub(super) fn take(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Goes to the start of the next line. False if there is none.
    #[inline(always)]
    pub(super) fn next_line(&mut self) -> bool {
        let end = match self.rest {
            [b'\n' | b'\r', ..] => Some(0),
            rest => memchr::memchr2(b'\n', b'\r', rest),
        };
        let len = end.map(|end| end + if self.rest[end..].starts_with(b"\r\n") { 2 } else { 1 });
        self.rest = &self.rest[len.unwrap_or(self.rest.len())..];
        len.is_some()
    }

    /// Takes a number of `len` bytes, if that is the whole word.
    #[inline(always)]
    fn whole<T>(&mut self, parsed: Option<(T, usize)>) -> Option<T> {
        let (value, len) =
            parsed.filter(|(_, len)| self.rest.get(*len).is_none_or(|next| *next <= b' '))?;
        self.rest = &self.rest[len..];
        Some(value)
    }

    #[inline(always)]
    pub(super) fn float(&mut self) -> Result<f32> {
        self.skip_blanks();
        self.whole(number::float(self.rest)).map_or_else(|| self.odd_float(), Ok)
    }

    /// [`Words::float`], but quickest for the form of C's `%e` after at most one space.
    #[inline(always)]
    pub(super) fn scientific(&mut self) -> Result<f32> {
        let text = self.rest.strip_prefix(b" ").unwrap_or(self.rest);
        let Some((value, len)) = number::scientific(text) else { return self.float() };
        self.rest = &text[len..];
        Ok(value)
    }

    #[cold]
    fn odd_float(&mut self) -> Result<f32> {
        let word = self.word();
        let plain: Vec<u8> =
            word.iter().map(|byte| if *byte == b',' { b'.' } else { *byte }).collect();
        let parsed = number::float(&plain).filter(|(_, len)| *len == word.len());
        self.saw_comma = true;
        parsed.map(|(value, _)| value).ok_or_else(|| unexpected("a number", word))
    }

    /// Whole numbers of either sign, which some writers give a decimal point.
    #[inline(always)]
    pub(super) fn integer(&mut self) -> Result<i64> {
        self.skip_blanks();
        self.whole(number::unsigned(self.rest))
            .map_or_else(|| self.odd_integer(), |value| Ok(value.into()))
    }

    #[cold]
    fn odd_integer(&mut self) -> Result<i64> {
        let word = self.word();
        let value = fast_float2::parse::<f64, _>(word).ok().filter(|value| value.fract() == 0.0);
        value.map(|value| value as i64).ok_or_else(|| unexpected("a whole number", word))
    }
}

pub(super) fn unexpected(wanted: &str, word: &[u8]) -> anyhow::Error {
    match word {
        [] => anyhow!("the line ends where {wanted} should be; is the file truncated?"),
        _ => anyhow!("expected {wanted}, found {}", quote(word)),
    }
}
