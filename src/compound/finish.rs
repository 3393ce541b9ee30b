//! Turns cells into stored pieces that hold the whole model. Nothing else bears on that.
//!
//! The cells tile space. Within a convex cell, each extreme point of the solid is a corner of a
//! clipped face, or a corner of the cell that lies in the solid. So the hull of those holds the
//! solid's share of the cell.

use std::cell::RefCell;

use glam::{DVec3, DVec4, Vec3};

use super::cells::section;
use super::field::Field;
use crate::hull::OuterHull;
use crate::shape::{Capsule, Hull, Piece, Sphere};
use crate::solid::convex::Convex;
use crate::solid::least_thickness;
use crate::solid::overshoot::overshoot;
use crate::solid::polygon::{clip_by_all, height};
use crate::solid::polytope::spanning;
use crate::solid::tree::Tree;

/// More than `f64` rounding can move a clipped corner, in the unit ball.
const CLIPPING: f64 = 1e-11;

/// A piece, in the world and in the unit ball.
#[derive(Clone)]
pub(super) struct Placed {
    piece: Piece,
    convex: Convex,
    volume: f64,
}

/// The hull of some cells, and the primitives that add little to its mean distance.
pub(super) struct Finished {
    hull: Placed,
    primitives: Vec<Placed>,
}

/// How much looser than its hull a primitive may be, in the unit ball.
#[derive(Clone, Copy)]
pub(super) struct Leeway {
    /// What it may add to its piece's mean distance.
    pub(super) rise: f64,
    /// It may raise the compound's overshoot to this, and never from under `limit` to over it.
    pub(super) overshoot: f64,
    pub(super) limit: f64,
}

pub(super) struct Finisher<'a> {
    tree: &'a Tree<'a>,
    /// The lowest y, if the model has a flat base there.
    ground: Option<f64>,
    pub(super) leeway: Leeway,
}

