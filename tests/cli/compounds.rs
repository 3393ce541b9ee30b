//! The shapes `hull`, `compound`, `mesh` and `auto`, with `--pieces`, `--within` and `--mass`.

use bsphere::glam::{DMat3, DQuat, DVec3, Quat, Vec3};
use serde_json::json;

use crate::builder::Gltf;
use crate::*;

const CRATE: [f32; 6] = [0.0, 0.0, 0.0, 1.0, 2.0, 3.0];

/// Its opening is 2 wide and 3 high.
const DOORWAY: [[f32; 6]; 3] = [
    [0.0, 0.0, 0.0, 1.0, 4.0, 0.2],
    [3.0, 0.0, 0.0, 4.0, 4.0, 0.2],
    [1.0, 3.0, 0.0, 3.0, 4.0, 0.2],
];

const RAMP: &str = "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 3\nv 4 0 3\nv 0 2 3\n\
    f 1 3 2\nf 4 5 6\nf 1 2 5 4\nf 1 4 6 3\nf 2 3 6 5\n";

fn turned(obj: &str, rotation: Quat) -> String {
    let line = |line: &str| match line.strip_prefix("v ") {
        Some(rest) => {
            let numbers: Vec<f32> = rest.split(' ').map(|it| it.parse().unwrap()).collect();
            let Vec3 { x, y, z } = rotation * Vec3::from_slice(&numbers);
            format!("v {x} {y} {z}\n")
        }
        None => format!("{line}\n"),
    };
    obj.lines().map(line).collect()
}

fn with_props() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("crate.obj", boxes(&[CRATE])).write("door.obj", boxes(&DOORWAY));
    scratch
}

fn types(model: &Value) -> Vec<&str> {
    let pieces = model["bodies"][0]["pieces"].as_array().unwrap();
    pieces.iter().map(|piece| piece["type"].as_str().unwrap()).collect()
}

fn overshoot(model: &Value) -> f64 {
    model["bodies"][0]["overshoot"].as_f64().unwrap()
}

#[test]
fn auto_takes_the_cheapest_collider_that_fits() {
    let scratch = with_props();
    let askew = turned(&boxes(&[CRATE]), Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.2)));
    scratch.write("askew.obj", askew).write("ramp.obj", RAMP);
    for (name, shape, piece) in
        [("crate", "box", "box"), ("askew", "compound", "box"), ("ramp", "hull", "hull")]
    {
        let model = scratch.inspect(&format!("{name}.obj --shape auto"));
        assert_eq!(
            (&model["shape"]["type"], types(&model)),
            (&json!(shape), vec![piece]),
            "{name}"
        );
        assert!(overshoot(&model) < 0.01, "{model}");
        assert_eq!(model["shape"].as_object().unwrap().len(), if shape == "box" { 3 } else { 1 });
    }
    let door = scratch.inspect("door.obj --shape auto");
    assert_eq!((&door["shape"], types(&door).len()), (&json!({"type": "compound"}), 3));
    scratch.run("hit door.obj ray:2,1,5,0,0,-1 --shape auto", 1);
    scratch.run("hit door.obj ray:2,1,5,0,0,-1 --shape hull", 0);
    scratch.run("inspect door.obj --shape auto", 0).says("compound of 3");
}

#[test]
fn auto_falls_back_on_the_mesh_only_where_that_does_what_was_asked() {
    let scratch = with_props();
    let model = scratch.inspect("door.obj --shape auto --pieces 1");
    assert_eq!((&model["shape"], types(&model)), (&json!({"type": "mesh"}), vec!["mesh"]));
    assert_eq!((overshoot(&model), &model["warnings"]), (0.0, &json!([])));
    scratch.write("wired.obj", boxes(&DOORWAY) + "l 1 2\np 3\n");
    assert_eq!(types(&scratch.inspect("wired.obj --shape auto --pieces 1")), ["mesh"]);

    scratch.write("rope.obj", boxes(&DOORWAY) + "l 1 10\n");
    for (arguments, cause) in [
        ("door.obj --body dynamic", "the body is dynamic"),
        ("door.obj --body trigger", "a trigger needs an inside"),
        ("door.obj --padding 0.01", "a mesh cannot be padded"),
        ("rope.obj", "lines or points"),
    ] {
        let run = scratch.run(&format!("inspect -f json --shape auto --pieces 1 {arguments}"), 0);
        assert_ne!(types(&run.says(cause).says("[loose]").json()["models"][0]), ["mesh"]);
    }
    // Padding is no misfit.
    assert_eq!(scratch.inspect("crate.obj --shape auto --padding 2")["warnings"], json!([]));
}

