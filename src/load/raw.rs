//! Raw vertex buffers.

use anyhow::{Result, bail, ensure};

use super::Blob;
use crate::error::require;
use crate::model::{Mesh, Model, Vertices};
use crate::positions::{Layout, LayoutError, POSITION_SIZE};

/// Where the positions lie in a raw file: a [`Layout`] whose count may be left to the file's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawLayout {
    /// The byte at which the first position starts.
    pub offset: usize,
    /// The bytes from one position to the next; at least 12.
    pub stride: usize,
    /// The number of positions, or `None` for as many as the file holds.
    pub count: Option<usize>,
}

pub(super) fn read(blob: &Blob, RawLayout { offset, stride, count }: RawLayout) -> Result<Model> {
    require!(stride >= POSITION_SIZE, InvalidInput, "{}", LayoutError::StrideTooSmall { stride });
    let count = count.map_or_else(|| whole_vertices(blob.len(), offset, stride), Ok)?;
    let layout = Layout { offset, stride, count };
    // Only the bytes up to the last position are read; the view refuses a file that has fewer.
    let end = offset.saturating_add(count.saturating_mul(stride));
    let vertices = Vertices::strided(blob.peek(0, end)?, layout)?;
    Ok(Model::of_mesh(Mesh::rigid(vertices)))
}

/// The vertices in a file of `size` bytes. Spare bytes mean a wrong layout, whose sphere would be
/// nonsense, so they are refused.
fn whole_vertices(size: usize, offset: usize, stride: usize) -> Result<usize> {
    let Some(last) = size.checked_sub(offset.saturating_add(POSITION_SIZE)) else {
        bail!("no position fits at offset {offset} in {size} bytes");
    };
    // The offset skips a header, or finds the position in a vertex, or the file ends with a position.
    ensure!(
        (size - offset).is_multiple_of(stride)
            || (size.is_multiple_of(stride) && offset % stride + POSITION_SIZE <= stride)
            || last.is_multiple_of(stride),
        "{size} bytes are not a whole number of vertices at offset {offset} and stride {stride}; \
         check the layout, or give a count"
    );
    Ok(last / stride + 1)
}
