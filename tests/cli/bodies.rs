//! A body for each joint or part.

use bsphere::glam::{DVec3, Vec3};
use serde_json::json;

use crate::builder::Gltf;
use crate::solids::*;
use crate::*;

/// The triangles of the unit cube about the origin.
fn cube() -> Vec<f32> {
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    corners.flat_map(|bits: u8| [0, 1, 2].map(|axis| f32::from(bits >> axis & 1) - 0.5)).collect()
}

/// A scene of `nodes`, whose mesh 0 is that cube.
pub(crate) fn scene(nodes: Value) -> Gltf {
    let mut gltf = Gltf::of(&cube());
    let accessor = &mut gltf.json["accessors"][0];
    (accessor["min"], accessor["max"]) = (json!([-0.5, -0.5, -0.5]), json!([0.5, 0.5, 0.5]));
    let all = nodes.as_array().unwrap();
    let children: Vec<f64> =
        all.iter().flat_map(|it| it.get("children")).flat_map(numbers).collect();
    let roots = (0..all.len()).filter(|node| !children.contains(&(*node as f64)));
    gltf.json["scenes"][0]["nodes"] = roots.collect();
    gltf.json["nodes"] = nodes;
    gltf
}

/// Adds a clip that takes `node` from the first of these places to the second.
pub(crate) fn slide(gltf: &mut Gltf, node: usize, places: [f32; 6]) {
    let (times, places) = (gltf.accessor(&[0.0f32, 1.0], 1), gltf.accessor(&places, 3));
    let accessor = &mut gltf.json["accessors"][times];
    (accessor["min"], accessor["max"]) = (json!([0]), json!([1]));
    let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    let clip = json!({"samplers": [{"input": times, "output": places}], "channels": [channel]});
    gltf.push("animations", clip);
}

/// The sentry, with this transform on its armature.
fn sentry(armature: Value) -> Gltf {
    let file = fs::read(project("models/sentry.glb")).unwrap();
    let mut json = Glb::read(&file).root;
    let length = number(&json["buffers"][0]["byteLength"]) as usize;
    let node = json["nodes"].as_array_mut().unwrap().iter_mut().find(|it| it["name"] == "armature");
    node.unwrap().as_object_mut().unwrap().extend(armature.as_object().unwrap().clone());
    Gltf { json, bin: file[file.len() - length..].into() }
}

/// Three cubes under uneven, mirrored and zero scales, with rotations between that shear them.
fn skewed() -> Gltf {
    let turn = [0.5, 0.1, -0.7, 0.5];
    scene(json!([
        {"name": "base", "mesh": 0, "scale": [1, 3, -0.5], "translation": [700, 2, 3], "children": [1]},
        {"name": "arm", "mesh": 0, "rotation": turn, "translation": [2, 0, 0], "children": [2]},
        {"name": "sheet", "mesh": 0, "scale": [1, 0, 1], "translation": [0, 2, 0]},
    ]))
}

