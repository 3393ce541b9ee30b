//! Reads `bsphere.toml`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::globs::Globs;
use super::options::{Options, Words, choice, name_glob};
use crate::collider::{BodyRule, ShapeChoice};
use crate::text;
use crate::write::output::Output;

pub(crate) const CONFIG_NAME: &str = "bsphere.toml";
const VERSION: u64 = 1;
const TOP_ONLY: [&str; 6] = ["version", "rule", "extend", "emit", "out-dir", "manifest"];
const BODY_KEYS: [&str; 4] = ["shape", "spheres", "pieces", "within"];
const BACKSLASH_HINT: &str = "put text with backslashes in 'single quotes'";

pub(super) struct Config {
    pub(super) defaults: Options,
    pub(super) exclude: Globs,
    pub(super) rules: Vec<Rule>,
    pub(super) extend: Option<WrittenPath>,
    pub(super) emit: Option<Vec<Output>>,
    pub(super) out_dir: Option<WrittenPath>,
    pub(super) manifests: Option<Vec<WrittenPath>>,
}

/// A path as the file gives it, from the file's folder.
pub(super) struct WrittenPath {
    pub(super) path: PathBuf,
    /// Such as `line 3`.
    pub(super) place: String,
}

pub(super) struct Rule {
    /// Such as `line 3`.
    pub(super) place: String,
    pub(super) glob: Globs,
    exclude: Globs,
    pub(super) options: Options,
    /// With `body-name`, the rule's options are here and not in `options`.
    pub(super) body_rules: Vec<BodyRule>,
    /// The line of each key.
    pub(super) key_places: HashMap<String, String>,
}

impl Config {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        // TOML allows neither a lone CR nor Ctrl-Z, but editors leave both.
        let text = text::unicode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        let file = ConfigText(text.trim_end_matches('\x1a'));
        let mut top = DeTable::parse(file.0).map_err(|error| file.fault(&error))?.into_inner();
        // Before the keys, which a later version may have added to.
        let version = top.remove("version").map_or(Ok(VERSION), |value| file.read(value))?;
        ensure!(
            version <= VERSION,
            "version {version} is newer than this bsphere reads; upgrade bsphere"
        );
        for key in ["glob", "body-name"] {
            if let Some(value) = top.get(key) {
                bail!("{}: `{key}` belongs in a [[rule]]", file.line(value.span()));
            }
        }
        let rules = match top.remove("rule").map(|rules| (rules.span(), rules.into_inner())) {
            None => Vec::new(),
            Some((_, DeValue::Array(rules))) => {
                rules.into_iter().map(|rule| file.rule(rule)).collect::<Result<_>>()?
            }
            Some((span, _)) => bail!("{}: rules are a list (write [[rule]])", file.line(span)),
        };
        let exclude = file.globs(top.remove("exclude"))?;
        let extend = top.remove("extend").map(|value| file.path(value)).transpose()?;
        let emit = top.remove("emit").map(|value| file.outputs(value)).transpose()?;
        let out_dir = top.remove("out-dir").map(|value| file.path(value)).transpose()?;
        let manifests = top.remove("manifest").map(|value| file.paths(value)).transpose()?;
        Ok(Self { defaults: file.options(top)?, exclude, rules, extend, emit, out_dir, manifests })
    }
}

impl WrittenPath {
    fn new(text: &str, place: String) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "{place}: the path is empty");
        // In double quotes, TOML reads the `\b` of "..\build" as a backspace.
        ensure!(
            !text.contains(char::is_control),
            "{place}: the path has a control character ({BACKSLASH_HINT})"
        );
        Ok(Self { path: text.replace('\\', "/").into(), place })
    }
}

impl Rule {
    pub(super) fn matches(&self, path: &Path) -> bool {
        self.glob.is_match(path) && !self.exclude.is_match(path)
    }
}

/// The text of the file, for finding the line of a fault.
struct ConfigText<'a>(&'a str);

