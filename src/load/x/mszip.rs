//! The MSZIP forms: deflate blocks, each of which may refer back into those before it.

use anyhow::{Context, Result, ensure};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use super::tokens::HEADER;
use crate::load::limits::Budget;
use crate::model::Buffer;

struct Block<'a> {
    start: usize,
    inflated_size: usize,
    deflated: &'a [u8],
}

/// The body of `file`, whose compressed form begins at byte `start`.
pub(super) fn inflate(file: &[u8], start: usize) -> Result<Buffer> {
    let blocks = blocks(file, start)?;
    let size = blocks.iter().map(|block| block.inflated_size).sum();
    Budget::default().spend(size, file.len())?;
    let mut body = Buffer::zeroed(size)?;
    let mut filled = 0;
    let mut state = DecompressorOxide::new();
    for Block { start, inflated_size, deflated } in blocks {
        // Inflating in place puts the earlier output where back-references expect it.
        state.init();
        let output = &mut body[..filled + inflated_size];
        let flags = TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let (status, _, written) = decompress(&mut state, deflated, output, filled, flags);
        let whole = status == TINFLStatus::Done && written == inflated_size;
        ensure!(whole, "byte {start}: the MSZIP block is damaged");
        filled += inflated_size;
    }
    Ok(body)
}

/// Walks the blocks, so that the size they claim is known before any memory is taken.
fn blocks(file: &[u8], start: usize) -> Result<Vec<Block<'_>>> {
    let truncated = |at: usize| format!("byte {at}: the file is truncated in its MSZIP data");
    let declared = file.get(start..start + 4).with_context(|| truncated(start))?;
    let declared = (bytemuck::pod_read_unaligned::<u32>(declared) as usize).saturating_sub(HEADER);
    let (mut start, mut total, mut blocks) = (start + 4, 0, Vec::new());
    // A wrong total size must not drop blocks, and padding after the last block must not be read as
    // one.
    while total < declared || file.get(start + 4..start + 6) == Some(b"CK") {
        let sizes = file.get(start..start + 4).with_context(|| truncated(start))?;
        let [inflated_size, stored] =
            bytemuck::pod_read_unaligned::<[u16; 2]>(sizes).map(usize::from);
        let data = file.get(start + 4..start + 4 + stored).with_context(|| truncated(start))?;
        let deflated = data.strip_prefix(b"CK");
        let deflated =
            deflated.with_context(|| format!("byte {start}: the MSZIP block lacks 'CK'"))?;
        blocks.push(Block { start, inflated_size, deflated });
        (start, total) = (start + 4 + stored, total + inflated_size);
    }
    Ok(blocks)
}
