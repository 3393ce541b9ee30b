//! The body of a binary PLY file. `BIG` says whether it is big-endian.

use anyhow::{Context, Result, ensure};

use super::corners::{Corners, END, checked};
use super::element::{Element, Meaning, Property, Role, Scalar};
use super::header::Header;
use super::{splats, truncated};
use crate::load::Blob;
use crate::load::chunks::CHUNK;
use crate::load::text::is_padding;
use crate::model::Vertices;
use crate::positions::Layout;

pub(super) fn read<const BIG: bool>(
    file: &Blob,
    header: &Header,
    corners: &mut Corners,
) -> Result<Vertices> {
    let (mut at, mut vertices) = (header.len, Vertices::from(Vec::new()));
    let vertex_count = header.vertex_count().unwrap_or(0);
    let mut chunks = None;
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let (role, stride) = (element.role, element.stride());
        let offset = if BIG { None } else { packed_position(element) };
        if role == Role::PackedSplats && (BIG || stride.is_none()) {
            return Err(splats::unsupported());
        }
        match stride {
            Some(stride) if role != Role::Vertices && !role.has_corners() || offset.is_some() => {
                let rows = file.slice(at, stride.saturating_mul(element.count));
                let rows = rows.ok_or_else(|| truncated(element))?;
                at += rows.len();
                if let Some(offset) = offset {
                    vertices = Vertices::strided(
                        rows.load()?,
                        Layout { offset, stride, count: element.count },
                    )?;
                } else if role == Role::PackedSplats {
                    vertices = splats::centres(chunks.as_ref(), &(element, rows))?;
                } else if element.name == "'chunk'" {
                    chunks = Some((element, rows));
                }
            }
            _ => {
                let mut rows =
                    Rows::<BIG> { element, vertex_count, points: Vec::new(), corners: Vec::new() };
                at = rows.stream(file, at, corners)?;
                if element.role == Role::Vertices {
                    vertices = rows.points.into();
                }
            }
        }
    }
    // Some writers add a line end, or pad the file to a round size.
    let rest = file.peek(at, usize::MAX)?;
    if !matches!(&rest[..], b"" | b"\n" | b"\r\n") {
        let spare = format!("{} bytes follow the rows that the header declares", rest.len());
        // Bytes that were put in shift the last row's zeros to where they look like padding.
        ensure!(!header.is_crlf, "{spare}; were the line ends converted as if it were text?");
        ensure!(is_padding(&rest), "{spare}, and may be geometry; a count or a type is wrong");
    }
    Ok(vertices)
}

/// Where in a row x, y and z stand, if they are floats side by side, which the kernels read in place.
fn packed_position(element: &Element) -> Option<usize> {
    let is_position = |three: &[_; 3]| {
        (0..).zip(three).all(|(axis, each): (_, &Property)| {
            each.meaning == Meaning::Axis(axis) && each.scalar == Scalar::Float(4)
        })
    };
    let first = element.properties.array_windows().position(is_position)?;
    Some(element.properties[..first].iter().map(|each| each.scalar.size()).sum())
}

/// The value of an IEEE 754 16-bit float.
fn half(bits: u16) -> f32 {
    let moved = u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13;
    if bits & 0x7c00 == 0x7c00 {
        return f32::from_bits(moved | f32::INFINITY.to_bits());
    }
    // The exponents' biases differ by 112.
    f32::from_bits(moved) * (1u128 << 112) as f32
}

/// Reads rows one by one, as those with lists or other types must be.
struct Rows<'a, const BIG: bool> {
    element: &'a Element,
    vertex_count: usize,
    points: Vec<[f32; 3]>,
    corners: Vec<u32>,
}

