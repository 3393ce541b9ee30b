use glam::{Affine3A, DMat3, Vec3};

use super::round_up;

/// A solid sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
pub struct Sphere {
    /// The centre.
    pub center: Vec3,
    /// The radius, which is not negative.
    pub radius: f32,
}

impl Sphere {
    /// The sphere of `radius` about `center`.
    pub const fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }

    /// The sphere of a model that stands at `position`: its centre is that plus its own.
    #[must_use]
    pub fn placed(self, position: Vec3) -> Self {
        Self::new(self.center + position, self.radius)
    }

    /// The smallest sphere that holds both, with its radius rounded up.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let (large, small) =
            if self.radius >= other.radius { (self, other) } else { (other, self) };
        let (from, to) = (large.center.as_dvec3(), small.center.as_dvec3());
        let distance = from.distance(to);
        let sticks_out = distance + f64::from(small.radius) - f64::from(large.radius);
        if sticks_out <= 0.0 {
            return large;
        }
        let center = (from + (to - from) * (0.5 * sticks_out / distance)).as_vec3();
        let reach = |sphere: Self| {
            center.as_dvec3().distance(sphere.center.as_dvec3()) + f64::from(sphere.radius)
        };
        Self::new(center, round_up(reach(large).max(reach(small))))
    }

    /// A sphere that holds this one after `transform`, which may shear, mirror and scale unevenly.
    /// It is within 1e-6 of the smallest such, but fitting the transformed vertices is often tighter.
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        let transform = transform.as_daffine3();
        let center = transform.transform_point3(self.center.as_dvec3());
        let rounding = center.distance(center.as_vec3().as_dvec3());
        let radius = f64::from(self.radius) * greatest_stretch(transform.matrix3) + rounding;
        Self::new(center.as_vec3(), round_up(radius))
    }
}

/// An upper bound on the greatest singular value. The longest column is too little under shear.
pub(crate) fn greatest_stretch(matrix: DMat3) -> f64 {
    // A symmetric matrix's greatest eigenvalue lies between its greatest diagonal entry and its
    // greatest absolute column sum. Each squaring takes the root of the ratio between those two.
    let mut power = matrix.transpose() * matrix;
    let mut stretch = 1.0;
    for roots in 1..=24 {
        let upper =
            [0, 1, 2].map(|i| power.col(i).abs().element_sum()).into_iter().fold(0.0, f64::max);
        let lower = [0, 1, 2].map(|i| power.col(i)[i]).into_iter().fold(0.0, f64::max);
        stretch *= (0..roots).fold(upper, |value, _| value.sqrt());
        if upper <= lower * (1.0 + 5e-7 * f64::from(1 << roots)) {
            break;
        }
        power = (power / upper) * (power / upper);
    }
    stretch
}
