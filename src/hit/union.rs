//! Hit tests between unions of pieces: the deepest overlap of any pair, or the earliest impact.

use std::borrow::Cow;

use glam::Vec3;

use super::{flipped_contact, flipped_impact};
use crate::shape::{Aabb, Contact, Impact, Piece, Ray};

pub(crate) enum Member {
    Piece(Piece),
    /// Kept by its corners, which a centre and a size would round, and which may be infinite.
    Aabb(Aabb),
}

impl Member {
    fn piece(&self) -> Cow<'_, Piece> {
        match self {
            Self::Piece(piece) => Cow::Borrowed(piece),
            Self::Aabb(aabb) => Cow::Owned(Piece::Box((*aabb).into())),
        }
    }

    fn contact(&self, other: &Self) -> Option<Contact> {
        match (self, other) {
            (Self::Aabb(a), Self::Aabb(b)) => a.contact_aabb(*b),
            (Self::Piece(Piece::Sphere(a)), Self::Aabb(b)) => a.contact_aabb(*b),
            (Self::Aabb(_), Self::Piece(Piece::Sphere(_))) => {
                other.contact(self).map(flipped_contact)
            }
            _ => self.piece().contact(&other.piece()),
        }
    }

    fn sweep(&self, motion: Vec3, other: &Self) -> Option<Impact> {
        match (self, other) {
            (Self::Aabb(a), Self::Aabb(b)) => a.sweep_aabb(motion, *b),
            (Self::Piece(Piece::Sphere(a)), Self::Aabb(b)) => a.sweep_aabb(motion, *b),
            (Self::Aabb(_), Self::Piece(Piece::Sphere(_))) => {
                other.sweep(-motion, self).map(|hit| flipped_impact(hit, motion))
            }
            _ => self.piece().sweep(motion, &other.piece()),
        }
    }
}

fn pairs<'a>(a: &'a [Member], b: &'a [Member]) -> impl Iterator<Item = (&'a Member, &'a Member)> {
    b.iter().flat_map(move |b| a.iter().map(move |a| (a, b)))
}

fn earliest(impacts: impl Iterator<Item = Impact>) -> Option<Impact> {
    impacts.min_by(|a, b| a.time.total_cmp(&b.time))
}

pub(crate) fn contact(a: &[Member], b: &[Member]) -> Option<Contact> {
    pairs(a, b).filter_map(|(a, b)| a.contact(b)).min_by(|a, b| b.depth.total_cmp(&a.depth))
}

pub(crate) fn sweep(a: &[Member], motion: Vec3, b: &[Member]) -> Option<Impact> {
    let overlap = contact(a, b).map(Contact::at_start);
    overlap.or_else(|| earliest(pairs(a, b).filter_map(|(a, b)| a.sweep(motion, b))))
}

pub(crate) fn cast(ray: Ray, members: &[Member]) -> Option<Impact> {
    earliest(members.iter().filter_map(|member| match member {
        Member::Piece(piece) => ray.cast_piece(piece),
        Member::Aabb(aabb) => ray.cast_aabb(*aabb),
    }))
}
