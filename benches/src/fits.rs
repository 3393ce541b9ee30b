//! The four methods and their peers on models, on one thread.

use std::hint::black_box;

use bsphere::{Method, Sphere};

use crate::meshes::Surface;
use crate::peers::{Points, assert_holds, assert_smallest, meshopt, scalar_loop};
use crate::timing::{geometric_mean, pool, race};
use crate::{Options, chart};

type Fit = fn(&Points) -> Sphere;

/// Ours and the peers, by turns.
const FITS: [(&str, Fit); 8] = [
    ("exact", |points| ours(Method::Exact, points)),
    ("parry3d", Points::parry),
    ("centroid", |points| ours(Method::Centroid, points)),
    ("meshopt", |points| meshopt(&points.plain)),
    ("ritter", |points| ours(Method::Ritter, points)),
    ("directx_math", Points::directx_math),
    ("d3dx", |points| ours(Method::D3dx, points)),
    ("scalar loop", |points| scalar_loop(&points.plain)),
];

/// Places in [`FITS`]: a method of ours, and the peer that it is held against.
const RIVALS: [(usize, usize); 4] = [(0, 1), (2, 1), (4, 5), (6, 7)];

/// For each of [`FITS`]: nanoseconds for a vertex, and the radius over the least possible.
type Scores = [(f64, f64); 8];

fn ours(method: Method, points: &Points) -> Sphere {
    method.fit(points.view()).expect("the points are finite")
}

fn score(points: Vec<[f32; 3]>) -> Scores {
    let points = &Points::new(points);
    let spheres = FITS.map(|(_, fit)| fit(points));
    assert_smallest(spheres[0], points.view());
    assert_eq!(spheres[6], spheres[7], "d3dx is the scalar loop, bit for bit");
    for (index, sphere) in spheres.iter().enumerate() {
        assert_holds(*sphere, points.view(), if matches!(index, 0 | 2 | 4) { 0.0 } else { 1e-5 });
    }
    let mut jobs = FITS.map(|(_, fit)| move || _ = black_box(fit(black_box(points))));
    let seconds = race(31, &mut jobs.each_mut().map(|job| job as &mut dyn FnMut()));
    std::array::from_fn(|index| {
        let excess = f64::from(spheres[index].radius / spheres[0].radius);
        (seconds[index] * 1e9 / points.plain.len() as f64, excess)
    })
}

fn mean(all: &[Scores]) -> Scores {
    std::array::from_fn(|index| {
        let of =
            |pick: fn((f64, f64)) -> f64| geometric_mean(all.iter().map(|row| pick(row[index])));
        (of(|score| score.0), of(|score| score.1))
    })
}

fn print(label: &str, scores: &Scores) {
    let times = scores.map(|(time, _)| format!("{time:13.2}")).concat();
    let ratios = RIVALS.map(|(ours, peer)| format!("{:9.1}", scores[peer].0 / scores[ours].0));
    println!("{label:24}{times}{}", ratios.concat());
}

fn models(options: &Options) -> Vec<(String, Vec<[f32; 3]>)> {
    let Some(files) = options.model_files() else {
        let sizes = [3_000, 3_000, 3_600, 10_000, 32_000, 35_000, 50_000, 62_000];
        let generate = |(seed, size)| (format!("surface {seed}"), Surface::new(size, seed).points);
        return (0..).zip(sizes).map(generate).collect();
    };
    let load = |path: &std::path::PathBuf| {
        let vertices = bsphere::load(path).ok()?.vertices().ok()?;
        let points = vertices.positions().iter().map(Into::into).collect();
        Some((path.file_stem()?.display().to_string(), points))
    };
    files.iter().filter_map(load).collect()
}

pub fn run(options: &Options) {
    let models = models(options);
    assert!(!models.is_empty(), "no models were found");
    println!("\nFits on one thread: ns for a vertex, then how many times faster than the peer");
    let names = FITS.map(|(name, _)| format!("{name:>13}")).concat();
    println!("{:24}{names}{}", "", RIVALS.map(|(ours, _)| format!("{:>9}", FITS[ours].0)).concat());
    pool(1).install(|| {
        let as_stored = models.iter().map(|(name, points)| {
            let scores = score(points.clone());
            print(&format!("{name} ({})", points.len()), &scores);
            scores
        });
        let overall = mean(&as_stored.collect::<Vec<_>>());
        print("geometric mean", &overall);
        let variant = |label: &str, change: &dyn Fn(&mut Vec<[f32; 3]>)| {
            let changed = models.iter().map(|(_, points)| {
                let mut points = points.clone();
                change(&mut points);
                score(points)
            });
            print(label, &mean(&changed.collect::<Vec<_>>()));
        };
        variant("  sorted by x", &|points| points.sort_by(|a, b| a[0].total_cmp(&b[0])));
        variant("  shuffled", &|points| fastrand::Rng::with_seed(1).shuffle(points));
        for count in [64, 500] {
            variant(&format!("  thinned to {count}"), &|points| {
                *points = (0..count).map(|index| points[index * points.len() / count]).collect();
            });
        }
        let excess = overall.map(|(_, ratio)| format!("{:12.1}%", (ratio - 1.0) * 100.0));
        println!("{:24}{}", "radius over the least", excess.concat());
        if let Some(path) = &options.chart {
            let dot = |index: usize| chart::Dot {
                name: FITS[index].0,
                is_ours: index.is_multiple_of(2),
                nanoseconds: overall[index].0,
                percent_over: (overall[index].1 - 1.0) * 100.0,
            };
            let dots: Vec<_> = (0..FITS.len()).map(dot).collect();
            std::fs::write(path, chart::svg(&dots)).expect("the chart can be written");
        }
    });
}
