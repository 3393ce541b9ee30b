//! The options that apply to one model. Each is a flag and a key of `bsphere.toml`.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::{Arg, Args, ValueEnum};
use serde::{Deserialize, Deserializer, de::Error};

use crate::collider::{ShapeChoice, check_count, check_length, check_scale};
use crate::fit::Method;
use crate::load::{Format, NameEncoding, names};
use crate::positions::Fvf;
use crate::record::{Axes, BodyKind};

const READING: &str = "Reading";
const FITTING: &str = "Fitting";
const ENGINES: &str = "Engines";
const RAW: &str = "Raw vertex buffers";

type Choice = &'static Format;

macro_rules! options {
    ($($(#[$attribute:meta])* $name:ident: $kind:ty,)*) => {
        /// What one source of settings says. It may be silent on anything.
        #[derive(Args, Clone, Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub(crate) struct Options {
            $($(#[$attribute])* pub(crate) $name: Option<$kind>,)*
        }

        impl Options {
            /// These options, and those of `weaker` where these are silent.
            pub(super) fn over(&self, mut weaker: Self) -> Self {
                // Two spellings of one setting.
                if self.stride.or(self.fvf).is_some() {
                    (weaker.stride, weaker.fvf) = (None, None);
                }
                Self { $($name: self.$name.clone().or(weaker.$name),)* }
            }
        }
    };
}

options! {
    /// The formats that a folder walk takes, of obj, gltf, x, fbx, stl and ply [default: all]
    #[arg(long, value_name = "FORMAT", value_delimiter = ',', help_heading = READING)]
    #[serde(deserialize_with = "list_key")]
    formats: Vec<Choice>,
    /// Leave out the nodes, frames, objects and groups so named, and all below them; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = name_glob, allow_hyphen_values = true, help_heading = READING)]
    #[serde(deserialize_with = "globs_key")]
    ignore: Vec<String>,
    /// The glTF scene to read [default: the file's own]
    #[arg(long, value_name = "N", help_heading = READING)]
    scene: usize,
    /// .x only: apply skinning for the method d3dx too, or with =false for no method
    #[arg(long, switch = READING)]
    skin: bool,
    /// The encoding of names in OBJ, STL, FBX and .x, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL", help_heading = READING)]
    #[serde(deserialize_with = "text_key")]
    name_encoding: NameEncoding,

    /// One or more of exact, ritter, centroid, d3dx and pivot; the first gives the collider
    #[arg(short, long, value_name = "M", value_delimiter = ',', help_heading = FITTING)]
    #[serde(deserialize_with = "list_key")]
    method: Vec<Method>,
    /// Also fit each OBJ object or group, glTF or FBX mesh node, .x mesh or STL solid
    #[arg(long, switch = FITTING)]
    parts: bool,
    /// Also fit each animation clip, and an envelope over the rest pose and all clips
    #[arg(long, switch = FITTING)]
    clips: bool,
    /// Also fit a cover: at most N spheres, up to 1024, that follow the shape and hold all of it
    #[arg(long, value_name = "N", value_parser = |text: &str| check_count(text.parse()?), help_heading = FITTING)]
    #[serde(deserialize_with = "count_key")]
    spheres: usize,
    /// Give the cover the fewest spheres, up to --spheres, that overshoot by no more than this
    #[arg(long, length = FITTING, value_name = "LENGTH")]
    #[serde(deserialize_with = "length_key")]
    within: f64,
    /// Also fit each joint of a skin, and each node that carries a rigid mesh
    #[arg(long, switch = FITTING)]
    joints: bool,
    /// Multiply coordinates by F before the fit
    #[arg(long, value_name = "F", value_parser = scale, allow_negative_numbers = true, help_heading = FITTING)]
    #[serde(deserialize_with = "scale_key")]
    scale: f64,
    /// Swap and flip axes before the fit: x,z,-y makes the new y the old z, and the new z minus the old y
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = FITTING)]
    #[serde(deserialize_with = "text_key")]
    axes: Axes,
    /// Add this length to every radius
    #[arg(long, length = FITTING)]
    #[serde(deserialize_with = "length_key")]
    padding: f64,
    /// Exit 1 if a model's radius is below this
    #[arg(long, length = FITTING)]
    #[serde(deserialize_with = "length_key")]
    min_radius: f64,
    /// Exit 1 if a model's radius is above this
    #[arg(long, length = FITTING)]
    #[serde(deserialize_with = "length_key")]
    max_radius: f64,

    /// The collider that an engine gets [default: the cover, else the envelope, else the sphere]
    #[arg(long, help_heading = ENGINES)]
    #[serde(deserialize_with = "choice_key")]
    shape: ShapeChoice,
    /// How an engine treats it [default: static]
    #[arg(long, help_heading = ENGINES)]
    #[serde(deserialize_with = "choice_key")]
    body: BodyKind,

    /// Bytes from one vertex to the next
    #[arg(long, value_name = "N", help_heading = RAW)]
    stride: usize,
    /// The stride as a Direct3D vertex format: 0x112 or 'XYZ|NORMAL|TEX1'
    #[arg(long, value_parser = fvf_stride, conflicts_with = "stride", help_heading = RAW)]
    #[serde(deserialize_with = "fvf_key")]
    fvf: usize,
    /// The byte at which the first position starts [default: 0]
    #[arg(long, value_name = "N", help_heading = RAW)]
    offset: usize,
    /// The number of vertices [default: as many as the file holds]
    #[arg(long, value_name = "N", help_heading = RAW)]
    count: usize,
}

/// The kinds of flag that recur, each under a heading of the help.
trait Flag {
    /// `--flag`, or `--flag=false` to overrule `bsphere.toml`.
    fn switch(self, heading: &'static str) -> Self;
    fn length(self, heading: &'static str) -> Self;
}

impl Flag for Arg {
    fn switch(self, heading: &'static str) -> Self {
        self.value_name("BOOL")
            .value_parser(clap::builder::BoolishValueParser::new())
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .hide_possible_values(true)
            .help_heading(heading)
    }

    fn length(self, heading: &'static str) -> Self {
        self.value_name("F")
            .value_parser(|text: &str| check_length(number(text)?))
            .allow_negative_numbers(true)
            .help_heading(heading)
    }
}

fn number(text: &str) -> Result<f64> {
    ensure!(!text.contains(','), "a number takes a decimal point, and no comma");
    Ok(text.parse()?)
}

fn scale(text: &str) -> Result<f64> {
    check_scale(number(text)?)
}

/// The stride of the vertex format that `text` spells.
fn fvf_stride(text: &str) -> Result<usize> {
    let fvf: Fvf = text.parse()?;
    ensure!(fvf.position_size() > 0, "this FVF has no position, such as XYZ");
    Ok(fvf.vertex_size())
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub(super) enum Words {
    One(String),
    Many(Vec<String>),
}

impl Words {
    pub(super) fn all(&self) -> &[String] {
        match self {
            Self::One(word) => std::slice::from_ref(word),
            Self::Many(words) => words,
        }
    }
}

type Key<'de, D, T> = Result<Option<T>, <D as Deserializer<'de>>::Error>;

/// Reads a key's value as an `S`, and has `check` turn that into the option.
fn key<'de, D: Deserializer<'de>, S: Deserialize<'de>, T, E: Display>(
    from: D,
    check: impl FnOnce(S) -> Result<T, E>,
) -> Key<'de, D, T> {
    check(S::deserialize(from)?).map(Some).map_err(D::Error::custom)
}

fn text_key<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Key<'de, D, T> {
    key(from, |text: String| text.parse())
}

fn list_key<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Key<'de, D, Vec<T>> {
    key(from, |words: Words| {
        if words.all().is_empty() {
            return Err("name at least one".to_owned());
        }
        let names = words.all().iter().flat_map(|word| word.split(','));
        names.map(|name| name.parse().map_err(|cause: T::Err| cause.to_string())).collect()
    })
}

