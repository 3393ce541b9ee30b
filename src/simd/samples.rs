//! Points spread over a rough hull, and their distances from a field of planes.

use fearless_simd::{dispatch, f32x4, f32x16, prelude::*, u32x4};
use glam::Vec3;

use super::group::LANES;
use super::hulls::RoughHull;
use super::level;
use super::lookup::{Table, total};

/// The most samples that can be asked for, and that one face gets.
pub(crate) const MOST: usize = 512;
const MOST_IN_FACE: usize = 128;

/// Each face rounds its share up, and whole vectors are written.
const ROOM: usize = MOST + 128 + 2 * LANES;

/// Places in a triangle, of which any first few are evenly spread: the R2 sequence (Roberts, 2018)
/// from the centroid on, folded over the diagonal.
const SPREAD: [[f32; MOST_IN_FACE]; 2] = {
    let (mut places, mut index) = ([[0.0; MOST_IN_FACE]; 2], 0);
    while index < MOST_IN_FACE {
        let x = 1.0 / 3.0 + 0.754_877_7 * index as f32;
        let y = 1.0 / 3.0 + 0.569_840_3 * index as f32;
        let (x, y) = (x - x as u32 as f32, y - y as u32 as f32);
        (places[0][index], places[1][index]) =
            if x + y > 1.0 { (1.0 - x, 1.0 - y) } else { (x, y) };
        index += 1;
    }
    places
};

pub(crate) struct Samples {
    axes: [[f32; ROOM]; 3],
    /// The area that each stands for, its face's slot, and its distance or 0.
    areas: [f32; ROOM],
    slots: [u32; ROOM],
    distances: [f32; ROOM],
    len: usize,
}

impl Default for Samples {
    fn default() -> Self {
        Self {
            axes: [[0.0; ROOM]; 3],
            areas: [0.0; ROOM],
            slots: [0; ROOM],
            distances: [0.0; ROOM],
            len: 0,
        }
    }
}

impl Samples {
    /// Each one's place, distance and the slot of its face.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Vec3, f32, usize)> {
        let [x, y, z] = &self.axes;
        (0..self.len)
            .map(|at| (Vec3::new(x[at], y[at], z[at]), self.distances[at], self.slots[at] as usize))
    }

    /// Takes about `count` samples of `hull`, spread by area. A sample's distance is its height
    /// above the nearest plane of `grid`. Returns the integrals of the distance,
    /// of its square and of its cube, and the greatest distance.
    pub(crate) fn take(&mut self, hull: &RoughHull, grid: &Table<'_>, count: usize) -> [f32; 4] {
        let density = (count.min(MOST) as f32 / hull.area()).min(3.0 / (grid.step * grid.step));
        dispatch!(level(), simd => {
            self.len = 0;
            for (slot, facet) in hull.facets() {
                let corner = |index: usize| hull.corners[usize::from(facet.corners[index])];
                let (origin, u, v) = (corner(0) + facet.normal * facet.excess, corner(1) - corner(0), corner(2) - corner(0));
                let count = ((facet.area * density) as i32 as usize + 1).min(MOST_IN_FACE);
                let area = f32x4::splat(simd, facet.area / count as f32);
                for first in (0..count).step_by(4) {
                    let s = f32x4::from_slice(simd, &SPREAD[0][first..first + 4]);
                    let t = f32x4::from_slice(simd, &SPREAD[1][first..first + 4]);
                    let at = self.len + first;
                    for axis in 0..3 {
                        (s * u[axis] + t * v[axis] + origin[axis]).store_slice(&mut self.axes[axis][at..at + 4]);
                    }
                    area.store_slice(&mut self.areas[at..at + 4]);
                    u32x4::splat(simd, slot as u32).store_slice(&mut self.slots[at..at + 4]);
                }
                self.len += count;
            }
            // The spare lanes of the last vector repeat the first sample, and weigh nothing.
            self.areas[self.len..self.len + LANES].fill(0.0);
            for axis in &mut self.axes {
                let first = axis[0];
                axis[self.len..self.len + LANES].fill(first);
            }
            self.integrate(simd, grid)
        })
    }

    #[inline(always)]
    fn integrate<S: Simd>(&mut self, simd: S, grid: &Table<'_>) -> [f32; 4] {
        let zero = f32x16::splat(simd, 0.0);
        let mut sums = [zero; 4];
        for at in (0..self.len).step_by(LANES) {
            let axis = |axis: usize| f32x16::from_slice(simd, &self.axes[axis][at..at + LANES]);
            let point = [axis(0), axis(1), axis(2)];
            let [x, y, z, w] = grid.rows(simd, point);
            let distance = (x * point[0] + y * point[1] + z * point[2] - w).max(zero);
            distance.store_slice(&mut self.distances[at..at + LANES]);
            let spill = distance * f32x16::from_slice(simd, &self.areas[at..at + LANES]);
            sums = [
                sums[0] + spill,
                sums[1] + spill * distance,
                sums[2] + spill * distance * distance,
                sums[3].max(distance),
            ];
        }
        [total(sums[0]), total(sums[1]), total(sums[2]), sums[3].reduce_max() + 0.0]
    }
}
