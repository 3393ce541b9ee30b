//! Capsules, beside the exact sphere for time and a search over directions for volume.

use bsphere::glam::Vec3;
use bsphere::{Capsule, Method, Positions};

use crate::brute_capsule::least_volume;
use crate::timing::{geometric_mean, pool, race};
use crate::{Options, meshes};

pub fn run(options: &Options) {
    let read = |path| Some(bsphere::load(path).ok()?.vertices().ok()?.positions().iter().collect());
    let made =
        |seed| meshes::Surface::new(10_000, seed).points.into_iter().map(Vec3::from).collect();
    let models: Vec<Vec<Vec3>> = match options.model_files() {
        Some(files) => files.into_iter().filter_map(read).collect(),
        None => (0..3).map(made).collect(),
    };
    let measure = |points: &Vec<Vec3>| {
        let view = Positions::from(&points[..]);
        let seconds = race(
            9,
            &mut [&mut || _ = std::hint::black_box(Capsule::fit(view)), &mut || {
                _ = std::hint::black_box(Method::Exact.fit(view))
            }],
        );
        (
            seconds[0] / seconds[1],
            Capsule::fit(view).expect("finite").volume() / least_volume(points, 1000).max(1e-300),
        )
    };
    let (times, volumes): (Vec<f64>, Vec<f64>) =
        pool(1).install(|| models.iter().map(measure).unzip());
    let most = |all: &[f64]| all.iter().copied().fold(0.0, f64::max);
    println!(
        "\nCapsules of {} models: {:.1} times the exact fit's time, at most {:.1}; at most {:.3} times the volume of 1,000 directions",
        models.len(),
        geometric_mean(times.iter().copied()),
        most(&times),
        most(&volumes)
    );
}
