//! The tokens of a text body.

use anyhow::{Context, Result, anyhow, bail};

use super::tokens::{Token, Tokens};
use crate::load::text::UNKNOWN_ENCODING;
use crate::load::{NameEncoding, number, text};
use crate::text::line_of;

#[derive(Clone)]
pub(super) struct Text<'a> {
    file: &'a [u8],
    at: usize,
    names: NameEncoding,
}

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == b',' || byte == b';'
}

impl<'a> Text<'a> {
    pub(super) fn new(file: &'a [u8], at: usize, names: NameEncoding) -> Self {
        Self { file, at, names }
    }

    /// Skips separators and comments, and gives what follows.
    #[inline(always)]
    fn rest(&mut self) -> &'a [u8] {
        let mut rest = &self.file[self.at..];
        loop {
            rest = match rest {
                [byte, after @ ..] if is_separator(*byte) => after,
                [b'#', ..] | [b'/', b'/', ..] => {
                    &rest[memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..]
                }
                _ => break,
            };
        }
        self.at = self.file.len() - rest.len();
        rest
    }

    /// Takes the `#1` of `Box #1 {`. 3ds Max numbers names so, and as a comment it would hide the brace.
    fn name_number(&mut self) -> Option<&'a [u8]> {
        let blanks =
            |text: &[u8]| text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let start = self.at + blanks(&self.file[self.at..]);
        let rest @ [b'#', b'0'..=b'9', ..] = &self.file[start..] else { return None };
        let (word, after) = rest.split_at(self.word_len(start).ok()?);
        matches!(after.get(blanks(after)), Some(b'{' | b'}')).then(|| {
            self.at = start + word.len();
            word
        })
    }

    /// Takes what lies between the byte at the cursor and `close`.
    fn enclosed(&mut self, close: u8) -> Option<&'a [u8]> {
        let inside = &self.file[self.at + 1..];
        let len = memchr::memchr(close, inside)?;
        self.at += len + 2;
        Some(&inside[..len])
    }

    /// Takes a number that `parse` finds, if a separator, a brace or a comment ends it.
    #[inline(always)]
    fn number<T>(&mut self, parse: impl Fn(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        let rest = self.rest();
        let (value, len) = parse(rest)?;
        let ends = |byte: &u8| is_separator(*byte) || matches!(byte, b'}' | b'#' | b'/');
        rest.get(len).is_some_and(ends).then(|| {
            self.at += len;
            value
        })
    }

    #[cold]
    fn expected(&mut self, what: &str) -> anyhow::Error {
        let rest = self.rest();
        let len = self.word_len(self.at).unwrap_or(1);
        if len == rest.len() && rest != b"}" {
            return anyhow!("the file is truncated: expected {what}");
        }
        anyhow!("expected {what}, but found {}", text::quote(&rest[..len]))
    }

    /// The length of the word at `start`: at least a byte, if there is one.
    fn word_len(&self, start: usize) -> Result<usize> {
        let (before, rest) = self.file.split_at(start);
        for len in 1..rest.len() {
            let (word, after) = rest.split_at(len);
            let ends = match after {
                [b'{' | b'}', ..] if len <= LONGEST_NAME => {
                    let is_inside = self.names.ends_mid_character(word);
                    let Some(is_inside) = is_inside.or_else(|| is_brace_in_name(before, after))
                    else {
                        let name = text::quote(&rest[..=len]);
                        bail!("the brace in {name} may be half a character: {UNKNOWN_ENCODING}");
                    };
                    !is_inside
                }
                [b'{' | b'}' | b'"' | b'<', ..] | [b'/', b'/', ..] => true,
                _ => is_separator(after[0]),
            };
            if ends {
                return Ok(len);
            }
        }
        Ok(rest.len())
    }
}

/// Only a word short enough to be a name is decoded, which keeps a long one linear.
const LONGEST_NAME: usize = 256;

/// Whether the grammar puts the brace that starts `after` inside a name of unknown encoding, as the
/// second byte of a character. `before` precedes the name. `None` if it allows both.
fn is_brace_in_name(before: &[u8], after: &[u8]) -> Option<bool> {
    let (brace, after) = (after[0], &after[1..after.len().min(LONGEST_NAME)]);
    // What follows a true brace is a type, a number or a brace, and so ASCII.
    if after.first().is_some_and(|byte| !byte.is_ascii()) {
        return Some(true);
    }
    // If the name goes on, another brace must end it: a reference's on the same line.
    let is_reference = before.trim_ascii_end().ends_with(b"{");
    let closer = if is_reference { b'}' } else { b'{' };
    let is_blank = |byte: &&u8| **byte == b' ' || **byte < b' ' && !is_reference;
    let in_name = |byte: &&u8| !is_separator(**byte) && !b"{}".contains(byte);
    let mut next = after.iter().skip_while(in_name).skip_while(is_blank);
    match (next.next() == Some(&closer), brace == closer) {
        (true, true) => None,
        (goes_on, is_closer) => Some(goes_on || !is_closer && is_reference),
    }
}

impl<'a> Tokens<'a> for Text<'a> {
    fn next(&mut self) -> Result<Token<'a>> {
        if let Some(number) = self.name_number() {
            return Ok(Token::Word(number));
        }
        while let Some(len) = text::odd_blank(self.rest()) {
            self.at += len;
        }
        if let Some(guid) = self.guid() {
            return Ok(Token::Guid(guid));
        }
        let rest = self.rest();
        let (token, len) = match rest.first() {
            None => (Token::End, 0),
            Some(b'{') => (Token::Open, 1),
            Some(b'}') => (Token::Close, 1),
            Some(b'"') => {
                let string = self.enclosed(b'"').context("the file is truncated in a string")?;
                (Token::String(string), 0)
            }
            Some(_) => {
                let len = self.word_len(self.at)?;
                (Token::Word(&rest[..len]), len)
            }
        };
        self.at += len;
        Ok(token)
    }

    fn guid(&mut self) -> Option<&'a [u8]> {
        let inside = self.rest().strip_prefix(b"<")?;
        let mut after =
            inside.iter().skip_while(|byte| byte.is_ascii_hexdigit() || b"- ".contains(byte));
        (after.next() == Some(&b'>')).then(|| self.enclosed(b'>'))?.map(<[u8]>::trim_ascii)
    }

    #[inline(always)]
    fn integer(&mut self) -> Result<u32> {
        self.number(number::unsigned).ok_or_else(|| self.expected("a count or an index in range"))
    }

    #[inline(always)]
    fn float(&mut self) -> Result<f32> {
        self.number(number::float).ok_or_else(|| self.expected("a number"))
    }

    fn time(&mut self) -> Result<f64> {
        let parse = |text: &[u8]| {
            fast_float2::parse_partial::<f64, _>(text).ok().filter(|(time, _)| time.is_finite())
        };
        // Printed as unsigned, a time before 0 has wrapped round.
        let unwrap =
            |time: f64| if time > f64::from(i32::MAX) { time - (1u64 << 32) as f64 } else { time };
        self.number(parse).map(unwrap).ok_or_else(|| self.expected("a time"))
    }

    fn is_at_number(&mut self) -> bool {
        matches!(self.rest(), [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9' | b'.', ..])
    }

    fn began_line(&self, word: &[u8]) -> bool {
        let before =
            self.file[..self.at - word.len()].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, Some(b'\n' | b'\r'))
    }

    fn room(&self) -> usize {
        (self.file.len() - self.at) / 2
    }

    fn offset(&self) -> usize {
        self.at
    }

    fn place(&self, offset: usize) -> String {
        format!("line {}", line_of(self.file, offset))
    }
}
