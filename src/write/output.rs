//! The files that can be written for each model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::gltf;
use crate::load::Blob;
use crate::record::{Collider, Record};

/// What a sidecar adds to its model's name.
pub(crate) const SIDECAR: &str = ".collider.json";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Output {
    /// A sidecar
    Json,
    /// For a glTF file, a copy under --out-dir with the collider inside
    Gltf,
}

/// What an output is made from.
pub(crate) struct Source<'a> {
    pub(crate) file: &'a Blob,
    /// The way to that file from the output's folder.
    pub(crate) path: &'a Path,
    pub(crate) scene: Option<usize>,
    pub(crate) collider: &'a Collider,
}

impl Output {
    pub(crate) const ALL: [Self; 2] = [Self::Json, Self::Gltf];

    /// Whether it is the model itself with something added. It then has the model's name, so it
    /// needs a folder of its own, and it stays in the model's axes and units.
    pub(crate) fn is_copy(self) -> bool {
        self == Self::Gltf
    }

    /// What it adds to its model's name.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Json => SIDECAR,
            Self::Gltf => "",
        }
    }

    /// Where it goes if the model were at `model`; `None` if such a model gets none.
    pub(crate) fn path(self, model: &Path) -> Option<PathBuf> {
        let mut path = model.to_owned();
        path.as_mut_os_string().push(self.suffix());
        (self != Self::Gltf || gltf::has_name(model)).then_some(path)
    }

    /// The collider in `file`, if that is an output of this kind.
    pub(crate) fn stored(self, file: &Blob) -> Option<Collider> {
        match self {
            Self::Json => {
                let mut record = Record::parse(&file.load().ok()?).ok()?;
                record.models.pop().filter(|_| record.models.is_empty())
            }
            Self::Gltf => gltf::embedded(file),
        }
    }

    pub(crate) fn render(self, source: &Source<'_>) -> Result<Vec<u8>> {
        match self {
            Self::Json => {
                Ok(Record::new(vec![source.collider.clone()], Vec::new()).to_string().into())
            }
            Self::Gltf => gltf::embed(source).context("cannot embed the collider"),
        }
    }

    /// A warning about what the output cannot hold.
    pub(crate) fn note(self, collider: &Collider) -> Option<&'static str> {
        (self == Self::Gltf && collider.sphere.radius == 0.0).then_some(
            "its radius is zero, which KHR_implicit_shapes forbids, so the copy has no physics shape",
        )
    }
}
