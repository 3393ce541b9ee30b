//! Chooses the collider that an engine gets, and makes its body.

use anyhow::{Context, Result, ensure};
use glam::Quat;

use super::fitter::Fitter;
use super::{MeasureOptions, auto, mesh, warnings};
use crate::error::{ErrorKind, require};
use crate::record::{Body, Collider, Fit, Mass, Shape, Warning};
use crate::shape::{Capsule, Compound, OrientedBox, Piece, Sphere};
use crate::solid::mass::Distribution;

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
    /// A capsule in any direction; upright for a skinned model
    Capsule,
    /// One convex hull, of at most 64 points
    Hull,
    /// Several hulls and primitives that follow the shape
    Compound,
    /// The model's own triangles; not for a dynamic body
    Mesh,
    /// The cheapest that fits: one primitive, one hull, a compound, and last the mesh
    Auto,
    /// A record, but no body and no engine file
    None,
}

/// Gives `collider`, which was measured by `fitter`, its shape if one is chosen, and its bodies.
pub(super) fn choose(
    collider: &mut Collider,
    options: &MeasureOptions,
    fitter: &Fitter<'_>,
) -> Result<()> {
    let mut fitted = None;
    if let Some(choice) = options.shape {
        let shape;
        (shape, fitted) = fit(choice, collider, options, fitter)?;
        collider.shape = Some(shape);
    }
    let kind = options.body.unwrap_or_default();
    let mut bodies = match fitted {
        Some(Compound { pieces, overshoot }) => vec![Body::whole(kind, pieces, overshoot)],
        None => {
            let mut bodies: Vec<Body> = collider.bodies().into_owned();
            for body in &mut bodies {
                body.kind = kind;
                if collider.chosen_shape() != Shape::Cover {
                    body.overshoot = fitter.overshoot(&body.pieces)?;
                }
            }
            bodies
        }
    };
    for body in &mut bodies {
        body.mass = options.dynamic_mass().map(|mass| weigh(&body.pieces, mass)).transpose()?;
    }
    collider.bodies = Some(bodies);
    Ok(())
}

/// The shape, with its pieces unless it spells them out itself. Warnings go to `collider`.
fn fit(
    choice: ShapeChoice,
    collider: &mut Collider,
    options: &MeasureOptions,
    fitter: &Fitter<'_>,
) -> Result<(Shape, Option<Compound>)> {
    Ok(match choice {
        ShapeChoice::Sphere => {
            let Fit { center, radius, .. } = collider.sphere;
            (Shape::Sphere { center, radius }, None)
        }
        ShapeChoice::Envelope => {
            let missing = || ErrorKind::InvalidInput.because("an envelope needs the model's clips");
            let Fit { center, radius, .. } = collider.envelope.ok_or_else(missing)?;
            (Shape::Envelope { center, radius }, None)
        }
        ShapeChoice::Cover => {
            require!(collider.cover.is_some(), InvalidInput, "a cover needs a number of spheres");
            (Shape::Cover, None)
        }
        ShapeChoice::Box => (of_pieces(&[fitter.aligned_box()?]), None),
        ShapeChoice::Capsule if collider.skinned => (of_pieces(&[fitter.upright_capsule()?]), None),
        ShapeChoice::Capsule => (of_pieces(&[fitter.capsule()?]), None),
        ShapeChoice::Hull | ShapeChoice::Compound | ShapeChoice::Mesh | ShapeChoice::Auto => {
            let compound = fit_pieces(choice, options, fitter, &mut collider.warnings)?;
            let is_compound = choice == ShapeChoice::Compound;
            (
                if is_compound { Shape::Compound } else { of_pieces(&compound.pieces) },
                Some(compound),
            )
        }
        ShapeChoice::None => (Shape::None, None),
    })
}

/// The pieces of a hull, a compound, a mesh or `auto`.
pub(super) fn fit_pieces(
    choice: ShapeChoice,
    options: &MeasureOptions,
    fitter: &Fitter<'_>,
    warnings: &mut Vec<Warning>,
) -> Result<Compound> {
    let most = options.most_pieces().unwrap_or(1);
    Ok(match choice {
        ShapeChoice::Compound => {
            let surface = fitter.surface()?;
            let fit_within = |length| Compound::fit_within(&surface, most, length);
            let compound = match options.within {
                Some(length) => fitter.compound_within(&surface, length, fit_within)?,
                None => fitter.pad_compound(&surface, Compound::fit(&surface, most)?)?,
            };
            let complaint = |length| warnings::of_compound(&compound, length as f32, most);
            warnings.extend(options.within.and_then(complaint));
            compound
        }
        ShapeChoice::Mesh => {
            mesh::check(&fitter.surface()?).context("the shape `mesh` cannot hold it")?;
            Compound { pieces: vec![Piece::Mesh], overshoot: 0.0 }
        }
        ShapeChoice::Auto => {
            let (compound, warning) = auto::fit(fitter, options, most)?;
            warnings.extend(warning);
            compound
        }
        _ => fitter.alone(fitter.hull()?)?,
    })
}

/// The record's `shape` for `pieces`. Its `box` has no rotation, so a turned one is a compound.
pub(super) fn of_pieces(pieces: &[Piece]) -> Shape {
    match *pieces {
        [Piece::Sphere(Sphere { center, radius })] => Shape::Sphere { center, radius },
        [Piece::Capsule(Capsule { a, b, radius })] => Shape::Capsule { a, b, radius },
        [Piece::Box(OrientedBox { center, size, rotation })] if rotation == Quat::IDENTITY => {
            Shape::Box { center, size }
        }
        [Piece::Hull(_)] => Shape::Hull,
        [Piece::Mesh] => Shape::Mesh,
        _ => Shape::Compound,
    }
}

/// `mass`, spread evenly through the union of `pieces`.
pub(super) fn weigh(pieces: &[Piece], mass: f64) -> Result<Mass> {
    let Distribution { center, moments, axes } = Distribution::of(pieces);
    // To an engine, a moment of 0 means an infinite one, or one that is left to it.
    let inertia = (moments * mass).as_vec3().map(|moment| moment.max(f32::MIN_POSITIVE));
    ensure!(inertia.is_finite(), "the inertia overflows f32");
    Ok(Mass {
        mass: mass as f32,
        center_of_mass: center.as_vec3() + 0.0,
        inertia,
        inertia_rotation: Quat::from_array(axes.to_array().map(|it| it as f32 + 0.0)),
    })
}
