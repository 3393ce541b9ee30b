//! Turns a primitive into the vertices that it uses, each once.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, anyhow, ensure};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::accessor::Column;
use super::buffers::Buffers;
use super::document::extension;
use super::draco::{self, Draco};
use super::used::{self, Selection};
use super::{extensions, faces};
use crate::model::{Influence, Influences, Mesh, Vertices};

/// What moves a mesh where it is drawn, and so has to be read.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Deformers {
    /// The morph targets that have a weight at rest or in a clip.
    pub(super) targets: BTreeSet<usize>,
    /// Those that have one at rest.
    pub(super) weighted: BTreeSet<usize>,
    pub(super) skinned: bool,
}

/// Position accessors that have been read, since primitives often share one.
pub(super) type SharedPositions = HashMap<usize, Vertices>;

/// `None` if the primitive draws nothing. If faces are wanted, `face_count` has those of earlier
/// primitives and gains this one's. Past the limit on faces they are counted but not stored.
pub(super) fn read(
    primitive: &Primitive,
    deformers: &Deformers,
    face_count: Option<&mut usize>,
    buffers: &mut Buffers<'_>,
    shared: &mut SharedPositions,
) -> Result<Option<Mesh>> {
    let extensions = primitive.extensions.as_ref().map(|extensions| &extensions.others);
    let draco = extension(extensions, draco::NAME)?.map(|packed| Draco::decode(packed, buffers));
    let draco = draco.transpose().context(draco::NAME)?;
    let mut reader = PrimitiveReader { primitive, buffers, draco };
    let Some(vertices) = reader.positions(shared)? else {
        let mut names = extensions.into_iter().flat_map(|all| all.keys());
        let extension = names.find(|name| *name != draco::NAME && !extensions::is_inert(name));
        return extension
            .map_or(Ok(None), |extension| Err(unread_extension(extension, "POSITION")));
    };
    let count = vertices.len();
    ensure!(u32::try_from(count + 1).is_ok(), "{count} vertices are more than indices can name");
    let indices = reader.index_column().context("indices")?;
    let used = reader.used(indices.as_ref(), count).context("indices")?;
    let used_count = used.as_ref().map_or(count, Vec::len);
    if used_count == 0 {
        return Ok(None);
    }
    reader.buffers.spend(used_count * 12)?;
    let influences = if deformers.skinned { reader.influences(count, &used)? } else { None };
    let mut mesh = Mesh { morphs: reader.morphs(count, deformers)?, ..Mesh::rigid(vertices) };
    if let Some(face_count) = face_count {
        let is_decoded = reader.draco.as_ref().is_some_and(Draco::has_triangles);
        let mode = if is_decoded { Valid(Mode::Triangles) } else { primitive.mode };
        let corners = reader.corners(indices.as_ref(), count)?;
        *face_count += faces::count(mode, corners.len());
        if *face_count <= reader.buffers.face_limit() {
            mesh.faces = faces::build(mode, &corners, count);
        }
    }
    if let Some(used) = &used {
        mesh = mesh.select(used)?;
    }
    Mesh { influences, ..mesh }.welded(|target| !deformers.weighted.contains(&target)).map(Some)
}

/// The attributes of a primitive, from Draco where it has them and otherwise from accessors.
struct PrimitiveReader<'a, 'b> {
    primitive: &'a Primitive,
    buffers: &'a mut Buffers<'b>,
    draco: Option<Draco>,
}

impl PrimitiveReader<'_, '_> {
    fn accessor(&self, semantic: &Semantic) -> Option<usize> {
        self.primitive.attributes.get(&Valid(semantic.clone())).map(|index| index.value())
    }

    fn attribute(&mut self, semantic: Semantic, width: usize) -> Result<Option<Column>> {
        let Some(index) = self.accessor(&semantic) else { return Ok(None) };
        let name = semantic.to_string();
        let accessor = self.buffers.document.accessors.get(index, "accessor")?;
        if let Some(draco) = &self.draco
            && let Some(column) = draco.column(&name, width, accessor.normalized)?
        {
            return Ok(Some(column));
        }
        if accessor.buffer_view.is_none() && accessor.sparse.is_none() {
            // That means zeros, unless an extension holds the data, and then zeros would be silently wrong.
            let mut extensions = self.primitive.extensions.iter().flat_map(|all| all.others.keys());
            if let Some(extension) = extensions.find(|name| !name.starts_with("KHR_materials_")) {
                return Err(unread_extension(extension, &name));
            }
        }
        self.buffers.column(index, width).map(Some).context(name)
    }

