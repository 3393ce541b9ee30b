//! One model to measure, with its settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::paths::{folder_of, real};
use super::settings::Settings;
use crate::collider::{self, Collider};
use crate::load::{self, Files, Format};
use crate::write::{glb, gltf::embedded};

pub(crate) struct Input {
    pub(crate) path: PathBuf,
    /// The folder argument under which it was found; `None` if it was named.
    pub(super) folder: Option<Arc<Path>>,
    pub(crate) settings: Arc<Settings>,
    /// The file that the settings came from.
    pub(super) config: Option<Arc<Path>>,
}

impl Input {
    /// The path below its folder argument, or for a named file its name.
    pub(super) fn inside(&self) -> &Path {
        let below = self.folder.as_ref().and_then(|folder| self.path.strip_prefix(folder).ok());
        below.unwrap_or(Path::new(self.path.file_name().unwrap_or_default()))
    }

    pub(super) fn has_gltf_name(&self) -> bool {
        matches!(Format::by_extension(&self.path), Some(Format::Gltf))
    }

    /// `None` if a walk came upon one of our own outputs: a preview, or a copy of a model in the same folder.
    pub(crate) fn open(&self, size_limit: usize) -> Result<Option<Files>> {
        let files = Files::open(&self.path, self.settings.load.root.as_deref(), size_limit)?;
        let Some(folder) = self.folder.as_ref().filter(|_| self.has_gltf_name()) else {
            return Ok(Some(files));
        };
        if glb::is_preview(files.model()) {
            return Ok(None);
        }
        if let Some(collider) = embedded(files.model()) {
            let source = real(&folder_of(&self.path).join(collider.path))?;
            // A copy that was renamed, or that outlived its source, is somebody's model now.
            let has_source = source.file_name() == self.path.file_name() && source.is_file();
            if has_source && source.starts_with(real(folder)?) && source != real(&self.path)? {
                return Ok(None);
            }
        }
        Ok(Some(files))
    }

    /// `None` as for [`Input::open`].
    pub(crate) fn measure(&self, size_limit: usize) -> Result<Option<Collider>> {
        let Settings { load, measure, .. } = &*self.settings;
        let measure = |mut files| collider::measure(&load::read(&mut files, load)?, measure);
        self.open(size_limit)?.map(measure).transpose()
    }
}
