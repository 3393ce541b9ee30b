//! What a search for convex pieces does thousands of times: cutting points and edges by a plane,
//! and a rough hull of each half. All lies within the unit ball.

use arrayvec::ArrayVec;
use fearless_simd::{dispatch, f32x16, f64x8, prelude::*, u32x16};
use glam::{DVec3, Vec3, Vec4};

use super::group::LANES;
use super::level;

/// The most corners of a rough hull, so that a set of them is a `u64` and one of its faces a `u128`.
pub(crate) const MOST_CORNERS: usize = 64;
const MOST_FACES: usize = 128;

/// Corners go to a lattice that is coarse enough for `f64` to find the side of a face exactly.
const LATTICE: f32 = (1 << 14) as f32;

/// The low bits of a distance that carry a point's index, which limits the number of points.
const INDEX_BITS: u32 = (1 << 14) - 1;

/// A cloud of more points than this is dense.
const DENSE: usize = 200;

/// Points, axis by axis, with room for a whole vector after the last.
#[derive(Clone, Default)]
pub(crate) struct Cloud {
    axes: [Vec<f32>; 3],
    len: usize,
}

impl Cloud {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> Vec3 {
        Vec3::new(self.axes[0][index], self.axes[1][index], self.axes[2][index])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Vec3> + Clone {
        (0..self.len).map(|index| self.at(index))
    }

    fn clear_for(&mut self, most: usize) {
        self.len = 0;
        for axis in self.axes.iter_mut().filter(|axis| axis.len() < most + 2 * LANES) {
            axis.resize(most + 2 * LANES, 0.0);
        }
    }

    /// Fills the last vector with copies of the first point.
    #[inline(always)]
    fn seal(&mut self) {
        for axis in &mut self.axes {
            let first = axis[0];
            axis[self.len..self.len + LANES].fill(first);
        }
    }

    #[inline(always)]
    fn blocks<S: Simd>(&self, simd: S) -> impl Iterator<Item = [f32x16<S>; 3]> {
        let count = self.len.div_ceil(LANES);
        let [x, y, z] = self.axes.each_ref().map(|axis| &axis.as_chunks::<LANES>().0[..count]);
        x.iter().zip(y).zip(z).map(
            #[inline(always)]
            move |((x, y), z)| {
                [
                    f32x16::from_slice(simd, x),
                    f32x16::from_slice(simd, y),
                    f32x16::from_slice(simd, z),
                ]
            },
        )
    }

    #[inline(always)]
    fn push_lanes<S: Simd>(
        &mut self,
        [x, y, z]: [f32x16<S>; 3],
        mask: <f32x16<S> as SimdBase<S>>::Mask,
    ) {
        let end = self.len..self.len + LANES;
        x.compress(mask).store_slice(&mut self.axes[0][end.clone()]);
        y.compress(mask).store_slice(&mut self.axes[1][end.clone()]);
        z.compress(mask).store_slice(&mut self.axes[2][end]);
        self.len += mask.to_bitmask().count_ones() as usize;
    }

    /// The least and greatest heights of the points above `plane`, and the greatest that is under `near`.
    pub(crate) fn heights(&self, plane: Vec4, near: f32) -> [f32; 3] {
        dispatch!(level(), simd => {
            let mut low = f32x16::splat(simd, f32::MAX);
            let (mut high, mut close) = (-low, -low);
            for block in self.blocks(simd) {
                let height = heights(block, plane);
                (low, high) = (low.min(height), high.max(height));
                close = height.simd_lt(near).select(close.max(height), close);
            }
            [low.reduce_min(), high.reduce_max(), close.reduce_max()].map(|height| height + 0.0)
        })
    }
}

impl FromIterator<Vec3> for Cloud {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let points: Vec<Vec3> = points.into_iter().collect();
        let mut cloud = Self::default();
        cloud.clear_for(points.len());
        for (axis, numbers) in cloud.axes.iter_mut().enumerate() {
            numbers.iter_mut().zip(&points).for_each(|(number, point)| *number = point[axis]);
        }
        cloud.len = points.len();
        cloud.seal();
        cloud
    }
}

#[inline(always)]
fn heights<S: Simd>([x, y, z]: [f32x16<S>; 3], plane: Vec4) -> f32x16<S> {
    x * plane.x + y * plane.y + z * plane.z - plane.w
}

