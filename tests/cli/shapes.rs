//! `--shape`, `--body` and `--emit collider`.

use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

const SLAB: &str = "v 1 0 0\nv 9 0 0\nv 1 1 6\nv 9 1 6\n";
const POLE: &str = "v 0 0 0\nv 8 8 8\nv 4 4 4.5\n";

fn in_glb(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_slice(&scratch.read(name)[20..]).unwrap()
}

#[test]
fn auto_gives_bare_vertices_one_piece_and_a_primitive_if_that_is_as_tight() {
    let scratch = Scratch::new();
    let around = |nth: i32| {
        bsphere::glam::IVec3::new(nth % 5 - 2, nth / 5 % 5 - 2, nth / 25 - 2)
            .as_vec3()
            .normalize_or_zero()
    };
    let ball = |shift: f32| {
        let points = (0..125).map(around).map(|at| at + shift);
        points.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect::<String>()
    };
    scratch
        .write("slab.obj", SLAB.to_owned() + "v 1 1 0\nv 9 1 0\nv 1 0 6\nv 9 0 6\n")
        .write("pole.obj", POLE)
        .write("ball.obj", ball(0.0))
        .write("pill.obj", ball(0.0) + &ball(4.0))
        .write("bsphere.toml", "shape = 'Auto'");
    assert_eq!(
        scratch.inspect("slab.obj --padding 0.5")["shape"],
        json!({"type": "box", "center": [5.0, 0.5, 3.0], "size": [9.0, 2.0, 7.0]})
    );
    assert_eq!(
        ["pole.obj", "pill.obj", "ball.obj"]
            .map(|name| scratch.inspect(name)["shape"]["type"].take()),
        ["hull", "capsule", "sphere"]
    );
    scratch.run("preview slab.obj -o a.html", 0);
    assert!(String::from_utf8_lossy(&scratch.read("a.html")).contains(">box</td>"));
    scratch.run("inspect slab.obj --shape cover", 2).says("needs --spheres");
    assert_eq!(
        scratch.inspect("slab.obj --shape envelope")["shape"]["radius"],
        scratch.inspect("slab.obj --clips")["envelope"]["radius"]
    );
    let pivot = &scratch.inspect("pole.obj -m pivot")["sphere"];
    assert_eq!(pivot["center"], json!([0.0, 0.0, 0.0]));
    assert_near(&pivot["radius"], 192f64.sqrt());
}

#[test]
fn a_lone_collider_is_kept_current_and_pruned_and_is_no_model() {
    let scratch = Scratch::new();
    let bake = |flags: &str| {
        scratch.run(&format!("bake m --emit collider --shape box --scale 2{flags}"), 0)
    };
    scratch.write("m/a.obj", SLAB).write("m/b.glb", Gltf::of(&TETRAHEDRON).glb());
    bake("").says("2 baked");
    let root = in_glb(&scratch, "m/a.obj.collider.glb");
    assert_eq!(root["nodes"][0]["translation"], json!([10.0, 1.0, 6.0]));
    assert_eq!(
        root["extensions"]["OMI_physics_shape"]["shapes"],
        json!([{"type": "box", "box": {"size": [16.0, 2.0, 12.0]}}])
    );
    bake(" m/b.glb.collider.glb").says("0 baked, 2 unchanged");
    assert_eq!(scratch.run("inspect m -f json", 0).json()["models"].as_array().unwrap().len(), 2);
    bake(" --body trigger").says("2 baked");
    assert_eq!(
        in_glb(&scratch, "m/a.obj.collider.glb")["nodes"][0]["extensions"]["OMI_physics_body"],
        json!({"trigger": {"shape": 0}})
    );
    fs::remove_file(scratch.path("m/a.obj")).unwrap();
    bake(" --prune").says("1 pruned");
}

#[test]
fn a_dynamic_cover_is_one_body_that_carries_the_mesh_and_can_be_replaced() {
    let (scratch, mut gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    gltf.primitive()["mode"] = json!(5);
    scratch
        .write("a.gltf", gltf.embedded())
        .run("bake a.gltf -o out --emit gltf --spheres 2 --body dynamic", 0);
    let copy = scratch.json("out/a.gltf");
    assert_eq!(
        (&copy["scenes"][0]["nodes"], &copy["nodes"][1]["children"]),
        (&json!([1]), &json!([2, 3, 0]))
    );
    assert_eq!(copy["nodes"][1]["extensions"]["OMI_physics_body"]["motion"]["type"], "dynamic");
    assert_eq!(scratch.inspect("out/a.gltf")["sphere"], scratch.inspect("a.gltf")["sphere"]);
    scratch.run("bake out -o again --emit gltf", 0);
    let again = scratch.json("again/a.gltf");
    let with_physics = again["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|node| !node["extensions"]["OMI_physics_body"].is_null());
    assert_eq!((with_physics.count(), again["nodes"].as_array().unwrap().len()), (1, 4));
    assert_eq!(scratch.inspect("again/a.gltf")["sphere"], scratch.inspect("a.gltf")["sphere"]);
}

#[test]
fn a_file_s_own_physics_are_left_alone() {
    let scratch = Scratch::new();
    for (theirs, cause) in [
        (json!({"OMI_collider": {"collider": 0}}), "OMI_collider shapes"),
        (json!({"OMI_physics_body": {"motion": {"type": "dynamic"}}}), "a body of its own"),
        (json!({"KHR_physics_rigid_bodies": {"motion": {}}}), "a body of its own"),
    ] {
        let mut gltf = Gltf::of(&TETRAHEDRON);
        gltf.json["nodes"][0]["extensions"] = theirs;
        scratch
            .write("a.gltf", gltf.embedded())
            .run("bake a.gltf -o out --emit gltf", 0)
            .says(cause);
        let copy = scratch.json("out/a.gltf");
        assert!(
            copy["extensions"].is_null()
                && copy["nodes"][0] == gltf.json["nodes"][0]
                && copy["nodes"][1]["extras"]["bsphere"].is_object()
        );
    }
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.json["extensionsUsed"] = json!(["GODOT_single_root"]);
    for (body, roots, is_single) in [("static", [0], true), ("dynamic", [1], false)] {
        scratch
            .write("a.gltf", gltf.embedded())
            .run(&format!("bake a.gltf -o out --emit gltf --body {body}"), 0);
        let copy = scratch.json("out/a.gltf");
        assert_eq!(
            (&copy["scenes"][0]["nodes"], copy["extensionsUsed"][0] == "GODOT_single_root"),
            (&json!(roots), is_single)
        );
    }
}

#[test]
fn scale_is_reviewed_everywhere() {
    let scratch = Scratch::new();
    let run = scratch.write("a.obj", rod(2.056)).run("inspect a.obj --max-radius 2 -f json", 1);
    assert!(
        run.json()["models"][0]["warnings"][0]["code"] == "bounds"
            && !run.err.contains("would fit")
    );
    scratch.run("bake a.obj --max-radius 2 --manifest all.json", 1);
    assert_eq!(scratch.json("all.json")["models"][0]["warnings"][0]["code"], "bounds");
    scratch
        .write("a.obj", rod(1.028))
        .run("bake a.obj", 0)
        .says("moved: a.obj (radius 2.056")
        .says("-50.0%)");
    scratch.write("a.glb", Gltf::of(&TETRAHEDRON).glb());
    scratch
        .run("bake a.glb -o out --emit gltf --scale 0.01 --max-radius 1", 0)
        .says("keeps the file's own size");
}
