//! The one place that converts a region of a model, fits shapes to it and pads them.

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use super::MeasureOptions;
use crate::fit::Method;
use crate::model::{Region, Vertices, half_step};
use crate::positions::Positions;
use crate::record::{Conversion, Fit};
use crate::shape::{Aabb, Capsule, Cover, OrientedBox, Piece, Sphere, round_up};
use crate::solid::convex::Convex;
use crate::solid::overshoot::overshoot;
use crate::solid::tree::Tree;

/// Rounding by less than this fraction of a region's size is within what the fits promise anyway.
const NEGLIGIBLE: f64 = 1e-6;

pub(super) struct Fitter<'a> {
    region: &'a Region<'a>,
    options: &'a MeasureOptions,
    /// As they are in the model.
    pub(super) original: Vertices,
    converted: Vertices,
    pub(super) aabb: Aabb,
    /// The user's padding, and more if `f32` is too coarse for the region's coordinates.
    padding: f64,
}

impl<'a> Fitter<'a> {
    pub(super) fn new(region: &'a Region<'a>, options: &'a MeasureOptions) -> Result<Self> {
        let Conversion { scale, padding, .. } = options.conversion;
        let original = region.vertices()?;
        let converted = options.conversion.convert(original.clone())?;
        let aabb = Aabb::fit(converted.positions()).context("in world space")?;

        // Axes only swap and flip, so the length of a step depends on the scale alone.
        let unscaled = |corner: Vec3| (corner.as_dvec3() / scale).as_vec3();
        let in_file = region.rounding(Aabb::new(unscaled(aabb.min), unscaled(aabb.max)));
        let margin = in_file * scale + if scale == 1.0 { 0.0 } else { half_step(aabb).length() };
        let size = aabb.max.as_dvec3().distance(aabb.min.as_dvec3()) / 2.0;
        // A single point has no size to compare with, so only a step that can be seen counts.
        let is_coarse = margin > if size > 0.0 { size * NEGLIGIBLE } else { 1e-3 };
        let padding = padding + if is_coarse { margin } else { 0.0 };
        Ok(Self { region, options, original, converted, aabb, padding })
    }

    pub(super) fn points(&self) -> Positions<'_> {
        self.converted.positions()
    }

    /// How many vertices `method` measures.
    pub(super) fn count(&self, method: Method) -> usize {
        let buffer = self.region.unskinned().filter(|_| method == Method::D3dx);
        buffer.map_or(self.converted.len(), |buffer| buffer.len())
    }

    pub(super) fn sphere(&self, method: Method) -> Result<Fit> {
        self.pad_fit(method, self.unpadded(method)?)
    }

    /// Only `d3dx` measures D3DX's unskinned buffer.
    pub(super) fn unpadded(&self, method: Method) -> Result<Sphere> {
        let buffer = self.region.unskinned().filter(|_| method == Method::D3dx);
        let buffer = buffer.map(|buffer| self.options.conversion.convert(buffer)).transpose()?;
        let points = buffer.as_ref().map_or(self.points(), Vertices::positions);
        method.fit(points).with_context(|| format!("method {method}"))
    }

    /// `d3dx` keeps D3DX's very numbers, so it gets the user's padding and no more.
    pub(super) fn pad_fit(&self, method: Method, Sphere { center, radius }: Sphere) -> Result<Fit> {
        let padding =
            if method == Method::D3dx { self.options.conversion.padding } else { self.padding };
        Ok(Fit { method, center, radius: pad(radius, padding)? })
    }

    /// `None` unless the options ask for one.
    pub(super) fn cover(&self) -> Result<Option<Cover>> {
        let Some(most) = self.options.most_spheres() else { return Ok(None) };
        let surface = self.options.conversion.convert_surface(self.region.surface()?);
        let mut cover = match self.options.within {
            Some(length) => Cover::fit_within(&surface, most, (length - self.padding) as f32)?,
            None => Cover::fit(&surface, most)?,
        };
        for sphere in &mut cover.spheres {
            sphere.radius = pad(sphere.radius, self.padding)?;
        }
        cover.overshoot = ((f64::from(cover.overshoot) + self.padding) as f32).min(f32::MAX);
        Ok(Some(cover))
    }

    pub(super) fn aligned_box(&self) -> Result<Piece> {
        self.pad_piece(&Piece::Box(OrientedBox::from(self.aabb)))
    }

    pub(super) fn capsule(&self) -> Result<Piece> {
        self.pad_piece(&Piece::Capsule(Capsule::fit(self.points())?))
    }

    fn pad_piece(&self, piece: &Piece) -> Result<Piece> {
        let padded = piece.padded(self.padding);
        ensure!(padded.is_valid(), "the {} overflows f32", piece.name());
        Ok(padded)
    }

    /// How far the outside of `pieces` stands from the region at most.
    pub(super) fn overshoot(&self, pieces: &[Piece]) -> Result<f32> {
        let surface = self.options.conversion.convert_surface(self.region.known_surface()?);
        let Sphere { center, radius } = Method::Exact.fit(self.points())?;
        // The pieces around a single point give the only unit of length that there is.
        let reach = |piece: &Piece| {
            let (points, radius) = piece.core();
            points.iter().map(|point| point.distance(center.as_dvec3())).fold(0.0, f64::max)
                + radius
        };
        let length = if radius == 0.0 {
            pieces.iter().map(reach).fold(0.0, f64::max)
        } else {
            let tree = Tree::new(&surface, Sphere::new(center, radius));
            let pieces: Vec<Convex> = pieces.iter().map(|piece| tree.convex(piece)).collect();
            overshoot(&tree, &pieces) * f64::from(radius)
        };
        Ok((length as f32).min(f32::MAX))
    }
}

fn pad(radius: f32, padding: f64) -> Result<f32> {
    let radius = round_up(f64::from(radius) + padding);
    ensure!(radius.is_finite(), "the padded radius overflows f32");
    Ok(radius)
}
