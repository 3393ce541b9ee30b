//! Reads the statements of one chunk, knowing nothing of the chunks before it.

use super::cursor::Cursor;
use crate::load::chunks::ends_in_backslash;
use crate::load::{NameEncoding, number, text};
use crate::record::Warning;
use crate::simd;

/// A message about a line, counted from 0 within the chunk.
pub(super) type Remark = (usize, String);

/// Each kind's value is the fewest corners that it properly has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
    Points = 1,
    Line = 2,
    Face = 3,
}

/// Consecutive elements of one kind and size.
pub(super) struct Run {
    pub(super) kind: Element,
    /// The corners in each element.
    pub(super) corners: usize,
    pub(super) count: usize,
}

/// An `o` or `g` statement.
pub(super) struct Heading {
    pub(super) is_object: bool,
    pub(super) name: String,
    /// How many vertices, corners and runs came before it.
    pub(super) vertices: usize,
    pub(super) corners: usize,
    pub(super) runs: usize,
}

/// What is known of curves and surfaces.
#[derive(Default)]
pub(super) struct FreeForm {
    /// The line of the first.
    pub(super) first: Option<usize>,
    /// A basis whose shapes can leave the convex hull of their control points.
    pub(super) unbounded: Option<String>,
    pub(super) is_rational: bool,
    pub(super) has_negative_weight: bool,
}

/// What a chunk holds. Lines and vertices are counted from its start.
#[derive(Default)]
pub(super) struct Scanned {
    pub(super) lines: usize,
    pub(super) vertices: Vec<[f32; 3]>,
    /// The vertex of each corner of each element, counted from 0 at the start of the file.
    pub(super) corners: Vec<u32>,
    /// The elements, if they were asked for. No run reaches across a heading.
    pub(super) runs: Vec<Run>,
    /// The corners that came from negative indices, and still lack the vertices of earlier chunks.
    pub(super) relative: Vec<usize>,
    /// The greatest positive index, and its line.
    pub(super) highest: (u32, usize),
    /// How far before the chunk a negative index reaches, and its line.
    pub(super) furthest_back: (usize, usize),
    pub(super) headings: Vec<Heading>,
    /// Vertices without a finite position, which are an error only if they count.
    pub(super) bad_vertices: Vec<(usize, Remark)>,
    pub(super) free_form: FreeForm,
    /// The first statement that is not known.
    pub(super) unknown: Option<Remark>,
    /// About the first name that does not decode.
    pub(super) undecoded: Option<Warning>,
    /// Whether a comma was read as a decimal point.
    pub(super) saw_comma: bool,
    pub(super) error: Option<Remark>,
}

pub(super) fn scan(text: &[u8], keeps_elements: bool, names: NameEncoding) -> Scanned {
    let mut scanner = Scanner {
        cursor: Cursor { text, at: 0, line: 0 },
        found: Scanned::default(),
        keeps_elements,
        names,
    };
    while scanner.cursor.at < text.len() {
        if let Err(message) = scanner.statement() {
            scanner.found.error = Some((scanner.cursor.line, message));
            break;
        }
    }
    Scanned { lines: scanner.cursor.line, ..scanner.found }
}

pub(super) struct Scanner<'a> {
    pub(super) cursor: Cursor<'a>,
    pub(super) found: Scanned,
    keeps_elements: bool,
    pub(super) names: NameEncoding,
}

