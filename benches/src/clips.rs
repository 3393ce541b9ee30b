//! `--clips` beside skinning every vertex at every sample, on one thread.

use std::hint::black_box;

use bsphere::{Collider, LoadOptions, MeasureOptions, Method, Positions};

use crate::Options;
use crate::peers::assert_holds;
use crate::skinning::Character;
use crate::timing::{pool, race};

pub fn run(options: &Options) {
    println!(
        "\nClips on one thread: ms, beside skinning and fitting every vertex at the keys alone, and at 240 Hz too"
    );
    let mut with_clips = LoadOptions::default();
    with_clips.clips = true;
    for path in options.model_files().unwrap_or(vec!["models/windmill.gltf".into()]) {
        let (Some(character), Ok(model)) =
            (Character::read(&path), bsphere::load_with(&path, &with_clips))
        else {
            continue;
        };
        let ours =
            || Collider::measure(&model, &MeasureOptions::default()).expect("the model is valid");
        let clips = ours().clips.expect("clips were asked for");
        let [keys, dense] = [0.0, 240.0].map(|rate| {
            (0..clips.len()).map(|clip| character.times(clip, rate)).collect::<Vec<_>>()
        });
        let plain = |clip: usize, times: &[f32], points: &mut Vec<[f32; 3]>| {
            points.clear();
            times.iter().for_each(|time| character.pose(clip, *time, points));
            Method::Exact.fit(Positions::from_slice(points)).expect("the points are finite")
        };
        let (mut points, mut worst) = (Vec::new(), 0.0f32);
        for clip in &clips {
            let least = plain(clip.index, &dense[clip.index], &mut points);
            assert_holds(clip.sphere.into(), Positions::from_slice(&points), 1e-5);
            worst = worst.max(clip.sphere.radius / least.radius - 1.0);
        }
        assert!(worst < 0.01, "a loose sphere is not worth timing");
        let all_clips = |times: &[Vec<f32>], points: &mut Vec<[f32; 3]>| {
            times
                .iter()
                .enumerate()
                .for_each(|(clip, times)| _ = black_box(plain(clip, times, points)));
        };
        let mut others = Vec::new();
        let seconds = pool(1).install(|| {
            race(
                15,
                &mut [
                    &mut || _ = black_box(ours()),
                    &mut || all_clips(&keys, &mut others),
                    &mut || all_clips(&dense, &mut points),
                ],
            )
        });
        let beside = |index: usize| {
            format!("{:8.1} ({:.1}x)", seconds[index] * 1e3, seconds[index] / seconds[0])
        };
        let name = path.file_name().unwrap_or_default().display().to_string();
        println!(
            "{name:24}{:6.2}{}{}   at most {:.2}% over the least",
            seconds[0] * 1e3,
            beside(1),
            beside(2),
            worst * 100.0
        );
    }
}
