//! The GLB container.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::load::Blob;

/// The `asset.generator` of lone colliders, which comes first in their JSON.
pub(crate) const COLLIDER_GENERATOR: &str = "bsphere collider";

pub(crate) fn is_preview(file: &Blob) -> bool {
    is_from(file, super::signature::PREVIEW)
}

pub(crate) fn is_collider(file: &Blob) -> bool {
    is_from(file, COLLIDER_GENERATOR)
}

fn is_from(file: &Blob, generator: &str) -> bool {
    let start = [r#"{"asset":{"generator":""#, generator, "\""].concat();
    file.peek(20, start.len()).is_ok_and(|json| *json == *start.as_bytes())
}

/// A GLB of `json`, the BIN chunk `binary`, and whole further chunks in `rest`.
pub(crate) fn render(json: &Value, binary: Option<&[u8]>, rest: &[u8]) -> Result<Vec<u8>> {
    let text = serde_json::to_vec(json)?;
    let size =
        |len: usize| u32::try_from(len).map(u32::to_le_bytes).context("a GLB cannot exceed 4 GiB");
    let mut glb = [*b"glTF", 2u32.to_le_bytes(), [0; 4]].concat();
    for (kind, data, padding) in [(b"JSON", Some(&text[..]), b' '), (b"BIN\0", binary, 0)] {
        if let Some(data) = data {
            glb.try_reserve(data.len() + rest.len() + 12)?;
            glb.extend(size(data.len().next_multiple_of(4))?);
            glb.extend(kind);
            glb.extend(data);
            glb.resize(glb.len().next_multiple_of(4), padding);
        }
    }
    glb.extend(rest);
    let total = size(glb.len())?;
    glb[8..12].copy_from_slice(&total);
    Ok(glb)
}
