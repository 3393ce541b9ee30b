//! Measures a [`Model`] into the record that is printed and stored.

mod clips;
mod convert;
mod covers;
mod joints;
pub(crate) mod shape;
mod warnings;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::error::{Error, ErrorKind};
use crate::fit::Method;
use crate::model::{self, Model, Vertices};
use crate::record::{Clip, Collider, Conversion, Fit, Part, path_text};
use crate::shape::{Aabb, Cover, Sphere, round_up};
pub(crate) use convert::{check_count, check_length, check_scale};
pub use shape::ShapeChoice;

/// What to measure. Start from [`MeasureOptions::default`] and set the fields you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeasureOptions {
    /// The first gives [`Collider::sphere`] and the parts' spheres, the rest [`Collider::others`].
    pub methods: Vec<Method>,
    /// The change of axes and units, and the padding.
    pub conversion: Conversion,
    /// Also fit a [`Cover`] of at most this many spheres to the model and to each part. The model
    /// must have been loaded with its faces.
    pub spheres: Option<usize>,
    /// Fit covers with the fewest spheres that overshoot by no more than this, padding included.
    pub within: Option<f64>,
    /// Also fit each [`Joint`](crate::Joint).
    pub joints: bool,
    /// Also record the [`Shape`](crate::Shape) that an engine should get.
    pub shape: Option<ShapeChoice>,
}

impl MeasureOptions {
    /// `None` if no cover is wanted.
    pub(crate) fn most_spheres(&self) -> Option<usize> {
        self.spheres.or(self.within.map(|_| Cover::MOST))
    }
}

impl Default for MeasureOptions {
    fn default() -> Self {
        Self {
            methods: vec![Method::Exact],
            conversion: Conversion::default(),
            spheres: None,
            within: None,
            joints: false,
            shape: None,
        }
    }
}

impl Collider {
    /// Measures `model`, with its parts and clips if it was loaded with them.
    ///
    /// # Errors
    /// If a placed vertex is not finite, a sphere overflows, no method is given, the scale is not
    /// positive, the padding is negative, or a cover is asked of a model without its faces.
    pub fn measure(model: &Model, options: &MeasureOptions) -> Result<Self, Error> {
        measure(model, options).map_err(|cause| Error::new(&model.path, &cause))
    }
}

pub(crate) fn measure(model: &Model, options: &MeasureOptions) -> Result<Collider> {
    let MeasureOptions { methods, conversion, spheres, within, joints, shape } = options;
    let no_method = || ErrorKind::InvalidInput.because("no method was given");
    let (&method, others) = methods.split_first().ok_or_else(no_method)?;
    check_scale(conversion.scale)?;
    check_length(conversion.padding).context("padding")?;
    spheres.map(check_count).transpose()?;
    within.map(check_length).transpose().context("within")?;
    let worlds = model.rest_worlds();

    let rest = model.rest(None, &worlds)?;
    let vertices = conversion.convert(rest.clone())?;
    let points = vertices.positions();
    let aabb = Aabb::fit(points).context("in world space")?;
    let unpadded = Conversion::default().fit(method, points)?;
    let sphere = conversion.pad(unpadded)?;
    let mut warnings = model.warnings.clone();
    warnings.extend(warnings::of_placement(unpadded, aabb, points.len()));

    // D3DX's buffer is unskinned, so it is not what a game with bones draws.
    let is_drawn_elsewhere =
        model.d3dx_rest.is_some() && model.draws.iter().any(|draw| draw.skin.is_some());
    let drawn = is_drawn_elsewhere.then(|| model.pose(&model.draws, &worlds)).transpose()?;
    if let Some(drawn) = &drawn {
        warnings.extend(warnings::of_skin(sphere, conversion.convert(drawn.clone())?.positions()));
    }

    let part = |(index, part): (usize, &model::Part)| -> Result<Part> {
        let vertices = conversion.convert(model.rest(Some(part), &worlds)?)?;
        let points = vertices.positions();
        let (aabb, sphere) = (Aabb::fit(points)?, conversion.fit(method, points)?);
        let name = part.name.as_deref().map(str::to_owned);
        let cover = covers::measure(model, Some(part), &worlds, options)?;
        Ok(Part { index, name, vertices: points.len(), aabb, sphere, cover })
    };
    let parts = model.parts.as_ref().map(|parts| match options.most_spheres() {
        // Collected first, so that the error is the first part's at any thread count.
        Some(_) => parts.par_iter().enumerate().map(part).collect::<Vec<_>>().into_iter().collect(),
        None => parts.iter().enumerate().map(part).collect::<Result<_>>(),
    });
    let clips = model.clips.as_ref().map(|clips| {
        let still = drawn.map_or(Ok(rest.clone()), |drawn| rest.join(&drawn))?;
        measure_clips(model, clips, still, conversion)
    });
    let (clips, envelope) = clips.transpose()?.unzip();
    let mut collider = Collider {
        path: path_text(&model.path),
        from_base: false,
        vertices: points.len(),
        aabb,
        sphere,
        others: others.iter().map(|other| conversion.fit(*other, points)).collect::<Result<_>>()?,
        cover: covers::measure(model, None, &worlds, options)?,
        parts: parts.transpose()?,
        clips,
        envelope,
        joints: joints.then(|| joints::measure(model, &worlds, conversion)).transpose()?,
        shape: None,
        options: *conversion,
        source_hash: None,
        buffers: Vec::new(),
        warnings,
    };
    collider.shape = shape.map(|choice| shape::measure(choice, &collider, points)).transpose()?;
    collider.warnings.extend(covers::warning(&collider, options));
    Ok(collider)
}

/// The sphere of each of the model's `clips`, and the envelope over them and the vertices at `rest`.
fn measure_clips(
    model: &Model,
    clips: &[model::Clip],
    rest: Vertices,
    conversion: &Conversion,
) -> Result<(Vec<Clip>, Fit)> {
    if clips.is_empty() {
        let envelope = conversion.fit(Method::Exact, conversion.convert(rest)?.positions())?;
        return Ok((Vec::new(), envelope));
    }
    let (spheres, envelope) = clips::fit(model, rest.positions())?;
    let grown = |sphere: Sphere, margin: f64| {
        Sphere::new(sphere.center, round_up(f64::from(sphere.radius) + margin))
    };
    let envelope = grown(envelope, clips.iter().map(|clip| clip.margin).fold(0.0, f64::max));
    let clip = |(index, sphere): (usize, Sphere)| {
        let (name, sphere) = (clips[index].name.clone(), grown(sphere, clips[index].margin));
        Ok(Clip { index, name, sphere: conversion.convert_proven(sphere)? })
    };
    let clips = spheres.into_iter().enumerate().map(clip).collect::<Result<_>>()?;
    Ok((clips, conversion.convert_proven(envelope)?))
}