#[test]
fn the_limit_of_auto_is_a_length_after_the_scale_also_in_a_copy() {
    // One hull overshoots the step by under 0.2, which is a small part of the radius.
    let scratch = Scratch::new();
    let profile =
        [[0.0, 0.2], [5.0, 0.2], [5.0, 0.0], [10.0, 0.0], [10.0, -1.0], [0.0, -1.0], [0.0, 0.2]];
    let strip = profile.map(|[x, y]: [f32; 2]| [x, y, 0.0, x, y, 1.0]);
    let mut gltf = Gltf::of(strip.as_flattened());
    gltf.primitive()["mode"] = json!(5);
    scratch.write("a.gltf", gltf.embedded());
    for (scale, is_mesh) in [(0.1, false), (100.0, true)] {
        let flags = format!("--emit json,gltf --shape auto --pieces 1 --scale {scale}");
        scratch.run(&format!("bake a.gltf -o out {flags}"), 0);
        let sidecar = &scratch.json("out/a.gltf.collider.json")["models"][0];
        let copy = &scratch.json("out/a.gltf")["nodes"][1]["extras"]["bsphere"];
        assert_eq!([sidecar, copy].map(|it| types(it) == ["mesh"]), [is_mesh; 2], "{scale}");
    }
}

#[test]
fn auto_holds_a_model_whose_faces_are_unknown_in_one_piece() {
    let scratch = with_props();
    let curve = "cstype bezier\ndeg 3\ncurv 0 1 1 3 12 10\nparm u 0 1\nend\n";
    scratch.write("arch.obj", boxes(&DOORWAY) + curve);
    scratch.run("hit arch.obj sphere:2,1,0.1,0.1 --shape auto", 0).says("it is one convex piece");
    scratch.run("inspect arch.obj --shape compound", 2);
    scratch.run("inspect arch.obj --shape mesh", 2);

    let corners = [0.0f32, 0.0, 0.0, 9.0, 0.0, 0.0, 0.0, 9.0, 0.0, 0.0, 0.0, 9.0];
    scratch.write("raw.bin", corners.map(f32::to_le_bytes).as_flattened());
    let model = scratch.inspect("raw.bin --stride 12 --shape auto");
    assert_eq!((types(&model), &model["warnings"]), (vec!["hull"], &json!([])));
    scratch.run("inspect raw.bin --stride 12 --shape mesh", 2).says("no triangles");
}

#[test]
fn within_is_the_tolerance_of_a_compound_and_exits_1_if_it_is_not_met() {
    let scratch = with_props();
    for shape in ["compound", "auto"] {
        let fit = |flags: &str| scratch.inspect(&format!("door.obj --shape {shape} {flags}"));
        let (loose, tight) = (fit("--within 1.5"), fit("--within 0.1 --padding 0.05"));
        assert_eq!((types(&loose).len(), types(&tight).len()), (1, 3), "{shape}");
        assert!(loose["cover"].is_null() && (0.05..=0.1).contains(&overshoot(&tight)), "{tight}");
        assert_eq!(fit("--within 1.5 --spheres 4")["cover"], fit("--spheres 4")["cover"]);
    }
    assert!(scratch.inspect("door.obj --shape hull --within 1.5")["cover"].is_object());
    assert_eq!(types(&scratch.inspect("door.obj --shape auto --pieces 1 --within 0.1")), ["mesh"]);

    for flags in
        ["--shape compound --pieces 1", "--shape auto --pieces 1 --body dynamic", "--spheres 2"]
    {
        let run =
            |command: &str, exit| scratch.run(&format!("{command} {flags} --within 0.1"), exit);
        run("inspect door.obj --quiet", 1).says("error: door.obj").says("which is over 0.1");
        run("bake door.obj", 1).says("1 baked");
        run("bake door.obj", 1).says("1 unchanged").says("which is over 0.1");
        assert!(!run("hit door.obj sphere:0,0,0,1", 0).says("[overshoot]").err.contains("error"));
    }
}

