//! The collision that an artist made, and the meshes that are neither model nor collider.

use bsphere::glam::{DQuat, DVec3};
use serde_json::json;

use crate::bodies::{field, scene, slide};
use crate::solids::*;
use crate::*;

fn unit_cube(x: f64) -> Convex {
    cuboid(DVec3::X * x, DVec3::ONE, DQuat::IDENTITY)
}

#[test]
fn unreal_s_prefixes_become_their_pieces_as_made() {
    let turn = [0.5, 0.1, -0.7, 0.5];
    let gltf = scene(json!([
        {"name": "Crate_LOD0", "mesh": 0, "scale": [4, 4, 4]},
        {"name": "UBX_Crate_00", "mesh": 0, "scale": [1, 2, 3], "rotation": turn},
        {"name": "usp_crate_01", "mesh": 0, "translation": [0, 1, 0]},
        {"name": "UCX_Crate_02.001", "mesh": 0, "translation": [1, 0, 0], "extras": {"mine": 1}},
        {"name": "Barrel", "mesh": 0, "translation": [9, 0, 0]},
    ]));
    let scratch = Scratch::new();
    scratch.write("a.glb", gltf.glb()).run("bake a.glb -o 1 --emit gltf --shape auto", 0);
    let record = scratch.inspect("a.glb --shape auto");
    assert_eq!(
        field(&record, "/artist"),
        json!([["UBX_Crate_00", "usp_crate_01", "UCX_Crate_02.001"]])
    );
    let due = [
        cuboid(DVec3::ZERO, DVec3::new(1.0, 2.0, 3.0), DQuat::from_array(turn)),
        (vec![DVec3::Y], 0.75f64.sqrt()),
        unit_cube(1.0),
        unit_cube(9.0),
    ];
    assert_same(&from_record(&record), &due, 1e-4, "the record");
    assert_eq!(from_record(&record)[2].0.len(), 8);
    assert_same(
        &from_record(&scratch.inspect("a.glb --shape auto --padding 1"))[..3],
        &due[..3],
        1e-4,
        "padded",
    );

    let copy = Glb::read(&scratch.read("1/a.glb"));
    assert_same(&copy.physics(true), &due, 1e-4, "the copy");
    let drawn = copy.nodes().iter().filter(|it| it.get("mesh").is_some());
    assert_eq!(Vec::from_iter(drawn.map(|it| &it["name"])), ["Crate_LOD0", "Barrel"]);
    assert_eq!(scratch.inspect("1/a.glb --shape auto")["bodies"], record["bodies"]);
    scratch.run("bake 1/a.glb -o 2 --emit gltf --shape auto", 0);
    assert!(scratch.read("2/a.glb").len() <= scratch.read("1/a.glb").len() + 4);

    // Another shape is fitted to what is drawn, and gives the artist's nodes back.
    scratch.run("bake 2/a.glb -o 3 --emit gltf --shape box", 0);
    assert_eq!(
        Glb::read(&scratch.read("3/a.glb")).nodes()[..5],
        gltf.json["nodes"].as_array().unwrap()[..]
    );
}

#[test]
fn a_capsule_is_recovered_and_a_dented_hull_is_reported() {
    let mut text = format!("o wall\n{}o UCP_wall\n", boxes(&[[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]]));
    for direction in directions().take(400) {
        let DVec3 { x, y, z } = direction * 0.5 + DVec3::X * direction.x.signum();
        text += &format!("v {x} {y} {z}\np -1\n");
    }
    let corner = [[0.0, 0.0, 0.0, 2.0, 1.0, 1.0], [0.0, 1.0, 0.0, 1.0, 2.0, 1.0]];
    text += &format!("o UCX_wall\n{}", boxes(&corner));
    let record = Scratch::new().write("a.obj", text).inspect("a.obj --shape auto");
    let solid = from_record(&record);
    assert_same(&solid[..1], &[(vec![DVec3::X, DVec3::NEG_X], 0.5)], 0.02, "the capsule");
    assert!(solid.len() == 2 && inside(&solid[1])(DVec3::new(1.4, 1.4, 0.5)));
    assert_eq!(record["warnings"][0]["code"], "not-convex");
}

