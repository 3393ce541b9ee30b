//! Walks the words and lines of OBJ text.

use crate::load::text::odd_blank;

pub(super) struct Cursor<'a> {
    pub(super) text: &'a [u8],
    pub(super) at: usize,
    /// The line ends passed so far.
    pub(super) line: usize,
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Whether a word that reached the cursor would end there.
    #[inline(always)]
    pub(super) fn at_word_end(&self) -> bool {
        self.text.get(self.at).is_none_or(|byte| *byte <= b' ' || matches!(byte, b'#' | b'\\'))
    }

    /// Moves to the next word of the statement, over continued lines. False if there is none.
    #[inline(always)]
    pub(super) fn next_word(&mut self) -> bool {
        loop {
            match self.text.get(self.at) {
                None | Some(b'\n' | b'\r' | b'#' | 0 | 0x1a) => return false,
                Some(byte) if is_blank(*byte) => self.at += 1,
                Some(b'\\') if self.continue_line() => {}
                Some(_) => return true,
            }
        }
    }

    /// Steps over a backslash and the line end after it, if that is all that follows.
    #[cold]
    fn continue_line(&mut self) -> bool {
        let after = self.rest()[1..].iter().find(|byte| !is_blank(**byte));
        let continues = matches!(after, None | Some(b'\n' | b'\r'));
        if continues {
            self.finish_line();
        }
        continues
    }

    /// The word at the cursor, of at least one byte, which it moves past.
    pub(super) fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        self.at += 1;
        while !self.at_word_end() {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// The rest of this line, without its end. Moves to the start of the next.
    #[inline(always)]
    pub(super) fn finish_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let len = match rest.first() {
            Some(b'\n' | b'\r') => 0,
            _ => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
        };
        self.at += len;
        if len < rest.len() {
            self.at += if rest[len..].starts_with(b"\r\n") { 2 } else { 1 };
            self.line += 1;
        }
        &rest[..len]
    }

    /// Steps over blanks, and over the invisible characters that editors and joined files leave at
    /// the start of a line.
    pub(super) fn skip_indent(&mut self) {
        loop {
            self.at += match self.rest() {
                [byte, ..] if is_blank(*byte) => 1,
                rest => match odd_blank(rest) {
                    Some(len) => len,
                    None => return,
                },
            };
        }
    }
}