fn scale_key<'de, D: Deserializer<'de>>(from: D) -> Key<'de, D, f64> {
    key(from, check_scale)
}

fn name_glob(text: &str) -> Result<String> {
    names::matcher(&[text.to_owned()]).map(|_| text.to_owned())
}

fn globs_key<'de, D: Deserializer<'de>>(from: D) -> Key<'de, D, Vec<String>> {
    key(from, |words: Words| words.all().iter().map(|glob| name_glob(glob)).collect::<Result<_>>())
}

fn choice_key<'de, D: Deserializer<'de>, T: ValueEnum>(from: D) -> Key<'de, D, T> {
    key(from, |text: String| {
        let names = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<String> = names.map(|value| value.get_name().to_owned()).collect();
        T::from_str(&text, true).map_err(|_| format!("'{text}' is none of {}", names.join(", ")))
    })
}

fn count_key<'de, D: Deserializer<'de>>(from: D) -> Key<'de, D, usize> {
    key(from, check_count)
}

fn length_key<'de, D: Deserializer<'de>>(from: D) -> Key<'de, D, f64> {
    key(from, check_length)
}

fn fvf_key<'de, D: Deserializer<'de>>(from: D) -> Key<'de, D, usize> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a number such as 0x112, or flags such as \"XYZ|NORMAL\""
    )]
    enum Value {
        Code(u32),
        Flags(String),
    }
    key(from, |value| match value {
        Value::Code(code) => fvf_stride(&code.to_string()),
        Value::Flags(flags) => fvf_stride(&flags),
    })
}
