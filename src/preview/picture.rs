//! One model inside its translucent sphere. The view is parallel, so every sphere is a true circle.

use anyhow::Result;
use glam::{DMat3, DVec3, Vec2, Vec3, dvec3};

use super::bubbles::{self, Bubble};
use super::canvas::{BACKGROUND, Canvas, colour};
use super::glass::{GLASS, Glass};
use super::page::THUMBNAIL;
use super::samples::Grid;
use super::subject::Subject;
use super::tags::{self, Outline};
use super::{guides, raster};
use crate::shape::Sphere;

/// Spheres beyond this many are left out, since nobody could tell them apart.
pub(super) const MOST_SPHERES: usize = 48;

/// The share of a picture's side that its spheres span.
pub(super) const FILL: f64 = 0.93;

pub(super) const MARK: Vec3 = colour(0xff4d5e);
pub(super) const COVER: Vec3 = colour(0x5fe0c0);
pub(super) const SHAPE: Vec3 = colour(0xffd54a);
const CLAY: Vec3 = colour(0xf2d9b8);

/// The colour of a model's sphere `number`.
pub(super) fn ink(number: usize) -> Vec3 {
    const OTHERS: [u32; 7] = [0xffb347, 0x6fdc8c, 0xd99bff, 0x4fd8d8, 0xf5e663, 0xff9ec4, 0x9aa8ff];
    number.checked_sub(1).map_or(GLASS, |other| colour(OTHERS[other % OTHERS.len()]))
}

/// From the world to pixels, with depth in the same unit.
struct Camera {
    target: DVec3,
    /// Right, down, and towards the eye.
    axes: [DVec3; 3],
    scale: f64,
    middle: Vec2,
}

impl Camera {
    /// Looks from the front right and a little above, with all of `spheres` in view.
    fn new(spheres: &[Sphere], pixels: usize, is_left_handed: bool) -> Self {
        let eye = dvec3(0.62, 0.42, 1.0).normalize();
        let right = DVec3::Y.cross(eye).normalize();
        let mirror = dvec3(1.0, 1.0, if is_left_handed { -1.0 } else { 1.0 });
        let axes = [right, right.cross(eye), eye].map(|axis| axis * mirror);
        // The box around the spheres, as the eye sees it.
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for sphere in spheres {
            let center = DVec3::from(axes.map(|axis| axis.dot(sphere.center.as_dvec3())));
            low = low.min(center - f64::from(sphere.radius));
            high = high.max(center + f64::from(sphere.radius));
        }
        let size = (high - low).truncate().max_element();
        Self {
            target: DMat3::from_cols(axes[0], axes[1], axes[2]) * low.midpoint(high),
            axes,
            scale: FILL * pixels as f64 / if size > 0.0 { size } else { 2.0 },
            middle: Vec2::splat(pixels as f32 / 2.0),
        }
    }

    #[inline(always)]
    fn place(&self, point: Vec3) -> Vec3 {
        let offset = (point.as_dvec3() - self.target) * self.scale;
        let [x, y, z] = &self.axes;
        dvec3(x.dot(offset), y.dot(offset), z.dot(offset)).as_vec3() + self.middle.extend(0.0)
    }

    fn circle(&self, sphere: Sphere) -> (Vec2, f32) {
        (self.place(sphere.center).truncate(), (f64::from(sphere.radius) * self.scale) as f32)
    }
}

