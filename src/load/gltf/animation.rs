//! Animations, as far as they move vertices.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::DVec4;

use super::buffers::Buffers;
use super::document::{Animation, Channel, Document, Sampler, Target, get};
use super::extensions;
use super::nodes::Nodes;
use crate::error::{ErrorKind, require};
use crate::load::files::TooLarge;
use crate::model::{Clip, Interpolation, Model, Property, Track};

/// What a channel drives.
struct Aim {
    /// Nodes of the document.
    nodes: Vec<usize>,
    /// `None` for all the morph weights at once.
    property: Option<Property>,
}

/// For each mesh, the nodes that take their morph weights from it.
type Followers = HashMap<usize, Vec<usize>>;

fn followers(document: &Document) -> Followers {
    let mut followers = Followers::new();
    for (index, node) in document.nodes.iter().enumerate() {
        if let Some(mesh) = node.mesh.filter(|_| node.weights.is_none()) {
            followers.entry(mesh).or_default().push(index);
        }
    }
    followers
}

fn pointer(target: &Target) -> &str {
    target.extensions["KHR_animation_pointer"]["pointer"].as_str().unwrap_or_default()
}

/// `None` for a target that is not played, such as a material's colour.
fn aim(followers: &Followers, target: &Target) -> Option<Aim> {
    let steps: Vec<&str> = pointer(target).split('/').skip(1).collect();
    let (nodes, path) = match (target.node, &steps[..]) {
        (_, ["nodes", node, path @ ..]) => (vec![node.parse().ok()?], path),
        (_, ["meshes", mesh, path @ ..]) if path.first() == Some(&"weights") => {
            (followers.get(&mesh.parse().ok()?).cloned().unwrap_or_default(), path)
        }
        (node, _) => (vec![node?], &[target.path.as_str()][..]),
    };
    let property = match path {
        ["translation"] => Some(Property::Translation),
        ["rotation"] => Some(Property::Rotation),
        ["scale"] => Some(Property::Scale),
        ["weights", target] => Some(Property::Weight(target.parse().ok()?)),
        ["weights"] => None,
        _ => return None,
    };
    Some(Aim { nodes, property })
}

/// Describes `target` if it could move vertices but is not played, with its node if that is known.
fn unplayable(target: &Target) -> Option<(&str, Option<usize>)> {
    if aim(&Followers::new(), target).is_some() {
        return None;
    }
    let steps: Vec<&str> = pointer(target).split('/').skip(1).collect();
    let is_inert = steps.contains(&"extras")
        || steps.windows(2).any(|pair| pair[0] == "extensions" && extensions::is_inert(pair[1]));
    match steps[..] {
        _ if is_inert => None,
        ["materials" | "textures" | "samplers" | "images" | "cameras", ..] => None,
        ["nodes", node, ..] => Some((pointer(target), node.parse().ok())),
        [_, ..] => Some((pointer(target), None)),
        [] => {
            let mut names = target.extensions.as_object().into_iter().flat_map(|all| all.keys());
            match names.find(|name| !extensions::is_inert(name)) {
                Some(name) => Some((name, target.node)),
                // A channel without a node is to be ignored.
                None => target.node.map(|node| (&*target.path, Some(node))),
            }
        }
    }
}

/// Fails if a channel that is not played could move a vertex of `model`.
pub(super) fn refuse_unplayable(document: &Document, tree: &Nodes, model: &Model) -> Result<()> {
    let deformers = std::cell::LazyCell::new(|| model.moving_nodes());
    for index in 0..document.animations.len() {
        let channels = &document.animations.get(index, "animation")?.channels;
        for (number, channel) in channels.iter().enumerate() {
            let Some((what, node)) = unplayable(&channel.target) else { continue };
            require!(
                node.and_then(|node| tree.places.get(node)).is_some_and(|place| !deformers[*place]),
                Unsupported,
                "animation {index}, channel {number}: its target, '{what}', is not played"
            );
        }
    }
    Ok(())
}

pub(super) fn moves_anything(document: &Document) -> bool {
    let moves = |animation: &Animation| {
        // Which nodes a channel drives does not matter here.
        animation.channels.iter().any(|Channel { target, .. }| {
            aim(&Followers::new(), target).is_some() || unplayable(target).is_some()
        })
    };
    (0..document.animations.len())
        .any(|index| document.animations.get(index, "").map_or(true, moves))
}

