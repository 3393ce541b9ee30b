//! Cuts and corrupts every small fixture. Each must give an error or a sphere that holds.

use std::collections::HashSet;

use bsphere::Scope;
use fastrand::Rng;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

const CUTS: usize = 150;
const CORRUPTIONS: usize = 250;

fn fixtures() -> Vec<(PathBuf, Vec<u8>)> {
    let folders = ["models", "tests/data", "tests/data/reports"];
    let files = folders.into_iter().flat_map(|folder| std::fs::read_dir(project(folder)).unwrap());
    let is_model = |path: &PathBuf| {
        path.extension().is_some_and(|e| {
            ["obj", "gltf", "glb", "x", "fbx", "stl", "ply"].iter().any(|m| e == *m)
        })
    };
    let mut paths: Vec<PathBuf> =
        files.map(|entry| entry.unwrap().path()).filter(is_model).collect();
    paths.sort();
    let stored =
        paths.iter().map(|path| (path.file_name().unwrap().into(), std::fs::read(path).unwrap()));
    let forms = x_forms::all(&x_forms::sample()).into_iter().map(|bytes| ("form.x".into(), bytes));
    let mut all: Vec<_> = stored.chain(forms).collect();
    all.push(("plain.glb".into(), Gltf::of(&TETRAHEDRON).glb()));
    all.push(("text.stl".into(), stl::text("a", &[[[1.0, 2.0, 3.0], [4.0; 3], [5.0; 3]]]).into()));
    all.extend(ply::samples().map(|bytes| ("u.ply".into(), bytes)));
    #[cfg(feature = "fbx")]
    all.push(("rig.fbx".into(), fbx::random_scene(&mut Rng::with_seed(1)).binary()));
    all
}

fn corrupt(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    const TROUBLE: [&[u8]; 9] =
        [b"0", b"-1", b"4294967295", b"1e39", b"{", b"}", b"\\\n", b"\xff\xff\xff\xff", b""];
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => bytes[at] ^= 1 << rng.u8(..8),
            1 => bytes[at] = rng.u8(..),
            2 => bytes[at] = rng.u8(b'0'..=b'9'),
            _ => drop(bytes.splice(at..=at, rng.choice(TROUBLE).unwrap().iter().copied())),
        }
    }
    bytes
}

#[test]
fn no_damage_gives_a_panic_or_a_sphere_that_does_not_hold() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(project("models/windmill.bin"), folder.path().join("windmill.bin")).unwrap();
    let mut options = LoadOptions::default();
    (options.parts, options.clips, options.faces) = (true, true, true);
    let (rng, mut survivors) = (&mut Rng::with_seed(8), 0);
    for (name, whole) in fixtures() {
        let cuts =
            (0..whole.len()).step_by(whole.len().div_ceil(CUTS)).map(|len| whole[..len].to_vec());
        for bytes in cuts.chain((0..CORRUPTIONS).map(|_| corrupt(&whole, rng))) {
            let path = folder.path().join(&name);
            std::fs::write(&path, &bytes).unwrap();
            let model = bsphere::load_with(&path, &options);
            match model.and_then(|model| {
                let collider = Collider::measure(&model, &MeasureOptions::default())?;
                let parts = collider.parts.iter().flatten().map(|part| Scope::Part(part.index));
                for scope in parts.chain([Scope::Whole]) {
                    let surface = model.surface(scope)?;
                    let corners = [
                        surface.triangles().as_flattened(),
                        surface.lines().as_flattened(),
                        surface.points(),
                    ];
                    // D3DX's copies of a vertex are in no face, but lie where it does.
                    let bits = |vertex: &[f32; 3]| vertex.map(f32::to_bits);
                    let used = corners
                        .concat()
                        .into_iter()
                        .map(|at| bits(&surface.vertices()[at as usize]));
                    assert!(
                        used.collect::<HashSet<_>>()
                            == surface.vertices().iter().map(bits).collect()
                    );
                }
                Ok((collider, points(&model)))
            }) {
                Err(error) => assert!(!error.message().contains("internal error"), "{error}"),
                Ok((Collider { sphere, vertices, .. }, points)) => {
                    let held = |point: &[f32; 3]| {
                        sphere.center.distance_squared((*point).into()) <= sphere.radius.powi(2)
                    };
                    assert!(
                        vertices == points.len() && points.iter().all(held),
                        "{}",
                        name.display()
                    );
                    survivors += 1;
                }
            }
            // Removing is much faster than overwriting, which some file systems flush.
            std::fs::remove_file(&path).unwrap();
        }
    }
    assert!(survivors > 500, "{survivors}");
}
