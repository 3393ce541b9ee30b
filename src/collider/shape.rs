//! Chooses and fits the shape that an engine gets.

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use crate::error::{ErrorKind, require};
use crate::positions::Positions;
use crate::record::{Collider, Fit, Shape};
use crate::shape::{Capsule, round_up};

/// Which [`Shape`] to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ShapeChoice {
    /// The sphere of the first method
    Sphere,
    /// The sphere over the rest pose and all clips
    Envelope,
    /// The spheres of the cover
    Cover,
    /// The box along the axes
    Box,
    /// A capsule in any direction
    Capsule,
    /// Whichever of sphere, capsule and box has the least volume
    Auto,
}

/// `points` are those that `collider` was measured from.
pub(super) fn measure(
    choice: ShapeChoice,
    collider: &Collider,
    points: Positions<'_>,
) -> Result<Shape> {
    let (Fit { center, radius, .. }, padding) = (collider.sphere, collider.options.padding);
    let shape = match choice {
        ShapeChoice::Sphere => Shape::Sphere { center, radius },
        ShapeChoice::Envelope => {
            let missing = || ErrorKind::InvalidInput.because("an envelope needs the model's clips");
            let Fit { center, radius, .. } = collider.envelope.ok_or_else(missing)?;
            Shape::Envelope { center, radius }
        }
        ShapeChoice::Cover => {
            require!(collider.cover.is_some(), InvalidInput, "a cover needs a number of spheres");
            Shape::Cover
        }
        ShapeChoice::Box => {
            let (low, high) = (collider.aabb.min.as_dvec3(), collider.aabb.max.as_dvec3());
            let center = low.midpoint(high).as_vec3() + 0.0;
            let half = (high - center.as_dvec3()).max(center.as_dvec3() - low) + padding;
            Shape::Box { center, size: Vec3::from((half * 2.0).to_array().map(round_up)) }
        }
        ShapeChoice::Capsule => {
            let Capsule { a, b, radius } = Capsule::fit(points)?;
            Shape::Capsule { a, b, radius: round_up(f64::from(radius) + padding) }
        }
        ShapeChoice::Auto => {
            let all = [ShapeChoice::Sphere, ShapeChoice::Capsule, ShapeChoice::Box];
            // D3DX's sphere need not hold the model.
            let is_safe = |choice: &ShapeChoice| {
                *choice != ShapeChoice::Sphere || collider.sphere.method != crate::Method::D3dx
            };
            let all = all
                .into_iter()
                .filter(is_safe)
                .filter_map(|choice| measure(choice, collider, points).ok());
            all.min_by(|a, b| volume(*a, collider).total_cmp(&volume(*b, collider)))
                .context("the shape overflows f32")?
        }
    };
    ensure!(
        shape == Shape::Cover || volume(shape, collider).is_finite(),
        "the shape overflows f32"
    );
    Ok(shape)
}

/// Of a cover, to about 1%.
pub(crate) fn volume(shape: Shape, collider: &Collider) -> f64 {
    match shape {
        Shape::Sphere { center, radius } | Shape::Envelope { center, radius } => {
            Capsule { a: center, b: center, radius }.volume()
        }
        Shape::Cover => collider.cover.as_ref().map_or(0.0, crate::cover::volume),
        Shape::Box { size, .. } => size.as_dvec3().element_product(),
        Shape::Capsule { a, b, radius } => Capsule { a, b, radius }.volume(),
    }
}
