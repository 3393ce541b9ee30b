//! A signed distance field on a grid, with the nearest surface point for each cell. Errors in it can
//! make a cover looser, but never make it miss anything.

use std::sync::OnceLock;

use glam::{DVec3, UVec3, Vec3, Vec4};

use super::cavities;
use crate::random::Random;
use crate::simd::lookup::Table;
use crate::solid::grid::Grid;
use crate::solid::tree::Tree;

/// The cells between the model and the edge of the grid.
const MARGIN: f32 = 1.5;

/// The most points that are sampled from large faces.
const MAX_SAMPLES: f32 = 2e6;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) nearest: Vec3,
    /// From the cell's centre, and negative inside. While the grid is built, it is squared.
    pub(super) distance: f32,
}

pub(super) struct Field {
    /// The centre of the first cell.
    first: Vec3,
    /// The side of a cell.
    pub(super) step: f32,
    pub(super) size: UVec3,
    pub(super) cells: Vec<Cell>,
    /// The same for the vector kernels, once the signs are known.
    rows: Vec<Vec4>,
    /// Whether each cell's centre can be reached from outside without meeting a triangle.
    is_reached: OnceLock<Vec<bool>>,
    /// One surface point from each cell that the surface passes through.
    pub(super) surface_samples: Vec<Vec3>,
    /// The centres of the cells that are well inside.
    pub(super) deep_samples: Vec<Vec3>,
    /// The inside cells on the medial axis, where the depth has a ridge, each with its depth.
    pub(super) ridges: Vec<Vec4>,
}

impl Field {
    /// The field for a cover of up to `count` spheres.
    pub(super) fn new(tree: &Tree<'_>, count: usize) -> Self {
        let [low, high] = tree.bounds(tree.root());
        let size_at = |step: f32| ((high - low) / step + 2.0 * MARGIN + 2.0).as_uvec3();
        let wanted = 12_000 + 650 * count as u32;
        let mut step = 0.004;
        while size_at(step).element_product() > wanted {
            step *= 1.02;
        }
        let size = size_at(step);
        // A little off centre, so that few cells lie in the planes of a symmetric model.
        let middle = low.midpoint(high) + Vec3::new(0.113, 0.157, 0.191) * step;
        let first = middle - (size - 1).as_vec3() * step / 2.0;
        let empty = Cell { nearest: Vec3::splat(1e9), distance: f32::INFINITY };
        let cells = vec![empty; size.element_product() as usize];
        let (rows, is_reached, surface_samples, deep_samples, ridges) = Default::default();
        let mut field = Self {
            first,
            step,
            size,
            cells,
            rows,
            is_reached,
            surface_samples,
            deep_samples,
            ridges,
        };
        let is_thinned = field.add_faces(tree);
        field.surface_samples = field
            .cells
            .iter()
            .filter(|cell| cell.distance < 1.0)
            .map(|cell| cell.nearest)
            .collect();
        field.propagate();
        // Holes up to this radius count as closed: plugging one overshoots less than lining its cavity.
        let widest_hole = field.shell_overshoot(count).max(1.5 * step);
        cavities::mark(&mut field, widest_hole);
        // Too few samples leave holes in a wall, which the flood does not go by.
        if is_thinned {
            let is_reached = field.flood(tree).to_vec();
            for (cell, _) in
                field.cells.iter_mut().zip(is_reached).filter(|(_, is_reached)| !is_reached)
            {
                cell.distance = -cell.distance.abs();
            }
        }
        field.rows = field.cells.iter().map(|cell| cell.nearest.extend(cell.distance)).collect();
        field.find_depths();
        field
    }

    /// The overshoot that a cover of `count` spheres would have if the model were a thin shell. A
    /// surface crosses about 1.5 cells for each square step of its area, and a sphere of radius r
    /// covers a hexagon of 2.6 r².
    pub(super) fn shell_overshoot(&self, count: usize) -> f32 {
        self.step * (self.surface_samples.len() as f32 / (1.5 * 2.6 * count as f32)).sqrt()
    }

