//! The body of a text PLY file. A row is a line, since many rows disagree with their header about
//! what follows the values that matter.

use std::ops::ControlFlow;

use anyhow::{Context, Result, ensure};

use super::corners::{Corners, END, checked};
use super::element::{Element, Meaning, Role};
use super::header::Header;
use super::{splats, truncated};
use crate::load::chunks::{CHUNK, scan_in_order};
use crate::load::words::{Words, unexpected};
use crate::load::{Blob, commas, number};
use crate::model::Vertices;
use crate::record::{Warning, WarningKind};

#[derive(Default)]
struct Scanned {
    points: Vec<[f32; 3]>,
    /// Those of each element that the chunk reaches.
    corners: Vec<(Role, Vec<u32>)>,
    /// How many lines have ended.
    lines: usize,
    saw_comma: bool,
    /// What is wrong on the line after those.
    fault: Option<anyhow::Error>,
}

/// The elements that have rows, each with the number of the row after its last.
type Ends<'a> = [(usize, &'a Element)];

pub(super) fn read(
    file: &Blob,
    header: &Header,
    corners: &mut Corners,
    warnings: &mut Vec<Warning>,
) -> Result<Vertices> {
    let (mut ends, mut last) = (Vec::new(), header.rows);
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        if element.role == Role::PackedSplats {
            return Err(splats::unsupported());
        }
        last += element.count;
        ends.push((last, element));
    }
    let (mut rows, mut lines, mut saw_comma, mut outcome) = (0, 0, false, Ok(()));
    let mut points = Vec::new();
    points.try_reserve_exact(header.vertex_count().unwrap_or(0))?;
    let place = |chunk: &[u8]| {
        let first = rows;
        rows += count_rows(chunk);
        first
    };
    let scan = |chunk: &[u8], row: usize| {
        let (mut scanned, mut words) = (Scanned::default(), Words::new(chunk));
        scanned.fault = scanned.scan(&mut words, row, header, &ends).err();
        Scanned { saw_comma: words.saw_comma, ..scanned }
    };
    let merge = |scanned: Scanned| {
        (lines, saw_comma) = (lines + scanned.lines, saw_comma || scanned.saw_comma);
        points.extend(scanned.points);
        outcome = scanned
            .fault
            .map_or(Ok(()), Err)
            .with_context(|| format!("line {}", lines + 1))
            .and_then(|()| {
                scanned.corners.iter().try_for_each(|(role, all)| corners.add(*role, all))
            });
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    scan_in_order(file, CHUNK, place, scan, merge)?;
    outcome?;
    if let Some((_, element)) = ends.iter().find(|(end, _)| *end > rows) {
        return Err(truncated(element));
    }
    if rows > last {
        let message = "text after the rows that the header declares is skipped";
        warnings.push(WarningKind::SizeMismatch.because(message));
    }
    if saw_comma {
        warnings.push(commas::check(file, "")?);
    }
    Ok(points.into())
}

#[inline(always)]
fn is_row(line: &[u8]) -> bool {
    line.iter()
        .find(|byte| **byte > b' ' || b"\r\n".contains(byte))
        .is_some_and(|byte| *byte > b' ')
}

/// The lines that are not blank.
fn count_rows(chunk: &[u8]) -> usize {
    let starts = memchr::memchr2_iter(b'\n', b'\r', chunk).map(|end| end + 1);
    usize::from(is_row(chunk)) + starts.filter(|start| is_row(&chunk[*start..])).count()
}

impl Scanned {
    /// Reads a chunk that starts with `row`, counted from the top of the file.
    fn scan(
        &mut self,
        words: &mut Words<'_>,
        mut row: usize,
        header: &Header,
        mut ends: &Ends<'_>,
    ) -> Result<()> {
        let vertex_count = header.vertex_count().unwrap_or(0);
        loop {
            if is_row(words.rest) {
                while let [(end, _), later @ ..] = ends
                    && *end <= row
                {
                    ends = later;
                }
                if let [(_, element), ..] = ends
                    && row >= header.rows
                {
                    self.row(words, element, vertex_count)
                        .with_context(|| format!("a {} row", element.name))?;
                } else if row >= header.rows {
                    let word = words.word();
                    ensure!(
                        number::float(word).is_none() && !word.ends_with(b"ply"),
                        "there are more rows than the header declares; a count is wrong"
                    );
                }
                row += 1;
            }
            if !words.next_line() {
                return Ok(());
            }
            self.lines += 1;
        }
    }

    /// Where the corners of a row with `role` go.
    #[inline(always)]
    fn list(&mut self, role: Role) -> &mut Vec<u32> {
        if self.corners.last().is_none_or(|(last, _)| *last != role) {
            self.corners.push((role, Vec::new()));
        }
        &mut self.corners.last_mut().expect("one was added").1
    }

    #[inline(always)]
    fn row(&mut self, words: &mut Words<'_>, element: &Element, vertex_count: usize) -> Result<()> {
        let (role, mut point, mut axes) = (element.role, [0.0; 3], 0);
        if role != Role::Vertices && !role.has_corners() {
            return Ok(());
        }
        let mut properties = element.properties.iter();
        for property in &mut properties {
            let count = if property.list.is_some() { words.integer()? } else { 1 };
            ensure!(count >= 0, "a list has a negative length");
            match property.meaning {
                Meaning::Axis(axis) => (point[axis], axes) = (words.float()?, axes + 1),
                Meaning::Corners | Meaning::Corner(_) => {
                    let list = self.list(role);
                    for _ in 0..count {
                        list.push(checked(words.integer()?, vertex_count, role)?);
                    }
                    if property.meaning != Meaning::Corner(false) {
                        list.push(END);
                        break;
                    }
                }
                Meaning::Other if (0..count).any(|_| words.word().is_empty()) => {
                    return Err(unexpected("a value", &[]));
                }
                Meaning::Other => {}
            }
            if axes == 3 {
                self.points.push(point);
                break;
            }
        }
        // If the file ends here and the row should not, the last number may have lost digits.
        if words.rest.is_empty() && properties.any(|property| property.list.is_none()) {
            return Err(unexpected("a value", &[]));
        }
        Ok(())
    }
}
