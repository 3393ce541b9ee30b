//! The cover of a model, or of one of its parts.

use anyhow::{Result, ensure};
use glam::DAffine3;

use super::MeasureOptions;
use crate::model::{Model, Part};
use crate::record::{Collider, Warning, WarningKind};
use crate::shape::{Cover, round_up};

/// `None` unless `options` ask for one.
pub(super) fn measure(
    model: &Model,
    part: Option<&Part>,
    worlds: &[DAffine3],
    options: &MeasureOptions,
) -> Result<Option<Cover>> {
    let Some(most) = options.most_spheres() else { return Ok(None) };
    let (conversion, padding) = (options.conversion, options.conversion.padding);
    let surface = conversion.convert_surface(model.true_surface(part, worlds)?);
    let mut cover = match options.within {
        Some(length) => Cover::fit_within(&surface, most, (length - padding) as f32)?,
        None => Cover::fit(&surface, most)?,
    };
    for sphere in &mut cover.spheres {
        sphere.radius = round_up(f64::from(sphere.radius) + padding);
        ensure!(sphere.radius.is_finite(), "the padded radius overflows f32");
    }
    cover.overshoot = ((f64::from(cover.overshoot) + padding) as f32).min(f32::MAX);
    Ok(Some(cover))
}

/// The warning for covers that overshoot by more than was asked.
pub(super) fn warning(collider: &Collider, options: &MeasureOptions) -> Option<Warning> {
    let (length, most) = (options.within? as f32, options.most_spheres()?);
    let parts = collider.parts.iter().flatten().flat_map(|part| &part.cover);
    let worst = parts.chain(&collider.cover).map(|cover| cover.overshoot).fold(0.0, f32::max);
    let message =
        format!("{most} spheres are too few: they overshoot by {worst}, which is over {length}");
    (worst > length).then(|| WarningKind::Overshoot.because(message))
}