impl ConfigText<'_> {
    fn line(&self, span: Range<usize>) -> String {
        format!("line {}", text::line_of(self.0.as_bytes(), span.start))
    }

    fn fault(&self, error: &toml::de::Error) -> anyhow::Error {
        let message = error.message().trim().replace("unknown field", "unknown key");
        let span = error.span().unwrap_or_default();
        let is_blank =
            self.0.get(span.clone()).is_some_and(|at| at.contains(['\u{a0}', '\u{3000}']));
        let hint = if is_blank {
            " (there is a no-break or wide space here)".to_owned()
        } else if message.contains("escape") || message.contains("unicode") {
            format!(" ({BACKSLASH_HINT})")
        } else {
            String::new()
        };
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
        if let Some((key, value)) = TOP_ONLY.iter().find_map(|key| Some((key, table.get(*key)?))) {
            let line = self.line(value.span());
            bail!("{line}: `{key}` belongs at the top of the file, above the first [[rule]]");
        }
        let key_places =
            table.keys().map(|key| (key.get_ref().to_string(), self.line(key.span()))).collect();
        let (glob, exclude) = (table.remove("glob"), table.remove("exclude"));
        let (options, body_rules) = match table.remove("body-name") {
            Some(names) => (Options::default(), self.body_rules(names, table)?),
            // First, since a misspelt `glob` is best reported as an unknown key.
            None => (self.options(table)?, Vec::new()),
        };
        let glob = match glob {
            None if body_rules.is_empty() => bail!("{place}: a [[rule]] needs a `glob`"),
            None => Globs::new(&["*".to_owned()])?,
            glob => self.globs(glob)?,
        };
        Ok(Rule { place, glob, exclude: self.globs(exclude)?, options, body_rules, key_places })
    }

    /// The options in `table`, for the bodies that `names` match.
    fn body_rules(&self, names: Spanned<DeValue<'_>>, table: DeTable<'_>) -> Result<Vec<BodyRule>> {
        let (place, keys) = (self.line(names.span()), "`shape`, `spheres`, `pieces` or `within`");
        let other = table.keys().find(|key| !BODY_KEYS.contains(&&**key.get_ref()));
        if let Some(key) = other {
            bail!("{}: `body-name` goes with {keys}, not with `{key}`", self.line(key.span()));
        }
        ensure!(!table.is_empty(), "{place}: `body-name` needs {keys}");
        let Options { shape, spheres, pieces, within, .. } = self.options(table)?;
        ensure!(
            shape != Some(ShapeChoice::Envelope),
            "{place}: the shape `envelope` is of a whole model, not of a part or a joint"
        );
        let names = self.read::<Words>(names)?;
        ensure!(!names.all().is_empty(), "{place}: name at least one");
        let rule =
            |name: &String| Ok(BodyRule { name: name_glob(name)?, shape, spheres, pieces, within });
        names.all().iter().map(rule).collect::<Result<_>>().context(place)
    }

    /// The keys of `table`, once those that are no options have been taken out.
    fn options(&self, table: DeTable<'_>) -> Result<Options> {
        if let Some(fvf) = table.get("fvf").filter(|_| table.contains_key("stride")) {
            bail!("{}: give `stride` or `fvf`, not both", self.line(fvf.span()));
        }
        // The parser's own list of keys would lack those that were taken out.
        for (key, _) in &table {
            let spelt = key.get_ref().to_lowercase().replace(['_', '-'], "");
            let is_meant = |known: &&&str| spelt.trim_end_matches('s') == known.replace('-', "");
            if let Some(known) = TOP_ONLY.iter().find(is_meant) {
                bail!("{}: unknown key `{key}`; write `{known}`", self.line(key.span()));
            }
        }
        self.read(Spanned::new(0..0, DeValue::Table(table)))
    }

    fn outputs(&self, value: Spanned<DeValue<'_>>) -> Result<Vec<Output>> {
        let (place, words) = (self.line(value.span()), self.read::<Words>(value)?);
        ensure!(!words.all().is_empty(), "{place}: name at least one");
        let names = words.all().iter().flat_map(|word| word.split(','));
        names.map(|name| choice(name.trim())).collect::<Result<_>>().context(place)
    }

    fn path(&self, value: Spanned<DeValue<'_>>) -> Result<WrittenPath> {
        let place = self.line(value.span());
        WrittenPath::new(&self.read::<String>(value)?, place)
    }

    fn paths(&self, value: Spanned<DeValue<'_>>) -> Result<Vec<WrittenPath>> {
        let (place, words) = (self.line(value.span()), self.read::<Words>(value)?);
        words.all().iter().map(|word| WrittenPath::new(word, place.clone())).collect()
    }

    fn globs(&self, patterns: Option<Spanned<DeValue<'_>>>) -> Result<Globs> {
        let Some(patterns) = patterns else { return Ok(Globs::default()) };
        let span = patterns.span();
        Globs::new(self.read::<Words>(patterns)?.all()).with_context(|| self.line(span))
    }
}
