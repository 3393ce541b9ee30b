//! Text STL. Only `vertex`, the ends of facets and the names of solids matter.

use std::ops::ControlFlow;

use anyhow::{Context, Result, anyhow, ensure};

use super::Solids;
use super::nesting::Nesting;
use crate::load::chunks::{CHUNK, scan_in_order};
use crate::load::text::{cut, is_among};
use crate::load::words::{Words, unexpected};
use crate::load::{Blob, NameEncoding, commas, limits};

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Solid,
    Facet,
    Vertex,
    EndLoop,
    EndFacet,
    EndSolid,
}

#[derive(Default)]
struct Scanned {
    keywords: Vec<Keyword>,
    /// For each [`Keyword::Vertex`], its place in `points`.
    corners: Vec<u32>,
    points: Vec<[f32; 3]>,
    /// What follows each [`Keyword::Solid`] and [`Keyword::EndSolid`].
    names: Vec<Vec<u8>>,
    /// How many lines have ended.
    lines: usize,
    saw_comma: bool,
    /// What is wrong on the line after those.
    fault: Option<anyhow::Error>,
}

/// The text from the end of some numbers to the start of the next, and what it holds.
#[derive(Default)]
struct Gap<'a> {
    text: &'a [u8],
    keywords: Vec<Keyword>,
    lines: usize,
}

/// A cache from the text of a corner to its index among the points. Neighbouring facets repeat
/// corners.
type Recent<'a> = [(&'a [u8], u32); RECENT];
const RECENT: usize = 64;

/// The longest line that is assumed to have only a normal on it. Longer ones are parsed word by word.
const LONGEST_NORMAL: usize = 128;

