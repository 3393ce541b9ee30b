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
mod instances;
mod nodes;
mod primitive;
mod scene;
mod suspects;
pub(crate) mod uri;
mod used;
mod weld;

use anyhow::Result;

use super::{Files, LoadOptions};
use crate::model::{Model, Warning};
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
    if draws.iter().any(|draw| draw.skin.is_some() && draw.instances.is_some()) {
        let message =
            "instances of a skinned mesh are not moved apart, since only its joints place it";
        scene.model.warnings.push(Warning::new("skinned-instances", message));
    }
    let parts = options.parts.then(|| draws.clone());
    let is_animated = animation::moves_anything(&document);
    let (mut clips, mut animated_draws) = (None, None);
    if options.clips {
        let all = animation::read(&mut scene.buffers, &scene.places)?;
        animated_draws = scene.draws_with_morphs(options.scene, &all)?;
        clips = Some(all);
    }
    Ok(Model { draws, parts, is_animated, clips, animated_draws, ..scene.model })
}