/// Of each body.
pub(crate) fn field(record: &Value, pointer: &str) -> Value {
    let bodies = record["bodies"].as_array().unwrap();
    bodies.iter().map(|body| body.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Checks points all over each triangle of `model`, after `convert`.
#[track_caller]
fn assert_held(model: &Path, solid: &[Convex], convert: impl Fn(DVec3) -> DVec3, what: &str) {
    let mut options = bsphere::LoadOptions::default();
    options.faces = true;
    let surface =
        bsphere::load_with(model, &options).unwrap().surface(bsphere::Scope::Whole).unwrap();
    let pieces: Vec<_> = solid.iter().map(inside).collect();
    assert!(!surface.triangles().is_empty());
    for triangle in surface.triangles() {
        let [a, b, c] =
            triangle.map(|at| convert(Vec3::from(surface.vertices()[at as usize]).into()));
        for (u, v) in (0..=6).flat_map(|u| (0..=6 - u).map(move |v| (f64::from(u), f64::from(v)))) {
            let point = a + (b - a) * (u / 6.0) + (c - a) * (v / 6.0);
            assert!(pieces.iter().any(|holds| holds(point)), "{what}: {point} is outside");
        }
    }
}

#[test]
fn a_character_gets_a_trigger_for_each_joint_that_matters() {
    let scratch = Scratch::with_models();
    scratch.run("bake models/sentry.glb -o out --emit json,gltf,collider --shape auto", 0);
    let record = &scratch.json("out/sentry.glb.collider.json")["models"][0];
    let names = field(record, "/name");
    let body = |name: &str| names.as_array().unwrap().iter().position(|it| it == name);
    assert_eq!((&record["per"], &record["warnings"]), (&json!("joint"), &json!([])));
    assert_eq!((field(record, "/kind"), body("finger.L")), (vec!["trigger"; 16].into(), None));
    for (name, parent, kind, place) in [
        ("head", "chest", "capsule", [0.0, 1.5, 0.0]),
        ("forearm.L", "upper_arm.L", "capsule", [0.46, 1.4, 0.0]),
        ("sword", "hand.R", "hull", [-0.77, 1.4, 0.0]),
    ] {
        let own = &record["bodies"][body(name).unwrap()];
        assert_eq!((&own["parent"], &own["translation"]), (&json!(body(parent)), &json!(place)));
        assert_eq!(own["pieces"][0]["type"], kind, "{name}");
        for file in ["out/sentry.glb", "out/sentry.glb.collider.glb"] {
            let glb = Glb::read(&scratch.read(file));
            let node = glb.nodes().iter().position(|it| it["name"] == format!("{name}_hitbox"));
            assert_eq!(glb.nodes()[glb.parents()[&node.unwrap()]]["name"], name);
        }
    }
}

#[test]
fn bodies_hold_every_triangle_under_any_scale_or_mirror() {
    let scratch = Scratch::with_models();
    let turn = [0.5, 0.1, -0.7, 0.5];
    let mut uneven = sentry(json!({"scale": [1, 2, 0.5]}));
    uneven.json["nodes"][1]["rotation"] = json!(turn);
    scratch
        .write("small.glb", sentry(json!({"scale": [0.01, 0.01, 0.01], "rotation": turn})).glb())
        .write(
            "mirrored.glb",
            sentry(json!({"scale": [1, -1, 1], "translation": [90, 0, 0]})).glb(),
        )
        .write("uneven.glb", uneven.glb())
        .write("skewed.glb", skewed().glb());
    for (model, flags) in [
        ("small.glb", "--shape auto"),
        ("mirrored.glb", "--per joint --shape hull"),
        ("mirrored.glb", "--per joint --spheres 2"),
        ("uneven.glb", "--per joint --shape box"),
        ("skewed.glb", "--per part --shape auto --body trigger"),
        ("skewed.glb", "--per part --shape capsule"),
        ("models/gate.fbx", "--per joint --shape box"),
        ("models/rocket.x", "--per part --shape hull"),
        ("models/ship.obj", "--per part --shape box --body dynamic"),
    ] {
        let (name, path) = (model.trim_start_matches("models/"), scratch.path(model));
        let emit = if model.ends_with("glb") { "json,collider,gltf" } else { "json,collider" };
        scratch
            .run(&format!("bake {model} -o out --emit {emit} --scale 3 --axes z,y,x {flags}"), 0);
        let convert = |point: DVec3| DVec3::new(point.z, point.y, point.x) * 3.0;
        let solid = from_record(&scratch.json(&format!("out/{name}.collider.json"))["models"][0]);
        assert!(solid.len() > 1, "{model} {flags}");
        assert_held(&path, &solid, convert, &format!("{model} {flags}"));
        let physics = |file: String| Glb::read(&scratch.read(&file)).physics(true);
        assert_same(&physics(format!("out/{name}.collider.glb")), &solid, 1e-3, model);
        if model.ends_with("glb") {
            assert_held(&path, &physics(format!("out/{name}")), |point| point, model);
        }
    }
}

#[test]
fn a_skinned_model_is_an_upright_trigger_unless_told_otherwise() {
    let scratch = Scratch::new();
    scratch.write("a.glb", sentry(json!({})).glb()).run("bake a.glb -o out --emit gltf", 0);
    let copy = Glb::read(&scratch.read("out/a.glb"));
    assert!(copy.nodes().last().unwrap()["extensions"]["OMI_physics_body"]["trigger"].is_object());
    for (flags, kind, up) in [("", "trigger", 1), (" --body static --axes x,-z,y", "static", 2)] {
        let record = scratch.inspect(&format!("a.glb --shape capsule{flags}"));
        let axis = vector(&record["shape"]["b"]) - vector(&record["shape"]["a"]);
        assert_eq!((field(&record, "/kind"), axis.normalize()), (json!([kind]), DVec3::AXES[up]));
        let convert = |at: DVec3| if up == 2 { DVec3::new(at.x, -at.z, at.y) } else { at };
        assert_held(&scratch.path("a.glb"), &from_record(&record), convert, flags);
    }
    for flags in ["--per model", "--body dynamic"] {
        assert_eq!(
            field(&scratch.inspect(&format!("a.glb --shape auto {flags}")), "/name"),
            json!([null])
        );
    }
    scratch.run("inspect a.glb --shape envelope --per joint", 2).says("of a whole model");
}

#[test]
fn auto_gives_a_body_to_each_node_that_a_clip_moves() {
    let mut gltf = scene(json!([
        {"name": "wall", "mesh": 0},
        {"name": "hinge", "translation": [3, 0, 0], "children": [2]},
        {"name": "leaf", "mesh": 0, "translation": [1, 0, 0]},
    ]));
    slide(&mut gltf, 0, [0.0; 6]);
    slide(&mut gltf, 1, [3.0, 0.0, 0.0, 3.0, 1.0, 0.0]);
    let scratch = Scratch::with_models();
    let record = scratch.write("a.glb", gltf.glb()).inspect("a.glb --shape auto");
    assert_eq!(field(&record, "/name"), json!([null, "hinge"]));
    assert_eq!((&record["warnings"], record.get("parts")), (&json!([]), None));
    assert!(vector(&record["bodies"][1]["pieces"][0]["center"]).distance(DVec3::X) < 1e-5);
    assert_eq!(
        field(&scratch.inspect("models/gate.fbx --shape auto"), "/name"),
        json!([null, "leaf"])
    );
    scratch.run("inspect a.glb --shape auto --per model", 0).says("[rest-pose]");
    scratch.run("bake a.glb -o out --emit gltf --per part --body dynamic", 0).says("[no-physics]");
}

#[test]
fn each_part_s_mesh_is_its_own_triangles() {
    let scratch = Scratch::new();
    let nodes = json!([{"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0, "translation": [5, 0, 0]}]);
    let flags = "--per part --shape mesh";
    scratch
        .write("a.glb", scene(nodes).glb())
        .run(&format!("bake a.glb -o out --emit gltf {flags}"), 0);
    let due = [(0.0, 2.0), (5.0, 1.0)]
        .map(|(x, side)| cuboid(DVec3::X * x, DVec3::splat(side), Default::default()));
    assert_same(&Glb::read(&scratch.read("out/a.glb")).physics(false), &due, 1e-6, flags);
    scratch.run(&format!("hit a.glb sphere:5.5,0,0,0.1 {flags}"), 0);
    scratch.run(&format!("hit a.glb sphere:0.5,0,0,0.1 {flags}"), 1);
}

#[test]
fn a_copy_of_a_copy_is_the_same_file() {
    let scratch = Scratch::new();
    // The record names its source, so each is baked from the same place.
    let bake = |flags: &str| {
        scratch.run(&format!("bake m/a.glb -o out --emit gltf --force {flags}"), 0);
        let copy = scratch.read("out/a.glb");
        scratch.write("m/a.glb", &copy);
        let mut root = Glb::read(&copy).root;
        let mut extras = root["nodes"].as_array_mut().unwrap().iter_mut();
        extras.find_map(|it| it.pointer_mut("/extras/bsphere/source_hash")).unwrap().take();
        (root, copy.len())
    };
    for (model, flags) in [
        (sentry(json!({})), "--shape auto"),
        (skewed(), "--per part --shape hull"),
        (skewed(), "--shape hull --body dynamic"),
    ] {
        scratch.write("m/a.glb", model.glb());
        let first = bake(flags);
        assert_eq!(bake(flags), first, "{flags}");
        let (plain, _) = bake("--shape sphere");
        assert_eq!(Glb::read(&scratch.read("m/a.glb")).physics(true).len(), 1);
        for (index, node) in model.json["nodes"].as_array().unwrap().iter().enumerate() {
            assert_eq!(&plain["nodes"][index], node);
        }
        assert_eq!(bake(flags), first, "{flags}");
    }
}

#[test]
fn a_rule_gives_named_bodies_another_shape_or_none() {
    let scratch = Scratch::new();
    let rules = "shape = 'auto'
        [[rule]]\nglob = '*.glb'\nbody-name = ['*.R', 'finger.l']\nshape = 'box'
        [[rule]]\nbody-name = 'hand.R'\nshape = 'none'
        [[rule]]\nbody-name = 'head'\nspheres = 2";
    scratch.write("m/a.glb", sentry(json!({})).glb()).write("m/bsphere.toml", rules);
    let record = scratch.inspect("m");
    let body =
        |name: &str| record["bodies"].as_array().unwrap().iter().find(|it| it["name"] == name);
    for (name, kind) in
        [("shin.R", "box"), ("finger.L", "box"), ("shin.L", "capsule"), ("head", "sphere")]
    {
        assert_eq!(body(name).unwrap()["pieces"][0]["type"], kind, "{name}");
    }
    let parent = number(&body("sword").unwrap()["parent"]) as usize;
    assert_eq!((body("hand.R"), &record["bodies"][parent]["name"]), (None, &json!("forearm.R")));

    assert!(!scratch.run("bake m -o out", 0).err.contains("warning"));
    scratch.write("m/bsphere.toml", rules.replace("'head'", "'tail'"));
    scratch.run("bake m -o out", 0).says("1 baked").says("body-name 'tail' matched nothing");
    for (text, fault) in [
        ("body-name = 'a'", "line 1: `body-name` belongs in a [[rule]]"),
        ("[[rule]]\nbody-name = 'a'\nscale = 2", "line 3: `body-name` goes with"),
        ("[[rule]]\nbody-name = 'a'", "line 2: `body-name` needs"),
        (
            "padding = 1\n[[rule]]\nbody-name = 'a'\nshape = 'mesh'",
            "body-name 'a': the shape `mesh`",
        ),
    ] {
        scratch.write("m/bsphere.toml", text).run("inspect m", 2).says(fault);
    }
}

#[test]
fn a_prop_s_named_part_can_be_left_without_a_collider() {
    let scratch = Scratch::new();
    let [trunk, crown] = [[0.0, 0.0, 0.0, 1.0, 4.0, 1.0], [-2.0, 4.0, -2.0, 3.0, 8.0, 3.0]];
    scratch.write("a.obj", format!("o trunk\n{}o leaves\n{}", boxes(&[trunk]), boxes(&[crown])));
    scratch.write("bsphere.toml", "[[rule]]\nbody-name = 'leaves'\nshape = 'none'");
    let due = [cuboid(DVec3::new(0.5, 2.0, 0.5), DVec3::new(1.0, 4.0, 1.0), Default::default())];
    assert_same(&from_record(&scratch.inspect("a.obj --shape auto")), &due, 1e-3, "the trunk");
}

#[test]
fn thousands_of_instances_share_one_fit_and_one_mesh_at_any_thread_count() {
    let node = |at: u32| {
        let (sin, cos) = f64::from(at).sin_cos();
        json!({"mesh": 0, "translation": [at % 70 * 2, 0, at / 70 * 2], "rotation": [0, sin, 0, cos]})
    };
    let scratch = Scratch::new();
    scratch.write("a.glb", scene((0..5000).map(node).collect()).glb());
    for jobs in [1, 3] {
        scratch.run(
            &format!("bake a.glb -o {jobs} --emit gltf --per part --shape hull --jobs {jobs}"),
            0,
        );
    }
    assert!(scratch.read("1/a.glb") == scratch.read("3/a.glb"));
    let copy = Glb::read(&scratch.read("1/a.glb"));
    assert!(copy.root["meshes"].as_array().unwrap().len() <= 3);
    assert_eq!(copy.physics(false).len(), 5000);
}

#[test]
fn gpu_instances_each_get_a_body() {
    let mut gltf = scene(json!([{"name": "post", "mesh": 0}]));
    let places = gltf.accessor(&[0.0f32, 0.0, 0.0, 4.0, 0.0, 0.0], 3);
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    let record = Scratch::new().write("a.glb", gltf.glb()).inspect("a.glb --per part --shape box");
    let due = [0.0, 4.0].map(|x| cuboid(DVec3::X * x, DVec3::ONE, Default::default()));
    assert_same(&from_record(&record), &due, 1e-4, "posts");
}

#[test]
fn a_chain_of_a_thousand_small_joints_becomes_a_few_bodies() {
    const JOINTS: usize = 1000;
    let cubes = (0..JOINTS).flat_map(|at| {
        cube()
            .into_iter()
            .enumerate()
            .map(move |(index, it)| it + if index % 3 == 1 { at as f32 } else { 0.0 })
    });
    let mut gltf = Gltf::of(&cubes.collect::<Vec<f32>>());
    let joints: Vec<u16> =
        (0..JOINTS as u16).flat_map(|at| [[at, 0, 0, 0]; 36]).flatten().collect();
    let weights = [1.0f32, 0.0, 0.0, 0.0].repeat(36 * JOINTS);
    let (joints, weights) = (gltf.accessor(&joints, 4), gltf.accessor(&weights, 4));
    gltf.primitive()["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    gltf.json["nodes"][0]["skin"] = json!(0);
    for at in 1..=JOINTS {
        let children = Vec::from_iter((at < JOINTS).then_some(at + 1));
        gltf.push("nodes", json!({"name": format!("j{at}"), "children": children}));
    }
    gltf.push("skins", json!({"joints": Vec::from_iter(1..=JOINTS)}));
    let scratch = Scratch::new();
    let record = scratch.write("a.glb", gltf.glb()).inspect("a.glb --shape auto");
    assert!((9..=11).contains(&from_record(&record).len()), "{}", field(&record, "/name"));
    assert_held(&scratch.path("a.glb"), &from_record(&record), |point| point, "the chain");
    // A joint that a rule names is never merged.
    scratch.write("bsphere.toml", "[[rule]]\nbody-name = 'j*'\nshape = 'box'");
    let parents = field(&scratch.inspect("a.glb --shape auto"), "/parent");
    assert_eq!(parents, json!(Vec::from_iter((0..JOINTS).map(|at| at.checked_sub(1)))));
}
