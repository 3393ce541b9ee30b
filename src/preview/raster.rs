//! Draws triangles, lines and points into a depth buffer with several samples to a pixel.

use glam::{Vec2, Vec3, vec2, vec3};

use crate::surface::Faces;

/// Samples along each side of a pixel.
const SAMPLES: usize = 3;

/// The brightness of lines and points, which have no normal.
const UNLIT: f32 = 0.95;

/// The least length, in samples, of a thin triangle that is drawn as a line.
const SLIVER: f32 = 4.0 * SAMPLES as f32;

pub(super) struct Raster {
    /// In samples.
    side: usize,
    /// Depth, which is greater nearer the eye, and brightness.
    samples: Vec<(f32, f32)>,
}

impl Raster {
    /// A square of `pixels`, on which `place` gives a vertex's x, y and depth, all in pixels.
    pub(super) fn draw(pixels: usize, faces: &Faces, place: impl Fn(u32) -> Vec3) -> Self {
        let side = pixels * SAMPLES;
        let mut raster = Self { side, samples: vec![(f32::NEG_INFINITY, 0.0); side * side] };
        let place = |vertex: u32| place(vertex) * SAMPLES as f32;
        for triangle @ [a, b, c] in &faces.triangles {
            // Strips are joined by triangles that name a vertex twice, and those are not meant to show.
            if a != b && b != c && c != a {
                raster.triangle(triangle.map(place));
            }
        }
        for line in &faces.lines {
            raster.along(line.map(place), |raster, at| raster.dot(at, 0.7 * SAMPLES as f32));
        }
        // The fewer the points, the larger they must be to be seen.
        let radius = (side as f32 / 30.0 / (faces.points.len() as f32).sqrt().sqrt())
            .clamp(1.5, 2.5 * SAMPLES as f32);
        for point in &faces.points {
            raster.dot(place(*point), radius);
        }
        raster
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
                let sample = &mut self.samples[y * self.side + x];
                if let Some(depth) =
                    depth(vec2(x as f32, y as f32) + 0.5).filter(|depth| *depth > sample.0)
                {
                    *sample = (depth, brightness);
                }
            }
        }
    }

    /// Calls `mark` a sample apart, from one end of a line to the other.
    fn along(&mut self, [from, to]: [Vec3; 2], mark: impl Fn(&mut Self, Vec3)) {
        let steps = (from.truncate().distance(to.truncate()) as usize).clamp(1, 2 * self.side);
        (0..=steps).for_each(|step| mark(self, from.lerp(to, step as f32 / steps as f32)));
    }

    fn dot(&mut self, center: Vec3, radius: f32) {
        let middle = center.truncate();
        let brightness = UNLIT + 0.6 * center.z / self.side as f32;
        self.fill(middle - radius, middle + radius, brightness, |at| {
            (at.distance_squared(middle) <= radius * radius).then_some(center.z + radius)
        });
    }

    fn triangle(&mut self, [a, b, c]: [Vec3; 3]) {
        let normal = (b - a).cross(c - a);
        // Both sides are drawn, since files disagree on winding.
        let facing = (normal * normal.z.signum()).normalize_or(Vec3::Z);
        let key = facing.dot(vec3(-0.48, -0.62, 0.62)).max(0.0);
        let fill = facing.dot(vec3(0.8, 0.1, 0.59)).max(0.0);
        let brightness = 0.30 - 0.08 * facing.y + 0.60 * key + 0.16 * fill;
        let [p, q, r] = [a, b, c].map(Vec3::truncate);
        let edges = [(p.distance(q), [a, b]), (q.distance(r), [b, c]), (r.distance(p), [c, a])];
        let longest = edges.into_iter().max_by(|e, f| e.0.total_cmp(&f.0));
        // A wire or a pole can be thinner than the gap between samples, and would show as dashes.
        if let Some((_, edge)) = longest.filter(|(length, _)| *length > SLIVER.max(normal.z.abs()))
        {
            self.along(edge, |raster, at| {
                let middle = at.truncate();
                raster.fill(middle - 1.0, middle + 1.0, brightness, |_| Some(at.z - 1.0));
            });
        }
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
        self.samples[y * self.side + x].0 / SAMPLES as f32
    }

    /// The share of a pixel that is covered, and the brightness of what covers it.
    pub(super) fn pixel(&self, x: usize, y: usize) -> Option<(f32, f32)> {
        let rows = self.samples[y * SAMPLES * self.side..].chunks(self.side).take(SAMPLES);
        let covered = rows
            .flat_map(|row| &row[x * SAMPLES..][..SAMPLES])
            .filter(|sample| sample.0.is_finite());
        let (count, sum) =
            covered.fold((0.0, 0.0), |(count, sum), sample| (count + 1.0, sum + sample.1));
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
