//! Models whose cost could grow faster than their size, under a cap of 1 GiB. A unit test of the clips
//! counts their work, and the `growth` benchmark times them.

#[path = "../common/growth.rs"]
mod inputs;

use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;
use inputs::{Animated, Drawn};

#[track_caller]
fn capped(scratch: &Scratch, line: &str, code: i32) -> Run {
    let script = format!(r#"ulimit -v 1048576; exec "$0" {line} --jobs 2"#);
    let run =
        Run::of(Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(scratch.0.path()));
    assert_eq!(run.code, code, "{}", run.err);
    run
}

const INSPECT: &str = "inspect a.glb --method exact --clips --format json";

fn check_clips(input: &Animated) {
    let run = capped(Scratch::new().write("a.glb", &input.glb), INSPECT, 0);
    input.check(&run.json()["models"][0]);
}

fn check_picture(input: &Drawn) {
    let [ours, plain] = [&input.obj, &input.plain].map(|obj| {
        let scratch = Scratch::new();
        capped(scratch.write("a.obj", obj), "preview a.obj --method exact --output a.png", 0);
        scratch.read("a.png")
    });
    Drawn::check(&ours, &plain);
}

#[test]
fn thousands_of_objects_with_a_clip_each() {
    check_clips(&inputs::clip_for_each_object(5000));
    check_clips(&inputs::clip_for_each_in_a_pile(5000));
}

#[test]
fn thousands_of_clips_on_one_mesh() {
    check_clips(&inputs::clips_on_one_mesh(10_000));
}

#[test]
fn thousands_of_objects_with_their_own_key_times() {
    check_clips(&inputs::own_key_times(5000));
}

#[test]
fn sparse_morphs_of_a_large_mesh() {
    check_clips(&inputs::sparse_morphs(100_000));
}

#[test]
fn over_a_million_instances_from_no_data() {
    check_clips(&inputs::instances_without_data(1_400_000));
}

#[test]
fn millions_of_distinct_instances_meet_a_named_limit() {
    // Each instance places every primitive.
    let mut gltf = Gltf::of(&TETRAHEDRON[..3]);
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 1000].into();
    let places: Vec<f32> = (0..3 * 5000).map(|number| number as f32).collect();
    let places = gltf.accessor(&places, 3);
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    let sampler = json!({"input": gltf.accessor(&[0.0f32], 1), "output": 0});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    gltf.push("animations", json!({"samplers": [sampler], "channels": [channel]}));
    capped(Scratch::new().write("a.glb", gltf.glb()), INSPECT, 2)
        .says("limit on animation samples");
}

#[test]
fn a_disc_of_a_thousand_sides() {
    check_picture(&inputs::disc(1000));
}

#[test]
fn thousands_of_triangles_that_fill_the_picture() {
    check_picture(&inputs::layers(2000));
}

#[test]
fn a_picture_cannot_ask_for_endless_drawing() {
    let scratch = Scratch::new();
    for face in ["f 1 2 3\n", "l 1 2\n"] {
        scratch.write("a.obj", format!("v 0 -1 0\nv 0 1 0\nv 1 0 0\n{}", face.repeat(500_000)));
        capped(&scratch, "preview a.obj --output a.png", 2).says("limit on drawing");
        capped(&scratch, "preview a.obj --output a.glb", 0);
    }
}
