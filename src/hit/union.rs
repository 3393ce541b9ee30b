//! Hit tests between unions of pieces: the deepest overlap of any pair, or the earliest impact.

use glam::{DMat3, DVec3, Vec3};

use super::broad::{self, Bounds};
use super::general::{self, Core};
use super::{flipped_contact, flipped_impact};
use crate::shape::{Aabb, Contact, Impact, Piece, Ray};

pub(crate) enum Member {
    Piece(Piece),
    /// Kept by its corners, which a centre and a size would round, and which may be infinite.
    Aabb(Aabb),
    /// Of a mesh. It is hit from either side.
    Triangle([Vec3; 3]),
}

impl Member {
    /// `None` for a triangle.
    fn piece(&self) -> Option<Piece> {
        match self {
            Self::Piece(piece) => Some(piece.clone()),
            Self::Aabb(aabb) => Some(Piece::Box((*aabb).into())),
            Self::Triangle(_) => None,
        }
    }

    fn core(&self) -> Option<Core> {
        match self {
            Self::Triangle(corners) => Some((corners.map(|it| it.as_dvec3()).into(), 0.0)),
            _ => general::core(&self.piece()?),
        }
    }

    /// A box along the rows of `frame` that holds it, and all that a test could take to touch it.
    fn bounds(&self, frame: DMat3) -> Bounds {
        let core = self.core().filter(|_| !matches!(self, Self::Aabb(_)));
        let Some((points, radius)) = core else { return [DVec3::NEG_INFINITY, DVec3::INFINITY] };
        let turned = || points.iter().map(|point| frame * *point);
        let (low, high) =
            (turned().fold(DVec3::MAX, DVec3::min), turned().fold(DVec3::MIN, DVec3::max));
        let margin = radius + 1e-6 * (radius + low.abs().max(high.abs()).max_element());
        [low - margin, high + margin]
    }

    fn contact(&self, other: &Self) -> Option<Contact> {
        match (self, other) {
            (Self::Aabb(a), Self::Aabb(b)) => a.contact_aabb(*b),
            (Self::Piece(Piece::Sphere(a)), Self::Aabb(b)) => a.contact_aabb(*b),
            (Self::Aabb(_), Self::Piece(Piece::Sphere(_))) => {
                other.contact(self).map(flipped_contact)
            }
            _ => match self.piece().zip(other.piece()) {
                Some((a, b)) => a.contact(&b),
                None => general::contact(&self.core()?, &other.core()?),
            },
        }
    }

    fn sweep(&self, motion: Vec3, other: &Self) -> Option<Impact> {
        match (self, other) {
            (Self::Aabb(a), Self::Aabb(b)) => a.sweep_aabb(motion, *b),
            (Self::Piece(Piece::Sphere(a)), Self::Aabb(b)) => a.sweep_aabb(motion, *b),
            (Self::Aabb(_), Self::Piece(Piece::Sphere(_))) => {
                other.sweep(-motion, self).map(|hit| flipped_impact(hit, motion))
            }
            _ => match self.piece().zip(other.piece()) {
                Some((a, b)) => a.sweep(motion, &b),
                None => general::sweep(&self.core()?, motion, &other.core()?),
            },
        }
    }
}

/// Of the pairs that may meet as `a` moves by `motion`, the answer of `test` with the least score.
/// Ties go to the first of `b`, and then of `a`.
fn least<T>(
    (a, b): (&[Member], &[Member]),
    motion: Vec3,
    test: impl Fn(&Member, &Member) -> Option<(f32, T)>,
) -> Option<T> {
    // With the motion along z, the boxes of what moves grow on that axis alone.
    let along = motion.as_dvec3().normalize_or(DVec3::Z);
    let (x, y) = along.any_orthonormal_pair();
    let (frame, reach) = (DMat3::from_cols(x, y, along).transpose(), motion.as_dvec3().length());
    let swept =
        a.iter().map(|it| it.bounds(frame)).map(|[low, high]| [low, high + DVec3::Z * reach]);
    let still: Vec<Bounds> = b.iter().map(|it| it.bounds(frame)).collect();
    let mut best: Option<((f32, usize, usize), T)> = None;
    broad::pairs(&swept.collect::<Vec<_>>(), &still, &mut |in_a, in_b| {
        if let Some((score, answer)) = test(&a[in_a], &b[in_b])
            && best.as_ref().is_none_or(|(rank, _)| (score, in_b, in_a) < *rank)
        {
            best = Some(((score, in_b, in_a), answer));
        }
    });
    best.map(|(_, answer)| answer)
}

pub(crate) fn contact(a: &[Member], b: &[Member]) -> Option<Contact> {
    least((a, b), Vec3::ZERO, |a, b| a.contact(b).map(|hit| (-hit.depth, hit)))
}

pub(crate) fn sweep(a: &[Member], motion: Vec3, b: &[Member]) -> Option<Impact> {
    let overlap = contact(a, b).map(Contact::at_start);
    overlap.or_else(|| least((a, b), motion, |a, b| a.sweep(motion, b).map(|hit| (hit.time, hit))))
}

pub(crate) fn cast(ray: Ray, members: &[Member]) -> Option<Impact> {
    let impacts = members.iter().filter_map(|member| match member {
        Member::Piece(piece) => ray.cast_piece(piece),
        Member::Aabb(aabb) => ray.cast_aabb(*aabb),
        Member::Triangle(corners) => cast_triangle(ray, corners),
    });
    impacts.min_by(|a, b| a.time.total_cmp(&b.time))
}

/// By the signed volumes that the ray spans with the edges. Two triangles get the same volume for
/// the edge that they share, so no ray slips between them.
fn cast_triangle(ray: Ray, corners: &[Vec3; 3]) -> Option<Impact> {
    let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin);
    let sides = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(direction)));
    if sides.min_element() < 0.0 && sides.max_element() > 0.0 {
        return None;
    }
    let normal = (b - a).cross(c - a);
    let approach = normal.dot(direction);
    if approach == 0.0 {
        return general::cast(ray, &Member::Triangle(*corners).core()?);
    }
    let (time, facing) = (normal.dot(a) / approach + 0.0, normal.normalize() * -approach.signum());
    (time >= 0.0).then(|| Impact::new(origin + direction * time, facing, time))
}
