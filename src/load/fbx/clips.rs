//! Animation stacks as clips. FBX blends Euler angles about pivots, along curves that may repeat, so
//! each is baked to linear keys, so finely that no vertex is off by more than the clip's margin.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DQuat, DVec3, DVec4};
use ufbx::{AnimProp, AnimStack, BlendChannel, ElementType, Scene};

use super::baking::{Baker, Seeds};
use super::curves::{ScaleInheritors, animated};
use super::inherit::TransformPart;
use super::scene_map::SceneMap;
use super::tolerance::{MARGIN, Tolerances};
use super::{FileBudget, vector};
use crate::model::{Clip, Interpolation, Model, Property, Track, Trs};

pub(super) fn read<'a>(
    scene: &'a Scene,
    model: &Model,
    scene_map: &SceneMap<'a>,
    budget: &mut FileBudget,
) -> Result<Vec<Clip>> {
    let (moving, inheritors, mut seeds) =
        (model.moving_nodes(), ScaleInheritors::of(scene), Vec::new());
    for (index, stack) in scene.anim_stacks.iter().enumerate() {
        seeds.push(
            seeds_of(scene, stack, scene_map, (&moving, &inheritors), budget)
                .with_context(|| format!("clip {index}"))?,
        );
    }
    let tolerances = Tolerances::new(model, scene_map, seeds.iter().flatten())?;
    let clip = |(stack, seeds): (&AnimStack, Vec<Seeds<'_>>)| {
        let mut tracks = Vec::new();
        for seeds in &seeds {
            match seeds {
                Seeds::Node(evaluate, place, seeds) => {
                    let is_near = |from: &Trs, to: &Trs, fraction, at: &Trs| {
                        tolerances.allow(*place, &blend(from, to, fraction), at)
                    };
                    let keys =
                        Baker { evaluate: &evaluate, is_near: &is_near, budget }.bake(seeds)?;
                    tracks.extend(node_tracks(&keys).map(|track| track.on(*place)));
                }
                Seeds::Channel(evaluate, channel, seeds) => {
                    let tolerance = tolerances.of_channel(channel);
                    let is_near = |from: &f64, to: &f64, fraction: f64, at: &f64| {
                        (from + (to - from) * fraction - at).abs() <= tolerance
                    };
                    let keys =
                        Baker { evaluate: &evaluate, is_near: &is_near, budget }.bake(seeds)?;
                    let keys = with_crossings(&keys, channel, budget)?;
                    for (place, used) in &scene_map.channels[&channel.element.element_id] {
                        budget.spend(
                            keys.len().saturating_mul(channel.keyframes.len() * size_of::<DVec4>()),
                        )?;
                        tracks.extend(
                            shape_tracks(&keys, channel, used.first_target)
                                .map(|track| track.on(*place)),
                        );
                    }
                }
            }
        }
        let name = (!stack.element.name.is_empty()).then(|| stack.element.name.to_string());
        let margin = if tracks.iter().any(|track| track.times().len() > 1) {
            MARGIN * tolerances.size
        } else {
            0.0
        };
        Ok(Clip { margin, ..Clip::new(name, tracks) })
    };
    (&scene.anim_stacks).into_iter().zip(seeds).map(clip).collect()
}

fn seeds_of<'a>(
    scene: &'a Scene,
    stack: &'a AnimStack,
    scene_map: &SceneMap<'a>,
    (moving, inheritors): (&[bool], &ScaleInheritors),
    budget: &mut FileBudget,
) -> Result<Vec<Seeds<'a>>> {
    let animated = animated(stack, &scene_map.targets, inheritors, budget)?;
    let (mut all, scaled) = (Vec::new(), Rc::new(animated.scaled));
    for (element, times) in animated.times {
        let element = &scene.elements[element as usize];
        let (number, times) = (element.typed_id as usize, times.iter().copied());
        if element.type_ == ElementType::BlendChannel
            && scene_map.channels.contains_key(&element.element_id)
        {
            let channel = &scene.blend_channels[number];
            let AnimProp { element: owner, prop_name, .. } = animated.weights[&element.element_id];
            let evaluate = move |time: f64| {
                ufbx::evaluate_prop(&stack.anim, owner, prop_name, time).value_vec4.x * 0.01
            };
            let seeds: Vec<_> = times.map(|time| (time, evaluate(time))).collect();
            ensure!(seeds.iter().all(|(_, weight)| weight.is_finite()), "a key is NaN or infinite");
            all.push(Seeds::Channel(Box::new(evaluate), channel, seeds));
        } else if element.type_ == ElementType::Node
            && let Some(last) = scene_map.places[number]
        {
            let node = &scene.nodes[number];
            let parts = TransformPart::all_of(node).iter().rev().zip((0..=last).rev());
            let with_copies = parts.flat_map(|(part, place)| {
                let copies = scene_map.copies.get(&place).into_iter().flatten().copied();
                copies.chain([place]).map(|place| (*part, place))
            });
            for (part, place) in with_copies {
                if node.is_root
                    || !moving[place]
                    || part == TransformPart::Scale && !scaled.contains(&element.element_id)
                {
                    continue;
                }
                budget.spend(times.len() * size_of::<Trs>())?;
                let scaled = Rc::clone(&scaled);
                let evaluate = move |time: f64| {
                    let local = ufbx::evaluate_transform(&stack.anim, node, time);
                    part.of(node, local, |other| scale_at(stack, other, time, &scaled))
                };
                let seeds: Vec<_> = times.clone().map(|time| (time, evaluate(time))).collect();
                ensure!(
                    seeds.iter().all(|(_, trs)| trs.matrix().is_finite()),
                    "a key is NaN or infinite"
                );
                all.push(Seeds::Node(Box::new(evaluate), place, seeds));
            }
        }
    }
    Ok(all)
}

