//! How to treat one model: what the options come to, once the defaults are filled in.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::bounds::Bounds;
use super::ignored::Unmatched;
use super::options::Options;
use crate::collider::{MeasureOptions, ShapeChoice};
use crate::fit::Method;
use crate::load::{LoadOptions, RawLayout};
use crate::record::Conversion;

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) load: LoadOptions,
    pub(crate) measure: MeasureOptions,
    pub(crate) bounds: Bounds,
    pub(crate) unmatched: Arc<Unmatched>,
    /// The names of the formats that a walk takes, if not all.
    pub(crate) formats: Option<Vec<&'static str>>,
}

impl Settings {
    /// Has the collider's overshoot measured, even if no shape or body was chosen.
    pub(crate) fn measure_overshoot(&mut self) {
        self.measure.body.get_or_insert_default();
        self.load.faces = self.measure.wants_faces();
    }
}

impl Options {
    /// Fills in the defaults, of which only `methods` depends on the command.
    pub(crate) fn resolve(self, methods: &[Method], root: Option<&Path>) -> Result<Settings> {
        // Without `..`, so that a new option must find its place here.
        let Self {
            formats,
            scene,
            skin,
            name_encoding,
            method,
            parts,
            clips,
            spheres,
            within,
            joints,
            ignore,
            shape,
            body,
            scale,
            axes,
            padding,
            min_radius,
            max_radius,
            stride,
            fvf,
            offset,
            count,
        } = self;
        let mut distinct = Vec::new();
        for method in method.as_deref().unwrap_or(methods) {
            if !distinct.contains(method) {
                distinct.push(*method);
            }
        }
        let conversion = Conversion {
            scale: scale.unwrap_or(1.0),
            axes: axes.unwrap_or_default(),
            padding: padding.unwrap_or(0.0),
        };
        let raw = match (stride.or(fvf), offset, count) {
            (Some(stride), ..) => Some(RawLayout { offset: offset.unwrap_or(0), stride, count }),
            (None, None, None) => None,
            (None, ..) => bail!("an offset or a count needs a stride or an FVF"),
        };
        ensure!(
            shape != Some(ShapeChoice::Cover) || spheres.is_some() || within.is_some(),
            "the shape `cover` needs --spheres or --within"
        );
        let measure = MeasureOptions {
            methods: distinct,
            conversion,
            spheres,
            within,
            joints: joints == Some(true),
            shape,
            body,
        };
        let load = LoadOptions {
            scene,
            parts: parts == Some(true),
            clips: clips == Some(true) || shape == Some(ShapeChoice::Envelope),
            raw,
            root: root.map(Path::to_owned),
            faces: measure.wants_faces(),
            ignore: ignore.unwrap_or_default(),
            skin,
            name_encoding: name_encoding.unwrap_or_default(),
        };
        let formats = formats.map(|formats| formats.iter().map(|format| format.name()).collect());
        Ok(Settings {
            load,
            measure,
            formats,
            unmatched: Arc::default(),
            bounds: Bounds::new(min_radius, max_radius)?,
        })
    }
}
