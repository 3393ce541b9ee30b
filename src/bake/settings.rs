//! How to treat one model: what flags and rules say, and what that comes to.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::bounds::Bounds;
use crate::collider::{Axes, Conversion, MeasureOptions};
use crate::fit::Method;
use crate::load::{LoadOptions, RawLayout};
use crate::positions::Fvf;

/// What one source of settings says. It may be silent on anything.
#[derive(Clone, Default)]
pub(crate) struct Overrides {
    pub(crate) methods: Option<Vec<Method>>,
    pub(crate) parts: Option<bool>,
    pub(crate) clips: Option<bool>,
    pub(crate) scene: Option<usize>,
    pub(crate) scale: Option<f64>,
    pub(crate) axes: Option<Axes>,
    pub(crate) padding: Option<f64>,
    pub(crate) stride: Option<usize>,
    pub(crate) offset: Option<usize>,
    pub(crate) count: Option<usize>,
    pub(crate) min_radius: Option<f64>,
    pub(crate) max_radius: Option<f64>,
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) load: LoadOptions,
    pub(crate) measure: MeasureOptions,
    pub(crate) bounds: Bounds,
}

impl Overrides {
    /// These settings, and those of `weaker` where these are silent.
    pub(super) fn over(&self, weaker: Self) -> Self {
        Self {
            methods: self.methods.clone().or(weaker.methods),
            parts: self.parts.or(weaker.parts),
            clips: self.clips.or(weaker.clips),
            scene: self.scene.or(weaker.scene),
            scale: self.scale.or(weaker.scale),
            axes: self.axes.or(weaker.axes),
            padding: self.padding.or(weaker.padding),
            stride: self.stride.or(weaker.stride),
            offset: self.offset.or(weaker.offset),
            count: self.count.or(weaker.count),
            min_radius: self.min_radius.or(weaker.min_radius),
            max_radius: self.max_radius.or(weaker.max_radius),
        }
    }

    /// Fills in the defaults, of which only `methods` depends on the command.
    pub(crate) fn resolve(&self, methods: &[Method], root: Option<&Path>) -> Result<Settings> {
        let mut distinct = Vec::new();
        for method in self.methods.as_deref().unwrap_or(methods) {
            if !distinct.contains(method) {
                distinct.push(*method);
            }
        }
        let conversion = Conversion {
            scale: self.scale.unwrap_or(1.0),
            axes: self.axes.unwrap_or_default(),
            padding: self.padding.unwrap_or(0.0),
        };
        let raw = match (self.stride, self.offset, self.count) {
            (Some(stride), offset, count) => {
                Some(RawLayout { offset: offset.unwrap_or(0), stride, count })
            }
            (None, None, None) => None,
            (None, ..) => bail!("an offset or a count needs a stride or an FVF"),
        };
        let load = LoadOptions {
            scene: self.scene,
            parts: self.parts == Some(true),
            clips: self.clips == Some(true),
            raw,
            root: root.map(Path::to_owned),
            faces: false,
        };
        let bounds = Bounds::new(self.min_radius, self.max_radius)?;
        Ok(Settings { load, bounds, measure: MeasureOptions { methods: distinct, conversion } })
    }
}

/// The stride of the vertex format that `text` spells.
pub(crate) fn fvf_stride(text: &str) -> Result<usize> {
    let fvf: Fvf = text.parse()?;
    ensure!(fvf.position_size() > 0, "this FVF has no position, such as XYZ");
    Ok(fvf.vertex_size())
}
