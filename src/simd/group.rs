//! Loads sixteen positions into one vector for each axis. All per-CPU code is here.

use fearless_simd::{f32x4, f32x16, prelude::*, u32x16};
use glam::Vec3;

use crate::positions::{POSITION_SIZE, Positions};

pub(crate) const LANES: usize = 16;

/// The x, y and z of sixteen points.
pub(super) type Group<S> = [f32x16<S>; 3];

/// `points`, or if they are fewer than `N`, a copy in `room` that repeats the last of them.
#[inline(always)]
pub(super) fn padded_to<'a, const N: usize>(
    points: Positions<'a>,
    room: &'a mut Option<[[f32; 3]; N]>,
) -> Positions<'a> {
    if points.len() >= N { points } else { Positions::from_slice(room.insert(padded(points))) }
}

/// `points`, and then the last of them again and again.
#[inline(never)]
fn padded<const N: usize>(points: Positions<'_>) -> [[f32; 3]; N] {
    let mut all = [points.at(points.len() - 1).to_array(); N];
    all.iter_mut().zip(points.iter()).for_each(|(slot, point)| *slot = point.to_array());
    all
}

/// Groups that cover `points`, of which there are at least sixteen, each with its first index.
/// The last overlaps its neighbour if need be.
#[inline(always)]
pub(super) fn covering(points: Positions<'_>) -> impl Iterator<Item = (usize, Rows<'_>)> {
    let (bytes, stride) = points.raw();
    let last = points.len().checked_sub(LANES).expect("there is at least a group");
    let size = (LANES - 1) * stride + POSITION_SIZE;
    let bytes = &bytes[..last * stride + size];
    (0..points.len().div_ceil(LANES)).map(move |group| {
        let first = last.min(group * LANES);
        let start = first * stride;
        // SAFETY: `first` is at most `last`, whose group was just shown to lie in `bytes`.
        (first, Rows { bytes: unsafe { bytes.get_unchecked(start..start + size) }, stride })
    })
}

/// The whole groups in `points`, of which there are at least sixteen, without the tail.
#[inline(always)]
pub(super) fn whole(points: Positions<'_>) -> impl Iterator<Item = (usize, Rows<'_>)> {
    covering(points.slice(0..points.len() / LANES * LANES))
}

/// `N` groups in a row, from point `first` on.
#[inline(always)]
pub(super) fn run<const N: usize>(points: Positions<'_>, first: usize) -> [Rows<'_>; N] {
    assert!(N > 0 && first + N * LANES <= points.len(), "the groups must lie within the points");
    let (bytes, stride) = points.raw();
    let size = (LANES - 1) * stride + POSITION_SIZE;
    let bytes = &bytes[first * stride..][..(N - 1) * LANES * stride + size];
    std::array::from_fn(|group| {
        let start = group * LANES * stride;
        // SAFETY: the last group was just shown to lie in `bytes`.
        Rows { bytes: unsafe { bytes.get_unchecked(start..start + size) }, stride }
    })
}

/// Whether [`prefetch`] helps. Intel's CPUs do not look across pages by themselves. AMD's do better
/// alone: there, the hints make a long pass a third slower.
pub(super) fn wants_prefetch() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::{arch::x86_64::__cpuid, sync::LazyLock};
        // The vendor's name starts in this register.
        static IS_INTEL: LazyLock<bool> =
            LazyLock::new(|| &__cpuid(0).ebx.to_le_bytes() == b"Genu");
        *IS_INTEL
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Asks for the memory a page beyond the `count` points from `first`.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn prefetch<S: Simd>(simd: S, points: Positions<'_>, first: usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    if let (Some(sse2), (bytes, stride @ ..=64)) = (simd.level().as_sse2(), points.raw()) {
        // Cache lines are fetched in pairs.
        for pair in 0..count * stride / 128 {
            x86::prefetch(sse2, bytes.as_ptr().wrapping_add(first * stride + 4096 + pair * 128));
        }
    }
}

/// Evaluates `$body` with `$points`, in a copy of its own if they are packed. The compiler then knows
/// the stride, and leaves the choice of loads out of the loops.
macro_rules! by_stride {
    ($points:ident => $body:expr) => {
        match $points.packed() {
            Some($points) => $body,
            None => $body,
        }
    };
}
pub(super) use by_stride;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, point: Vec3) -> Group<S> {
    [f32x16::splat(simd, point.x), f32x16::splat(simd, point.y), f32x16::splat(simd, point.z)]
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, rows: Rows<'_>) -> Group<S> {
    // With debug assertions each load is large, and a kernel of many would take minutes to compile.
    if cfg!(debug_assertions) { load_apart(simd, rows) } else { load_inline(simd, rows) }
}

