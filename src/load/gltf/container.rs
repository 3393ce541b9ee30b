//! Finds the JSON and the binary chunk of a file, reading nothing else.

use anyhow::{Context, Result, bail, ensure};

use crate::error::ErrorKind::Unsupported;
use crate::load::Blob;
use crate::text;

const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

pub(crate) struct Container {
    pub(crate) json: String,
    /// The line of the first bytes in it that are not Unicode.
    pub(super) not_unicode: Option<usize>,
    /// The BIN chunk of a GLB.
    pub(crate) binary: Option<Blob>,
    /// The further chunks of a GLB; `None` if the file is plain JSON.
    #[cfg(feature = "cli")]
    pub(crate) rest: Option<Blob>,
}

impl Container {
    pub(crate) fn open(file: &Blob) -> Result<Self> {
        let header = file.peek(0, HEADER)?;
        if !header.starts_with(b"glTF") {
            return Self::of_json(file);
        }
        ensure!(header.len() == HEADER, "the file is truncated in the GLB header");
        match bytemuck::pod_read_unaligned::<u32>(&header[4..8]) {
            2 => {}
            1 => bail!(Unsupported.because("this is glTF 1.0; only glTF 2.0 is read")),
            other => {
                bail!(Unsupported.because(format!("GLB version {other} is not read; only 2 is")))
            }
        }
        let (kind, json) = chunk(file, HEADER)?;
        ensure!(kind == *b"JSON", "byte {HEADER}: the first GLB chunk is not JSON");
        // Not rounded up to four: writers that leave a chunk unpadded put the next right after it.
        let next = HEADER + CHUNK_HEADER + json.len();
        let has_binary = file.peek(next + 4, 4)?[..] == *b"BIN\0";
        let binary = has_binary.then(|| chunk(file, next)).transpose()?;
        let binary = binary.map(|(_, data)| data);
        Ok(Self {
            #[cfg(feature = "cli")]
            rest: {
                let start = next + binary.as_ref().map_or(0, |data| CHUNK_HEADER + data.len());
                let declared = bytemuck::pod_read_unaligned::<u32>(&header[8..]) as usize;
                let len = declared.min(file.len()).saturating_sub(start);
                file.slice(start, if len < CHUNK_HEADER { 0 } else { len })
            },
            binary,
            ..Self::of_json(&json)?
        })
    }

    fn of_json(blob: &Blob) -> Result<Self> {
        let bytes = blob.load()?;
        let (json, not_unicode) = text::decode(&bytes);
        Ok(Self {
            json: json.trim_end_matches(['\0', '\x1a', ' ', '\r', '\n']).to_owned(),
            not_unicode,
            binary: None,
            #[cfg(feature = "cli")]
            rest: None,
        })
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
