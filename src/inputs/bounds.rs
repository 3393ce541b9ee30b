//! Catches models of the wrong scale.

use anyhow::{Result, ensure};

use crate::record::{Collider, WarningKind};
use crate::write::rounded;

/// What a model's numbers may really be, the likeliest first, and the scale that corrects each.
const UNITS: [(&str, f64); 7] = [
    ("these are metres", 1.0),
    ("these are centimetres", 0.01),
    ("these are millimetres", 0.001),
    ("these are inches", 0.0254),
    ("these are feet", 0.3048),
    ("these are metres and the limits centimetres", 100.0),
    ("these are metres and the limits millimetres", 1000.0),
];

/// The radii that a model may have.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    min: f64,
    max: f64,
}

impl Bounds {
    pub(crate) const NONE: Self = Self { min: 0.0, max: f64::INFINITY };

    pub(super) fn new(min: Option<f64>, max: Option<f64>) -> Result<Self> {
        let (min, max) = (min.unwrap_or(0.0), max.unwrap_or(f64::INFINITY));
        ensure!(min <= max, "the minimum radius, {min}, is above the maximum, {max}");
        Ok(Self { min, max })
    }

    /// Radii are rounded up, so a model that just meets the maximum must not fail by that alone.
    fn allow(self, radius: f64) -> bool {
        (self.min * (1.0 - 1e-6)..=self.max * (1.0 + 1e-6)).contains(&radius)
    }

    /// `model`, with its complaint among its warnings. Sidecars lack it, so that they outlast a
    /// change of bounds.
    pub(crate) fn noted(self, mut model: Collider) -> Collider {
        model
            .warnings
            .extend(self.complaint(&model).map(|complaint| WarningKind::Bounds.because(complaint)));
        model
    }

    /// What is wrong with the radius of `model`, if anything.
    pub(crate) fn complaint(self, model: &Collider) -> Option<String> {
        let radius = f64::from(model.sphere.radius);
        if self.allow(radius) {
            return None;
        }
        let (side, limit) = if radius > self.max {
            ("above the maximum", self.max)
        } else {
            ("below the minimum", self.min)
        };
        let padding = model.options.padding;
        let in_file = (radius - padding) / model.options.scale;
        // A near miss is a model of another size, and no unit.
        let is_far = radius.max(limit) >= 2.0 * radius.min(limit);
        let unit = UNITS.iter().find(|(_, scale)| is_far && self.allow(in_file * scale + padding));
        let hint = unit.map(|(unit, scale)| format!("; it would fit if {unit} (--scale {scale})"));
        let radius = rounded(model.sphere.radius, 6);
        Some(format!("radius {radius} is {side} of {limit}{}", hint.unwrap_or_default()))
    }
}
