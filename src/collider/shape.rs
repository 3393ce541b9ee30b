//! Chooses the collider that an engine gets, and makes its body.

use anyhow::{Context, Result};

use super::fitter::Fitter;
use crate::error::{ErrorKind, require};
use crate::fit::Method;
use crate::record::{Body, BodyKind, Collider, Fit, Shape};
use crate::shape::{Capsule, OrientedBox, Piece, Sphere};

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
    /// A record, but no body and no engine file
    None,
}

/// Gives `collider`, which was measured by `fitter`, its shape if one is chosen, and its bodies.
pub(super) fn choose(
    collider: &mut Collider,
    choice: Option<ShapeChoice>,
    kind: BodyKind,
    fitter: &Fitter<'_>,
) -> Result<()> {
    collider.shape = choice.map(|choice| fit(choice, collider, fitter)).transpose()?;
    let mut bodies: Vec<Body> = collider.bodies().into_owned();
    for body in &mut bodies {
        body.kind = kind;
        if collider.chosen_shape() != Shape::Cover {
            body.overshoot = fitter.overshoot(&body.pieces)?;
        }
    }
    collider.bodies = Some(bodies);
    Ok(())
}

fn fit(choice: ShapeChoice, collider: &Collider, fitter: &Fitter<'_>) -> Result<Shape> {
    let Fit { center, radius, method } = collider.sphere;
    Ok(match choice {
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
        ShapeChoice::Box => primitive(&fitter.aligned_box()?),
        ShapeChoice::Capsule => primitive(&fitter.capsule()?),
        ShapeChoice::Auto => {
            // D3DX's sphere need not hold the model.
            let sphere =
                (method != Method::D3dx).then_some(Piece::Sphere(Sphere::new(center, radius)));
            let all = sphere.into_iter().chain(fitter.capsule()).chain(fitter.aligned_box());
            let volume = |piece: &Piece| match *piece {
                Piece::Sphere(Sphere { center, radius }) => {
                    Capsule { a: center, b: center, radius }.volume()
                }
                Piece::Capsule(capsule) => capsule.volume(),
                Piece::Box(solid) => solid.size.as_dvec3().element_product(),
            };
            primitive(
                &all.min_by(|a, b| volume(a).total_cmp(&volume(b)))
                    .context("the shape overflows f32")?,
            )
        }
        ShapeChoice::None => Shape::None,
    })
}

/// A sphere, a capsule or a box along the axes, as the record's `shape` has it.
fn primitive(piece: &Piece) -> Shape {
    match *piece {
        Piece::Sphere(Sphere { center, radius }) => Shape::Sphere { center, radius },
        Piece::Capsule(Capsule { a, b, radius }) => Shape::Capsule { a, b, radius },
        Piece::Box(OrientedBox { center, size, .. }) => Shape::Box { center, size },
    }
}
