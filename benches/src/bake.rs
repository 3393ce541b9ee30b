//! `bake` on a folder of many small models.

use std::cell::Cell;
use std::path::Path;

use crate::child;
use crate::meshes::Surface;
use crate::timing::race;

const MODELS: u64 = 10_000;
const FOLDERS: u64 = 100;

pub fn run() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let models = scratch.path().join("models");
    for index in 0..MODELS {
        let folder = models.join((index % FOLDERS).to_string());
        std::fs::create_dir_all(&folder).expect("the scratch folder is writable");
        let name = format!("{index}.{}", ["obj", "glb", "x"][index as usize % 3]);
        Surface::new(fastrand::Rng::with_seed(index).usize(50..1000), index)
            .write(&folder.join(name));
    }
    let bake = |out_dir: &Path, jobs: &str, expected: &str| {
        let finished =
            child::run("bsphere", &[&"bake", &models, &"--out-dir", &out_dir, &"--jobs", &jobs]);
        assert!(finished.stderr.contains(&format!("{MODELS} {expected}")), "{}", finished.stderr);
    };
    let runs = Cell::new(0);
    let first_bake = |jobs: &str| {
        bake(&scratch.path().join(runs.replace(runs.get() + 1).to_string()), jobs, "baked")
    };
    let rerun = |jobs: &str| bake(&scratch.path().join("0"), jobs, "unchanged");
    let hash = || assert_eq!(child::run("hash", &[&models]).stdout.trim(), MODELS.to_string());
    let first = race(7, &mut [&mut || first_bake("1"), &mut || first_bake("2")]);
    let again = race(41, &mut [&mut || rerun("1"), &mut || rerun("2"), &mut || hash()]);

    println!("\nbake on {MODELS} models of 50 to 1,000 vertices");
    println!(
        "first run: {:.3} s with one job, {:.3} s with two: {:.2} times faster",
        first[0],
        first[1],
        first[0] / first[1]
    );
    println!("reading and hashing the models on one thread: {:.3} s", again[2]);
    for (jobs, seconds) in [(1, again[0]), (2, again[1])] {
        println!(
            "unchanged rerun, --jobs {jobs}: {seconds:.3} s, {:.2} times that",
            seconds / again[2]
        );
    }
}
