//! Several spheres around a surface. `docs/covers.md` has the method. All stages work on *balls*:
//! spheres as four numbers, in the space where the model's smallest sphere is the unit ball.

mod boundary;
mod cavities;
mod constraints;
mod descent;
mod field;
mod finish;
mod islands;
mod overshoot;
mod radii;
mod search;
mod seeds;
mod voids;

use glam::Vec4;
use rayon::prelude::*;

use crate::fit::FitError;
use crate::shape::{Cover, Sphere};
use crate::solid::smallest_sphere;
use crate::solid::tree::Tree;
use crate::surface::Surface;
use field::Field;
use search::Search;

impl Cover {
    /// The most spheres that a cover can be asked to have.
    pub(crate) const MOST: usize = 1024;

    /// At most `count` spheres that follow the shape of `surface`. Uses the current rayon pool.
    ///
    /// Every point of every triangle, line and point lies in a sphere, and so does the inside of a
    /// closed surface. No sphere can be left out. One sphere is the smallest one. The same surface gives
    /// the same bits at any thread count and on any CPU.
    ///
    /// # Errors
    /// If `count` is not 1 to 1,024, and as for [`Method::fit`](crate::Method::fit).
    pub fn fit(surface: &Surface, count: usize) -> Result<Self, FitError> {
        Ok(Fitter::new(surface, count)?.fit(count))
    }

    /// [`Cover::fit`] with the fewest spheres whose overshoot is at most `length`, or the best
    /// found if `most` are too few. The count is found by bisection, to within 2%.
    ///
    /// # Errors
    /// As for [`Cover::fit`].
    pub fn fit_within(surface: &Surface, most: usize, length: f32) -> Result<Self, FitError> {
        let fitter = Fitter::new(surface, most)?;
        let (mut too_few, mut count, mut best) = (0, 1, None::<Cover>);
        let mut enough = loop {
            let cover = fitter.fit(count);
            if cover.overshoot <= length {
                break cover;
            } else if count == most {
                return Ok(best.filter(|best| best.overshoot < cover.overshoot).unwrap_or(cover));
            }
            // Overshoot falls no faster than the count rises.
            let factor = (cover.overshoot / length).clamp(1.5, 16.0);
            best = best.filter(|best| best.overshoot <= cover.overshoot).or(Some(cover));
            (too_few, count) =
                (count, ((count as f32 * factor).ceil() as usize).clamp(count + 1, most));
        };
        while count - too_few > 1 + count / 64 {
            let middle = too_few.midpoint(count);
            match fitter.fit(middle) {
                cover if cover.overshoot <= length => (count, enough) = (middle, cover),
                _ => too_few = middle,
            }
        }
        Ok(enough)
    }
}

/// The state that is reused when one surface is fitted at several counts.
struct Fitter<'a> {
    whole: Sphere,
    /// `None` if the surface is one point.
    tree: Option<Tree<'a>>,
    /// The surface's distinct points, if it has only points and few.
    points: Option<Vec<Sphere>>,
}

impl<'a> Fitter<'a> {
    fn new(surface: &'a Surface, count: usize) -> Result<Self, FitError> {
        if !(1..=Cover::MOST).contains(&count) {
            return Err(FitError::SphereCount);
        }
        let whole = smallest_sphere(surface)?;
        let tree = (whole.radius > 0.0).then(|| Tree::new(surface, whole));
        let mut points = Some(Vec::new());
        for face in tree.iter().flat_map(|tree| &tree.faces) {
            let [a, b, c] = face.map(|corner| {
                Sphere::new(glam::Vec3::from(surface.vertices[corner as usize]) + 0.0, 0.0)
            });
            let Some(known) =
                points.as_mut().filter(|known| a == b && b == c && known.len() <= count)
            else {
                points = None;
                break;
            };
            if !known.iter().rev().any(|point| *point == a) {
                known.push(a);
            }
        }
        Ok(Self { whole, tree, points })
    }

    fn fit(&self, count: usize) -> Cover {
        let Some(tree) = &self.tree else { return vec![self.whole].into() };
        if let Some(points) = self.points.as_ref().filter(|points| points.len() <= count) {
            return points.clone().into();
        }
        let mut field = Field::new(tree, count);
        cavities::mark(&mut field);
        if let Some(islands) = islands::split(tree, &field, count) {
            let fit = |(island, count): &(Surface, usize)| {
                Cover::fit(island, *count).expect("the whole could be fitted")
            };
            let covers: Vec<Cover> = islands.par_iter().map(fit).collect();
            let overshoot = covers.iter().map(|cover| cover.overshoot).fold(0.0, f32::max);
            let mut spheres: Vec<Sphere> =
                covers.into_iter().flat_map(|cover| cover.spheres).collect();
            spheres.sort_by(|a, b| b.radius.total_cmp(&a.radius));
            return Cover { spheres, overshoot };
        }
        let descents = if count > 1 { Search::new(tree, &field, count).run() } else { Vec::new() };
        let mut fits: Vec<_> =
            descents.par_iter().map(|descent| finish::finish(tree, &field, descent)).collect();
        fits.retain(|(spheres, _)| {
            spheres.len() > 1
                && spheres
                    .iter()
                    .all(|sphere| sphere.center.is_finite() && sphere.radius.is_finite())
        });
        // The single sphere competes too, and wins if the model is round.
        fits.insert(0, (vec![self.whole], vec![Vec4::W]));
        let scores: Vec<_> =
            fits.par_iter().map(|(_, balls)| overshoot::fit_cost(&field, balls)).collect();
        let no_worse = fits.into_iter().zip(&scores).filter(|(_, score)| score.1 <= scores[0].1);
        let best = no_worse.min_by(|a, b| a.1.0.total_cmp(&b.1.0));
        let ((spheres, balls), _) = best.expect("there is the one sphere");
        let overshoot = overshoot::measure(tree, &field, &balls) * f64::from(self.whole.radius);
        Cover { spheres, overshoot: (overshoot as f32).min(f32::MAX) }
    }
}
