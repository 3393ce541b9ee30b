//! The box, capsule or sphere that could stand in for a hull.

use glam::{DMat3, DQuat, DVec3, Quat};

use super::OuterHull;
use crate::fit::Method;
use crate::positions::Positions;
use crate::shape::{Capsule, OrientedBox, Piece, round_up};
use crate::solid::polytope::bounds;

/// How many of a hull's largest sides are tried as a side of its box.
const SIDES: usize = 8;

/// A box along the axes is taken unless another is smaller by this share.
const PREFERENCE: f64 = 0.005;

impl OuterHull {
    /// A small box in any orientation around `points`, which this hull holds, and `margin` more.
    /// No side is shorter than `thickness`.
    pub(crate) fn oriented_box(
        &self,
        points: &[DVec3],
        margin: f64,
        thickness: f64,
    ) -> OrientedBox {
        let rotation = self.box_rotation();
        let shell = OrientedBox { center: glam::Vec3::ZERO, size: glam::Vec3::ZERO, rotation };
        let turn = DMat3::from_quat(shell.unit_rotation());
        let back = turn.transpose();
        let [mut low, mut high] = bounds(points.iter().map(|point| back * *point));
        // Turning rounds, but along the axes every step is exact.
        let reach = low.abs().max(high.abs()).length();
        let margin = margin + if rotation == Quat::IDENTITY { 0.0 } else { reach * 1e-14 };
        // As for a hull, a flat box gets its thickness below.
        let lack = (thickness - (high - low)).max(DVec3::ZERO);
        let is_up = (back * DVec3::new(1e-8, 1.0, 1e-4)).cmpgt(DVec3::ZERO);
        low -= DVec3::select(is_up, lack, DVec3::ZERO);
        high += DVec3::select(is_up, DVec3::ZERO, lack);
        let center = (turn * low.midpoint(high)).as_vec3() + 0.0;
        let middle = back * center.as_dvec3();
        let half = [0, 1, 2]
            .map(|it| difference(high[it], middle[it]).max(difference(middle[it], low[it])));
        OrientedBox {
            center,
            size: half.map(|half| round_up(2.0 * (half + margin))).into(),
            rotation,
        }
    }

    /// Of the boxes that have one of the largest sides, and an edge or another side along a second,
    /// the least.
    fn box_rotation(&self) -> Quat {
        let (corners, mut sides) = (self.polytope.corners(), self.sides());
        sides.truncate(SIDES);
        let width = |axis: DVec3| {
            let along = corners.iter().map(|corner| corner.dot(axis));
            let (low, high) =
                along.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
            high - low
        };
        let mut best =
            (DVec3::AXES.map(width).iter().product::<f64>() * (1.0 - PREFERENCE), DVec3::AXES);
        for (normal, _) in &sides {
            let own = self
                .polytope
                .faces
                .iter()
                .filter(|it| it.plane.truncate().dot(*normal) > 1.0 - 1e-6);
            let edges = own.flat_map(|face| face.edges()).map(|edge| {
                let [a, b] = edge.map(|end| self.polytope.points[end as usize]);
                b - a
            });
            let depth = width(*normal);
            for along in sides.iter().map(|side| side.0).chain(edges.take(12)) {
                let Some(across) = Some(normal.cross(along)).filter(|it| it.length() > 1e-3) else {
                    continue;
                };
                let axes = [*normal, across.normalize(), normal.cross(across).normalize()];
                let volume = depth * width(axes[1]) * width(axes[2]);
                if volume < best.0 * (1.0 - 1e-4) {
                    best = (volume, axes);
                }
            }
        }
        // Of the 24 ways to name its axes, the one that turns least.
        let mut axes = best.1.to_vec();
        let mut take = |wanted: DVec3| {
            axes.sort_by(|a, b| a.dot(wanted).abs().total_cmp(&b.dot(wanted).abs()));
            axes.pop().map_or(wanted, |axis| axis * axis.dot(wanted).signum())
        };
        let (y, x) = (take(DVec3::Y), take(DVec3::X));
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).to_array();
        // The hull's margin tilts its sides a little.
        let [x, y, z, w] = rotation.map(|part| if part.abs() < 2e-6 { 0.0 } else { part });
        let length = (x * x + y * y + z * z + w * w).sqrt();
        Quat::from_array([x, y, z, w].map(|part| (part / length) as f32))
    }

    /// Whether `solid` has a side in the plane of each floor and top.
    pub(crate) fn keeps_floors(&self, solid: OrientedBox) -> bool {
        let back = DMat3::from_quat(solid.unit_rotation()).transpose();
        let is_side = |normal: DVec3| (back * normal).abs().max_element() > 1.0 - 1e-5;
        self.floors().into_iter().filter(|normal| normal.y.abs() > 0.999).all(is_side)
    }

    /// A sphere and a capsule around `points` and `margin` more, if the shape of `solid`, their box,
    /// leaves those a chance.
    pub(crate) fn round_pieces(
        &self,
        points: &[DVec3],
        margin: f64,
        solid: OrientedBox,
    ) -> Vec<Piece> {
        let (size, scale) = (solid.size.as_dvec3(), self.frame.size);
        let (least, most) = (size.min_element(), size.max_element());
        let middle = size.element_sum() - least - most;
        let fill = self.polytope.volume() * scale * scale * scale / size.element_product();
        let has_a_top = || self.sides()[0].1 > 0.12 * self.polytope.area();
        if middle > 1.2 * least || !(0.42..0.8).contains(&fill) || has_a_top() {
            return Vec::new();
        }
        let corners: Vec<glam::Vec3> = points.iter().map(|point| point.as_vec3()).collect();
        let roundings =
            points.iter().zip(&corners).map(|(point, corner)| point.distance(corner.as_dvec3()));
        let margin = margin + roundings.fold(0.0, f64::max);
        let corners = Positions::from(&corners[..]);
        let sphere = (most < 1.1 * least).then(|| Method::Exact.fit(corners).ok()).flatten();
        let capsule = (most > 1.03 * least).then(|| Capsule::fit(corners).ok()).flatten();
        let pieces = sphere.map(Piece::Sphere).into_iter().chain(capsule.map(Piece::from));
        pieces.map(|piece| piece.padded(margin)).collect()
    }
}

/// `a - b`, rounded up.
fn difference(a: f64, b: f64) -> f64 {
    let rounded = a - b;
    let is_exact = a - rounded == b && rounded + b == a;
    if is_exact { rounded } else { rounded.next_up() }
}
