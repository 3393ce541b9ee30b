//! The formats that are read, and telling them apart by content.

use std::path::Path;

use anyhow::{Result, ensure};

#[cfg(feature = "fbx")]
use super::fbx;
use super::head::{Head, refuse_lfs_pointer};
use super::{Files, LoadOptions, foreign, gltf, obj, ply, raw, stl, x};
use crate::error::ErrorKind;
use crate::model::Model;
use crate::text::refuse_utf32;

pub(crate) struct Format {
    /// In lower case. The first is the format's name.
    pub(crate) extensions: &'static [&'static str],
    /// Whether the content shows this format. It is told if the file's name is that of a model
    /// whose format is not lenient.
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
    /// Whether the first release passed such files over. For its users' sake, one that a walk
    /// cannot read is only warned of, and one can be read as a raw buffer behind an offset.
    pub(crate) is_lenient: bool,
}

/// A row for the loader in the folder `$loader`.
macro_rules! format_row {
    ($loader:ident, $extensions:expr, revision $revision:literal, lenient $lenient:literal) => {
        Format {
            extensions: &$extensions,
            recognises: $loader::recognises,
            admits: $loader::admits,
            read: $loader::read,
            #[cfg(feature = "cli")]
            references: $loader::references,
            #[cfg(feature = "cli")]
            revision: $revision,
            is_lenient: $lenient,
        }
    };
}

/// Those with the surest signs come first.
static FORMATS: &[Format] = &[
    format_row!(gltf, ["gltf", "glb", "vrm"], revision 1, lenient false),
    format_row!(x, ["x"], revision 1, lenient false),
    #[cfg(feature = "fbx")]
    format_row!(fbx, ["fbx"], revision 0, lenient true),
    format_row!(ply, ["ply"], revision 0, lenient true),
    format_row!(stl, ["stl"], revision 0, lenient true),
    format_row!(obj, ["obj"], revision 0, lenient false),
];

const TITLES: &str = "OBJ, glTF, FBX, STL, PLY or DirectX .x";

impl Format {
    /// The format that the extension of `path` stands for, in any case.
    pub(crate) fn by_extension(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        let has =
            |format: &&Self| format.extensions.iter().any(|e| extension.eq_ignore_ascii_case(e));
        FORMATS.iter().find(has)
    }

    fn recognising(head: &Head, path: &Path) -> Option<&'static Self> {
        let is_named = Self::by_extension(path).is_some_and(|format| !format.is_lenient);
        FORMATS.iter().find(|format| (format.recognises)(head, is_named))
    }

    /// The format that the content of `file`, which lies at `path`, shows.
    #[cfg(feature = "cli")]
    pub(crate) fn by_content(file: &super::Blob, path: &Path) -> Option<&'static Self> {
        Self::recognising(&Head::of(file).ok()?, path)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.extensions[0]
    }
}

/// By its name or another of its extensions.
impl std::str::FromStr for &'static Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = FORMATS.iter().map(Format::name).collect::<Vec<_>>().join(", ");
        let file = format!("a.{}", name.trim().trim_start_matches('.'));
        Format::by_extension(file.as_ref())
            .ok_or_else(|| format!("'{name}' is not a format; choose from {names}"))
    }
}

/// Reads the model in `files` by the loader that it calls for.
pub(super) fn read(files: &Files<'_>, options: &LoadOptions) -> Result<Model> {
    let head = Head::of(files.model())?;
    ensure!(head.size > 0, "the file is empty");
    refuse_lfs_pointer(head.start())?;
    let (shown, named) =
        (Format::recognising(&head, files.path()), Format::by_extension(files.path()));
    let magic = foreign::by_magic(&head);
    // A binary STL is known by its size alone, which a raw buffer can have by chance.
    let has_header = magic.is_some()
        || shown.is_some_and(|format| format.name() != "stl" || head.is_text || named.is_some());
    // An offset says that the user knows of a header.
    if let Some(layout) = options.raw
        && [shown, named].into_iter().flatten().all(|format| format.is_lenient)
        && (!has_header || layout.offset > 0)
    {
        return raw::read(files.model(), layout);
    } else if let Some(format) = shown {
        return (format.read)(files, options);
    }
    if let Some(what) = magic.or_else(|| foreign::by_guess(&head, named)) {
        let titles = if what.contains("FBX") {
            "read by this build, which lacks the feature `fbx`"
        } else {
            TITLES
        };
        return Err(ErrorKind::Unsupported.because(format!("this is {what}, not {titles}")));
    }
    refuse_utf32(&head.bytes)?;
    ensure!(!head.is_blank(), "the file is empty but for blank space");
    let format = named.ok_or_else(|| ErrorKind::UnknownFormat.because(format!("not {TITLES}")))?;
    (format.admits)(&head)?;
    (format.read)(files, options)
}
