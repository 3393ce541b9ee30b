//! The tokens of a binary body.

use anyhow::{Context, Result, bail};
use bytemuck::pod_read_unaligned as read;

use super::tokens::{Token, Tokens};

const NAME: u16 = 1;
const STRING: u16 = 2;
const INTEGER: u16 = 3;
const GUID: u16 = 5;
const INTEGER_LIST: u16 = 6;
const FLOAT_LIST: u16 = 7;
const OPEN: u16 = 10;
const CLOSE: u16 = 11;
const COMMA: u16 = 19;
const SEMICOLON: u16 = 20;
const TEMPLATE: u16 = 31;

#[derive(Clone)]
pub(super) struct Binary<'a> {
    file: &'a [u8],
    at: usize,
    float_size: usize,
    /// What is left of the latest list. Lists ignore the boundaries between an object's members.
    integers: &'a [u8],
    floats: &'a [u8],
}

impl<'a> Binary<'a> {
    pub(super) fn new(file: &'a [u8], at: usize, doubles: bool) -> Self {
        Self { file, at, float_size: if doubles { 8 } else { 4 }, integers: &[], floats: &[] }
    }

    fn peek(&self) -> Option<u16> {
        self.file.get(self.at..self.at + 2).map(read)
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let taken = self.file[self.at..].get(..len).context("the file is truncated")?;
        self.at += len;
        Ok(taken)
    }

    /// Takes a count, and that many items of `size` bytes.
    fn counted(&mut self, size: usize) -> Result<&'a [u8]> {
        let count: u32 = read(self.take(4)?);
        self.take((count as usize).saturating_mul(size))
    }

    /// Takes one token. Numbers go to the lists, and they and punctuation give `None`.
    fn step(&mut self) -> Result<Option<Token<'a>>> {
        match read(self.take(2)?) {
            NAME => return Ok(Some(Token::Word(self.counted(1)?))),
            STRING => return Ok(Some(Token::String(self.counted(1)?))),
            GUID => return Ok(Some(Token::Guid(self.take(16)?))),
            OPEN => return Ok(Some(Token::Open)),
            CLOSE => return Ok(Some(Token::Close)),
            TEMPLATE => return Ok(Some(Token::Word(b"template"))),
            INTEGER => self.integers = self.take(4)?,
            INTEGER_LIST => self.integers = self.counted(4)?,
            FLOAT_LIST => self.floats = self.counted(self.float_size)?,
            // Padding, brackets, separators, and the types of a template's members.
            0 | 12..=20 | 40..=52 => {}
            unknown => bail!("{unknown} is not a token of binary .x"),
        }
        Ok(None)
    }

    /// Moves on until a list has a number in it.
    #[cold]
    fn refill(&mut self) -> Result<()> {
        while self.integers.is_empty() && self.floats.is_empty() {
            match self.peek() {
                None | Some(INTEGER | INTEGER_LIST | FLOAT_LIST | COMMA | SEMICOLON) => {
                    self.step()?
                }
                Some(_) => bail!("expected a number, but the object has no more"),
            };
        }
        Ok(())
    }
}

impl<'a> Tokens<'a> for Binary<'a> {
    fn next(&mut self) -> Result<Token<'a>> {
        loop {
            (self.integers, self.floats) = (&[], &[]);
            if matches!(self.file[self.at..], [] | [0]) {
                return Ok(Token::End);
            } else if let Some(token) = self.step()? {
                return Ok(token);
            }
        }
    }

    fn guid(&mut self) -> Option<&'a [u8]> {
        (self.peek() == Some(GUID)).then(|| self.take(18).ok())?.map(|token| &token[2..])
    }

    #[inline(always)]
    fn integer(&mut self) -> Result<u32> {
        if self.integers.is_empty() {
            self.refill()?;
        }
        self.integers.split_off(..4).map(read).context("expected an integer, but found a float")
    }

    #[inline(always)]
    fn float(&mut self) -> Result<f32> {
        if self.floats.is_empty() {
            self.refill()?;
        }
        let bytes = self.floats.split_off(..self.float_size);
        let bytes = bytes.context("expected a float, but found an integer")?;
        Ok(if bytes.len() == 8 { read::<f64>(bytes) as f32 } else { read(bytes) })
    }

    fn time(&mut self) -> Result<f64> {
        Ok(self.integer()?.cast_signed().into())
    }

    fn room(&self) -> usize {
        (self.file.len() - self.at + self.integers.len() + self.floats.len()) / 4
    }

    fn offset(&self) -> usize {
        self.at - self.integers.len() - self.floats.len()
    }

    fn place(&self, offset: usize) -> String {
        format!("byte {offset}")
    }
}
