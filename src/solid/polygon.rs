//! Convex polygons cut by planes (Sutherland and Hodgman, 1974). One or two corners are a point or
//! a segment. A plane is a unit normal and an offset along it.

use glam::{DVec3, DVec4};

/// How far `point` lies beyond `plane`.
#[inline(always)]
pub(crate) fn height(plane: DVec4, point: DVec3) -> f64 {
    plane.truncate().dot(point) - plane.w
}

/// Adds to `kept` the part of `polygon` that is not beyond `plane`. The opposite plane gives the
/// very same new corners, so the two parts leave no crack.
#[inline]
pub(crate) fn clip(polygon: &[DVec3], plane: DVec4, kept: &mut Vec<DVec3>) {
    let Some(&last) = polygon.last() else { return };
    let (mut from, mut before) = (last, height(plane, last));
    for (index, &to) in polygon.iter().enumerate() {
        let after = height(plane, to);
        // A segment has one edge, and not two.
        if before * after < 0.0 && (polygon.len() > 2 || index == 1) {
            kept.push(from + (to - from) * (before / (before - after)));
        }
        if after <= 0.0 {
            kept.push(to);
        }
        (from, before) = (to, after);
    }
}

/// Leaves of `polygon` what is beyond none of `planes`. `spare` is only room to work in.
#[inline]
pub(crate) fn clip_by_all(
    polygon: &mut Vec<DVec3>,
    planes: impl Iterator<Item = DVec4>,
    spare: &mut Vec<DVec3>,
) {
    for plane in planes {
        if polygon.iter().any(|point| height(plane, *point) > 0.0) {
            spare.clear();
            clip(polygon, plane, spare);
            std::mem::swap(polygon, spare);
        }
    }
}

/// Adds to `rest` the parts of `polygon` that are more than `margin` beyond one of `planes`.
pub(crate) fn subtract(
    polygon: Vec<DVec3>,
    planes: &[DVec4],
    margin: f64,
    rest: &mut Vec<Vec<DVec3>>,
) {
    let planes = planes.iter().map(|plane| plane.with_w(plane.w + margin));
    if planes.clone().any(|plane| polygon.iter().all(|point| height(plane, *point) >= 0.0)) {
        return rest.push(polygon);
    }
    let (first, mut inside) = (rest.len(), polygon.clone());
    for plane in planes {
        if inside.iter().any(|point| height(plane, *point) > 0.0) {
            let (mut beyond, mut within) = (Vec::new(), Vec::new());
            clip(&inside, -plane, &mut beyond);
            clip(&inside, plane, &mut within);
            rest.extend((beyond.len() > 2).then_some(beyond));
            inside = within;
        }
    }
    // The planes missed it together, though none did alone.
    if inside.len() < 3 {
        rest.truncate(first);
        rest.push(polygon);
    }
}
