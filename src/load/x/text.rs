//! The tokens of a text body.

use anyhow::{Context, Result, anyhow};

use super::tokens::{Token, Tokens};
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
        let (word, after) = rest.split_at(word_len(rest, self.names));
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
        let len = word_len(rest, self.names);
        if len == rest.len() && rest != b"}" {
            return anyhow!("the file is truncated: expected {what}");
        }
        anyhow!("expected {what}, but found {}", text::quote(&rest[..len]))
    }
}

/// The length of the word that `rest` starts with: at least a byte, if there is one.
fn word_len(rest: &[u8], names: NameEncoding) -> usize {
    // Only a word short enough to be a name is decoded, which keeps a long one linear.
    const LONGEST_NAME: usize = 256;
    let ends_at = |at: &usize| match &rest[*at..] {
        [b'{' | b'}', ..] => *at > LONGEST_NAME || !names.ends_mid_character(&rest[..*at]),
        [b'"' | b'<', ..] | [b'/', b'/', ..] => true,
        other => is_separator(other[0]),
    };
    (1..rest.len()).find(ends_at).unwrap_or(rest.len())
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
                let len = word_len(rest, self.names);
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
