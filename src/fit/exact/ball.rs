//! The smallest ball around at most four points, and the pivot that swaps one in.
//!
//! A centre is only ever a weighted mean of points, with weights that are not negative, and its
//! squared radius their weighted variance. No sphere around the points is smaller than that,
//! whatever the weights. So a degenerate or ill-conditioned subset cannot give a ball that is too
//! large; it only loses to a better subset.

use glam::{DVec3, Vec3};

/// How far outside, in squared radii, a point still counts as held: a few `f64` roundings.
const HELD: f64 = 1.0 + 1e-14;

pub(super) struct Ball {
    center: DVec3,
    radius: f64,
    support: [Vec3; 4],
    count: usize,
}

impl Ball {
    pub(super) fn at(point: Vec3) -> Self {
        Self { center: point.as_dvec3(), radius: 0.0, support: [point; 4], count: 1 }
    }

    pub(super) fn radius(&self) -> f64 {
        self.radius
    }

    pub(super) fn rounded_center(&self) -> Vec3 {
        self.center.as_vec3()
    }

    /// The points that decide the ball.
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
    pub(super) fn take_in(&mut self, point: Vec3) -> bool {
        // The new point is on the new surface, so it serves as the origin.
        let origin = point.as_dvec3();
        let offsets = self.support.map(|held| held.as_dvec3() - origin);
        let best = smallest_through_origin(&offsets[..self.count]);
        let radius = best.variance.sqrt();
        if radius <= self.radius {
            return false;
        }
        let mut support = [point; 4];
        let mut count = 1;
        for (index, held) in self.support().iter().enumerate() {
            if best.members & (1 << index) != 0 {
                support[count] = *held;
                count += 1;
            }
        }
        *self = Self { center: origin + best.center, radius, support, count };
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
        offsets: &[DVec3],
        chosen: [usize; N],
        weights: [f64; N],
    ) -> Option<Self> {
        if !(weights.iter().all(|weight| *weight > 0.0) && weights.iter().sum::<f64>() <= 1.0) {
            return None;
        }
        let mut ball = Self::default();
        for (index, weight) in chosen.into_iter().zip(weights) {
            ball.center += offsets[index] * weight;
            ball.variance += offsets[index].length_squared() * weight;
            ball.members |= 1 << index;
        }
        ball.variance -= ball.center.length_squared();
        Some(ball)
    }

    /// Replaces `self` with `other` if that is larger, and says whether it then holds every offset.
    #[inline(always)]
    fn settled_by(&mut self, other: Option<Self>, offsets: &[DVec3]) -> bool {
        let Some(other) = other.filter(|other| other.variance > self.variance) else {
            return false;
        };
        *self = other;
        offsets.iter().all(|offset| offset.distance_squared(other.center) <= other.variance * HELD)
    }
}

/// The smallest ball around `offsets` that passes through the origin: the largest candidate.
fn smallest_through_origin(offsets: &[DVec3]) -> Candidate {
    let mut best = Candidate::default();
    let longer = |a: usize, b: usize| {
        if offsets[b].length_squared() > offsets[a].length_squared() { b } else { a }
    };
    let longest = (1..offsets.len()).fold(0, longer);
    if best.settled_by(Candidate::weighing(offsets, [longest], [0.5]), offsets) {
        return best;
    }
    for j in 1..offsets.len() {
        for i in 0..j {
            let weights = triangle_weights(offsets[i], offsets[j]);
            if best.settled_by(Candidate::weighing(offsets, [i, j], weights), offsets) {
                return best;
            }
        }
    }
    for chosen @ [i, j, k] in [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]] {
        if k < offsets.len() {
            let weights = tetrahedron_weights(offsets[i], offsets[j], offsets[k]);
            if best.settled_by(Candidate::weighing(offsets, chosen, weights), offsets) {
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
