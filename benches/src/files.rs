//! `inspect --method exact` on large files, from process start to exit, with a warm page cache.

use std::path::Path;
use std::process::Command;

use bsphere::{Method, Positions};

use crate::child::{self, Finished};
use crate::meshes::Surface;
use crate::peers::assert_smallest;
use crate::timing::race;

/// Each format, its vertices, and its peer.
const CASES: [(&str, usize, &str); 8] = [
    ("obj", 2_200_000, "tobj"),
    ("glb", 2_200_000, "gltf"),
    ("x", 556_000, "assimp"),
    ("stl", 556_000, "assimp"),
    ("text.stl", 215_000, "assimp"),
    ("ply", 2_240_000, "assimp"),
    ("text.ply", 610_000, "assimp"),
    ("fbx", 1_600_000, "ufbx"),
];

/// What a generated file must measure.
struct Expected {
    vertices: usize,
    radius: f64,
}

fn generate(path: &Path, vertices: usize) -> Expected {
    let surface = Surface::new(vertices, 1);
    surface.write(path);
    let points = Positions::from_slice(&surface.points);
    let sphere = Method::Exact.fit(points).expect("the points are finite");
    assert_smallest(sphere, points);
    Expected { vertices: points.len(), radius: sphere.radius.into() }
}

fn inspect(path: &Path, expected: &Expected) -> Finished {
    let finished = child::run("bsphere", &[&"inspect", &path, &"--method=exact", &"--format=json"]);
    let record: serde_json::Value = serde_json::from_str(&finished.stdout).expect("a record");
    for model in record["models"].as_array().expect("models") {
        let radius = model["sphere"]["radius"].as_f64().expect("a radius");
        assert!(
            (radius / expected.radius - 1.0).abs() < 2e-6 && model["vertices"] == expected.vertices
        );
    }
    finished
}

/// The peer's peak memory, or `None` if it is not installed.
fn run_peer(peer: &str, path: &Path, expected: &Expected) -> Option<f64> {
    if peer == "assimp" {
        let output = Command::new(peer).arg("info").arg(path).arg("-r").output().ok()?;
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Faces:")
        );
        return Some(f64::NAN);
    }
    let finished = child::run(peer, &[&path]);
    assert!(finished.stdout.starts_with(&expected.vertices.to_string()));
    Some(finished.peak_megabytes)
}

fn megabytes(path: &Path) -> f64 {
    path.metadata().expect("the file exists").len() as f64 / 1e6
}

pub fn run() {
    println!("\ninspect --method exact on large files: seconds and peak MB");
    for (extension, vertices, peer) in CASES {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let path = folder.path().join("scan").with_extension(extension);
        let expected = generate(&path, vertices);
        let (mut peak, mut peer_peak) = (0.0, None);
        // The shorter a run, the more a busy moment sways it.
        let rounds = if extension == "glb" { 41 } else { 7 };
        let seconds = race(
            rounds,
            &mut [&mut || peak = inspect(&path, &expected).peak_megabytes, &mut || {
                peer_peak = run_peer(peer, &path, &expected)
            }],
        );
        print!(
            "{extension:9}{:5.0} MB  bsphere {:.3} s {peak:4.0} MB   ",
            megabytes(&path),
            seconds[0]
        );
        match peer_peak {
            Some(peak) => {
                let memory = if peak.is_nan() { String::new() } else { format!("{peak:.0} MB") };
                println!(
                    "{peer:6} {:.3} s {memory:>7}  {:.2} times faster",
                    seconds[1],
                    seconds[1] / seconds[0]
                );
            }
            None => println!("{peer} is not installed"),
        }
    }
}

pub fn growth() {
    println!("\nGrowth: MB of files, seconds and peak MB");
    for (extension, vertices, _) in CASES {
        for (label, scale, copies) in
            [("one file", 1, 1), ("ten times the size", 10, 1), ("ten files", 1, 10)]
        {
            let folder = tempfile::tempdir().expect("a scratch folder");
            let file = |copy: usize| folder.path().join(format!("{copy}.{extension}"));
            let expected = generate(&file(0), vertices * scale);
            (1..copies).for_each(|copy| std::fs::hard_link(file(0), file(copy)).expect("a link"));
            let mut peak = 0.0;
            let seconds =
                race(5, &mut [&mut || peak = inspect(folder.path(), &expected).peak_megabytes]);
            let size = megabytes(&file(0)) * copies as f64;
            println!("{extension:9}{label:20}{size:6.0} MB {:7.3} s {peak:5.0} MB", seconds[0]);
        }
    }
}
