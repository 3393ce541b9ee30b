//! Several spheres around a surface. `docs/covers.md` has the method. All stages work on *balls*:
//! spheres as four numbers, in the space where the model's smallest sphere is the unit ball.

mod boundary;
mod cavities;
mod choice;
mod constraints;
mod descent;
mod field;
mod finish;
mod growth;
mod islands;
mod overshoot;
mod radii;
mod seeds;
mod voids;

use glam::Vec3;
use rayon::prelude::*;

use crate::fit::FitError;
use crate::shape::{Cover, Sphere};
use crate::solid::tree::Tree;
use crate::solid::{least_thickness, lids, smallest_sphere};
use crate::surface::Surface;
use choice::Chooser;
use growth::State;

/// An opening gets a lid if it is no wider than this many radii. A wider one may be worth lining.
const WIDEST_LID: f64 = 0.8;

impl Cover {
    /// The most spheres that a cover can be asked to have.
    pub(crate) const MOST: usize = 1024;

    /// At most `count` spheres that follow the shape of `surface`. Uses the current rayon pool.
    ///
    /// Every point of every triangle, line and point lies in a sphere, and so does the inside of a
    /// closed surface. No sphere can be left out. One sphere is the smallest one, and a larger `count`
    /// never overshoots more, beyond 2%. Above 16, counts go in steps of up to a quarter. The same
    /// surface gives the same bits at any thread count and on any CPU.
    ///
    /// # Errors
    /// If `count` is not 1 to 1,024, and as for [`Method::fit`](crate::Method::fit).
    pub fn fit(surface: &Surface, count: usize) -> Result<Self, FitError> {
        solid(surface, count, None)
    }

    /// [`Cover::fit`] with the fewest spheres whose overshoot is at most `length`, or the best
    /// found if `most` are too few.
    ///
    /// # Errors
    /// As for [`Cover::fit`].
    pub fn fit_within(surface: &Surface, most: usize, length: f32) -> Result<Self, FitError> {
        solid(surface, most, Some(length))
    }
}

/// A cover in which a sphere around a lone point has a size, since engines refuse one without.
fn solid(surface: &Surface, most: usize, length: Option<f32>) -> Result<Cover, FitError> {
    if !(1..=Cover::MOST).contains(&most) {
        return Err(FitError::SphereCount);
    }
    let whole = smallest_sphere(surface)?;
    let mut cover = fit(surface, whole, most, length);
    let speck = whole.radius * 1e-6;
    let thickness = least_thickness(whole.radius.into()) as f32;
    let others = cover.spheres.iter().map(|it| it.radius).filter(|radius| *radius > speck);
    let least = others.chain(length).fold(thickness, f32::min).max(speck);
    for sphere in cover.spheres.iter_mut().filter(|it| it.radius < speck) {
        sphere.radius = least;
        cover.overshoot = cover.overshoot.max(least);
    }
    Ok(cover)
}

/// `whole` is the smallest sphere of `surface`.
fn fit(surface: &Surface, whole: Sphere, most: usize, length: Option<f32>) -> Cover {
    if whole.radius == 0.0 {
        return vec![whole].into();
    }
    lids::with_tree(surface, whole, WIDEST_LID, |tree| {
        let points = distinct_points(tree, most);
        if let Some(points) = points.clone().filter(|_| length.is_none()) {
            return points;
        }
        let first = State::first(tree);
        let cover = match islands::split(tree, first.field()).filter(|all| all.len() <= most) {
            Some(islands) if length.is_none_or(|it| it < whole.radius / 8.0) => {
                of_islands(&islands, most, length)
            }
            _ => {
                let most = points.as_ref().map_or(most, |points| points.spheres.len());
                Chooser::new(tree, first).choose(most, length)
            }
        };
        points.filter(|_| length.is_some_and(|length| cover.overshoot > length)).unwrap_or(cover)
    })
}

fn of_islands(islands: &[(Surface, f32)], most: usize, length: Option<f32>) -> Cover {
    let fit = |((island, _), count): (&(Surface, f32), usize)| {
        fit(island, smallest_sphere(island).expect("the whole has one"), count, length)
    };
    let covers: Vec<Cover> =
        islands.par_iter().zip(islands::share(islands, most)).map(fit).collect();
    let overshoot = covers.iter().map(|cover| cover.overshoot).fold(0.0, f32::max);
    let mut spheres: Vec<Sphere> = covers.into_iter().flat_map(|cover| cover.spheres).collect();
    spheres.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    Cover { spheres, overshoot }
}

/// A sphere of no size for each place of `tree`, if it has only points, in at most `most` places.
fn distinct_points(tree: &Tree<'_>, most: usize) -> Option<Cover> {
    let mut points = Vec::new();
    for face in &tree.faces {
        let [a, b, c] =
            face.map(|corner| Sphere::new(Vec3::from(tree.vertices[corner as usize]) + 0.0, 0.0));
        if !points.iter().rev().any(|point| *point == a) {
            points.push(a);
        }
        if a != b || b != c || points.len() > most {
            return None;
        }
    }
    Some(points.into())
}
