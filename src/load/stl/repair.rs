//! Finds what a binary STL really holds when its size and its count disagree.

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use glam::Vec3;

use super::size::{HEADER, TRIANGLE, declared, spare};
use crate::load::text::is_padding;
use crate::record::{Warning, WarningKind};

/// `file` as a header and whole triangles, if one known fault of writers accounts for every byte.
pub(super) fn triangles(file: Bytes, warnings: &mut Vec<Warning>) -> Result<Bytes> {
    let count = declared(&file).context("the file is truncated in its header")?;
    let mut warn = |message: String| warnings.push(WarningKind::SizeMismatch.because(message));
    if let Some(restored) = without_carriage_returns(&file)? {
        warn("the file had its line ends converted as if it were text, which is undone".into());
        return Ok(restored.into());
    }
    let room = (file.len() - HEADER) / TRIANGLE;
    let spare = spare(&file, file.len()).with_context(|| {
        format!("the file is truncated: it has room for {room} of its {count} triangles")
    })?;
    if let Some(packed) = without_attribute_bytes(&file, count)? {
        return Ok(packed.into());
    }
    let (declared, rest) = file.split_at(file.len() - spare);
    // Bytes that were put in shift the last triangle's zeros to where they look like padding.
    ensure!(
        converted_line_ends(&declared[HEADER - 1..]).is_none(),
        "the size does not fit {count} triangles: the file had its line ends converted as if it were text"
    );
    let (more, odd) = rest.as_chunks::<TRIANGLE>();
    if is_padding(rest) && (count > 0 || spare <= "\r\n".len()) {
        Ok(file.slice_ref(declared))
    } else if is_padding(rest) {
        bail!("the file is damaged: it has only padding where its triangles should be")
    } else if count == 0 && odd.is_empty() {
        // A writer that streams cannot go back to fill in the count.
        Ok(file)
    } else if is_padding(odd) && !more.is_empty() && more.iter().all(is_triangle) {
        warn(format!("the header counts {count} triangles, but there are {room}; all are read"));
        Ok(file.slice(..file.len() - odd.len()))
    } else if count > 0 && is_remark(rest) {
        warn(format!("{spare} bytes of text after the last triangle are skipped"));
        Ok(file.slice_ref(declared))
    } else {
        bail!(
            "{spare} bytes follow the {count} triangles that the header counts, and may be geometry; the file is damaged or truncated"
        )
    }
}

/// How many line feeds `bytes` have, if there are some and each follows a carriage return.
fn converted_line_ends(bytes: &[u8]) -> Option<usize> {
    let mut ends = memchr::memchr_iter(b'\n', bytes);
    let count = ends.try_fold(0, |count, at| bytes[..at].ends_with(b"\r").then_some(count + 1));
    count.filter(|count| *count > 0)
}

/// Undoes a write in Windows' text mode, if that gives the declared size.
fn without_carriage_returns(file: &[u8]) -> Result<Option<Vec<u8>>> {
    let Some(added) = converted_line_ends(file) else { return Ok(None) };
    let (mut restored, mut start) = (Vec::new(), 0);
    restored.try_reserve_exact(file.len() - added)?;
    for end in memchr::memchr_iter(b'\n', file) {
        restored.extend(&file[start..end - 1]);
        start = end;
    }
    restored.extend(&file[start..]);
    Ok((spare(&restored, restored.len()) == Some(0)).then_some(restored))
}

/// The last two bytes of a triangle mostly hold a colour, but by the standard they count bytes that
/// follow it. Leaves those out, if the file then ends with the last triangle.
fn without_attribute_bytes(file: &[u8], count: usize) -> Result<Option<Vec<u8>>> {
    let next = |at: &usize| {
        let [.., low, high] = *file.get(*at..)?.first_chunk::<TRIANGLE>()?;
        Some(at + TRIANGLE + usize::from(u16::from_le_bytes([low, high])))
    };
    let starts = std::iter::successors(Some(HEADER), next);
    let end = starts.clone().nth(count).filter(|end| *end > HEADER + count * TRIANGLE);
    if !end.is_some_and(|end| matches!(file.get(end..), Some(b"" | b"\n" | b"\r\n"))) {
        return Ok(None);
    }
    let mut packed = file[..HEADER].to_vec();
    packed.try_reserve_exact(count * TRIANGLE)?;
    starts.take(count).for_each(|at| packed.extend(&file[at..at + TRIANGLE]));
    Ok(Some(packed))
}

/// Whether `bytes` start with a normal, as other data would not: none, one of unit length, or one
/// at right angles to the corners after it.
fn is_triangle(bytes: &[u8; TRIANGLE]) -> bool {
    let [normal, a, b, c] = bytemuck::pod_read_unaligned::<[Vec3; 4]>(&bytes[..48]);
    let across = (b - a).cross(c - a).normalize_or_zero();
    // Zeros after the last true triangle would add a vertex at the origin.
    !is_padding(bytes)
        && (normal == Vec3::ZERO
            || (normal.length() - 1.0).abs() < 0.01
            || normal.normalize_or_zero().dot(across).abs() > 0.999)
}

/// Whether `bytes` are text without geometry, such as the `endsolid` that some writers add.
fn is_remark(bytes: &[u8]) -> bool {
    let len = bytes.iter().rposition(|byte| !is_padding(&[*byte])).map_or(0, |last| last + 1);
    let text = bytes[..len].to_ascii_lowercase();
    text.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        && memchr::memmem::find(&text, b"vertex").is_none()
}
