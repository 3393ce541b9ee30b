//! Accessors: typed columns of numbers, however they are stored.

use anyhow::{Context, Result, bail, ensure};
use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::validation::Checked;

use super::buffers::Buffers;
use super::document::size;
use crate::load::Blob;
use crate::model::{Buffer, Vertices, shared, try_collect};
use crate::positions::Layout;

/// `count` elements of `width` numbers each.
pub(super) struct Column {
    /// From the first element to the end of the last.
    pub(super) data: Blob,
    pub(super) stride: usize,
    pub(super) count: usize,
    pub(super) width: usize,
    pub(super) component: ComponentType,
    pub(super) normalized: bool,
}

impl Buffers<'_> {
    /// Accessor `index`, which must have `width` numbers in an element.
    pub(super) fn column(&mut self, index: usize, width: usize) -> Result<Column> {
        let accessor = self.document.accessors.get(index, "accessor")?;
        self.read_accessor(accessor, width).with_context(|| format!("accessor {index}"))
    }

    fn read_accessor(&mut self, accessor: &gltf::json::Accessor, width: usize) -> Result<Column> {
        let (Checked::Valid(component), Checked::Valid(shape)) =
            (&accessor.component_type, &accessor.type_)
        else {
            bail!("its type or componentType is not one that glTF defines");
        };
        let has = shape.multiplicity();
        ensure!(has == width, "its elements have {has} numbers, but {width} are needed");
        let (component, count) = (component.0, size(accessor.count));
        let element = width * component.size();
        let offset = accessor.byte_offset.map_or(0, size);
        let stored =
            accessor.buffer_view.map(|view| self.elements(view.value(), offset, count, element));
        let stored = stored.transpose()?;
        // After the bounds check, whose message is the better one for a count that is just wrong.
        let span = stored.as_ref().map_or(0, |(data, _)| data.len());
        self.spend(count.saturating_mul(width * 4).max(span))?;
        let (data, stride) = match (stored, &accessor.sparse) {
            (Some(stored), None) => stored,
            (stored, sparse) => {
                let mut packed = Buffer::zeroed(count * element)?;
                if let Some((data, stride)) = stored {
                    for (to, from) in packed.chunks_mut(element).zip(data.load()?.chunks(stride)) {
                        to.copy_from_slice(&from[..element]);
                    }
                }
                if let Some(sparse) = sparse {
                    self.substitute(sparse, &mut packed, element).context("sparse")?;
                }
                (Blob::Memory(packed.into()), element)
            }
        };
        Ok(Column { data, stride, count, width, component, normalized: accessor.normalized })
    }

    /// The bytes of `count` elements of `size` bytes in a view, and their stride.
    fn elements(
        &mut self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<(Blob, usize)> {
        let (bytes, stride) = self.view(view)?;
        let stride = stride.unwrap_or(size);
        ensure!(stride >= size, "byteStride {stride} is less than an element's {size} bytes");
        let len =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let data = bytes.slice(offset, len).with_context(|| {
            let has = bytes.len();
            format!("{count} elements at offset {offset} are out of range: bufferView {view} has {has} bytes")
        })?;
        Ok((data, stride))
    }

    fn substitute(&mut self, sparse: &Sparse, packed: &mut [u8], element: usize) -> Result<()> {
        let (Sparse { indices, values, .. }, count) = (sparse, size(sparse.count));
        let Checked::Valid(component) = &indices.component_type else {
            bail!("the componentType of its indices is not an unsigned integer");
        };
        let component = component.0;
        let (view, offset) = (indices.buffer_view.value(), size(indices.byte_offset));
        let (data, stride) = self.elements(view, offset, count, component.size())?;
        let indices = Column { data, stride, count, width: 1, component, normalized: false };
        let (view, offset) = (values.buffer_view.value(), size(values.byte_offset));
        let (values, stride) = self.elements(view, offset, count, element)?;
        self.spend(values.len())?;
        for (index, value) in indices.integers()?.into_iter().zip(values.load()?.chunks(stride)) {
            let slot = packed.chunks_mut(element).nth(index as usize);
            let slot = slot.with_context(|| format!("index {index} is out of range"))?;
            slot.copy_from_slice(&value[..element]);
        }
        Ok(())
    }
}

impl Column {
    /// The numbers, element after element, each converted from its `N` bytes.
    fn convert<const N: usize, T>(&self, convert: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
        let bytes = self.data.load()?;
        let numbers = bytes.chunks(self.stride).flat_map(|row| &row.as_chunks().0[..self.width]);
        try_collect(self.count * self.width, numbers.map(|number| convert(*number)))
    }

    pub(super) fn floats(&self) -> Result<Vec<f32>> {
        let scale =
            |value: f32, one: f32| if self.normalized { (value / one).max(-1.0) } else { value };
        match self.component {
            ComponentType::I8 => self.convert(|b| scale(i8::from_le_bytes(b).into(), 127.0)),
            ComponentType::U8 => self.convert(|b| scale(u8::from_le_bytes(b).into(), 255.0)),
            ComponentType::I16 => self.convert(|b| scale(i16::from_le_bytes(b).into(), 32767.0)),
            ComponentType::U16 => self.convert(|b| scale(u16::from_le_bytes(b).into(), 65535.0)),
            ComponentType::U32 => {
                self.convert(|b| scale(u32::from_le_bytes(b) as f32, u32::MAX as f32))
            }
            ComponentType::F32 => self.convert(f32::from_le_bytes),
        }
    }

    /// The numbers as indices. Signed ones are read as unsigned, and floats must be whole: both are
    /// against the specification, but written.
    pub(super) fn integers(&self) -> Result<Vec<u32>> {
        match self.component {
            ComponentType::I8 | ComponentType::U8 => self.convert(|[byte]| byte.into()),
            ComponentType::I16 | ComponentType::U16 => {
                self.convert(|b| u16::from_le_bytes(b).into())
            }
            ComponentType::U32 => self.convert(u32::from_le_bytes),
            ComponentType::F32 => {
                let floats = self.floats()?;
                let whole = floats.iter().all(|float| *float as u32 as f32 == *float);
                ensure!(whole, "an index is not a whole number");
                Ok(floats.into_iter().map(|float| float as u32).collect())
            }
        }
    }

    /// Three-wide elements as vertices. Floats stay where they are, at their stride.
    pub(super) fn vertices(&self) -> Result<Vertices> {
        let (bytes, stride) = match self.component {
            ComponentType::F32 => (self.data.load()?, self.stride),
            _ => (shared(self.floats()?), 12),
        };
        Ok(Vertices::strided(bytes, Layout { offset: 0, stride, count: self.count })?)
    }
}
