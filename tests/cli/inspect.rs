use serde_json::json;

use crate::*;

#[test]
fn the_table_is_aligned_and_compares_with_the_minimum() {
    let scratch = Scratch::new();
    scratch
        .write("m/small.obj", rod(1.0))
        .write("m/船.OBJ", rod(6.0))
        .write("m/notes.txt", "hello");
    assert_eq!(
        scratch.run("inspect m --sort radius", 0).out,
        "\
model        vertices  centre x      y      z    exact   ritter   over  centroid   over     d3dx   over
m/船.OBJ            3     0.000  0.000  0.000  6.00000  6.00000  +0.0%   6.08276  +1.4%  6.08276  +1.4%
m/small.obj         3     0.000  0.000  0.000  1.00000  1.00000  +0.0%   1.01379  +1.4%  1.01379  +1.4%
"
    );
}

#[test]
fn a_long_table_has_one_header_and_one_set_of_columns() {
    let scratch = Scratch::new();
    for index in 0..600 {
        scratch.write(format!("m/{index:03}.obj"), rod(if index == 300 { 5e6 } else { 1.0 }));
    }
    let table = scratch.write("m/the-last-of-them.obj", rod(1.0)).run("inspect m", 0).out;
    let lines: Vec<&str> = table.lines().collect();
    assert_eq!((lines.len(), table.matches("vertices").count()), (602, 1));
    assert!(lines.iter().all(|line| line.len() == lines[0].len()), "{table}");
    assert!(lines[1..].is_sorted());
}

#[test]
fn json_has_the_bits_that_the_library_computes() {
    let model = Scratch::with_models().inspect("models/ship.obj --method d3dx,exact --parts");
    let vertices = bsphere::load(project("models/ship.obj")).unwrap().vertices().unwrap();
    for (fit, method) in
        [(&model["sphere"], bsphere::Method::D3dx), (&model["others"][0], bsphere::Method::Exact)]
    {
        let sphere = method.fit(vertices.positions()).unwrap();
        let floats = [&fit["center"][0], &fit["center"][1], &fit["center"][2], &fit["radius"]];
        assert_eq!(
            floats.map(|n| n.as_f64().unwrap() as f32),
            sphere.center.extend(sphere.radius).to_array()
        );
        assert_eq!(fit["method"], method.name());
    }
    assert_eq!(model["parts"][2]["name"], "sails");
    assert_eq!(model["options"], json!({"scale": 1.0, "axes": "x,y,z", "padding": 0.0}));
}

#[test]
fn csv_has_a_row_for_each_sphere() {
    let scratch = Scratch::new();
    scratch.write("a,b.obj", "o top\nv 1 2 3\n");
    assert_eq!(
        scratch.run("inspect a,b.obj --format csv --method exact,d3dx --parts", 0).out,
        "path,kind,index,name,vertices,method,center_x,center_y,center_z,radius,min_x,min_y,min_z,max_x,max_y,max_z,\
type,parent,overshoot,size_x,size_y,size_z,rotation_x,rotation_y,rotation_z,rotation_w,a_x,a_y,a_z,b_x,b_y,b_z,\
piece,mass,mass_center_x,mass_center_y,mass_center_z,inertia_x,inertia_y,inertia_z,\
inertia_rotation_x,inertia_rotation_y,inertia_rotation_z,inertia_rotation_w,artist
\"a,b.obj\",model,,,1,exact,1,2,3,0,1,2,3,1,2,3,,,,,,,,,,,,,,,,,,,,,,,,,,,,,
\"a,b.obj\",model,,,1,d3dx,1,2,3,0,1,2,3,1,2,3,,,,,,,,,,,,,,,,,,,,,,,,,,,,,
\"a,b.obj\",part,0,top,1,exact,1,2,3,0,1,2,3,1,2,3,,,,,,,,,,,,,,,,,,,,,,,,,,,,,
"
    );
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", "v nan 0 0\n").write("m/b.obj", rod(1.0));
    let run = scratch.run("inspect m lost.x --format json", 2);
    let record = run.says("error: m/a.obj: line 1: x is NaN").json();
    assert_eq!(record["models"][0]["path"], "m/b.obj");
    assert_eq!(record["errors"][0]["path"], "lost.x");
    assert_eq!(record["errors"][1], json!({"path": "m/a.obj", "message": "line 1: x is NaN"}));
}

#[test]
fn raw_buffers_take_a_stride_or_an_fvf() {
    let scratch = Scratch::with_models();
    let by_stride = scratch.inspect("models/gem.vb --stride 32");
    assert_eq!(by_stride["aabb"]["max"], json!([0.12, 0.22, 0.12]));
    assert_eq!(scratch.inspect("models/gem.vb --fvf 0x112"), by_stride);
    assert_eq!(scratch.inspect("models/gem.vb --fvf XYZ|NORMAL|TEX1"), by_stride);
    let normals = scratch.inspect("models/gem.vb --stride 32 --offset 12 --count 100");
    assert_eq!(normals["vertices"], 100);
    assert!(normals["sphere"]["radius"].as_f64().unwrap() > 0.9);
}

