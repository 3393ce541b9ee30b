//! Cuts a stream of OBJ text into pieces that no statement straddles.

use std::io::{self, Read};

use super::cursor::ends_in_backslash;

pub(super) struct Chunks<R> {
    reader: R,
    size: usize,
    /// What was read beyond the last cut.
    carried: Vec<u8>,
    given: usize,
}

impl<R: Read> Chunks<R> {
    pub(super) fn new(reader: R, size: usize) -> Self {
        Self { reader, size, carried: Vec::new(), given: 0 }
    }

    /// Puts the next chunk at the start of `buffer`, and gives its number and length.
    pub(super) fn next(&mut self, buffer: &mut Vec<u8>) -> io::Result<Option<(usize, usize)>> {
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
