//! The glTF meshes that hulls and triangle colliders refer to, in place of those of an earlier
//! collider. No node has them, so they are not drawn.

use anyhow::Result;
use serde_json::{Value, json};

use super::document::{allocate, array, items, references, trim};
use super::storage::{Carrier, Storage};
use crate::load::gltf::SHAPE_NAME;
use crate::positions::Positions;
use crate::shape::Aabb;
use crate::surface::Surface;

const ACCESSOR_KEYS: [&str; 6] =
    ["attributes", "targets", "indices", "input", "output", "inverseBindMatrices"];

/// The places in one of the document's lists that the new items take, the first last, and what was there.
#[derive(Default)]
struct Vacancy {
    places: Vec<usize>,
    removed: Vec<Value>,
}

/// Makes room in `list` for `wanted` items, out of ours that nothing refers to by one of `keys`.
/// Those that are left over go too, unless something of the user's comes after them.
fn vacate(root: &mut Value, list: &str, keys: &[&str], wanted: usize) -> Vacancy {
    let is_ours = |item: &Value| item["name"].as_str().is_some_and(|it| it.starts_with(SHAPE_NAME));
    let ours = items(&root[list]).enumerate().filter(|(_, item)| is_ours(item));
    let mut ours: Vec<(usize, Value)> = ours.map(|(index, item)| (index, item.clone())).collect();
    if ours.is_empty() {
        return Vacancy::default();
    }
    let used = references(root, keys);
    ours.retain(|(index, _)| !used.contains(index));
    let mut places: Vec<usize> = ours.iter().map(|(index, _)| *index).collect();
    let mut spare = places.split_off(wanted.min(places.len()));
    places.iter().for_each(|place| root[list][place] = Value::Null);
    trim(root, list, &mut spare);
    places.reverse();
    let removed = ours.into_iter().filter(|(index, _)| spare.binary_search(index).is_err());
    Vacancy { places, removed: removed.map(|(_, item)| item).collect() }
}

/// Adds a mesh for the triangles of each of `surfaces`, and gives their indices.
pub(super) fn replace(
    root: &mut Value,
    carrier: &mut Carrier<'_>,
    surfaces: &[&Surface],
) -> Result<Vec<usize>> {
    let count = surfaces.len();
    let mut meshes = vacate(root, "meshes", &["mesh"], count).places;
    let mut accessors = vacate(root, "accessors", &ACCESSOR_KEYS, 2 * count).places;
    let Vacancy { places: mut views, removed } =
        vacate(root, "bufferViews", &["bufferView"], 2 * count);
    if surfaces.is_empty() && removed.is_empty() {
        return Ok(Vec::new());
    }
    let mut storage = Storage::open(root, carrier, &removed)?;
    let mut indices = Vec::new();
    for (number, surface) in surfaces.iter().enumerate() {
        let name = format!("{SHAPE_NAME}{number}");
        let mut add = |mut accessor: Value, bytes: &[u8], target: u32| -> Result<usize> {
            let view = json!({
                "name": name, "buffer": storage.buffer, "byteOffset": storage.add(bytes)?,
                "byteLength": bytes.len(), "target": target,
            });
            accessor["bufferView"] = json!(allocate(array(root, "bufferViews")?, &mut views, view));
            Ok(allocate(array(root, "accessors")?, &mut accessors, accessor))
        };
        let (vertices, corners) = (surface.vertices(), surface.triangles().as_flattened());
        let Aabb { min, max } = Aabb::fit(Positions::from_slice(vertices))?;
        let positions = json!({
            "name": name, "componentType": 5126, "type": "VEC3", "count": vertices.len(),
            "min": min.as_dvec3().to_array(), "max": max.as_dvec3().to_array(),
        });
        let positions = add(positions, bytemuck::cast_slice(vertices), 34962)?;
        let triangles =
            json!({"name": name, "componentType": 5125, "type": "SCALAR", "count": corners.len()});
        let triangles = add(triangles, bytemuck::cast_slice(corners), 34963)?;
        let primitive = json!({"attributes": {"POSITION": positions}, "indices": triangles});
        let mesh = json!({"name": name, "primitives": [primitive]});
        indices.push(allocate(array(root, "meshes")?, &mut meshes, mesh));
    }
    storage.close(root, carrier)?;
    Ok(indices)
}
