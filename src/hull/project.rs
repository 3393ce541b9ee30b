//! The point of a convex region that is nearest to a given one: a quadratic program in three
//! unknowns, solved incrementally as in Seidel (1991).

use glam::{DVec3, DVec4};

use crate::solid::polygon::height;

/// A point may fall short of a plane by this much.
const TOLERANCE: f64 = 1e-11;

/// The nearest point to `target` that is beyond all `planes`; `None` if there is none, or rounding
/// hides it.
pub(super) fn beyond(planes: &[DVec4], target: DVec3) -> Option<DVec3> {
    let misses = |plane: &DVec4, point| height(*plane, point) < -TOLERANCE;
    let mut point = target;
    // Where the best point so far misses a plane, the next best lies on that plane.
    for (index, first) in planes.iter().enumerate() {
        if !misses(first, point) {
            continue;
        }
        let on_plane = target - first.truncate() * height(*first, target);
        point = on_plane;
        for (index, second) in planes[..index].iter().enumerate() {
            if !misses(second, point) {
                continue;
            }
            let line = first.truncate().cross(second.truncate()).try_normalize()?;
            let across = line.cross(first.truncate());
            point = on_plane - across * (height(*second, on_plane) / across.dot(second.truncate()));
            for third in &planes[..index] {
                if misses(third, point) {
                    point -= line * (height(*third, point) / line.dot(third.truncate()));
                }
            }
        }
    }
    planes.iter().all(|plane| height(*plane, point) >= -4.0 * TOLERANCE).then_some(point)
}
