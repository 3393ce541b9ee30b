//! What all fits to a surface share. They work in the space where the model's smallest sphere is
//! the unit ball.

pub(crate) mod convex;
pub(crate) mod grid;
pub(crate) mod lids;
#[cfg(feature = "load")]
pub(crate) mod mass;
pub(crate) mod overshoot;
pub(crate) mod polygon;
pub(crate) mod polytope;
pub(crate) mod tree;

use crate::fit::{FitError, Method};
use crate::positions::Positions;
use crate::shape::Sphere;
use crate::surface::Surface;

/// The smallest sphere around the vertices that the faces use.
pub(crate) fn smallest_sphere(surface: &Surface) -> Result<Sphere, FitError> {
    let of_all = Method::Exact.fit(Positions::from_slice(&surface.vertices));
    let mut is_used = vec![false; surface.vertices.len()];
    surface.faces.corners().for_each(|corner| is_used[corner as usize] = true);
    let Some(first) =
        is_used.iter().position(|is_used| *is_used).filter(|_| is_used.contains(&false))
    else {
        return of_all;
    };
    // Replaced and not left out, so that an error names the vertex by its own number.
    let used = is_used
        .iter()
        .enumerate()
        .map(|(vertex, is_used)| surface.vertices[if *is_used { vertex } else { first }]);
    let of_used = Method::Exact.fit(Positions::from_slice(&used.collect::<Vec<_>>()))?;
    // If the unused vertices make no difference, keep the exact bits of the model's own sphere.
    Ok(of_all.ok().filter(|all| all.radius <= of_used.radius * (1.0 + 1e-6)).unwrap_or(of_used))
}

/// Engines refuse a flat solid. A model that is one point has no size to go by, and gets this of a unit.
pub(crate) fn least_thickness(radius: f64) -> f64 {
    1e-3 * if radius > 0.0 { radius } else { 1.0 }
}
