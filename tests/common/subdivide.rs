//! Proves that spheres hold a triangle, by cutting it up until each piece lies in one of them.

use bsphere::glam::{DVec3, Vec3};
use bsphere::{Sphere, Surface};

pub fn is_in(point: DVec3, sphere: &Sphere) -> bool {
    point.distance_squared(sphere.center.as_dvec3()) <= f64::from(sphere.radius).powi(2)
}

/// A point of `surface` that lies in none of `spheres`.
pub fn uncovered(surface: &Surface, spheres: &[Sphere]) -> Option<DVec3> {
    let lines = surface.lines().iter().map(|[a, b]| [*a, *b, *b]);
    let points = surface.points().iter().map(|point| [*point; 3]);
    let mut faces = surface.triangles().iter().copied().chain(lines).chain(points);
    let at = |vertex: u32| Vec3::from(surface.vertices()[vertex as usize]).as_dvec3();
    faces.find_map(|face| search(face.map(at), spheres, 0))
}

fn search(corners @ [a, b, c]: [DVec3; 3], spheres: &[Sphere], depth: u32) -> Option<DVec3> {
    if spheres.iter().any(|sphere| corners.iter().all(|corner| is_in(*corner, sphere))) {
        return None;
    } else if let Some(missed) =
        corners.into_iter().find(|corner| !spheres.iter().any(|sphere| is_in(*corner, sphere)))
    {
        return Some(missed);
    }
    assert!(depth < 120, "neither held nor missed near {a}");
    let [a, b, c] = [[a, b, c], [b, c, a], [c, a, b]]
        .into_iter()
        .max_by(|x, y| x[0].distance(x[1]).total_cmp(&y[0].distance(y[1])))
        .unwrap();
    // A line is halved into lines, or its halves would overlap.
    let middle = a.midpoint(b);
    let halves = if c == a || c == b {
        [[a, middle, middle], [middle, b, b]]
    } else {
        [[a, middle, c], [middle, b, c]]
    };
    halves.into_iter().find_map(|half| search(half, spheres, depth + 1))
}
