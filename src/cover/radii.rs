//! Finds every point of the surface that some balls miss, without sampling.
//!
//! The power diagram partitions space: a point belongs to the ball for which `|p - c|² - r²` is least.
//! Its cells are convex, and so are balls. So if each face is clipped to each cell, and the cell's
//! ball contains the corners of the result, the balls contain every face.

use glam::{DVec3, DVec4};

use crate::random::Random;
use crate::solid::polygon;
use crate::solid::polytope::bounds;
use crate::solid::tree::{Node, Tree};

/// Each cell is taken this much larger, in power. That is far above the rounding of `f64` in the unit
/// ball, so neighbouring pieces overlap and no sliver falls between them.
const OVERLAP: f64 = 1e-13;

/// A face that may touch more cells than this is bisected first.
const MAX_CELLS: usize = 6;
const MAX_HALVINGS: u32 = 16;

pub(super) const EVERYWHERE: DVec4 = DVec4::new(0.0, 0.0, 0.0, 4.0);

pub(super) fn power(point: DVec3, ball: DVec4) -> f64 {
    point.distance_squared(ball.truncate()) - ball.w * ball.w
}

pub(super) fn overlap(a: DVec4, b: DVec4) -> bool {
    power(a.truncate(), b.with_w(a.w + b.w)) <= 0.0
}

/// Calls `missed` with each clipped corner that is outside its ball, and the index of that ball. What
/// lies outside `region` may be skipped.
pub(super) fn find_missed(
    tree: &Tree<'_>,
    balls: &[DVec4],
    region: DVec4,
    missed: impl FnMut(usize, DVec3),
) {
    search(tree, &[], balls, region, missed);
}

/// The same, but for the faces that are `skipped`.
pub(super) fn find_most_missed(
    tree: &Tree<'_>,
    skipped: &[bool],
    balls: &[DVec4],
    missed: impl FnMut(usize, DVec3),
) {
    search(tree, skipped, balls, EVERYWHERE, missed);
}

/// For each face, whether it is one of many long slivers and need not guide a descent. Each costs as
/// much as a wide face, and those that are left lie close beside it.
pub(super) fn spare_slivers(tree: &Tree<'_>) -> Vec<bool> {
    const SPACING: f64 = 0.02;
    const KEPT: usize = 300;
    let width = |face: &[u32; 3]| {
        let [a, b, c] = tree.corners(face);
        let squared = a.distance_squared(b).max(a.distance_squared(c));
        (squared > 0.01)
            .then(|| (b - a).cross(c - a).length() / squared.sqrt())
            .filter(|it| *it < SPACING)
    };
    let (count, mut random) = (tree.faces.iter().filter_map(width).count(), Random(0));
    let mut is_spare = |width: f64| {
        f64::from(random.next_f32()) > (width / SPACING).max(KEPT as f64 / count as f64)
    };
    let faces = tree.faces.iter().take_while(|_| count > KEPT);
    faces.map(|face| width(face).is_some_and(&mut is_spare)).collect()
}

fn search(
    tree: &Tree<'_>,
    skipped: &[bool],
    balls: &[DVec4],
    region: DVec4,
    missed: impl FnMut(usize, DVec3),
) {
    let (near, (polygon, spare, halves)) = ((0..balls.len()).collect(), Default::default());
    Clipper { tree, skipped, balls, region, near, polygon, spare, halves, missed }
        .node(tree.root(), 0);
}

struct Clipper<'a, F> {
    tree: &'a Tree<'a>,
    skipped: &'a [bool],
    balls: &'a [DVec4],
    region: DVec4,
    /// A stack of lists: for each region on the way down, the balls whose cells may reach it.
    near: Vec<usize>,
    polygon: Vec<DVec3>,
    spare: Vec<DVec3>,
    /// Room for the parts of a face.
    halves: Vec<Vec<DVec3>>,
    missed: F,
}

