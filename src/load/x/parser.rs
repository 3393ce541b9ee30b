//! The parsing primitives that all objects use, over text or binary tokens.

use anyhow::{Result, bail, ensure};
use glam::Mat4;

use super::objects::{Label, Objects};
use super::references::MeshReferences;
use super::tokens::{Token, Tokens};
use crate::load::text::{is_among, quote};
use crate::load::{LoadOptions, limits};
use crate::record::WarningKind;

pub(super) struct Parser<T> {
    pub(super) tokens: T,
    pub(super) objects: Objects,
    pub(super) wants_clips: bool,
    pub(super) wants_bones: bool,
    /// How many children have been read, for the limit on placed objects.
    children: usize,
    pub(super) mesh_references: MeshReferences,
}

/// What a body holds next, after its own data.
pub(super) enum Child {
    /// An object whose body has been opened, with its type in lower case.
    Object(Vec<u8>, Label),
    Reference(Label),
}

impl<'a, T: Tokens<'a>> Parser<T> {
    pub(super) fn new(tokens: T, options: &LoadOptions) -> Self {
        let (objects, mesh_references) = Default::default();
        Self {
            tokens,
            objects,
            wants_clips: options.clips,
            wants_bones: wants_bones(options),
            children: 0,
            mesh_references,
        }
    }

    pub(super) fn place(&self) -> String {
        self.tokens.place(self.tokens.offset())
    }

    /// Adds a warning about this place, unless there is one of this `kind` already.
    pub(super) fn warn(&mut self, kind: WarningKind, message: impl std::fmt::Display) {
        if self.objects.warnings.iter().all(|warning| !warning.is(kind)) {
            self.objects.warnings.push(kind.because(format!("{}: {message}", self.place())));
        }
    }

    /// The next child, or `None` at the end of the body, or of the file if `at_top`.
    pub(super) fn child(&mut self, at_top: bool) -> Result<Option<Child>> {
        self.children += 1;
        limits::check_placements(self.children)?;
        let mut kind: Option<&[u8]> = None;
        let mut name = Vec::new();
        loop {
            match (self.tokens.next()?, kind) {
                // Numbers that the object before left unread are not a type.
                (Token::Word(word), None) => {
                    // Taken for an unknown type, its object would be skipped.
                    let ascii = word.split(|byte| !byte.is_ascii()).find(|run| !run.is_empty());
                    ensure!(
                        word.is_ascii() || !ascii.is_some_and(matters),
                        "the type in {} is joined to a character that is not ASCII, such as a wide space",
                        quote(word)
                    );
                    kind = matches!(word, [b'A'..=b'Z' | b'a'..=b'z' | b'_' | 0x80.., ..])
                        .then_some(word);
                }
                // After a lost brace, geometry would pass for part of a name, or for loose words.
                (Token::Word(word), Some(kind))
                    if is_geometry(word) && self.tokens.began_line(word) && kind != b"template" =>
                {
                    bail!("{} is not followed by a brace", quote(kind))
                }
                (Token::Close, Some(kind)) if is_geometry(kind) => {
                    bail!("{} is not followed by a brace", quote(kind))
                }
                (Token::Word(word), Some(_)) => append_word(&mut name, word),
                (Token::Open, Some(kind)) => {
                    let guid = self.tokens.guid().unwrap_or_default().to_vec();
                    return Ok(Some(Child::Object(
                        kind.to_ascii_lowercase(),
                        Label { name, guid },
                    )));
                }
                (Token::Open, None) => return self.reference().map(Child::Reference).map(Some),
                // Real files have one closing brace too many.
                (Token::Close, _) if at_top => (kind, name) = (None, Vec::new()),
                (Token::Close, _) => return Ok(None),
                (Token::End, None) if at_top => return Ok(None),
                (Token::End, _) => bail!("the file is truncated: an object is not closed"),
                (Token::String(word), Some(_)) => append_word(&mut name, word),
                (Token::String(_) | Token::Guid(_), _) => {}
            }
        }
    }

    fn reference(&mut self) -> Result<Label> {
        let mut label = Label::default();
        loop {
            match self.tokens.next()? {
                Token::Word(word) | Token::String(word) => append_word(&mut label.name, word),
                Token::Guid(guid) => label.guid = guid.to_vec(),
                Token::Close => return Ok(label),
                Token::Open => bail!("an object has no type"),
                Token::End => bail!("the file is truncated in a reference"),
            }
        }
    }

    /// Skips to the end of the open body.
    pub(super) fn skip_body(&mut self) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            match self.tokens.next()? {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::End => bail!("the file is truncated: an object is not closed"),
                _ => {}
            }
        }
        Ok(())
    }

    /// Skips an object that others may yet refer to.
    pub(super) fn skip_other(&mut self, label: Label) -> Result<()> {
        self.objects.others.push(label);
        self.skip_body()
    }

    /// Fails if a number follows. With separators ignored, nothing else shows that a count was too
    /// low or that commas split the numbers.
    pub(super) fn end_of_numbers(&mut self, what: &str) -> Result<()> {
        ensure!(
            !self.tokens.is_at_number(),
            "there are more numbers than {what}; are some written with decimal commas?"
        );
        Ok(())
    }

    pub(super) fn matrix(&mut self) -> Result<Mat4> {
        let mut floats = [0.0; 16];
        for float in &mut floats {
            *float = self.tokens.float()?;
        }
        self.end_of_numbers("a matrix has")?;
        Ok(Mat4::from_cols_array(&floats))
    }

    /// A count of items that take at least `numbers` numbers each, checked against the bytes left.
    pub(super) fn count(&mut self, numbers: usize, what: &str) -> Result<usize> {
        let count = self.tokens.integer()? as usize;
        let fits = count <= self.tokens.room() / numbers;
        ensure!(fits, "the file is truncated, or wrong: it has no room for {count} {what}");
        Ok(count)
    }
}

/// Whether bones place what is measured. If only D3DX's buffer is, their faults do not matter.
pub(super) fn wants_bones(options: &LoadOptions) -> bool {
    options.skin != Some(false) || options.clips
}

fn is_geometry(kind: &[u8]) -> bool {
    is_among("Frame FrameTransformMatrix Mesh PatchMesh PatchMesh9", kind)
}

/// Whether an object of this type can bear on a sphere.
fn matters(kind: &[u8]) -> bool {
    is_geometry(kind)
        || is_among("MeshNormals SkinWeights AnimationSet Animation AnimationKey", kind)
}

/// Names with spaces are against the format, but written.
fn append_word(name: &mut Vec<u8>, word: &[u8]) {
    if !name.is_empty() {
        name.push(b' ');
    }
    name.extend(word.iter().take(limits::NAME_BYTES));
    name.truncate(limits::NAME_BYTES);
}
