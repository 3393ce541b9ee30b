//! Notices normals and skin weights that a mesh has by reference. They are read only inside it.

use anyhow::Result;

use super::names::Names;
use super::objects::Label;
use crate::error::ErrorKind;
use crate::load::text::quote;
use crate::record::{Warning, WarningKind};

#[derive(Default)]
pub(super) struct MeshReferences {
    normals: Vec<Label>,
    weights: Vec<Label>,
    /// All that meshes refer to.
    pub(super) references: Vec<Label>,
}

impl MeshReferences {
    /// Notes an object that a mesh could refer to.
    pub(super) fn offer(&mut self, kind: &[u8], label: &Label) {
        match kind {
            b"meshnormals" => self.normals.push(label.clone()),
            b"skinweights" => self.weights.push(label.clone()),
            _ => {}
        }
    }

    /// For the end of the file, since references can point forward.
    pub(super) fn warnings(&self, wants_bones: bool) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        if let Some(name) = self.first_among(&self.weights).filter(|_| wants_bones) {
            return Err(ErrorKind::Unsupported.because(format!(
                "a mesh refers to the SkinWeights {name}; they are read only inside their mesh"
            )));
        }
        if let Some(name) = self.first_among(&self.normals) {
            let message = format!(
                "a mesh refers to the normals {name}, which are ignored, so the vertex count and \
                 mean may not be D3DX's"
            );
            warnings.push(WarningKind::Normals.because(message));
        }
        Ok(warnings)
    }

    fn first_among(&self, labels: &[Label]) -> Option<String> {
        let names = std::cell::LazyCell::new(|| Names::new(labels.iter().map(|label| (label, ()))));
        let found = self.references.iter().find(|label| names.find(label).is_some());
        found.map(|label| quote(&label.name))
    }
}
