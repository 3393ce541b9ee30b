//! For every shape, every output describes the same solid.

use bsphere::glam::DVec3;
use serde_json::json;

use crate::builder::Gltf;
use crate::solids::*;
use crate::*;

const SHAPES: [&str; 14] = [
    "",
    " --clips",
    " --clips --spheres 3",
    " --shape sphere --spheres 3",
    " --shape envelope",
    " --shape cover --spheres 3",
    " --shape box",
    " --shape capsule",
    " --shape auto --body trigger",
    " --shape hull",
    " --shape hull --padding 0.1 --body dynamic",
    " --shape compound --pieces 3",
    " --shape compound --pieces 4 --padding 0.05 --body trigger",
    " --shape mesh",
];

/// The rod, with a clip that moves it.
fn model() -> Vec<u8> {
    let mut gltf = Gltf::of(ROD.as_flattened());
    gltf.primitive()["mode"] = json!(5);
    let (times, places) =
        (gltf.accessor(&[0.0f32, 1.0], 1), gltf.accessor(&[0.0f32, 0.0, 0.0, 0.0, 0.0, 2.0], 3));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    gltf.push(
        "animations",
        json!({"samplers": [{"input": times, "output": places}], "channels": [channel]}),
    );
    gltf.glb()
}

#[test]
fn every_output_of_every_shape_describes_the_same_solid() {
    assert_outputs_agree(&model(), &SHAPES);
}

#[test]
fn every_output_describes_the_same_bodies() {
    let all = [
        " --shape auto",
        " --per joint",
        " --per joint --shape hull --padding 0.02",
        " --per joint --spheres 2 --body static",
        " --per part --shape box",
        " --per part --shape compound --pieces 2",
    ];
    assert_outputs_agree(&fs::read(project("models/sentry.glb")).unwrap(), &all);
}

fn assert_outputs_agree(model: &[u8], all_flags: &[&str]) {
    let scratch = Scratch::new();
    scratch.write("a.gltf", model);
    let text = |name: &str| String::from_utf8(scratch.read(name)).unwrap();
    for flags in all_flags {
        let outputs = "--emit json,gltf,collider --manifest a.csv --manifest a.h";
        scratch.run(&format!("bake a.gltf -o out {outputs}{flags}"), 0);
        scratch.run(&format!("preview a.gltf -o view.glb{flags}"), 0);
        let solid = from_record(&scratch.json("out/a.gltf.collider.json")["models"][0]);
        let [copy, lone, view] = ["out/a.gltf", "out/a.gltf.collider.glb", "view.glb"]
            .map(|it| Glb::read(&scratch.read(it)));
        for (name, other, tolerance) in [
            ("inspect", from_record(&scratch.inspect(&format!("a.gltf -m exact{flags}"))), 0.0),
            ("CSV", from_csv(&text("a.csv")), 1e-6),
            ("header", from_header(&text("a.h")), 1e-6),
            ("copy, KHR", copy.physics(true), 1e-6),
            ("copy, OMI", copy.physics(false), 1e-6),
            ("lone, KHR", lone.physics(true), 1e-6),
            ("lone, OMI", lone.physics(false), 1e-6),
            ("preview", view.preview(), 0.02),
        ] {
            assert_same(&other, &solid, tolerance, &format!("{name}{flags}"));
        }
        // A small ball at the solid's farthest point hits it, and one just beyond does not.
        // A sidecar does not hold the triangles of a mesh.
        let models = [&format!("a.gltf{flags}"), "out/a.gltf.collider.json"];
        for (direction, model) in
            directions().zip(models).take(2 - usize::from(flags.contains("mesh")))
        {
            for (beyond, exit) in [(0.005, 0), (0.015, 1)] {
                let DVec3 { x, y, z } = support(&solid, direction) + direction * beyond;
                scratch.run(&format!("hit sphere:{x},{y},{z},0.01 {model}"), exit);
            }
        }
        // With clips, their outlines are in the picture too.
        if !flags.contains("clips") && !flags.contains("envelope") {
            assert_outline(&scratch, flags, &solid);
        }
    }
}

/// A picture is filled by the collider alone, so its outline has the collider's proportions.
fn assert_outline(scratch: &Scratch, flags: &str, solid: &[Convex]) {
    let (width, pixels) = crate::preview::picture(scratch, &format!("a.gltf{flags}"));
    let eye = DVec3::new(0.62, 0.42, 1.0).normalize();
    let right = DVec3::Y.cross(eye).normalize();
    let extent = |axis: DVec3| (support(solid, axis) - support(solid, -axis)).dot(axis);
    let (across, down) = (extent(right), extent(right.cross(eye)));
    // Without the guides, which are grey, and the legend.
    let is_tinted = |x: usize, y: usize| {
        let [red, green, blue] = pixels[y * width + x];
        pixels[y * width + x] != pixels[0]
            && red.max(green).max(blue) - red.min(green).min(blue) > 24
    };
    let span = |has: &dyn Fn(usize) -> bool| {
        ((0..760).rfind(|it| has(*it)).unwrap() - (0..760).find(|it| has(*it)).unwrap()) as f64
    };
    let seen = [
        span(&|x| (0..760).any(|y| is_tinted(x, y))),
        span(&|y| (0..760).any(|x| is_tinted(x, y))),
    ];
    assert!((seen[0] / seen[1] / (across / down) - 1.0).abs() < 0.02, "{flags}: {seen:?}");
}

