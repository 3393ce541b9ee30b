//! Finds every point of the surface that some balls miss, without sampling.
//!
//! The power diagram partitions space: a point belongs to the ball for which `|p - c|² - r²` is least.
//! Its cells are convex, and so are balls. So if each face is clipped to each cell, and the cell's
//! ball contains the corners of the result, the balls contain every face.

use glam::{DVec3, DVec4};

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
    let (polygon, spare) = Default::default();
    let mut clipper =
        Clipper { tree, balls, region, near: (0..balls.len()).collect(), polygon, spare, missed };
    clipper.node(tree.root(), 0);
}

struct Clipper<'a, F> {
    tree: &'a Tree<'a>,
    balls: &'a [DVec4],
    region: DVec4,
    /// A stack of lists: for each region on the way down, the balls whose cells may reach it.
    near: Vec<usize>,
    polygon: Vec<DVec3>,
    spare: Vec<DVec3>,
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
                    None => self.face(self.tree.corners(&self.tree.faces[child]), end, 0),
                }
            }
        }
        self.near.truncate(end);
    }

    fn face(&mut self, corners @ [a, b, c]: [DVec3; 3], first: usize, halvings: u32) {
        let contains =
            |ball: &usize| corners.iter().all(|corner| power(*corner, self.balls[*ball]) <= 0.0);
        if self.near[first..].iter().any(contains) {
            return;
        }
        let (end, middle) = (self.near.len(), (a + b + c) / 3.0);
        let reach =
            corners.map(|corner| corner.distance_squared(middle)).into_iter().fold(0.0, f64::max);
        if self.narrow(middle.extend(reach.sqrt()), first) {
            if self.near.len() - end <= MAX_CELLS || halvings == MAX_HALVINGS {
                (end..self.near.len()).for_each(|at| self.clip(corners, self.near[at], end));
            } else {
                let longest = |x: &[DVec3; 3], y: &[DVec3; 3]| {
                    x[0].distance_squared(x[1]).total_cmp(&y[0].distance_squared(y[1]))
                };
                let [a, b, c] =
                    [[a, b, c], [b, c, a], [c, a, b]].into_iter().max_by(longest).expect("three");
                self.face([a, a.midpoint(b), c], end, halvings + 1);
                self.face([a.midpoint(b), b, c], end, halvings + 1);
            }
        }
        self.near.truncate(end);
    }

    /// Clips a face to the cell of `own` (Sutherland and Hodgman, 1974), and tests what is left.
    fn clip(&mut self, corners: [DVec3; 3], own: usize, first: usize) {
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
