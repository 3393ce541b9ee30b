//! PLY, as text or binary in either byte order. Only positions and the corners of faces are kept.

mod binary;
mod corners;
mod element;
mod header;
mod splats;
mod text;

use anyhow::{Result, bail};

use super::head::Head;
use super::{Files, LoadOptions};
use crate::model::{Model, Part, Vertices};
use corners::Corners;
use header::Header;

pub(super) fn recognises(head: &Head, _is_named: bool) -> bool {
    let first = head.start().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    first.trim_ascii_end().eq_ignore_ascii_case(b"ply")
}

pub(super) fn admits(_: &Head) -> Result<()> {
    bail!("not PLY, or truncated: its first line is not 'ply'")
}

pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let (file, header) = (files.model(), Header::read(files.model())?);
    // A row takes a byte at least. Checked before anything of that size is allocated.
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        if element.count > file.len() {
            return Err(truncated(element));
        }
    }
    let mut corners = Corners::new(header.vertex_count().unwrap_or(0), options.faces);
    let mut warnings = Vec::new();
    let vertices: Vertices = match header.is_big_endian {
        None => text::read(file, &header, &mut corners, &mut warnings)?,
        Some(false) => binary::read::<false>(file, &header, &mut corners)?,
        Some(true) => binary::read::<true>(file, &header, &mut corners)?,
    };
    let mut model = corners.into_model(vertices, &header.elements)?;
    model.parts = options.parts.then(|| vec![Part { name: None, draws: 0..1, subset: None }]);
    model.warnings.extend(warnings);
    Ok(model)
}

fn truncated(element: &element::Element) -> anyhow::Error {
    anyhow::anyhow!(
        "the file is truncated: it ends before the last of {} {} rows",
        element.count,
        element.name
    )
}
