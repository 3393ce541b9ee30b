//! DirectX .x files: text or binary, plain or MSZIP.

mod animation;
mod binary;
mod mesh;
mod mszip;
mod names;
mod objects;
mod parse;
mod place;
mod rig;
mod sets;
mod text;
mod tokens;
mod vertex_buffer;

use anyhow::{Result, bail};

use super::text::{narrow, quote};
use super::{Blob, LoadOptions};
use crate::model::Model;

const HEADER: usize = 16;

pub(super) fn read(blob: &Blob, options: &LoadOptions) -> Result<Model> {
    let bytes = blob.load()?;
    let file = narrow(&bytes);
    let start = file.len() - file.trim_ascii_start().len();
    let Some(header) = file.get(start..start + HEADER) else {
        bail!("the file is truncated in its header");
    };
    let (kind, float_bits) = (&header[8..12], &header[12..]);
    let inflated;
    let (file, body) = if kind.ends_with(b"zip") {
        inflated = mszip::inflate(&file, start + HEADER)?;
        (&inflated[..], 0)
    } else {
        (&file[..], start + HEADER)
    };
    let objects = match (kind, float_bits) {
        (b"txt " | b"txt\t" | b"tzip", _) => {
            parse::file(text::Text::new(file, body), options.clips)?
        }
        (b"bin " | b"bzip", b"0032" | b"0064") => {
            parse::file(binary::Binary::new(file, body, float_bits == b"0064"), options.clips)?
        }
        _ => bail!("the header {} names no known form of .x", quote(header)),
    };
    let layout = place::layout(&objects)?;
    let size = blob.len().max(file.len());
    let mut model = vertex_buffer::build(&objects, &layout.meshes, size, options)?;
    if options.clips && objects.is_animated {
        rig::add(&mut model, &objects, &layout, size)?;
    }
    Ok(Model { is_animated: objects.is_animated, ..model })
}