/// Deals `points` out to the `halves` below and above `plane`. Both get those within `overlap` of it,
/// and the places where the segments between the two `ends` cross it.
pub(crate) fn cut(
    points: &Cloud,
    ends: &[Cloud; 2],
    plane: Vec4,
    overlap: f32,
    halves: &mut [Cloud; 2],
) {
    halves.iter_mut().for_each(|half| half.clear_for(points.len + ends[0].len + 2 * LANES));
    let [below, above] = halves;
    dispatch!(level(), simd => {
        for block in points.blocks(simd) {
            let height = heights(block, plane);
            below.push_lanes(block, height.simd_le(overlap));
            above.push_lanes(block, height.simd_gt(-overlap));
        }
        let first = below.len;
        for (from, to) in ends[0].blocks(simd).zip(ends[1].blocks(simd)) {
            let (before, after) = (heights(from, plane), heights(to, plane));
            let crosses = (before * after).simd_lt(0.0);
            if crosses.any_true() {
                let along = before / (before - after);
                let x = from[0] + (to[0] - from[0]) * along;
                let y = from[1] + (to[1] - from[1]) * along;
                let z = from[2] + (to[2] - from[2]) * along;
                below.push_lanes([x, y, z], crosses);
            }
        }
        for (to, from) in above.axes.iter_mut().zip(&below.axes) {
            to[above.len..][..below.len - first].copy_from_slice(&from[first..below.len]);
        }
        above.len += below.len - first;
    });
    halves.iter_mut().for_each(Cloud::seal);
}

/// A face of a rough hull.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facet {
    pub(crate) corners: [u8; 3],
    pub(crate) normal: Vec3,
    pub(crate) area: f32,
    /// How far the farthest point is beyond it.
    pub(crate) excess: f32,
}

/// A hull of some of the points, which the others stand only a little outside of.
pub(crate) struct RoughHull {
    /// Some may have ended up inside.
    pub(crate) corners: ArrayVec<Vec3, MOST_CORNERS>,
    facets: [Facet; MOST_FACES],
    /// Each face's plane in steps of the lattice, number by number.
    planes: [[f64; MOST_FACES]; 4],
    live: u128,
}

impl Default for RoughHull {
    fn default() -> Self {
        let (facets, planes) = ([Facet::default(); MOST_FACES], [[0.0; MOST_FACES]; 4]);
        Self { corners: ArrayVec::new(), facets, planes, live: 0 }
    }
}

#[inline(always)]
fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let bit = (set != 0).then(|| set.trailing_zeros() as usize % MOST_FACES)?;
            set &= set - 1;
            Some(bit)
        },
    )
}

#[inline(always)]
fn snapped(point: Vec3) -> Vec3 {
    /// Adding this rounds away all bits below the lattice's.
    const SHIFT: f32 = 1.5 * (1 << 23) as f32 / LATTICE;
    (point + SHIFT) - SHIFT
}

/// The point of `cloud` with the greatest `measure`, which is found to three digits.
#[inline(always)]
fn farthest<S: Simd>(
    simd: S,
    cloud: &Cloud,
    measure: impl Fn([f32x16<S>; 3]) -> f32x16<S>,
) -> Vec3 {
    let mut indices = u32x16::from_fn(simd, |lane| lane as u32);
    let mut most = f32x16::splat(simd, f32::MIN);
    for block in cloud.blocks(simd).take(INDEX_BITS as usize / LANES) {
        // The offset keeps the numbers normal: some processors are slow with the others.
        let tagged = (measure(block) + 1e-20).to_bits() & !INDEX_BITS | indices;
        most = most.max(f32x16::from_bits(tagged));
        indices += LANES as u32;
    }
    cloud.at((most.reduce_max().to_bits() & INDEX_BITS) as usize)
}

impl RoughHull {
    /// Each with its slot.
    #[inline(always)]
    pub(crate) fn facets(&self) -> impl Iterator<Item = (usize, &Facet)> {
        bits(self.live).map(|slot| (slot, &self.facets[slot]))
    }

    pub(crate) fn facet(&self, slot: usize) -> &Facet {
        &self.facets[slot]
    }

    pub(crate) fn area(&self) -> f32 {
        self.facets().map(|(_, facet)| facet.area).sum()
    }

