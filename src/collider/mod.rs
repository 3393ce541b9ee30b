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
use crate::positions::Positions;
use crate::record::{Clip, Collider, Conversion, Fit, Part, WarningKind, path_text};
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
    let mut warnings = model.warnings.clone();
    warnings.extend(warnings::of_placement(unpadded, aabb, points.len()));
    let given = conversion;
    let conversion = &given.with_margin(model, None, &worlds, aabb);
    let options = &MeasureOptions { conversion: *conversion, ..options.clone() };

    // Only `d3dx` measures D3DX's unskinned buffer, and it keeps D3DX's very numbers.
    let fit = |method: Method,
               part: Option<&model::Part>,
               points: Positions<'_>,
               conversion: &Conversion| match model.unskinned(part) {
        _ if method != Method::D3dx => conversion.fit(method, points),
        Some(buffer) => given.fit(method, given.convert(buffer)?.positions()),
        None => given.fit(method, points),
    };
    let count = |part: Option<&model::Part>, points: Positions<'_>| {
        let buffer = model.unskinned(part).filter(|_| method == Method::D3dx);
        buffer.map_or(points.len(), |buffer| buffer.len())
    };
    let sphere = match method {
        Method::D3dx => fit(method, None, points, conversion)?,
        _ => conversion.pad(unpadded)?,
    };
    let is_drawn_elsewhere = model.rests_as_d3dx && model.draws.iter().any(|it| it.skin.is_some());
    let drawn = is_drawn_elsewhere.then(|| model.pose(&model.draws, &worlds)).transpose()?;
    if let Some(drawn) = &drawn {
        warnings.extend(warnings::of_skin(sphere, conversion.convert(drawn.clone())?.positions()));
    } else if method == Method::D3dx && model.unskinned(None).is_some() {
        warnings.extend(warnings::of_skin(sphere, points));
    }

    let part = |(index, part): (usize, &model::Part)| -> Result<Part> {
        let vertices = conversion.convert(model.rest(Some(part), &worlds)?)?;
        let points = vertices.positions();
        let aabb = Aabb::fit(points)?;
        let conversion = given.with_margin(model, Some(part), &worlds, aabb);
        let options = &MeasureOptions { conversion, ..options.clone() };
        let sphere = fit(method, Some(part), points, &conversion)?;
        let name = part.name.as_deref().map(str::to_owned);
        let cover = covers::measure(model, Some(part), &worlds, options)?;
        Ok(Part { index, name, vertices: count(Some(part), points), aabb, sphere, cover })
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
        vertices: count(None, points),
        aabb,
        sphere,
        others: others
            .iter()
            .map(|other| fit(*other, None, points, conversion))
            .collect::<Result<_>>()?,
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
    collider.options = *given;
    let is_envelope = match shape {
        Some(shape) => *shape == ShapeChoice::Envelope,
        None => collider.cover.is_none() && collider.envelope.is_some(),
    };
    if model.is_animated && !is_envelope {
        let message = "the model is animated, and its collider holds the rest pose only";
        collider.warnings.push(WarningKind::RestPose.because(message));
    }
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
