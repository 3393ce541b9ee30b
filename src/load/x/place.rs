//! Follows frames and references to find where each mesh is drawn.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use glam::{Mat4, Vec4};

use super::names::Names;
use super::objects::{Item, Object, Objects};
use crate::load::limits;
use crate::load::text::quote;

/// Every instance of a frame or a mesh, depth first.
#[derive(Default)]
pub(super) struct Instances {
    /// A frame, and its parent instance.
    pub(super) frames: Vec<(usize, Option<usize>)>,
    pub(super) meshes: Vec<Placed>,
}

/// One instance of a mesh.
pub(super) struct Placed {
    pub(super) mesh: usize,
    /// The instance of its parent frame.
    pub(super) node: Option<usize>,
    /// In `f32`, as D3DX computes it.
    pub(super) world: Mat4,
}

/// A top-level object that a frame refers to is drawn only there.
pub(super) fn instances(objects: &Objects) -> Result<Instances> {
    let names = Names::of_all(objects);
    let mut referenced = HashSet::new();
    let mut child = |item: &Item| match item {
        Item::Matrix(_) => Ok(None),
        Item::Object(object) => Ok(Some(*object)),
        Item::Reference(label) => names.resolve(label).inspect(|found| referenced.extend(*found)),
    };
    let children = objects.frames.iter().map(|frame| frame.items.iter().map(&mut child).collect());
    let children = children.collect::<Result<_>>()?;
    let open = vec![None; objects.frames.len()];
    let mut walk = Walk { objects, children, open, visits: 0, instances: Instances::default() };
    for item in &objects.top {
        if let Item::Object(object) = item
            && !referenced.contains(object)
        {
            walk.visit(*object, None, Mat4::IDENTITY, 1)?;
        }
    }
    // A frame that no traversal reached must be in a cycle of references.
    if let Some(lost) = walk.open.iter().position(Option::is_none) {
        bail!("frame {} is in a cycle of references", quote(&objects.frames[lost].label.name));
    }
    Ok(walk.instances)
}

struct Walk<'a> {
    objects: &'a Objects,
    /// What each item of each frame places, looked up once however often the frame appears.
    children: Vec<Vec<Option<Object>>>,
    /// For each frame, whether the walk is inside it; `None` until it has been reached.
    open: Vec<Option<bool>>,
    visits: usize,
    instances: Instances,
}

impl Walk<'_> {
    fn visit(
        &mut self,
        object: Object,
        node: Option<usize>,
        mut world: Mat4,
        depth: usize,
    ) -> Result<()> {
        let index = match object {
            Object::Frame(index) => index,
            Object::Mesh(mesh) => {
                self.instances.meshes.push(Placed { mesh, node, world });
                return Ok(());
            }
        };
        let frame = &self.objects.frames[index];
        limits::check_depth(depth)?;
        let was_open = self.open[index].replace(true) == Some(true);
        ensure!(!was_open, "frame {} is in a cycle of references", quote(&frame.label.name));
        self.visits += frame.items.len();
        limits::check_placements(self.visits)?;
        self.instances.frames.push((index, node));
        let node = Some(self.instances.frames.len() - 1);
        for (number, item) in frame.items.iter().enumerate() {
            // Matrices accumulate, and each moves only what comes after it.
            if let Item::Matrix(matrix) = item {
                let columns = [0, 1, 2, 3].map(|i| product(&world, matrix.col(i)).into());
                world = Mat4::from_cols_array_2d(&columns);
            } else if let Some(child) = self.children[index][number] {
                self.visit(child, node, world, depth + 1)?;
            }
        }
        self.open[index] = Some(false);
        Ok(())
    }
}

/// `matrix * vector`, written out so that it rounds in D3DX's order on every CPU.
#[inline]
pub(super) fn product(matrix: &Mat4, vector: Vec4) -> Vec4 {
    matrix.x_axis * vector.x
        + matrix.y_axis * vector.y
        + matrix.z_axis * vector.z
        + matrix.w_axis * vector.w
}
