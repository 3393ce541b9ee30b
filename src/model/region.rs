//! The pieces of a model that are measured one by one: all of it, a part, or what a joint moves.

use anyhow::Result;
use glam::DAffine3;

use super::{Model, Part, Vertices, try_collect};
use crate::record::Per;
use crate::shape::Aabb;
use crate::surface::{Faces, Surface};

/// Some of a model's geometry, in the world and at rest.
pub(crate) struct Region<'a> {
    pub(crate) name: Option<&'a str>,
    model: &'a Model,
    worlds: &'a [DAffine3],
    extent: Extent<'a>,
}

enum Extent<'a> {
    /// A part, or else the whole.
    Drawn(Option<&'a Part>),
    /// Where a joint puts the vertices that it moves, and those of which it is the strongest joint.
    Joint { moved: Vertices, core: Option<Vertices> },
    /// A copy of some faces, in a space of its own.
    Detached(&'a Surface),
}

impl Model {
    /// The region of `surface`, which was taken from this model and put in a body's frame.
    pub(crate) fn detached<'a>(
        &'a self,
        surface: &'a Surface,
        worlds: &'a [DAffine3],
    ) -> Region<'a> {
        Region { name: None, model: self, worlds, extent: Extent::Detached(surface) }
    }

    /// `worlds` are the nodes' transforms at rest. A model that was loaded without its parts has none.
    pub(crate) fn regions<'a>(
        &'a self,
        per: Per,
        worlds: &'a [DAffine3],
    ) -> Result<Vec<Region<'a>>> {
        let region = |name, extent| Region { name, model: self, worlds, extent };
        Ok(match per {
            Per::Model => vec![region(None, Extent::Drawn(None))],
            Per::Part => (self.parts.iter().flatten())
                .map(|part| region(part.name.as_deref(), Extent::Drawn(Some(part))))
                .collect(),
            Per::Joint => (self.joint_points(worlds)?.into_iter())
                .map(|(node, [moved, core])| {
                    let name = node.and_then(|node| self.nodes[node].name.as_deref());
                    let core = (!core.is_empty()).then(|| core.into());
                    region(name, Extent::Joint { moved: moved.into(), core })
                })
                .collect(),
        })
    }
}

impl Region<'_> {
    /// The vertices that count.
    pub(crate) fn vertices(&self) -> Result<Vertices> {
        match &self.extent {
            Extent::Drawn(part) => self.model.rest(*part, self.worlds),
            Extent::Joint { moved, .. } => Ok(moved.clone()),
            Extent::Detached(surface) => Ok(surface.vertices.clone().into()),
        }
    }

    /// D3DX's buffer of a skinned .x, if that is not what [`Region::vertices`] gives.
    pub(crate) fn unskinned(&self) -> Option<Vertices> {
        match self.extent {
            Extent::Drawn(part) => self.model.unskinned(part),
            Extent::Joint { .. } | Extent::Detached(_) => None,
        }
    }

    /// Of a joint: just the vertices of which it is the strongest joint, if there are any.
    pub(crate) fn core(&self) -> Option<Self> {
        let Extent::Joint { core: Some(core), .. } = &self.extent else { return None };
        Some(Self { extent: Extent::Joint { moved: core.clone(), core: None }, ..*self })
    }

    /// Every face. Fails if they were not loaded, or are not all that is drawn.
    pub(crate) fn surface(&self) -> Result<Surface> {
        match self.extent {
            Extent::Drawn(part) => self.model.true_surface(part, self.worlds),
            Extent::Joint { .. } => self.known_surface(),
            Extent::Detached(surface) => self.model.check_faces(None).map(|()| surface.clone()),
        }
    }

    /// The faces that were loaded and are within the limit, and the other vertices as points.
    pub(crate) fn known_surface(&self) -> Result<Surface> {
        let (vertices, faces) = match &self.extent {
            Extent::Drawn(part) => {
                self.model.surface_up_to(self.model.face_limit, *part, self.worlds)?
            }
            Extent::Joint { moved, .. } => (
                moved.clone(),
                Faces { points: (0..).take(moved.len()).collect(), ..Faces::default() },
            ),
            Extent::Detached(surface) => return Ok((*surface).clone()),
        };
        let vertices = try_collect(vertices.len(), vertices.positions().iter().map(Into::into))?;
        Ok(Surface { vertices, faces })
    }

    /// How far rounding to `f32` may have moved its vertices, which lie in `aabb`.
    pub(crate) fn rounding(&self, aabb: Aabb) -> f64 {
        match self.extent {
            Extent::Drawn(part) => {
                self.model.rounding(&self.model.draws[self.model.draws_of(part)], self.worlds, aabb)
            }
            // Once as they were read, and once as they were posed.
            Extent::Joint { .. } => 2.0 * super::half_step(aabb).length(),
            // Whoever moved it there knows.
            Extent::Detached(_) => 0.0,
        }
    }
}
