//! Wavefront OBJ, scanned in parallel for positions and which of them are used.

mod chunks;
mod cursor;
mod faces;
mod merge;
mod parts;
#[cfg(feature = "cli")]
mod references;
mod scan;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use super::head::Head;
use super::{Blob, Files, LoadOptions, number};
use crate::model::Model;
use crate::text;
use chunks::Chunks;
use merge::Merger;
#[cfg(feature = "cli")]
pub(super) use references::references;

/// The bytes that a thread scans at a time, few enough to stay in its cache.
const CHUNK: usize = 256 << 10;

pub(super) fn recognises(head: &Head, is_named: bool) -> bool {
    let is_vertex = |line: &[u8]| {
        matches!(line.trim_ascii_start(), [b'v', b' ' | b'\t', rest @ ..]
            if number::float(rest.trim_ascii_start()).is_some())
    };
    (head.is_text || is_named) && head.text.split(|byte| b"\n\r".contains(byte)).any(is_vertex)
}

pub(super) fn admits(head: &Head) -> Result<()> {
    ensure!(head.is_text, "this is binary data, not OBJ text");
    Ok(())
}

pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    read_in_chunks(files.model(), options, CHUNK.min(files.model().len() + 1))
}

fn read_in_chunks(blob: &Blob, options: &LoadOptions, chunk_size: usize) -> Result<Model> {
    let start = blob.peek(0, 4)?;
    let ((encoding, _), names) = (text::encoding(&start), options.name_encoding.in_file(&start));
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
            let scanned = scan::scan(&buffer[..len], options.faces, names);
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
