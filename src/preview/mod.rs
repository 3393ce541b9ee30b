//! Models inside their spheres, as a picture, a GLB or a page.

mod canvas;
mod glass;
mod glb;
mod guides;
mod page;
mod picture;
mod raster;
mod samples;
mod scanline;
mod sheet;
mod skin;
mod sphere_mesh;
mod subject;
mod tags;

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::inputs::input::Input;
use crate::record::{Collider, Failure};
use canvas::Canvas;
use subject::Subject;

/// The kind of file to make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Png,
    Glb,
    Html,
}

/// What the output has for one model. Pictures are drawn at once, so that the model can be let go.
pub(crate) struct Entry {
    pub(crate) collider: Collider,
    content: Content,
}

enum Content {
    Picture(Canvas),
    Geometry(Box<Subject>),
    /// As a JPEG.
    Thumbnail(Vec<u8>),
}

impl Kind {
    /// The kind that the extension of `path` names.
    pub(crate) fn of(path: &Path, models: usize) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => {
                ensure!(
                    models <= sheet::MOST,
                    "a picture holds at most {} models; write .html instead",
                    sheet::MOST
                );
                Ok(Self::Png)
            }
            Some("glb") => Ok(Self::Glb),
            Some("html" | "htm") => Ok(Self::Html),
            _ => bail!("the output's name must end in .png, .glb or .html"),
        }
    }

    /// The entry for `input`, which may be `alone` in the output. `None` as for [`Input::open`].
    pub(crate) fn piece(
        self,
        input: &Input,
        label: &str,
        alone: bool,
        size_limit: usize,
    ) -> Result<Option<Entry>> {
        let Some(files) = input.open(size_limit)? else { return Ok(None) };
        let mut subject = Subject::read(&files, &input.settings)?;
        label.clone_into(&mut subject.collider.path);
        let collider = subject.collider.clone();
        let content = match self {
            Self::Png if alone => Content::Picture(sheet::single(&subject)?),
            Self::Png => Content::Picture(sheet::tile(&subject)?),
            Self::Glb => Content::Geometry(Box::new(subject)),
            Self::Html => {
                Content::Thumbnail(picture::draw(&subject, page::THUMBNAIL, false)?.jpeg()?)
            }
        };
        Ok(Some(Entry { collider, content }))
    }

    /// The whole file; `None` if there is nothing to show.
    pub(crate) fn render(
        self,
        entries: &[&Entry],
        failures: &[Failure],
    ) -> Result<Option<Vec<u8>>> {
        let (mut pictures, mut subjects, mut thumbnails) = (Vec::new(), Vec::new(), Vec::new());
        for Entry { collider, content } in entries {
            match content {
                Content::Picture(picture) => pictures.push(picture),
                Content::Geometry(subject) => subjects.push(&**subject),
                Content::Thumbnail(jpeg) => thumbnails.push((collider, &jpeg[..])),
            }
        }
        match self {
            Self::Html => Ok(Some(page::render(&thumbnails, failures).into_bytes())),
            _ if entries.is_empty() => Ok(None),
            Self::Png => {
                // A lone picture is larger than a tile, and stands alone.
                let failed = failures.iter().filter(|_| sheet::is_tile(pictures[0]));
                let failed: Vec<Canvas> =
                    failed.take(sheet::MOST).map(sheet::failed_tile).collect();
                pictures.extend(&failed);
                sheet::grid(&pictures).png().map(Some)
            }
            Self::Glb => glb::render(&subjects).map(Some),
        }
    }
}
