//! Files that ask for far more than they hold, under a cap of 1 GiB and of CPU time.

use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

const X: &str = "xof 0303txt 0032\n";
const POINT: &str = "Mesh m { 1; 1;0;0;; 0; }";

/// Runs `inspect` under the caps, and expects `answer` in its output or its error.
#[track_caller]
fn capped(name: &str, bytes: impl AsRef<[u8]>, code: i32, answer: &str) {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    // The time is only there to end a hang, and is generous because tests are barely optimised.
    let script = r#"ulimit -v 1048576; ulimit -t 60; exec "$0" inspect "$1" --jobs 2 --method exact --parts --clips --format json"#;
    let run = Run::of(
        Command::new("sh").args(["-c", script, PROGRAM, name]).current_dir(scratch.0.path()),
    );
    assert_eq!(run.says(answer).code, code, "{run:#?}");
}

#[test]
fn billions_of_claimed_vertices_are_refused() {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.json["accessors"][0]["count"] = json!(4_000_000_000u64);
    capped("a.glb", gltf.glb(), 2, "out of range");
    gltf.json["accessors"][0]["bufferView"] = json!(null);
    capped("a.glb", gltf.glb(), 2, "limit on decompressed size");
    capped("a.x", format!("{X}Mesh {{ 4000000000; 0;0;0;; }}"), 2, "no room for");
    capped(
        "a.x",
        format!("{X}Mesh {{ 1; 0;0;0;; 1; 4000000000; 0;; }}"),
        2,
        "expected a count or an index",
    );
    capped("a.x", b"xof 0303bin 0032\x07\0\xff\xff\xff\xff", 2, "truncated");
    capped("a.obj", "v 0 0 0\nf 1 2 4000000000\n", 2, "out of range");
}

#[test]
fn deep_nesting_is_read_or_refused() {
    for (depth, code, answer) in
        [(1000, 0, "\"vertices\": 1,"), (100_000, 2, "limit on nesting depth")]
    {
        capped(
            "a.x",
            format!("{X}{}{POINT}{}", "Frame {".repeat(depth), "}".repeat(depth)),
            code,
            answer,
        );
        let mut gltf = Gltf::of(&TETRAHEDRON[..3]);
        gltf.json["nodes"] = (1..depth)
            .map(|child| json!({"children": [child]}))
            .chain([json!({"mesh": 0})])
            .collect();
        capped("a.glb", gltf.glb(), code, answer);
    }
    capped(
        "a.x",
        format!("{X}{POINT}{}{}", "Odd {".repeat(100_000), "}".repeat(100_000)),
        0,
        "\"vertices\": 1,",
    );
    capped(
        "a.gltf",
        format!(r#"{{"asset": {{"version": {}"#, "[".repeat(100_000)),
        2,
        "recursion limit",
    );
}

#[test]
fn sharing_cannot_multiply_without_end() {
    let doubling: String =
        (1..60).map(|n| format!("Frame f{n} {{ {{f{0}}} {{f{0}}} }}", n - 1)).collect();
    capped("a.x", format!("{X}Frame f0 {{ {POINT} }} {doubling}"), 2, "limit on placed objects");
    let mut gltf = Gltf::of(&TETRAHEDRON);
    let shared = (1..60).map(|child| json!({"children": [child, child + 1]}));
    gltf.json["nodes"] = shared.chain([json!({"mesh": 0}), json!({})]).collect();
    capped("a.glb", gltf.glb(), 2, "shared node");

    let mut gltf = Gltf::of(&(0..30_000).map(|n| n as f32).collect::<Vec<_>>());
    let zeros =
        gltf.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 1_000_000}));
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}});
    capped("a.glb", gltf.glb(), 2, "limit on vertices after instancing");
}

#[test]
fn decompression_bombs_are_refused() {
    let block = &mszip::mszip(&[b' '; 1 << 15])[4..];
    capped(
        "a.x",
        [b"xof 0303tzip0032", &(2u32 << 30 | 16).to_le_bytes()[..], &block.repeat(1 << 16)]
            .concat(),
        2,
        "limit on decompressed size",
    );

    let mut gltf = Gltf::of(&TETRAHEDRON);
    let packed = json!({"buffer": 0, "byteLength": 48, "byteStride": 12, "count": 1_000_000_000, "mode": "ATTRIBUTES"});
    gltf.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": packed});
    capped("a.glb", gltf.glb(), 2, "limit on decompressed size");

    // A sequential mesh that claims two billion faces and points.
    let mut gltf = Gltf::of(&TETRAHEDRON);
    let view = gltf.view(b"DRACO\x02\x02\x01\0\0\0\xff\xff\xff\xff\x07\xff\xff\xff\xff\x07\x01");
    gltf.primitive()["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}});
    capped("a.glb", gltf.glb(), 2, "KHR_draco_mesh_compression");
}

#[test]
fn a_line_of_100_megabytes_is_only_slow() {
    let long = |piece: &str| piece.repeat(100_000_000 / piece.len());
    capped("a.obj", format!("v 1 2 3\ng {}", long("a ")), 0, "\"vertices\": 1,");
    capped("a.obj", format!("v 1 2 3\np {}", long("1 ")), 0, "\"vertices\": 1,");
    capped("a.obj", format!("v 1 2 {}", long("7")), 2, "z is infinite");
    capped("a.x", format!("{X}{}", long("a{}")), 2, "limit on placed objects");
}

#[test]
fn transforms_that_overflow_are_errors() {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.json["nodes"] =
        json!([{"scale": [1e300, 1, 1], "children": [1]}, {"scale": [1e300, 1, 1], "mesh": 0}]);
    capped("a.glb", gltf.glb(), 2, "vertex 0 is NaN or infinite");
    let huge = "Frame { FrameTransformMatrix { 1e30,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; }";
    capped("a.x", format!("{X}{huge}{huge}{POINT}}}}}"), 2, "vertex 0 is NaN or infinite");
}

#[test]
fn a_clip_cannot_ask_for_endless_samples() {
    // Two scales that cancel, so that the bounds on its motion are huge and its sphere is not.
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.json["nodes"] = json!([
        {"scale": [1e15, 1, 1], "children": [1]},
        {"children": [2]},
        {"scale": [1e-15, 1, 1], "mesh": 0},
    ]);
    let times: Vec<f32> = (0..100).map(|key| key as f32).collect();
    let turns: Vec<f32> =
        times.iter().flat_map(|time| [time.sin(), 0.0, 0.0, time.cos()]).collect();
    let sampler = json!({"input": gltf.accessor(&times, 1), "output": gltf.accessor(&turns, 4)});
    gltf.json["animations"] = json!([{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}]}]);
    capped("a.glb", gltf.glb(), 2, "limit on animation samples");
}

#[test]
fn a_long_name_placed_many_times_meets_the_limit_on_names() {
    let mut text = format!("{X}Mesh {} {{ 1; 1;0;0;; 0; }}", "n".repeat(4000));
    text += &format!("Frame f0 {{ {{ {} }} }}", "n".repeat(4000));
    text.extend((1..=18).map(|level| format!("Frame f{level} {{ {{f{0}}} {{f{0}}} }}", level - 1)));
    capped("a.x", text, 2, "limit on the names of parts");

    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.json["meshes"][0]["name"] = json!("n".repeat(200_000));
    gltf.json["nodes"] = json!(vec![json!({"mesh": 0}); 10_000]);
    gltf.json["scenes"][0]["nodes"] = (0..10_000).collect();
    capped("a.glb", gltf.glb(), 2, "limit on the names of parts");
}
