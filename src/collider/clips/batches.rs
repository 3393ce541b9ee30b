//! Divides the objects that a clip moves into batches, each of which is swept on its own key times.
//!
//! A sweep poses all of a batch at every key of any of its tracks. Objects that share their keys or
//! their skeleton are cheaper together, and those that do not are cheaper apart.

use anyhow::Result;

use super::SampleBudget;
use super::playback::Playback;
use super::rig::Object;

/// A batch ends at this many clusters, which bounds the memory for its poses.
const MAX_CLUSTERS: usize = 4096;

/// What it costs to set a batch up, in poses of it.
const SETUP: usize = 4;

pub(super) fn plan(playback: &Playback<'_>, budget: &SampleBudget) -> Result<Vec<Vec<Object>>> {
    let (rig, mut groups, mut batches) = (playback.rig, Vec::new(), Vec::new());
    if playback.draws.len() > 1 {
        divide(playback, &playback.draws, &mut groups, budget)?;
    } else {
        groups.push(&playback.draws[..]);
    }
    for group in groups {
        let (mut batch, mut clusters) = (Vec::new(), 0);
        for draw in group.iter().map(|draw| &rig.draws[*draw]) {
            for object in &rig.objects[draw.objects.clone()] {
                if clusters >= MAX_CLUSTERS {
                    batches.push(std::mem::take(&mut batch));
                    clusters = 0;
                }
                batch.push(*object);
                clusters += draw.clusters;
            }
        }
        batches.extend((!batch.is_empty()).then_some(batch));
    }
    Ok(batches)
}

/// Adds `draws` to `groups` whole or by halves, whichever is cheaper to sweep, and gives that cost.
/// Draws are in the order of the hierarchy, so halving keeps relatives together.
fn divide<'a>(
    playback: &Playback<'_>,
    draws: &'a [usize],
    groups: &mut Vec<&'a [usize]>,
    budget: &SampleBudget,
) -> Result<usize> {
    let (together, may_gain) = estimate(playback, draws, budget)?;
    if may_gain && draws.len() > 1 {
        let ((left, right), before) = (draws.split_at(draws.len() / 2), groups.len());
        let apart = divide(playback, left, groups, budget)?
            .saturating_add(divide(playback, right, groups, budget)?);
        if apart < together {
            return Ok(apart);
        }
        groups.truncate(before);
    }
    groups.push(draws);
    Ok(together)
}

/// How many nodes and clusters one sweep of `draws` poses, and whether smaller groups might more than
/// halve the poses of clusters.
fn estimate(
    playback: &Playback<'_>,
    draws: &[usize],
    budget: &SampleBudget,
) -> Result<(usize, bool)> {
    let (mut carriers, mut timelines) = (Vec::new(), Vec::new());
    let (mut clusters, mut least) = (0, 0usize);
    for &index in draws {
        let (draw, first) = (&playback.rig.draws[index], carriers.len());
        carriers.extend(playback.carriers(index));
        let weights = playback.weights_of(index).iter().map(|track| track.times());
        timelines.extend(weights.clone());
        let keys = carriers[first..].iter().map(|place| playback.nodes[*place].most_keys);
        let keys = keys.chain(weights.map(<[f64]>::len)).max().unwrap_or(0);
        let size = draw.clusters * draw.objects.len();
        clusters += size;
        least = least.saturating_add(size.saturating_mul(SETUP + keys));
    }
    let nodes = playback.with_ancestors(carriers);
    let tracks = nodes.iter().flat_map(|place| playback.tracks_of(*place));
    timelines.extend(tracks.map(|track| track.times()));
    // Tracks mostly share their times, which need then be sorted only once.
    timelines.dedup_by(|a, b| std::ptr::eq(*a, *b) || a == b);
    timelines.sort_unstable_by_key(|times| times.as_ptr());
    timelines.dedup_by_key(|times| times.as_ptr());
    let mut times = timelines.concat();
    budget.spend(draws.len() + nodes.len())?;
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    let poses = SETUP + times.len();
    Ok((poses.saturating_mul(nodes.len() + clusters), poses.saturating_mul(clusters) / 2 > least))
}
