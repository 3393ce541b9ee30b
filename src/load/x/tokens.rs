//! What the object parser needs from a text or a binary body.

use anyhow::{Result, bail};

/// The bytes before the body: `xof `, a version, a form and the size of floats.
pub(super) const HEADER: usize = 16;

/// The tokens that give a file its structure. Separators are dropped, since writers disagree on
/// them and counts say where everything ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    /// A type or a name. In text, also a number that nothing asked for.
    Word(&'a [u8]),
    Guid(&'a [u8]),
    String(&'a [u8]),
    Open,
    Close,
    End,
}

pub(super) trait Tokens<'a>: Clone {
    /// The next token, skipping whatever numbers were left unread.
    fn next(&mut self) -> Result<Token<'a>>;

    /// The GUID that may open a body.
    fn guid(&mut self) -> Option<&'a [u8]>;

    /// The string that comes next.
    fn string(&mut self) -> Result<&'a [u8]> {
        match self.next()? {
            Token::String(string) | Token::Word(string) => Ok(string),
            _ => bail!("expected a string"),
        }
    }

    /// The next number. A failure consumes no token.
    fn integer(&mut self) -> Result<u32>;

    /// As for [`Tokens::integer`].
    fn float(&mut self) -> Result<f32>;

    /// The time of a key. Writers give negative ones, though the format has none.
    fn time(&mut self) -> Result<f64>;

    /// Whether a number comes next in text. Binary lists have types, which show a wrong count sooner.
    fn is_at_number(&mut self) -> bool {
        false
    }

    /// Whether `word`, which was just taken, is the first on its line.
    fn began_line(&self, _word: &[u8]) -> bool {
        false
    }

    /// The most numbers that the rest of the file could hold.
    fn room(&self) -> usize;

    /// The byte that reading has reached.
    fn offset(&self) -> usize;

    /// An [`offset`](Tokens::offset), as people would look for it.
    fn place(&self, offset: usize) -> String;
}
