//! glTF 2.0, as JSON, GLB or VRM.
//!
//! The `gltf` crate supplies the types of the document. Its importer, validator and accessor readers
//! are not used: they load images, refuse harmless extensions, and misread quantized data.

mod accessor;
mod buffers;
pub(crate) mod container;
mod document;
mod draco;
mod extensions;
mod faces;
mod instances;
mod nodes;
mod primitive;
mod scene;
pub(crate) mod uri;
mod used;
mod weld;

use anyhow::Result;

use super::{Files, LoadOptions};
use crate::model::Model;
use buffers::Buffers;
use container::Container;
use document::Document;
use scene::Scene;

pub(super) fn read(files: &mut Files, options: &LoadOptions) -> Result<Model> {
    let container = Container::open(files.model())?;
    let document = Document::parse(&container.json)?;
    extensions::refuse_unknown(&document, &container.json)?;
    let mut scene = Scene::new(Buffers::new(&document, files, container.binary), options.faces)?;
    let draws = scene.draws(options.scene)?;
    let parts = options.parts.then(|| draws.clone());
    Ok(Model { draws, parts, ..scene.model })
}
