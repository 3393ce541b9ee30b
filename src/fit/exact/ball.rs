//! The smallest ball around at most four points, and the pivot that swaps one in.
//!
//! A centre is only ever a weighted mean of points, with weights that are not negative, and its
//! squared radius their weighted variance. No sphere around the points is smaller than that,
//! whatever the weights. So a degenerate or ill-conditioned subset cannot give a ball that is too
//! large; it only loses to a better subset.

use glam::{DVec3, Vec3};

/// How far outside a point still counts as inside, in squared radii: a few `f64` roundings.
const HELD: f64 = 1.0 + 1e-14;

pub(super) struct Ball {
    center: DVec3,
    radius: f64,
    /// With one place to spare.
    support: [Vec3; 5],
    count: usize,
}

impl Ball {
    pub(super) fn at(point: Vec3) -> Self {
        Self { center: point.as_dvec3(), radius: 0.0, support: [point; 5], count: 1 }
    }

    pub(super) fn radius(&self) -> f64 {
        self.radius
    }

    pub(super) fn rounded_center(&self) -> Vec3 {
        self.center.as_vec3()
    }

    /// The support points.
    pub(super) fn support(&self) -> &[Vec3] {
        &self.support[..self.count]
    }

    /// The squared distance from the rounded centre beyond which a point is outside the ball by
    /// more than `tolerance` of its radius.
    pub(super) fn limit_squared(&self, tolerance: f64) -> f64 {
        let rounding = self.center.distance(self.rounded_center().as_dvec3());
        let limit = self.radius * (1.0 + tolerance) + rounding;
        limit * limit
    }

    /// Becomes the smallest ball around its support and `point`, which lies outside. False, with
    /// nothing changed, if `f64` cannot tell that ball from this one.
    #[inline(always)]
    pub(super) fn take_in(&mut self, point: Vec3) -> bool {
        // With a known count, the search unrolls and stays in registers.
        match self.count {
            1 => self.take_in_beside::<1>(point),
            2 => self.take_in_beside::<2>(point),
            3 => self.take_in_beside::<3>(point),
            _ => self.take_in_beside::<4>(point),
        }
    }

    // With debug assertions, the inlined copies are so large that they take minutes to compile.
    #[cfg_attr(debug_assertions, inline(never))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_in_beside<const N: usize>(&mut self, point: Vec3) -> bool {
        // The new point is on the new surface, so it serves as the origin.
        let (origin, old) = (point.as_dvec3(), self.support);
        let mut offsets = [DVec3::ZERO; N];
        for (offset, held) in offsets.iter_mut().zip(old) {
            *offset = held.as_dvec3() - origin;
        }
        let best = smallest_through_origin(&offsets);
        let radius = best.variance.sqrt();
        if radius <= self.radius {
            return false;
        }
        (self.support[0], self.count) = (point, 1);
        for (index, held) in old.into_iter().take(N).enumerate() {
            // Written unconditionally, since a branch here would be mispredicted.
            self.support[self.count] = held;
            self.count += (best.members >> index & 1) as usize;
        }
        // Last, so that the compiler sees that nothing has overwritten them when they are next read.
        (self.center, self.radius) = (origin + best.center, radius);
        true
    }
}

/// A ball through the origin and some of the `offsets`: the other points, seen from it.
#[derive(Clone, Copy, Default)]
struct Candidate {
    center: DVec3,
    variance: f64,
    /// A bit for each offset that it passes through.
    members: u32,
}

impl Candidate {
    /// The ball that gives each of the `chosen` offsets its weight, and the origin the rest. `None`
    /// unless all weights are positive, which the NaN or infinity of a flat simplex is not.
    #[inline(always)]
    fn weighing<const N: usize>(
        chosen: [DVec3; N],
        members: u32,
        weights: [f64; N],
    ) -> Option<Self> {
        let is_inside = weights.iter().sum::<f64>() <= 1.0;
        if !weights.iter().fold(is_inside, |all, weight| all & (*weight > 0.0)) {
            return None;
        }
        // Unlike 0, -0 changes nothing that it is added to, so the first additions fall away.
        let mut ball = Self { center: -DVec3::ZERO, variance: -0.0, members };
        for (offset, weight) in chosen.into_iter().zip(weights) {
            ball.center += offset * weight;
            ball.variance += offset.length_squared() * weight;
        }
        ball.variance -= ball.center.length_squared();
        Some(ball)
    }

    /// Replaces `self` with `other` if that is larger, and says whether it then contains every offset.
    #[inline(always)]
    fn settled_by(&mut self, other: Option<Self>, offsets: &[DVec3]) -> bool {
        let Some(other) = other.filter(|other| other.variance > self.variance) else {
            return false;
        };
        *self = other;
        let holds = |offset: &DVec3| offset.distance_squared(other.center) <= other.variance * HELD;
        offsets.iter().fold(true, |all, offset| all & holds(offset))
    }
}

/// The smallest ball around `offsets` that passes through the origin: the largest candidate.
#[inline(always)]
fn smallest_through_origin<const N: usize>(offsets: &[DVec3; N]) -> Candidate {
    let mut best = Candidate::default();
    let mut longest = (offsets[0], 1);
    for (index, offset) in offsets.iter().enumerate().skip(1) {
        if offset.length_squared() > longest.0.length_squared() {
            longest = (*offset, 1 << index);
        }
    }
    let edge = Candidate::weighing([longest.0], longest.1, [0.5]);
    if best.settled_by(edge, offsets) || N == 1 {
        return best;
    }
    for j in 1..N {
        for i in 0..j {
            let [a, b] = [offsets[i], offsets[j]];
            let triangle = Candidate::weighing([a, b], 1 << i | 1 << j, triangle_weights(a, b));
            if best.settled_by(triangle, offsets) {
                return best;
            }
        }
    }
    for [i, j, k] in [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]] {
        if k < N {
            let ([a, b, c], members) =
                ([offsets[i], offsets[j], offsets[k]], 1 << i | 1 << j | 1 << k);
            if best.settled_by(
                Candidate::weighing([a, b, c], members, tetrahedron_weights(a, b, c)),
                offsets,
            ) {
                return best;
            }
        }
    }
    best
}

/// The weights of `a` and `b` in the circumcentre of the triangle that they make with the origin.
#[inline(always)]
fn triangle_weights(a: DVec3, b: DVec3) -> [f64; 2] {
    // The cross product and the third side keep their digits in a needle, where a Gram matrix cancels.
    let scale = 0.5 / a.cross(b).length_squared();
    let side = a - b;
    [b.length_squared() * a.dot(side) * scale, -a.length_squared() * b.dot(side) * scale]
}

/// The same for a tetrahedron.
#[inline(always)]
fn tetrahedron_weights(a: DVec3, b: DVec3, c: DVec3) -> [f64; 3] {
    let faces = [b.cross(c), c.cross(a), a.cross(b)];
    let scale = 1.0 / a.dot(faces[0]);
    let sum = faces[0] * a.length_squared()
        + faces[1] * b.length_squared()
        + faces[2] * c.length_squared();
    let center = sum * (0.5 * scale);
    faces.map(|face| center.dot(face) * scale)
}
