//! Draws triangles, lines and points into a depth buffer.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec3A, vec3};

use super::samples::{Grid, Samples, Shade};
use super::scanline::{Occluders, TILE, Triangle};
use crate::load::limits::check_drawing;
use crate::surface::Faces;

/// The brightness of lines and points, which have no normal.
const UNLIT: f32 = 0.95;

/// The least length, in pixels, of a thin triangle that is drawn as a line.
const SLIVER: f32 = 4.0;

/// The radius of a line, in pixels.
const LINE: f32 = 0.7;

/// A triangle whose box has no more samples than this is quicker to test sample by sample.
const SMALL: f32 = 36.0;

/// What a sample costs if it is tested alone, and what a row of a triangle costs before any is filled.
/// The unit is a sample in a span, where several are filled at once.
const LONE_COST: usize = 4;
const ROW_COST: usize = 32;

struct Raster {
    /// [`SLIVER`] in samples.
    sliver: f32,
    samples: Samples,
}

/// The size of the box around a triangle.
#[inline(always)]
fn extent([a, b, c]: [Vec3A; 3]) -> Vec2 {
    (a.max(b).max(c) - a.min(b).min(c)).truncate()
}

/// The long edge of a triangle that is thinner than the gap between samples, as a wire or a pole can
/// be. Filling alone would show it as dashes.
fn sliver_edge([a, b, c]: [Vec3; 3], least: f32) -> Option<[Vec3; 2]> {
    let [p, q, r] = [a, b, c].map(Vec3::truncate);
    let (mut squared, mut edge) = (p.distance_squared(q), [a, b]);
    for other in [(q.distance_squared(r), [b, c]), (r.distance_squared(p), [c, a])] {
        if other.0 >= squared {
            (squared, edge) = other;
        }
    }
    (squared > least.max((q - p).perp_dot(r - p).abs()).powi(2)).then_some(edge)
}

fn shade([a, b, c]: [Vec3; 3]) -> Shade {
    let normal = (b - a).cross(c - a);
    // Both sides are drawn, since files disagree on winding.
    let facing = (normal * normal.z.signum()).normalize_or(Vec3::Z);
    let key = facing.dot(vec3(-0.48, -0.62, 0.62)).max(0.0);
    let fill = facing.dot(vec3(0.8, 0.1, 0.59)).max(0.0);
    (0.30 - 0.08 * facing.y + 0.60 * key + 0.16 * fill).into()
}

/// A square of `pixels`, on which each vertex is `placed` at an x, y and depth, all in pixels.
/// Fails if that is over the limit on drawing.
pub(super) fn draw(
    pixels: usize,
    grid: Grid,
    faces: &Faces,
    placed: impl Iterator<Item = Vec3>,
) -> Result<Samples> {
    let (side, scale) = (pixels * grid as usize, f32::from(grid as u8));
    let (sliver, line_radius) = (SLIVER * scale, LINE * scale);
    let mut raster = Raster { sliver, samples: Samples::new(pixels, grid) };
    let placed: Vec<Vec3A> = placed.map(|vertex| Vec3A::from(vertex) * scale).collect();
    let place = |vertex: u32| Vec3::from(placed[vertex as usize]);
    // Strips are joined by triangles that name a vertex twice, and those are not meant to show.
    let triangles = faces.triangles.iter().filter(|[a, b, c]| a != b && b != c && c != a);
    let corners =
        |&[a, b, c]: &[u32; 3]| [placed[a as usize], placed[b as usize], placed[c as usize]];
    let lines = faces.lines.iter().map(|line| line.map(place));
    // The fewer the points, the larger they must be to be seen.
    let radius =
        (side as f32 / 30.0 / (faces.points.len() as f32).sqrt().sqrt()).clamp(1.5, 2.5 * scale);

    // All but the filling of spans is known beforehand, so most of what is refused is refused at once.
    let dot_cost = |radius: f32| LONE_COST * (2.0 * radius).powi(2) as usize;
    let mut work = faces.points.len() * dot_cost(radius)
        + lines.clone().map(|line| raster.steps(line)).sum::<usize>() * dot_cost(line_radius);
    let mut large = Vec::new();
    for triangle in triangles {
        let corners = corners(triangle);
        let size = extent(corners);
        if size.length_squared() > sliver * sliver {
            let steps =
                sliver_edge(corners.map(Vec3::from), sliver).map_or(0, |edge| raster.steps(edge));
            work += side.min(size.y as usize) * ROW_COST + steps * 2 * dot_cost(1.0);
        } else if size.element_product() <= SMALL {
            raster.small_triangle(corners);
            continue;
        }
        large.push(triangle);
    }
    check_drawing(work, faces.len())?;

    let large = large.iter().map(|triangle| corners(triangle)).enumerate();
    let mut occluders = Occluders::new(side);
    for (number, corners) in large.clone() {
        if extent(corners).min_element() >= TILE as f32
            && let Some(triangle) = Triangle::new(corners.map(Vec3::from), side)
        {
            occluders.add(number, &triangle);
        }
    }
    for (number, corners) in large {
        work += raster.triangle(number, corners, &occluders);
        check_drawing(work, faces.len())?;
    }
    for line in lines {
        raster.along(line, |raster, at| raster.dot(at, line_radius));
    }
    for point in &faces.points {
        raster.dot(place(*point), radius);
    }
    Ok(raster.samples)
}

