//! A depth buffer with several samples to a pixel, and the pixels that they come to.

use std::ops::Range;

use glam::{Vec2, Vec4, vec2};

/// Samples along each side of a pixel.
#[derive(Clone, Copy)]
pub(super) enum Grid {
    /// For a picture that is mostly seen shrunk.
    Coarse = 2,
    Fine = 3,
}

/// A brightness of 1, in the low byte of a sample.
const FULL: f32 = 200.0;

/// From here to twice as much, the 23 low bits of an `f32` count in ones.
const WHOLE: f32 = (1 << 23) as f32;

/// The steps of depth on either side of the middle of the scene.
const HALF: i32 = 1 << 22;

/// A brightness, as a sample holds it.
#[derive(Clone, Copy)]
pub(super) struct Shade(i32);

impl From<f32> for Shade {
    fn from(brightness: f32) -> Self {
        Self(((brightness * FULL + 0.5) as u8).into())
    }
}

pub(super) struct Samples {
    pub(super) side: usize,
    grid: Grid,
    /// The depth above the brightness, so that the greater of two is the nearer. 0 where nothing is.
    samples: Vec<i32>,
    /// The steps of depth in the width of a sample.
    steps: f32,
    /// For each row, the columns that may have been drawn.
    drawn: Vec<Range<usize>>,
}

#[inline(always)]
fn pack(steps: f32, shade: Shade) -> i32 {
    let whole = (steps + 1.5 * WHOLE).clamp(WHOLE + 1.0, 2.0 * WHOLE - 1.0);
    (whole.to_bits() << 8) as i32 | shade.0
}

impl Samples {
    pub(super) fn new(pixels: usize, grid: Grid) -> Self {
        let side = pixels * grid as usize;
        let drawn = vec![Range { start: side, end: 0 }; side];
        Self {
            side,
            grid,
            samples: vec![0; side * side],
            steps: HALF as f32 / (2 * side) as f32,
            drawn,
        }
    }

    #[inline(always)]
    fn row(&mut self, y: usize, columns: Range<usize>) -> &mut [i32] {
        let drawn = &mut self.drawn[y];
        *drawn = drawn.start.min(columns.start)..drawn.end.max(columns.end);
        &mut self.samples[y * self.side..][columns]
    }

