//! `--emit gltf`.

use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

fn rich() -> Gltf {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.primitive()["mode"] = json!(5);
    gltf.json["images"] = json!([{"uri": "tex/a%20b.png"}, {"uri": "data:image/png;base64,AA=="}]);
    gltf.json["extras"] = json!({"uri": "mine", "big": 12345678901234567890u64, "fine": 0.1});
    gltf.json["extensionsUsed"] = json!(["KHR_implicit_shapes"]);
    gltf.json["extensions"] = json!({"KHR_implicit_shapes": {"shapes": [{"type": "box"}]}});
    gltf
}

#[test]
fn the_copy_gains_a_collider_in_its_own_space_and_loses_nothing() {
    let (scratch, gltf) = (Scratch::new(), rich());
    scratch.write("my models/a.gltf", gltf.with_uri("a.bin")).write("my models/a.bin", &gltf.bin);
    scratch.run("bake my~models -o out --emit json,gltf --scale 10 --axes y,z,x --padding 5", 0);
    let own = scratch.inspect("out/a.gltf --padding 0.5");
    assert_near(
        &scratch.json("out/a.gltf.collider.json")["models"][0]["sphere"]["radius"],
        10.0 * own["sphere"]["radius"].as_f64().unwrap(),
    );

    let copy = scratch.json("out/a.gltf");
    let (node, shape) = (&copy["nodes"][1], &copy["extensions"]["OMI_physics_shape"]["shapes"][0]);
    assert_eq!(node["extras"]["bsphere"]["sphere"], own["sphere"]);
    assert_near(&shape["sphere"]["radius"], own["sphere"]["radius"].as_f64().unwrap());
    (0..3).for_each(|axis| {
        assert_near(&node["translation"][axis], own["sphere"]["center"][axis].as_f64().unwrap())
    });
    assert_eq!(
        node["extensions"],
        json!({
            "KHR_physics_rigid_bodies": {"collider": {"geometry": {"shape": 1}}},
            "OMI_physics_body": {"collider": {"shape": 0}},
        })
    );
    let mut expected = scratch.json("my models/a.gltf");
    expected["nodes"] = json!([{"mesh": 0}, node]);
    expected["scenes"][0]["nodes"] = json!([0, 1]);
    expected["buffers"][0]["uri"] = json!("../my%20models/a.bin");
    expected["images"][0]["uri"] = json!("../my%20models/tex/a%20b.png");
    expected["extensionsUsed"] = json!([
        "KHR_implicit_shapes",
        "KHR_physics_rigid_bodies",
        "OMI_physics_shape",
        "OMI_physics_body"
    ]);
    expected["extensions"] = json!({
        "KHR_implicit_shapes": {"shapes": [{"type": "box"}, shape]},
        "KHR_physics_rigid_bodies": {},
        "OMI_physics_shape": {"shapes": [shape]},
    });
    assert_eq!(copy, expected);

    scratch.run("bake out -o again --emit gltf", 0).says("1 baked");
    let again = scratch.json("again/a.gltf");
    assert_eq!((again["nodes"].as_array().unwrap().len(), &again["scenes"]), (2, &copy["scenes"]));
    let shapes = again["extensions"]["KHR_implicit_shapes"]["shapes"].as_array().unwrap();
    assert_eq!(shapes.len(), 2);
    assert_near(&shapes[1]["sphere"]["radius"], own["sphere"]["radius"].as_f64().unwrap() - 0.5);
}

