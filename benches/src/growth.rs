//! Clips and pictures whose cost could grow faster than their size, at one size and at ten times that.

#[path = "../../tests/common/growth.rs"]
mod inputs;

use std::fs;
use std::path::Path;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::child::{self, Finished};
use crate::timing::race;
use inputs::{Animated, Drawn};

/// What is counted, how many, and what makes a model of so many.
type Case<T> = (&'static str, usize, fn(usize) -> T);

const CLIPS: [Case<Animated>; 6] = [
    ("objects with a clip each", 5000, inputs::clip_for_each_object),
    ("objects in a pile, a clip each", 5000, inputs::clip_for_each_in_a_pile),
    ("clips on one mesh", 10_000, inputs::clips_on_one_mesh),
    ("objects with their own key times", 5000, inputs::own_key_times),
    ("vertices with 50 sparse morphs", 100_000, inputs::sparse_morphs),
    ("instances from no data", 140_000, inputs::instances_without_data),
];

const PICTURES: [Case<Drawn>; 2] =
    [("sides of a disc", 1000, inputs::disc), ("triangles that fill it", 2000, inputs::layers)];

/// Prints what `job` costs, and gives its last outcome.
fn time(label: &str, count: usize, job: impl Fn() -> Finished) -> Finished {
    let mut last = None;
    let seconds = race(5, &mut [&mut || last = Some(job())])[0];
    let last = last.expect("it has run");
    println!("{count:8} {label:34}{seconds:7.3} s {:5.0} MB", last.peak_megabytes);
    last
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::write(path, bytes).expect("the scratch folder has room");
}

pub fn run() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let [glb, obj, png] = ["a.glb", "a.obj", "a.png"].map(|name| folder.path().join(name));

    println!("\nGrowth of --clips: seconds and peak MB");
    let inspect = || {
        child::run("bsphere", &[&"inspect", &glb, &"--method=exact", &"--clips", &"--format=json"])
    };
    for (label, count, make) in CLIPS {
        for count in [count, 10 * count] {
            let input = make(count);
            write(&glb, &input.glb);
            let record: serde_json::Value =
                serde_json::from_str(&time(label, count, inspect).stdout).expect("a record");
            input.check(&record["models"][0]);
        }
    }

    println!("\nGrowth of a PNG preview: seconds and peak MB");
    let preview =
        || child::run("bsphere", &[&"preview", &obj, &"--method=exact", &"--output", &png]);
    let picture = || fs::read(&png).expect("the picture was written");
    for (label, count, make) in PICTURES {
        for count in [count, 10 * count] {
            let input = make(count);
            write(&obj, &input.plain);
            preview();
            let plain = picture();
            write(&obj, &input.obj);
            time(label, count, preview);
            Drawn::check(&picture(), &plain);
        }
    }
}
