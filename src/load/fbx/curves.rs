//! Which objects a stack animates, and the times at which their curves have keys.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use ufbx::{AnimCurve, AnimProp, AnimStack, ElementType, Extrapolation, ExtrapolationMode, Scene};

use super::FileBudget;
use super::inherit::is_plain;
use super::targets::{Targets, is_channel_weight, is_transform};

/// What one stack animates.
pub(super) struct Animated<'a> {
    /// By element, the times from the stack's start to its end between which it moves smoothly.
    pub(super) times: BTreeMap<u32, Vec<f64>>,
    /// The elements of the nodes whose own or inherited scale changes.
    pub(super) scaled: HashSet<u32>,
    /// By element, the property that holds each blend channel's weight.
    pub(super) weights: HashMap<u32, &'a AnimProp>,
}

/// By element, the nodes that a node's scale reaches by an inherit mode, each with whether it changes
/// their scale or their place.
pub(super) struct ScaleInheritors(HashMap<u32, Vec<(u32, bool)>>);

impl ScaleInheritors {
    pub(super) fn of(scene: &Scene) -> Self {
        let mut all = HashMap::<u32, Vec<_>>::new();
        for node in scene.nodes.iter().filter(|node| !is_plain(node)) {
            for (from, scales) in [(&node.parent, false), (&node.inherit_scale_node, true)] {
                if let Some(from) = from {
                    all.entry(from.element.element_id)
                        .or_default()
                        .push((node.element.element_id, scales));
                }
            }
        }
        Self(all)
    }
}

/// Whether a curve of `property` has more than one value.
pub(super) fn changes(property: &AnimProp) -> bool {
    !property.anim_value.curves.iter().flatten().all(|curve| is_flat(curve))
}

fn is_flat(curve: &AnimCurve) -> bool {
    let keys = &curve.keyframes;
    keys.iter().all(|key| key.value == keys[0].value && key.left.dy == 0.0 && key.right.dy == 0.0)
}

pub(super) fn animated<'a>(
    stack: &'a AnimStack,
    targets: &Targets<'a>,
    inheritors: &ScaleInheritors,
    budget: &mut FileBudget,
) -> Result<Animated<'a>> {
    let (mut curves, mut of_layers) = (BTreeMap::<u32, Vec<&AnimCurve>>::new(), Vec::new());
    let (mut scaled, mut weights) = (HashSet::new(), HashMap::new());
    for property in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
        let own = property.anim_value.curves.iter().flatten().map(|curve| &**curve);
        if property.element.type_ == ElementType::AnimLayer {
            of_layers.extend(own);
        } else {
            let (moved, scales) = (targets.moved_by(property), property.prop_name == "Lcl Scaling");
            for channel in moved.iter().filter(|_| !is_transform(property)) {
                // The channel's own weight comes before one that its mesh holds.
                if is_channel_weight(property) || !weights.contains_key(channel) {
                    weights.insert(*channel, property);
                }
            }
            let mut pending: Vec<_> = moved.iter().map(|element| (*element, scales)).collect();
            while let Some((element, scales)) = pending.pop() {
                budget.spend(size_of::<[&AnimCurve; 3]>())?;
                curves.entry(element).or_default().extend(own.clone());
                if scales {
                    scaled.insert(element);
                    pending.extend(inheritors.0.get(&element).into_iter().flatten());
                }
            }
        }
    }
    let (mut begin, mut end) = (stack.time_begin, stack.time_end);
    if begin >= end {
        let spans = curves.values().flatten().map(|curve| (curve.min_time, curve.max_time));
        (begin, end) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    }
    let times = |(element, own): (u32, Vec<&AnimCurve>)| {
        let mut times = vec![end];
        for curve in own.iter().chain(&of_layers) {
            add_times(curve, begin, end, &mut times, budget)?;
        }
        times.retain(|time| (begin..=end).contains(time));
        times.push(begin);
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok((element, times))
    };
    Ok(Animated { times: curves.into_iter().map(times).collect::<Result<_>>()?, scaled, weights })
}

/// Adds the times of the keys of `curve`, and of their repeats up to `begin` and `end`.
fn add_times(
    curve: &AnimCurve,
    begin: f64,
    end: f64,
    times: &mut Vec<f64>,
    budget: &mut FileBudget,
) -> Result<()> {
    let (first, last, period) = (curve.min_time, curve.max_time, curve.max_time - curve.min_time);
    let repeats = |how: &Extrapolation, span: f64| match how.mode {
        ExtrapolationMode::Constant | ExtrapolationMode::Slope => 0,
        _ if period <= 0.0 => 0,
        _ => ((span / period).ceil() as i32)
            .clamp(0, if how.repeat_count < 0 { i32::MAX } else { how.repeat_count }),
    };
    let (before, after) = (
        repeats(&curve.pre_extrapolation, first - begin),
        repeats(&curve.post_extrapolation, end - last),
    );
    let rounds = before as usize + 1 + after as usize;
    // A curve that is flat adds nothing, and exporters key the scale of every bone.
    budget.spend(curve.keyframes.len() / 8)?;
    if is_flat(curve) {
        return Ok(());
    }
    budget.spend(rounds.saturating_mul(curve.keyframes.len() * size_of::<f64>()))?;
    for round in -before..=after {
        let how = if round < 0 { &curve.pre_extrapolation } else { &curve.post_extrapolation };
        let is_backwards = how.mode == ExtrapolationMode::Mirror && round % 2 != 0;
        let within = |time: f64| if is_backwards { first + last - time } else { time };
        times
            .extend(curve.keyframes.iter().map(|key| within(key.time) + f64::from(round) * period));
    }
    Ok(())
}
