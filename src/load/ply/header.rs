//! The header of a PLY file, which declares the rows that follow it.

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;

use super::element::{Element, Meaning, Property, Role, Scalar};
use crate::error::ErrorKind::Unsupported;
use crate::load::Blob;
use crate::load::text::{is_among, narrow, quote};
use crate::load::words::Words;

/// The most bytes that a header may have.
const LONGEST: usize = 1 << 20;

pub(super) struct Header {
    /// `None` for text.
    pub(super) is_big_endian: Option<bool>,
    pub(super) elements: Vec<Element>,
    /// Where a binary body starts.
    pub(super) len: usize,
    /// Whether its last line ends as on Windows.
    pub(super) is_crlf: bool,
    /// How many of its lines are not blank.
    pub(super) rows: usize,
    /// What follows `comment TextureFile`.
    pub(super) textures: Vec<Vec<u8>>,
}

impl Header {
    pub(super) fn read(file: &Blob) -> Result<Self> {
        let start = file.peek(0, LONGEST)?;
        let text = narrow(&start);
        let mut header = Self {
            is_big_endian: None,
            elements: Vec::new(),
            len: 0,
            is_crlf: false,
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
                header.is_crlf = is_crlf;
                let mark = Encoding::for_bom(&start).map_or(0, |(_, len)| len);
                header.len =
                    mark + text.len() - words.rest.len() + blanks + 1 + usize::from(is_crlf);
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
        header.elements.iter_mut().try_for_each(Element::settle)?;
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
                let role = Role::named(&name);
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
                let name = words.word().to_ascii_lowercase();
                let meaning = Meaning::of(element.role, list.is_some(), &name);
                element.properties.push(Property { name, list, scalar, meaning });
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
