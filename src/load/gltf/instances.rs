//! `EXT_mesh_gpu_instancing`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use super::buffers::Buffers;
use super::document::{Instancing, size};
use crate::model::Trs;

pub(super) fn read(instancing: &Instancing, buffers: &mut Buffers<'_>) -> Result<Arc<[DAffine3]>> {
    // Any attribute gives the count, since all of the three below may be absent.
    let any = instancing.attributes.values().next().context("it has no attributes")?;
    let count = size(buffers.document.accessors.get(*any, "accessor")?.count);
    let mut attribute = |name: &'static str, width: usize| -> Result<Option<Vec<f32>>> {
        let Some(index) = instancing.attributes.get(name) else { return Ok(None) };
        let column = buffers.column(*index, width).context(name)?;
        ensure!(column.count == count, "{name} has {} elements, not {count}", column.count);
        column.floats().map(Some)
    };
    let translations = attribute("TRANSLATION", 3)?;
    let rotations = attribute("ROTATION", 4)?;
    let scales = attribute("SCALE", 3)?;
    buffers.spend(count.saturating_mul(size_of::<DAffine3>()))?;
    let vector = |all: &Option<Vec<f32>>, instance: usize, default: DVec3| {
        all.as_ref().map_or(default, |all| Vec3::from_slice(&all[instance * 3..]).as_dvec3())
    };
    let transform = |instance: usize| {
        let rotation =
            rotations.as_ref().map(|all| Quat::from_slice(&all[instance * 4..]).as_dquat());
        Trs {
            translation: vector(&translations, instance, DVec3::ZERO),
            rotation: rotation.unwrap_or(DQuat::IDENTITY),
            scale: vector(&scales, instance, DVec3::ONE),
        }
        .matrix()
    };
    Ok((0..count).map(transform).collect())
}
