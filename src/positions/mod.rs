//! A checked view of the positions in a vertex buffer.

#[cfg(any(feature = "capi", feature = "cli"))]
mod fvf;

use std::fmt;
use std::ops::Range;

use glam::Vec3;

#[cfg(any(feature = "capi", feature = "cli"))]
pub(crate) use fvf::Fvf;

/// The bytes of one position.
pub(crate) const POSITION_SIZE: usize = 12;

/// Where the positions lie in a vertex buffer: position `i` is three little-endian `f32` at byte
/// `offset + i * stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The byte at which the first position starts.
    pub offset: usize,
    /// The bytes from one position to the next; at least 12.
    pub stride: usize,
    /// The number of positions.
    pub count: usize,
}

/// Why a [`Layout`] does not describe a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// Positions would overlap. A stride of 0 does not mean "packed".
    #[non_exhaustive]
    #[error("stride {stride} is less than the 12 bytes of a position")]
    StrideTooSmall {
        /// The stride that was asked for.
        stride: usize,
    },
    /// The last position would end after the buffer does.
    #[non_exhaustive]
    #[error(
        "a count of {} at offset {} and stride {} does not fit in {available} bytes",
        layout.count, layout.offset, layout.stride
    )]
    OutOfBounds {
        /// The layout that was asked for.
        layout: Layout,
        /// The bytes in the buffer.
        available: usize,
    },
}

/// Borrowed vertex positions, at any stride and alignment. Making one copies nothing.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    /// Starts at the first position, and reaches at least to the end of the last.
    bytes: &'a [u8],
    stride: usize,
    count: usize,
}

// Slices of `f32` and file bytes share one view, which holds only where their byte orders agree.
#[cfg(target_endian = "big")]
compile_error!("bsphere needs a little-endian target");

impl<'a> Positions<'a> {
    /// Views packed triples.
    #[inline]
    pub fn from_slice(points: &'a [[f32; 3]]) -> Self {
        Self { bytes: bytemuck::cast_slice(points), stride: POSITION_SIZE, count: points.len() }
    }

    /// Views the positions in an interleaved buffer, which may end right after the last of them.
    ///
    /// # Errors
    /// If the stride is under 12, or a position would lie outside `bytes`.
    pub fn strided(bytes: &'a [u8], layout: Layout) -> Result<Self, LayoutError> {
        let Layout { offset, stride, count } = layout;
        if stride < POSITION_SIZE {
            return Err(LayoutError::StrideTooSmall { stride });
        }
        let size = match count.checked_sub(1) {
            Some(last) => last.saturating_mul(stride).saturating_add(POSITION_SIZE),
            None => 0,
        };
        let bytes = bytes
            .get(offset..offset.saturating_add(size))
            .ok_or(LayoutError::OutOfBounds { layout, available: bytes.len() })?;
        Ok(Self { bytes, stride, count })
    }

    /// The number of positions.
    #[inline]
    pub fn len(self) -> usize {
        self.count
    }

    /// Whether there are no positions.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    /// The positions, in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Vec3> + Clone + 'a {
        (0..self.count).map(move |index| self.at(index))
    }

    /// Position `index`, which must exist.
    #[inline(always)]
    pub(crate) fn at(self, index: usize) -> Vec3 {
        debug_assert!(index < self.count);
        let start = index * self.stride;
        Vec3::from_array(bytemuck::pod_read_unaligned(&self.bytes[start..start + POSITION_SIZE]))
    }

    /// Copies the positions at `indices` into `room`. Fails with the first that does not exist.
    pub(crate) fn gather<'b>(
        self,
        indices: &[u32],
        room: &'b mut Vec<[f32; 3]>,
    ) -> Result<Positions<'b>, u32> {
        if let Some(index) = indices.iter().find(|index| **index as usize >= self.count) {
            return Err(*index);
        }
        room.clear();
        room.extend(indices.iter().map(|index| self.at(*index as usize).to_array()));
        Ok(Positions::from_slice(room))
    }

    /// The positions in `range`, which must start at one and is cut to those that exist.
    #[inline(always)]
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self {
            bytes: &self.bytes[range.start * self.stride..],
            stride: self.stride,
            count: range.end.min(self.count) - range.start,
        }
    }

    /// The same view, if nothing lies between the positions.
    #[inline(always)]
    pub(crate) fn packed(self) -> Option<Self> {
        (self.stride == POSITION_SIZE).then_some(Self { stride: POSITION_SIZE, ..self })
    }

    /// The bytes from the first position on, and the stride.
    #[inline(always)]
    pub(crate) fn raw(self) -> (&'a [u8], usize) {
        (self.bytes, self.stride)
    }
}

impl<'a> From<&'a [Vec3]> for Positions<'a> {
    fn from(points: &'a [Vec3]) -> Self {
        Self::from_slice(bytemuck::cast_slice(points))
    }
}

impl fmt::Debug for Positions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Positions")
            .field("count", &self.count)
            .field("stride", &self.stride)
            .finish_non_exhaustive()
    }
}
