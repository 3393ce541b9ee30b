//! Keeps the lists of shapes in a glTF document, using an earlier collider's places again.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use glam::DQuat;
use serde_json::{Value, json};

use super::document::{allocate, array, items, member, object, trim};
use super::meshes;
use super::physics::{FAMILIES, Form, Solid, of_mesh, on_shape, shapes_of};
use super::storage::Carrier;
use crate::record::BodyKind;

const KHR: usize = 0;
const OMI: usize = 1;

#[derive(Default)]
pub(super) struct Shapes {
    /// For each of the [`FAMILIES`], the places in its list that can be used again.
    free: [Vec<usize>; 2],
    /// The new meshes that no shape has yet, in the order of their solids.
    meshes: std::vec::IntoIter<usize>,
}

impl Shapes {
    /// Frees those of an earlier collider's `places` that the user's nodes have not come to share.
    pub(super) fn vacate(root: &mut Value, mut places: [Vec<usize>; 2]) -> Self {
        for ((list, body), places) in FAMILIES.into_iter().zip(&mut places) {
            let shared: HashSet<usize> =
                items(&root["nodes"]).flat_map(|node| shapes_of(node, body)).collect();
            places.retain(|place| !shared.contains(place));
            // One that is not used again must not keep a mesh alive.
            for place in places {
                root["extensions"][list]["shapes"][*place] = json!({"type": "box", "box": {}});
            }
        }
        Self { free: places, ..Self::default() }
    }

    /// Adds the meshes that `solids` need. They must then be added in the same order.
    pub(super) fn add_meshes<'a>(
        &mut self,
        root: &mut Value,
        carrier: &mut Carrier<'_>,
        solids: impl Iterator<Item = &'a Solid<'a>>,
    ) -> Result<()> {
        let surfaces = solids.filter_map(|solid| match &solid.form {
            Form::Mesh { surface, .. } => Some(&**surface),
            Form::Implicit(_) => None,
        });
        // Instances of one part share their meshes.
        let (mut known, mut distinct, mut numbers) = (HashMap::new(), Vec::new(), Vec::new());
        for surface in surfaces {
            let bits: &[u32] = bytemuck::cast_slice(surface.vertices());
            let number = *known.entry((bits, surface.triangles())).or_insert(distinct.len());
            distinct.extend((number == distinct.len()).then_some(surface));
            numbers.push(number);
        }
        let meshes = meshes::replace(root, carrier, &distinct)?;
        self.meshes = Vec::from_iter(numbers.into_iter().map(|number| meshes[number])).into_iter();
        Ok(())
    }

    /// Lists the shapes of a solid, and puts them on `node`.
    pub(super) fn add(
        &mut self,
        root: &mut Value,
        node: &mut Value,
        Solid { center, rotation, form }: Solid<'_>,
        body: BodyKind,
    ) -> Result<()> {
        let (geometry, shape) = match form {
            Form::Implicit([khr, omi]) => (json!({"shape": self.list(root, KHR, khr)?}), omi),
            Form::Mesh { is_convex, .. } => {
                of_mesh(self.meshes.next().expect("each got a mesh"), is_convex)
            }
        };
        // Blender's add-on fails without this empty object.
        member(member(root, "extensions", json!({}))?, FAMILIES[KHR].1, json!({}))?;
        declare(root, FAMILIES[KHR].1)?;
        let shape = self.list(root, OMI, shape)?;
        declare(root, FAMILIES[OMI].1)?;
        node["translation"] = json!(center.to_array());
        if rotation != DQuat::IDENTITY {
            node["rotation"] = json!(rotation.to_array());
        }
        node["extensions"] = on_shape(body, geometry, shape);
        Ok(())
    }

    /// Adds `shape` to the list of one family, and gives its number.
    fn list(&mut self, root: &mut Value, family: usize, shape: Value) -> Result<usize> {
        let list = FAMILIES[family].0;
        declare(root, list)?;
        let extension = member(member(root, "extensions", json!({}))?, list, json!({}));
        let all = extension.and_then(|it| array(it, "shapes")).context(list)?;
        Ok(allocate(all, &mut self.free[family], shape))
    }

    /// Removes the free places from the ends of the lists, and a list that is then empty.
    pub(super) fn drop_spare(self, root: &mut Value) -> Result<()> {
        let spare = FAMILIES.into_iter().zip(self.free).filter(|(_, spare)| !spare.is_empty());
        for ((list, _), mut spare) in spare {
            trim(&mut root["extensions"][list], "shapes", &mut spare);
            if root["extensions"][list] == json!({}) {
                object(&mut root["extensions"])?.shift_remove(list);
                array(root, "extensionsUsed")?.retain(|name| name != list);
            }
        }
        Ok(())
    }
}

fn declare(root: &mut Value, extension: &str) -> Result<()> {
    let used = array(root, "extensionsUsed")?;
    if !used.contains(&json!(extension)) {
        used.push(json!(extension));
    }
    Ok(())
}