impl Raster {
    fn steps(&self, [from, to]: [Vec3; 2]) -> usize {
        (from.truncate().distance(to.truncate()) as usize).clamp(1, 2 * self.samples.side)
    }

    /// Calls `mark` a sample apart, from one end of a line to the other.
    fn along(&mut self, [from, to]: [Vec3; 2], mark: impl Fn(&mut Self, Vec3)) {
        let steps = self.steps([from, to]);
        (0..=steps).for_each(|step| mark(self, from.lerp(to, step as f32 / steps as f32)));
    }

    fn dot(&mut self, center: Vec3, radius: f32) {
        let middle = center.truncate();
        let brightness = UNLIT + 0.6 * center.z / self.samples.side as f32;
        self.samples.fill(
            [middle - radius, middle + radius],
            || brightness.into(),
            |at| (at.distance_squared(middle) <= radius * radius).then_some(center.z + radius),
        );
    }

    /// Gives the number of samples that were filled by spans.
    fn triangle(&mut self, number: usize, wide: [Vec3A; 3], occluders: &Occluders) -> usize {
        let corners = wide.map(Vec3::from);
        let shade = shade(corners);
        if let Some(edge) = sliver_edge(corners, self.sliver) {
            self.along(edge, |raster, at| {
                let middle = at.truncate();
                raster.samples.fill([middle - 1.0, middle + 1.0], || shade, |_| Some(at.z - 1.0));
            });
        }
        if extent(wide).element_product() <= SMALL {
            self.small_triangle(wide);
            return 0;
        }
        let Some(triangle) = Triangle::new(corners, self.samples.side) else { return 0 };
        let (mut filled, mut spans) = (0, [const { 0..0 }; TILE]);
        for (band, rows) in triangle.bands() {
            let (mut left, mut right) = (self.samples.side, 0);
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
                        let plane = &triangle.plane;
                        let depth = [plane.depth(shown.start, row), plane.slope.x];
                        self.samples.span(row, shown, depth.map(|it| it as f32), shade);
                    }
                }
            }
        }
        filled
    }

    #[inline(always)]
    fn small_triangle(&mut self, [a, b, c]: [Vec3A; 3]) {
        let bounds = [a.min(b).min(c).truncate(), a.max(b).max(c).truncate()];
        let (p, q, r) = (a.truncate(), b.truncate(), c.truncate());
        let scale = 1.0 / (q - p).perp_dot(r - p);
        let depth = |at: Vec2| {
            let (p, q, r) = (p - at, q - at, r - at);
            let weights = Vec3A::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) * scale;
            let depth = a.z + weights.y * (b.z - a.z) + weights.z * (c.z - a.z);
            (weights.cmpge(Vec3A::ZERO).all() & scale.is_finite()).then_some(depth)
        };
        self.samples.fill(bounds, || shade([a.into(), b.into(), c.into()]), depth);
    }
}
