//! Finds room in a glTF file for the bytes of a collider's meshes, without moving any of the user's.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::document::{array, for_each_object, integer, items, references, trim};

/// The name of a buffer that we added.
const BUFFER_NAME: &str = "bsphere_shapes";
const DATA_URI: &str = "data:application/octet-stream;base64,";

/// What holds a document.
pub(super) enum Carrier<'a> {
    Text,
    /// With its BIN chunk, if it has one.
    Glb(Option<Cow<'a, [u8]>>),
}

/// The BIN chunk where that can be used, and else a buffer of ours in a data URI.
pub(super) struct Storage {
    pub(super) buffer: usize,
    is_chunk: bool,
    bytes: Vec<u8>,
    /// What an earlier collider left, in order.
    gaps: Vec<Range<usize>>,
}

/// The bytes of `buffer` that `view` takes.
fn range_of(view: &serde_json::Map<String, Value>, buffer: usize) -> Option<Range<usize>> {
    let number = |key: &str| view.get(key).and_then(integer);
    let (start, length) = (number("byteOffset").unwrap_or(0), number("byteLength")?);
    (number("buffer") == Some(buffer)).then(|| start..start.saturating_add(length))
}

impl Storage {
    /// `freed` are the views of an earlier collider, which are no longer in `root`.
    pub(super) fn open(root: &Value, carrier: &mut Carrier<'_>, freed: &[Value]) -> Result<Self> {
        let buffers: Vec<&Value> = items(&root["buffers"]).collect();
        // Only the first buffer can be the chunk, and another cannot be put before the user's.
        let chunk = match (carrier, buffers.first()) {
            (Carrier::Glb(chunk @ None), None) => Some(chunk.take().unwrap_or_default()),
            (Carrier::Glb(chunk), Some(first)) if first.is_object() && first["uri"].is_null() => {
                chunk.take()
            }
            _ => None,
        };
        let own = |(index, buffer): (usize, &&Value)| {
            let uri = buffer["uri"].as_str().filter(|_| buffer["name"] == BUFFER_NAME)?;
            Some((index, STANDARD.decode(uri.strip_prefix(DATA_URI)?).ok()?))
        };
        let is_chunk = chunk.is_some();
        let (buffer, mut bytes) = match chunk {
            Some(chunk) => (0, chunk.into_owned()),
            None => buffers.iter().enumerate().find_map(own).unwrap_or((buffers.len(), Vec::new())),
        };
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let declared = integer(&root["buffers"][buffer]["byteLength"]).unwrap_or(0);
        ensure!(declared <= bytes.len() + 3, "buffer {buffer} is truncated");

        let mut taken: Vec<Range<usize>> = Vec::new();
        for_each_object(root, &mut |view| taken.extend(range_of(view, buffer)));
        // Each then ends where the last of those up to it does.
        taken.sort_by_key(|range| range.start);
        (1..taken.len()).for_each(|at| taken[at].end = taken[at].end.max(taken[at - 1].end));
        let is_free = |gap: &Range<usize>| {
            let before = &taken[..taken.partition_point(|other| other.start < gap.end)];
            (gap.start | gap.end).is_multiple_of(4)
                && gap.end <= bytes.len()
                && before.last().is_none_or(|other| other.end <= gap.start)
        };
        let gaps = freed.iter().filter_map(|view| range_of(view.as_object()?, buffer));
        let mut gaps: Vec<Range<usize>> = gaps.filter(is_free).collect();
        gaps.sort_by_key(|gap| gap.start);
        gaps.dedup_by(|next, gap| {
            let is_joined = next.start <= gap.end;
            gap.end = if is_joined { gap.end.max(next.end) } else { gap.end };
            is_joined
        });
        if let Some(last) = gaps.pop_if(|gap| gap.end == bytes.len()) {
            bytes.truncate(last.start);
        }
        Ok(Self { buffer, is_chunk, bytes, gaps })
    }

    /// Stores `data`, whose length is a multiple of 4, and gives its offset.
    pub(super) fn add(&mut self, data: &[u8]) -> Result<usize> {
        if let Some(gap) = self.gaps.iter_mut().find(|gap| gap.len() >= data.len()) {
            self.bytes[gap.start..][..data.len()].copy_from_slice(data);
            gap.start += data.len();
            return Ok(gap.start - data.len());
        }
        self.bytes.try_reserve(data.len())?;
        self.bytes.extend(data);
        Ok(self.bytes.len() - data.len())
    }

    /// Puts the bytes back, and removes a buffer of ours that is no longer needed.
    pub(super) fn close(mut self, root: &mut Value, carrier: &mut Carrier<'_>) -> Result<()> {
        let count = items(&root["buffers"]).count();
        if self.bytes.is_empty() {
            if self.buffer + 1 >= count && !references(root, &["buffer"]).contains(&self.buffer) {
                trim(root, "buffers", &mut vec![self.buffer]);
                return Ok(());
            }
            // Later buffers keep their indices, and glTF allows no empty one.
            self.bytes = vec![0; 4];
        }
        let buffers = array(root, "buffers")?;
        buffers.extend((self.buffer == count).then(|| json!({"name": BUFFER_NAME})));
        let buffer = &mut buffers[self.buffer];
        buffer["byteLength"] = json!(self.bytes.len());
        if self.is_chunk {
            *carrier = Carrier::Glb(Some(self.bytes.into()));
        } else {
            buffer["uri"] = json!(DATA_URI.to_owned() + &STANDARD.encode(&self.bytes));
        }
        Ok(())
    }
}
