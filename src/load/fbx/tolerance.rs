//! Error budgets for baked nodes and blend weights, such that no vertex is off by more than the
//! margin.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DVec3, DVec4};

use super::baking::Seeds;
use super::scene_map::SceneMap;
use crate::model::{Model, Placement, Trs};
use crate::shape::{Aabb, greatest_stretch};

/// What is added to a clip's radius for the error of baking, as a fraction of the model's size.
pub(super) const MARGIN: f64 = 1e-3;

/// A safety factor, since errors are measured only at a few times, and extents only at the keys.
const SAFETY: f64 = 1.5;

/// The rounding of `ufbx`'s own arithmetic, which finer keys cannot cure.
const NOISE: f64 = 1e-9;

pub(super) struct Tolerances {
    /// Half the longest side of the model at rest.
    pub(super) size: f64,
    /// How far one node or channel may move a vertex, in the world.
    max_error: f64,
    nodes: Vec<Extent>,
    /// By element, how far each channel moves a vertex in the world for a unit of weight.
    channels: HashMap<u32, f64>,
}

/// Upper bounds for one node, over all clips.
#[derive(Clone, Copy, Default)]
struct Extent {
    translation: f64,
    scale: f64,
    /// How much its parents magnify.
    outer_scale: f64,
    /// How far the vertices that it moves are from it, in its own units.
    lever: f64,
    /// How many animated nodes and channels there are from the root to it.
    errors: usize,
}

impl Tolerances {
    pub(super) fn new<'a, 'b: 'a>(
        model: &Model,
        scene_map: &SceneMap<'_>,
        seeds: impl Iterator<Item = &'a Seeds<'b>>,
    ) -> Result<Self> {
        let extent = |placement: Placement| {
            let matrix = placement.matrix();
            Extent {
                translation: matrix.translation.length(),
                scale: greatest_stretch(matrix.matrix3),
                ..Extent::default()
            }
        };
        let mut nodes: Vec<Extent> = model.nodes.iter().map(|node| extent(node.rest)).collect();
        for seeds in seeds {
            let Seeds::Node(_, place, seeds) = seeds else { continue };
            let node = &mut nodes[*place];
            node.errors = 1;
            for (_, trs) in seeds {
                node.translation = node.translation.max(trs.translation.length());
                node.scale = node.scale.max(trs.scale.abs().max_element());
            }
        }
        add_levers(model, &mut nodes);
        for (index, node) in model.nodes.iter().enumerate() {
            let parent = node.parent.map(|parent| nodes[parent]);
            nodes[index].outer_scale =
                parent.map_or(1.0, |parent| parent.outer_scale * parent.scale);
            nodes[index].errors += parent.map_or(0, |parent| parent.errors);
        }
        let (mut channels, mut on_node) = (HashMap::new(), HashMap::<usize, usize>::new());
        for (element, uses) in &scene_map.channels {
            let scales =
                uses.iter().map(|(place, _)| nodes[*place].outer_scale * nodes[*place].scale);
            channels.insert(*element, scales.fold(0.0, f64::max) * steepness(uses[0].1.source));
            uses.iter().for_each(|(place, _)| *on_node.entry(*place).or_default() += 1);
        }
        let errors = nodes.iter().map(|node| node.errors).max().unwrap_or(0)
            + on_node.into_values().max().unwrap_or(0);
        let rest = model.rest(None, &model.rest_worlds())?;
        let size = Aabb::fit(rest.positions())
            .map_or(0.0, |aabb| (aabb.max.as_dvec3() - aabb.min.as_dvec3()).max_element() / 2.0);
        // A model may start as a point, and grow.
        let size = if size > 0.0 {
            size
        } else {
            nodes.first().map_or(0.0, |root| root.scale * root.lever)
        };
        Ok(Self { size, max_error: MARGIN * size / SAFETY / errors.max(1) as f64, nodes, channels })
    }

    /// Whether the `baked` transform of the node at `place` is close enough to the true one.
    pub(super) fn allow(&self, place: usize, baked: &Trs, truly: &Trs) -> bool {
        let Extent { translation, scale, outer_scale, lever, .. } = self.nodes[place];
        let (a, b) =
            (DVec4::from(baked.rotation), DVec4::from(truly.rotation).normalize_or(DVec4::W));
        let turn = 2.0 * a.distance(b).min(a.distance(-b));
        let stretch = (baked.scale - truly.scale).abs().max_element();
        let error =
            baked.translation.distance(truly.translation) + (turn * scale + stretch) * lever;
        error * outer_scale <= self.max_error || error <= NOISE * (translation + scale * lever)
    }

    pub(super) fn of_channel(&self, channel: &ufbx::BlendChannel) -> f64 {
        (self.max_error / self.channels[&channel.element.element_id]).max(NOISE)
    }
}

fn add_levers(model: &Model, nodes: &mut [Extent]) {
    let farthest = |points: crate::positions::Positions<'_>| {
        points.iter().map(|point| f64::from(point.length())).fold(0.0, f64::max)
    };
    let mut levers = HashMap::new();
    for draw in &model.draws {
        // Instances share their mesh, and mostly their skin.
        let lever = *levers.entry((draw.meshes.start, draw.skin)).or_insert_with(|| {
            let mesh = &model.meshes[draw.meshes.start];
            let morphed = mesh
                .morphs
                .iter()
                .map(|(_, offsets)| farthest(offsets.positions()))
                .fold(0.0, f64::max);
            for (skin, (vertex, point)) in draw.skin.iter().flat_map(|skin| {
                std::iter::repeat(&model.skins[*skin])
                    .zip(mesh.vertices.positions().iter().enumerate())
            }) {
                for (joint, bind) in
                    mesh.influences_of(vertex).iter().map(|by| &skin[by.joint as usize])
                {
                    let reach = bind.transform_point3(point.as_dvec3()).length()
                        + (bind.matrix3 * DVec3::splat(morphed)).length();
                    nodes[*joint].lever = nodes[*joint].lever.max(reach);
                }
            }
            farthest(mesh.vertices.positions()) + morphed
        });
        draw.node.inspect(|node| nodes[*node].lever = nodes[*node].lever.max(lever));
    }
    for (index, node) in model.nodes.iter().enumerate().rev() {
        let Extent { translation, scale, lever, .. } = nodes[index];
        if let Some(parent) = node.parent.filter(|_| lever > 0.0) {
            nodes[parent].lever = nodes[parent].lever.max(translation + scale * lever);
        }
    }
}

/// How far a unit of the channel's weight can move a vertex, in its mesh's units.
fn steepness(channel: &ufbx::BlendChannel) -> f64 {
    let offsets = channel.keyframes.iter().flat_map(|key| &key.shape.position_offsets);
    let longest = offsets.map(|offset| super::vector(*offset).length()).fold(0.0, f64::max);
    let mut stops: Vec<f64> =
        channel.keyframes.iter().map(|key| key.target_weight).chain([0.0]).collect();
    stops.sort_by(f64::total_cmp);
    let gaps = stops.array_windows().map(|[low, high]| high - low).filter(|gap| *gap > 0.0);
    2.0 * longest / gaps.fold(1.0, f64::min)
}
