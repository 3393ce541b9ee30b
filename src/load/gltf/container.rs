//! Finds the JSON and the binary chunk of a file, reading nothing else.

use anyhow::{Context, Result, bail, ensure};

use crate::load::{Blob, text};

const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

pub(crate) struct Container {
    pub(crate) json: String,
    /// The BIN chunk of a GLB.
    pub(crate) binary: Option<Blob>,
    /// The further chunks of a GLB; `None` if the file is plain JSON.
    pub(crate) rest: Option<Blob>,
}

impl Container {
    pub(crate) fn open(file: &Blob) -> Result<Self> {
        let header = file.peek(0, HEADER)?;
        if !header.starts_with(b"glTF") {
            return Ok(Self { json: json_text(file)?, binary: None, rest: None });
        }
        ensure!(header.len() == HEADER, "the file is truncated in the GLB header");
        match bytemuck::pod_read_unaligned::<u32>(&header[4..8]) {
            2 => {}
            1 => bail!("this is glTF 1.0; only glTF 2.0 is read"),
            other => bail!("GLB version {other} is not read; only 2 is"),
        }
        let (kind, json) = chunk(file, HEADER)?;
        ensure!(kind == *b"JSON", "byte {HEADER}: the first GLB chunk is not JSON");
        // Not rounded up to four: writers that leave a chunk unpadded put the next right after it.
        let next = HEADER + CHUNK_HEADER + json.len();
        let has_binary = file.peek(next + 4, 4)?[..] == *b"BIN\0";
        let binary = has_binary.then(|| chunk(file, next)).transpose()?;
        let binary = binary.map(|(_, data)| data);
        let start = next + binary.as_ref().map_or(0, |data| CHUNK_HEADER + data.len());
        let declared = bytemuck::pod_read_unaligned::<u32>(&header[8..]) as usize;
        let len = declared.min(file.len()).saturating_sub(start);
        let rest = file.slice(start, if len < CHUNK_HEADER { 0 } else { len });
        Ok(Self { json: json_text(&json)?, binary, rest })
    }
}

/// The type and the data of the chunk at `start`.
fn chunk(file: &Blob, start: usize) -> Result<([u8; 4], Blob)> {
    let truncated = || format!("the file is truncated in the GLB chunk at byte {start}");
    let header = file.slice(start, CHUNK_HEADER).with_context(truncated)?.load()?;
    let [len, kind]: [[u8; 4]; 2] = bytemuck::pod_read_unaligned(&header);
    let data = file.slice(start + CHUNK_HEADER, u32::from_le_bytes(len) as usize);
    Ok((kind, data.with_context(truncated)?))
}

fn json_text(blob: &Blob) -> Result<String> {
    let bytes = blob.load()?;
    let narrow = text::narrow(&bytes);
    // Some exporters write names in the system's encoding, which has no bearing on geometry.
    let mut json = text::name(&narrow);
    json.truncate(json.trim_end_matches(['\0', '\x1a', ' ', '\r', '\n']).len());
    Ok(json)
}