impl<'a> Finisher<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, leeway: Leeway) -> Self {
        let lowest = f64::from(tree.bounds(tree.root())[0].y);
        let mut feet = Vec::new();
        let is_low = |point: &DVec3| point.y <= lowest + 1e-4;
        tree.each_face(
            |[low, _]| is_low(&low),
            |face| feet.extend(tree.corners(face).into_iter().filter(is_low)),
        );
        let [a, b, c, _] = spanning(&feet).map(|index| feet[index]);
        Self { tree, ground: ((b - a).cross(c - a).length() > 1e-3).then_some(lowest), leeway }
    }

    /// One piece around everything, with at most `most` corners if it is a hull.
    pub(super) fn whole(&self, most: usize) -> Finished {
        self.around(&self.content(&[Vec::new()], None), 0.0, most)
    }

    /// The piece of some cells, each given by its planes. `None` if they are empty.
    pub(super) fn of_cells(&self, cells: &[Vec<DVec4>], field: &Field<'_>) -> Option<Finished> {
        let points = Some(self.content(cells, Some(field))).filter(|points| !points.is_empty())?;
        let Sphere { center, radius } = self.tree.frame;
        let margin = CLIPPING * (f64::from(radius) + center.as_dvec3().length());
        Some(self.around(&points, margin, Hull::MOST_IN_COMPOUND))
    }

    /// Points in the world whose hull holds the solid's share of `cells`.
    fn content(&self, cells: &[Vec<DVec4>], field: Option<&Field<'_>>) -> Vec<DVec3> {
        let tree = self.tree;
        let (origin, size) = (tree.frame.center.as_dvec3(), f64::from(tree.frame.radius));
        let (mut points, mut is_taken) = (Vec::new(), vec![false; tree.vertices.len()]);
        let mut take = |vertex: u32| {
            let is_new = !std::mem::replace(&mut is_taken[vertex as usize], true);
            is_new.then(|| Vec3::from(tree.vertices[vertex as usize]).as_dvec3())
        };
        let (mut polygon, mut spare) = (Vec::new(), Vec::new());
        for planes in cells {
            // The planes that cut the box which was entered last, and so the leaf that is being visited.
            let cutting = RefCell::new(Vec::new());
            let enters = |[low, high]: [DVec3; 2]| {
                let mut cutting = cutting.borrow_mut();
                cutting.clear();
                planes.iter().all(|plane| {
                    let rises = plane.truncate().cmpgt(DVec3::ZERO);
                    cutting.extend(
                        (height(*plane, DVec3::select(rises, high, low)) > 0.0).then_some(*plane),
                    );
                    height(*plane, DVec3::select(rises, low, high)) <= 0.0
                })
            };
            tree.each_face(enters, |face| {
                let cutting = cutting.borrow();
                if cutting.is_empty() {
                    return face.iter().for_each(|vertex| points.extend(take(*vertex)));
                }
                let corners = tree.corners(face);
                polygon.clear();
                polygon.extend(corners);
                clip_by_all(&mut polygon, cutting.iter().copied(), &mut spare);
                for point in &polygon {
                    match corners.iter().position(|corner| corner == point) {
                        Some(corner) => points.extend(take(face[corner])),
                        None => points.push(origin + point * size),
                    }
                }
            });
            // Each corner lies on three planes, so it is found on the last of them.
            for (index, plane) in planes.iter().enumerate().skip(2) {
                let others = planes[..index].iter().chain(&planes[index + 1..]).copied();
                let corners = section(*plane, others).into_iter();
                let inside =
                    corners.filter(|it| field.is_some_and(|field| field.may_be_inside(*it)));
                points.extend(inside.map(|corner| origin + corner * size));
            }
        }
        points
    }

    fn around(&self, points: &[DVec3], margin: f64, most: usize) -> Finished {
        let radius = f64::from(self.tree.frame.radius);
        let thickness = least_thickness(radius);
        let outer = OuterHull::new(points, margin, thickness, most);
        let (hull, volume) = outer.simplified();
        let place =
            |piece: Piece, volume| Placed { convex: self.tree.convex(&piece), piece, volume };
        let hull = place(Piece::Hull(hull), volume);
        let solid = outer.oriented_box(points, margin, thickness);
        let lowest = hull.convex.bounds()[0].y;
        let stands = self.ground.is_some_and(|ground| lowest < ground + 1e-3);
        let mut primitives =
            if stands { Vec::new() } else { outer.round_pieces(points, margin, solid) };
        primitives.extend(outer.keeps_floors(solid).then_some(Piece::Box(solid)));
        let rated = |piece: Piece| {
            let size = match piece {
                Piece::Sphere(Sphere { center, radius }) => {
                    Capsule { a: center, b: center, radius }.volume()
                }
                Piece::Capsule(capsule) => capsule.volume(),
                _ => solid.size.as_dvec3().element_product(),
            };
            let rise = (size - volume) / outer.area() / radius;
            let placed =
                (rise < self.leeway.rise && piece.is_valid()).then(|| place(piece, size))?;
            let sinks = self
                .ground
                .is_some_and(|ground| placed.convex.bounds()[0].y < ground.min(lowest) - 1e-4);
            (!sinks).then_some(placed)
        };
        Finished { primitives: primitives.into_iter().filter_map(rated).collect(), hull }
    }

    /// The pieces of a compound, the largest first, and its overshoot in the unit ball. There are
    /// none if one overflows `f32`, or if the overshoot is found to be over `at_most`.
    pub(super) fn assemble(&self, finished: &[&Finished], at_most: f64) -> (Vec<Piece>, f64) {
        let mut chosen: Vec<&Placed> = finished.iter().map(|it| &it.hull).collect();
        if chosen.iter().any(|it| !it.piece.is_valid()) {
            return (Vec::new(), f64::INFINITY);
        }
        let mut convexes: Vec<Convex> = chosen.iter().map(|it| it.convex.clone()).collect();
        let is_round = |it: &&Finished| it.primitives.iter().any(|it| it.convex.radius > 0.0);
        let at_most = if finished.iter().any(is_round) { f64::MAX } else { at_most };
        let mut worst = overshoot(self.tree, &convexes, 0..convexes.len(), [0.0, at_most]);
        if worst > at_most {
            return (Vec::new(), worst);
        }
        let limit = if worst <= self.leeway.limit { self.leeway.limit } else { f64::MAX };
        let allowed = (worst * 1.004 + 5e-5).max(self.leeway.overshoot).min(limit);
        for (index, Finished { primitives, .. }) in finished.iter().enumerate() {
            for primitive in primitives {
                let hull = std::mem::replace(&mut convexes[index], primitive.convex.clone());
                let is_same = matches!(primitive.piece, Piece::Box(_))
                    && primitive.volume < 1.0001 * chosen[index].volume;
                let reached = if is_same {
                    worst
                } else {
                    overshoot(self.tree, &convexes, index..index + 1, [worst, allowed])
                };
                if reached <= allowed {
                    (chosen[index], worst) = (primitive, reached);
                    break;
                }
                convexes[index] = hull;
            }
        }
        // A round piece can be tighter than its hull.
        if chosen.iter().any(|it| it.convex.radius > 0.0) {
            worst = overshoot(self.tree, &convexes, 0..convexes.len(), [0.0, f64::MAX]);
        }
        chosen.sort_by(|a, b| b.volume.total_cmp(&a.volume));
        (chosen.into_iter().map(|it| it.piece.clone()).collect(), worst)
    }
}
