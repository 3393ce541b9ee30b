//! Sixteen look-ups at once in a grid that has four numbers at each point.

use fearless_simd::{f32x16, prelude::*, u32x16};
use glam::{UVec3, Vec3, Vec4};

use super::group::LANES;

pub(crate) struct Table<'a> {
    pub(crate) first: Vec3,
    pub(crate) step: f32,
    pub(crate) size: UVec3,
    pub(crate) values: &'a [Vec4],
}

impl Table<'_> {
    /// The four numbers of the nearest point of the grid to each `point`.
    #[inline(always)]
    pub(super) fn rows<S: Simd>(&self, simd: S, point: [f32x16<S>; 3]) -> [f32x16<S>; 4] {
        let mut index = u32x16::splat(simd, 0);
        for axis in [2, 1, 0] {
            let place = (point[axis] - self.first[axis]) * self.step.recip() + 0.5;
            let last = f32x16::splat(simd, (self.size[axis] - 1) as f32);
            let place = place.max(f32x16::splat(simd, 0.0)).min(last);
            index = index * self.size[axis] + place.to_int::<u32x16<S>>();
        }
        let (index, mut rows) = (<[u32; LANES]>::from(index), [[0.0; 4]; LANES]);
        for (row, index) in rows.iter_mut().zip(index) {
            *row = self.values[(index as usize).min(self.values.len() - 1)].to_array();
        }
        columns(simd, &rows)
    }
}

#[inline(always)]
pub(super) fn columns<S: Simd>(simd: S, rows: &[[f32; 4]; LANES]) -> [f32x16<S>; 4] {
    let four = |first: usize| f32x16::from_slice(simd, rows[first..first + 4].as_flattened());
    let (xz_low, yw_low) = four(0).deinterleave(four(4));
    let (xz_high, yw_high) = four(8).deinterleave(four(12));
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    [x, y, z, w]
}

/// The reverse of [`columns`].
#[inline(always)]
pub(super) fn rows_of<S: Simd>([x, y, z, w]: [f32x16<S>; 4]) -> [[f32; 4]; LANES] {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    bytemuck::cast::<[[f32; LANES]; 4], _>([a.into(), b.into(), c.into(), d.into()])
}

/// The sum of the lanes, grouped alike on every instruction set.
#[inline(always)]
pub(super) fn total<S: Simd>(lanes: f32x16<S>) -> f32 {
    let (low, high) = lanes.split();
    let (low, high) = (low + high).split();
    let [a, b, c, d]: [f32; 4] = (low + high).into();
    (a + c) + (b + d)
}
