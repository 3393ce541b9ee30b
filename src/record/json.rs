//! JSON with a line for each sphere, so that a change makes a small diff.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::text::is_control;

/// Objects are spread over lines down to a model, and arrays down to a model's own lists.
const SPREAD_OBJECTS: usize = 3;
const SPREAD_ARRAYS: usize = 4;

pub(crate) fn render(value: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(1024);
    let mut serializer = Serializer::with_formatter(&mut bytes, Layout::default());
    value.serialize(&mut serializer).expect("records have only text keys");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

#[derive(Default)]
struct Layout {
    /// For each open object or array: whether it may be spread, and whether it has anything in it.
    open: Vec<(bool, bool)>,
    /// Whether the last text was the key of a cover's or a body's list, which is spread at any depth.
    is_at_pieces: bool,
}

impl Layout {
    fn begin<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        bracket: &[u8],
        spread: bool,
    ) -> io::Result<()> {
        self.open.push((spread, false));
        to.write_all(bracket)
    }

    fn item<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        let (spread, filled) = self.open.last_mut().expect("items are inside something");
        *filled = true;
        to.write_all(match (first, *spread) {
            (true, _) => b"",
            (false, true) => b",",
            (false, false) => b", ",
        })?;
        if *spread { self.new_line(to) } else { Ok(()) }
    }

    fn end<W: Write + ?Sized>(&mut self, to: &mut W, bracket: &[u8]) -> io::Result<()> {
        if self.open.pop() == Some((true, true)) {
            self.new_line(to)?;
        }
        to.write_all(bracket)
    }

    fn new_line<W: Write + ?Sized>(&self, to: &mut W) -> io::Result<()> {
        let depth = self.open.iter().filter(|(spread, _)| *spread).count();
        write!(to, "\n{:1$}", "", 2 * depth)
    }
}

impl Formatter for Layout {
    fn begin_array<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        let is_pieces = std::mem::take(&mut self.is_at_pieces);
        self.begin(to, b"[", self.open.len() < SPREAD_ARRAYS || is_pieces)
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        self.item(to, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.end(to, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.begin(to, b"{", self.open.len() < SPREAD_OBJECTS)
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        self.item(to, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        to.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, to: &mut W) -> io::Result<()> {
        self.end(to, b"}")
    }

    /// JSON itself escapes only the first 32 controls, and terminals obey others too.
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        self.is_at_pieces = text == "spheres" || text == "pieces";
        let mut written = 0;
        for (at, control) in text.char_indices().filter(|(_, c)| is_control(*c)) {
            write!(to, "{}\\u{:04x}", &text[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
        to.write_all(&text.as_bytes()[written..])
    }
}