    fn positions(&mut self, shared: &mut SharedPositions) -> Result<Option<Vertices>> {
        let key = self.accessor(&Semantic::Positions).filter(|_| self.draco.is_none());
        if let Some(vertices) = key.and_then(|key| shared.get(&key)) {
            return Ok(Some(vertices.clone()));
        }
        let Some(column) = self.attribute(Semantic::Positions, 3)? else { return Ok(None) };
        let vertices = column.vertices()?;
        shared.extend(key.map(|key| (key, vertices.clone())));
        Ok(Some(vertices))
    }

    /// Call once, since each call counts towards the limit on decompressed size.
    fn index_column(&mut self) -> Result<Option<Column>> {
        let index = self.primitive.indices.filter(|_| self.draco.is_none());
        index.map(|index| self.buffers.column(index.value(), 1)).transpose()
    }

    fn used(&self, indices: Option<&Column>, count: usize) -> Result<Selection> {
        if let Some(draco) = &self.draco {
            return draco.indices().map_or(Ok(None), |indices| used::named_by(indices, count));
        }
        let Some(indices) = indices else { return Ok(None) };
        let restarts = matches!(
            self.primitive.mode,
            Valid(Mode::LineLoop | Mode::LineStrip | Mode::TriangleStrip | Mode::TriangleFan)
        );
        used::named_by_column(indices, count, restarts)
    }

    /// The corners in drawing order. Call after [`PrimitiveReader::used`] has checked them.
    fn corners(&self, indices: Option<&Column>, count: usize) -> Result<Vec<u32>> {
        let listed = match (&self.draco, indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(indices)) => Some(indices.integers()?),
            (None, None) => None,
        };
        Ok(listed.unwrap_or_else(|| (0..count as u32).collect()))
    }

    fn morphs(&mut self, count: usize, deformers: &Deformers) -> Result<Vec<(usize, Vertices)>> {
        let targets = self.primitive.targets.as_deref().unwrap_or_default();
        let mut morphs = Vec::new();
        for &target in deformers.targets.iter().take_while(|target| **target < targets.len()) {
            if let Some(index) = targets[target].positions {
                let column = self.buffers.column(index.value(), 3);
                let offsets = column.and_then(|column| ensure_count(&column, count)?.vertices());
                morphs.push((target, offsets.with_context(|| format!("morph target {target}"))?));
            }
        }
        Ok(morphs)
    }

    /// The influences of the `used` vertices, from every set of joints and weights.
    fn influences(&mut self, count: usize, used: &Selection) -> Result<Option<Influences>> {
        let mut sets: Vec<(Vec<u32>, Vec<f32>)> = Vec::new();
        for set in 0.. {
            let Some(joints) = self.attribute(Semantic::Joints(set), 4)? else { break };
            let weights = self.attribute(Semantic::Weights(set), 4)?;
            let weights = weights.with_context(|| format!("JOINTS_{set} has no WEIGHTS_{set}"))?;
            let joints = ensure_count(&joints, count).and_then(Column::integers);
            let weights = ensure_count(&weights, count).and_then(Column::floats);
            let place = |name: &str| format!("{name}_{set}");
            sets.push((joints.context(place("JOINTS"))?, weights.context(place("WEIGHTS"))?));
        }
        if sets.is_empty() {
            return Ok(None);
        }
        let mut influences = Influences::default();
        let mut row: Vec<Influence> = Vec::new();
        for nth in 0..used.as_ref().map_or(count, Vec::len) {
            let vertex = used.as_ref().map_or(nth, |used| used[nth] as usize);
            row.clear();
            for (joints, weights) in &sets {
                let slots = vertex * 4..vertex * 4 + 4;
                row.extend(
                    slots.map(|at| Influence { joint: joints[at], weight: weights[at].into() }),
                );
            }
            let valid = row.iter().all(|by| Influence::is_valid(by.weight));
            ensure!(valid, "vertex {vertex} has a skin weight that is negative or not finite");
            if row.iter().all(|by| by.weight <= 0.0) {
                // As three.js draws it.
                row[0].weight = 1.0;
            }
            influences.push(&row);
        }
        Ok(Some(influences))
    }
}

/// The error for an `attribute` whose data, if there is any, is in an `extension` that is not read.
fn unread_extension(extension: &str, attribute: &str) -> anyhow::Error {
    if extensions::is_of_splats(extension) {
        return extensions::packed_splats(extension);
    }
    anyhow!("{attribute} has no data but what {extension} may hold, and none could be read there")
}

fn ensure_count(column: &Column, count: usize) -> Result<&Column> {
    ensure!(column.count == count, "it has {} elements, but POSITION has {count}", column.count);
    Ok(column)
}
