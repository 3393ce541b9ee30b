//! From a model's coordinates to a game's.

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, Vec3};

use super::clips;
use crate::error::require;
use crate::fit::{FitError, Method};
use crate::model::{Model, Part, Vertices, half_step};
use crate::positions::Positions;
use crate::record::{Axes, Conversion, Fit};
use crate::shape::{Aabb, Cover, Sphere, round_up};
use crate::surface::{Faces, Surface};

/// Rounding by less than this fraction of a model's size is within what the fits promise anyway.
const NEGLIGIBLE: f64 = 1e-6;

pub(crate) fn check_scale(scale: f64) -> Result<f64> {
    require!(
        scale.is_finite() && scale > 0.0,
        InvalidInput,
        "a scale must be a positive number, not {scale}"
    );
    Ok(scale)
}

pub(crate) fn check_length(length: f64) -> Result<f64> {
    require!(
        length.is_finite() && length >= 0.0,
        InvalidInput,
        "a length must be 0 or more, not {length}"
    );
    Ok(length + 0.0)
}

pub(crate) fn check_count(count: usize) -> Result<usize> {
    require!(
        (1..=Cover::MOST).contains(&count),
        InvalidInput,
        "{}, not {count}",
        FitError::SphereCount
    );
    Ok(count)
}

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

    /// With more padding if `f32` is too coarse for `part`, or else the whole, which lies in `aabb`
    /// once converted. Shapes then hold the coordinates in the file, and not just their roundings.
    pub(super) fn with_margin(
        &self,
        model: &Model,
        part: Option<&Part>,
        worlds: &[DAffine3],
        aabb: Aabb,
    ) -> Self {
        // Axes only swap and flip, so the length of a step depends on the scale alone.
        let unscaled = |corner: Vec3| (corner.as_dvec3() / self.scale).as_vec3();
        let in_file = Aabb::new(unscaled(aabb.min), unscaled(aabb.max));
        let in_file = model.rounding(&model.draws[model.draws_of(part)], worlds, in_file);
        let by_scaling = if self.scale == 1.0 { 0.0 } else { half_step(aabb).length() };
        let margin = in_file * self.scale + by_scaling;
        let size = aabb.max.as_dvec3().distance(aabb.min.as_dvec3()) / 2.0;
        // A single point has no size to compare with, so only a step that can be seen counts.
        let is_coarse = margin > if size > 0.0 { size * NEGLIGIBLE } else { 1e-3 };
        Self { padding: self.padding + if is_coarse { margin } else { 0.0 }, ..*self }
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

    pub(super) fn fit(&self, method: Method, points: Positions<'_>) -> Result<Fit> {
        let sphere = method.fit(points).with_context(|| format!("method {method}"))?;
        self.pad(Fit { method, center: sphere.center, radius: sphere.radius })
    }

    /// Converts a sphere that holds some motion in exact arithmetic. The conversion is a similarity,
    /// so the sphere stays as tight; it gains room for the vertices to be rounded and tested in `f32`.
    pub(super) fn convert_proven(&self, sphere: Sphere) -> Result<Fit> {
        let center = (self.axes.apply(sphere.center.as_dvec3()) * self.scale).as_vec3() + 0.0;
        let radius = (f64::from(sphere.radius) + 2.0 * clips::rounding(sphere)) * self.scale;
        ensure!(center.is_finite(), "the scaled sphere overflows f32");
        self.pad(Fit { method: Method::Exact, center, radius: round_up(radius) })
    }

    pub(super) fn pad(&self, fit: Fit) -> Result<Fit> {
        let radius = round_up(f64::from(fit.radius) + self.padding);
        ensure!(radius.is_finite(), "the padded radius overflows f32");
        Ok(Fit { radius, ..fit })
    }
}
