//! Goes through a motion from key to key, halving a span wherever it could leave the ball.

use anyhow::Result;
use glam::DVec3;

use super::motion::{Motion, Pose, SpanBounds};
use super::proof::Proof;

/// How often a span is halved at most: to the resolution of an `f32` time. Only a cubic rotation that
/// passes through the zero quaternion gets there, and that is a jump.
const MAX_DEPTH: usize = 24;

struct Sweep<'a, 'b> {
    motion: &'a Motion<'a>,
    proof: &'a mut Proof<'b>,
    /// For each track, the keys at or before the span's start.
    passed: Vec<usize>,
    bounds: SpanBounds,
    /// Poses to reuse.
    spare: Vec<Pose>,
}

/// A position that a vertex really takes.
pub(super) fn any_position(motion: &Motion<'_>) -> DVec3 {
    let mut pose = motion.blank_pose();
    motion.pose(&vec![0; motion.tracks.len()], 0.0, &mut pose);
    motion.instances[0].place(&pose, 0)
}

/// Encloses the first pose and `count` more at even times, so that a sweep has little to add.
pub(super) fn sample(motion: &Motion<'_>, count: usize, proof: &mut Proof<'_>) -> Result<()> {
    let (mut sweep, mut pose) = (Sweep::new(motion, proof), motion.blank_pose());
    sweep.first_pose(&mut pose)?;
    let times = motion
        .tracks
        .iter()
        .flat_map(|track| [track.times().first(), track.times().last()])
        .flatten();
    let (start, end) = (times.clone().copied().reduce(f64::min), times.copied().reduce(f64::max));
    if let Some((start, end)) = start.zip(end) {
        for step in 1..=count {
            let time = start + (end - start) * step as f64 / count as f64;
            for (passed, track) in sweep.passed.iter_mut().zip(&motion.tracks) {
                *passed = track.times().partition_point(|key| *key <= time);
            }
            sweep.instant(time, &mut pose)?;
        }
    }
    Ok(())
}

/// Encloses every moment of `motion`.
pub(super) fn sweep(motion: &Motion<'_>, proof: &mut Proof<'_>) -> Result<()> {
    let mut sweep = Sweep::new(motion, proof);
    let (mut from, mut to) = (motion.blank_pose(), motion.blank_pose());
    sweep.first_pose(&mut from)?;
    let jumps = motion.tracks.iter().any(|track| track.jumps());
    let mut now = sweep.pass_keys(f64::NEG_INFINITY);
    while let Some(start) = now {
        now = sweep.pass_keys(start);
        let Some(end) = now else { return sweep.instant(start, &mut from) };
        if jumps {
            motion.pose(&sweep.passed, start, &mut from);
        }
        motion.pose(&sweep.passed, end, &mut to);
        sweep.span((start, &from), (end, &to), 0)?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}

impl<'a, 'b> Sweep<'a, 'b> {
    fn new(motion: &'a Motion<'a>, proof: &'a mut Proof<'b>) -> Self {
        let (passed, bounds) = (vec![0; motion.tracks.len()], motion.blank_bounds());
        Self { motion, proof, passed, bounds, spare: Vec::new() }
    }

    /// Passes the keys up to `time`, and gives the time of the next.
    fn pass_keys(&mut self, time: f64) -> Option<f64> {
        let next = self.passed.iter_mut().zip(&self.motion.tracks).filter_map(|(passed, track)| {
            *passed += track.times()[*passed..].iter().take_while(|key| **key <= time).count();
            track.times().get(*passed).copied()
        });
        next.reduce(f64::min)
    }

    /// Sets `pose` to the pose before any key, and encloses it. Static meshes are checked only here.
    fn first_pose(&mut self, pose: &mut Pose) -> Result<()> {
        // No key has been passed, so the time does not matter.
        self.seek(0.0, pose)?;
        self.proof.enclose(self.motion.instances.iter(), [pose; 2], (&self.bounds, 0.0)).map(drop)
    }

    /// Sets `pose` to the pose at `time`, and encloses it.
    fn instant(&mut self, time: f64, pose: &mut Pose) -> Result<()> {
        self.seek(time, pose)?;
        self.proof.enclose(self.motion.moving_instances(), [pose; 2], (&self.bounds, 0.0)).map(drop)
    }

    /// Sets `pose` and the bounds for the instant `time`.
    fn seek(&mut self, time: f64, pose: &mut Pose) -> Result<()> {
        self.motion.pose(&self.passed, time, pose);
        self.motion.bound(&self.passed, time, time, &mut self.bounds);
        self.proof.budget.spend(2 * self.motion.cost)
    }

    /// Encloses all that happens between two times and their poses.
    fn span(
        &mut self,
        (start, from): (f64, &Pose),
        (end, to): (f64, &Pose),
        depth: usize,
    ) -> Result<()> {
        self.proof.budget.spend(2 * self.motion.cost)?;
        // Bounds on a span hold for its halves, which deviate a quarter as far. Only for cubic tracks
        // is it worth finding tighter ones.
        let is_fresh = depth == 0 || self.motion.is_cubic;
        if is_fresh {
            self.motion.bound(&self.passed, start, end, &mut self.bounds);
        }
        let fraction = match depth {
            MAX_DEPTH => 0.0,
            _ if is_fresh => 1.0,
            _ => 1.0 / (1u64 << (2 * depth)) as f64,
        };
        let instances = self.motion.moving_instances();
        if self.proof.enclose(instances, [from, to], (&self.bounds, fraction))?
            || depth == MAX_DEPTH
        {
            return Ok(());
        }
        let time = start.midpoint(end);
        let mut middle = self.spare.pop().unwrap_or_else(|| from.clone());
        self.motion.pose(&self.passed, time, &mut middle);
        self.span((start, from), (time, &middle), depth + 1)?;
        self.span((time, &middle), (end, to), depth + 1)?;
        self.spare.push(middle);
        Ok(())
    }
}
