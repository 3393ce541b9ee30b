//! DirectX .x files: text or binary, plain or MSZIP.

mod animation;
mod binary;
mod frames;
mod hierarchy;
mod mesh;
mod mszip;
mod names;
mod objects;
mod parser;
mod place;
mod references;
mod sets;
mod text;
mod tokens;
mod vertex_buffer;

use anyhow::{Result, bail};
use bytes::Bytes;

use super::head::Head;
use super::text::{narrow, quote};
use super::{Blob, Files, LoadOptions};
use crate::error::require;
use crate::model::Model;
use binary::Binary;
use text::Text;
use tokens::HEADER;

pub(super) fn recognises(head: &Head, _is_named: bool) -> bool {
    head.start().starts_with(b"xof ")
}

pub(super) fn admits(_: &Head) -> Result<()> {
    bail!("not a DirectX .x file, or truncated: it does not start with 'xof '")
}

pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let names = options.name_encoding.in_file(&files.model().peek(0, 4)?);
    let Payload { file, start, doubles } = Payload::open(files.model())?;
    let mut objects = match doubles {
        None => frames::file(Text::new(&file, start, names), options)?,
        Some(doubles) => frames::file(Binary::new(&file, start, doubles), options)?,
    };
    let size = files.model().len().max(file.len());
    drop(file);
    let labels = objects.frames.iter().map(|frame| &frame.label);
    let labels = labels.chain(objects.meshes.iter().map(|mesh| &mesh.label));
    let labels = labels.chain(objects.sets.iter().map(|set| &set.label));
    let undecoded = names.warning(labels.map(|label| &label.name[..]));
    objects.warnings.extend(undecoded);
    let mut instances = place::instances(&objects)?;
    instances.meshes.retain(|placed| !objects.meshes[placed.mesh].vertices.is_empty());
    let has_bones = objects.meshes.iter().any(|mesh| !mesh.bones.is_empty());
    let rests_as_d3dx = !has_bones || options.skin == Some(false);
    let is_affine = |placed: &place::Placed| placed.world.row(3).abs_diff_eq(glam::Vec4::W, 1e-4);
    let is_projective = !instances.meshes.iter().all(is_affine);
    require!(
        !is_projective || rests_as_d3dx && !(options.clips && objects.is_animated),
        Unsupported,
        "a frame's matrix is projective, so its mesh can be neither skinned nor animated"
    );
    let wants_buffer = rests_as_d3dx || options.skin.is_none();
    let d3dx_rest = wants_buffer.then(|| vertex_buffer::build(&objects, &instances.meshes, size));
    let d3dx_rest = d3dx_rest.transpose()?;
    let model = hierarchy::build(objects, &instances, options, names, size)?;
    Ok(Model { d3dx_rest, rests_as_d3dx, is_projective, ..model })
}

/// What follows the header, inflated.
struct Payload {
    file: Bytes,
    start: usize,
    /// Whether binary floats have 64 bits; `None` for text.
    doubles: Option<bool>,
}

impl Payload {
    fn open(blob: &Blob) -> Result<Self> {
        let bytes = blob.load()?;
        let file = match narrow(&bytes) {
            std::borrow::Cow::Borrowed(text) => bytes.slice_ref(text),
            std::borrow::Cow::Owned(text) => text.into(),
        };
        let start = file.len() - file.trim_ascii_start().len() + HEADER;
        let Some(header) = file.get(start - HEADER..start) else {
            bail!("the file is truncated in its header");
        };
        let doubles = match (&header[8..12], &header[12..]) {
            (b"txt " | b"txt\t" | b"tzip", _) => None,
            (b"bin " | b"bzip", bits @ (b"0032" | b"0064")) => Some(bits == b"0064"),
            _ => bail!("the header {} names no known form of .x", quote(header)),
        };
        Ok(if header[8..12].ends_with(b"zip") {
            Self { file: mszip::inflate(&file, start)?.into(), start: 0, doubles }
        } else {
            Self { file, start, doubles }
        })
    }
}
