//! Closes the openings that an artist left because nobody sees them, such as a prop's base, so that
//! the model has an inside. Doors, windows, arches and the mouths of cups stay open.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::polytope::bounds;
use super::tree::Tree;
use crate::random::Random;
use crate::shape::Sphere;
use crate::surface::Surface;

/// Nothing passes through an opening that is narrower than this, in the unit ball.
const NARROW: f64 = 0.05;

/// How many points of a lid, and how many edges of a rim, decide whether it is one.
const PROBES: usize = 24;
const EDGES: usize = 96;

/// An edge that has an odd number of triangles, and the third corner of one of them.
type RimEdge = [u32; 3];

/// Calls `work` with a tree of `surface` and its lids. `frame` is the surface's smallest sphere.
pub(crate) fn with_tree<T>(
    surface: &Surface,
    frame: Sphere,
    work: impl FnOnce(&Tree<'_>) -> T,
) -> T {
    let (tree, rims) = rayon::join(|| Tree::new(surface, frame), || rims(surface));
    let lids: Vec<_> =
        rims.par_iter().with_min_len(64).filter_map(|rim| Some((rim, lid(&tree, rim)?))).collect();
    if lids.is_empty() {
        return work(&tree);
    }
    drop(tree);
    let mut closed = surface.clone();
    for (rim, hub) in lids {
        let middle = closed.vertices.len() as u32;
        closed.vertices.push(hub.into());
        closed.faces.triangles.extend(rim.iter().map(|&[a, b, _]| [b, a, middle]));
    }
    work(&Tree::new(&closed, frame))
}

/// For each vertex, whether it has an edge with an odd number of triangles. Each edge that comes
/// twice cancels out of a hash, which spares sorting the edges of a closed mesh.
fn on_rims(triangles: impl Iterator<Item = [u32; 3]>, vertices: usize) -> Vec<bool> {
    let mut hashes = vec![0u64; vertices];
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| Random(corner.into()).bits());
        for (corner, others) in corners.into_iter().zip([b ^ c, c ^ a, a ^ b]) {
            hashes[corner as usize] ^= others;
        }
    }
    hashes.into_iter().map(|hash| hash != 0).collect()
}

/// The edges of each connected rim, once vertices at one place are welded.
fn rims(surface: &Surface) -> Vec<Vec<RimEdge>> {
    let count = surface.vertices.len();
    let loose = on_rims(surface.triangles().iter().copied(), count);
    let place = |vertex: u32| surface.vertices[vertex as usize].map(|it| (it + 0.0).to_bits());
    let mut sorted: Vec<_> =
        (0..count as u32).filter(|it| loose[*it as usize]).map(|it| (place(it), it)).collect();
    if sorted.is_empty() {
        return Vec::new();
    }
    sorted.par_sort_unstable();
    let mut first: Vec<u32> = (0..count as u32).collect();
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|(_, vertex)| first[*vertex as usize] = same[0].1);
    }
    drop(sorted);
    let welded = || surface.triangles().iter().map(|corners| corners.map(|it| first[it as usize]));
    let on_rim = on_rims(welded(), count);
    let mut edges: Vec<RimEdge> = welded()
        .flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
        .filter(|&[a, b, _]| a != b && on_rim[a as usize] && on_rim[b as usize])
        .map(|[a, b, c]| [a.min(b), a.max(b), c])
        .collect();
    edges.par_sort_unstable();
    let odd = edges.chunk_by(|a, b| a[..2] == b[..2]).filter(|same| same.len() % 2 == 1);
    let edges: Vec<RimEdge> = odd.map(|same| same[0]).collect();

    let mut parents: Vec<u32> = (0..count as u32).collect();
    for &[a, b, _] in &edges {
        let (a, b) = (root(&mut parents, a), root(&mut parents, b));
        parents[a.max(b) as usize] = a.min(b);
    }
    let mut labelled: Vec<_> =
        edges.into_iter().map(|it| (root(&mut parents, it[0]), it)).collect();
    labelled.par_sort_unstable();
    labelled.chunk_by(|a, b| a.0 == b.0).map(|rim| rim.iter().map(|it| it.1).collect()).collect()
}

/// Union-find, with path halving.
fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}

/// The hub of a fan that closes `rim`, if it should be closed.
fn lid(tree: &Tree<'_>, rim: &[RimEdge]) -> Option<Vec3> {
    let ends = || rim.iter().flat_map(|edge| &edge[..2]);
    let sum: DVec3 = ends().map(|end| Vec3::from(tree.vertices[*end as usize]).as_dvec3()).sum();
    let hub = (sum / (2 * rim.len()) as f64).as_vec3();
    let [low, high] = bounds(ends().map(|end| tree.point(*end)));
    // A lone triangle is its own lid.
    let is_lone = rim.len() == 3 && ends().any(|end| *end == rim[0][2]);
    if is_lone || low.distance(high) < NARROW {
        return Some(hub).filter(|_| !is_lone);
    }
    let edges: Vec<[DVec3; 3]> = rim.iter().map(|edge| tree.corners(edge)).collect();
    (!is_in_a_wall(&edges) && !is_in_view(tree, &edges, tree.to_unit(hub))).then_some(hub)
}

/// Whether two of the `edges` face each other across a gap in one upright wall, as jambs do.
fn is_in_a_wall(edges: &[[DVec3; 3]]) -> bool {
    let jamb = |&[a, b, c]: &[DVec3; 3]| {
        let normal = (b - a).cross(c - a).try_normalize().filter(|it| it.y.abs() < 0.7)?;
        Some((a.midpoint(b), (b - a).cross(normal).normalize(), normal))
    };
    let jambs = Random(0).sample(&edges.iter().filter_map(jamb).collect::<Vec<_>>(), EDGES);
    jambs.iter().any(|(from, outwards, normal)| {
        jambs.iter().any(|(to, back, other)| {
            let across = to - from;
            // A curved wall turns a little between the jambs.
            normal.dot(*other).abs() > 0.7
                && outwards.dot(*back) < -0.7
                && across.dot(*outwards).min(-across.dot(*back)) > NARROW.max(0.7 * across.length())
        })
    })
}

/// Whether the fan from `edges` to `hub` would shut something that can be seen through, or looked
/// into from above.
fn is_in_view(tree: &Tree<'_>, edges: &[[DVec3; 3]], hub: DVec3) -> bool {
    let twice_area = |&[a, b, _]: &[DVec3; 3]| (a - hub).cross(b - hub);
    let add = |sum: &mut f64, edge| Some((*sum += twice_area(edge).length(), *sum).1);
    let sums: Vec<f64> = edges.iter().scan(0.0, add).collect();
    let (total, mut random) = (sums[sums.len() - 1], Random(0));
    let is_open = |probe: &usize| {
        let at = total * (*probe as f64 + 0.5) / PROBES as f64;
        let edge = &edges[sums.partition_point(|sum| *sum < at).min(edges.len() - 1)];
        let Some(normal) = twice_area(edge).try_normalize() else { return false };
        let [along, out] = [random.next_f32(), random.next_f32().sqrt()].map(f64::from);
        let point = hub.lerp(edge[0].lerp(edge[1], along), out);
        // From a little behind, so that a face in the lid's own plane counts as in the way.
        let escapes = |way: DVec3| !tree.blocks(point - way * 1e-3, point + way * 2.0);
        normal.y.abs() > 0.5 && escapes(DVec3::Y) || escapes(normal) && escapes(-normal)
    };
    (0..PROBES).filter(is_open).nth(PROBES / 8).is_some()
}
