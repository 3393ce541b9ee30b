//! Which objects a stack animates, and the times at which their curves have keys.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use ufbx::{AnimCurve, AnimStack, ElementType, Extrapolation, ExtrapolationMode, Scene};

use super::Spending;
use super::scene::moves;

/// By element, the times from the start of `stack` to its end between which it moves smoothly.
pub(super) fn key_times(
    scene: &Scene,
    stack: &AnimStack,
    budget: &mut Spending,
) -> Result<BTreeMap<u32, Vec<f64>>> {
    let (mut curves, mut of_layers) = (BTreeMap::<u32, Vec<&AnimCurve>>::new(), Vec::new());
    for property in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
        let own = property.anim_value.curves.iter().flatten().map(|curve| &**curve);
        if moves(property) {
            curves.entry(property.element.element_id).or_default().extend(own);
        } else if property.element.type_ == ElementType::AnimLayer {
            of_layers.extend(own);
        }
    }
    follow_scale_helpers(scene, &mut curves, budget)?;
    let (mut begin, mut end) = (stack.time_begin, stack.time_end);
    if begin >= end {
        let times =
            curves.values().flatten().flat_map(|curve| &curve.keyframes).map(|key| key.time);
        (begin, end) = times
            .map(|time| (time, time))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
    }
    let times = |(element, own): (u32, Vec<&AnimCurve>)| {
        let mut times = vec![begin, end];
        for curve in own.iter().chain(&of_layers) {
            add_times(curve, begin, end, &mut times, budget)?;
        }
        times.retain(|time| (begin..=end).contains(time));
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok((element, times))
    };
    curves.into_iter().map(times).collect()
}

/// Where a node does not inherit its parent's scale, `ufbx` moves that scale to a helper node. The
/// helper's curves then move its siblings, and the helpers that inherit from it.
fn follow_scale_helpers<'a>(
    scene: &'a Scene,
    curves: &mut BTreeMap<u32, Vec<&'a AnimCurve>>,
    budget: &mut Spending,
) -> Result<()> {
    let node = |element: &u32| {
        let element = &scene.elements[*element as usize];
        (element.type_ == ElementType::Node).then(|| &scene.nodes[element.typed_id as usize])
    };
    // Parents have lower numbers than their children, so each is done once, and in time.
    let helpers = curves.keys().filter_map(node).filter(|node| node.is_scale_helper);
    let mut pending: BTreeSet<u32> = helpers.map(|helper| helper.element.typed_id).collect();
    while let Some(helper) = pending.pop_first().map(|number| &scene.nodes[number as usize]) {
        let inherited = curves[&helper.element.element_id].clone();
        let siblings = helper.parent.iter().flat_map(|parent| &parent.children);
        for sibling in siblings.filter(|sibling| !sibling.is_scale_helper) {
            // One that ignores its parent's scale passes on its grandparent's.
            let heirs =
                sibling.children.iter().map(|child| &**child).chain([sibling]).filter(|heir| {
                    heir.inherit_scale_node
                        .as_ref()
                        .and_then(|from| from.scale_helper.as_ref())
                        .is_some_and(|from| from.element.typed_id == helper.element.typed_id)
                });
            let heirs: Vec<&ufbx::Node> =
                heirs.filter_map(|heir| heir.scale_helper.as_deref()).collect();
            pending.extend(
                heirs
                    .iter()
                    .map(|heir| heir.element.typed_id)
                    .filter(|heir| *heir > helper.element.typed_id),
            );
            for follower in heirs.into_iter().chain([sibling]) {
                budget.spend(size_of_val(&inherited[..]))?;
                curves.entry(follower.element.element_id).or_default().extend(&inherited);
            }
        }
    }
    Ok(())
}

/// Adds the times of the keys of `curve`, and of their repeats up to `begin` and `end`.
fn add_times(
    curve: &AnimCurve,
    begin: f64,
    end: f64,
    times: &mut Vec<f64>,
    budget: &mut Spending,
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
    budget.spend(rounds.saturating_mul(curve.keyframes.len().max(1) * size_of::<f64>()))?;
    for round in -before..=after {
        let how = if round < 0 { &curve.pre_extrapolation } else { &curve.post_extrapolation };
        let is_backwards = how.mode == ExtrapolationMode::Mirror && round % 2 != 0;
        let within = |time: f64| if is_backwards { first + last - time } else { time };
        times
            .extend(curve.keyframes.iter().map(|key| within(key.time) + f64::from(round) * period));
    }
    Ok(())
}
