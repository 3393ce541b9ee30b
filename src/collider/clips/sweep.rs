//! Goes through a clip from key to key, halving a span wherever the motion could leave the ball.

use std::cell::Cell;

use anyhow::Result;
use glam::{DAffine3, DVec3};

use super::Effort;
use super::core_set::{Core, GROWS_AT};
use super::motion::{Motion, Pose, Slack};
use crate::shape::{Sphere, round_up};

/// How far beyond the ball, as a share of its radius, motion between samples may be left to stray.
const STRAYS_TO: f64 = 2e-3;

/// How often a span is halved at most: to the resolution of an `f32` time. Only a cubic rotation that
/// passes through the zero quaternion gets there, and that is a jump.
const DEEPEST: usize = 24;

/// The poses from which the first ball is guessed.
const GUESSES: usize = 8;

struct Sweep<'a> {
    motion: &'a Motion<'a>,
    core: &'a mut Core,
    effort: &'a Effort,
    /// For each track, the keys at or before the span's start.
    passed: Vec<usize>,
    slack: Slack,
    /// How far from the ball's present centre all that was checked since it last moved can reach.
    reach: f64,
    /// Holds all that was checked before that.
    proven: Option<Sphere>,
    /// Poses to reuse.
    spare: Vec<Pose>,
}

/// A ball around a few poses, so that a sweep has little to add.
pub(super) fn first_guess(motion: &Motion<'_>, effort: &Effort) -> Result<Core> {
    let (mut pose, _) = motion.start();
    let mut core = Core::at(place(motion, &pose, 0, 0))?;
    let mut sweep = Sweep::new(motion, &mut core, effort);
    sweep.settle(&pose, &pose, true)?;
    let times = motion
        .tracks
        .iter()
        .flat_map(|track| [track.times().first(), track.times().last()])
        .flatten();
    let (start, end) = (times.clone().copied().reduce(f64::min), times.copied().reduce(f64::max));
    if let Some((start, end)) = start.zip(end) {
        for guess in 1..=GUESSES {
            let time = start + (end - start) * guess as f64 / GUESSES as f64;
            for (passed, track) in sweep.passed.iter_mut().zip(&motion.tracks) {
                *passed = track.times().partition_point(|key| *key <= time);
            }
            sweep.still(time, &mut pose)?;
        }
    }
    Ok(core)
}

