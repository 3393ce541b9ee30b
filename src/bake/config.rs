//! Reads `bsphere.toml`.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::settings::{Overrides, fvf_stride};
use crate::collider::{check_length, check_scale};
use crate::fit::Method;
use crate::load::text;

pub(super) const CONFIG_NAME: &str = "bsphere.toml";
const VERSION: u64 = 1;

pub(super) struct Config {
    pub(super) defaults: Overrides,
    pub(super) exclude: GlobSet,
    pub(super) rules: Vec<Rule>,
}

pub(super) struct Rule {
    pub(super) glob: GlobSet,
    pub(super) exclude: GlobSet,
    pub(super) settings: Overrides,
}

/// The top of the file, or a `[[rule]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    version: Option<Spanned<u64>>,
    rule: Option<Vec<Spanned<Table>>>,
    glob: Option<Spanned<Words>>,
    exclude: Option<Spanned<Words>>,
    method: Option<Spanned<Words>>,
    parts: Option<bool>,
    clips: Option<bool>,
    scene: Option<usize>,
    scale: Option<Spanned<f64>>,
    axes: Option<Spanned<String>>,
    padding: Option<Spanned<f64>>,
    min_radius: Option<Spanned<f64>>,
    max_radius: Option<Spanned<f64>>,
    stride: Option<usize>,
    fvf: Option<Spanned<FvfValue>>,
    offset: Option<usize>,
    count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
enum Words {
    One(String),
    Many(Vec<String>),
}

impl Words {
    fn all(&self) -> &[String] {
        match self {
            Self::One(word) => std::slice::from_ref(word),
            Self::Many(words) => words,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number such as 0x112, or flags such as \"XYZ|NORMAL\"")]
enum FvfValue {
    Code(u32),
    Flags(String),
}

impl Config {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        // TOML allows neither a lone CR nor Ctrl-Z, but editors leave both.
        let text = text::unicode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        let file = Source(text.trim_end_matches('\x1a'));
        // Before the keys, which a later version may have added to.
        #[derive(Deserialize)]
        struct Heading {
            version: Option<u64>,
        }
        let version = file.deserialize::<Heading>()?.version.unwrap_or(VERSION);
        ensure!(
            version <= VERSION,
            "version {version} is newer than this bsphere reads; upgrade bsphere"
        );
        let top: Table = file.deserialize()?;
        file.check(&top.glob, |_| -> Result<()> { bail!("`glob` belongs in a [[rule]]") })?;
        let rule = |table: &Spanned<Table>| {
            let (place, table) = (file.line(table.span()), table.get_ref());
            ensure!(table.glob.is_some(), "{place}: a [[rule]] needs a `glob`");
            let is_flat = table.rule.is_none() && table.version.is_none();
            ensure!(is_flat, "{place}: `rule` and `version` belong at the top");
            let (glob, exclude) = (file.globs(&table.glob)?, file.globs(&table.exclude)?);
            Ok(Rule { glob, exclude, settings: file.settings(table)? })
        };
        Ok(Self {
            defaults: file.settings(&top)?,
            exclude: file.globs(&top.exclude)?,
            rules: top.rule.iter().flatten().map(rule).collect::<Result<_>>()?,
        })
    }
}

impl Rule {
    pub(super) fn matches(&self, path: &Path) -> bool {
        self.glob.is_match(path) && !self.exclude.is_match(path)
    }
}

/// The text of the file, for finding the line of a fault.
struct Source<'a>(&'a str);

impl Source<'_> {
    fn line(&self, span: Range<usize>) -> String {
        format!("line {}", text::line_of(self.0.as_bytes(), span.start))
    }

    fn deserialize<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.0).map_err(|error| {
            let message = error.message().trim().replace("unknown field", "unknown key");
            let span = error.span().unwrap_or_default();
            let hint = match self.0.get(span.clone()) {
                Some(at) if at.contains(['\u{a0}', '\u{3000}']) => {
                    " (there is a no-break or wide space here)"
                }
                Some("[rule]") => " (write [[rule]])",
                _ => "",
            };
            anyhow!("{}: {message}{hint}", self.line(span))
        })
    }

    fn check<T, U>(
        &self,
        value: &Option<Spanned<T>>,
        convert: impl Fn(&T) -> Result<U>,
    ) -> Result<Option<U>> {
        let check =
            |value: &Spanned<T>| convert(value.get_ref()).with_context(|| self.line(value.span()));
        value.as_ref().map(check).transpose()
    }

    fn settings(&self, table: &Table) -> Result<Overrides> {
        let length = |value| self.check(value, |length| check_length(*length));
        let fvf = self.check(&table.fvf, |fvf| {
            ensure!(table.stride.is_none(), "give `stride` or `fvf`, not both");
            match fvf {
                FvfValue::Code(code) => fvf_stride(&code.to_string()),
                FvfValue::Flags(flags) => fvf_stride(flags),
            }
        })?;
        let methods = self.check(&table.method, |words| {
            ensure!(!words.all().is_empty(), "name at least one method");
            let names = words.all().iter().flat_map(|word| word.split(','));
            Ok(names.map(str::parse).collect::<Result<Vec<Method>, _>>()?)
        })?;
        Ok(Overrides {
            methods,
            parts: table.parts,
            clips: table.clips,
            scene: table.scene,
            scale: self.check(&table.scale, |scale| check_scale(*scale))?,
            axes: self.check(&table.axes, |axes| Ok(axes.parse()?))?,
            padding: length(&table.padding)?,
            stride: table.stride.or(fvf),
            offset: table.offset,
            count: table.count,
            min_radius: length(&table.min_radius)?,
            max_radius: length(&table.max_radius)?,
        })
    }

    /// As in `.gitignore`, a pattern without a slash matches at any depth, and one that matches a
    /// folder matches all that is in it.
    fn globs(&self, patterns: &Option<Spanned<Words>>) -> Result<GlobSet> {
        let set = self.check(patterns, |patterns| {
            let mut set = GlobSetBuilder::new();
            for pattern in patterns.all() {
                let pattern = pattern.replace('\\', "/");
                let pattern = pattern.trim_end_matches('/');
                let depth = if pattern.contains('/') { "" } else { "**/" };
                let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
                for inside in ["", "/**"] {
                    let glob = format!("{depth}{pattern}{inside}");
                    set.add(
                        GlobBuilder::new(&glob)
                            .literal_separator(true)
                            .case_insensitive(true)
                            .build()?,
                    );
                }
            }
            Ok(set.build()?)
        })?;
        Ok(set.unwrap_or_else(GlobSet::empty))
    }
}