#[test]
fn an_artist_s_mesh_follows_the_part_that_it_names() {
    let mut gltf = scene(json!([
        {"name": "wall", "mesh": 0},
        {"name": "door", "mesh": 0, "translation": [3, 0, 0]},
        {"name": "UBX_door", "mesh": 0, "translation": [3.25, 0, 0]},
    ]));
    slide(&mut gltf, 1, [3.0, 0.0, 0.0, 3.0, 1.0, 0.0]);
    let scratch = Scratch::new();
    for flags in ["", " --per part", " --per joint"] {
        let record =
            scratch.write("a.glb", gltf.glb()).inspect(&format!("a.glb --shape auto{flags}"));
        assert_eq!(field(&record, "/artist"), json!([null, ["UBX_door"]]));
        assert_eq!(record["bodies"][1]["name"], "door");
        assert_same(&from_record(&record), &[0.0, 3.25].map(unit_cube), 1e-4, flags);
    }
}

#[test]
fn godot_s_suffixes_are_the_collider_and_a_copy_gets_no_second_body() {
    let scratch = Scratch::new();
    for (name, is_drawn, kind) in [
        ("a-col", true, "mesh"),
        ("a_ColOnly.001", false, "mesh"),
        ("a$convcol b", true, "hull"),
        ("a-convcolonly", false, "hull"),
        ("a-rigid", true, "hull"),
    ] {
        let nodes = json!([{"name": "wall", "mesh": 0}, {"name": name, "mesh": 0, "translation": [2, 0, 0]}]);
        scratch.write("a.glb", scene(nodes.clone()).glb());
        scratch
            .run("bake a.glb -o out --emit json,gltf,collider --shape auto", 0)
            .says("[no-physics]");
        let record = &scratch.json("out/a.glb.collider.json")["models"][0];
        assert_eq!(record["aabb"]["max"][0], if is_drawn { 2.5 } else { 0.5 }, "{name}");
        assert_eq!(
            (field(record, "/pieces/0/type"), field(record, "/artist")),
            (json!([kind]), json!([[name]]))
        );
        let [copy, lone] =
            ["out/a.glb", "out/a.glb.collider.glb"].map(|it| Glb::read(&scratch.read(it)));
        assert_same(&lone.physics(false), &[unit_cube(2.0)], 1e-6, name);
        assert!(
            copy.physics(false).is_empty() && copy.nodes()[..2] == nodes.as_array().unwrap()[..]
        );
        scratch.run("hit a.glb sphere:2.5,0,0,0.1 --shape auto", 0);
        scratch.run("hit a.glb sphere:0.5,0,0,0.1 --shape auto", 1);
        assert_eq!(
            field(&scratch.inspect("a.glb --shape auto --body dynamic"), "/pieces/0/type"),
            json!(["hull"])
        );
    }
    scratch
        .write("a.glb", scene(json!([{"name": "protocol", "mesh": 0}, {"name": "a-col"}])).glb());
    assert!(!scratch.run("bake a.glb -o plain --emit gltf", 0).err.contains("warning"));
}

#[test]
fn helpers_and_lower_levels_of_detail_count_only_when_they_are_alone() {
    let scratch = Scratch::new();
    let reach = |nodes: Value| {
        scratch.write("a.glb", scene(nodes).glb()).inspect("a.glb")["aabb"]["max"][0].take()
    };
    let far = |name: &str| json!({"name": name, "mesh": 0, "translation": [2, 0, 0]});
    for name in ["a-noimp", "a_OccOnly", "a-navmesh.002", "a_LOD1", "a_lod12.001"] {
        assert_eq!([reach(json!([{"mesh": 0}, far(name)])), reach(json!([far(name)]))], [0.5, 2.5]);
    }
    for name in ["a_LOD0", "a_LOD", "a_LOD1b", "navmesh", "a_lodge1"] {
        assert_eq!(reach(json!([{"mesh": 0}, far(name)])), 2.5, "{name}");
    }
    assert_eq!(reach(json!([{"mesh": 0}, {"name": "a-noimp", "children": [2]}, far("b")])), 0.5);
}
