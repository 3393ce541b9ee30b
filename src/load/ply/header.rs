//! The header of a PLY file, which declares the rows that follow it.

use anyhow::{Context, Result, bail, ensure};

use crate::error::ErrorKind::Unsupported;
use crate::load::Blob;
use crate::load::text::{is_among, narrow, quote};
use crate::load::words::{Words, unexpected};
use crate::text::encoding;

/// The most bytes that a header may have.
const LONGEST: usize = 1 << 20;

pub(super) struct Header {
    /// `None` for text.
    pub(super) is_big_endian: Option<bool>,
    pub(super) elements: Vec<Element>,
    /// Where a binary body starts.
    pub(super) len: usize,
    /// How many of its lines are not blank.
    pub(super) rows: usize,
    /// What follows `comment TextureFile`.
    pub(super) textures: Vec<Vec<u8>>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) role: Role,
    pub(super) properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Vertices,
    Polygons,
    Strips,
    Other,
}

pub(super) struct Property {
    /// For a list, the type of its length.
    pub(super) list: Option<Scalar>,
    pub(super) scalar: Scalar,
    pub(super) meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Axis(usize),
    Corners,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Scalar {
    fn named(word: &[u8]) -> Result<Self> {
        Ok(match &word.to_ascii_lowercase()[..] {
            b"char" | b"int8" => Self::Signed(1),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"short" | b"int16" => Self::Signed(2),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"int" | b"int32" => Self::Signed(4),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"int64" => Self::Signed(8),
            b"uint64" => Self::Unsigned(8),
            b"float" | b"float32" => Self::Float(4),
            b"double" | b"float64" => Self::Float(8),
            _ => return Err(unexpected("a type", word)),
        })
    }

    pub(super) fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }
}

impl Header {
    pub(super) fn read(file: &Blob) -> Result<Self> {
        let start = file.peek(0, LONGEST)?;
        let text = narrow(&start);
        let mut header = Self {
            is_big_endian: None,
            elements: Vec::new(),
            len: 0,
            rows: 0,
            textures: Vec::new(),
        };
        let (mut words, mut has_format) = (Words::new(&text), false);
        for line in 1.. {
            let after_bare_cr = text[..text.len() - words.rest.len()].ends_with(b"\r");
            let keyword = words.word().to_ascii_lowercase();
            header.rows += usize::from(!keyword.is_empty());
            has_format |= keyword == b"format";
            if keyword == b"end_header" {
                // The body may start with a line feed, so only what ends the other lines is taken.
                let blanks = words.rest.iter().take_while(|byte| **byte == b' ').count();
                let is_crlf = !after_bare_cr && words.rest[blanks..].starts_with(b"\r\n");
                header.len = encoding(&start).1 + text.len() - words.rest.len()
                    + blanks
                    + 1
                    + usize::from(is_crlf);
                break;
            }
            let declared = header.declare(&keyword, &mut words);
            if !words.next_line() {
                ensure!(file.len() <= LONGEST, "no 'end_header' in the first {LONGEST} bytes");
                bail!("line {line}: the file is truncated in its header");
            }
            declared.with_context(|| format!("line {line}"))?;
        }
        ensure!(has_format, "the header has no 'format'");
        header.elements.iter().try_for_each(Element::check)?;
        Ok(header)
    }

    fn declare(&mut self, keyword: &[u8], words: &mut Words<'_>) -> Result<()> {
        match keyword {
            b"format" => {
                self.is_big_endian = match &words.word().to_ascii_lowercase()[..] {
                    b"ascii" => None,
                    b"binary_little_endian" => Some(false),
                    b"binary_big_endian" => Some(true),
                    other => bail!(
                        Unsupported.because(format!("the format {} is not read", quote(other)))
                    ),
                }
            }
            b"element" => {
                let name = words.word().to_ascii_lowercase();
                let count =
                    usize::try_from(words.integer()?).ok().context("a count cannot be negative")?;
                let role = match &name[..] {
                    b"vertex" => Role::Vertices,
                    b"face" => Role::Polygons,
                    b"tristrips" => Role::Strips,
                    _ => Role::Other,
                };
                ensure!(
                    role != Role::Vertices || self.vertex_count().is_none(),
                    "a second vertex element"
                );
                self.elements.push(Element {
                    name: quote(&name),
                    count,
                    role,
                    properties: Vec::new(),
                });
            }
            b"property" => {
                let element = self.elements.last_mut().context("a property before any element")?;
                let first = words.word();
                let list =
                    is_among("list", first).then(|| Scalar::named(words.word())).transpose()?;
                let scalar = Scalar::named(if list.is_some() { words.word() } else { first })?;
                let meaning = match (element.role, list, &words.word().to_ascii_lowercase()[..]) {
                    (Role::Vertices, None, &[axis @ b'x'..=b'z']) => {
                        Meaning::Axis((axis - b'x').into())
                    }
                    (
                        Role::Polygons | Role::Strips,
                        Some(_),
                        b"vertex_indices" | b"vertex_index",
                    ) => Meaning::Corners,
                    _ => Meaning::Other,
                };
                element.properties.push(Property { list, scalar, meaning });
            }
            b"comment" if is_among("TextureFile", words.word()) => {
                let name = words.rest.split(|byte| b"\r\n".contains(byte)).next();
                self.textures.extend(name.map(|name| name.trim_ascii().to_vec()));
            }
            // Comments, with or without their keyword.
            _ => {}
        }
        Ok(())
    }

    pub(super) fn vertex_count(&self) -> Option<usize> {
        self.elements
            .iter()
            .find(|element| element.role == Role::Vertices)
            .map(|element| element.count)
    }
}

impl Element {
    fn check(&self) -> Result<()> {
        let needs = match self.role {
            Role::Vertices => {
                &[(Meaning::Axis(0), "x"), (Meaning::Axis(1), "y"), (Meaning::Axis(2), "z")][..]
            }
            Role::Polygons | Role::Strips => &[(Meaning::Corners, "vertex_indices")],
            Role::Other => &[],
        };
        for (meaning, name) in needs.iter().filter(|_| self.count > 0) {
            let count =
                self.properties.iter().filter(|property| property.meaning == *meaning).count();
            ensure!(
                count == 1,
                "the element {} needs one property '{name}', and has {count}",
                self.name
            );
        }
        Ok(())
    }
}