#[test]
fn a_user_s_node_stays_theirs_and_a_wrapped_copy_stays_valid() {
    let (scratch, mut gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    let theirs = json!({"scale": [2, 2, 2], "children": [0], "extras": {"bsphere": {"radius": 1}}});
    gltf.json["scenes"][0]["nodes"] = json!([gltf.push("nodes", theirs.clone())]);
    scratch.write("a.gltf", gltf.embedded()).run("bake a.gltf -o out --emit gltf", 0);
    let mut copy = scratch.json("out/a.gltf");
    assert_eq!((&copy["nodes"][1], &copy["scenes"][0]["nodes"]), (&theirs, &json!([1, 2])));
    let radius = scratch.inspect("a.gltf")["sphere"]["radius"].as_f64().unwrap();

    copy["nodes"].as_array_mut().unwrap().push(json!({"scale": [3, 3, 3], "children": [1, 2]}));
    copy["scenes"][0]["nodes"] = json!([3]);
    scratch.write("b.gltf", copy.to_string()).run("bake b.gltf -o out --emit gltf", 0);
    let again = scratch.json("out/b.gltf");
    assert_eq!(
        (&again["nodes"][3]["children"], &again["scenes"][0]["nodes"]),
        (&json!([1]), &json!([3, 2]))
    );
    assert_near(&again["nodes"][2]["extras"]["bsphere"]["sphere"]["radius"], 3.0 * radius);

    // Something now hangs from our node, so moving that would move the model.
    copy["nodes"][3]["children"] = json!([2]);
    copy["nodes"][2]["children"] = json!([1]);
    scratch.write("c.gltf", copy.to_string()).run("bake c.gltf -o out --emit gltf", 0);
    assert_eq!(scratch.inspect("out/c.gltf")["sphere"], scratch.inspect("c.gltf")["sphere"]);
    let last = scratch.json("out/c.gltf");
    assert_eq!(last["scenes"][0]["nodes"], json!([3, 4]));
    assert_eq!(last["extensions"]["OMI_physics_shape"]["shapes"].as_array().unwrap().len(), 1);
}

#[test]
fn uris_are_redirected_and_a_stray_byte_spoils_no_other_text() {
    let (scratch, mut gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    gltf.json["asset"]["generator"] = json!("@");
    gltf.json["images"] = json!([{"uri": "tür.png"}]);
    gltf.json["extensions"] = json!({"EXT_structural_metadata": {"schemaUri": "schema.json"}});
    gltf.json.as_object_mut().unwrap().remove("scenes");
    let bytes: Vec<u8> =
        gltf.embedded().into_iter().map(|byte| if byte == b'@' { 0xa9 } else { byte }).collect();
    scratch.write("m/a.gltf", bytes).run("bake m -o out --emit gltf", 0).says("[encoding]");
    let copy = scratch.json("out/a.gltf");
    assert_eq!(copy["images"][0]["uri"], "../m/tür.png");
    assert_eq!(copy["extensions"]["EXT_structural_metadata"]["schemaUri"], "../m/schema.json");
    assert_eq!(scratch.inspect("out/a.gltf")["sphere"], scratch.inspect("m/a.gltf")["sphere"]);
}

#[test]
fn a_glb_keeps_its_chunks() {
    let (scratch, gltf) = (Scratch::new(), rich());
    let mut glb = [&gltf.glb()[..], b"\x04\0\0\0ACMEdata"].concat();
    let size = glb.len() as u32;
    glb[8..12].copy_from_slice(&size.to_le_bytes());
    scratch.write("a.glb", &glb).run("bake a.glb -o out --emit gltf", 0);
    let copy = scratch.read("out/a.glb");
    assert!(copy.ends_with(&glb[glb.len() - gltf.bin.len() - 20..]));
    assert_eq!(copy[8..12], (copy.len() as u32).to_le_bytes());
    assert_eq!(scratch.inspect("out/a.glb")["sphere"], scratch.inspect("a.glb")["sphere"]);
    scratch.run("bake a.glb -o out --emit gltf", 0).says("1 unchanged");
}

#[test]
fn a_radius_of_zero_is_left_out() {
    let scratch = Scratch::new();
    scratch.write("a.gltf", Gltf::of(&[0.0f32; 3]).embedded());
    scratch.run("bake a.gltf -o out --emit gltf", 0).says("radius is zero");
    let copy = scratch.json("out/a.gltf");
    assert!(copy["extensions"].is_null() && copy["nodes"][1]["extensions"].is_null());
}

#[test]
fn sources_are_never_overwritten_and_copies_never_become_sources() {
    let (scratch, glb) = (Scratch::new(), rich().glb());
    scratch.write("m/a.glb", &glb).write("art/a.glb", &glb);
    scratch.run("bake m --emit gltf", 2).says("needs --out-dir");
    scratch.run("bake m --emit gltf -o m/.", 2).says("would overwrite the source m/a.glb");
    scratch.run("bake m --depfile m/a.glb", 2).says("would overwrite the source m/a.glb");
    scratch.run("bake m --emit gltf -o art", 2).says("not a glTF copy that bsphere wrote");
    assert!(scratch.read("m/a.glb") == glb && scratch.read("art/a.glb") == glb);
    scratch.run("bake m --emit json,gltf -o m/out", 0).says("1 baked");
    scratch.run("bake m --emit json,gltf -o m/out", 0).says("0 baked, 1 unchanged");
    scratch
        .write("m/out/renamed.glb", scratch.read("m/out/a.glb"))
        .run("inspect m", 0)
        .says("renamed.glb");
    fs::remove_file(scratch.path("m/out/renamed.glb")).unwrap();
    assert_eq!(scratch.run("inspect m -f json", 0).json()["models"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs `npm ci` in tests/consumers"]
fn the_validator_and_three_js_accept_the_copies() {
    let scratch = Scratch::with_models();
    scratch.run("bake models -o out --emit gltf --scale 2", 0);
    let copies = scratch.files("out");
    let script = project("tests/consumers/check.mjs");
    let mut arguments = vec![script.to_str().unwrap()];
    arguments.extend(copies.iter().map(String::as_str));
    scratch.tool("node", &arguments).says("out/chest.glb: valid, and its sphere holds");
}

#[test]
fn a_dynamic_body_takes_over_a_root_that_has_an_unused_parent() {
    let (scratch, mut gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    gltf.push("nodes", json!({"scale": [1, 1, 1], "children": [0]}));
    scratch
        .write("a.gltf", gltf.embedded())
        .run("bake a.gltf -o out --emit gltf --body dynamic", 0);
    assert_eq!(scratch.inspect("out/a.gltf")["sphere"], scratch.inspect("a.gltf")["sphere"]);
    assert_eq!(scratch.json("out/a.gltf")["nodes"][1], json!({"scale": [1, 1, 1]}));

    gltf.json["nodes"][1]["scale"] = json!([5, 5, 5]);
    scratch.write("c.gltf", gltf.embedded());
    scratch.run("bake c.gltf -o out --emit gltf --body dynamic", 0).says("a parent that moves it");
    assert_eq!(scratch.inspect("out/c.gltf")["sphere"], scratch.inspect("c.gltf")["sphere"]);

    gltf.push("scenes", json!({"nodes": [1]}));
    scratch.write("b.gltf", gltf.embedded());
    scratch.run("bake b.gltf -o out --emit gltf --body dynamic", 0).says("its scenes share nodes");
}

#[test]
fn a_copy_s_collider_is_not_moved_twice_by_cesium_rtc() {
    let (scratch, mut gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    let plain = scratch.write("a.gltf", gltf.embedded()).inspect("a.gltf");
    gltf.json["extensions"] = json!({"CESIUM_RTC": {"center": [1, 2, 3]}});
    scratch.write("a.gltf", gltf.embedded()).run("bake a.gltf -o out --emit gltf", 0);
    for axis in 0..3 {
        let expected = plain["sphere"]["center"][axis].as_f64().unwrap();
        assert_near(&scratch.json("out/a.gltf")["nodes"][1]["translation"][axis], expected);
    }
}
