//! Reads `bsphere.toml`.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::globs::Globs;
use super::options::{Options, Words};
use crate::text;

pub(crate) const CONFIG_NAME: &str = "bsphere.toml";
const VERSION: u64 = 1;

pub(super) struct Config {
    pub(super) defaults: Options,
    pub(super) exclude: Globs,
    pub(super) rules: Vec<Rule>,
}

pub(super) struct Rule {
    /// Such as `line 3`.
    pub(super) place: String,
    pub(super) glob: Globs,
    exclude: Globs,
    pub(super) options: Options,
}

impl Config {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        // TOML allows neither a lone CR nor Ctrl-Z, but editors leave both.
        let text = text::unicode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        let file = Source(text.trim_end_matches('\x1a'));
        let mut top = DeTable::parse(file.0).map_err(|error| file.fault(&error))?.into_inner();
        // Before the keys, which a later version may have added to.
        let version = top.remove("version").map_or(Ok(VERSION), |value| file.read(value))?;
        ensure!(
            version <= VERSION,
            "version {version} is newer than this bsphere reads; upgrade bsphere"
        );
        if let Some(glob) = top.get("glob") {
            bail!("{}: `glob` belongs in a [[rule]]", file.line(glob.span()));
        }
        let rules = match top.remove("rule").map(|rules| (rules.span(), rules.into_inner())) {
            None => Vec::new(),
            Some((_, DeValue::Array(rules))) => {
                rules.into_iter().map(|rule| file.rule(rule)).collect::<Result<_>>()?
            }
            Some((span, _)) => bail!("{}: rules are a list (write [[rule]])", file.line(span)),
        };
        let exclude = file.globs(top.remove("exclude"))?;
        Ok(Self { defaults: file.options(top)?, exclude, rules })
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

    fn fault(&self, error: &toml::de::Error) -> anyhow::Error {
        let message = error.message().trim().replace("unknown field", "unknown key");
        let span = error.span().unwrap_or_default();
        let is_blank =
            self.0.get(span.clone()).is_some_and(|at| at.contains(['\u{a0}', '\u{3000}']));
        let hint = if is_blank { " (there is a no-break or wide space here)" } else { "" };
        anyhow!("{}: {message}{hint}", self.line(span))
    }

    fn read<T: DeserializeOwned>(&self, value: Spanned<DeValue<'_>>) -> Result<T> {
        T::deserialize(value.into_deserializer()).map_err(|error| self.fault(&error))
    }

    fn rule(&self, rule: Spanned<DeValue<'_>>) -> Result<Rule> {
        let place = self.line(rule.span());
        let DeValue::Table(mut table) = rule.into_inner() else {
            bail!("{place}: a rule is a table (write [[rule]])");
        };
        let is_flat = !table.contains_key("rule") && !table.contains_key("version");
        ensure!(is_flat, "{place}: `rule` and `version` belong at the top");
        let (glob, exclude) = (table.remove("glob"), table.remove("exclude"));
        // First, since a misspelt `glob` is best reported as an unknown key.
        let options = self.options(table)?;
        ensure!(glob.is_some(), "{place}: a [[rule]] needs a `glob`");
        Ok(Rule { place, glob: self.globs(glob)?, exclude: self.globs(exclude)?, options })
    }

    /// The keys of `table`, once those that are no options have been taken out.
    fn options(&self, table: DeTable<'_>) -> Result<Options> {
        if let Some(fvf) = table.get("fvf").filter(|_| table.contains_key("stride")) {
            bail!("{}: give `stride` or `fvf`, not both", self.line(fvf.span()));
        }
        self.read(Spanned::new(0..0, DeValue::Table(table)))
    }

    fn globs(&self, patterns: Option<Spanned<DeValue<'_>>>) -> Result<Globs> {
        let Some(patterns) = patterns else { return Ok(Globs::default()) };
        let span = patterns.span();
        Globs::new(self.read::<Words>(patterns)?.all()).with_context(|| self.line(span))
    }
}
