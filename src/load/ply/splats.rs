//! The centres of Gaussian splats in PlayCanvas's compressed PLY.

use anyhow::Result;

use super::element::{Element, Scalar};
use crate::error::ErrorKind::Unsupported;
use crate::load::Blob;
use crate::model::Vertices;

/// How many splats share the box of a `chunk` row.
const PER_CHUNK: usize = 256;

pub(super) fn unsupported() -> anyhow::Error {
    Unsupported.because("Gaussian splats that are packed in this way are not read")
}

/// An element and its little-endian rows, which have no lists.
pub(super) type Table<'a> = (&'a Element, Blob);

/// Where the property `name`, which must be a `scalar`, lies in a row.
fn offset(element: &Element, name: &str, scalar: Scalar) -> Result<usize> {
    element.property(name).filter(|it| it.scalar == scalar).ok_or_else(unsupported)?;
    let before = element.properties.iter().take_while(|it| it.name != name.as_bytes());
    Ok(before.map(|it| it.scalar.size()).sum())
}

pub(super) fn centres(chunks: Option<&Table<'_>>, (splats, rows): &Table<'_>) -> Result<Vertices> {
    let is_enough = |table: &&Table<'_>| table.0.count >= splats.count.div_ceil(PER_CHUNK);
    let (chunks, boxes) = chunks.filter(is_enough).ok_or_else(unsupported)?;
    let bounds = ["min_x", "min_y", "min_z", "max_x", "max_y", "max_z"]
        .map(|name| offset(chunks, name, Scalar::Float(4)));
    let bounds: Vec<usize> = bounds.into_iter().collect::<Result<_>>()?;
    let packed = offset(splats, "packed_position", Scalar::Unsigned(4))?;
    let (boxes, rows) = (boxes.load()?, rows.load()?);
    let (box_size, row_size) = (boxes.len() / chunks.count, rows.len() / splats.count);
    let word = |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned::<u32>(&bytes[at..at + 4]);
    Vertices::filled(splats.count, |centres| {
        for (index, centre) in centres.iter_mut().enumerate() {
            let bits = word(&rows, index * row_size + packed);
            let bound = |nth: usize| {
                f64::from(f32::from_bits(word(&boxes, index / PER_CHUNK * box_size + bounds[nth])))
            };
            // From the top: 11 bits of x, 10 of y and 11 of z.
            for (axis, (shift, most)) in [(21, 2047), (11, 1023), (0, 2047)].into_iter().enumerate()
            {
                let along = f64::from(bits >> shift & most) / f64::from(most);
                centre[axis] = (bound(axis) * (1.0 - along) + bound(axis + 3) * along) as f32;
            }
        }
    })
}