#[inline(never)]
fn load_apart<S: Simd>(simd: S, rows: Rows<'_>) -> Group<S> {
    simd.vectorize(
        #[inline(always)]
        || load_inline(simd, rows),
    )
}

#[inline(always)]
fn load_inline<S: Simd>(simd: S, rows: Rows<'_>) -> Group<S> {
    #[cfg(target_arch = "x86_64")]
    {
        if let Some(avx512) = simd.level().as_avx512()
            && rows.stride == POSITION_SIZE
        {
            let [x, y, z] = x86::packed(avx512, rows.bytes);
            return [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)];
        }
        if let Some(avx2) = simd.level().as_avx2() {
            let (low, high) = if rows.stride == POSITION_SIZE {
                (x86::eight_packed(avx2, rows, 0), x86::eight_packed(avx2, rows, 8))
            } else {
                (x86::eight(avx2, rows, 0), x86::eight(avx2, rows, 8))
            };
            let (x, y, z) = (0, 1, 2);
            return [
                simd.combine_f32x8(low[x].simd_into(simd), high[x].simd_into(simd)),
                simd.combine_f32x8(low[y].simd_into(simd), high[y].simd_into(simd)),
                simd.combine_f32x8(low[z].simd_into(simd), high[z].simd_into(simd)),
            ];
        }
    }
    let (a, b) = (four(simd, rows, 0), four(simd, rows, 4));
    let (c, d) = (four(simd, rows, 8), four(simd, rows, 12));
    [
        a[0].combine(b[0]).combine(c[0].combine(d[0])),
        a[1].combine(b[1]).combine(c[1].combine(d[1])),
        a[2].combine(b[2]).combine(c[2].combine(d[2])),
    ]
}

/// The bytes of one group, from the start of its first position to at least the end of its last.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl Rows<'_> {
    /// The 48 floats of packed positions, in the order of memory.
    #[inline(always)]
    pub(super) fn unsorted<S: Simd>(self, simd: S) -> [f32x16<S>; 3] {
        let [a, b, c]: [[f32; LANES]; 3] = bytemuck::pod_read_unaligned(&self.bytes[..192]);
        [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd)]
    }

    /// Of packed positions, the four floats from `first` on, and their like four positions later.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn quads<S: Simd>(self, simd: S, first: usize) -> fearless_simd::f32x8<S> {
        let bytes = &self.bytes[..192][4 * first..];
        let low: [f32; 4] = bytemuck::pod_read_unaligned(&bytes[..16]);
        let high: [f32; 4] = bytemuck::pod_read_unaligned(&bytes[48..64]);
        f32x4::simd_from(simd, low).combine(high)
    }

    /// One position in the first three lanes, with anything in the fourth.
    #[inline(always)]
    fn row<S: Simd>(self, simd: S, index: usize) -> f32x4<S> {
        assert!(index < LANES);
        // If nothing follows the last position, it is read together with the bytes before it.
        let last = index == LANES - 1 && self.bytes.len() < index * self.stride + 16;
        let start = index * self.stride - if last { 4 } else { 0 };
        // SAFETY: `bytes` has 15 strides and 12 bytes, and a stride is at least 12. So sixteen
        // bytes follow each of the first 15 starts, and the last, moved back by 4 if need be.
        // Any bits are a valid `f32`, and the read is unaligned.
        let floats = unsafe { self.bytes.as_ptr().add(start).cast::<[f32; 4]>().read_unaligned() };
        let row = f32x4::simd_from(simd, floats);
        if last { row.slide::<1>(row) } else { row }
    }
}

/// Four groups of positions, named by indices that have been checked.
#[derive(Clone, Copy)]
pub(super) struct Picks<'a> {
    points: Positions<'a>,
    indices: &'a [[u32; LANES]],
}

impl<'a> Picks<'a> {
    /// `None` unless each position is there, with four more bytes after it.
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        simd: S,
        points: Positions<'a>,
        indices: &'a [u32; 4 * LANES],
    ) -> Option<Self> {
        let (indices, mut most) = (indices.as_chunks().0, u32x16::splat(simd, 0));
        for group in indices {
            most = most.max(u32x16::simd_from(simd, *group));
        }
        ((most.reduce_max() as usize) < points.len().saturating_sub(1))
            .then_some(Self { points, indices })
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(self, simd: S, group: usize) -> Group<S> {
        let (bytes, stride) = self.points.raw();
        // The compiler keeps these in registers.
        let mut rows = [[0.0f32; 4]; LANES];
        for (row, index) in rows.iter_mut().zip(self.indices[group]) {
            // SAFETY: `new` saw that another position follows this one, so sixteen bytes do. Any
            // bits are a valid `f32`, and the read is unaligned.
            *row = unsafe {
                bytes.as_ptr().add(index as usize * stride).cast::<[f32; 4]>().read_unaligned()
            };
        }
        load(simd, Rows { bytes: bytemuck::bytes_of(&rows), stride: 16 })
    }
}

