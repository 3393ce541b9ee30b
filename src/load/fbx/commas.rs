//! Finds decimal commas in text. They look like separators, so only having too many numbers shows them.
//! Arrays that declare their length are checked with the braces.

use anyhow::{Result, ensure};

use crate::text::line_of;

/// The starts of the names of the properties that hold three numbers and bear on geometry.
const VECTORS: [&str; 8] = [
    "Lcl ",
    "Geometric",
    "PreRotation",
    "PostRotation",
    "RotationPivot",
    "RotationOffset",
    "ScalingPivot",
    "ScalingOffset",
];

pub(super) fn check(file: &[u8]) -> Result<()> {
    // Where the last list of vertices without any decimal point starts, and how many it has.
    let mut whole_vertices = None;
    let mut colons = memchr::memchr_iter(b':', file).peekable();
    while let Some(colon) = colons.next() {
        let key = file[..colon].rsplit(|byte| !byte.is_ascii_alphanumeric()).next();
        let rest = &file[colon + 1..colons.peek().copied().unwrap_or(file.len())];
        let mut at = colon;
        let has_too_many = match key.unwrap_or_default() {
            b"P" | b"Property" => is_overfull(rest),
            b"Transform" | b"TransformLink" => numbers(rest).count() > 16,
            b"Vertices" => {
                let is_whole = memchr::memchr2(b'.', b'*', rest).is_none();
                let count = is_whole.then(|| numbers(rest).count());
                whole_vertices = count.map(|count| (colon, count / 3));
                count.is_some_and(|count| count % 3 != 0)
            }
            // Split numbers make more vertices than the polygons name.
            b"PolygonVertexIndex" if let Some((start, count)) = whole_vertices.take() => {
                at = start;
                let indices = numbers(rest).filter_map(|it| str::from_utf8(it).ok()?.parse().ok());
                let last = indices.map(|index: i32| index.max(!index) as usize).max();
                last.is_some_and(|last| last + 1 < count)
            }
            _ => false,
        };
        ensure!(
            !has_too_many,
            "line {}: there are more numbers than are needed; are its decimal points commas?",
            line_of(file, at)
        );
    }
    Ok(())
}

/// The numbers with which `text` starts.
fn numbers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|byte| *byte == b',' || byte.is_ascii_whitespace());
    words.filter(|word| !word.is_empty()).take_while(|word| matches!(word[0], b'0'..=b'9' | b'-'))
}

/// Whether a property, from its quoted name on, has more numbers than its kind holds.
fn is_overfull(property: &[u8]) -> bool {
    let line = &property[..memchr::memchr(b'\n', property).unwrap_or(property.len())];
    let mut pieces = line.split(|byte| *byte == b'"');
    let (Some(name), Some(values)) = (pieces.nth(1), pieces.next_back()) else { return false };
    let most = match name {
        b"UnitScaleFactor" | b"DeformPercent" => 1,
        _ if VECTORS.iter().any(|start| name.starts_with(start.as_bytes())) => 3,
        _ => return false,
    };
    numbers(values).count() > most
}
