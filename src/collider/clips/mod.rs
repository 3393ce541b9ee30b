//! Spheres that hold a model at every moment of its clips.
//!
//! The smallest ball around some sampled positions is a lower bound. A sweep through a clip adds
//! positions to it, and proves a sphere that holds all the motion, which is an upper bound. Sweeps
//! repeat until the two are close.

mod check;
mod core_set;
mod motion;
mod rig;
mod sweep;
mod tree;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::fit::Method;
use crate::model::Model;
use crate::positions::Positions;
use crate::shape::Sphere;
use core_set::Core;
pub(super) use core_set::rounding;
use motion::Motion;
use rig::Rig;

/// How much larger than the lower bound a proven sphere may be. The promise is 1%.
const GAP: f64 = 0.008;

/// Counts the nodes and vertices that have been posed, for the limit on animation samples.
struct Effort {
    spent: AtomicUsize,
    limit: usize,
}

impl Effort {
    fn spend(&self, samples: usize) -> Result<()> {
        let spent = self.spent.fetch_add(samples, Ordering::Relaxed) + samples;
        ensure!(
            spent <= self.limit,
            "over the limit on animation samples: {} nodes and vertices posed",
            self.limit
        );
        Ok(())
    }
}

/// The sphere of each clip of `model`, and one over all of them and the vertices at `rest`.
pub(super) fn fit(model: &Model, rest: Positions<'_>) -> Result<(Vec<Sphere>, Sphere)> {
    let at_rest = Method::Exact.fit(rest)?;
    let clips = model.clips.as_deref().unwrap_or_default();
    if clips.is_empty() {
        return Ok((Vec::new(), at_rest));
    }
    let effort = Effort { spent: AtomicUsize::new(0), limit: model.sample_limit };
    let rig = Rig::new(model, &effort)?;
    let fit_clip = |index: usize| {
        let motion = Motion::new(&rig, &clips[index], &effort)?;
        let mut core = sweep::first_guess(&motion, &effort)?;
        loop {
            let proven = sweep::sweep(&motion, &mut core, &effort)?;
            if core.is_within(proven, GAP) {
                return Ok((proven, core));
            }
        }
    };
    let (spheres, cores): (Vec<Sphere>, Vec<Core>) =
        for_each_clip(clips.len(), &effort, fit_clip)?.into_iter().unzip();

    let mut shared = Core::at(rest.at(0).as_dvec3())?;
    shared.absorb(&cores)?;
    shared.take_in_all(rest)?;
    let envelope = loop {
        let cover_clip = |index: usize| {
            // Most clips lie well inside already.
            if shared.holds(spheres[index], GAP / 2.0) {
                return Ok((spheres[index], None));
            }
            let mut core = shared.clone();
            Ok((
                sweep::sweep(&Motion::new(&rig, &clips[index], &effort)?, &mut core, &effort)?,
                Some(core),
            ))
        };
        let (mut covers, grown): (Vec<Sphere>, Vec<_>) =
            for_each_clip(clips.len(), &effort, cover_clip)?.into_iter().unzip();
        // The rest pose is proven by measuring it.
        let mut core = shared.clone();
        covers.push(core.take_in_all(rest)?);
        shared.absorb(grown.iter().flatten().chain([&core]))?;
        let proven = shared.around_all(&covers);
        if shared.is_within(proven, GAP) {
            break proven;
        }
        effort.spend(rest.len())?;
    };
    // It has its own margin, which must not leave it smaller than a sphere that it stands for.
    let radius = spheres
        .iter()
        .fold(envelope.radius.max(at_rest.radius), |most, clip| most.max(clip.radius));
    Ok((spheres, Sphere::new(envelope.center, radius)))
}

/// Runs `job` for each clip in parallel, and fails in the same words however they were scheduled.
fn for_each_clip<T: Send>(
    count: usize,
    effort: &Effort,
    job: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let outcomes: Vec<Result<T>> = (0..count).into_par_iter().map(&job).collect();
    effort.spend(0)?;
    let name =
        |(index, outcome): (usize, Result<T>)| outcome.with_context(|| format!("clip {index}"));
    outcomes.into_iter().enumerate().map(name).collect()
}
