//! Encloses one whole clip: the batches that it moves, and the objects that it leaves at rest.

use anyhow::Result;

use super::core_set::CoreSet;
use super::motion::Motion;
use super::playback::Playback;
use super::proof::Proof;
use super::rest_tree::RestTree;
use super::rig::{Object, Rig};
use super::{SampleBudget, batches, sweep};
use crate::model::Clip;
use crate::shape::Sphere;

/// The poses from which the first ball is guessed, shared among the batches.
const GUESSES: usize = 12;

/// Up to so many clips and clusters, it is cheap for each clip to check all of a model. That is tighter
/// than the rest tree, which has a tolerance of its own.
const FEW_CLIPS: usize = 256;
const FEW_CLUSTERS: usize = 1024;

pub(super) struct Player<'a> {
    playback: Playback<'a>,
    /// `None` if the first batch has every object.
    rest: Option<&'a RestTree>,
    budget: &'a SampleBudget,
    /// The motion of the first batch. Most clips have only one.
    first: Motion<'a>,
    /// The other batches. Their motions are not kept, since each copies the ancestors that they share.
    others: Vec<Vec<Object>>,
}

impl<'a> Player<'a> {
    pub(super) fn new(
        (rig, rest): (&'a Rig<'a>, &'a RestTree),
        clip: &'a Clip,
        budget: &'a SampleBudget,
    ) -> Result<Self> {
        let playback = Playback::new(rig, clip, budget)?;
        let mut others = batches::plan(&playback, budget)?;
        if others.len() <= 1 && rig.clips() <= FEW_CLIPS && rig.clusters <= FEW_CLUSTERS {
            let first = Motion::new(&playback, &rig.objects, budget)?;
            return Ok(Self { playback, rest: None, budget, first, others: Vec::new() });
        }
        // If the clip moves nothing, any object will do to start from.
        let first = if others.is_empty() { rig.objects[..1].to_vec() } else { others.remove(0) };
        let first = Motion::new(&playback, &first, budget)?;
        Ok(Self { playback, rest: Some(rest), budget, first, others })
    }

    fn for_each_motion(&self, mut visit: impl FnMut(&Motion<'_>) -> Result<()>) -> Result<()> {
        visit(&self.first)?;
        (self.others.iter())
            .try_for_each(|batch| visit(&Motion::new(&self.playback, batch, self.budget)?))
    }

    fn enclose_rest(&self, proof: &mut Proof<'_>) -> Result<()> {
        self.rest.map_or(Ok(()), |rest| rest.enclose(&self.playback, proof))
    }

    /// A ball around a few poses, so that a sweep has little to add.
    pub(super) fn first_guess(&self) -> Result<CoreSet> {
        let mut core = CoreSet::at(sweep::any_position(&self.first))?;
        let proof = &mut Proof::new(&mut core, self.budget);
        // What is at rest comes first: where it decides the ball, the motion is culled early.
        self.enclose_rest(proof)?;
        let count = (GUESSES / (1 + self.others.len())).max(2);
        self.for_each_motion(|motion| sweep::sample(motion, count, proof))?;
        self.enclose_rest(proof)?;
        Ok(core)
    }

    /// Grows `core` by the positions that lie outside it, and gives a sphere that holds the whole clip.
    pub(super) fn sweep(&self, core: &mut CoreSet) -> Result<Sphere> {
        let proof = &mut Proof::new(core, self.budget);
        self.for_each_motion(|motion| sweep::sweep(motion, proof))?;
        self.enclose_rest(proof)?;
        Ok(proof.sphere())
    }
}