    fn find_depths(&mut self) {
        let (strides, UVec3 { x, y, .. }) = (self.grid().strides(), self.size);
        let depth = |cell: usize| -self.cells[cell].distance;
        for cell in (0..self.cells.len()).filter(|cell| depth(*cell) > 0.0) {
            let center =
                self.center(UVec3::new(cell as u32 % x, cell as u32 / x % y, cell as u32 / x / y));
            // On a slope, the depth rises by a whole step for each step.
            let slope =
                Vec3::from(strides.map(|stride| depth(cell + stride) - depth(cell - stride)));
            self.ridges
                .extend((slope.length() < 1.6 * self.step).then_some(center.extend(depth(cell))));
            self.deep_samples.extend((depth(cell) > 2.0 * self.step).then_some(center));
        }
    }

    fn flood(&self, tree: &Tree<'_>) -> &[bool] {
        // Not `get_or_init`: the flood is parallel, and its thread may take up work that needs it too.
        self.is_reached.get().unwrap_or_else(|| {
            let flood = self.grid().outside(tree, |_| true, 0);
            self.is_reached.get_or_init(|| flood)
        })
    }

    fn grid(&self) -> Grid {
        Grid { first: self.first, step: self.step, size: self.size }
    }

    pub(super) fn table(&self) -> Table<'_> {
        Table { first: self.first, step: self.step, size: self.size, values: &self.rows }
    }

    /// Whether `point` is certainly in no closed part of the surface: a clear line leads from it to
    /// the flood from outside.
    pub(super) fn is_reached(&self, tree: &Tree<'_>, point: DVec3) -> bool {
        self.grid().sees(tree, self.flood(tree), point)
    }

    #[inline(always)]
    fn place(&self, point: Vec3) -> UVec3 {
        let place = ((point - self.first) * self.step.recip() + 0.5).as_ivec3();
        place.max(glam::IVec3::ZERO).as_uvec3().min(self.size - 1)
    }

    #[inline(always)]
    fn index(&self, place: UVec3) -> usize {
        ((place.z * self.size.y + place.y) * self.size.x + place.x) as usize
    }

    #[inline(always)]
    fn center(&self, place: UVec3) -> Vec3 {
        self.first + place.as_vec3() * self.step
    }

    #[inline(always)]
    pub(super) fn cell(&self, point: Vec3) -> &Cell {
        &self.cells[self.index(self.place(point))]
    }

    /// A little more than the distance from `point` to the surface, and negative inside.
    pub(super) fn distance(&self, point: Vec3) -> f32 {
        let cell = self.cell(point);
        point.distance(cell.nearest).copysign(cell.distance)
    }

    /// A closer upper bound on the unsigned distance, from the eight cells around `point`.
    pub(super) fn fine_distance(&self, point: Vec3) -> f32 {
        let corner = |bits: u32| (UVec3::new(bits, bits >> 1, bits >> 2) & 1).as_vec3() - 0.5;
        let nearest = (0..8).map(|bits| self.cell(point + corner(bits) * self.step).nearest);
        nearest.map(|nearest| point.distance_squared(nearest)).fold(f32::INFINITY, f32::min).sqrt()
    }

    #[inline(always)]
    fn add_point(&mut self, point: Vec3) {
        let place = self.place(point);
        let (distance, index) = (point.distance_squared(self.center(place)), self.index(place));
        if distance < self.cells[index].distance {
            self.cells[index] = Cell { nearest: point, distance };
        }
    }

    /// Gives whether there were too many to sample in full.
    fn add_faces(&mut self, tree: &Tree<'_>) -> bool {
        let (density, mut large) = (1.5 / self.step, Vec::new());
        for face in &tree.faces {
            let [a, b, c] = tree.corners(face).map(|corner| corner.as_vec3());
            [a, b, c].into_iter().for_each(|corner| self.add_point(corner));
            let sides = [a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)];
            let longest = sides[0].max(sides[1]).max(sides[2]);
            if longest * density * density > 1.0 {
                // In rows, from the longest edge up to the third corner.
                let [a, b, c] = if longest == sides[0] {
                    [a, b, c]
                } else if longest == sides[1] {
                    [b, c, a]
                } else {
                    [c, a, b]
                };
                let height = (b - a).cross(c - a).length() / longest.sqrt();
                large.push(([a, b, c], longest.sqrt() * density, (height * density) as u32 + 1));
            }
        }
        let samples =
            |(_, length, rows): &(_, f32, u32)| f64::from(length * (rows + 1) as f32 / 2.0);
        // Faces that need more samples than the cap mostly overlap, so a random subset of rows will
        // do.
        let total: f64 = large.iter().map(samples).sum();
        let (probability, mut random) = (MAX_SAMPLES / total as f32, Random(0));
        for ([a, b, c], length, rows) in large {
            // A face that is alone in its place is no part of such a pile.
            let is_alone = self.cell((a + b + c) / 3.0).distance == f32::INFINITY;
            for up in (0..rows)
                .filter(|_| is_alone || random.next_f32() < probability)
                .map(|row| row as f32 / rows as f32)
            {
                let (from, to, steps) =
                    (a + (c - a) * up, b + (c - b) * up, (length * (1.0 - up)) as u32 + 1);
                let stride = (to - from) / steps as f32;
                (0..=steps).for_each(|along| self.add_point(from + stride * along as f32));
            }
        }
        probability < 1.0
    }

    /// A distance transform (after Danielsson, 1980): passes each cell's nearest point on to its
    /// neighbours, in a forward and a backward sweep.
    fn propagate(&mut self) {
        let [nx, ny, nz] = self.size.to_array().map(|count| count as usize);
        let xs: Vec<f32> = (0..nx).map(|x| self.first.x + x as f32 * self.step).collect();
        let rows = (0..nz).flat_map(|z| (0..ny).map(move |y| (y, z)));
        for (forwards, (y, z)) in
            rows.clone().map(|row| (true, row)).chain(rows.rev().map(|row| (false, row)))
        {
            let start = self.center(UVec3::new(0, y as u32, z as u32));
            let (before, rest) = self.cells.split_at_mut((z * ny + y) * nx);
            let (row, after) = rest.split_at_mut(nx);
            let offer = |cell: &mut Cell, x: f32, nearest: Vec3| {
                let distance = nearest.distance_squared(start.with_x(x));
                if distance < cell.distance {
                    *cell = Cell { nearest, distance };
                }
            };
            let others = if forwards {
                [
                    (y > 0).then(|| &before[before.len() - nx..]),
                    (z > 0).then(|| &before[before.len() - nx * ny..]),
                ]
            } else {
                [(y + 1 < ny).then_some(&*after), (z + 1 < nz).then(|| &after[nx * (ny - 1)..])]
            };
            // One diagonal neighbour too, from the plane that this sweep has finished.
            let behind = if forwards {
                (z > 0 && y + 1 < ny).then(|| &before[before.len() - nx * (ny - 1)..])
            } else {
                (z + 1 < nz && y > 0).then(|| &after[nx * (ny - 2)..])
            };
            for other in others.into_iter().chain([behind]).flatten() {
                row.iter_mut()
                    .zip(&xs)
                    .zip(other)
                    .for_each(|((cell, x), other)| offer(cell, *x, other.nearest));
            }
            let mut nearest = row[0].nearest;
            for (cell, x) in row.iter_mut().zip(&xs) {
                offer(cell, *x, nearest);
                nearest = cell.nearest;
            }
            for (cell, x) in row.iter_mut().zip(&xs).rev() {
                offer(cell, *x, nearest);
                nearest = cell.nearest;
            }
        }
        self.cells.iter_mut().for_each(|cell| cell.distance = cell.distance.sqrt());
    }
}