/// The scale that the children of `node` inherit at `time`. It varies only for the `scaled` nodes.
fn scale_at(stack: &AnimStack, node: &ufbx::Node, time: f64, scaled: &HashSet<u32>) -> DVec3 {
    let mut product = DVec3::ONE;
    for node in std::iter::successors(Some(node), |node| node.inherit_scale_node.as_deref()) {
        if !scaled.contains(&node.element.element_id) {
            return product * vector(node.inherit_scale);
        }
        product *= vector(ufbx::evaluate_transform(&stack.anim, node, time).scale);
    }
    product
}

/// Interpolates as playback does between two linear keys.
fn blend(from: &Trs, to: &Trs, fraction: f64) -> Trs {
    let (a, b) = (DVec4::from(from.rotation), DVec4::from(to.rotation));
    let b = if a.dot(b) < 0.0 { -b } else { b };
    let angle = 2.0 * libm::asin((a.distance(b) / 2.0).min(1.0));
    let weight = |fraction: f64| if angle > 1e-6 { libm::sin(fraction * angle) } else { fraction };
    let mix = |from: DVec3, to: DVec3| from + (to - from) * fraction;
    Trs {
        translation: mix(from.translation, to.translation),
        rotation: DQuat::from_vec4(
            (a * weight(1.0 - fraction) + b * weight(fraction)).normalize_or(DVec4::W),
        ),
        scale: mix(from.scale, to.scale),
    }
}

fn node_tracks(keys: &[(f64, Trs)]) -> [Track; 3] {
    let times: Arc<[f64]> = keys.iter().map(|(time, _)| *time).collect();
    let track = |property, value: fn(&Trs) -> DVec4| {
        Track::new(
            property,
            Interpolation::Linear,
            Arc::clone(&times),
            keys.iter().map(|(_, trs)| value(trs)).collect(),
        )
    };
    [
        track(Property::Translation, |trs| trs.translation.extend(0.0)),
        track(Property::Rotation, |trs| trs.rotation.into()),
        track(Property::Scale, |trs| trs.scale.extend(0.0)),
    ]
}

/// `keys`, with a key added wherever the weight crosses that of an in-between shape, so that each
/// shape's own weight is linear between keys.
fn with_crossings(
    keys: &[(f64, f64)],
    channel: &BlendChannel,
    budget: &mut FileBudget,
) -> Result<Vec<(f64, f64)>> {
    budget.spend(keys.len().saturating_mul(channel.keyframes.len() * size_of::<(f64, f64)>()))?;
    let mut all = keys[..1].to_vec();
    for &[(start, from), (end, to)] in keys.array_windows() {
        let corners = channel.keyframes.iter().map(|key| key.target_weight).chain([0.0]);
        let fractions = corners.map(|corner| (corner - from) / (to - from));
        let mut fractions: Vec<f64> = fractions
            .filter(|fraction| start < end && *fraction > 0.0 && *fraction < 1.0)
            .collect();
        fractions.sort_by(f64::total_cmp);
        all.extend(fractions.iter().map(|fraction| {
            ((start + (end - start) * fraction).min(end), from + (to - from) * fraction)
        }));
        all.push((end, to));
    }
    Ok(all)
}

/// A track for each shape of `channel`, from `keys` of its weight.
fn shape_tracks(
    keys: &[(f64, f64)],
    channel: &BlendChannel,
    first_target: usize,
) -> impl Iterator<Item = Track> {
    // The mesh itself is the shape at 0.
    let shapes =
        channel.keyframes.iter().enumerate().map(|(shape, key)| (key.target_weight, Some(shape)));
    let mut stops: Vec<(f64, Option<usize>)> = [(0.0, None)].into_iter().chain(shapes).collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut values = vec![vec![DVec4::ZERO; keys.len()]; channel.keyframes.len()];
    for (key, (_, weight)) in keys.iter().enumerate().filter(|_| stops.len() > 1) {
        // Beyond the last stop, the last two are extrapolated.
        let next = stops.partition_point(|stop| stop.0 <= *weight).clamp(1, stops.len() - 1);
        let (low, high) = (stops[next - 1], stops[next]);
        let fraction = (weight - low.0) / (high.0 - low.0);
        for (shape, fraction) in [(low.1, 1.0 - fraction), (high.1, fraction)] {
            shape
                .filter(|_| fraction.is_finite())
                .inspect(|shape| values[*shape][key].x = fraction);
        }
    }
    let times: Arc<[f64]> = keys.iter().map(|(time, _)| *time).collect();
    (first_target..).zip(values).map(move |(target, values)| {
        Track::new(Property::Weight(target), Interpolation::Linear, Arc::clone(&times), values)
    })
}