/// A square of `pixels`. With `tagged`, outlines carry their names if there are several.
pub(super) fn draw(subject: &Subject, pixels: usize, tagged: bool) -> Result<Canvas> {
    let mut labelled = subject.spheres();
    labelled.truncate(MOST_SPHERES);
    let spheres: Vec<Sphere> = labelled.iter().map(|sphere| sphere.fit.into()).collect();
    let cover = subject.cover();
    let (segments, thickness) = subject.skeleton();
    let mut in_view: Vec<Sphere> =
        spheres.iter().copied().chain(cover.iter().map(|(_, sphere)| *sphere)).collect();
    in_view.extend(segments.as_flattened().iter().map(|end| Sphere::new(*end, thickness)));
    let camera = Camera::new(&in_view, pixels, subject.is_left_handed);
    let points = subject.vertices.positions();
    let placed = points.iter().map(|point| camera.place(point));
    let grid = if pixels > THUMBNAIL { Grid::Fine } else { Grid::Coarse };
    let raster = raster::draw(pixels, grid, &subject.faces, placed)?;
    let (center, radius) = camera.circle(spheres[0]);
    let weight = (pixels as f32 / 420.0).max(1.0);

    let mut canvas = Canvas::new(pixels, pixels);
    // With a cover, the one sphere is only an outline to compare it with.
    let glass = cover.is_empty().then_some(Glass { center, radius });
    glass.inspect(|glass| glass.draw_empty(&mut canvas));
    raster.resolve(|x, y, coverage, brightness| {
        let clay = CLAY * brightness;
        canvas.blend(x, y, glass.map_or(clay, |glass| glass.over(clay, x, y)), coverage);
    });

    if !cover.is_empty() {
        let bubble = |(number, sphere): &(usize, Sphere)| Bubble {
            center: camera.place(sphere.center),
            radius: camera.circle(*sphere).1,
            ink: if *number == 0 { COVER } else { ink(number + subject.collider.others.len()) },
        };
        bubbles::draw(&mut canvas, &cover.iter().map(bubble).collect::<Vec<_>>(), &raster);
    }
    for (number, sphere) in spheres.iter().enumerate().rev() {
        let (center, radius) = camera.circle(*sphere);
        canvas.ring(center, radius, weight, ink(number));
    }
    for segment in segments {
        let radius = camera.circle(Sphere::new(segment[0], thickness)).1;
        canvas.outline(
            segment.map(|end| camera.place(end).truncate()),
            radius,
            1.3 * weight,
            SHAPE,
        );
    }
    guides::origin(&mut canvas, camera.place(Vec3::ZERO).truncate(), weight);
    guides::scale_bar(&mut canvas, camera.scale, weight);
    if tagged && spheres.len() > 1 {
        let outline = |(number, sphere): (usize, &Sphere)| {
            let (center, radius) = camera.circle(*sphere);
            Outline { center, radius, tag: &labelled[number].tag, ink: ink(number) }
        };
        let is_covered = |at: Vec2| raster.depth(at).is_finite();
        tags::draw(&mut canvas, spheres.iter().enumerate().map(outline), is_covered);
    }
    let marks = deciding_vertices(subject);
    let size = weight * if marks.len() > 24 { 1.2 } else { 3.0 };
    for mark in marks.into_iter().map(|mark| camera.place(mark)) {
        canvas.disc(mark.truncate(), size + 1.2, BACKGROUND);
        if raster.depth(mark.truncate()) > mark.z + 6.0 * weight {
            canvas.ring(mark.truncate(), size - 0.7, 1.4, MARK);
        } else {
            canvas.disc(mark.truncate(), size, MARK);
        }
    }
    Ok(canvas)
}

/// The vertices farthest from the collider's centre, thinned out if the model is itself round.
fn deciding_vertices(subject: &Subject) -> Vec<Vec3> {
    const MOST: usize = 150;
    let (points, center) =
        (subject.vertices.positions(), subject.collider.sphere.center.as_dvec3());
    let squared = |point: Vec3| point.as_dvec3().distance_squared(center);
    let reach = points.iter().map(squared).fold(0.0, f64::max).sqrt();
    let least = (reach * (1.0 - 5e-6) - 2e-7 * center.length()).max(0.0);
    let mut marks: Vec<Vec3> = points.iter().filter(|it| squared(*it) >= least * least).collect();
    marks.sort_unstable_by_key(|mark| mark.to_array().map(f32::to_bits));
    marks.dedup();
    marks.iter().copied().step_by(marks.len().div_ceil(MOST)).collect()
}
