//! The parts of the JSON that bear on geometry. Faults in materials and textures go unseen.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gltf::json;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Option<Asset>,
    pub(super) extensions_required: Vec<String>,
    pub(super) accessors: Vec<json::Accessor>,
    pub(super) buffers: Vec<json::Buffer>,
    pub(super) buffer_views: Vec<json::buffer::View>,
    pub(super) meshes: Vec<json::Mesh>,
    pub(super) skins: Vec<json::Skin>,
    pub(super) nodes: Vec<Node>,
    pub(super) animations: Vec<Animation>,
    pub(super) scene: Option<usize>,
    pub(super) scenes: Vec<Scene>,
}

#[derive(Deserialize)]
struct Asset {
    version: Option<Value>,
}

/// Unlike the crate's, keeps transforms in `f64`, where large offsets can cancel without loss.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) children: Vec<usize>,
    pub(super) matrix: Option<Box<[f64; 16]>>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) extensions: Option<NodeExtensions>,
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub(super) attributes: BTreeMap<String, usize>,
}

/// Unlike the crate's, may be empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<usize>,
}

/// Unlike the crate's, may have channels that target something other than a node.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub(super) name: Option<String>,
    pub(super) channels: Vec<Channel>,
    pub(super) samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub(super) sampler: usize,
    pub(super) target: Target,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Target {
    pub(super) node: Option<usize>,
    pub(super) path: String,
    pub(super) extensions: Value,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub(super) input: usize,
    pub(super) output: usize,
    pub(super) interpolation: Option<String>,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let document: Self =
            serde_json::from_str(text).or_else(|error| parse_tidied(text, error))?;
        let Some(asset) = &document.asset else {
            bail!("this is JSON, but not glTF: it has no \"asset\"");
        };
        asset.ensure_version_2()?;
        Ok(document)
    }
}

impl Asset {
    fn ensure_version_2(&self) -> Result<()> {
        let version = self.version.as_ref().map(|value| value.to_string().replace('"', ""));
        match version.as_deref().map(|version| (version, version.split('.').next())) {
            None | Some((_, Some("2"))) => Ok(()),
            Some((_, Some("1"))) => bail!("this is glTF 1.0; only glTF 2.0 is read"),
            Some((version, _)) => bail!("this is glTF {version}; only glTF 2.0 is read"),
        }
    }
}

/// The second try, for JSON that the crate's types refuse as it stands. `error` is from the first.
fn parse_tidied(text: &str, error: serde_json::Error) -> Result<Document> {
    ensure!(!error.is_eof(), "the file is truncated: {error}");
    let mut root: Value = serde_json::from_str(text).context("invalid glTF JSON")?;
    let asset = Asset { version: root["asset"].get("version").cloned() };
    asset.ensure_version_2()?;
    // Early files give no version, but keep their objects in maps.
    ensure!(
        asset.version.is_some() || !root["meshes"].is_object(),
        "this is glTF 1.0; only glTF 2.0 is read"
    );
    tidy(&mut root);
    let meshes = root.get_mut("meshes").and_then(Value::as_array_mut).into_iter().flatten();
    for mesh in meshes.filter_map(Value::as_object_mut) {
        mesh.entry("primitives").or_insert(Value::Array(Vec::new()));
    }
    serde_json::from_value(root).map_err(|remaining| {
        // Only the first error knows its line.
        let is_same = error.to_string().starts_with(&remaining.to_string());
        anyhow!("invalid glTF JSON: {}", if is_same { error } else { remaining })
    })
}

/// Drops extras, which may be of any type, and the nulls and -1 that exporters write for "none".
/// Turns `3.0`, which the specification allows for an integer, into `3`.
fn tidy(value: &mut Value) {
    const REFERENCES: [&str; 11] = [
        "bufferView",
        "indices",
        "inverseBindMatrices",
        "material",
        "mesh",
        "node",
        "scene",
        "skeleton",
        "skin",
        "NORMAL",
        "TANGENT",
    ];
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(members) => members.retain(|key, member| {
            tidy(member);
            // Keys with digits are attributes, such as TEXCOORD_0.
            let is_reference = REFERENCES.contains(&key.as_str()) || key.contains(char::is_numeric);
            key != "extras" && !member.is_null() && !(is_reference && *member == -1)
        }),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| *float != 0.0 || float.is_sign_positive());
            if let Some(whole) = whole.filter(|float| *float as i64 as f64 == *float) {
                *number = (whole as i64).into();
            }
        }
        _ => {}
    }
}

/// Item `index` of a list of `kind`.
pub(super) fn get<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let count = items.len();
    items.get(index).with_context(|| format!("{kind} {index} is out of range: there are {count}"))
}

/// The extension object called `name` among `all`.
pub(super) fn extension<'a, T: Deserialize<'a>>(
    all: Option<&'a Map<String, Value>>,
    name: &'static str,
) -> Result<Option<T>> {
    all.and_then(|all| all.get(name)).map(T::deserialize).transpose().context(name)
}

/// A size from the file. One beyond `usize` fails whichever bounds check comes next.
pub(super) fn size(value: json::validation::USize64) -> usize {
    usize::try_from(value.0).unwrap_or(usize::MAX)
}