#[test]
fn options_that_cannot_be_met_or_do_nothing_are_named() {
    let scratch = with_props();
    for (flags, cause) in [
        ("--shape compound --pieces 0", "1 to 256"),
        ("--shape compound --pieces 257", "1 to 256"),
        ("--body dynamic --mass 0", "positive"),
        ("--body dynamic --mass -1", "positive"),
        ("--body dynamic --mass nan", "positive"),
        ("--body dynamic --mass 1e39", "positive"),
        ("--body dynamic --mass 1e38 --scale 100", "inertia overflows"),
        ("--shape mesh --body dynamic", "dynamic body cannot"),
        ("--shape mesh --padding 0.1", "cannot be padded"),
        ("--within 0.1 --padding 0.2", "padding of 0.2"),
        ("--pieces 4", "needs --shape compound"),
        ("--mass 4", "needs --body dynamic"),
    ] {
        scratch.run(&format!("bake door.obj {flags}"), 2).says(cause);
    }
    assert_eq!(scratch.files(".").len(), 2);
    scratch.run("inspect door.obj --shape box --pieces 4", 0).says("[unused-option]");
    scratch.write("bsphere.toml", "pieces = 2").run("inspect .", 0).says("[unused-option]");

    let config =
        "pieces = 2\nmass = 3\n[[rule]]\nglob = 'door*'\nshape = 'compound'\nbody = 'dynamic'";
    assert!(!scratch.write("bsphere.toml", config).run("bake .", 0).err.contains("warning"));
    let door = &scratch.json("door.obj.collider.json")["models"][0];
    assert_eq!((types(door).len(), &door["bodies"][0]["mass"]), (2, &json!(3.0)));
    assert_eq!(scratch.run("inspect crate.obj", 0).err, "");
    for flags in ["--pieces 3", "--pieces 3 --mass 2"] {
        scratch.run(&format!("bake . {flags}"), 0).says("1 baked, 1 unchanged");
    }
}

#[test]
fn a_dynamic_body_has_the_mass_centre_and_inertia_of_its_solid_in_every_output() {
    let (scratch, rotation) = (Scratch::new(), Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.2)));
    scratch.write("a.obj", turned(&boxes(&[CRATE]), rotation));
    let axes = DMat3::from_quat(rotation.as_dquat());
    let due = axes * DMat3::from_diagonal(DVec3::new(13.0, 10.0, 5.0)) * axes.transpose();
    let floats = |list: &Value| serde_json::from_value::<Vec<f64>>(list.clone()).unwrap();
    let outputs = "--emit json,collider --manifest a.csv --manifest a.h";
    for shape in ["auto", "hull"] {
        scratch.run(&format!("bake a.obj --shape {shape} --body dynamic --mass 12 {outputs}"), 0);
        let body = &scratch.json("a.obj.collider.json")["models"][0]["bodies"][0];
        let root = crate::collision_meshes::document(&scratch.read("a.obj.collider.glb"));
        let motion = |family: &str| &root["nodes"][0]["extensions"][family]["motion"];
        let in_record = ["center_of_mass", "inertia", "inertia_rotation"];
        let in_gltf = ["centerOfMass", "inertiaDiagonal", "inertiaOrientation"];
        for (holder, keys) in [
            (body, in_record),
            (motion("KHR_physics_rigid_bodies"), in_gltf),
            (motion("OMI_physics_body"), in_gltf),
        ] {
            let [center, moments, turn] = keys.map(|key| floats(&holder[key]));
            let turn = DMat3::from_quat(DQuat::from_slice(&turn));
            let tensor =
                turn * DMat3::from_diagonal(DVec3::from_slice(&moments)) * turn.transpose();
            assert_eq!(holder["mass"], 12.0);
            assert!(DVec3::from_slice(&center).abs_diff_eq(axes * DVec3::new(0.5, 1.0, 1.5), 1e-4));
            assert!(tensor.abs_diff_eq(due, 0.01), "{shape}: {tensor}");
        }
        let stored = in_record.map(|key| floats(&body[key])).concat();
        let ends_with_them = |line: &str| {
            let words = line.split([',', '{', '}', ' ', 'f']).filter_map(|it| it.parse().ok());
            words.collect::<Vec<f64>>().ends_with(&[&[12.0], &stored[..]].concat())
        };
        for list in ["a.csv", "a.h"] {
            assert!(
                String::from_utf8_lossy(&scratch.read(list)).lines().any(ends_with_them),
                "{list}"
            );
        }
    }
    assert!(scratch.inspect("a.obj --body static")["bodies"][0].get("mass").is_none());
}

