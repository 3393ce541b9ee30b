//! Spheres that contain a model at every moment of its clips.
//!
//! The smallest ball around some sampled positions is a lower bound. A sweep through a clip adds
//! positions to it, and proves a sphere that contains all the motion, which is an upper bound. Sweeps
//! repeat until the two are close.
//!
//! An *object* is one instance of one draw, and has a *mesh instance* for each of its meshes. A
//! *cluster* is, as in skinning, the vertices of a mesh that one joint influences; a rigid mesh has
//! one. A *span* is an interval of time with no key inside it, and a vertex's *deviation* is its
//! greatest distance from the chord between its positions at the span's ends.

mod batches;
mod check;
mod clusters;
mod core_set;
mod morphs;
mod motion;
mod playback;
mod player;
mod proof;
mod rest_tree;
mod rig;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::error::require;
use crate::fit::Method;
use crate::model::Model;
use crate::positions::Positions;
use crate::shape::Sphere;
use core_set::CoreSet;
pub(super) use core_set::rounding;
use player::Player;
use rest_tree::RestTree;
use rig::Rig;

/// How much larger than the lower bound a proven sphere may be. The promise is 1%.
const GAP: f64 = 0.008;

/// Counts the nodes and vertices that have been posed, for the limit on animation samples.
struct SampleBudget {
    spent: AtomicUsize,
    limit: usize,
}

impl SampleBudget {
    fn spend(&self, samples: usize) -> Result<()> {
        let spent = self.spent.fetch_add(samples, Ordering::Relaxed) + samples;
        require!(
            spent <= self.limit,
            Limit,
            "over the limit on animation samples: {} nodes and vertices posed",
            self.limit
        );
        Ok(())
    }
}

/// The sphere of each clip of `model`, and one over all of them and the vertices at `rest`.
pub(super) fn fit(model: &Model, rest: Positions<'_>) -> Result<(Vec<Sphere>, Sphere)> {
    fit_counting(
        model,
        rest,
        &SampleBudget { spent: AtomicUsize::new(0), limit: model.sample_limit },
    )
}

fn fit_counting(
    model: &Model,
    rest: Positions<'_>,
    budget: &SampleBudget,
) -> Result<(Vec<Sphere>, Sphere)> {
    let at_rest = Method::Exact.fit(rest)?;
    let clips = model.clips.as_deref().unwrap_or_default();
    if clips.is_empty() {
        return Ok((Vec::new(), at_rest));
    }
    if let Some(skin) = model.dual_quaternion_skin() {
        // Exporters often write a clip with nothing in it.
        require!(
            clips.iter().all(|clip| clip.tracks.is_empty()),
            Unsupported,
            "clips are not played on {skin}; export it as a linear skin"
        );
        return Ok((vec![at_rest; clips.len()], at_rest));
    }
    let rig = Rig::new(model, budget)?;
    ensure!(!rig.objects.is_empty(), "the clips have no vertices to move");
    // The buffer that D3DX loads is not what the draws give.
    let rest_tree = if model.d3dx_rest.is_some() {
        let drawn = model.pose(&model.draws, &rig.rest_worlds)?;
        RestTree::new(&rig, drawn.positions(), Method::Exact.fit(drawn.positions()).ok())?
    } else {
        RestTree::new(&rig, rest, Some(at_rest))?
    };
    let player = |index: usize| Player::new((&rig, &rest_tree), &clips[index], budget);
    let fit_clip = |index: usize| {
        let player = player(index)?;
        let mut core = player.first_guess()?;
        loop {
            let proven = player.sweep(&mut core)?;
            if core.is_within(proven, GAP) {
                return Ok((proven, core));
            }
        }
    };
    let (spheres, cores): (Vec<Sphere>, Vec<CoreSet>) =
        for_each_clip(clips.len(), budget, fit_clip)?.into_iter().unzip();

    let mut shared = CoreSet::at(rest.at(0).as_dvec3())?;
    shared.absorb(&cores)?;
    shared.enclose_all(rest)?;
    let envelope = loop {
        let cover_clip = |index: usize| {
            // Most clips lie well inside already.
            if shared.contains(spheres[index], GAP / 2.0) {
                return Ok((spheres[index], None));
            }
            let mut core = shared.clone();
            let proven = player(index)?.sweep(&mut core)?;
            Ok((proven, (core.sphere() != shared.sphere()).then_some(core)))
        };
        let (mut covers, grown): (Vec<Sphere>, Vec<_>) =
            for_each_clip(clips.len(), budget, cover_clip)?.into_iter().unzip();
        // The rest pose does not move, so measuring its vertices is proof enough.
        let mut core = shared.clone();
        covers.push(core.enclose_all(rest)?);
        shared.absorb(grown.iter().flatten().chain([&core]))?;
        let proven = shared.around_all(&covers);
        if shared.is_within(proven, GAP) {
            break proven;
        }
        budget.spend(rest.len())?;
    };
    // Each sphere has its own margin, so a clip's could otherwise be larger than the envelope.
    let radius = spheres
        .iter()
        .fold(envelope.radius.max(at_rest.radius), |most, clip| most.max(clip.radius));
    Ok((spheres, Sphere::new(envelope.center, radius)))
}

/// Runs `job` for each clip in parallel, and gives the same error however they were scheduled.
fn for_each_clip<T: Send>(
    count: usize,
    budget: &SampleBudget,
    job: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let outcomes: Vec<Result<T>> = (0..count).into_par_iter().map(&job).collect();
    budget.spend(0)?;
    let name =
        |(index, outcome): (usize, Result<T>)| outcome.with_context(|| format!("clip {index}"));
    outcomes.into_iter().enumerate().map(name).collect()
}
