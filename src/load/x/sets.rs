//! Follows the references between sets, animations and keys, and ties the keys to frames.

use anyhow::{Context, Result};
use glam::DVec4;

use super::names::{FrameLookup, Names};
use super::objects::{Animation, Objects};
use crate::load::limits::Budget;
use crate::load::{NameEncoding, text};
use crate::model::{Clip, Interpolation, Property, Track};

/// A clip for each set, and before them one for any animations that no set has.
pub(super) fn clips(
    objects: &Objects,
    targets: &mut FrameLookup,
    names: NameEncoding,
    file_size: usize,
) -> Result<Vec<Clip>> {
    let animations = objects.animations.iter().enumerate().map(|(i, a)| (&a.label, Some(i)));
    let keys = objects.keys.iter().enumerate().map(|(i, (label, _))| (label, Some(i)));
    let others = objects.others.iter().map(|label| (label, None));
    let (animations, keys) =
        (Names::new(animations.chain(others.clone())), Names::new(keys.chain(others)));

    let mut is_loose = vec![true; objects.animations.len()];
    let mut sets: Vec<(&[u8], Vec<usize>)> = Vec::new();
    for set in &objects.sets {
        let mut members: Vec<usize> = set.animations.clone().collect();
        for label in &set.references {
            members.extend(animations.find(label).with_context(|| {
                let name = text::quote(&label.name);
                format!("an AnimationSet refers to {name}, which is not in the file")
            })?);
        }
        members.iter().for_each(|member| is_loose[*member] = false);
        sets.push((&set.label.name, members));
    }
    let loose: Vec<usize> = (0..is_loose.len()).filter(|index| is_loose[*index]).collect();
    if !loose.is_empty() {
        sets.insert(0, (&[], loose));
    }

    let resolve = |animation| driven_by(animation, objects, &keys, targets);
    let driven: Vec<_> = objects.animations.iter().map(resolve).collect();
    // Keys replace the frame's matrix, so without scale keys its scale is gone too.
    let one = vec![DVec4::ONE.with_w(0.0)];
    let unscaled = Track::new(Property::Scale, Interpolation::Linear, [0.0].into(), one);
    let mut budget = Budget::default();
    let clip = |(name, members): (&[u8], Vec<usize>)| {
        let (mut defaults, mut tracks) = (Vec::new(), Vec::new());
        for (frame, keyed) in members.into_iter().filter_map(|member| driven[member].as_ref()) {
            for &node in &targets.nodes[*frame] {
                budget.spend((keyed.len() + 1) * 4 * size_of::<Track>(), file_size)?;
                defaults.push(unscaled.on(node));
                tracks.extend(keyed.iter().map(|track| track.on(node)));
            }
        }
        defaults.append(&mut tracks);
        Ok(Clip::new((!name.is_empty()).then(|| names.decode(name)), defaults))
    };
    sets.into_iter().map(clip).collect()
}

/// The frame that `animation` drives, and its tracks; `None` if it moves nothing.
fn driven_by<'a>(
    animation: &Animation,
    objects: &'a Objects,
    keys: &Names<Option<usize>>,
    targets: &mut FrameLookup,
) -> Option<(usize, Vec<&'a Track>)> {
    let (mut frame, mut keyed) = (None, Vec::from_iter(animation.keys.clone()));
    for label in &animation.references {
        // A frame wins over a key that is named after it.
        match keys.find(label).filter(|_| !targets.has(label)) {
            Some(key) => keyed.extend(key),
            None => frame = targets.frame(label).or(frame),
        }
    }
    let tracks: Vec<&Track> = keyed.into_iter().flat_map(|key| &objects.keys[key].1).collect();
    if tracks.is_empty() {
        return None;
    }
    // Looking up a label that names no frame records it for the warning.
    let named = animation.references.last().cloned().unwrap_or_default();
    Some((frame.or_else(|| targets.frame(&named))?, tracks))
}