/// Sorts by axis what [`Rows::unsorted`] gave.
#[inline(always)]
pub(super) fn sorted<S: Simd>(simd: S, [a, b, c]: [f32x16<S>; 3]) -> Group<S> {
    let floats: [[f32; LANES]; 3] = [a.into(), b.into(), c.into()];
    load(simd, Rows { bytes: bytemuck::bytes_of(&floats), stride: POSITION_SIZE })
}

/// Transposes four rows.
#[inline(always)]
fn four<S: Simd>(simd: S, rows: Rows<'_>, first: usize) -> [f32x4<S>; 3] {
    let (xy02, z02) = rows.row(simd, first).interleave(rows.row(simd, first + 2));
    let (xy13, z13) = rows.row(simd, first + 1).interleave(rows.row(simd, first + 3));
    [xy02.zip_low(xy13), xy02.zip_high(xy13), z02.zip_low(z13)]
}

/// What the portable operations cannot express cheaply.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{f32x8, f32x16, i32x16, kernel, prelude::*};

    use super::Rows;

    kernel!(
        /// Transposes eight rows, four in each half of a register.
        #[inline(always)]
        pub(super) fn eight(avx2: Avx2, rows: Rows<'_>, first: usize) -> [[f32; 8]; 3] {
            let pair = |row: usize| -> __m256 {
                rows.row(avx2, first + row).combine(rows.row(avx2, first + row + 4)).into()
            };
            let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
            let (xy01, xy23) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (z01, z23) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            [
                f32x8::simd_from(avx2, _mm256_shuffle_ps::<0x44>(xy01, xy23)).into(),
                f32x8::simd_from(avx2, _mm256_shuffle_ps::<0xee>(xy01, xy23)).into(),
                f32x8::simd_from(avx2, _mm256_shuffle_ps::<0x44>(z01, z23)).into(),
            ]
        }
    );

    kernel!(
        /// The same for packed rows, where three loads hold four of them.
        #[inline(always)]
        pub(super) fn eight_packed(avx2: Avx2, rows: Rows<'_>, first: usize) -> [[f32; 8]; 3] {
            let xyzx: __m256 = rows.quads(avx2, 3 * first).into();
            let yzxy: __m256 = rows.quads(avx2, 3 * first + 4).into();
            let zxyz: __m256 = rows.quads(avx2, 3 * first + 8).into();
            let xy23 = _mm256_shuffle_ps::<0x9e>(yzxy, zxyz);
            let yz01 = _mm256_shuffle_ps::<0x49>(xyzx, yzxy);
            [
                f32x8::simd_from(avx2, _mm256_shuffle_ps::<0x8c>(xyzx, xy23)).into(),
                f32x8::simd_from(avx2, _mm256_shuffle_ps::<0xd8>(yz01, xy23)).into(),
                f32x8::simd_from(avx2, _mm256_shuffle_ps::<0xcd>(yz01, zxyz)).into(),
            ]
        }
    );

    kernel!(
        /// Only a hint, so nothing need be there.
        #[inline(always)]
        pub(super) fn prefetch(sse2: Sse2, at: *const u8) {
            _mm_prefetch::<_MM_HINT_T0>(at.cast());
        }
    );

    /// For one axis of 48 packed floats: the lanes that it has in the second sixteen, and where its
    /// floats are once those are blended into the first sixteen, where it has other lanes.
    const fn picks(axis: i32) -> (u16, [i32; 16]) {
        let (mut second, mut picks) = (0, [0; 16]);
        let mut lane = 0;
        while lane < 16 {
            let float = 3 * lane as i32 + axis;
            second |= if float / 16 == 1 { 1 << (float % 16) } else { 0 };
            picks[lane] = if float < 16 { float } else { float - 16 };
            lane += 1;
        }
        (second, picks)
    }

    kernel!(
        /// Sorts sixteen packed triples by axis.
        #[inline(always)]
        pub(super) fn packed(avx512: Avx512, bytes: &[u8]) -> [[f32; 16]; 3] {
            let floats: [[f32; 16]; 3] = bytemuck::pod_read_unaligned(&bytes[..192]);
            let third =
                |index: usize| -> __m512 { f32x16::simd_from(avx512, floats[index]).into() };
            let axis = |(second, picks): (u16, [i32; 16])| -> [f32; 16] {
                let picks = i32x16::simd_from(avx512, picks).into();
                let most = _mm512_mask_blend_ps(second, third(0), third(1));
                f32x16::simd_from(avx512, _mm512_permutex2var_ps(most, picks, third(2))).into()
            };
            [axis(const { picks(0) }), axis(const { picks(1) }), axis(const { picks(2) })]
        }
    );
}