#[inline(always)]
fn slot(text: &[u8]) -> usize {
    let [a, b, c]: [u64; 3] =
        text.first_chunk::<24>().map_or([0; 3], |start| bytemuck::cast(*start));
    ((a ^ b.rotate_left(21) ^ c.rotate_left(42)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize
}

pub(super) fn read(file: &Blob, names: NameEncoding, solids: &mut Solids) -> Result<()> {
    let (mut lines, mut last, mut saw_comma, mut outcome) = (0, None, false, Ok(()));
    let mut nesting = Nesting::new(names);
    let scan = |chunk: &[u8], ()| {
        let (mut scanned, mut words) = (Scanned::default(), Words::new(chunk));
        scanned.fault = scanned.scan(&mut words).err();
        if words.saw_hole {
            scanned.fault =
                Some(anyhow!("binary data in the text up to here; the file is damaged"));
        }
        Scanned { saw_comma: words.saw_comma, ..scanned }
    };
    let merge = |scanned: Scanned| {
        (lines, saw_comma) = (lines + scanned.lines, saw_comma || scanned.saw_comma);
        last = scanned.keywords.last().copied().or(last);
        outcome =
            scanned.add_to(solids, &mut nesting).with_context(|| format!("line {}", lines + 1));
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    scan_in_order(file, CHUNK, |_| (), scan, merge)?;
    outcome?;
    let is_between =
        matches!(last, None | Some(Keyword::Solid | Keyword::EndFacet | Keyword::EndSolid));
    ensure!(is_between, "line {}: the file is truncated within a facet", lines + 1);
    ensure!(
        last == Some(Keyword::EndSolid) && !nesting.is_reopened(),
        "line {}: the file is truncated: there is no 'endsolid' at its end",
        lines + 1
    );
    if saw_comma {
        solids.warnings.push(commas::check(file, "vertex normal")?);
    }
    Ok(())
}

/// Takes the name at the start of `words`. A whole file may be on one line, so it ends before the
/// next facet or `endsolid`.
fn name<'a>(words: &mut Words<'a>) -> &'a [u8] {
    let start = words.rest;
    loop {
        let mut ahead = Words::new(words.rest);
        let (word, after) = (ahead.word(), ahead.rest);
        if word.is_empty()
            || is_among("endsolid", word)
            || is_among("facet", word) && is_among("normal outer", ahead.word())
        {
            let name = start[..start.len() - words.rest.len()].trim_ascii();
            return cut(name, limits::NAME_BYTES);
        }
        words.rest = after;
    }
}

impl Scanned {
    fn scan(&mut self, words: &mut Words<'_>) -> Result<()> {
        // A normal is never used, and is often missing or no number.
        let mut is_in_normal = false;
        // Where the last corner or normal ended, and how much had been read by then.
        let mut mark = (words.rest, 0, 0);
        let recent: &mut Recent<'_> = &mut [(&[], 0); RECENT];
        let mut gaps: [Gap<'_>; 4] = Default::default();
        loop {
            // What lies between the numbers is the same in each facet, so it is read only once.
            while mark.0.len() == words.rest.len()
                && let Some(gap) =
                    gaps.iter().find(|gap| !gap.text.is_empty() && words.take(gap.text))
            {
                gap.keywords.iter().for_each(|keyword| self.keywords.push(*keyword));
                self.lines += gap.lines;
                is_in_normal = self.numbers(words, recent)?;
                mark = (words.rest, self.keywords.len(), self.lines);
            }
            let word = words.word();
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            let starts = |keyword: &str| {
                word.get(..keyword.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
            };
            let keyword = if word.is_empty() {
                if !words.next_line() {
                    return Ok(());
                }
                (self.lines, is_in_normal) = (self.lines + 1, false);
                continue;
            } else if is("vertex") || is("facet") {
                self.keywords.push(if is("vertex") { Keyword::Vertex } else { Keyword::Facet });
                // With the blank that ends the word.
                let text = mark.0.get(..=mark.0.len() - words.rest.len());
                let keywords = &self.keywords[mark.1..];
                let has_name =
                    keywords.contains(&Keyword::Solid) || keywords.contains(&Keyword::EndSolid);
                if let Some(text) = text.filter(|text| text.ends_with(b" ") && !has_name) {
                    gaps.rotate_right(1);
                    gaps[0] = Gap { text, keywords: keywords.to_vec(), lines: self.lines - mark.2 };
                }
                is_in_normal = self.numbers(words, recent)?;
                mark = (words.rest, self.keywords.len(), self.lines);
                continue;
            } else if is("outer") || is("loop") {
                is_in_normal = false;
                continue;
            } else if is("endloop") {
                Keyword::EndLoop
            } else if is("endfacet") {
                Keyword::EndFacet
            } else if starts("solid") {
                self.names.push(name(words).to_vec());
                Keyword::Solid
            } else if starts("endsolid") {
                // Files that were joined have the next `solid` straight after it.
                self.names.push([&word["endsolid".len()..], b" ", name(words)].concat());
                Keyword::EndSolid
            } else if is("end") {
                match &words.word().to_ascii_lowercase()[..] {
                    b"loop" => Keyword::EndLoop,
                    b"facet" => Keyword::EndFacet,
                    b"solid" => {
                        self.names.push(name(words).to_vec());
                        Keyword::EndSolid
                    }
                    other => return Err(unexpected("'loop', 'facet' or 'solid'", other)),
                }
            } else if is_in_normal || is("normal") || is("color") {
                is_in_normal = true;
                continue;
            } else if words.rest.is_empty() && self.keywords.last() != Some(&Keyword::EndSolid) {
                return Err(unexpected("a keyword", word).context("the file is truncated"));
            } else {
                return Err(unexpected("a keyword of STL", word));
            };
            self.keywords.push(keyword);
        }
    }

    /// Reads what follows the last keyword: a corner, or a normal. True if some of a normal is left.
    #[inline(always)]
    fn numbers<'a>(&mut self, words: &mut Words<'a>, recent: &mut Recent<'a>) -> Result<bool> {
        if self.keywords.last() == Some(&Keyword::Vertex) {
            let text = words.rest;
            let (known, corner) = &mut recent[slot(text)];
            if !known.is_empty() && text.starts_with(known) {
                words.rest = &text[known.len() - 1..];
                self.corners.push(*corner);
                return Ok(false);
            }
            let point = [words.scientific()?, words.scientific()?, words.scientific()?];
            ensure!(point.iter().all(|number| number.is_finite()), "the vertex is NaN or infinite");
            // With the byte that ends the last number.
            *known = text.get(..=text.len() - words.rest.len()).unwrap_or_default();
            *corner = u32::try_from(self.points.len())?;
            self.corners.push(*corner);
            self.points.push(point);
            return Ok(false);
        }
        // Nearly always the line has only the normal on it, and so no 'vertex' and no 'outer'.
        if words.rest.starts_with(b"normal")
            && let Some(len) = memchr::memchr3(b'\n', b'\r', b't', words.rest)
            && words.rest[len] != b't'
            && len < LONGEST_NORMAL
        {
            words.rest = &words.rest[len..];
        }
        Ok(true)
    }

    fn add_to(self, solids: &mut Solids, nesting: &mut Nesting) -> Result<()> {
        self.fault.map_or(Ok(()), Err)?;
        let mut vertices = Vec::with_capacity(self.points.len());
        solids.welder.add_all(&self.points, &mut vertices)?;
        let (mut corners, mut names) = (self.corners.into_iter(), self.names.into_iter());
        for keyword in self.keywords {
            if keyword == Keyword::Vertex {
                nesting.enter(solids);
                solids.add_corner(vertices[corners.next().expect("each has its corner") as usize]);
                continue;
            }
            solids.end_facet();
            match keyword {
                Keyword::Solid => nesting.open(names.next().unwrap_or_default(), solids),
                Keyword::EndSolid => nesting.close(&names.next().unwrap_or_default()),
                _ => {}
            }
        }
        Ok(())
    }
}
