//! Turns balls that nearly cover the model into `f32` spheres that provably do.

use glam::{DVec3, DVec4, Vec3, Vec4};

use super::descent::Descent;
use super::field::Field;
use super::radii::EVERYWHERE;
use super::{radii, voids};
use crate::fit::outward;
use crate::shape::Sphere;
use crate::solid::tree::Tree;

/// Added to each radius in the unit ball, for the `f64` rounding of clipped faces.
const SLACK: f64 = 1e-12;

/// Balls that hold the model, and their centres as they will be stored.
pub(super) struct Finished<'a> {
    tree: &'a Tree<'a>,
    field: &'a Field,
    descent: &'a Descent,
    centers: Vec<Vec3>,
    balls: Vec<DVec4>,
}

impl<'a> Finished<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, field: &'a Field, descent: &'a Descent) -> Self {
        let (origin, size) = (tree.frame.center.as_dvec3(), f64::from(tree.frame.radius));
        let stored = |ball: DVec4| (origin + ball.truncate() * size).as_vec3();
        // The radii are found for the centres as they will be stored. Starting a little small leaves
        // each sphere touching the surface.
        let rounded = |ball: &Vec4| {
            let center = stored(ball.as_dvec4());
            (
                center,
                tree.to_unit(center)
                    .extend(f64::from(ball.w - 0.002 * descent.step_scale.min(ball.w))),
            )
        };
        let (centers, mut balls): (Vec<_>, Vec<_>) = descent.balls.iter().map(rounded).unzip();
        grow(&mut balls, |balls, missed| radii::find_missed(tree, balls, EVERYWHERE, missed));
        grow(&mut balls, |balls, missed| {
            voids::find_missed(tree, field, balls, EVERYWHERE, missed)
        });
        let mut finished = Self { tree, field, descent, centers, balls };
        finished.prune();
        finished
    }

    /// Grows the ball on whose surface `point` lies by `length`.
    pub(super) fn swell(&mut self, point: Vec3, length: f64) {
        let off = |ball: &&mut DVec4| {
            (ball.truncate().distance(point.as_dvec3()) - ball.w).abs().to_bits()
        };
        self.balls.iter_mut().min_by_key(off).into_iter().for_each(|ball| ball.w += length);
        self.prune();
    }

    /// Removes redundant balls. A point that is in only one ball shows at once that the ball is needed.
    fn prune(&mut self) {
        let rounded = self.balls();
        // The points were rounded, so one that is barely outside counts as inside.
        self.descent.constraints.each_spare(&rounded, 1e-6, |ball| {
            let is_spare = !is_needed(self.tree, self.field, &self.balls, ball);
            if is_spare {
                self.centers.remove(ball);
                self.balls.remove(ball);
            }
            is_spare
        });
    }

    pub(super) fn balls(&self) -> Vec<Vec4> {
        self.balls.iter().map(|ball| ball.as_vec4()).collect()
    }

    /// In the world, the largest first.
    pub(super) fn spheres(&self) -> Vec<Sphere> {
        let sphere = |(center, ball): (&Vec3, &DVec4)| {
            let radius = (ball.w + SLACK) * f64::from(self.tree.frame.radius);
            outward::sphere(*center, radius * radius * outward::F32_MARGIN)
        };
        let mut spheres: Vec<Sphere> = self.centers.iter().zip(&self.balls).map(sphere).collect();
        spheres.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        spheres
    }
}

/// Grows each of `balls` to contain the points that `find` reports as missed by it.
fn grow(balls: &mut [DVec4], find: impl FnOnce(&[DVec4], &mut dyn FnMut(usize, DVec3))) {
    let before = balls.to_vec();
    find(&before, &mut |ball, point| {
        balls[ball].w = balls[ball].w.max(point.distance(balls[ball].truncate()));
    });
}

/// Whether the others would miss something without ball `index`.
fn is_needed(tree: &Tree<'_>, field: &Field, balls: &[DVec4], index: usize) -> bool {
    let mut others: Vec<DVec4> =
        balls.iter().map(|ball| ball.with_w(ball.w + SLACK / 2.0)).collect();
    let region = others.remove(index);
    let mut is_needed = others.is_empty();
    if !is_needed {
        radii::find_missed(tree, &others, region, |_, _| is_needed = true);
    }
    if !is_needed {
        voids::find_missed(tree, field, &others, region, |_, _| is_needed = true);
    }
    is_needed
}
