//! The parts of the JSON that bear on geometry. Faults in materials and textures go unseen.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gltf::json;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::tidy;
use crate::error::ErrorKind::Unsupported;
use crate::error::require;

pub(super) const EXTERNAL_ASSET: &str = "the externalAsset of glTF 2.1 is not read";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Option<Asset>,
    pub(super) extensions_required: Vec<String>,
    pub(super) extensions_used: Value,
    pub(super) extensions: Value,
    pub(super) accessors: List<json::Accessor>,
    pub(super) buffers: List<json::Buffer>,
    pub(super) buffer_views: List<json::buffer::View>,
    pub(super) meshes: List<json::Mesh>,
    pub(super) skins: List<json::Skin>,
    pub(super) nodes: Vec<Node>,
    pub(super) animations: List<Animation>,
    pub(super) scene: Option<usize>,
    pub(super) scenes: List<Scene>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: Option<Value>,
    min_version: Option<Value>,
}

/// Unlike the `gltf` crate's node, keeps transforms in `f64`, where large offsets can cancel exactly.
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
    /// Of glTF 2.1: another file, which is drawn here.
    #[serde(rename = "externalAsset")]
    pub(super) external_asset: Option<IgnoredAny>,
    /// Why the rest of it could not be read.
    #[serde(skip)]
    pub(super) fault: Option<String>,
    /// Whether the fault hides its mesh or its children.
    #[serde(skip)]
    pub(super) is_opaque: bool,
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

/// Unlike the `gltf` crate's scene, may be empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<usize>,
}

/// Unlike the `gltf` crate's animation, may have channels that target something other than a node.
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

/// An array of objects. A malformed one is an error only when it is used.
pub(super) struct List<T>(Vec<Result<T, String>>);

impl<T> List<T> {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Item `index`, where items are of `kind`.
    pub(super) fn get(&self, index: usize, kind: &str) -> Result<&T> {
        let item = get(&self.0, index, kind)?.as_ref();
        item.map_err(|fault| anyhow!("{kind} {index}: invalid glTF JSON: {fault}"))
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Vec::deserialize(from).map(|items| Self(items.into_iter().map(Ok).collect()))
    }
}

impl<T: DeserializeOwned> List<T> {
    fn one_by_one(items: Vec<Value>) -> Self {
        Self(items.iter().map(|item| T::deserialize(item).map_err(|e| e.to_string())).collect())
    }
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let document: Self = serde_json::from_str(text).or_else(|error| {
            ensure!(!error.is_eof(), "the file is truncated: {error}");
            Self::salvage(serde_json::from_str(text).context("invalid glTF JSON")?)
        })?;
        let Some(asset) = &document.asset else {
            bail!(Unsupported.because("this is JSON, but not glTF: it has no \"asset\""));
        };
        let has_external = || document.nodes.iter().any(|node| node.external_asset.is_some());
        asset
            .ensure_version_2()
            .map_err(|fault| if has_external() { fault.context(EXTERNAL_ASSET) } else { fault })?;
        Ok(document)
    }

    /// The slow path, for JSON that must be tidied before it deserialises.
    fn salvage(mut root: Value) -> Result<Self> {
        let asset = Asset::deserialize(&root["asset"]).unwrap_or_default();
        asset.ensure_version_2()?;
        // Early files give no version, but keep their objects in maps.
        let is_early = asset.version.is_none() && root["meshes"].is_object();
        require!(!is_early, Unsupported, "this is glTF 1.0; only glTF 2.0 is read");
        tidy::document(&mut root);
        let mut take = |list: &str| {
            root.get_mut(list).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
        };
        Ok(Self {
            accessors: List::one_by_one(take("accessors")),
            buffers: List::one_by_one(take("buffers")),
            buffer_views: List::one_by_one(take("bufferViews")),
            meshes: List::one_by_one(take("meshes")),
            skins: List::one_by_one(take("skins")),
            animations: List::one_by_one(take("animations")),
            scenes: List::one_by_one(take("scenes")),
            nodes: take("nodes").iter().map(Node::salvage).collect(),
            ..Self::deserialize(root).context("invalid glTF JSON")?
        })
    }
}

impl Node {
    /// Of a faulty node, keeps what shows whether it moves any vertex.
    fn salvage(node: &Value) -> Self {
        Self::deserialize(node).unwrap_or_else(|fault| {
            let children = Option::<Vec<usize>>::deserialize(&node["children"]);
            let mesh = Option::<usize>::deserialize(&node["mesh"]);
            Self {
                fault: Some(fault.to_string()),
                is_opaque: children.is_err() || mesh.is_err(),
                children: children.ok().flatten().unwrap_or_default(),
                mesh: mesh.ok().flatten(),
                external_asset: node.get("externalAsset").map(|_| IgnoredAny),
                ..Self::default()
            }
        })
    }
}

impl Asset {
    fn ensure_version_2(&self) -> Result<()> {
        let text = |value: &Value| value.to_string().replace('"', "");
        if let Some(version) = self.version.as_ref().map(text) {
            let major = version.split('.').next();
            let shown = if major == Some("1") { "1.0" } else { &version };
            require!(
                major == Some("2"),
                Unsupported,
                "this is glTF {shown}; only glTF 2.0 is read"
            );
        }
        if let Some(least) = self.min_version.as_ref().map(text) {
            let mut numbers = least.split('.').map(|number| number.parse().unwrap_or(0));
            let is_met = (numbers.next(), numbers.next()) <= (Some(2u32), Some(0));
            require!(is_met, Unsupported, "the file needs glTF {least}; only glTF 2.0 is read");
        }
        Ok(())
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
