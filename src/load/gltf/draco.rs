//! `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use draco_core::decode_limits::DecodeLimits;
use draco_core::{DataType, DecoderBuffer, ErrorKind, MeshDecoder, PointIndex};
use gltf::json::accessor::ComponentType;
use serde::Deserialize;

use super::accessor::Column;
use super::buffers::Buffers;
use crate::error::require;
use crate::load::Blob;
use crate::model::Buffer;

pub(super) const NAME: &str = "KHR_draco_mesh_compression";

/// About what the decoder needs for each face and each point, beside their attributes.
const BYTES_PER_ITEM: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Extension {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

/// A decoded primitive.
pub(super) struct Draco {
    mesh: draco_core::Mesh,
    attributes: BTreeMap<String, u32>,
}

impl Draco {
    pub(super) fn decode(extension: Extension, buffers: &mut Buffers<'_>) -> Result<Self> {
        let payload = buffers.view(extension.buffer_view)?.0.load()?;
        let left = buffers.budget_left();
        let limits = DecodeLimits::default()
            .with_max_points((left / BYTES_PER_ITEM) as u64)
            .with_max_faces((left / BYTES_PER_ITEM) as u64)
            .with_max_decoded_bytes(left as u64);
        let mut mesh = draco_core::Mesh::new();
        let mut input = DecoderBuffer::new(&payload).with_limits(limits);
        if let Err(error) = MeshDecoder::new().decode(&mut input, &mut mesh) {
            let too_large = error.kind() == ErrorKind::LimitExceeded;
            require!(!too_large, Limit, "over the limit on decompressed size: {error}");
            bail!("damaged data: {error}");
        }
        buffers.spend((mesh.num_faces() + mesh.num_points()).saturating_mul(12))?;
        Ok(Self { mesh, attributes: extension.attributes })
    }

    /// Draco holds a strip as plain triangles too.
    pub(super) fn has_triangles(&self) -> bool {
        self.mesh.num_faces() > 0
    }

    /// The corners of the triangles; `None` for a point cloud.
    pub(super) fn indices(&self) -> Option<Vec<u32>> {
        let corners = self.mesh.faces().iter().flatten();
        self.has_triangles().then(|| corners.map(|corner| corner.0).collect())
    }

    /// The attribute called `name`, if it is in the compressed data.
    pub(super) fn column(
        &self,
        name: &str,
        width: usize,
        normalized: bool,
    ) -> Result<Option<Column>> {
        let Some(id) = self.attributes.get(name) else { return Ok(None) };
        let attribute = (self.mesh.attribute_by_unique_id(*id))
            .filter(|attribute| usize::from(attribute.num_components()) == width)
            .with_context(|| format!("{NAME}: there is no attribute {id} of {width} numbers"))?;
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            other => bail!("{NAME}: glTF has no numbers of type {other:?}"),
        };
        // Draco stores each value once, and maps points to values.
        let (count, stride) = (self.mesh.num_points(), width * component.size());
        let mut packed = Buffer::zeroed(count * stride)?;
        for (point, slot) in (0..).zip(packed.chunks_mut(stride)) {
            let start = attribute.mapped_index(PointIndex(point)).0 as usize;
            let start = start.saturating_mul(attribute.byte_stride() as usize);
            let value = attribute.buffer().data().get(start..start.saturating_add(stride));
            slot.copy_from_slice(
                value.with_context(|| format!("{NAME}: point {point} has no value"))?,
            );
        }
        let data = Blob::Memory(packed.into());
        Ok(Some(Column { data, stride, count, width, component, normalized }))
    }
}
