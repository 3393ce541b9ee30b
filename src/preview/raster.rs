//! Draws triangles, lines and points into a depth buffer with several samples to a pixel.

use std::ops::Range;

use anyhow::Result;
use glam::{Vec2, Vec3, vec2, vec3};

use super::scanline::{Occluders, Plane, TILE, Triangle};
use crate::load::limits::check_drawing;
use crate::surface::Faces;

/// Samples along each side of a pixel.
const SAMPLES: usize = 3;

/// The brightness of lines and points, which have no normal.
const UNLIT: f32 = 0.95;

/// The least length, in samples, of a thin triangle that is drawn as a line.
const SLIVER: f32 = 4.0 * SAMPLES as f32;

/// The radius of a line, in samples.
const LINE: f32 = 0.7 * SAMPLES as f32;

/// A triangle whose box has no more samples than this is quicker to test sample by sample.
const SMALL: f32 = 36.0;

/// What a sample costs if it is tested alone, and what a row of a triangle costs before any is filled.
/// The unit is a sample in a span, where several are filled at once.
const LONE_COST: usize = 4;
const ROW_COST: usize = 32;

pub(super) struct Raster {
    /// In samples.
    side: usize,
    /// For each sample. Greater is nearer the eye.
    depths: Vec<f32>,
    brightnesses: Vec<f32>,
}

/// The size of the box around a triangle.
fn extent([a, b, c]: [Vec3; 3]) -> Vec2 {
    (a.max(b).max(c) - a.min(b).min(c)).truncate()
}

/// The long edge of a triangle that is thinner than the gap between samples, as a wire or a pole can
/// be. Filling alone would show it as dashes.
fn sliver_edge([a, b, c]: [Vec3; 3]) -> Option<[Vec3; 2]> {
    let [p, q, r] = [a, b, c].map(Vec3::truncate);
    let edges = [(p.distance(q), [a, b]), (q.distance(r), [b, c]), (r.distance(p), [c, a])];
    let (length, edge) = edges.into_iter().max_by(|e, f| e.0.total_cmp(&f.0))?;
    (length > SLIVER.max((q - p).perp_dot(r - p).abs())).then_some(edge)
}

