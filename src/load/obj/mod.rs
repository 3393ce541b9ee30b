//! Wavefront OBJ, scanned in parallel for positions and which of them are used.

mod cursor;
mod faces;
mod merge;
mod parts;
mod scan;
mod statements;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};

use super::chunks::{CHUNK, scan_in_order};
use super::head::Head;
use super::{Blob, Files, LoadOptions, number};
use crate::model::Model;
use merge::Merger;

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
    read_in_chunks(files.model(), options, CHUNK)
}

fn read_in_chunks(blob: &Blob, options: &LoadOptions, chunk_size: usize) -> Result<Model> {
    let names = options.name_encoding.in_file(&blob.peek(0, 4)?);
    let mut merger = Merger::new(blob.len(), options);
    let scan = |chunk: &[u8], ()| scan::scan(chunk, options.faces, names);
    scan_in_order(blob, chunk_size, |_| (), scan, |scanned| merger.add(scanned))?;
    merger.finish(blob)
}