#[test]
fn axes_and_scale_come_before_the_fit_and_padding_after() {
    let scratch = Scratch::new();
    scratch.write("a.obj", "v 1 2 3\nv 1 2 7\n");
    let model = scratch.inspect("a.obj --axes -x,z,-y --scale 10 --padding 0.5");
    assert_eq!(model["sphere"]["center"], json!([-10.0, 50.0, -20.0]));
    assert_eq!(model["aabb"], json!({"min": [-10.0, 30.0, -20.0], "max": [-10.0, 70.0, -20.0]}));
    assert_near(&model["sphere"]["radius"], 20.5);
    assert_eq!(model["options"], json!({"scale": 10.0, "axes": "-x,z,-y", "padding": 0.5}));
}

#[test]
fn bad_usage_exits_2_and_says_why() {
    let scratch = Scratch::with_models();
    for (flags, cause) in [
        ("--method welzl", "choose from exact"),
        ("--scale 0", "positive"),
        ("--scale nan", "positive"),
        ("--padding -1", "0 or more"),
        ("--axes x,x,z", "each of x, y and z once"),
        ("--fvf NORMAL", "no position"),
        ("--fvf 2 --stride 12", "cannot be used with"),
        ("--offset 4", "needs a stride"),
        ("--jobs 0", "--jobs"),
    ] {
        scratch.run(&format!("inspect models/ship.obj {flags}"), 2).says(cause);
    }
}

#[test]
fn the_number_of_jobs_changes_no_byte() {
    let scratch = Scratch::with_models();
    let run = |jobs| {
        scratch.run(&format!("inspect models --parts --clips --format json --jobs {jobs}"), 0).out
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn clips_reach_every_output_and_their_absence_gets_a_note() {
    let scratch = Scratch::with_models();
    let at_rest = scratch.inspect("models/windmill.gltf");
    assert_eq!(
        (&at_rest["warnings"][0]["code"], &at_rest["clips"]),
        (&json!("rest-pose"), &json!(null))
    );
    let model = scratch.inspect("models/windmill.gltf --clips --method ritter");
    assert_eq!(
        (&model["clips"][0]["name"], &model["envelope"]["method"]),
        (&json!("Turn"), &json!("exact"))
    );
    assert_eq!(model["warnings"], json!([]));
    let moved = scratch.inspect("models/windmill.gltf --clips --scale 2 --axes y,x,z --padding 1");
    assert_near(
        &moved["envelope"]["radius"],
        2.0 * model["envelope"]["radius"].as_f64().unwrap() + 1.0,
    );
    assert_near(
        &moved["envelope"]["center"][0],
        2.0 * model["envelope"]["center"][1].as_f64().unwrap(),
    );
    let still = scratch.inspect("models/ship.obj --clips");
    assert_eq!((&still["clips"], &still["envelope"]), (&json!([]), &still["sphere"]));

    let line = "bake models -o out --clips --emit json,gltf --manifest all.h --manifest all.csv";
    scratch.run(line, 0).says("  clip 0 Turn").says("  envelope");
    scratch.run("preview models --clips --output all.html", 0);
    for (file, text) in [
        ("out/windmill.gltf.collider.json", "\"envelope\""),
        ("out/windmill.gltf", "\"envelope\""),
        ("all.h", "collider_models_windmill_gltf_clip_0_turn ="),
        ("all.csv", "models/windmill.gltf,clip,0,Turn,,exact,"),
        ("all.html", "clip 0 Turn"),
    ] {
        assert!(String::from_utf8(scratch.read(file)).unwrap().contains(text), "{file}");
    }
}

#[test]
#[ignore = "needs assimp"]
fn x_clips_agree_with_assimp() {
    let scratch = Scratch::new();
    scratch.write("arm.x", fs::read(project("tests/data/arm.x")).unwrap());
    scratch.tool("assimp", &["export", "arm.x", "arm.glb", "-fglb2"]);
    // assimp mirrors z.
    let (ours, theirs) =
        (scratch.inspect("arm.x --clips"), scratch.inspect("arm.glb --clips --axes x,y,-z"));
    assert_eq!(ours["clips"].as_array().unwrap().len(), 2);
    for clip in 0..2 {
        let [ours, theirs] = [&ours, &theirs].map(|model| {
            bsphere::Sphere::from(
                serde_json::from_value::<bsphere::Fit>(model["clips"][clip]["sphere"].clone())
                    .unwrap(),
            )
        });
        assert!((ours.radius / theirs.radius - 1.0).abs() < 0.005, "{ours:?} {theirs:?}");
        assert!(ours.center.distance(theirs.center) < 0.03 * ours.radius, "{ours:?} {theirs:?}");
    }
}