impl<F: FnMut(usize, DVec3)> Clipper<'_, F> {
    /// Pushes those balls from `first` on whose cells may reach `region`. False if the region can be
    /// skipped, as when one ball contains it. Dropping a ball by mistake is safe: its cell goes to the
    /// others.
    fn narrow(&mut self, region: DVec4, first: usize) -> bool {
        if !overlap(region, self.region) {
            return false;
        }
        let (center, mut best) = (region.truncate(), (f64::INFINITY, DVec3::ZERO));
        for ball in self.near[first..].iter().map(|ball| self.balls[*ball]) {
            if ball.w > region.w && power(center, ball.with_w(ball.w - region.w)) <= 0.0 {
                return false;
            } else if power(center, ball) < best.0 {
                best = (power(center, ball), ball.truncate());
            }
        }
        for at in first..self.near.len() {
            let ball = self.balls[self.near[at]];
            let lead = power(center, ball) - best.0;
            if lead * lead <= 4.0 * region.w * region.w * best.1.distance_squared(ball.truncate()) {
                self.near.push(self.near[at]);
            }
        }
        true
    }

    fn node(&mut self, node: Node, first: usize) {
        let end = self.near.len();
        if self.narrow(self.tree.ball(node), first) {
            for child in self.tree.children(node) {
                match node.0.checked_sub(1) {
                    Some(level) => self.node((level, child), end),
                    None if self.skipped.get(child) == Some(&true) => {}
                    None => self.face(&self.tree.corners(&self.tree.faces[child]), end, 0),
                }
            }
        }
        self.near.truncate(end);
    }

    /// `corners` are those of a face, or of a convex part of one.
    fn face(&mut self, corners: &[DVec3], first: usize, halvings: u32) {
        let contains =
            |ball: &usize| corners.iter().all(|corner| power(*corner, self.balls[*ball]) <= 0.0);
        if self.near[first..].iter().any(contains) {
            return;
        }
        let (end, [low, high]) = (self.near.len(), bounds(corners.iter().copied()));
        let middle = low.midpoint(high);
        let reach =
            corners.iter().map(|corner| corner.distance_squared(middle)).fold(0.0, f64::max);
        if self.narrow(middle.extend(reach.sqrt()), first) {
            if self.near.len() - end <= MAX_CELLS || halvings == MAX_HALVINGS {
                (end..self.near.len()).for_each(|at| self.clip(corners, self.near[at], end));
            } else {
                // Across its length, since halving an edge of a sliver leaves one as long as before.
                let axis = (high - low).max_position();
                let plane = DVec3::AXES[axis].extend(middle[axis]);
                let mut half = self.halves.pop().unwrap_or_default();
                for plane in [plane, -plane] {
                    half.clear();
                    polygon::clip(corners, plane, &mut half);
                    if !half.is_empty() {
                        self.face(&half, end, halvings + 1);
                    }
                }
                self.halves.push(half);
            }
        }
        self.near.truncate(end);
    }

    /// Clips a face to the cell of `own` (Sutherland and Hodgman, 1974), and tests what is left.
    fn clip(&mut self, corners: &[DVec3], own: usize, first: usize) {
        let ball = self.balls[own];
        self.polygon.clear();
        self.polygon.extend(corners);
        for other in self.near[first..].iter().filter(|other| **other != own) {
            let beyond =
                |point: DVec3| power(point, ball) - power(point, self.balls[*other]) - OVERLAP;
            let Some(mut from) = self.polygon.last().map(|last| (*last, beyond(*last))) else {
                return;
            };
            self.spare.clear();
            for to in self.polygon.iter().map(|point| (*point, beyond(*point))) {
                if (from.1 > 0.0) != (to.1 > 0.0) {
                    self.spare.push(from.0 + (to.0 - from.0) * (from.1 / (from.1 - to.1)));
                }
                self.spare.extend((to.1 <= 0.0).then_some(to.0));
                from = to;
            }
            std::mem::swap(&mut self.polygon, &mut self.spare);
        }
        for corner in self.polygon.iter().filter(|corner| power(**corner, ball) > 0.0) {
            (self.missed)(own, *corner);
        }
    }
}
