//! The formats that are read, and telling them apart by content.

use std::path::Path;

use anyhow::{Result, ensure};

use super::head::{Head, refuse_lfs_pointer};
use super::{Files, LoadOptions, foreign, gltf, obj, raw, x};
use crate::error::ErrorKind;
use crate::model::Model;
use crate::text::refuse_utf32;

pub(crate) struct Format {
    /// In lower case. The first is the format's name.
    pub(crate) extensions: &'static [&'static str],
    /// Whether the content shows this format. It is told if the file's name is that of a model.
    recognises: fn(&Head, bool) -> bool,
    /// Says why a file with such a name, which nothing recognised, is not to be read all the same.
    admits: fn(&Head) -> Result<()>,
    read: fn(&Files<'_>, &LoadOptions) -> Result<Model>,
    /// The names of all other files that a model names, whether or not they are read.
    #[cfg(feature = "cli")]
    pub(crate) references: fn(&Files<'_>) -> Result<Vec<Vec<u8>>>,
    /// Raise this when the loader may give another record for the same file, so that `bake` redoes it.
    #[cfg(feature = "cli")]
    pub(crate) revision: u64,
}

/// A row for the loader in the folder `$loader`.
macro_rules! format_row {
    ($loader:ident, $extensions:expr, revision $revision:literal) => {
        Format {
            extensions: &$extensions,
            recognises: $loader::recognises,
            admits: $loader::admits,
            read: $loader::read,
            #[cfg(feature = "cli")]
            references: $loader::references,
            #[cfg(feature = "cli")]
            revision: $revision,
        }
    };
}

/// Those with the surest signs come first.
static FORMATS: [Format; 3] = [
    format_row!(gltf, ["gltf", "glb", "vrm"], revision 1),
    format_row!(x, ["x"], revision 1),
    format_row!(obj, ["obj"], revision 0),
];

const TITLES: &str = "OBJ, glTF or DirectX .x";

impl Format {
    /// The format that the extension of `path` stands for, in any case.
    pub(crate) fn by_extension(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        let has =
            |format: &&Self| format.extensions.iter().any(|e| extension.eq_ignore_ascii_case(e));
        FORMATS.iter().find(has)
    }

    fn recognising(head: &Head, path: &Path) -> Option<&'static Self> {
        let is_named = Self::by_extension(path).is_some();
        FORMATS.iter().find(|format| (format.recognises)(head, is_named))
    }

    /// The format that the content of `file`, which lies at `path`, shows.
    #[cfg(feature = "cli")]
    pub(crate) fn by_content(file: &super::Blob, path: &Path) -> Option<&'static Self> {
        Self::recognising(&Head::of(file).ok()?, path)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn name(&self) -> &'static str {
        self.extensions[0]
    }
}

/// Reads the model in `files` by the loader that it calls for.
pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let head = Head::of(files.model())?;
    ensure!(head.size > 0, "the file is empty");
    refuse_lfs_pointer(head.start())?;
    if let Some(format) = Format::recognising(&head, files.path()) {
        return (format.read)(files, options);
    }
    let named = Format::by_extension(files.path());
    let magic = foreign::by_magic(&head);
    // An offset says that the user knows of a header.
    if let (None, Some(layout)) = (named, options.raw)
        && (magic.is_none() || layout.offset > 0)
    {
        return raw::read(files.model(), layout);
    }
    if let Some(what) = magic.or_else(|| foreign::by_guess(&head, files.path())) {
        return Err(ErrorKind::Unsupported.because(format!("this is {what}, not {TITLES}")));
    }
    refuse_utf32(&head.bytes)?;
    ensure!(!head.is_blank(), "the file is empty but for blank space");
    let format = named.ok_or_else(|| ErrorKind::UnknownFormat.because(format!("not {TITLES}")))?;
    (format.admits)(&head)?;
    (format.read)(files, options)
}
