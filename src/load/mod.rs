//! Reads model files.

mod blob;
mod files;
mod format;
pub(crate) mod gltf;
pub(crate) mod limits;
mod number;
mod obj;
mod raw;
pub(crate) mod text;
mod x;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::model::{Error, Model, Warning};
pub(crate) use blob::Blob;
pub(crate) use files::{Files, TooLarge, confine};
pub(crate) use format::Format;
pub use raw::RawLayout;

/// How to read a file. Start from [`LoadOptions::default`] and set the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The glTF scene to read, instead of the default one. Other formats ignore it.
    pub scene: Option<usize>,
    /// Also keep each OBJ object or group, glTF mesh node or .x mesh apart, to be measured alone.
    pub parts: bool,
    /// Also read the animation clips, to be measured.
    pub clips: bool,
    /// The layout to use if the file is in no model format.
    pub raw: Option<RawLayout>,
    /// Refuse to read anything outside this folder, wherever URIs and symbolic links lead.
    pub root: Option<PathBuf>,
    /// Also keep triangles, lines and points, for previews.
    pub(crate) faces: bool,
}

/// Reads an OBJ, glTF, GLB, VRM or DirectX .x file, which is known by its content.
///
/// # Errors
/// If the file, or a buffer that it needs, is missing, malformed, without geometry or beyond a limit.
pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
    load_with(path, &LoadOptions::default())
}

/// [`load`], with options.
///
/// # Errors
/// As for [`load`].
pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Model, Error> {
    let path = path.as_ref();
    Files::open(path, options.root.as_deref(), usize::MAX)
        .and_then(|mut files| read(&mut files, options))
        .map_err(|cause| Error::new(path, &cause))
}

/// Reads the model in `files`, which gain whatever else it needed.
pub(crate) fn read(files: &mut Files, options: &LoadOptions) -> Result<Model> {
    let parsed = contain_panic(|| match format::detect(files, options.raw.as_ref())? {
        Format::Obj => obj::read(files.model(), options),
        Format::Gltf => gltf::read(files, options),
        Format::X => x::read(files.model(), options),
        Format::Raw(layout) => raw::read(files.model(), layout),
    });
    // First, because a file that changed under us explains any other fault.
    files.ensure_unchanged()?;
    let mut model = parsed?;
    let count = model.vertex_count(&model.draws);
    ensure!(count > 0, "no geometry: the model has no vertices");
    limits::check_vertices(count, files.size())?;
    if options.clips {
        model.clips.get_or_insert_default();
        model.sample_limit = limits::samples(files.size());
    } else if model.is_animated {
        let message =
            "the model is animated, and this sphere covers its rest pose only; see --clips";
        model.warnings.push(Warning::new("rest-pose", message));
    }
    model.path = files.path().to_owned();
    Ok(model)
}

/// Turns a panic, which a decoder's bug could raise, into the failure of one file.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(anyhow!("internal error, perhaps on damaged data: {text}"))
    })
}
