//! glTF 2.0, as JSON, GLB or VRM.
//!
//! The `gltf` crate supplies the types of the document. Its importer, validator and accessor readers
//! are not used: they load images, refuse harmless extensions, and misread quantized data.

mod accessor;
mod animation;
mod buffers;
pub(crate) mod container;
mod document;
mod draco;
mod extensions;
mod faces;
pub(crate) mod hidden;
mod instances;
mod nodes;
mod primitive;
mod scene;
mod tidy;
pub(crate) mod uri;
mod used;

use anyhow::{Result, ensure};

use super::head::Head;
use super::{Files, LoadOptions};
use crate::error::ErrorKind;
use crate::model::Model;
use crate::record::WarningKind;
use buffers::Buffers;
use container::Container;
use document::Document;
use nodes::Nodes;
#[cfg(feature = "cli")]
pub(crate) use nodes::rtc_shift;

/// What the names of the nodes and meshes of an embedded collider's shapes start with.
pub(crate) const SHAPE_NAME: &str = "bsphere_shape_";

pub(super) fn recognises(head: &Head, _is_named: bool) -> bool {
    let members = head.start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
    head.bytes.starts_with(b"glTF") || head.is_text && members.is_some_and(|m| m.starts_with(b"\""))
}

pub(super) fn admits(head: &Head) -> Result<()> {
    let is_json = head.start().starts_with(b"{");
    ensure!(is_json, "not glTF, or truncated: it starts with neither 'glTF' nor '{{'");
    Ok(())
}

pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let container = Container::open(files.model())?;
    let mut document = Document::parse(&container.json)?;
    hidden::restore(&mut document, &container.json);
    let unplayable = extensions::check(&document, &container.json)?;
    let warnings = Vec::from_iter(container.not_unicode.map(|line| {
        let message = "bytes that are not UTF-8, which glTF requires, are read as U+FFFD";
        WarningKind::Encoding.because(format!("line {line}: {message}"))
    }));
    let mut buffers = Buffers::new(&document, files, container.binary);
    let (nodes, mut tree) = Nodes::read(&document)?;
    let mut model = Model {
        nodes,
        parts: options.parts.then(Vec::new),
        is_animated: animation::moves_anything(&document) || unplayable.is_some(),
        warnings,
        ..Model::default()
    };
    // Before the meshes, whose morph targets are read only if something gives them a weight.
    model.clips = options.clips.then(|| animation::read(&mut buffers, &mut tree)).transpose()?;
    scene::add(&mut model, buffers, &tree, options)?;
    if options.clips && !model.draws.is_empty() {
        animation::refuse_unplayable(&document, &tree, &model)?;
        if let Some(name) = unplayable {
            let message = format!("{name} animates the model, and is not played");
            return Err(ErrorKind::Unsupported.because(message));
        }
    }
    model.gltf_places.clone_from(&tree.places);
    tree.check(&model)?;
    Ok(model)
}
