//! The least and greatest coordinates.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::Vec3;

use super::group::{LANES, covering, load, padded_to, sorted, splat};
use super::{fold_spans, level};
use crate::positions::Positions;
use crate::shape::Aabb;

/// The points that [`extremes`] searches again to learn which of them set a record.
const RUN: usize = 1024;

/// The box around `points`; `None` if one is not finite.
pub(crate) fn bounds(points: Positions<'_>) -> Option<Aabb> {
    let level = level();
    fold_spans(
        points,
        |span| dispatch!(level, simd => bounds_kernel(simd, span)),
        |a, b| a.zip(b).map(|(a, b)| Aabb::new(a.min.min(b.min), a.max.max(b.max))),
    )
}

#[inline(always)]
fn bounds_kernel<S: Simd>(simd: S, points: Positions<'_>) -> Option<Aabb> {
    let mut room = None;
    let points = padded_to::<LANES>(points, &mut room);
    let (mut min, mut max) = (splat(simd, Vec3::INFINITY), splat(simd, Vec3::NEG_INFINITY));
    // `min` and `max` may drop a NaN. A sum keeps it.
    let mut total = f32x16::splat(simd, 0.0);
    macro_rules! take {
        ($group:expr) => {
            let group = $group;
            for third in 0..3 {
                min[third] = min[third].min(group[third]);
                max[third] = max[third].max(group[third]);
            }
            total += group[0] + group[1] + group[2];
        };
    }
    if let Some(points) = points.packed() {
        // A lane meets the same axis in every group, so sorting can wait until the end.
        for (_, rows) in covering(points) {
            take!(rows.unsorted(simd));
        }
        (min, max) = (sorted(simd, min), sorted(simd, max));
    } else {
        for (_, rows) in covering(points) {
            take!(load(simd, rows));
        }
    }
    // The sum of finite points can overflow too.
    if total.is_finite().any_false() && !points.iter().all(Vec3::is_finite) {
        return None;
    }
    let min = Vec3::new(min[0].reduce_min(), min[1].reduce_min(), min[2].reduce_min());
    let max = Vec3::new(max[0].reduce_max(), max[1].reduce_max(), max[2].reduce_max());
    // CPUs disagree on which zero is the lesser; adding 0 makes both positive.
    Some(Aabb::new(min + 0.0, max + 0.0))
}

/// For each axis, its first lowest and first highest point; `None` if a point is not finite.
pub(crate) fn extremes(points: Positions<'_>) -> Option<[[Vec3; 2]; 3]> {
    let level = level();
    let span_records = |span: Positions<'_>| -> Option<Records> {
        (0..span.len()).step_by(RUN).try_fold(Records::NONE, |records, first| {
            let run = span.slice(first..first + RUN);
            let aabb = dispatch!(level, simd => bounds_kernel(simd, run))?;
            Some(records.then(Records::of_run(aabb, run.len())))
        })
    };
    let records = fold_spans(points, span_records, |a, b| a.zip(b).map(|(a, b)| a.then(b)))?;
    Some([0, 1, 2].map(|axis| {
        [(axis, -1.0), (axis + 3, 1.0)].map(|(side, sign)| {
            let (value, first) = records.sides[side];
            let run = points.slice(first..first + RUN);
            run.at(dispatch!(level, simd => find_kernel(simd, run, axis, sign * value)))
        })
    }))
}

/// How far some consecutive points go in each of six directions.
#[derive(Clone, Copy)]
struct Records {
    /// For -x, -y, -z, x, y and z: the distance, and the start of the first run that goes as far.
    sides: [(f32, usize); 6],
    count: usize,
}

impl Records {
    const NONE: Self = Self { sides: [(f32::NEG_INFINITY, 0); 6], count: 0 };

    fn of_run(Aabb { min, max }: Aabb, count: usize) -> Self {
        Self { sides: [-min.x, -min.y, -min.z, max.x, max.y, max.z].map(|far| (far, 0)), count }
    }

    fn then(mut self, later: Self) -> Self {
        for (side, (far, first)) in self.sides.iter_mut().zip(later.sides) {
            if far > side.0 {
                *side = (far, self.count + first);
            }
        }
        self.count += later.count;
        self
    }
}

/// The first point with `value` on `axis`, which must exist.
#[inline(always)]
fn find_kernel<S: Simd>(simd: S, points: Positions<'_>, axis: usize, value: f32) -> usize {
    let mut room = None;
    let points = padded_to::<LANES>(points, &mut room);
    for (first, rows) in covering(points) {
        let [x, y, z] = load(simd, rows);
        let values = match axis {
            0 => x,
            1 => y,
            _ => z,
        };
        let found = values.simd_eq(value).to_bitmask();
        if found != 0 {
            return first + found.trailing_zeros() as usize;
        }
    }
    unreachable!("the value was read from these points")
}
