//! The statements that are too rare to need a fast path.

use super::scan::{Element, Heading, Scanner};
use crate::load::text::{self, is_among};
use crate::load::{limits, number};

/// Statements that have no bearing on where vertices are.
const IGNORED: &str = "vt vn vp vc vw s mg usemtl mtllib usemap maplib deg bmat step parm curv2 res \
    trim hole scrv sp end con bevel c_interp d_interp lod shadow_obj trace_obj ctech stech";

impl Scanner<'_> {
    #[inline(never)]
    pub(super) fn any_statement(&mut self) -> Result<(), String> {
        self.cursor.skip_indent();
        if !self.cursor.next_word() {
            return self.end_statement();
        }
        match self.cursor.word() {
            b"v" | b"V" => return self.vertex(),
            b"f" | b"F" | b"fo" => return self.element(Element::Face),
            b"l" | b"L" => return self.element(Element::Line),
            b"p" | b"P" => return self.element(Element::Points),
            keyword @ (b"o" | b"O" | b"g" | b"G") => {
                self.heading(keyword.eq_ignore_ascii_case(b"o"));
                return Ok(());
            }
            keyword if is_among(IGNORED, keyword) => {}
            keyword if is_among("curv", keyword) => return self.free_form(2),
            keyword if is_among("surf", keyword) => return self.free_form(4),
            keyword if is_among("bsp bzp", keyword) => return self.free_form(0),
            keyword if is_among("cdc cdp", keyword) => {
                self.found.free_form.unbounded.get_or_insert_with(|| "'cardinal'".to_owned());
                return self.free_form(0);
            }
            keyword if is_among("cstype", keyword) => self.basis(),
            keyword if is_among("call csh", keyword) => {
                let keyword = text::quote(keyword);
                return Err(format!(
                    "{keyword} brings in geometry from elsewhere, and is not read"
                ));
            }
            word => self.unknown(word)?,
        }
        self.skip_statement();
        Ok(())
    }

    /// No reader draws a statement that it does not know, but this may be one that is damaged.
    /// Skipping a vertex would shift every later index.
    fn unknown(&mut self, word: &[u8]) -> Result<(), String> {
        let quoted = || text::quote(word);
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"+-./,eE".contains(byte);
        let letters: Vec<u8> = word.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        let rest = self.cursor.rest();
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let has_numbers = number::float(line.trim_ascii_start()).is_some();
        // A line that starts with `//` or `;` is a comment to some writers.
        let is_comment = matches!(word, [b'/' | b';' | b'%', ..]);
        if let [b'v' | b'V' | b'f' | b'F' | b'l' | b'p', second, ..] = word
            && matches!(second, b'0'..=b'9' | b'-' | b'+' | b'.' | b',' | b';' | 0x80..)
        {
            return Err(format!("{} lacks a space after its keyword", quoted()));
        } else if has_numbers && !is_comment && is_among("v f l p", &letters) {
            return Err(format!("{} has stray characters around its keyword", quoted()));
        } else if number::float(word).is_some()
            && word.iter().chain(line).all(|byte| is_numeric(byte) || *byte <= b' ')
        {
            return Err(format!("{} has no keyword before it; was a long line wrapped?", quoted()));
        }
        let line = self.cursor.line;
        self.found
            .unknown
            .get_or_insert_with(|| (line, format!("{} is no OBJ statement", quoted())));
        Ok(())
    }

    /// Takes the control points of a curve or surface, which follow so many `parameters`.
    fn free_form(&mut self, parameters: usize) -> Result<(), String> {
        self.found.free_form.first.get_or_insert(self.cursor.line);
        for _ in 0..parameters {
            if self.cursor.next_word() {
                self.cursor.word();
            }
        }
        if !self.cursor.next_word() {
            return Err("the curve or surface has no control points; is the file truncated?".into());
        }
        self.element(Element::Points)
    }

    /// Only Bézier and B-spline shapes lie within the convex hull of their control points.
    fn basis(&mut self) {
        let mut word = || if self.cursor.next_word() { self.cursor.word() } else { b"" };
        let (first, free_form) = (word(), &mut self.found.free_form);
        let is_rational = is_among("rat", first);
        let basis = if is_rational { word() } else { first };
        free_form.is_rational |= is_rational;
        if !is_among("bezier bspline", basis) {
            free_form.unbounded.get_or_insert_with(|| text::quote(basis));
        }
    }

    fn heading(&mut self, is_object: bool) {
        let (mut words, start) = (Vec::<&[u8]>::new(), self.cursor.at);
        loop {
            let line = self.cursor.finish_line();
            let room = limits::NAME_BYTES.saturating_sub(self.cursor.at - line.len() - start);
            let line = text::cut(line, room);
            let all = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            // A `#` followed by a digit is how 3ds Max numbers names.
            words.extend(
                all.take_while(|word| !matches!(word, [b'#'] | [b'#', ..b'0' | b':'.., ..])),
            );
            let mut next = self.cursor.rest().trim_ascii_start().split(u8::is_ascii_whitespace);
            let is_keyword = |word| {
                ["v f l p o g curv surf bsp bzp cdc cdp call csh cstype", IGNORED]
                    .iter()
                    .any(|keywords| is_among(keywords, word))
            };
            let continues = words.pop_if(|last| *last == b"\\").is_some();
            if !continues || next.next().is_none_or(is_keyword) {
                break;
            }
        }
        let (vertices, corners) = (self.found.vertices.len(), self.found.corners.len());
        let name = words.join(&b' ');
        if self.found.undecoded.is_none() {
            self.found.undecoded = self.names.warning([&name[..]]);
        }
        let name = self.names.decode(&name);
        let runs = self.found.runs.len();
        self.found.headings.push(Heading { is_object, name, vertices, corners, runs });
    }
}
