//! Animation stacks as clips. FBX blends Euler angles about pivots, along curves that may repeat, so
//! each is baked to linear keys, so finely that no vertex is off by more than the clip's margin.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DQuat, DVec3, DVec4};
use ufbx::{AnimProp, AnimStack, BlendChannel, ElementType, Scene};

use super::baking::{Baker, Seeds};
use super::curves::{Heirs, animated};
use super::inherit::Share;
use super::rig::Rig;
use super::tolerance::{MARGIN, Tolerances};
use super::{Spending, vector};
use crate::model::{Clip, Interpolation, Model, Property, Track, Trs};

pub(super) fn read<'a>(
    scene: &'a Scene,
    model: &Model,
    rig: &Rig<'a>,
    budget: &mut Spending,
) -> Result<Vec<Clip>> {
    let (moving, heirs, mut seeds) = (model.moving_nodes(), Heirs::of(scene), Vec::new());
    for (index, stack) in scene.anim_stacks.iter().enumerate() {
        seeds.push(
            seeds_of(scene, stack, rig, (&moving, &heirs), budget)
                .with_context(|| format!("clip {index}"))?,
        );
    }
    let tolerances = Tolerances::new(model, rig, seeds.iter().flatten())?;
    let clip = |(stack, seeds): (&AnimStack, Vec<Seeds<'_>>)| {
        let mut tracks = Vec::new();
        for seeds in &seeds {
            match seeds {
                Seeds::Node(evaluate, place, seeds) => {
                    let is_near = |from: &Trs, to: &Trs, share, at: &Trs| {
                        tolerances.allow(*place, &blend(from, to, share), at)
                    };
                    let keys =
                        Baker { evaluate: &evaluate, is_near: &is_near, budget }.bake(seeds)?;
                    tracks.extend(node_tracks(&keys).map(|track| track.on(*place)));
                }
                Seeds::Channel(evaluate, channel, seeds) => {
                    let tolerance = tolerances.of_channel(channel);
                    let is_near = |from: &f64, to: &f64, share: f64, at: &f64| {
                        (from + (to - from) * share - at).abs() <= tolerance
                    };
                    let keys =
                        Baker { evaluate: &evaluate, is_near: &is_near, budget }.bake(seeds)?;
                    let keys = with_crossings(&keys, channel, budget)?;
                    for (place, used) in &rig.channels[&channel.element.element_id] {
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
    rig: &Rig<'a>,
    (moving, heirs): (&[bool], &Heirs),
    budget: &mut Spending,
) -> Result<Vec<Seeds<'a>>> {
    let animated = animated(stack, &rig.targets, heirs, budget)?;
    let (mut all, scaled) = (Vec::new(), Rc::new(animated.scaled));
    for (element, times) in animated.times {
        let element = &scene.elements[element as usize];
        let (number, times) = (element.typed_id as usize, times.iter().copied());
        if element.type_ == ElementType::BlendChannel
            && rig.channels.contains_key(&element.element_id)
        {
            let channel = &scene.blend_channels[number];
            let AnimProp { element: holder, prop_name, .. } = animated.weights[&element.element_id];
            let evaluate = move |time: f64| {
                ufbx::evaluate_prop(&stack.anim, holder, prop_name, time).value_vec4.x * 0.01
            };
            let seeds: Vec<_> = times.map(|time| (time, evaluate(time))).collect();
            ensure!(seeds.iter().all(|(_, weight)| weight.is_finite()), "a key is NaN or infinite");
            all.push(Seeds::Channel(Box::new(evaluate), channel, seeds));
        } else if element.type_ == ElementType::Node
            && let Some(last) = rig.places[number]
        {
            let node = &scene.nodes[number];
            let shares = Share::all_of(node).iter().rev().zip((0..=last).rev());
            let with_copies = shares.flat_map(|(share, place)| {
                let copies = rig.copies.get(&place).into_iter().flatten().copied();
                copies.chain([place]).map(|place| (*share, place))
            });
            for (share, place) in with_copies {
                if node.is_root
                    || !moving[place]
                    || share == Share::Scale && !scaled.contains(&element.element_id)
                {
                    continue;
                }
                budget.spend(times.len() * size_of::<Trs>())?;
                let scaled = Rc::clone(&scaled);
                let evaluate = move |time: f64| {
                    let local = ufbx::evaluate_transform(&stack.anim, node, time);
                    share.of(node, local, |other| scale_at(stack, other, time, &scaled))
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

/// The scale that `node` passes on at `time`. Only the `scaled` nodes' changes.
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

/// As a clip plays two linear keys.
fn blend(from: &Trs, to: &Trs, share: f64) -> Trs {
    let (a, b) = (DVec4::from(from.rotation), DVec4::from(to.rotation));
    let b = if a.dot(b) < 0.0 { -b } else { b };
    let angle = 2.0 * libm::asin((a.distance(b) / 2.0).min(1.0));
    let weight = |share: f64| if angle > 1e-6 { libm::sin(share * angle) } else { share };
    let mix = |from: DVec3, to: DVec3| from + (to - from) * share;
    Trs {
        translation: mix(from.translation, to.translation),
        rotation: DQuat::from_vec4(
            (a * weight(1.0 - share) + b * weight(share)).normalize_or(DVec4::W),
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

/// `keys`, and one wherever the weight passes that of a shape, so that each shape's is linear between them.
fn with_crossings(
    keys: &[(f64, f64)],
    channel: &BlendChannel,
    budget: &mut Spending,
) -> Result<Vec<(f64, f64)>> {
    budget.spend(keys.len().saturating_mul(channel.keyframes.len() * size_of::<(f64, f64)>()))?;
    let mut all = keys[..1].to_vec();
    for &[(start, from), (end, to)] in keys.array_windows() {
        let corners = channel.keyframes.iter().map(|key| key.target_weight).chain([0.0]);
        let shares = corners.map(|corner| (corner - from) / (to - from));
        let mut shares: Vec<f64> =
            shares.filter(|share| start < end && *share > 0.0 && *share < 1.0).collect();
        shares.sort_by(f64::total_cmp);
        all.extend(
            shares.iter().map(|share| {
                ((start + (end - start) * share).min(end), from + (to - from) * share)
            }),
        );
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
        let share = (weight - low.0) / (high.0 - low.0);
        for (shape, share) in [(low.1, 1.0 - share), (high.1, share)] {
            shape.filter(|_| share.is_finite()).inspect(|shape| values[*shape][key].x = share);
        }
    }
    let times: Arc<[f64]> = keys.iter().map(|(time, _)| *time).collect();
    (first_target..).zip(values).map(move |(target, values)| {
        Track::new(Property::Weight(target), Interpolation::Linear, Arc::clone(&times), values)
    })
}
