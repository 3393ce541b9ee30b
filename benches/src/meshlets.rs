//! Many small spheres beside meshopt's, on one thread.

use std::hint::black_box;

use bsphere::{Method, Positions};

use crate::Options;
use crate::meshes::models;
use crate::peers::{assert_holds, assert_smallest, meshopt};
use crate::timing::{geometric_mean, pool, race};

const VERTICES: usize = 64;

/// For runs and then meshlets: our nanoseconds for each, and how many times faster that is.
fn score(surface: &bsphere::Surface) -> [f64; 4] {
    let (points, view) = (surface.vertices(), Positions::from_slice(surface.vertices()));
    let adapter =
        meshopt::VertexDataAdapter::new(bytemuck::cast_slice(points), 12, 0).expect("packed");
    let meshlets =
        meshopt::build_meshlets(surface.triangles().as_flattened(), &adapter, VERTICES, 124, 0.0);
    let lists: Vec<&[u32]> = meshlets.iter().map(|meshlet| meshlet.vertices).collect();
    let gather = |list: &[u32], room: &mut Vec<[f32; 3]>| {
        room.clear();
        room.extend(list.iter().map(|index| points[*index as usize]));
    };
    let mut room = Vec::new();
    for (list, sphere) in lists.iter().zip(Method::Exact.fit_each(view, &lists).expect("finite")) {
        gather(list, &mut room);
        assert_smallest(sphere, Positions::from_slice(&room));
        assert_holds(meshopt(&room), Positions::from_slice(&room), 1e-3);
    }
    let runs = || points.chunks_exact(VERTICES);
    let seconds = race(
        31,
        &mut [
            &mut || {
                runs().for_each(|run| _ = black_box(Method::Exact.fit(Positions::from_slice(run))))
            },
            &mut || runs().for_each(|run| _ = black_box(meshopt(run))),
            &mut || _ = black_box(Method::Exact.fit_each(view, &lists)),
            &mut || {
                for list in &lists {
                    gather(list, &mut room);
                    black_box(meshopt(&room));
                }
            },
        ],
    );
    let each = |seconds: f64, count: usize| seconds * 1e9 / count as f64;
    [
        each(seconds[0], runs().len()),
        seconds[1] / seconds[0],
        each(seconds[2], lists.len()),
        seconds[3] / seconds[2],
    ]
}

pub fn run(options: &Options) {
    println!(
        "\nSpheres of {VERTICES} vertices on one thread: ns for each, and times faster than meshopt"
    );
    println!("{:24}{:>20}{:>20}", "", "runs", "meshlets");
    let print = |label: &str, [a, b, c, d]: [f64; 4]| {
        println!("{label:24}{a:10.0}{b:10.1}{c:10.0}{d:10.1}")
    };
    let mut all = Vec::new();
    for (name, surface) in models(options) {
        let scores = pool(1).install(|| score(&surface));
        print(&name, scores);
        all.push(scores);
    }
    print(
        "geometric mean",
        std::array::from_fn(|nth| geometric_mean(all.iter().map(|row| row[nth]))),
    );
}
