//! Covers, beside k-means with a smallest sphere for each cluster.

use bsphere::glam::Vec3;
use bsphere::{Cover, Method, Positions, Sphere, Surface};
use fastrand::Rng;

use crate::timing::{geometric_mean, pool, race};
use crate::{Options, child, meshes};

fn random(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32()))
}

/// Points all over the triangles, by area.
fn sample(surface: &Surface, count: usize) -> Vec<Vec3> {
    let corners =
        |triangle: &[u32; 3]| triangle.map(|at| Vec3::from(surface.vertices()[at as usize]));
    let areas = surface
        .triangles()
        .iter()
        .map(corners)
        .map(|[a, b, c]| f64::from((b - a).cross(c - a).length()));
    let sums: Vec<f64> =
        areas.scan(0.0, |sum, area| Some(*sum + area).inspect(|new| *sum = *new)).collect();
    let rng = &mut Rng::with_seed(0);
    let point = |_| {
        let wanted = rng.f64() * sums[sums.len() - 1];
        let [a, b, c] = corners(&surface.triangles()[sums.partition_point(|sum| *sum < wanted)]);
        a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt())
    };
    (0..count).map(point).collect()
}

/// Lloyd's method on samples. It holds those and the vertices, which is not every point.
fn k_means(surface: &Surface, count: usize) -> Vec<Sphere> {
    let mut points = sample(surface, 10_000);
    let mut centers = points[..count].to_vec();
    let clusters = |points: &[Vec3], centers: &[Vec3]| {
        let mut clusters = vec![Vec::new(); count];
        for point in points {
            let distances =
                centers.iter().map(|center| center.distance_squared(*point)).enumerate();
            clusters[distances.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a centre").0]
                .push(*point);
        }
        clusters.into_iter().filter(|cluster| !cluster.is_empty())
    };
    for _ in 0..30 {
        centers = clusters(&points, &centers)
            .map(|cluster| cluster.iter().sum::<Vec3>() / cluster.len() as f32)
            .collect();
    }
    points.extend(surface.vertices().iter().map(|point| Vec3::from(*point)));
    clusters(&points, &centers)
        .map(|cluster| Method::Exact.fit((&cluster[..]).into()).expect("finite"))
        .collect()
}

fn holds(spheres: &[Sphere], point: Vec3, slack: f32) -> bool {
    spheres.iter().any(|sphere| sphere.center.distance(point) <= sphere.radius + slack)
}

/// Of the union, over that of `whole`.
fn volume(spheres: &[Sphere], whole: Sphere) -> f64 {
    let (rng, mut total) = (&mut Rng::with_seed(1), 0.0);
    for (nth, sphere) in spheres.iter().enumerate() {
        let points =
            std::iter::repeat_with(|| random(rng) * 2.0 - 1.0).filter(|point| point.length() < 1.0);
        let own = points
            .take(4000)
            .filter(|point| !holds(&spheres[..nth], sphere.center + point * sphere.radius, 0.0));
        total += own.count() as f64 / 4000.0 * f64::from(sphere.radius / whole.radius).powi(3);
    }
    total
}

pub fn run(options: &Options) {
    let surfaces: Vec<Surface> =
        meshes::models(options).into_iter().map(|(_, surface)| surface).collect();
    println!("\nCovers of {} models: geometric means", surfaces.len());
    let (one, two) = (pool(1), pool(2));
    for count in [8, 32, 128] {
        let measure = |surface: &Surface| {
            let fit = || Cover::fit(surface, count).expect("finite");
            let seconds = race(
                3,
                &mut [&mut || _ = one.install(fit), &mut || _ = two.install(fit), &mut || {
                    _ = k_means(surface, count)
                }],
            );
            let (cover, whole) = (
                fit(),
                Method::Exact.fit(Positions::from_slice(surface.vertices())).expect("finite"),
            );
            let rounding = 1e-6 * (whole.radius + whole.center.length());
            assert!(sample(surface, 20_000).into_iter().all(|point| holds(
                &cover.spheres,
                point,
                rounding
            )));
            let volumes =
                [cover.spheres, k_means(surface, count)].map(|spheres| volume(&spheres, whole));
            [seconds[0], seconds[0] / seconds[1], volumes[0], seconds[2], volumes[1]]
        };
        let rows: Vec<[f64; 5]> = surfaces.iter().map(measure).collect();
        let [seconds, gain, volume, peer_seconds, peer_volume] =
            [0, 1, 2, 3, 4].map(|column| geometric_mean(rows.iter().map(|row| row[column])));
        println!(
            "{count:4} spheres: volume {volume:.3} in {seconds:.3} s, two threads {gain:.2} times faster; k-means {peer_volume:.3} in {peer_seconds:.3} s"
        );
    }

    let (surface, whole) = (
        &surfaces[0],
        Method::Exact.fit(Positions::from_slice(surfaces[0].vertices())).expect("finite"),
    );
    let fit = |count: usize| one.install(|| Cover::fit(surface, count).expect("finite"));
    let seconds = race(1, &mut [&mut || _ = fit(100), &mut || _ = fit(1000)]);
    println!("1,000 spheres cost {:.1} times as much as 100", seconds[1] / seconds[0]);
    let within =
        || one.install(|| Cover::fit_within(surface, 1024, 0.05 * whole.radius).expect("finite"));
    let count = within().spheres.len().next_multiple_of(8);
    let seconds = race(3, &mut [&mut || _ = within(), &mut || _ = fit(count)]);
    println!("a length that takes {count} spheres costs {:.1} fits", seconds[0] / seconds[1]);

    let folder = tempfile::tempdir().expect("a scratch folder");
    let (path, mut peak) = (folder.path().join("scan.ply"), 0.0);
    meshes::Surface::new(2_000_000, 1).write(&path);
    let mut inspect = || {
        peak = child::run("bsphere", &[&"inspect", &path, &"--method=exact", &"--spheres=32"])
            .peak_megabytes
    };
    let seconds = race(3, &mut [&mut inspect]);
    println!("4 million triangles from a PLY, 32 spheres: {:.2} s, {peak:.0} MB", seconds[0]);
}