#[test]
fn hit_tests_a_mesh_by_its_triangles() {
    let scratch = with_props();
    let hit =
        |rest: &str, exit| scratch.run(&format!("hit --shape mesh -f json {rest}"), exit).json();
    let near =
        |value: &Value, due: f64| assert!((value.as_f64().unwrap() - due).abs() < 1e-3, "{value}");
    // The ray meets the diagonal that two triangles share.
    let cast = hit("ray:10.5,2,5,0,0,-2 door.obj@10,0,0", 0);
    assert_near(&cast["time"], 2.4);
    assert_eq!(cast["normal"], json!([0.0, 0.0, 1.0]));
    hit("ray:2,1,5,0,0,-1 door.obj", 1);
    hit("ray:0.5,2,5,0,0,1 door.obj", 1);
    near(&hit("sphere:2,2.5,0.1,0.75 door.obj", 0)["depth"], 0.25);
    near(&hit("sphere:2,1,0.1,0.5 door.obj --move 0,3,0", 0)["time"], 0.5);
    near(&hit("box:1.5,0,-1,2.5,1,1 door.obj --move -2,0,0", 0)["time"], 0.25);
    hit("sphere:0.5,1,1.5,0.2 crate.obj", 1);
    hit("crate.obj@1.5,0,5 door.obj --move 0,0,-20", 1);
    near(&hit("crate.obj@2.5,0,5.2 door.obj --move 0,0,-20", 0)["time"], 0.25);
    hit("sphere:3,2,-1,0.1 crate.obj --axes z,y,-x", 0);

    scratch.run("bake door.obj --shape mesh", 0);
    scratch.run("hit door.obj.collider.json sphere:0,0,0,1", 2).says("name the model instead");
}

#[test]
fn a_record_with_a_hull_that_is_no_solid_is_refused_and_baked_again() {
    let scratch = with_props();
    scratch.run("bake crate.obj --shape hull", 0);
    let (name, sound) = ("crate.obj.collider.json", scratch.json("crate.obj.collider.json"));
    let hull = |points: Value| json!([{"type": "hull", "points": points}]);
    for (pieces, cause) in [
        (hull(json!([])), "enclose nothing"),
        (hull(json!([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])), "enclose nothing"),
        (hull(json!([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1e39]])), "invalid collider"),
        (json!([]), "no body with pieces"),
    ] {
        let mut record = sound.clone();
        record["models"][0]["bodies"][0]["pieces"] = pieces;
        scratch.write(name, record.to_string());
        scratch.run(&format!("hit {name} sphere:0,0,0,1"), 2).says(cause);
        scratch.run(&format!("merge {name} --manifest all.h"), 2).says(cause);
        assert!(!scratch.path("all.h").exists());
        scratch.run("bake crate.obj --shape hull", 0).says("1 baked");
        assert_eq!(scratch.json(name), sound);
    }
}

#[test]
fn a_preview_gives_each_piece_a_colour() {
    let scratch = Scratch::new();
    let apart: Vec<[f32; 6]> = (0..12)
        .map(|nth| [3.0 * nth as f32, 0.0, 0.0])
        .map(|[x, y, z]| [x, y, z, x + 1.0, 1.0, 1.0])
        .collect();
    scratch.write("a.obj", boxes(&apart)).run("preview a.obj --shape compound -o a.glb", 0);
    let root = crate::collision_meshes::document(&scratch.read("a.glb"));
    let nodes = root["nodes"].as_array().unwrap().iter();
    let colour = |node: &Value| {
        let mesh = &root["meshes"][node["mesh"].as_u64().unwrap() as usize];
        root["materials"][mesh["primitives"][0]["material"].as_u64().unwrap() as usize].to_string()
    };
    let pieces = nodes.filter(|node| node["name"].as_str().unwrap().starts_with("piece"));
    assert_eq!(pieces.map(colour).collect::<std::collections::HashSet<_>>().len(), 12);
}