impl Scanner<'_> {
    /// Reads from the start of a line to the start of the next statement.
    #[inline(always)]
    fn statement(&mut self) -> Result<(), String> {
        match self.cursor.rest() {
            [b'v', b' ', ..] => {
                self.cursor.at += 2;
                self.vertex()
            }
            [b'f', b' ', ..] => {
                self.cursor.at += 2;
                self.element(Element::Face)
            }
            [b'v', b'n' | b't', b' ', ..] => {
                self.skip_statement();
                Ok(())
            }
            _ => self.any_statement(),
        }
    }

    /// Moves past a comment, if any, and the line end.
    #[inline(always)]
    pub(super) fn end_statement(&mut self) -> Result<(), String> {
        let line = self.cursor.line;
        match self.cursor.finish_line() {
            // Zeros and Ctrl-Z may pad the end of a file; among text they are damage.
            rest @ [0 | 0x1a, ..] if rest.iter().any(|byte| *byte > b' ') => {
                self.cursor.line = line;
                Err("binary data in the text; the file is damaged".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// A path or a Shift-JIS name can end in a backslash too, so only lines that do not start with
    /// a letter are taken to continue a statement.
    #[inline(always)]
    pub(super) fn skip_statement(&mut self) {
        while ends_in_backslash(self.cursor.finish_line()) {
            self.cursor.skip_indent();
            if self.cursor.rest().first().is_none_or(u8::is_ascii_alphabetic) {
                break;
            }
        }
    }

    #[inline(always)]
    pub(super) fn vertex(&mut self) -> Result<(), String> {
        let mut position = [0.0; 3];
        for (coordinate, axis) in position.iter_mut().zip(['x', 'y', 'z']) {
            if !self.cursor.next_word() {
                let hint = if self.cursor.rest().is_empty() {
                    "is the file truncated?"
                } else {
                    "it needs three numbers with spaces between"
                };
                return Err(format!("the vertex has no {axis}; {hint}"));
            }
            let start = self.cursor.at;
            let parsed = number::float(self.cursor.rest());
            self.cursor.at += parsed.map_or(0, |(_, len)| len);
            *coordinate = match parsed {
                Some((value, _)) if value.is_finite() && self.cursor.at_word_end() => value,
                _ => self.odd_coordinate(start, axis),
            };
        }
        self.found.vertices.push(position);
        // A weight or a colour may follow, but not the statement of a line whose end was lost.
        while self.cursor.next_word() {
            let word = self.cursor.word();
            self.found.free_form.has_negative_weight |= word[0] == b'-';
            if word[0].is_ascii_alphabetic() && number::float(word).is_none() {
                return Err(format!("{} follows a vertex", text::quote(word)));
            }
        }
        self.end_statement()
    }

    /// Reads the word at `start` with a decimal comma, or notes what is wrong with it.
    #[cold]
    fn odd_coordinate(&mut self, start: usize, axis: char) -> f32 {
        if self.cursor.at == start || !self.cursor.at_word_end() {
            self.cursor.word();
        }
        let word = &self.cursor.text[start..self.cursor.at];
        // A final comma only separates, as in `v 1.5, 2, 3`.
        let mut plain = word.strip_suffix(b",").unwrap_or(word).to_vec();
        let comma = plain.iter().position(|byte| *byte == b',');
        comma.inspect(|at| plain[*at] = b'.');
        let fault = match number::float(&plain).filter(|(_, len)| *len == plain.len()) {
            Some((value, _)) if value.is_finite() => {
                self.found.saw_comma |= comma.is_some();
                return value;
            }
            Some((value, _)) if value.is_nan() => format!("{axis} is NaN"),
            Some(_) => format!("{axis} is infinite or beyond f32: {}", text::quote(word)),
            None => format!("{axis} is not a number: {}", text::quote(word)),
        };
        self.found.bad_vertices.push((self.found.vertices.len(), (self.cursor.line, fault)));
        f32::NAN
    }

    #[inline(always)]
    pub(super) fn element(&mut self, kind: Element) -> Result<(), String> {
        let before = self.found.corners.len();
        loop {
            self.plain_corners();
            if !self.cursor.next_word() {
                break;
            }
            self.corner()?;
        }
        let corners = self.found.corners.len() - before;
        if self.keeps_elements {
            let Scanned { runs, headings, .. } = &mut self.found;
            let since_heading = headings.last().map_or(0, |heading| heading.runs);
            match runs[since_heading..].last_mut() {
                Some(run) if (run.kind, run.corners) == (kind, corners) => run.count += 1,
                _ => runs.push(Run { kind, corners, count: 1 }),
            }
        }
        if self.cursor.rest().is_empty() && corners < kind as usize {
            return Err("the file is truncated in the middle of an element".to_owned());
        }
        self.end_statement()
    }

    /// Reads the corners in the next 64 bytes, as far as they are positive and set apart by spaces.
    /// Finding them all first lets the CPU work on several at once.
    #[inline(always)]
    fn plain_corners(&mut self) {
        let Some(window) = self.cursor.rest().first_chunk::<72>() else { return };
        let (words, spaces) = simd::index_and_space_bits(window.first_chunk().expect("72 hold 64"));
        let plain = (words | spaces).trailing_ones() as usize;
        // Unless the line ends there, the last word may go on.
        let end = match window[plain] {
            b'\n' | b'\r' if plain < 64 => plain,
            _ => (spaces & u64::MAX.unbounded_shr(64 - plain as u32)).checked_ilog2().unwrap_or(0)
                as usize,
        };
        let mut starts = words & !(words << 1) & ((1 << end) - 1);
        while starts != 0 {
            let start = starts.trailing_zeros() as usize;
            let Some((index @ 1.., _)) = number::few_digits(&window[start..]) else {
                self.cursor.at += start;
                return;
            };
            self.add_absolute(index);
            starts &= starts - 1;
        }
        self.cursor.at += end;
    }

    #[inline(always)]
    fn add_absolute(&mut self, index: u32) {
        if index > self.found.highest.0 {
            self.found.highest = (index, self.cursor.line);
        }
        self.found.corners.push(index - 1);
    }

    #[inline(always)]
    fn corner(&mut self) -> Result<(), String> {
        let (start, line) = (self.cursor.at, self.cursor.line);
        let sign = self.cursor.rest()[0];
        self.cursor.at += usize::from(matches!(sign, b'-' | b'+'));
        let (index, len) = number::unsigned(self.cursor.rest()).unwrap_or((0, 0));
        self.cursor.at += len;
        // The texture coordinate and the normal, whose numbers do not matter.
        if self.cursor.rest().starts_with(b"/") {
            while let [b'/'..=b'9' | b'-' | b'+', ..] = self.cursor.rest() {
                self.cursor.at += 1;
            }
        }
        if index == 0 || !self.cursor.at_word_end() {
            self.cursor.at = start;
            let word = text::quote(self.cursor.word());
            return Err(format!("{word} is not a vertex index in range; indices count from 1"));
        }
        let found = &mut self.found;
        if sign == b'-' {
            let back = (index as usize).saturating_sub(found.vertices.len());
            if back > found.furthest_back.0 {
                found.furthest_back = (back, line);
            }
            found.relative.push(found.corners.len());
            found.corners.push((found.vertices.len() as u32).wrapping_sub(index));
        } else {
            self.add_absolute(index);
        }
        Ok(())
    }
}
