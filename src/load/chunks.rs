//! Scans text in parallel, in chunks of whole lines.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Mutex;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use super::Blob;

/// The bytes that a thread scans at a time, few enough to stay in its cache.
pub(super) const CHUNK: usize = 256 << 10;

/// Calls `place` on each chunk of `file` in order, `scan` on the chunks in parallel, and `merge` on
/// the results in file order, until it breaks. Only a chunk or two for each thread is in memory.
pub(super) fn scan_in_order<P, T: Send>(
    file: &Blob,
    chunk_size: usize,
    place: impl FnMut(&[u8]) -> P + Send,
    scan: impl Fn(&[u8], P) -> T + Sync,
    merge: impl FnMut(T) -> ControlFlow<()> + Send,
) -> Result<()> {
    let encoding = Encoding::for_bom(&file.peek(0, 3)?).map_or(UTF_8, |(encoding, _)| encoding);
    let reader: Box<dyn Read + Send> = if encoding == UTF_8 {
        Box::new(file.reader())
    } else {
        Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(file.reader()))
    };
    let chunks = Mutex::new((Chunks::new(reader, chunk_size.min(file.len() + 1)), place));
    // The chunks that were scanned out of order, and the number of the next to merge, unless merging
    // has stopped.
    let queue = Mutex::new((BTreeMap::new(), Some(0), merge));
    let work = |_| -> Result<()> {
        let mut buffer = Vec::new();
        loop {
            let mut reading = chunks.lock().expect("no reader panics");
            let Some((number, len)) = reading.0.next(&mut buffer)? else { return Ok(()) };
            let place = reading.1(&buffer[..len]);
            drop(reading);
            let scanned = scan(&buffer[..len], place);
            let (waiting, turn, merge) = &mut *queue.lock().expect("no merger panics");
            waiting.insert(number, scanned);
            while let Some((number, next)) = turn.and_then(|turn| waiting.remove_entry(&turn)) {
                *turn = merge(next).is_continue().then_some(number + 1);
            }
            if turn.is_none() {
                return Ok(());
            }
        }
    };
    match rayon::current_num_threads().min(file.len().div_ceil(chunk_size)) {
        0 | 1 => work(0),
        threads => (0..threads).into_par_iter().try_for_each(work),
    }
}

/// Whether `line`, given without its end, asks to be continued, as one in OBJ can.
pub(super) fn ends_in_backslash(line: &[u8]) -> bool {
    line.iter().rfind(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)) == Some(&b'\\')
}

struct Chunks<R> {
    reader: R,
    size: usize,
    /// What was read beyond the last cut.
    carried: Vec<u8>,
    given: usize,
}

impl<R: Read> Chunks<R> {
    fn new(reader: R, size: usize) -> Self {
        Self { reader, size, carried: Vec::new(), given: 0 }
    }

    /// Puts the next chunk at the start of `buffer`, and gives its number and length.
    fn next(&mut self, buffer: &mut Vec<u8>) -> io::Result<Option<(usize, usize)>> {
        let mut filled = self.carried.len();
        let mut wanted = filled + self.size;
        grow(buffer, wanted)?;
        buffer[..filled].copy_from_slice(&self.carried);
        let len = loop {
            let read = self.reader.read(&mut buffer[filled..wanted])?;
            filled += read;
            if read == 0 {
                break filled;
            } else if filled == wanted {
                if let Some(cut) = last_cut(&buffer[..filled]) {
                    break cut;
                }
                // Doubling keeps the search for the end of a huge line linear.
                wanted *= 2;
                grow(buffer, wanted)?;
            }
        };
        self.carried.clear();
        self.carried.extend_from_slice(&buffer[len..filled]);
        self.given += 1;
        Ok((len > 0).then_some((self.given - 1, len)))
    }
}

fn grow(buffer: &mut Vec<u8>, len: usize) -> io::Result<()> {
    buffer.try_reserve_exact(len.saturating_sub(buffer.len()))?;
    buffer.resize(len.max(buffer.len()), 0);
    Ok(())
}

/// The end of the last line that is not continued.
fn last_cut(text: &[u8]) -> Option<usize> {
    // A final CR may be the first half of a CRLF.
    let mut text = text.strip_suffix(b"\r").unwrap_or(text);
    loop {
        let end = memchr::memrchr2(b'\n', b'\r', text)?;
        let line = &text[..end];
        let line = if text[end] == b'\n' { line.strip_suffix(b"\r").unwrap_or(line) } else { line };
        if !ends_in_backslash(line) {
            return Some(end + 1);
        }
        text = line;
    }
}