    /// Draws the samples from `low` to `high` to which `depth` gives one.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        [low, high]: [Vec2; 2],
        shade: impl FnOnce() -> Shade,
        depth: impl Fn(Vec2) -> Option<f32>,
    ) {
        let index = |at: f32| {
            ((at.clamp(0.0, self.side as i32 as f32) + WHOLE).to_bits() & 0xffff) as usize
        };
        let (columns, rows) = (index(low.x)..index(high.x), index(low.y)..index(high.y));
        if columns.is_empty() | rows.is_empty() {
            return;
        }
        let (shade, steps) = (shade(), self.steps);
        for y in rows {
            for (sample, x) in self.row(y, columns.clone()).iter_mut().zip(columns.start as i32..) {
                let depth = depth(vec2(x as f32, y as i32 as f32) + 0.5);
                *sample = depth.map_or(0, |depth| pack(depth * steps, shade)).max(*sample);
            }
        }
    }

    /// Draws some of a row, from a `depth` that changes by `slope` for each sample.
    pub(super) fn span(
        &mut self,
        y: usize,
        columns: Range<usize>,
        [depth, slope]: [f32; 2],
        shade: Shade,
    ) {
        let (first, step) = (depth * self.steps, slope * self.steps);
        for (offset, sample) in self.row(y, columns).iter_mut().enumerate() {
            *sample = pack(first + step * offset as i32 as f32, shade).max(*sample);
        }
    }

    /// The depth at a point, in pixels.
    pub(super) fn depth(&self, at: Vec2) -> f32 {
        let grid = f32::from(self.grid as u8);
        let [x, y] = (at * grid).to_array().map(|at| (at as usize).min(self.side - 1));
        match self.samples[y * self.side + x] {
            0 => f32::NEG_INFINITY,
            sample => ((sample >> 8) - HALF) as f32 / self.steps / grid,
        }
    }

    /// Calls `pixel` for each that is covered, with its x, y, share covered and brightness.
    pub(super) fn resolve(&self, pixel: impl FnMut(usize, usize, f32, f32)) {
        match self.grid {
            Grid::Coarse => self.resolve_by::<2>(pixel),
            Grid::Fine => self.resolve_by::<3>(pixel),
        }
    }

    fn resolve_by<const SAMPLES: usize>(&self, mut pixel: impl FnMut(usize, usize, f32, f32)) {
        let probes = self.probes();
        let reach =
            probes.iter().flat_map(|probe| probe.offsets).map(isize::abs).max().unwrap_or(0);
        for (y, drawn) in self.drawn.chunks(SAMPLES).enumerate() {
            let drawn =
                drawn.iter().fold(drawn[0].clone(), |a, b| a.start.min(b.start)..a.end.max(b.end));
            let rows: [&[[i32; SAMPLES]]; SAMPLES] = std::array::from_fn(|row| {
                self.samples[(y * SAMPLES + row) * self.side..][..self.side].as_chunks().0
            });
            for x in drawn.start / SAMPLES..drawn.end.div_ceil(SAMPLES) {
                let (mut count, mut sum) = (0, 0);
                for sample in rows.iter().flat_map(|row| row[x]) {
                    (count, sum) = (count + i32::from(sample != 0), sum + (sample & 0xff));
                }
                if count > 0 {
                    let count = count as f32;
                    let middle = (y * self.side + x) * SAMPLES + (self.side + 1) * (SAMPLES / 2);
                    let openness = self.openness(middle, &probes, reach as usize);
                    let coverage = count / (SAMPLES * SAMPLES) as f32;
                    pixel(x, y, coverage, sum as f32 / (count * FULL) * openness);
                }
            }
        }
    }

    fn probes(&self) -> [Probe; 4] {
        [1.0, 2.0, 3.5, 5.5].map(|distance| {
            let distance = distance * self.side as f32 / 400.0;
            let offsets = [Vec2::X, Vec2::Y, vec2(0.7, 0.7), vec2(0.7, -0.7)].map(|direction| {
                let to = (direction * distance + 0.5).floor().as_ivec2();
                to.y as isize * self.side as isize + to.x as isize
            });
            Probe { offsets, scale: 0.5 / (distance * self.steps) }
        })
    }

    /// Under 1 in creases and behind nearer parts, which flat shading alone does not set apart.
    #[inline(always)]
    fn openness(&self, middle: usize, probes: &[Probe; 4], reach: usize) -> f32 {
        // A model keeps clear of the edges, so an offset that wraps to another row finds nothing.
        let Some(near) = self.samples.get(middle.wrapping_sub(reach)..=middle + reach) else {
            return 1.0;
        };
        let at = |offset: isize| near[reach.wrapping_add_signed(offset)] >> 8;
        let (here, mut shadow) = (at(0), Vec4::ZERO);
        if here == 0 {
            return 1.0;
        }
        for Probe { offsets: [a, b, c, d], scale } in *probes {
            // Opposite neighbours cancel on a plane, however steep. An empty one is far behind.
            let rise = |offset: isize| (at(offset) + at(-offset) - 2 * here) as f32;
            let hollow = Vec4::new(rise(a), rise(b), rise(c), rise(d)) * scale;
            shadow += (hollow - 0.4).clamp(Vec4::ZERO, Vec4::ONE);
        }
        // In a fixed order, for the same bits on every CPU.
        1.0 - 0.4 * (shadow.x + shadow.y + shadow.z + shadow.w) / 16.0
    }
}

/// Four pairs of opposite neighbours, at one distance.
#[derive(Clone, Copy)]
struct Probe {
    offsets: [isize; 4],
    /// From the sum of a pair's steps above the middle to a slope.
    scale: f32,
}
