//! The integrals of 1, x and x xᵀ over a solid, in closed form.

use std::f64::consts::PI;
use std::iter::Sum;
use std::ops::{Add, Mul};

use glam::{DMat3, DVec3};

use crate::solid::convex::Convex;

/// About the origin.
#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub(super) volume: f64,
    first: DVec3,
    second: DMat3,
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl Moments {
    pub(super) const ZERO: Self = Self { volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    /// Of a `volume` whose points have this mean and covariance.
    fn spread(volume: f64, center: DVec3, covariance: DMat3) -> Self {
        Self { volume, first: center * volume, second: (covariance + outer(center)) * volume }
    }

    pub(super) fn of_point(point: DVec3) -> Self {
        Self::spread(1.0, point, DMat3::ZERO)
    }

    /// Of a thin rod with a cross-section of 1, which runs `length` along the unit `direction`.
    pub(super) fn of_rod(middle: DVec3, direction: DVec3, length: f64) -> Self {
        Self::spread(length, middle, outer(direction) * (length * length / 12.0))
    }

    pub(super) fn of_piece(piece: &Convex) -> Self {
        let (Some(&a), Some(&b)) = (piece.points.first(), piece.points.last()) else {
            return Self::ZERO;
        };
        if piece.faces.is_empty() {
            return Self::of_capsule(a, b, piece.radius);
        }
        let cone = |(face, _): &([u32; 3], DVec3)| {
            let [p, q, r] = face.map(|corner| piece.points[corner as usize]);
            let corners = [a, p, q, r];
            let center = corners.iter().sum::<DVec3>() / 4.0;
            let covariance = corners.map(|it| outer(it - center)).iter().sum::<DMat3>() / 20.0;
            Self::spread((p - a).cross(q - a).dot(r - a) / 6.0, center, covariance)
        };
        piece.faces.iter().map(cone).sum()
    }

    /// A cylinder and two half balls. The centre of each half is 3/8 of the radius beyond its end.
    fn of_capsule(a: DVec3, b: DVec3, radius: f64) -> Self {
        let (length, along) = (a.distance(b), outer((b - a).normalize_or_zero()));
        let (squared, middle) = (radius * radius, a.midpoint(b));
        let across = (DMat3::IDENTITY - along) * (squared / 4.0);
        let cylinder = across + along * (length * length / 12.0);
        let apart = length * length / 4.0 + length * radius * 3.0 / 8.0;
        let ends = DMat3::IDENTITY * (squared / 5.0) + along * apart;
        Self::spread(PI * squared * length, middle, cylinder)
            + Self::spread(PI * squared * radius * 4.0 / 3.0, middle, ends)
    }

    pub(super) fn center(self) -> DVec3 {
        self.first / self.volume
    }

    pub(super) fn covariance(self) -> DMat3 {
        self.second / self.volume - outer(self.center())
    }
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            volume: self.volume + other.volume,
            first: self.first + other.first,
            second: self.second + other.second,
        }
    }
}

impl Mul<f64> for Moments {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self {
            volume: self.volume * factor,
            first: self.first * factor,
            second: self.second * factor,
        }
    }
}

impl Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::ZERO, Self::add)
    }
}