/// Grows `core` by the positions that lie outside it, and gives a sphere that holds the whole clip.
pub(super) fn sweep(motion: &Motion<'_>, core: &mut Core, effort: &Effort) -> Result<Sphere> {
    let mut sweep = Sweep::new(motion, core, effort);
    let (mut from, mut to) = (motion.start().0, motion.start().0);
    sweep.settle(&from, &from, true)?;
    let jumps = motion.tracks.iter().any(|track| track.jumps());
    let mut now = sweep.pass_keys(f64::NEG_INFINITY);
    while let Some(start) = now {
        now = sweep.pass_keys(start);
        let Some(end) = now else {
            sweep.still(start, &mut from)?;
            break;
        };
        if jumps {
            motion.pose(&sweep.passed, start, &mut from);
        }
        motion.pose(&sweep.passed, end, &mut to);
        sweep.span((start, &from), (end, &to), 0)?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(sweep.proven())
}

/// Where a vertex of body `index` is.
fn place(motion: &Motion<'_>, pose: &Pose, index: usize, vertex: usize) -> DVec3 {
    let body = &motion.rig.bodies[index];
    let (shape, limbs) = (motion.rig.shape(body), &pose.limbs[body.limbs.clone()]);
    let mesh = &motion.rig.model.meshes[body.mesh];
    mesh.place(mesh.vertices.positions(), vertex, motion.weights(pose, index), |joint| {
        &limbs[shape.slot(joint)]
    })
}

impl<'a> Sweep<'a> {
    fn new(motion: &'a Motion<'a>, core: &'a mut Core, effort: &'a Effort) -> Self {
        let (passed, slack) = (vec![0; motion.tracks.len()], motion.start().1);
        Self { motion, core, effort, passed, slack, reach: 0.0, proven: None, spare: Vec::new() }
    }

    /// Passes the keys up to `time`, and gives the time of the next.
    fn pass_keys(&mut self, time: f64) -> Option<f64> {
        let next = self.passed.iter_mut().zip(&self.motion.tracks).filter_map(|(passed, track)| {
            *passed += track.times()[*passed..].iter().take_while(|key| **key <= time).count();
            track.times().get(*passed).copied()
        });
        next.reduce(f64::min)
    }

    fn proven(&self) -> Sphere {
        let latest = Sphere::new(self.core.sphere().center, round_up(self.reach));
        self.proven.map_or(latest, |earlier| earlier.merge(latest))
    }

    /// Checks the one pose at `time`.
    fn still(&mut self, time: f64, pose: &mut Pose) -> Result<()> {
        self.motion.pose(&self.passed, time, pose);
        self.span((time, pose), (time, pose), DEEPEST)
    }

    /// Checks all that happens between two times and their poses.
    fn span(
        &mut self,
        (start, from): (f64, &Pose),
        (end, to): (f64, &Pose),
        depth: usize,
    ) -> Result<()> {
        self.effort.spend(2 * self.motion.cost())?;
        self.motion.bound(&self.passed, start, end, &mut self.slack);
        if depth == DEEPEST {
            self.slack.limbs.iter_mut().for_each(|limb| limb.stray = 0.0);
        }
        if self.settle(from, to, false)? || depth == DEEPEST {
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

    /// Grows the ball to hold both poses, and says whether the motion between them is held as well.
    /// Bodies that the clip never moves are checked only with `everything`.
    fn settle(&mut self, from: &Pose, to: &Pose, everything: bool) -> Result<bool> {
        loop {
            let mut check = Check::new(self.core, self.motion, &self.slack, [from, to]);
            if everything {
                (0..self.motion.rig.bodies.len()).for_each(|body| check.body(body));
            } else {
                self.motion.lively.iter().for_each(|body| check.body(*body));
            }
            let Check { outside, reach, limit, tried, .. } = check;
            self.effort.spend(tried)?;
            if outside.is_empty() {
                let is_held = reach.get() <= limit;
                self.reach = self.reach.max(if is_held { reach.get() } else { 0.0 });
                return Ok(is_held);
            }
            if self.reach > 0.0 {
                (self.proven, self.reach) = (Some(self.proven()), 0.0);
            }
            self.core.take_in(outside)?;
        }
    }
}

/// One look at the two ends of a span, against a fixed ball.
struct Check<'a> {
    motion: &'a Motion<'a>,
    slack: &'a Slack,
    poses: [&'a Pose; 2],
    center: DVec3,
    radius: f64,
    /// A position beyond this goes into `outside`. It rises with each, to keep only the worst.
    notable: Cell<f64>,
    /// The span is held if nothing can reach beyond this.
    limit: f64,
    reach: Cell<f64>,
    outside: Vec<DVec3>,
    tried: usize,
}

impl<'a> Check<'a> {
    fn new(core: &Core, motion: &'a Motion<'a>, slack: &'a Slack, poses: [&'a Pose; 2]) -> Self {
        let (center, radius) = (core.sphere().center.as_dvec3(), core.sphere().radius.into());
        let (notable, limit) = (Cell::new(core.radius_plus(GROWS_AT)), core.radius_plus(STRAYS_TO));
        Self {
            motion,
            slack,
            poses,
            center,
            radius,
            notable,
            limit,
            reach: Cell::new(radius),
            outside: Vec::new(),
            tried: 0,
        }
    }

    /// A skinned vertex is a weighted mean of where its joints would each put it, so it is in the ball
    /// if all of those are. Only a vertex that some joint cannot vouch for is posed.
    fn body(&mut self, index: usize) {
        let body = &self.motion.rig.bodies[index];
        let (shape, slack) = (self.motion.rig.shape(body), &self.slack.limbs[body.limbs.clone()]);
        let mesh = &self.motion.rig.model.meshes[body.mesh];
        for ((limb, tree), own) in body.limbs.clone().zip(&shape.trees).zip(slack) {
            let [from, to] = self.poses.map(|pose| &pose.limbs[limb]);
            let is_safe = |center: DVec3, radius: f64| {
                // Once the span has failed, only positions for the ball are still of interest.
                let is_open = self.reach.get() <= self.limit;
                let room = if is_open { self.reach.get() - own.stray } else { self.notable.get() };
                let room = room.min(self.notable.get()) - own.stretch * radius - own.swell;
                let fits = |at: &DAffine3| {
                    at.transform_point3(center).distance_squared(self.center) <= room * room
                };
                room >= 0.0 && fits(from) && fits(to)
            };
            let mut posed = 0;
            let tried = tree.search(is_safe, |vertex| {
                let influences = mesh.influences_of(vertex);
                let stray = match influences {
                    [] | [_] => own.stray,
                    _ => influences
                        .iter()
                        .map(|by| by.weight * slack[shape.slot(Some(by.joint))].stray)
                        .sum(),
                };
                for position in self.poses.map(|pose| place(self.motion, pose, index, vertex)) {
                    let distance = position.distance(self.center);
                    if distance > self.notable.get() || distance.is_nan() {
                        self.notable.set(distance.midpoint(self.radius).max(self.notable.get()));
                        self.outside.push(position);
                    }
                    let reach = distance + stray;
                    self.reach.set(if reach.is_nan() {
                        f64::INFINITY
                    } else {
                        reach.max(self.reach.get())
                    });
                }
                posed += 2 * (1 + influences.len() + mesh.morphs.len());
            });
            self.tried += tried + posed;
        }
    }
}
