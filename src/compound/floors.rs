//! Whether a collider keeps the level floors of a model, such as the treads of a staircase. A slope
//! over them overshoots little, but a character cannot step onto it.

use glam::{DVec3, Vec3};

use super::field::Field;
use crate::solid::convex::Convex;
use crate::solid::polygon::height;

const PROBES: usize = 200;

/// A floor is lost under a slope that is steeper than this cosine, and this far above it.
const LEVEL: f64 = 0.97;
const BURIED: f64 = 0.015;

/// Floors with less area than this together, in the unit ball, count for less.
const LARGE: f32 = 0.8;

/// Points that are spread by area over the level faces that have room above them.
#[derive(Default)]
pub(super) struct Floors {
    probes: Vec<DVec3>,
    /// The share that each stands for.
    share: f64,
}

impl Floors {
    pub(super) fn new(faces: &[[Vec3; 3]], field: &Field<'_>) -> Self {
        let area = |&[a, b, c]: &[Vec3; 3]| {
            let normal = (b - a).cross(c - a);
            let has_room = || field.is_outside((a + b + c) / 3.0 + Vec3::Y * field.grid.step);
            if normal.y.abs() > 0.999 * normal.length() && has_room() {
                normal.y.abs() / 2.0
            } else {
                0.0
            }
        };
        let areas: Vec<f32> = faces.iter().map(area).collect();
        let each = areas.iter().sum::<f32>().max(LARGE) / PROBES as f32;
        let (mut probes, mut random, mut owed) = (Vec::new(), crate::random::Random(0), each / 2.0);
        for ([a, b, c], area) in faces.iter().zip(areas) {
            owed += area;
            while owed >= each {
                owed -= each;
                probes.push(
                    a.lerp(b.lerp(*c, random.next_f32()), random.next_f32().sqrt()).as_dvec3(),
                );
            }
        }
        Self { probes, share: 1.0 / PROBES as f64 }
    }

    /// The share of the floors that lies under a slope of `pieces`.
    pub(super) fn lost(&self, pieces: impl Iterator<Item = Convex>) -> f64 {
        let pieces: Vec<Convex> = pieces.take_while(|_| !self.probes.is_empty()).collect();
        let is_lost = |probe: &&DVec3| {
            let (mut at, mut rise) = (**probe, 1.0);
            // Upwards, out of one polyhedron after another.
            while let Some(piece) = pieces
                .iter()
                .find(|it| !it.planes.is_empty() && it.depth(at + DVec3::Y * 1e-4) < 0.0)
            {
                let exits = piece.planes.iter().filter(|plane| plane.y > 0.0);
                let exits = exits.map(|plane| (-height(*plane, at) / plane.y, plane.y));
                let Some((distance, up)) = exits.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
                (at.y, rise) = (at.y + distance.max(1e-4), up);
            }
            rise < LEVEL && at.y > probe.y + BURIED
        };
        self.probes.iter().filter(is_lost).count() as f64 * self.share
    }
}
