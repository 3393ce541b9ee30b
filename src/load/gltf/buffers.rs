//! Buffers and buffer views, opened and decompressed only when something reads them.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use draco_gltf::meshopt::{self, MeshoptFilter, MeshoptMode};
use serde::Deserialize;

use super::document::{Document, extension, size};
use super::uri;
use crate::load::limits::{self, Budget};
use crate::load::{Blob, Files, head};
use crate::model::Buffer;

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    files: &'a Files<'a>,
    binary: Option<Blob>,
    opened: HashMap<usize, Blob>,
    decompressed: HashMap<usize, Blob>,
    budget: Budget,
}

/// The extension object of a view that meshoptimizer compressed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meshopt<'a> {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: &'a str,
    filter: Option<&'a str>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, files: &'a Files<'a>, binary: Option<Blob>) -> Self {
        let (opened, decompressed) = Default::default();
        Self { document, files, binary, opened, decompressed, budget: Budget::default() }
    }

    /// Call before decoding `bytes`.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.budget.spend(bytes, self.files.size())
    }

    pub(super) fn budget_left(&self) -> usize {
        self.budget.left(self.files.size())
    }

    pub(super) fn face_limit(&self) -> usize {
        limits::faces(self.files.size())
    }

    /// The bytes of view `index`, and its stride if it gives one.
    pub(super) fn view(&mut self, index: usize) -> Result<(Blob, Option<usize>)> {
        let view = self.document.buffer_views.get(index, "bufferView")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|stride| *stride > 0);
        let place = || format!("bufferView {index}");
        if let Some(bytes) = self.decompressed.get(&index) {
            return Ok((bytes.clone(), stride));
        }
        let extensions = view.extensions.as_ref().map(|extensions| &extensions.others);
        for name in ["KHR_meshopt_compression", "EXT_meshopt_compression"] {
            if let Some(packed) = extension(extensions, name).with_context(place)? {
                let bytes = self.decompress(&packed).context(name).with_context(place)?;
                self.decompressed.insert(index, bytes.clone());
                return Ok((bytes, stride));
            }
        }
        let offset = view.byte_offset.map_or(0, size);
        let bytes = self.range(view.buffer.value(), offset, size(view.byte_length));
        Ok((bytes.with_context(place)?, stride))
    }

    fn decompress(&mut self, packed: &Meshopt<'_>) -> Result<Blob> {
        let source = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?.load()?;
        let mode = MeshoptMode::from_name(packed.mode)?;
        let filter = MeshoptFilter::from_name(packed.filter.unwrap_or("NONE"))?;
        let len = packed.count.saturating_mul(packed.byte_stride);
        self.spend(len)?;
        let mut bytes = Buffer::zeroed(len)?;
        meshopt::decode_buffer_view(
            &mut bytes,
            &source,
            mode,
            filter,
            packed.count,
            packed.byte_stride,
        )?;
        Ok(Blob::Memory(bytes.into()))
    }

    fn range(&mut self, index: usize, offset: usize, len: usize) -> Result<Blob> {
        if !self.opened.contains_key(&index) {
            let buffer = self.open(index)?;
            self.opened.insert(index, buffer);
        }
        let buffer = &self.opened[&index];
        buffer.slice(offset, len).with_context(|| {
            let has = buffer.len();
            format!("{len} bytes at offset {offset} are out of range: buffer {index} has {has}")
        })
    }

    fn open(&mut self, index: usize) -> Result<Blob> {
        let buffer = self.document.buffers.get(index, "buffer")?;
        let blob = match &buffer.uri {
            Some(uri) => uri::open(uri, self.files),
            None => (self.binary.clone().filter(|_| index == 0))
                .context("it has no URI, and no GLB chunk holds it; is the file truncated?"),
        };
        let blob = blob.with_context(|| format!("buffer {index}"))?;
        let file = buffer.uri.as_deref().filter(|uri| uri::is_relative(uri));
        let place =
            || format!("buffer {index}{}", file.map(|f| format!(" ('{f}')")).unwrap_or_default());
        head::refuse_lfs_pointer(&blob.peek(0, 64)?).with_context(place)?;
        // Some writers count padding that they do not write.
        let (has, declared) = (blob.len(), size(buffer.byte_length));
        ensure!(has + 3 >= declared, "{} is truncated: {has} of {declared} bytes", place());
        Ok(blob)
    }
}
