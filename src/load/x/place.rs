//! Follows frames and references to find where each mesh is drawn.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use glam::{Mat4, Vec4};

use super::objects::{Item, Label, Object, Objects};
use crate::load::limits;
use crate::load::text::quote;

/// One appearance of a mesh.
pub(super) struct Placed {
    pub(super) mesh: usize,
    /// The frame that holds it.
    pub(super) frame: Option<usize>,
    /// In `f32`, as D3DX computes it.
    pub(super) world: Mat4,
}

/// The meshes, depth first. A top-level object that a frame refers to is drawn only there.
pub(super) fn meshes(objects: &Objects) -> Result<Vec<Placed>> {
    let names = Names::new(objects);
    let mut referenced = HashSet::new();
    for item in objects.frames.iter().flat_map(|frame| &frame.items) {
        if let Item::Reference(label) = item {
            referenced.extend(names.find(label)?);
        }
    }
    let open = vec![None; objects.frames.len()];
    let mut walk = Walk { objects, names, open, visits: 0, placed: Vec::new() };
    for item in &objects.top {
        if let Item::Object(object) = item
            && !referenced.contains(object)
        {
            walk.visit(*object, None, Mat4::IDENTITY, 1)?;
        }
    }
    // Only frames that refer to one another can be out of every walk's reach.
    if let Some(lost) = walk.open.iter().position(Option::is_none) {
        bail!("frame {} is in a cycle of references", quote(&objects.frames[lost].label.name));
    }
    Ok(walk.placed)
}

/// Finds objects by name or GUID, in any case. `None` stands for an object that places nothing.
struct Names(HashMap<Vec<u8>, Option<Object>>);

impl Names {
    fn new(objects: &Objects) -> Self {
        let meshes =
            objects.meshes.iter().enumerate().map(|(i, m)| (&m.label, Some(Object::Mesh(i))));
        let frames =
            objects.frames.iter().enumerate().map(|(i, f)| (&f.label, Some(Object::Frame(i))));
        let others = objects.others.iter().map(|label| (label, None));
        // Names are not unique. A mesh wins over the frame that is named after it.
        let all: Vec<_> = meshes.chain(frames).chain(others).collect();
        let mut names = HashMap::new();
        for spelling in 0..3 {
            for (label, object) in &all {
                names.entry(Self::keys(label)[spelling].clone()).or_insert(*object);
            }
        }
        names.remove(&[][..]);
        Self(names)
    }

    /// The ways to look a label up, the surest first.
    fn keys(label: &Label) -> [Vec<u8>; 3] {
        [label.guid.to_ascii_lowercase(), label.name.clone(), label.name.to_ascii_lowercase()]
    }

    fn find(&self, label: &Label) -> Result<Option<Object>> {
        let found = Self::keys(label).iter().find_map(|key| self.0.get(key).copied());
        found.with_context(|| {
            format!("a frame refers to {}, which is not in the file", quote(&label.name))
        })
    }
}

struct Walk<'a> {
    objects: &'a Objects,
    names: Names,
    /// For each frame, whether the walk is inside it; `None` until it has been reached.
    open: Vec<Option<bool>>,
    visits: usize,
    placed: Vec<Placed>,
}

impl Walk<'_> {
    fn visit(
        &mut self,
        object: Object,
        frame: Option<usize>,
        mut world: Mat4,
        depth: usize,
    ) -> Result<()> {
        let index = match object {
            Object::Frame(index) => index,
            Object::Mesh(mesh) => {
                self.placed.push(Placed { mesh, frame, world });
                return Ok(());
            }
        };
        let frame = &self.objects.frames[index];
        limits::check_depth(depth)?;
        let was_open = self.open[index].replace(true) == Some(true);
        ensure!(!was_open, "frame {} is in a cycle of references", quote(&frame.label.name));
        self.visits += frame.items.len();
        limits::check_placements(self.visits)?;
        for item in &frame.items {
            let child = match item {
                // Matrices accumulate, and each moves only what comes after it.
                Item::Matrix(matrix) => {
                    world = Mat4::from_cols_array_2d(
                        &[0, 1, 2, 3].map(|i| product(&world, matrix.col(i)).into()),
                    );
                    continue;
                }
                Item::Object(object) => Some(*object),
                Item::Reference(label) => self.names.find(label)?,
            };
            if let Some(child) = child {
                self.visit(child, Some(index), world, depth + 1)?;
            }
        }
        self.open[index] = Some(false);
        Ok(())
    }
}

/// `matrix * vector`, spelt out so that it rounds in D3DX's order on every CPU.
#[inline]
pub(super) fn product(matrix: &Mat4, vector: Vec4) -> Vec4 {
    matrix.x_axis * vector.x
        + matrix.y_axis * vector.y
        + matrix.z_axis * vector.z
        + matrix.w_axis * vector.w
}
