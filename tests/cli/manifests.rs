use bsphere::Record;

use crate::*;

#[test]
fn the_library_reads_a_record_back_and_refuses_a_newer_one() {
    let scratch = Scratch::with_models();
    scratch.run(
        "bake models --manifest out/all.json --manifest out/all.csv --parts --method exact,d3dx",
        0,
    );
    let record = Record::read(scratch.path("out/all.json")).unwrap();
    let ship = record.models.iter().find(|model| model.path == "../models/ship.obj").unwrap();
    let vertices = bsphere::load(project("models/ship.obj")).unwrap().vertices().unwrap();
    assert_eq!(Ok(ship.sphere.into()), bsphere::Method::Exact.fit(vertices.positions()));
    assert_eq!(
        serde_json::from_slice::<Value>(&serde_json::to_vec(&record).unwrap()).unwrap(),
        scratch.json("out/all.json")
    );
    let csv = String::from_utf8(scratch.read("out/all.csv")).unwrap();
    assert!(csv.contains("\n../models/ship.obj,part,2,sails,138,exact,"), "{csv}");

    for (text, cause) in [
        (r#"{"format": "bsphere", "version": 2, "models": {}}"#, "version 2, which is newer"),
        (r#"{"format": "bsphere", "version": 2, "models": []}"#, "version 2, which is newer"),
        (r#"{"asset": {}}"#, "not a collider record"),
        (
            r#"{"format": "bsphere", "version": 1, "models": [{}]}"#,
            "missing field `path` at line 1",
        ),
    ] {
        let error = Record::read(scratch.write("bad.json", text).path("bad.json")).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

/// `tests/data/version-1` is what this format version first wrote and read. It must never be edited.
#[test]
fn stored_files_of_version_1_still_open_whole() {
    let stored = project("tests/data/version-1/record.json");
    let read_back = serde_json::to_vec(&Record::read(&stored).unwrap()).unwrap();
    let json = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    assert_eq!(json(&read_back), json(&fs::read(stored).unwrap()));

    let scratch = Scratch::new();
    scratch.write("bsphere.toml", fs::read(project("tests/data/version-1/bsphere.toml")).unwrap());
    let model = scratch.write("props/a.obj", rod(100.0)).inspect("props");
    assert_eq!(
        model["options"],
        serde_json::json!({"scale": 0.01, "axes": "x,z,-y", "padding": 0.5})
    );
    assert_eq!(
        (&model["others"][0]["method"], &model["parts"][0]["index"]),
        (&"d3dx".into(), &0.into())
    );
}

#[test]
#[ignore = "needs a C and a C++ compiler"]
fn the_header_compiles_whatever_the_models_are_called() {
    let scratch = Scratch::new();
    scratch
        .write("m/ships/Scout 2.obj", rod(3.0))
        .write("m/a-b.obj", rod(1e-7))
        .write("m/a_b.obj", rod(1e20));
    scratch.write("m/rock.obj", boxes(&[[0.0, 0.0, 0.0, 1.0, 2.0, 3.0]]));
    let rules = "shape = 'capsule'\n[[rule]]\nglob = 'rock.obj'\nshape = 'hull'\nbody = 'dynamic'\nmass = 5";
    scratch.write("m/bsphere.toml", format!("{rules}\n[[rule]]\nglob = 'door.obj'\nper = 'part'"));
    scratch.write("m/door.obj", format!("o \";ü??/1\n{}", rod(1.0)));
    scratch.write("m/船\"*\n#error.obj", format!("o */ int x; /*\n{}", rod(1.0)));
    scratch.run("bake m --manifest colliders.h --spheres 2 --parts --method exact,ritter", 0);
    scratch.write(
        "main.c",
        "#include <stdio.h>\n#include \"colliders.h\"\n#include \"colliders.h\"\nint main(void) {
            printf(\"%.3f %.3f\", collider_m_ships_scout_2_obj.radius, collider_m_ships_scout_2_obj_part_0.center[0]);
            printf(\" %d %.0f\", collider_m_rock_obj_pieces[0].point_count, collider_m_rock_obj_bodies[0].mass);
            printf(\" %d\", (int)(sizeof collider_m_rock_obj_points / sizeof(bsphere_point)));
            printf(\" %s\", collider_m_door_obj_body_names[0]);
            return collider_m_rock_obj_pieces[0].type != BSPHERE_HULL;\n}\n",
    );
    for (compiler, language, standard) in
        [("cc", "-xc", "-std=c89"), ("c++", "-xc++", "-std=c++11")]
    {
        scratch.tool(
            compiler,
            &[
                language,
                standard,
                "-Wall",
                "-Wextra",
                "-pedantic",
                "-Werror",
                "main.c",
                "-o",
                "main",
            ],
        );
        assert_eq!(scratch.tool(scratch.path("main"), &[]).out, "3.000 0.000 8 5 8 \";ü??/1");
    }
}

#[test]
#[ignore = "needs `npm ci` in tests/consumers"]
fn real_output_follows_the_schema() {
    let scratch = Scratch::with_models();
    scratch.write("models/bad.obj", "v").write("models/far.obj", "v 9 9 9\n");
    scratch.run(
        "bake models --manifest all.json --parts --clips --spheres 3 --joints --shape auto --method exact,ritter,centroid,d3dx",
        2,
    );
    scratch.write("inspected.json", scratch.run("inspect models --format json", 2).out);
    scratch.write(
        "wrong.json",
        String::from_utf8(scratch.read("all.json")).unwrap().replace("radius", "r"),
    );
    let script = project("tests/consumers/schema.mjs");
    for (name, flags) in [("hull.json", "hull --body dynamic"), ("mesh.json", "mesh")] {
        scratch.run(&format!("bake models/gear.stl --output {name} --shape {flags}"), 0);
    }
    let files = [
        "all.json",
        "inspected.json",
        "models/ship.obj.collider.json",
        "hull.json",
        "mesh.json",
        "wrong.json",
    ];
    let run = scratch.tool("node", &[&[script.to_str().unwrap()], &files[..]].concat());
    assert_eq!(run.out, "valid\n".repeat(5) + "invalid\n", "{}", run.err);
}