impl<const BIG: bool> Rows<'_, BIG> {
    /// Reads the rows that start `at` a byte, and gives the byte after them.
    fn stream(&mut self, file: &Blob, mut at: usize, all: &mut Corners) -> Result<usize> {
        let (element, mut buffer, mut size, mut row) = (self.element, Vec::new(), CHUNK, 0);
        self.points.try_reserve_exact(if element.role == Role::Vertices {
            element.count
        } else {
            0
        })?;
        while row < element.count {
            let left = file.len().checked_sub(at).ok_or_else(|| truncated(element))?;
            buffer.try_reserve_exact(size.min(left).saturating_sub(buffer.len()))?;
            buffer.resize(size.min(left), 0);
            file.read_at(at, &mut buffer)?;
            let mut rest = &buffer[..];
            while row < element.count {
                let kept = self.corners.len();
                match self.row(rest).with_context(|| format!("{} row {row}", element.name))? {
                    Some(after) => (rest, row) = (after, row + 1),
                    None => {
                        self.corners.truncate(kept);
                        break;
                    }
                }
            }
            all.add(element.role, &self.corners)?;
            self.corners.clear();
            at += buffer.len() - rest.len();
            if rest.len() == left {
                return Err(truncated(element));
            } else if rest.len() == buffer.len() {
                // One strip can be the whole mesh.
                size *= 2;
            }
        }
        Ok(at)
    }

    /// Reads the row that `bytes` start with, and gives the rest; `None` if they end within it.
    #[inline(always)]
    fn row<'b>(&mut self, mut bytes: &'b [u8]) -> Result<Option<&'b [u8]>> {
        let (role, mut point) = (self.element.role, [0.0; 3]);
        for property in &self.element.properties {
            let (scalar, mut count) = (property.scalar, 1);
            if let Some(list) = property.list {
                let Some(length) = bytes.split_off(..list.size()) else { return Ok(None) };
                count = usize::try_from(Self::integer(list, length))
                    .ok()
                    .context("a list has a negative length")?;
            }
            let Some(values) = bytes.split_off(..count.saturating_mul(scalar.size())) else {
                return Ok(None);
            };
            match (property.meaning, scalar) {
                (Meaning::Other, _) => continue,
                (Meaning::Axis(axis), _) => point[axis] = Self::float(scalar, values),
                // Nearly every file has these, and the constant makes the loop tight.
                (Meaning::Corners, Scalar::Signed(4) | Scalar::Unsigned(4)) => {
                    self.list(Scalar::Signed(4), values)?
                }
                (Meaning::Corners, _) => self.list(scalar, values)?,
                (Meaning::Corner(is_last), _) => self.single(scalar, values, is_last)?,
            }
        }
        self.points.extend((role == Role::Vertices).then_some(point));
        Ok(Some(bytes))
    }

    #[inline(always)]
    fn list(&mut self, scalar: Scalar, values: &[u8]) -> Result<()> {
        for value in values.chunks_exact(scalar.size()) {
            self.corners.push(checked(
                Self::integer(scalar, value),
                self.vertex_count,
                self.element.role,
            )?);
        }
        self.corners.push(END);
        Ok(())
    }

    #[inline(never)]
    fn single(&mut self, scalar: Scalar, value: &[u8], is_last: bool) -> Result<()> {
        let index = Self::integer(scalar, value);
        self.corners.push(checked(index, self.vertex_count, self.element.role)?);
        self.corners.extend(is_last.then_some(END));
        Ok(())
    }

    #[inline(always)]
    fn bits(bytes: &[u8]) -> u64 {
        let next = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        if BIG { bytes.iter().fold(0, next) } else { bytes.iter().rfold(0, next) }
    }

    #[inline(always)]
    fn integer(scalar: Scalar, bytes: &[u8]) -> i64 {
        match scalar {
            Scalar::Unsigned(1) => bytes[0].into(),
            Scalar::Unsigned(_) => Self::bits(bytes) as i64,
            Scalar::Signed(size) => {
                (Self::bits(bytes) as i64) << (64 - 8 * size) >> (64 - 8 * size)
            }
            Scalar::Float(4) => f32::from_bits(Self::bits(bytes) as u32) as i64,
            Scalar::Float(2) => half(Self::bits(bytes) as u16) as i64,
            Scalar::Float(_) => f64::from_bits(Self::bits(bytes)) as i64,
        }
    }

    #[inline(always)]
    fn float(scalar: Scalar, bytes: &[u8]) -> f32 {
        match scalar {
            Scalar::Float(4) => f32::from_bits(Self::bits(&bytes[..4]) as u32),
            Scalar::Float(2) => half(Self::bits(&bytes[..2]) as u16),
            Scalar::Float(_) => f64::from_bits(Self::bits(&bytes[..8])) as f32,
            Scalar::Unsigned(_) => Self::bits(bytes) as f32,
            Scalar::Signed(_) => Self::integer(scalar, bytes) as f32,
        }
    }
}