fn shade([a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    // Both sides are drawn, since files disagree on winding.
    let facing = (normal * normal.z.signum()).normalize_or(Vec3::Z);
    let key = facing.dot(vec3(-0.48, -0.62, 0.62)).max(0.0);
    let fill = facing.dot(vec3(0.8, 0.1, 0.59)).max(0.0);
    0.30 - 0.08 * facing.y + 0.60 * key + 0.16 * fill
}

impl Raster {
    /// A square of `pixels`, on which `place` gives a vertex's x, y and depth, all in pixels.
    /// Fails if that is over the limit on drawing.
    pub(super) fn draw(pixels: usize, faces: &Faces, place: impl Fn(u32) -> Vec3) -> Result<Self> {
        let side = pixels * SAMPLES;
        let (depths, brightnesses) = (vec![f32::NEG_INFINITY; side * side], vec![0.0; side * side]);
        let mut raster = Self { side, depths, brightnesses };
        let place = |vertex: u32| place(vertex) * SAMPLES as f32;
        // Strips are joined by triangles that name a vertex twice, and those are not meant to show.
        let triangles = (faces.triangles.iter().filter(|[a, b, c]| a != b && b != c && c != a))
            .map(|triangle| triangle.map(place))
            .enumerate();
        let lines = faces.lines.iter().map(|line| line.map(place));
        // The fewer the points, the larger they must be to be seen.
        let radius = (side as f32 / 30.0 / (faces.points.len() as f32).sqrt().sqrt())
            .clamp(1.5, 2.5 * SAMPLES as f32);

        // All but the filling of spans is known beforehand, so most of what is refused is refused at once.
        let dot_cost = |radius: f32| LONE_COST * (2.0 * radius).powi(2) as usize;
        let mut work = faces.points.len() * dot_cost(radius)
            + lines.clone().map(|line| raster.steps(line)).sum::<usize>() * dot_cost(LINE);
        let mut may_occlude = false;
        for (_, corners) in triangles.clone() {
            let size = extent(corners);
            if size.length() > SLIVER {
                let steps = sliver_edge(corners).map_or(0, |edge| raster.steps(edge));
                work += side.min(size.y as usize) * ROW_COST + steps * 2 * dot_cost(1.0);
                may_occlude |= size.min_element() >= TILE as f32;
            }
        }
        check_drawing(work, faces.len())?;

        let mut occluders = Occluders::new(side);
        for (number, corners) in triangles.clone().take_while(|_| may_occlude) {
            if extent(corners).min_element() >= TILE as f32
                && let Some(triangle) = Triangle::new(corners, side)
            {
                occluders.add(number, &triangle);
            }
        }
        for (number, corners) in triangles {
            work += raster.triangle(number, corners, &occluders);
            check_drawing(work, faces.len())?;
        }
        for line in lines {
            raster.along(line, |raster, at| raster.dot(at, LINE));
        }
        for point in &faces.points {
            raster.dot(place(*point), radius);
        }
        Ok(raster)
    }

    /// Draws the samples from `low` to `high` to which `depth` gives one.
    fn fill(
        &mut self,
        low: Vec2,
        high: Vec2,
        brightness: f32,
        depth: impl Fn(Vec2) -> Option<f32>,
    ) {
        let span = |low: f32, high: f32| (low + 0.5) as usize..self.side.min((high + 0.5) as usize);
        let columns = span(low.x, high.x);
        for y in span(low.y, high.y) {
            for x in columns.clone() {
                let index = y * self.side + x;
                if let Some(depth) = depth(vec2(x as f32, y as f32) + 0.5)
                    .filter(|depth| *depth > self.depths[index])
                {
                    (self.depths[index], self.brightnesses[index]) = (depth, brightness);
                }
            }
        }
    }

    fn steps(&self, [from, to]: [Vec3; 2]) -> usize {
        (from.truncate().distance(to.truncate()) as usize).clamp(1, 2 * self.side)
    }

    /// Calls `mark` a sample apart, from one end of a line to the other.
    fn along(&mut self, [from, to]: [Vec3; 2], mark: impl Fn(&mut Self, Vec3)) {
        let steps = self.steps([from, to]);
        (0..=steps).for_each(|step| mark(self, from.lerp(to, step as f32 / steps as f32)));
    }

    fn dot(&mut self, center: Vec3, radius: f32) {
        let middle = center.truncate();
        let brightness = UNLIT + 0.6 * center.z / self.side as f32;
        self.fill(middle - radius, middle + radius, brightness, |at| {
            (at.distance_squared(middle) <= radius * radius).then_some(center.z + radius)
        });
    }

    /// Gives the number of samples that were filled by spans.
    fn triangle(&mut self, number: usize, corners: [Vec3; 3], occluders: &Occluders) -> usize {
        let brightness = shade(corners);
        if let Some(edge) = sliver_edge(corners) {
            self.along(edge, |raster, at| {
                let middle = at.truncate();
                raster.fill(middle - 1.0, middle + 1.0, brightness, |_| Some(at.z - 1.0));
            });
        }
        if extent(corners).element_product() <= SMALL {
            self.small_triangle(corners, brightness);
            return 0;
        }
        let Some(triangle) = Triangle::new(corners, self.side) else { return 0 };
        let (mut filled, mut spans) = (0, [const { 0..0 }; TILE]);
        for (band, rows) in triangle.bands() {
            let (mut left, mut right) = (self.side, 0);
            for (span, row) in spans.iter_mut().zip(rows.clone()) {
                *span = triangle.span(row);
                (left, right) = (left.min(span.start), right.max(span.end));
            }
            let is_hidden =
                |column: &usize| occluders.hides(number, &triangle.plane, *column, band);
            let mut columns = left / TILE..right.div_ceil(TILE);
            // Each run of tiles in which it may show.
            while let Some(first) = columns.find(|column| !is_hidden(column)) {
                let end = columns.find(is_hidden).unwrap_or(columns.end);
                for (span, row) in spans.iter().zip(rows.clone()) {
                    let shown = span.start.max(first * TILE)..span.end.min(end * TILE);
                    if !shown.is_empty() {
                        filled += shown.len();
                        self.span(row, shown, &triangle.plane, brightness);
                    }
                }
            }
        }
        filled
    }

    fn span(&mut self, row: usize, columns: Range<usize>, plane: &Plane, brightness: f32) {
        let (first, step) = (plane.depth(columns.start, row) as f32, plane.slope.x as f32);
        let range = row * self.side + columns.start..row * self.side + columns.end;
        let (depths, brightnesses) =
            (&mut self.depths[range.clone()], &mut self.brightnesses[range]);
        for (offset, (old, lit)) in depths.iter_mut().zip(brightnesses).enumerate() {
            let depth = first + step * offset as i32 as f32;
            // Masks, since the compiler does not vectorise a store that depends on a test.
            let mask = u32::from(depth > *old).wrapping_neg();
            *lit = f32::from_bits(brightness.to_bits() & mask | lit.to_bits() & !mask);
            *old = if depth > *old { depth } else { *old };
        }
    }

    fn small_triangle(&mut self, [a, b, c]: [Vec3; 3], brightness: f32) {
        let [p, q, r] = [a, b, c].map(Vec3::truncate);
        self.fill(p.min(q).min(r), p.max(q).max(r), brightness, |at| {
            let weights = vec3(
                (q - at).perp_dot(r - at),
                (r - at).perp_dot(p - at),
                (p - at).perp_dot(q - at),
            );
            let weights = weights / weights.element_sum();
            weights.cmpge(Vec3::ZERO).all().then(|| weights.dot(vec3(a.z, b.z, c.z)))
        });
    }

    /// The depth at a point, in pixels.
    pub(super) fn depth(&self, at: Vec2) -> f32 {
        let [x, y] = (at * SAMPLES as f32).to_array().map(|at| (at as usize).min(self.side - 1));
        self.depths[y * self.side + x] / SAMPLES as f32
    }

    /// The share of a pixel that is covered, and the brightness of what covers it.
    pub(super) fn pixel(&self, x: usize, y: usize) -> Option<(f32, f32)> {
        let (mut count, mut sum) = (0.0, 0.0);
        for start in (0..SAMPLES).map(|row| (y * SAMPLES + row) * self.side + x * SAMPLES) {
            for index in (start..start + SAMPLES).filter(|index| self.depths[*index].is_finite()) {
                (count, sum) = (count + 1.0, sum + self.brightnesses[index]);
            }
        }
        (count > 0.0).then(|| {
            (
                count / (SAMPLES * SAMPLES) as f32,
                sum / count * self.openness(vec2(x as f32, y as f32) + 0.5),
            )
        })
    }

    /// Under 1 in creases and behind nearer parts, which flat shading alone does not set apart.
    fn openness(&self, at: Vec2) -> f32 {
        let here = self.depth(at);
        let unit = (self.side / SAMPLES) as f32 / 400.0;
        let mut shadow = 0.0;
        for distance in [1.0, 2.0, 3.5, 5.5].map(|distance| distance * unit) {
            for direction in [Vec2::X, Vec2::Y, vec2(0.7, 0.7), vec2(0.7, -0.7)] {
                // Opposite neighbours cancel on a plane, however steep.
                let around =
                    self.depth(at + direction * distance) + self.depth(at - direction * distance);
                let hollow = (around / 2.0 - here) / distance;
                shadow += if hollow.is_finite() { (hollow - 0.4).clamp(0.0, 1.0) } else { 0.0 };
            }
        }
        1.0 - 0.4 * shadow / 16.0
    }
}