/// A channel that cannot be read is blamed on its node in `tree`, which may turn out not to matter.
pub(super) fn read(buffers: &mut Buffers<'_>, tree: &mut Nodes) -> Result<Vec<Clip>> {
    let document = buffers.document;
    let places = tree.places.clone();
    let mut reader =
        Reader { buffers, places: &places, followers: followers(document), times: HashMap::new() };
    let clip = |index: usize| {
        let animation = document.animations.get(index, "animation")?;
        let mut tracks = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let read = reader.channel(animation, channel, &mut tracks);
            if let Err(fault) = read.with_context(|| format!("animation {index}, channel {number}"))
            {
                let is_damage =
                    ErrorKind::of(&fault) == ErrorKind::Malformed && !fault.is::<TooLarge>();
                match aim(&reader.followers, &channel.target).map(|aim| aim.nodes).as_deref() {
                    Some(&[node]) if is_damage && node < places.len() => tree.blame(node, fault),
                    _ => return Err(fault),
                }
            }
        }
        Ok(Clip::new(animation.name.clone(), tracks))
    };
    (0..document.animations.len()).map(clip).collect()
}

struct Reader<'a, 'b> {
    buffers: &'a mut Buffers<'b>,
    places: &'a [usize],
    followers: Followers,
    /// By accessor, since the channels of a clip mostly share one.
    times: HashMap<usize, Arc<[f64]>>,
}

impl Reader<'_, '_> {
    fn channel(
        &mut self,
        animation: &Animation,
        channel: &Channel,
        tracks: &mut Vec<Track>,
    ) -> Result<()> {
        let Some(Aim { nodes, property }) = aim(&self.followers, &channel.target) else {
            return Ok(());
        };
        let Sampler { input, output, interpolation } =
            get(&animation.samplers, channel.sampler, "sampler")?;
        let (interpolation, per_time) = match interpolation.as_deref().unwrap_or("LINEAR") {
            "STEP" => (Interpolation::Step, 1),
            "LINEAR" => (Interpolation::Linear, 1),
            "CUBICSPLINE" => (Interpolation::Cubic, 3),
            other => bail!("'{other}' is not an interpolation of glTF"),
        };
        let width = match property {
            Some(Property::Translation | Property::Scale) => 3,
            Some(Property::Rotation) => 4,
            Some(Property::Weight(_)) | None => 1,
        };
        let (times, column) = (self.times(*input)?, self.buffers.column(*output, width)?);
        let keys = times.len() * per_time;
        if keys == 0 {
            return Ok(());
        }
        let lanes = if property.is_some() { 1 } else { column.count / keys };
        ensure!(
            column.count == keys * lanes,
            "it has {} values for {} times",
            column.count,
            times.len()
        );
        // The keys are copied once more on their way into a track.
        self.buffers.spend(
            column.count * 2 * size_of::<DVec4>() + lanes * nodes.len() * 2 * size_of::<Track>(),
        )?;
        let floats = column.floats()?;
        ensure!(floats.iter().all(|float| float.is_finite()), "a key is NaN or infinite");
        for lane in 0..lanes {
            let key = |numbers: &[f32]| {
                DVec4::from([0, 1, 2, 3].map(|at| numbers.get(at).map_or(0.0, |n| f64::from(*n))))
            };
            let keys = floats.chunks(width).skip(lane).step_by(lanes).map(key).collect();
            let track = Track::new(
                property.unwrap_or(Property::Weight(lane)),
                interpolation,
                Arc::clone(&times),
                keys,
            );
            for node in &nodes {
                tracks.push(track.on(*get(self.places, *node, "node")?));
            }
        }
        Ok(())
    }

    fn times(&mut self, accessor: usize) -> Result<Arc<[f64]>> {
        if !self.times.contains_key(&accessor) {
            let times = self.buffers.column(accessor, 1)?;
            self.buffers.spend(times.count * 4 * size_of::<f64>())?;
            let times = times.floats()?;
            let is_valid = times.iter().all(|time| time.is_finite()) && times.is_sorted();
            ensure!(is_valid, "the times in accessor {accessor} are not finite and ascending");
            self.times.insert(accessor, times.into_iter().map(f64::from).collect());
        }
        Ok(Arc::clone(&self.times[&accessor]))
    }
}
