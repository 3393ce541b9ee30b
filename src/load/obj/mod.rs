//! Wavefront OBJ, scanned in parallel for positions and which of them are used.

mod chunks;
mod cursor;
mod faces;
mod merge;
mod parts;
mod scan;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::sync::Mutex;

use anyhow::Result;
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use super::{Blob, LoadOptions, text};
use crate::model::Model;
use chunks::Chunks;
use merge::Merger;

/// The bytes that a thread scans at a time, few enough to stay in its cache.
const CHUNK: usize = 256 << 10;

pub(super) fn read(blob: &Blob, options: &LoadOptions) -> Result<Model> {
    read_in_chunks(blob, options, CHUNK.min(blob.len() + 1))
}

fn read_in_chunks(blob: &Blob, options: &LoadOptions, chunk_size: usize) -> Result<Model> {
    let (encoding, _) = text::encoding(&blob.peek(0, 4)?);
    let reader: Box<dyn Read + Send> = if encoding == UTF_8 {
        Box::new(blob.reader())
    } else {
        Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(blob.reader()))
    };
    let chunks = Mutex::new(Chunks::new(reader, chunk_size));
    let merger = Mutex::new(Merger::new(blob.len(), options));
    // Each thread reads, scans and merges in turn, so only a chunk or two each is ever in memory.
    let work = |_| -> Result<()> {
        let mut buffer = Vec::new();
        loop {
            let next = chunks.lock().expect("no reader panics").next(&mut buffer)?;
            let Some((number, len)) = next else { return Ok(()) };
            let scanned = scan::scan(&buffer[..len], options.faces);
            if !merger.lock().expect("no merger panics").add(number, scanned) {
                return Ok(());
            }
        }
    };
    match rayon::current_num_threads().min(blob.len().div_ceil(chunk_size)) {
        0 | 1 => work(0)?,
        threads => (0..threads).into_par_iter().try_for_each(work)?,
    }
    merger.into_inner().expect("no merger panics").finish()
}
