//! Measures a [`Model`] into the record that is printed and stored.

mod axes;
mod clips;
mod read;
mod record;

use anyhow::{Context, Result, ensure};

use crate::fit::Method;
use crate::model::{Draw, Error, Model, Vertices, Warning};
use crate::positions::Positions;
use crate::shape::{Aabb, Sphere, round_up};
pub use axes::{Axes, ParseAxesError};
pub(crate) use record::path_text;
pub use record::{Clip, Collider, Conversion, Failure, Fit, Part, Record};

/// `f32` steps of more than this share of the radius count as lost detail.
const COARSE: f32 = 1e-3;

/// A centre more than this many radii from the origin counts as far.
const FAR: f64 = 3.0;

/// What to measure. Start from [`MeasureOptions::default`] and set the fields you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeasureOptions {
    /// The first gives [`Collider::sphere`] and the parts' spheres, the rest [`Collider::others`].
    pub methods: Vec<Method>,
    /// The change of axes and units, and the padding.
    pub conversion: Conversion,
}

impl Default for MeasureOptions {
    fn default() -> Self {
        Self { methods: vec![Method::Exact], conversion: Conversion::default() }
    }
}

impl Collider {
    /// Measures `model`, with its parts and clips if it was loaded with them.
    ///
    /// # Errors
    /// If a placed vertex is not finite, a sphere overflows, no method is given, the scale is not
    /// positive, or the padding is negative.
    pub fn measure(model: &Model, options: &MeasureOptions) -> Result<Self, Error> {
        measure(model, options).map_err(|cause| Error::new(&model.path, &cause))
    }
}

pub(crate) fn measure(model: &Model, options: &MeasureOptions) -> Result<Collider> {
    let MeasureOptions { methods, conversion } = options;
    let (&method, others) = methods.split_first().context("no method was given")?;
    check_scale(conversion.scale)?;
    check_length(conversion.padding).context("padding")?;
    let worlds = model.rest_worlds();
    let place = |draws: &[Draw]| conversion.convert(model.pose(draws, &worlds)?);

    let rest = model.pose(&model.draws, &worlds)?;
    let vertices = conversion.convert(rest.clone())?;
    let points = vertices.positions();
    let aabb = Aabb::fit(points).context("in world space")?;
    let bare = Conversion::default().fit(method, points)?;
    let part = |(index, draw): (usize, &Draw)| -> Result<Part> {
        let vertices = place(std::slice::from_ref(draw))?;
        let points = vertices.positions();
        let (aabb, sphere) = (Aabb::fit(points)?, conversion.fit(method, points)?);
        Ok(Part { index, name: draw.name.clone(), vertices: points.len(), aabb, sphere })
    };
    let parts = model.parts.as_ref().map(|parts| parts.iter().enumerate().map(part).collect());
    let (mut clips, mut envelope) = (None, None);
    if let Some(all) = &model.clips {
        let (spheres, over_all) = clips::fit(model, rest.positions())?;
        let clip = |(index, sphere): (usize, Sphere)| {
            Ok(Clip {
                index,
                name: all[index].name.clone(),
                sphere: conversion.convert_proven(sphere)?,
            })
        };
        clips = Some(spheres.into_iter().enumerate().map(clip).collect::<Result<_>>()?);
        envelope = Some(if all.is_empty() {
            conversion.fit(Method::Exact, points)?
        } else {
            conversion.convert_proven(over_all)?
        });
    }
    Ok(Collider {
        path: record::path_text(&model.path),
        vertices: points.len(),
        aabb,
        sphere: conversion.pad(bare)?,
        others: others.iter().map(|other| conversion.fit(*other, points)).collect::<Result<_>>()?,
        parts: parts.transpose()?,
        clips,
        envelope,
        options: *conversion,
        source_hash: None,
        buffers: Vec::new(),
        warnings: model.warnings.iter().cloned().chain(doubts(bare, aabb, points.len())).collect(),
    })
}

pub(crate) fn check_scale(scale: f64) -> Result<f64> {
    ensure!(scale.is_finite() && scale > 0.0, "a scale must be a positive number, not {scale}");
    Ok(scale)
}

pub(crate) fn check_length(length: f64) -> Result<f64> {
    ensure!(length.is_finite() && length >= 0.0, "a length must be 0 or more, not {length}");
    Ok(length + 0.0)
}

impl Conversion {
    /// Changes the axes and the scale of `vertices`.
    pub(crate) fn convert(&self, vertices: Vertices) -> Result<Vertices> {
        if self.scale == 1.0 && self.axes == Axes::default() {
            return Ok(vertices);
        }
        Vertices::filled(vertices.len(), |converted| {
            for (slot, point) in converted.iter_mut().zip(vertices.positions().iter()) {
                *slot = (self.axes.apply(point.as_dvec3()) * self.scale).as_vec3().to_array();
            }
        })
    }

    fn fit(&self, method: Method, points: Positions<'_>) -> Result<Fit> {
        let sphere = method.fit(points).with_context(|| format!("method {method}"))?;
        self.pad(Fit { method, center: sphere.center, radius: sphere.radius })
    }

    /// Converts a sphere that holds some motion in exact arithmetic. The conversion is a similarity,
    /// so the sphere stays as tight; it gains room for the vertices to be rounded and tested in `f32`.
    fn convert_proven(&self, sphere: Sphere) -> Result<Fit> {
        let center = (self.axes.apply(sphere.center.as_dvec3()) * self.scale).as_vec3() + 0.0;
        let radius = (f64::from(sphere.radius) + 2.0 * clips::rounding(sphere)) * self.scale;
        ensure!(center.is_finite(), "the scaled sphere overflows f32");
        self.pad(Fit { method: Method::Exact, center, radius: round_up(radius) })
    }

    fn pad(&self, fit: Fit) -> Result<Fit> {
        let radius = round_up(f64::from(fit.radius) + self.padding);
        ensure!(radius.is_finite(), "the padded radius overflows f32");
        Ok(Fit { radius, ..fit })
    }
}

/// The warnings that follow from where a model of `vertices` lies.
fn doubts(sphere: Fit, aabb: Aabb, vertices: usize) -> impl Iterator<Item = Warning> {
    let Fit { center, radius, .. } = sphere;
    let reach = aabb.min.abs().max(aabb.max.abs()).max_element();
    let step = reach - reach.next_down();
    // Vertices that coincide may have been one point all along, so only a visible step counts.
    let size = if radius > 0.0 { radius } else { 1.0 };
    let precision = (vertices > 1 && step > size * COARSE).then(|| {
        let message = format!(
            "f32 loses precision here: coordinates near {reach} move in steps of {step}, and the \
             radius is only {radius}; move the model nearer to its origin"
        );
        Warning::new("precision", message)
    });
    let distance = center.as_dvec3().length();
    let off_origin = (distance > FAR * f64::from(radius)).then(|| {
        let message = format!(
            "the sphere lies far from the model's origin: {} away, with a radius of {radius}",
            distance as f32
        );
        Warning::new("off-origin", message)
    });
    let no_size = (vertices > 1 && radius == 0.0)
        .then(|| Warning::new("no-size", "the radius is 0: every vertex lies at one point"));
    precision.into_iter().chain(off_origin).chain(no_size)
}
