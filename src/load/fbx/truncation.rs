//! Tells that a file was cut short, which `ufbx` may take for a whole file with less in it.

use anyhow::{Context, Result, ensure};

use crate::load::number;
use crate::load::text::is_among;
use crate::text::line_of;

/// Walks the outermost records, each of which starts with where it ends. An empty one is the last.
pub(super) fn check_binary(file: &[u8]) -> Result<()> {
    let is_big_endian = file.get(22).is_some_and(|flag| *flag != 0);
    let number = |at: usize, size: usize| {
        let bytes = file.get(at..).and_then(|rest| rest.get(..size));
        let bytes =
            bytes.with_context(|| format!("the file is truncated at byte {}", file.len()))?;
        let next =
            |value: usize, byte: &u8| value.saturating_mul(256).saturating_add((*byte).into());
        anyhow::Ok(if is_big_endian {
            bytes.iter().fold(0, next)
        } else {
            bytes.iter().rfold(0, next)
        })
    };
    let version = number(23, 4)?;
    let size = if version >= 7500 { 8 } else { 4 };
    let (mut at, mut has_connections) = (27, false);
    while let end = number(at, size)?
        && end > at
    {
        // After three numbers come the length of the name, and the name.
        let name = file.get(at + 3 * size..).unwrap_or_default();
        has_connections |= name.starts_with(b"\x0bConnections");
        at = end;
    }
    ensure!(
        has_connections || version < 6000,
        "the file is truncated or damaged at byte {at}, before its 'Connections'"
    );
    Ok(())
}

/// The arrays that place or move vertices. Others may be short, to no effect.
const NEEDED: &str = "Vertices PolygonVertexIndex Points Indexes Weights KeyTime KeyValueFloat";

/// Every brace must be closed, and the connections, without which no mesh is drawn, be there.
pub(super) fn check_text(file: &[u8]) -> Result<()> {
    let (mut at, mut depth, mut has_connections) = (0, 0, false);
    let mut has_ending = false;
    while let Some(found) = memchr::memchr3(b'{', b'}', b'"', &file[at..]) {
        let (before, mark) = (&file[at..at + found], file[at + found]);
        let line = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        at += found + 1;
        let skip_to =
            |end: u8| memchr::memchr(end, &file[at..]).map_or(file.len(), |len| at + len + 1);
        match mark {
            _ if memchr::memchr(b';', line).is_some() => at = skip_to(b'\n'),
            b'"' => at = skip_to(b'"'),
            b'{' => {
                let key = line.split(|byte| *byte == b':').next().unwrap_or_default().trim_ascii();
                has_connections |= depth == 0 && key == b"Connections";
                has_ending |= depth == 0 && is_among("Takes Version5", key);
                depth += 1;
                // An array says how many numbers it has. With decimal commas there would be more.
                let declared =
                    line.rsplit(|byte| *byte == b'*').next().filter(|_| line.contains(&b'*'));
                if let Some((count, _)) = declared.and_then(number::unsigned) {
                    let commas = memchr::memchr_iter(b',', &file[at..skip_to(b'}')]).count();
                    ensure!(
                        commas <= count as usize,
                        "line {}: an array of {count} numbers has more; are its decimal points commas?",
                        line_of(file, at)
                    );
                    ensure!(
                        commas + 1 >= count as usize || !is_among(NEEDED, key),
                        "line {}: an array is truncated: it has fewer than its {count} numbers",
                        line_of(file, at)
                    );
                }
            }
            _ => depth -= 1,
        }
    }
    let line = || line_of(file, file.len());
    ensure!(depth <= 0, "line {}: the file is truncated before a closing brace", line());
    ensure!(has_connections, "line {}: the FBX text is truncated before its 'Connections'", line());
    // Version 6 keeps its animation after the connections, and Autodesk's writer always writes that
    // section.
    let in_header =
        |text: &[u8]| memchr::memmem::find(&file[..file.len().min(4096)], text).is_some();
    let goes_on = in_header(b"FBXVersion: 6") && in_header(b"FBX SDK");
    ensure!(
        has_ending || !goes_on,
        "line {}: the FBX text is truncated before its 'Takes'",
        line()
    );
    Ok(())
}
