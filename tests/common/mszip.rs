//! Writes the body of a compressed .x file.

use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress};

/// Blocks that refer back into one another, as real ones do.
pub fn mszip(body: &[u8]) -> Vec<u8> {
    let mut bytes = (body.len() as u32 + 16).to_le_bytes().to_vec();
    let mut compressor = CompressorOxide::new(128);
    let mut output = vec![0; 1 << 16];
    for block in body.chunks(1 << 15) {
        let (_, _, len) = compress(&mut compressor, block, &mut output, TDEFLFlush::Sync);
        // An empty final block finishes the stream without resetting the compressor's window.
        let stored = [b"CK", &output[..len], &[3, 0]].concat();
        bytes.extend([block.len(), stored.len()].map(|size| (size as u16).to_le_bytes()).concat());
        bytes.extend(stored);
    }
    bytes
}
