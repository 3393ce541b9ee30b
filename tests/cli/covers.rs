//! `--spheres`, `--within` and `--joints`, in every output.

use bsphere::{LoadOptions, Record, Scope};

use crate::subdivide::uncovered;
use crate::*;

/// Two triangles, twenty apart.
const PAIR: &str = "o left\nv -11 0 0\nv -9 0 0\nv -10 1 0\nf 1 2 3\no right\nv 9 0 0\nv 11 0 0\nv 10 1 0\nf 4 5 6\n";

#[test]
fn stored_covers_hold_every_model_and_every_part() {
    let scratch = Scratch::with_models();
    fs::remove_file(scratch.path("models/bsphere.toml")).unwrap();
    scratch.run("bake models --spheres 6 --parts --manifest all.json", 0).says("overshoot");
    let mut options = LoadOptions::default();
    (options.faces, options.parts) = (true, true);
    for stored in Record::read(scratch.path("all.json")).unwrap().models {
        let model = bsphere::load_with(scratch.path(&stored.path), &options).unwrap();
        let parts =
            stored.parts.unwrap().into_iter().map(|part| (Scope::Part(part.index), part.cover));
        for (scope, cover) in parts.chain([(Scope::Whole, stored.cover)]) {
            assert_eq!(
                uncovered(&model.surface(scope).unwrap(), &cover.unwrap().spheres),
                None,
                "{}",
                stored.path
            );
        }
    }
    scratch.run("bake models --spheres 6 --parts --check", 0);
    scratch.run("bake models/vase.ply --spheres 16 --parts --check", 1);
}

#[test]
fn a_cover_takes_the_conversion_and_one_sphere_is_the_exact_one() {
    let scratch = Scratch::with_models();
    let model = scratch
        .write("a.obj", PAIR)
        .inspect("a.obj --spheres 2 --scale 3 --axes y,x,z --padding 0.5");
    let sphere = &model["cover"]["spheres"][0];
    let near = |value: &Value, expected: f64| {
        (value.as_f64().unwrap().abs() / expected - 1.0).abs() < 0.02
    };
    assert!(near(&sphere["center"][1], 30.0) && near(&sphere["radius"], 3.5), "{model}");
    for file in ["a.obj", "models/rocket.x"] {
        let model = scratch.inspect(&format!("{file} --spheres 1 --padding 0.5"));
        let (one, exact) = (&model["cover"]["spheres"][0], &model["sphere"]);
        assert_eq!((&one["center"], &one["radius"]), (&exact["center"], &exact["radius"]));
    }
    for count in ["0", "1025", "many"] {
        scratch.run(&format!("inspect a.obj --spheres {count}"), 2).says("--spheres");
    }
}

#[test]
fn within_finds_the_count_or_exits_1() {
    let scratch = Scratch::new();
    let model = scratch.write("a.obj", PAIR).write("bsphere.toml", "within = 1.5").inspect("a.obj");
    assert_eq!(model["cover"]["spheres"].as_array().unwrap().len(), 2);
    scratch.run("inspect a.obj --spheres 3 --within 0.1", 1).says("3 spheres are too few");
}

#[test]
fn tables_lists_and_previews_show_covers_and_joints() {
    let scratch = Scratch::new();
    scratch
        .write("a.obj", PAIR)
        .run("bake a.obj --spheres 2 --parts --joints --manifest a.csv --manifest a.h", 0)
        .says("joint 0");
    let text = |name: &str| String::from_utf8_lossy(&scratch.read(name)).into_owned();
    assert_eq!(
        [",cover,", ",part-cover,1,right,", ",joint,0,", ",core,0,"]
            .map(|kind| text("a.csv").matches(kind).count()),
        [2, 2, 1, 1]
    );
    assert!(
        text("a.h").contains("collider_a_obj_cover[2] = {\n")
            && text("a.h").contains("collider_a_obj_part_1_right_cover[2]")
    );
    let header = text("a.h");
    fs::remove_file(scratch.path("a.obj.collider.json")).unwrap();
    scratch.write("a.obj", "v").run("bake a.obj --manifest a.h", 2);
    assert_eq!(text("a.h"), header, "a model that fails keeps its arrays whole");

    scratch.write("a.obj", PAIR);
    for (output, shown) in [("a.html", "cover of 2"), ("a.glb", "\"piece 1\"")] {
        scratch.run(&format!("preview a.obj --spheres 2 -o {output}"), 0);
        assert!(text(output).contains(shown));
    }
    let green = |flags: &str| {
        scratch.run(&format!("preview a.obj -o a.png{flags}"), 0);
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(scratch.read("a.png"))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels.chunks(3).filter(|rgb| rgb[1] > rgb[2] && rgb[1].saturating_sub(rgb[0]) > 20).count()
    };
    assert!(green(" --spheres 2") > green("") + 2000);
}

#[test]
fn hit_takes_the_cover_unless_another_shape_is_chosen() {
    let scratch = Scratch::new();
    scratch.write("a.obj", PAIR).run("bake a.obj --spheres 2", 0);
    for (other, with_cover) in [
        ("sphere:0,0,0,1", 1),
        ("box:-1,-1,-1,1,1,1", 1),
        ("ray:0,9,0,0,-1,0", 1),
        ("ray:10,9,0,0,-1,0", 0),
        ("a.obj.collider.json@10,0,0", 1),
        ("a.obj.collider.json@10,0,0 --move 9,0,0", 0),
    ] {
        scratch.run(&format!("hit a.obj {other} --spheres 2"), with_cover);
        scratch.run(&format!("hit a.obj.collider.json {other}"), with_cover);
        scratch.run(&format!("hit a.obj {other} --spheres 2 --clips"), with_cover);
        scratch.run(&format!("hit a.obj {other} --spheres 2 --shape envelope"), 0);
    }
}
