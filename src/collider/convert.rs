//! From a model's coordinates to a game's.

use anyhow::{Result, ensure};
use glam::Vec3;

use super::clips;
use crate::model::Vertices;
use crate::record::{Axes, Conversion};
use crate::shape::{Sphere, round_up};
use crate::surface::{Faces, Surface};

impl Conversion {
    /// Changes the axes and the scale of `vertices`.
    pub(crate) fn convert(&self, vertices: Vertices) -> Result<Vertices> {
        if self.moves_nothing() {
            return Ok(vertices);
        }
        Vertices::filled(vertices.len(), |converted| {
            for (slot, point) in converted.iter_mut().zip(vertices.positions().iter()) {
                *slot = self.apply(point);
            }
        })
    }

    /// The same for a surface, whose triangles go on facing the same side of it.
    pub(crate) fn convert_surface(&self, mut surface: Surface) -> Surface {
        if !self.moves_nothing() {
            surface.vertices.iter_mut().for_each(|point| *point = self.apply((*point).into()));
        }
        self.rewind(&mut surface.faces);
        surface
    }

    /// Turns the triangles round if the axes mirror them.
    pub(crate) fn rewind(&self, faces: &mut Faces) {
        if self.axes.is_mirror() {
            faces.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }

    fn moves_nothing(&self) -> bool {
        self.scale == 1.0 && self.axes == Axes::default()
    }

    fn apply(&self, point: Vec3) -> [f32; 3] {
        (self.axes.apply(point.as_dvec3()) * self.scale).as_vec3().to_array()
    }

    /// Converts a sphere that holds some motion in exact arithmetic. The conversion is a similarity,
    /// so the sphere stays as tight; it gains room for the vertices to be rounded and tested in `f32`.
    pub(super) fn convert_proven(&self, sphere: Sphere) -> Result<Sphere> {
        let center = (self.axes.apply(sphere.center.as_dvec3()) * self.scale).as_vec3() + 0.0;
        let radius = (f64::from(sphere.radius) + 2.0 * clips::rounding(sphere)) * self.scale;
        ensure!(center.is_finite(), "the scaled sphere overflows f32");
        Ok(Sphere::new(center, round_up(radius)))
    }
}
