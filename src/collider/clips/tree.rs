//! Nested balls around the vertices that one joint moves, by which most are never posed.

use std::ops::Range;

use glam::{DVec3, Vec3};

const LEAF: usize = 8;

pub(super) struct Tree {
    /// Depth first, so that a ball's children follow it.
    balls: Vec<Ball>,
    members: Vec<(Vec3, u32)>,
}

struct Ball {
    center: DVec3,
    radius: f64,
    members: Range<usize>,
    /// The next ball that is not inside this one.
    after: usize,
}

impl Tree {
    /// Over some vertices, each given by its position in the mesh and its index.
    pub(super) fn new(members: Vec<(Vec3, u32)>) -> Self {
        let mut tree = Self { balls: Vec::with_capacity(members.len() / 2), members };
        tree.split(0..tree.members.len());
        tree
    }

    fn split(&mut self, range: Range<usize>) {
        let members = &mut self.members[range.clone()];
        let corners = |(low, high): (Vec3, Vec3), (point, _): &(Vec3, u32)| {
            (low.min(*point), high.max(*point))
        };
        let (low, high) = members.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), corners);
        let center = low.as_dvec3().midpoint(high.as_dvec3());
        let distances = members.iter().map(|(point, _)| point.as_dvec3().distance_squared(center));
        let radius = distances.fold(0.0, |most, next| if next > most { next } else { most }).sqrt();
        let index = self.balls.len();
        self.balls.push(Ball { center, radius, members: range.clone(), after: index + 1 });
        if members.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), members.len() / 2);
            // The index settles ties, so that the halves do not depend on how the selection works.
            members.select_nth_unstable_by(half, |a, b| {
                a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
            });
            self.split(range.start..range.start + half);
            self.split(range.start + half..range.end);
            self.balls[index].after = self.balls.len();
        }
    }

    /// The centre and radius of the ball around all the vertices.
    pub(super) fn whole(&self) -> (DVec3, f64) {
        (self.balls[0].center, self.balls[0].radius)
    }

    /// Calls `visit` with each vertex that is in no ball, given by centre and radius, that `is_safe`.
    /// Gives the number of balls tried.
    #[inline]
    pub(super) fn search<T>(
        &self,
        state: &mut T,
        is_safe: impl Fn(&T, DVec3, f64) -> bool,
        visit: impl Fn(&mut T, usize),
    ) -> usize {
        let (mut index, mut tried) = (0, 0);
        while let Some(ball) = self.balls.get(index) {
            tried += 1;
            if is_safe(state, ball.center, ball.radius) {
                index = ball.after;
                continue;
            }
            index += 1;
            if ball.after == index {
                for (point, vertex) in &self.members[ball.members.clone()] {
                    if !is_safe(state, point.as_dvec3(), 0.0) {
                        visit(state, *vertex as usize);
                    }
                }
                tried += ball.members.len();
            }
        }
        tried
    }
}