#[test]
fn overshoot_is_how_far_the_outside_is_from_the_model_and_sorts_a_table() {
    let scratch = Scratch::new();
    scratch.write("m/crate.obj", boxes(&[[0.0, 0.0, 0.0, 2.0, 2.0, 2.0]]));
    let frame = [
        [0.0, 0.0, 0.0, 1.0, 4.0, 0.2],
        [3.0, 0.0, 0.0, 4.0, 4.0, 0.2],
        [1.0, 3.0, 0.0, 3.0, 4.0, 0.2],
    ];
    scratch.write("m/doorway.obj", boxes(&frame));
    for (model, flags, due) in [
        ("crate", "--shape box", 0.0),
        ("crate", "--shape box --padding 0.5 --scale 3", 0.75f64.sqrt()),
        ("crate", "--body static", 3f64.sqrt() - 1.0),
        ("doorway", "--shape box", 1.0),
    ] {
        let found =
            number(&scratch.inspect(&format!("m/{model}.obj {flags}"))["bodies"][0]["overshoot"]);
        assert!((found - due).abs() <= 0.01 * due + 1e-3, "{model} {flags}: {found}");
    }
    for flags in [" --shape box", ""] {
        let table = scratch.run(&format!("inspect m --sort overshoot{flags}"), 0).out;
        let words =
            |line: usize| table.lines().nth(line).unwrap().split_whitespace().collect::<Vec<_>>();
        assert_eq!(
            (&words(0)[..3], words(1)[0]),
            (&["model", "shape", "overshoot"][..], "m/doorway.obj")
        );
    }
}

#[test]
fn records_of_earlier_releases_give_their_collider() {
    use bsphere::{Piece, Record, Sphere};
    let pieces = |extra: &str| {
        let sphere = r#"{"method": "exact", "center": [0, 0, 0], "radius": 2}"#;
        let model = format!(
            r#""path": "a", "vertices": 1, "aabb": {{"min": [0, 0, 0], "max": [1, 1, 1]}}, "sphere": {sphere}"#
        );
        let record: Record =
            format!(r#"{{"format": "bsphere", "version": 1, "models": [{{{model}{extra}}}]}}"#)
                .parse()
                .unwrap();
        serde_json::to_value(&record.models[0].bodies()[0].pieces).unwrap()
    };
    let ball =
        |radius: f64| json!([{"type": "sphere", "center": [0.0, 0.0, 0.0], "radius": radius}]);
    let envelope = r#", "envelope": {"method": "exact", "center": [0, 0, 0], "radius": 3}"#;
    let cover = r#", "cover": {"spheres": [{"center": [0, 0, 0], "radius": 1}], "overshoot": 0}"#;
    let shape = r#", "shape": {"type": "box", "center": [1, 0, 0], "size": [1, 2, 3]}"#;
    assert_eq!(
        [pieces(""), pieces(envelope), pieces(&[envelope, cover].concat())],
        [2.0, 3.0, 1.0].map(ball)
    );
    assert_eq!(
        pieces(&[envelope, cover, shape].concat()),
        json!([{"type": "box", "center": [1.0, 0.0, 0.0], "size": [1.0, 2.0, 3.0], "rotation": [0.0, 0.0, 0.0, 1.0]}])
    );
    for model in Record::read(project("tests/data/version-1/record.json")).unwrap().models {
        let sphere = Sphere::from(model.envelope.unwrap_or(model.sphere));
        assert_eq!(model.bodies()[0].pieces, [Piece::Sphere(sphere)]);
    }
}

#[test]
fn the_shape_none_gives_a_record_but_no_body_and_no_engine_file() {
    let scratch = Scratch::new();
    let bake = "bake m -o out --emit json,gltf,collider --manifest all.h";
    scratch.write("m/a.gltf", model()).run(bake, 0);
    scratch
        .write("m/bsphere.toml", "shape = 'none'")
        .run(&format!("{bake} --check"), 1)
        .says("a.gltf.collider.glb");
    assert_eq!(scratch.run(bake, 0).err.matches("warning").count(), 0);
    assert_eq!(scratch.files("out"), ["out/a.gltf.collider.json"]);
    let record = &scratch.json("out/a.gltf.collider.json")["models"][0];
    assert_eq!((&record["shape"], &record["bodies"]), (&json!({"type": "none"}), &json!([])));
    scratch.run(&format!("{bake} --check"), 0);
    scratch.run("hit m/a.gltf sphere:0,0,0,9", 1);
    scratch.run("preview m -o a.png", 0);
}
