//! A copy of a surface with few faces, for the search: vertex clustering (Rossignac and Borrel, 1993).
//!
//! Faces that point different ways are clustered apart, and a cluster at the border of such a patch
//! keeps its outermost vertex. So thin plates keep both sides, and flat faces their planes and edges.

use std::collections::HashSet;

use glam::Vec3;

use super::field::Field;
use crate::random::Random;
use crate::solid::tree::Tree;

/// A surface of up to this many faces is searched as it is, and a larger one with at most so many.
const MOST_FACES: usize = 2000;
const REDUCED: usize = 1500;

/// The cells along each side of the finest grid.
const FINEST: usize = 48;

/// The most points of dust.
const DUST: usize = 10_000;

pub(super) struct Reduced {
    /// A line or a point repeats a corner.
    pub(super) faces: Vec<[Vec3; 3]>,
    /// More of them, to measure distances to.
    pub(super) fine: Vec<[Vec3; 3]>,
    /// Vertices from all over the surface, which show up a cut that takes a slice of something that
    /// the faces have lost. There are none if the faces are the surface's own.
    pub(super) dust: Vec<Vec3>,
}

impl Reduced {
    pub(super) fn new(tree: &Tree<'_>) -> Self {
        let all = tree.faces.iter().map(|face| tree.corners(face).map(|corner| corner.as_vec3()));
        if tree.faces.len() <= MOST_FACES {
            return Self { faces: all.clone().collect(), fine: all.collect(), dust: Vec::new() };
        }
        let (fine, vertices) = cluster(all, FINEST);
        let (mut faces, mut side) = (fine.clone(), FINEST);
        while faces.len() > REDUCED {
            let shrink = 0.95 * (REDUCED as f32 / faces.len() as f32).sqrt();
            side = ((side as f32 * shrink) as usize).clamp(1, side - 1);
            (faces, _) = cluster(fine.iter().copied(), side);
        }
        Self { faces, fine, dust: Random(0).sample(&vertices, DUST) }
    }

    /// Where two sides of the model shared a cluster, a face may span the air between them. It
    /// leaves only its corners.
    pub(super) fn drop_bridges(&mut self, field: &Field<'_>) {
        let is_bridge = |&mut [a, b, c]: &mut [Vec3; 3]| {
            let is_in_air = |point: Vec3| {
                field.distance(point) > 0.005
                    && field.tree.distance(point.as_dvec3(), 1.0, 0.008, &mut 0) > 0.008
            };
            !self.dust.is_empty()
                && [a.midpoint(b), b.midpoint(c), c.midpoint(a)].into_iter().any(is_in_air)
        };
        let bridges: Vec<[Vec3; 3]> = self.faces.extract_if(.., is_bridge).collect();
        self.faces.extend(bridges.as_flattened().iter().map(|corner| [*corner; 3]));
    }
}

#[derive(Clone, Copy)]
struct Cluster {
    /// Away from its neighbours.
    outwards: Vec3,
    vertex: Vec3,
    reach: f32,
}

/// The faces and the vertices that a grid of `side` cells each way leaves.
fn cluster(
    faces: impl Iterator<Item = [Vec3; 3]> + Clone,
    side: usize,
) -> (Vec<[Vec3; 3]>, Vec<Vec3>) {
    let keys = |[a, b, c]: [Vec3; 3]| {
        let normal = (b - a).cross(c - a);
        let axis = normal.abs().max_position();
        let way = 2 * axis + usize::from(normal[axis] < 0.0);
        [a, b, c].map(|corner| {
            let cell = ((corner + 1.0) * (side as f32 / 2.0)).as_ivec3().to_array();
            cell.iter().fold(0, |key, at| key * side + (*at as usize).min(side - 1)) * 6 + way
        })
    };
    // Numbered from 1, as they are met.
    let mut numbers = vec![0u32; 6 * side * side * side];
    let (mut clusters, mut joined, mut seen) = (Vec::<Cluster>::new(), Vec::new(), HashSet::new());
    for corners in faces.clone() {
        let mut ids = [0; 3];
        for ((id, key), corner) in ids.iter_mut().zip(keys(corners)).zip(corners) {
            if numbers[key] == 0 {
                clusters.push(Cluster { outwards: corner * 1e-6, vertex: corner, reach: f32::MIN });
                numbers[key] = clusters.len() as u32;
            }
            *id = numbers[key] as usize - 1;
        }
        let mut sorted = ids;
        sorted.sort_unstable();
        if sorted[0] != sorted[2] {
            for (from, to) in
                [(0, 1), (1, 2), (2, 0)].into_iter().filter(|(a, b)| ids[*a] != ids[*b])
            {
                let way = corners[from] - corners[to];
                clusters[ids[from]].outwards += way;
                clusters[ids[to]].outwards -= way;
            }
            if sorted[0] == sorted[1] {
                sorted[1] = sorted[2];
            }
            if joined.last() != Some(&sorted) && seen.insert(sorted) {
                // A triangle keeps its winding, for the next round.
                joined.push(if sorted[1] == sorted[2] { sorted } else { ids });
            }
        }
    }
    for corners in faces {
        for (key, corner) in keys(corners).into_iter().zip(corners) {
            let cluster = &mut clusters[numbers[key] as usize - 1];
            if corner.dot(cluster.outwards) > cluster.reach {
                (cluster.reach, cluster.vertex) = (corner.dot(cluster.outwards), corner);
            }
        }
    }
    // A line or a point is only kept where no triangle has it.
    let triangles = joined.iter().filter(|[_, b, c]| b != c);
    let edges = triangles.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges: HashSet<[usize; 2]> = edges.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    joined.retain(|&[a, b, c]| b != c || !edges.contains(&[a, b]));
    let mut is_used = vec![false; clusters.len()];
    joined.as_flattened().iter().for_each(|id| is_used[*id] = true);
    joined.extend((0..clusters.len()).filter(|id| !is_used[*id]).map(|id| [id; 3]));
    let vertices: Vec<Vec3> = clusters.iter().map(|cluster| cluster.vertex).collect();
    (joined.into_iter().map(|ids| ids.map(|id| vertices[id])).collect(), vertices)
}
