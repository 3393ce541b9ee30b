//! How mass is spread through the union of some pieces, at an even density.
//!
//! Each piece has its moments in closed form. Where it overlaps larger ones, a bundle of parallel
//! lines through it finds what is left, exactly along each line. So pieces that do not overlap are
//! exact, and a thin piece gets as many lines as a thick one.

mod chord;
mod moments;

use glam::{DMat3, DQuat, DVec3};
use rayon::prelude::*;

use super::convex::Convex;
use crate::shape::Piece;
use chord::chord;
use moments::Moments;

/// About how many lines all pieces get together, and how many each gets at least.
const LINES: usize = 32_768;
const LEAST_LINES: usize = 233;

/// A product of inertia below this fraction of the moments is within the error of the lines. Left
/// alone, it would turn the axes of a symmetric body at random.
const NEGLIGIBLE: f64 = 2e-4;

/// The centre of mass and the inertia about it, for a mass of 1.
pub(crate) struct Distribution {
    pub(crate) center: DVec3,
    /// The principal moments of inertia.
    pub(crate) moments: DVec3,
    /// Turns x, y and z into the principal axes. Of the rotations that do, it is the least, since
    /// some engines ignore it.
    pub(crate) axes: DQuat,
}

impl Distribution {
    /// There must be a convex piece among `pieces`. If none has a volume, their points share the mass.
    pub(crate) fn of(pieces: &[Piece]) -> Self {
        let origin = pieces.iter().find_map(first_point).unwrap_or_default();
        let pieces: Vec<Convex> = pieces.iter().map(|it| Convex::new(it, origin, 1.0)).collect();
        let mut moments = of_union(&pieces);
        if moments.volume <= 0.0 {
            moments = pieces.iter().flat_map(|it| &it.points).copied().map(Moments::of_point).sum();
        }
        let (DVec3 { x, y, z }, axes) = principal_axes(moments.covariance());
        Self {
            center: origin + moments.center(),
            moments: DVec3::new(y + z, z + x, x + y),
            axes: DQuat::from_mat3(&axes).normalize(),
        }
    }
}

pub(crate) fn volume(piece: &Piece) -> f64 {
    Moments::of_piece(&Convex::new(piece, first_point(piece).unwrap_or_default(), 1.0)).volume
}

/// An origin near the piece keeps the second moments from cancelling.
fn first_point(piece: &Piece) -> Option<DVec3> {
    piece.core().0.first().copied()
}

fn of_union(pieces: &[Convex]) -> Moments {
    let solids = pieces.iter().map(|piece| (piece, Moments::of_piece(piece)));
    let mut solids: Vec<_> = solids.filter(|(_, whole)| whole.volume > 0.0).collect();
    solids.sort_by(|a, b| b.1.volume.total_cmp(&a.1.volume));
    let bounds: Vec<[DVec3; 2]> = solids.iter().map(|(piece, _)| piece.bounds()).collect();
    let lines = (LINES / solids.len().max(2)).max(LEAST_LINES);
    let own_share = |(index, &(piece, whole)): (usize, &(&Convex, Moments))| {
        let [low, high] = bounds[index];
        let meets =
            |other: &usize| (low.cmplt(bounds[*other][1]) & bounds[*other][0].cmplt(high)).all();
        let larger: Vec<&Convex> = (0..index).filter(meets).map(|other| solids[other].0).collect();
        if larger.is_empty() { whole } else { outside(piece, whole, &larger, lines) }
    };
    // Collected first, so that the sum has one order at any thread count.
    solids.par_iter().enumerate().map(own_share).collect::<Vec<_>>().into_iter().sum()
}

/// The part of `piece`, whose moments are `whole`, that is in none of `others`.
fn outside(piece: &Convex, whole: Moments, others: &[&Convex], lines: usize) -> Moments {
    let (spread, axes) = principal_axes(whole.covariance());
    let [u, v, direction] = [1, 2, 3].map(|step| axes.col((spread.max_position() + step) % 3));
    let extent = |axis: DVec3| {
        let along = || piece.points.iter().map(|point| point.dot(axis));
        let low = along().fold(f64::INFINITY, f64::min) - piece.radius;
        (axis * low, axis * (along().fold(f64::NEG_INFINITY, f64::max) + piece.radius - low))
    };
    let [(start_u, across_u), (start_v, across_v)] = [u, v].map(extent);
    let (mut all, mut left, mut covered) = (Moments::ZERO, Moments::ZERO, Vec::new());
    for (s, t) in fibonacci_lattice(lines) {
        let origin = start_u + across_u * s + start_v + across_v * t;
        let Some((from, to)) = chord(piece, origin, direction) else { continue };
        let rod = |from: f64, to: f64| {
            Moments::of_rod(origin + direction * from.midpoint(to), direction, to - from)
        };
        all = all + rod(from, to);
        covered.clear();
        let chords = others.iter().filter_map(|other| chord(other, origin, direction));
        covered.extend(chords.filter(|other| other.0 < to && from < other.1));
        covered.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut reached = from;
        for &(start, end) in covered.iter().chain([&(to, to)]) {
            if start > reached {
                left = left + rod(reached, start);
            }
            reached = reached.max(end);
        }
    }
    if all.volume <= 0.0 {
        return whole;
    }
    // The lines' error over the whole piece is known, and is taken off what is left in proportion.
    let weight = whole.volume / all.volume;
    left * weight + (whole + all * -weight) * (left.volume / all.volume)
}

/// At most `most` points in the unit square. No two share a coordinate, so an edge along an axis is
/// placed far better than by a grid.
fn fibonacci_lattice(most: usize) -> impl Iterator<Item = (f64, f64)> {
    let (mut step, mut count) = (1, 1);
    while step + count <= most {
        (step, count) = (count, step + count);
    }
    let place = move |nth: usize| ((nth % count) as f64 + 0.5) / count as f64;
    (0..count).map(move |nth| (place(nth), place(nth * step)))
}

/// The eigenvalues of a symmetric matrix, by Jacobi's rotations, and its eigenvectors as the columns
/// of the rotation that is nearest to none.
fn principal_axes(mut matrix: DMat3) -> (DVec3, DMat3) {
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(36) {
        let (pp, qq, pq) = (matrix.col(p)[p], matrix.col(q)[q], matrix.col(p)[q]);
        if pq.abs() <= NEGLIGIBLE * (pp + qq).abs() {
            continue;
        }
        let cotangent = (qq - pp) / (2.0 * pq);
        let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let mut turn = DMat3::IDENTITY;
        (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cosine, -tangent * cosine);
        (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tangent * cosine, cosine);
        (matrix, axes) = (turn.transpose() * matrix * turn, axes * turn);
    }
    let nearness = |order: &[usize; 3]| (0..3).map(|it| axes.col(order[it])[it].abs()).sum::<f64>();
    let orders = [[2, 1, 0], [2, 0, 1], [1, 2, 0], [1, 0, 2], [0, 2, 1], [0, 1, 2]].into_iter();
    let order = orders.max_by(|a, b| nearness(a).total_cmp(&nearness(b))).expect("there are six");
    let [x, y] = [0, 1].map(|it| axes.col(order[it]) * axes.col(order[it])[it].signum());
    (order.map(|it| matrix.col(it)[it]).into(), DMat3::from_cols(x, y, x.cross(y)))
}

#[cfg(test)]
mod tests;