    /// Becomes a hull of `cloud`, which is not empty. It takes corners, beyond its largest faces
    /// first, until it has `most` or no point is `tolerance` outside.
    pub(crate) fn rebuild(&mut self, cloud: &Cloud, most: usize, tolerance: f32) {
        dispatch!(level(), simd => {
            let extents = self.start(simd, cloud);
            let mut pending = self.live;
            while pending != 0 {
                let key = |slot: usize| self.facets[slot].area.to_bits() & !127 | slot as u32;
                let slot = bits(pending).map(key).max().unwrap_or(0) as usize % MOST_FACES;
                pending &= !(1 << slot);
                let Facet { corners, normal, .. } = self.facets[slot];
                let origin = self.corners[usize::from(corners[0])];
                let plane = normal.extend(normal.dot(origin));
                let mut point = farthest(simd, cloud, #[inline(always)] |block| heights(block, plane));
                let excess = normal.dot(point - origin);
                // The faces of a thin hull are nearly parallel, so no point is far beyond them.
                let width: f32 = extents.iter().map(|extent| extent.dot(normal).abs()).sum();
                let least = tolerance.min(0.01 * width).max(2.0 / LATTICE);
                if excess > least && self.corners.len() < most {
                    // Many points of a dense mesh tie on a flat side. A tilted plane finds its corner.
                    if cloud.len > DENSE {
                        let tilted = normal + Vec3::new(0.0041, 0.0067, 0.0029);
                        let plane = tilted.extend(tilted.dot(point));
                        let corner = farthest(simd, cloud, #[inline(always)] |block| heights(block, plane));
                        point = if normal.dot(corner - origin) > least { corner } else { point };
                    }
                    let (gone, new) = self.add_corner(simd, snapped(point));
                    pending = pending & !gone | new;
                } else {
                    self.facets[slot].excess = excess;
                }
            }
        });
    }

    /// Starts again from a tetrahedron, which for flat points is given a little height. Returns its
    /// three extents, which are at right angles.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, cloud: &Cloud) -> [Vec3; 3] {
        const LEAST: f32 = 24.0 / LATTICE;
        let mut directions = [Vec3::ZERO; 3];
        let mut extents = [Vec3::ZERO; 3];
        let (mut origin, mut found) = (cloud.at(0), [Vec3::ZERO; 4]);
        for (index, slot) in found.iter_mut().enumerate() {
            // The farthest from the point, line or plane of those before.
            let [first, second, _] = directions;
            let point = snapped(farthest(
                simd,
                cloud,
                #[inline(always)]
                |[x, y, z]| {
                    let offset = [x - origin.x, y - origin.y, z - origin.z];
                    if index == 3 {
                        return heights(offset, first.cross(second).extend(0.0)).abs();
                    }
                    let along = heights(offset, first.extend(0.0));
                    offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]
                        - along * along
                },
            ));
            let Some(axis) = index.checked_sub(1) else {
                (origin, *slot) = (point, point);
                continue;
            };
            let offset = point - origin;
            let mut rise = offset - first * offset.dot(first) - second * offset.dot(second);
            *slot = point;
            if rise.length_squared() < LEAST * LEAST {
                let way = match axis {
                    0 => Vec3::X,
                    1 => first.any_orthonormal_vector(),
                    _ => first.cross(second),
                };
                *slot = snapped(point - rise + way * LEAST);
                let offset = *slot - origin;
                rise = offset - first * offset.dot(first) - second * offset.dot(second);
            }
            (extents[axis], directions[axis]) = (rise, rise.normalize());
        }
        if extents[0].cross(extents[1]).dot(extents[2]) > 0.0 {
            found.swap(1, 2);
        }
        self.corners.clear();
        self.corners.extend(found);
        self.live = 0;
        for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
            self.add_face(corners);
        }
        extents
    }

    #[inline(always)]
    fn add_face(&mut self, corners: [u8; 3]) -> u128 {
        let slot = self.live.trailing_ones() as usize % MOST_FACES;
        let corner = |index: usize| self.corners[usize::from(corners[index])].as_dvec3();
        let normal: DVec3 = (corner(1) - corner(0)).cross(corner(2) - corner(0));
        let offset = normal.dot(corner(0));
        for (numbers, number) in self.planes.iter_mut().zip([normal.x, normal.y, normal.z, offset])
        {
            numbers[slot] = number;
        }
        let length = normal.as_vec3().length();
        let normal = normal.as_vec3() * length.recip();
        self.facets[slot] = Facet { corners, normal, area: length / 2.0, excess: 0.0 };
        self.live |= 1 << slot;
        1 << slot
    }

    /// Returns the faces that went, and those that came.
    #[inline(always)]
    fn add_corner<S: Simd>(&mut self, simd: S, point: Vec3) -> (u128, u128) {
        let (at, mut seen) = (point.as_dvec3(), 0);
        let used = (MOST_FACES - self.live.leading_zeros() as usize).div_ceil(8);
        for block in (0..used.min(MOST_FACES / 8)).rev() {
            let load =
                |numbers: &[f64; MOST_FACES]| f64x8::from_slice(simd, &numbers[block * 8..][..8]);
            let [x, y, z, offset] = &self.planes;
            let sees = (load(x) * at.x + load(y) * at.y + load(z) * at.z).simd_gt(load(offset));
            seen = seen << 8 | u128::from(sees.to_bitmask() as u8);
        }
        seen &= self.live;
        self.live &= !seen;
        // For each corner, those that an edge of a seen face leads to.
        let mut leads_to = [0u64; MOST_CORNERS];
        let mut edges = [[0u8; 2]; 3 * MOST_FACES];
        let mut count = 0;
        for slot in bits(seen) {
            let [a, b, c] = self.facets[slot].corners;
            for [from, to] in [[a, b], [b, c], [c, a]] {
                leads_to[usize::from(from) % MOST_CORNERS] |= 1 << (to % 64);
                edges[count] = [from, to];
                count += 1;
            }
        }
        let mut horizon = 0;
        for index in 0..count {
            let [from, to] = edges[index];
            edges[horizon] = [from, to];
            horizon +=
                usize::from(leads_to[usize::from(to) % MOST_CORNERS] >> (from % 64) & 1 == 0);
        }
        let (corner, mut new) = (self.corners.len() as u8, 0);
        self.corners.push(point);
        for &[from, to] in &edges[..horizon] {
            new |= self.add_face([from, to, corner]);
        }
        (seen, new)
    }
}
