//! A sphere tree: a bounding volume hierarchy of balls, by which most of its members are never visited.

use std::ops::Range;

use glam::{DVec3, Vec3};

const LEAF: usize = 8;

pub(super) struct SphereTree {
    /// Depth first, so that a ball's children follow it.
    balls: Vec<TreeNode>,
    /// The centre and the number of each.
    members: Vec<(Vec3, u32)>,
}

pub(super) struct TreeNode {
    pub(super) center: DVec3,
    pub(super) radius: f64,
    members: Range<usize>,
    /// The skip pointer: the next ball that is not a descendant of this one.
    after: usize,
}

/// What a ball holds directly.
pub(super) enum Contents<'a> {
    Balls([usize; 2]),
    Members(&'a [(Vec3, u32)]),
}

/// What [`SphereTree::search`] asks about.
#[derive(Clone, Copy)]
pub(super) enum TreeItem {
    Ball(usize),
    Member(usize),
}

impl SphereTree {
    /// Over some points, each with its number.
    pub(super) fn of_points(members: Vec<(Vec3, u32)>) -> Self {
        Self::new(members, |center, members| {
            let distances = members.iter().map(|(at, _)| at.as_dvec3().distance_squared(center));
            distances.fold(0.0, |most, next| if next > most { next } else { most }).sqrt()
        })
    }

    /// Over some balls, each given by its centre and its place in `radii`.
    pub(super) fn of_balls(members: Vec<(Vec3, u32)>, radii: &[f32]) -> Self {
        Self::new(members, |center, members| {
            let reach = |(point, number): &(Vec3, u32)| {
                point.as_dvec3().distance(center) + f64::from(radii[*number as usize])
            };
            members.iter().map(reach).fold(0.0, f64::max)
        })
    }

    fn new(members: Vec<(Vec3, u32)>, radius: impl Fn(DVec3, &[(Vec3, u32)]) -> f64) -> Self {
        let mut tree = Self { balls: Vec::with_capacity(members.len() / 2), members };
        tree.split(0..tree.members.len(), &radius);
        tree
    }

    fn split(&mut self, range: Range<usize>, radius_of: &impl Fn(DVec3, &[(Vec3, u32)]) -> f64) {
        let members = &mut self.members[range.clone()];
        let corners = |(low, high): (Vec3, Vec3), (point, _): &(Vec3, u32)| {
            (low.min(*point), high.max(*point))
        };
        let (low, high) = members.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), corners);
        let center = low.as_dvec3().midpoint(high.as_dvec3());
        let radius = radius_of(center, members);
        let index = self.balls.len();
        self.balls.push(TreeNode { center, radius, members: range.clone(), after: index + 1 });
        if members.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), members.len() / 2);
            // The number settles ties, so that the halves do not depend on how the selection works.
            members.select_nth_unstable_by(half, |a, b| {
                a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
            });
            self.split(range.start..range.start + half, radius_of);
            self.split(range.start + half..range.end, radius_of);
            self.balls[index].after = self.balls.len();
        }
    }

    /// The root comes first, and every ball before those that it holds.
    pub(super) fn balls(&self) -> &[TreeNode] {
        &self.balls
    }

    pub(super) fn contents(&self, index: usize) -> Contents<'_> {
        let ball = &self.balls[index];
        if ball.after == index + 1 {
            Contents::Members(&self.members[ball.members.clone()])
        } else {
            Contents::Balls([index + 1, self.balls[index + 1].after])
        }
    }

    /// Calls `visit` with each point, unless `is_culled` accepts it or a ball above it, given the
    /// centre and radius. Gives the number of tests.
    #[inline]
    pub(super) fn search<T>(
        &self,
        state: &mut T,
        is_culled: impl Fn(&mut T, TreeItem, DVec3, f64) -> bool,
        visit: impl Fn(&mut T, usize),
    ) -> usize {
        let (mut index, mut tried) = (0, 0);
        while let Some(ball) = self.balls.get(index) {
            tried += 1;
            if is_culled(state, TreeItem::Ball(index), ball.center, ball.radius) {
                index = ball.after;
                continue;
            }
            index += 1;
            if ball.after == index {
                for &(point, number) in &self.members[ball.members.clone()] {
                    if !is_culled(state, TreeItem::Member(number as usize), point.as_dvec3(), 0.0) {
                        visit(state, number as usize);
                    }
                }
                tried += ball.members.len();
            }
        }
        tried
    }
}
