//! A sphere tree over the model at rest, by which a clip encloses all that it leaves alone without
//! visiting each object.

use anyhow::Result;
use glam::{DAffine3, DVec3, Vec3};

use super::core_set::rounding;
use super::motion::Motion;
use super::playback::Playback;
use super::proof::Proof;
use super::rig::{Object, Rig};
use super::sweep;
use super::tree::{Contents, SphereTree};
use crate::model::{Rates, try_collect};
use crate::positions::Positions;
use crate::shape::{Sphere, greatest_stretch, round_up};

/// A ball of the tree is not opened if it sticks out by at most this fraction of the radius.
const TOLERANCE: f64 = 2e-3;

/// The most vertices in a tree, which takes about 50 bytes for each.
const MAX_VERTICES: usize = 4_000_000;

pub(super) struct RestTree {
    tree: SphereTree,
    members: Members,
    /// For each ball, the first and the last of the draws that have a member in it.
    draws: Vec<[u32; 2]>,
    /// The centre and radius of a tight sphere around all the objects.
    whole: Option<(DVec3, f64)>,
}

enum Members {
    /// With the radius of each. Cheap to build, but an object's sphere can stick out where its vertices
    /// do not. In a pile or a ring of objects, every clip then has to open most of them.
    Objects(Vec<f32>),
    /// With the number at which each draw's vertices end.
    Vertices(Vec<usize>),
}

