use serde_json::json;

use crate::*;

#[test]
fn every_pair_has_its_answer() {
    let scratch = Scratch::new();
    for (shapes, point, normal, key, amount) in [
        (
            "circle:170,130,25 rect:100,100,50,60",
            json!([150.0, 130.0]),
            json!([1.0, 0.0]),
            "depth",
            5.0,
        ),
        (
            "rect:100,100,50,60 circle:170,130,25",
            json!([150.0, 130.0]),
            json!([-1.0, 0.0]),
            "depth",
            5.0,
        ),
        (
            "circle:5,-9,1 rect:0,0,9,9 --move 0,16",
            json!([5.0, 0.0]),
            json!([0.0, -1.0]),
            "time",
            0.5,
        ),
        ("rect:3,0,4,4 rect:0,0,4,4", json!([3.5, 2.0]), json!([1.0, 0.0]), "depth", 1.0),
        (
            "rect:8,0,4,4 rect:0,0,4,4 --move -8,0",
            json!([4.0, 2.0]),
            json!([1.0, 0.0]),
            "time",
            0.5,
        ),
        (
            "sphere:0,3,0,2 sphere:0,0,0,2",
            json!([0.0, 1.5, 0.0]),
            json!([0.0, 1.0, 0.0]),
            "depth",
            1.0,
        ),
        (
            "box:0,0,2,2,2,4 box:0,0,0,2,2,2",
            json!([1.0, 1.0, 2.0]),
            json!([0.0, 0.0, 1.0]),
            "depth",
            0.0,
        ),
        (
            "ray:-5,0,0,2,0,0 sphere:0,0,0,1",
            json!([-1.0, 0.0, 0.0]),
            json!([-1.0, 0.0, 0.0]),
            "time",
            2.0,
        ),
        (
            "box:0,0,0,2,2,2 ray:1,9,1,0,-1,0",
            json!([1.0, 2.0, 1.0]),
            json!([0.0, 1.0, 0.0]),
            "time",
            7.0,
        ),
        (
            "box:5,0,0,7,2,2 sphere:0,1,1,1 --move -16,0,0",
            json!([1.0, 1.0, 1.0]),
            json!([1.0, 0.0, 0.0]),
            "time",
            0.25,
        ),
    ] {
        let answer = scratch.run(&format!("hit {shapes} --format json"), 0).json();
        assert_eq!(
            answer,
            json!({"hit": true, "point": point, "normal": normal, key: amount}),
            "{shapes}"
        );
    }
    assert_eq!(
        scratch.run("hit sphere:0,0,0,1 sphere:2,0,0,1 -f json", 1).json(),
        json!({"hit": false})
    );
    assert_eq!(
        scratch.run("hit circle:0,0,2 circle:3,0,2", 0).out,
        "hit\npoint   1.5, 0\nnormal  -1, 0\ndepth   1\n"
    );
}

#[test]
fn a_placed_model_keeps_its_own_centre() {
    let scratch = Scratch::new();
    scratch.write("a@2x.obj", "v 1 0 0\nv 3 0 0\n").run("bake a@2x.obj", 0);
    for model in ["a@2x.obj", "a@2x.obj.collider.json"] {
        scratch.run(&format!("hit {model} sphere:2,0,0,0.1"), 0);
        scratch.run(&format!("hit {model}@10,0,0 sphere:12.9,0,0,0.1"), 0);
        scratch.run(&format!("hit {model}@10,0,0 sphere:10,0,0,0.1"), 1);
    }
}

#[test]
fn a_bad_shape_is_no_miss() {
    let scratch = Scratch::new();
    for (shapes, cause) in [
        ("sphere:0,0,0", "expected sphere:X,Y,Z,R"),
        ("sphere:0,0,0,-1", "negative"),
        ("sphere:nan,0,0,1", "not a finite number"),
        ("box:1,1,1,0,0,0", "lowest corner first"),
        ("cube:0,0,0,1", "'cube' is none of"),
        ("circle:0,0,1", "only be tested against each other"),
        ("ray:0,0,0,1,0,0 --move 1,0,0", "does not go with a ray"),
        ("ray:-1e10,0,0,1e-30,0,0", "overflows f32"),
        ("lost.obj@1,2", "expected @X,Y,Z"),
        ("lost.obj", "lost.obj"),
    ] {
        scratch.run(&format!("hit sphere:0,0,0,1 {shapes}"), 2).says(cause);
    }
}
