//! The flags that all commands share.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, value_parser};

use crate::bake::find::{self, Found};
use crate::bake::rules::Rules;
use crate::bake::settings::{Overrides, fvf_stride};
use crate::collider::{Axes, check_length, check_scale};
use crate::fit::Method;

/// Where the models are.
#[derive(Args)]
pub(super) struct Paths {
    /// Model files, or folders to search
    #[arg(required_unless_present = "files_from", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also take the paths in FILE, one on each line; - is standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
}

impl Paths {
    /// The list, unless it is standard input.
    pub(super) fn list_file(&self) -> Option<&PathBuf> {
        self.files_from.as_ref().filter(|list| list.as_os_str() != "-")
    }

    pub(super) fn all(&self) -> Result<Vec<PathBuf>> {
        let Some(name) = &self.files_from else { return Ok(self.paths.clone()) };
        let read = || {
            let mut list = Vec::new();
            match self.list_file() {
                Some(file) => std::fs::File::open(file)?.read_to_end(&mut list)?,
                None => std::io::stdin().read_to_end(&mut list)?,
            };
            find::listed(&list)
        };
        let listed = read().with_context(|| format!("the list {}", name.display()))?;
        Ok([self.paths.clone(), listed].concat())
    }
}

#[derive(Args)]
pub(super) struct Common {
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(super) jobs: Option<u16>,
    /// Print no warnings, progress or summary
    #[arg(short, long)]
    pub(super) quiet: bool,

    /// Take settings from this file [default: the nearest bsphere.toml above each model]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read nothing outside this folder, for files that you do not trust
    #[arg(long, value_name = "DIR")]
    pub(super) root: Option<PathBuf>,

    /// One or more of exact, ritter, centroid and d3dx; the first gives the collider
    #[arg(short, long, value_name = "M", value_delimiter = ',', help_heading = "Fitting")]
    method: Option<Vec<Method>>,
    /// Also fit each OBJ object or group, glTF mesh node or .x mesh
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Fitting")]
    parts: Option<bool>,
    /// Also fit each animation clip, and an envelope over the rest pose and all clips
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Fitting")]
    clips: Option<bool>,
    /// The glTF scene to read [default: the file's own]
    #[arg(long, value_name = "N", help_heading = "Fitting")]
    scene: Option<usize>,
    /// Multiply coordinates by F before the fit
    #[arg(long, value_name = "F", value_parser = scale, allow_negative_numbers = true, help_heading = "Fitting")]
    scale: Option<f64>,
    /// Swap and flip axes before the fit: x,z,-y makes the new y the old z, and the new z minus the old y
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = "Fitting")]
    axes: Option<Axes>,
    /// Add this length to every radius
    #[arg(long, value_name = "F", value_parser = length, allow_negative_numbers = true, help_heading = "Fitting")]
    padding: Option<f64>,

    /// Exit 1 if a model's radius is below this
    #[arg(long, value_name = "F", value_parser = length, allow_negative_numbers = true, help_heading = "Fitting")]
    min_radius: Option<f64>,
    /// Exit 1 if a model's radius is above this
    #[arg(long, value_name = "F", value_parser = length, allow_negative_numbers = true, help_heading = "Fitting")]
    max_radius: Option<f64>,

    /// Bytes from one vertex to the next
    #[arg(long, value_name = "N", help_heading = "Raw vertex buffers")]
    stride: Option<usize>,
    /// The stride as a Direct3D vertex format: 0x112 or 'XYZ|NORMAL|TEX1'
    #[arg(long, value_parser = fvf_stride, conflicts_with = "stride", help_heading = "Raw vertex buffers")]
    fvf: Option<usize>,
    /// The byte at which the first position starts [default: 0]
    #[arg(long, value_name = "N", help_heading = "Raw vertex buffers")]
    offset: Option<usize>,
    /// The number of vertices [default: as many as the file holds]
    #[arg(long, value_name = "N", help_heading = "Raw vertex buffers")]
    count: Option<usize>,
}

fn scale(text: &str) -> Result<f64> {
    check_scale(text.parse()?)
}

fn length(text: &str) -> Result<f64> {
    check_length(text.parse()?)
}

impl Common {
    /// The models that `paths` stand for, to be fitted by `methods` unless the user says otherwise.
    pub(super) fn find(&self, paths: &[PathBuf], methods: &[Method]) -> Result<Found> {
        let flags = Overrides {
            methods: self.method.clone(),
            parts: self.parts,
            clips: self.clips,
            scene: self.scene,
            scale: self.scale,
            axes: self.axes,
            padding: self.padding,
            stride: self.stride.or(self.fvf),
            offset: self.offset,
            count: self.count,
            min_radius: self.min_radius,
            max_radius: self.max_radius,
        };
        find::find(
            paths,
            &mut Rules::new(flags, methods, self.config.as_deref(), self.root.as_deref())?,
        )
    }
}