impl RestTree {
    /// `rest` is the vertices of the rig's draws, and `fitted` their smallest sphere, if they are finite.
    pub(super) fn new(rig: &Rig<'_>, rest: Positions<'_>, fitted: Option<Sphere>) -> Result<Self> {
        let (count, clips) = (rig.objects.len(), rig.clips());
        let worth_building = MAX_VERTICES.min(clips.saturating_mul(count));
        let (tree, members) = if fitted.is_some() && rest.len() <= worth_building {
            let ends = rig.draws.iter().scan(0, |end, draw| {
                *end += rig.model.vertex_count(std::slice::from_ref(draw.draw));
                Some(*end)
            });
            let points = try_collect(rest.len(), rest.iter().zip(0..))?;
            (SphereTree::of_points(points), Members::Vertices(ends.collect()))
        } else {
            let mut radii = try_collect(count, std::iter::empty())?;
            let member = |(object, number): (&Object, u32)| {
                let Sphere { center, radius } = sphere_around(rig, *object);
                let is_finite = center.is_finite() && radius.is_finite();
                radii.push(if is_finite { radius } else { f32::INFINITY });
                (if is_finite { center } else { Vec3::ZERO }, number)
            };
            let centers = try_collect(count, rig.objects.iter().zip(0..).map(member))?;
            (SphereTree::of_balls(centers, &radii), Members::Objects(radii))
        };

        let mut draws = vec![[0; 2]; tree.balls().len()];
        let union = |a: [u32; 2], b: [u32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        for ball in (0..draws.len()).rev() {
            draws[ball] = match tree.contents(ball) {
                Contents::Balls([a, b]) => union(draws[a], draws[b]),
                Contents::Members(own) => {
                    let numbers = own.iter().map(|(_, number)| [*number; 2]);
                    numbers.fold([u32::MAX, 0], union).map(|end| members.draw(rig, end) as u32)
                }
            };
        }
        let whole =
            fitted.map(|all| (all.center.as_dvec3(), f64::from(all.radius) + rounding(all)));
        Ok(Self { tree, members, draws, whole })
    }

    /// Encloses the objects that `playback` leaves at rest.
    pub(super) fn enclose(&self, playback: &Playback<'_>, proof: &mut Proof<'_>) -> Result<()> {
        let (mut waiting, mut tried) = (vec![0], 0);
        while let Some(index) = waiting.pop() {
            tried += 1;
            let [first, last] = self.draws[index].map(|draw| draw as usize);
            if playback.changes_all(first, last) {
                continue;
            }
            let reach_of = |index: usize| {
                let ball = &self.tree.balls()[index];
                self.reach(ball.center, ball.radius, proof)
            };
            let reach = reach_of(index);
            match self.tree.contents(index) {
                Contents::Balls(_) if reach <= proof.core.radius_plus(TOLERANCE) => {
                    proof.reach = proof.reach.max(reach);
                }
                Contents::Balls([a, b]) => {
                    // The farther one first, so that the ball grows in a few large steps.
                    waiting.extend(if reach_of(a) > reach_of(b) { [b, a] } else { [a, b] });
                }
                Contents::Members(members) => {
                    tried += members.len();
                    for member in members {
                        self.enclose_member(*member, playback, proof)?;
                    }
                }
            }
        }
        proof.budget.spend(tried)
    }

    fn enclose_member(
        &self,
        (center, number): (Vec3, u32),
        playback: &Playback<'_>,
        proof: &mut Proof<'_>,
    ) -> Result<()> {
        let radius = match &self.members {
            Members::Objects(radii) => radii[number as usize],
            Members::Vertices(_) => 0.0,
        };
        let reach = self.reach(center.as_dvec3(), radius.into(), proof);
        if reach <= proof.reach.max(proof.core.sphere().radius.into()) {
            proof.reach = proof.reach.max(reach);
            return Ok(());
        }
        let draw = self.members.draw(playback.rig, number);
        match self.members {
            _ if playback.changes_all(draw, draw) => Ok(()),
            Members::Objects(_) => {
                let object = playback.rig.objects[number as usize];
                sweep::sample(&Motion::new(playback, &[object], proof.budget)?, 0, proof)
            }
            Members::Vertices(_) => proof.enclose_point(center.as_dvec3()),
        }
    }

    /// How far the vertices in a ball can be from the centre of `proof`.
    fn reach(&self, center: DVec3, radius: f64, proof: &Proof<'_>) -> f64 {
        let from = proof.core.sphere().center.as_dvec3();
        let plain = center.distance(from) + radius;
        let Some((middle, whole)) = self.whole else { return plain };
        // They are within `whole` of `middle` too. Without that, a round model would have every ball on
        // its surface opened for every clip. With s = middle - from, a vertex p has
        // |p - from|² = |p - middle|² + 2 (p - middle)·s + |s|².
        let shift = middle - from;
        let along = (center - middle).dot(shift) + radius * shift.length();
        plain.min((whole * whole + 2.0 * along + shift.length_squared()).sqrt())
    }
}

impl Members {
    /// The draw that member `number` belongs to. Monotonic in `number`.
    fn draw(&self, rig: &Rig<'_>, number: u32) -> usize {
        match self {
            Self::Objects(_) => rig.objects[number as usize].draw,
            Self::Vertices(ends) => ends.partition_point(|end| *end <= number as usize),
        }
    }
}

/// A sphere around `object` at rest. It holds every cluster, and so every blend of them.
fn sphere_around(rig: &Rig<'_>, object: Object) -> Sphere {
    let draw = rig.draws[object.draw].draw;
    let mut first: Option<Vec3> = None;
    let mut most = 0.0f64;
    for clustered in rig.clustered_meshes(draw) {
        let morph_offset = clustered.morphs.as_ref().map_or(0.0, |morphs| {
            let weights =
                clustered.mesh.morphs.iter().map(|(target, _)| draw.weight(*target).abs());
            morphs.rates(&weights.map(Rates::still).collect::<Vec<_>>()).size
        });
        for cluster in &clustered.clusters {
            let ((node, offset), ball) = (rig.binding(object, cluster), &cluster.tree.balls()[0]);
            let world = node.map_or(DAffine3::IDENTITY, |node| rig.rest_worlds[node]) * offset;
            let center = world.transform_point3(ball.center);
            let reach = center.distance(first.get_or_insert(center.as_vec3()).as_dvec3())
                + greatest_stretch(world.matrix3) * (ball.radius + morph_offset);
            most = if reach.is_nan() { f64::INFINITY } else { most.max(reach) };
        }
    }
    Sphere::new(first.unwrap_or_default(), round_up(most))
}
