//! The two sums that a step of a cover's descent takes for each ball.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::{Vec3, Vec4};

use super::balls::{Blocks, LANES};
use super::level;
use super::lookup::{Table, columns, rows_of, total};

/// A ball's neighbours, and itself first, as numbers of balls.
pub(crate) type Around<'a> = &'a [u16];

/// For each ball, sums over the `directions` in which no neighbour covers it: of the direction and of 1,
/// times a weight, and of that weight times the squared distance. The weight is a sum of the `fourth`,
/// `sixth` and `eighth` powers of the distance to the nearest point in `field`, or 0 inside; squares are
/// multiplied by `unit`.
pub(crate) fn exposed_weights<'a>(
    balls: &[Vec4],
    neighbours: impl Iterator<Item = Around<'a>>,
    directions: &Blocks,
    (field, unit): (&Table<'_>, f32),
    [fourth, sixth, eighth]: [f32; 3],
    sums: &mut Vec<(Vec4, f32)>,
) {
    let mut caps: Vec<[f32; 4]> = Vec::new();
    sums.clear();
    dispatch!(level(), simd => for (ball, around) in balls.iter().zip(neighbours) {
        let (center, radius) = (ball.truncate(), ball.w);
        caps.clear();
        for other in around[1..].iter().map(|other| balls[usize::from(*other)]) {
            let apart = other.truncate() - center;
            let rim = apart.length_squared() + radius * radius - other.w * other.w;
            caps.push((apart * (2.0 * radius)).extend(rim).to_array());
        }
        let zero = f32x16::splat(simd, 0.0);
        let mut lanes = [zero; 5];
        for [x, y, z] in directions.lanes(simd) {
            let mut covered = f32x16::splat(simd, -1.0);
            for cap in &caps {
                covered = covered.max(x * cap[0] + y * cap[1] + z * cap[2] - cap[3]);
            }
            let is_exposed = covered.simd_le(0.0);
            if is_exposed.any_true() {
                let point = [x * radius + center.x, y * radius + center.y, z * radius + center.z];
                let [near_x, near_y, near_z, side] = field.rows(simd, point);
                let [dx, dy, dz] = [point[0] - near_x, point[1] - near_y, point[2] - near_z];
                // The floor keeps the powers from being subnormal, which is slow.
                let square = ((dx * dx + dy * dy + dz * dz) * unit).max(zero + 1e-6).min(zero + 1e3);
                let weight = (is_exposed & side.simd_ge(0.0)).select(square * square * (square * (square * eighth + sixth) + fourth), zero);
                let [a, b, c, d, e] = lanes;
                lanes = [a + x * weight, b + y * weight, c + z * weight, d + weight, e + weight * square];
            }
        }
        sums.push((Vec4::new(total(lanes[0]), total(lanes[1]), total(lanes[2]), total(lanes[3])), total(lanes[4])));
    });
}

/// The most balls that share the pull of one point.
pub(crate) const SHARERS: usize = 2 * LANES;

/// The penalty parameters for one step.
pub(crate) struct Penalty {
    /// The force for each unit of distance that a point is outside.
    pub(crate) stiffness: f32,
    /// That distance is clamped to this.
    pub(crate) max_violation: f32,
    /// A ball that is this much farther than the nearest gets a sixteenth of the nearest's weight.
    pub(crate) softness: f32,
    /// The fraction of the penalty force that is added to a point's multiplier.
    pub(crate) rate: f32,
}

/// A point that the balls must contain, its multiplier, and its number.
pub(crate) type Constraint = (Vec3, f32, u32);

/// Adds to `forces` the pull of each ball's `points` on it and on its first neighbours, and updates
/// their multipliers.
pub(crate) fn pull<'a>(
    balls: &[Vec4],
    neighbours: impl Iterator<Item = Around<'a>>,
    points: &mut [Vec<Constraint>],
    penalty: &Penalty,
    forces: &mut [Vec4],
) {
    let mut live: Vec<u32> = Vec::new();
    dispatch!(level(), simd => for ((ball, around), points) in balls.iter().zip(neighbours).zip(points) {
        // Without a branch, which could not be predicted.
        live.resize(points.len() + 1, 0);
        let mut count = 0;
        for (index, (point, multiplier, _)) in (0..).zip(points.iter()) {
            live[count] = index;
            count += usize::from((*multiplier > 0.0) | (point.distance_squared(ball.truncate()) > ball.w * ball.w));
        }
        if count == 0 {
            continue;
        }
        let live = &live[..count];
        if around.len() <= LANES {
            share::<_, 1>(simd, balls, around, (points, live), penalty, forces);
        } else {
            share::<_, 2>(simd, balls, around, (points, live), penalty, forces);
        }
    });
}

/// Shares out the pull of the `live` `points` among the first `N` vectors of the balls `around`.
#[inline(always)]
fn share<S: Simd, const N: usize>(
    simd: S,
    balls: &[Vec4],
    around: Around<'_>,
    (points, live): (&mut [Constraint], &[u32]),
    penalty: &Penalty,
    forces: &mut [Vec4],
) {
    let zero = f32x16::splat(simd, 0.0);
    let (mut groups, mut sums) = ([[zero; 4]; N], [[zero; 4]; N]);
    for (group, numbers) in groups.iter_mut().zip(around.chunks(LANES)) {
        let mut rows = [[9.0, 9.0, 9.0, 0.0]; LANES];
        rows.iter_mut()
            .zip(numbers)
            .for_each(|(row, other)| *row = balls[usize::from(*other)].to_array());
        *group = columns(simd, &rows);
    }
    for index in live {
        let (point, multiplier, _) = &mut points[*index as usize];
        let (mut offsets, mut weights, mut least) = ([[zero; 4]; N], [zero; N], zero + f32::MAX);
        for (offset, [x, y, z, radius]) in offsets.iter_mut().zip(groups) {
            let [dx, dy, dz] = [-x + point.x, -y + point.y, -z + point.z];
            *offset = [dx, dy, dz, (dx * dx + dy * dy + dz * dz + 1e-30).sqrt()];
            least = least.min(offset[3] - radius);
        }
        let gap = least.reduce_min();
        let force = penalty.stiffness * gap.min(penalty.max_violation);
        let pull = *multiplier + force;
        *multiplier = (*multiplier + penalty.rate * force).max(0.0);
        if pull <= 0.0 {
            continue;
        }
        let mut all = zero;
        for ((weight, offset), group) in weights.iter_mut().zip(offsets).zip(groups) {
            // Clamped, since products of tiny weights would be subnormal, which is slow.
            let root = (zero + penalty.softness) / (offset[3] - group[3] - gap + penalty.softness);
            let root = root.max(zero + 1e-3);
            *weight = (root * root) * (root * root);
            all += *weight;
        }
        let pull = pull / total(all);
        for ((sum, weight), [dx, dy, dz, distance]) in sums.iter_mut().zip(weights).zip(offsets) {
            let toward = weight * pull / distance;
            *sum = [
                sum[0] + dx * toward,
                sum[1] + dy * toward,
                sum[2] + dz * toward,
                sum[3] + weight * pull,
            ];
        }
    }
    for (sum, numbers) in sums.into_iter().zip(around.chunks(LANES)) {
        for (other, force) in numbers.iter().zip(rows_of(sum)) {
            forces[usize::from(*other)] += Vec4::from(force);
        }
    }
}
