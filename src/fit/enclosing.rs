//! The smallest sphere around some spheres, by pivoting on the one that reaches farthest.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::outward;
use crate::shape::Sphere;

impl Sphere {
    /// The smallest sphere around `spheres`, with the promises of [`Method::Exact`](crate::Method):
    /// it holds every point of each, and is within 1e-6 of the least radius. `None` if there are
    /// none, one is not finite or has a negative radius, or the answer is beyond `f32`.
    pub fn enclosing(spheres: &[Self]) -> Option<Self> {
        let is_sound =
            |each: &Self| each.center.is_finite() && (0.0..f32::INFINITY).contains(&each.radius);
        if !spheres.iter().all(is_sound) {
            return None;
        }
        let mut basis = Basis::of(*spheres.first()?);
        let mut best = (f64::INFINITY, basis.center);
        // Each round raises the lower bound, and there are only so many bases.
        loop {
            let (reach, pivot) = farthest(spheres, basis.center);
            best = if reach < best.0 { (reach, basis.center) } else { best };
            if reach <= basis.at_least * (1.0 + 1e-9) || !basis.take_in(pivot) {
                break;
            }
        }
        let center = best.1.as_vec3();
        let reach = farthest(spheres, center.as_dvec3()).0;
        Some(outward::sphere(center, reach * reach * outward::F32_MARGIN))
            .filter(|all| all.radius.is_finite())
    }
}

/// How far `spheres` reach from `center`, and the first that reaches so far.
fn farthest(spheres: &[Sphere], center: DVec3) -> (f64, Sphere) {
    spheres.iter().fold((0.0, spheres[0]), |most, each| {
        let reach = each.center.as_dvec3().distance(center) + f64::from(each.radius);
        if reach > most.0 { (reach, *each) } else { most }
    })
}

/// The basis: the spheres that support the answer so far.
struct Basis {
    members: ArrayVec<Sphere, 4>,
    center: DVec3,
    /// No sphere around the members has a smaller radius.
    at_least: f64,
}

impl Basis {
    fn of(only: Sphere) -> Self {
        let (center, at_least) = (only.center.as_dvec3(), only.radius.into());
        Self { members: ArrayVec::from_iter([only]), center, at_least }
    }

    /// Becomes the basis of its members and `pivot`. False if `f64` finds none that is larger.
    fn take_in(&mut self, pivot: Sphere) -> bool {
        let mut best = Self::of(pivot);
        for subset in (1..1 << self.members.len()).filter(|subset| *subset != 0b1111) {
            let chosen = self.members.iter().enumerate().filter(|(nth, _)| subset >> nth & 1 == 1);
            let members = std::iter::once(pivot).chain(chosen.map(|(_, each)| *each)).collect();
            if let Some(other) = Self::touching(members).filter(|it| it.at_least > best.at_least) {
                best = other;
            }
        }
        let grows = best.at_least > self.at_least;
        if grows {
            *self = best;
        }
        grows
    }

    /// The sphere that all `members` touch from inside, if its centre lies among theirs.
    fn touching(members: ArrayVec<Sphere, 4>) -> Option<Self> {
        // Seen from the first member, a centre `x` at distance `d` must have, for each other,
        // `x·offset = (offset² - excess²) / 2 + d * excess`.
        let (origin, others) = (members[0].center.as_dvec3(), &members[1..]);
        let (mut offsets, mut excess, mut unused) = (DMat3::ZERO, DVec3::ZERO, DVec3::ONE);
        for (nth, other) in others.iter().enumerate() {
            *offsets.col_mut(nth) = other.center.as_dvec3() - origin;
            excess[nth] = f64::from(other.radius) - f64::from(members[0].radius);
            unused[nth] = 0.0;
        }
        let gram = offsets.transpose() * offsets;
        let known =
            (DVec3::new(gram.x_axis.x, gram.y_axis.y, gram.z_axis.z) - excess * excess) / 2.0;
        let inverse = (gram + DMat3::from_diagonal(unused)).try_inverse()?;
        let (fixed, sliding) = (inverse * known, inverse * excess);
        // `x² = d²` is then a quadratic in `d`, solved here without cancellation.
        let (a, b, c) = (1.0 - sliding.dot(excess), fixed.dot(excess), fixed.dot(known));
        let root = (b * b + a * c).sqrt();
        let distance = if b > 0.0 { (b + root) / a } else { c / (root - b) };
        let weights = fixed + sliding * distance;
        let weights = [1.0 - weights.element_sum(), weights.x, weights.y, weights.z];
        if !weights.iter().all(|weight| *weight >= 0.0) {
            return None;
        }
        let center = offsets * DVec3::from_slice(&weights[1..]);
        // The weighted variance of any of their points is a lower bound, so an ill-conditioned
        // subset can only lose to a better one. These are the points that touch.
        let (mut total, mut mean, mut square) = (0.0, DVec3::ZERO, 0.0);
        for (member, weight) in members.iter().zip(weights) {
            let out = member.center.as_dvec3() - origin - center;
            let point = out + out.normalize_or_zero() * f64::from(member.radius);
            let weight = weight * out.length();
            total += weight;
            mean += point * weight;
            square += point.length_squared() * weight;
        }
        let at_least = (square / total - (mean / total).length_squared()).sqrt();
        Some(Self { members, center: origin + center, at_least })
    }
}
