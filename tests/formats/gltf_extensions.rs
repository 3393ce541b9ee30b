//! glTF extensions that are read, ignored or refused.

use bsphere::ErrorKind;
use bsphere::glam::DVec3;
use serde_json::{Value, json};

use crate::builder::Gltf;
use crate::clips::{assert_fits, with_clips};
use crate::*;

fn point() -> Gltf {
    Gltf::of(&[1.0f32, 2.0, 3.0])
}

/// Adds a clip that takes `target` from 0 to 10 along x.
fn slide(gltf: &mut Gltf, target: Value) {
    let input = gltf.accessor(&[0.0f32, 1.0], 1);
    let output = gltf.accessor(&[0.0f32, 0.0, 0.0, 10.0, 0.0, 0.0], 3);
    gltf.json["animations"] = json!([{
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": target}],
    }]);
}

#[test]
fn the_centre_of_cesium_rtc_moves_nodes_skins_and_clips() {
    let (mut gltf, moved) = (point(), [101.0, 302.0, -197.0]);
    gltf.json["extensions"] = json!({"CESIUM_RTC": {"center": [100, 200, 300]}});
    for list in ["extensionsUsed", "extensionsRequired"] {
        gltf.json[list] = json!(["CESIUM_RTC"]);
        assert_points(load("a.glb", gltf.glb()), &[moved]);
    }
    let mut bare = gltf.clone();
    (bare.json["nodes"], bare.json["scenes"]) = (json!([]), json!([]));
    assert_points(load("a.glb", bare.glb()), &[moved]);
    // Only in f64 do these cancel.
    let mut far = gltf.clone();
    far.json["extensions"]["CESIUM_RTC"]["center"] = json!([6_378_137.1, 0, 0]);
    far.json["nodes"][0]["translation"] = json!([-6_378_137, 0, 0]);
    assert_points(load("a.glb", far.glb()), &[[1.1, 2.0, 3.0]]);

    let (joints, weights) = (gltf.accessor(&[0u8; 4], 4), gltf.accessor(&[0.25f32; 4], 4));
    gltf.primitive()["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    gltf.json["skins"] = json!([{"joints": [1]}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {}]);
    slide(&mut gltf, json!({"node": 1, "path": "translation"}));
    assert_points(load("a.glb", gltf.glb()), &[moved]);
    let (clips, start) =
        (with_clips("a.glb", gltf.glb()).unwrap().clips, Vec3::from(moved).as_dvec3());
    assert_fits(clips.unwrap()[0].sphere, &[start, start + DVec3::X * 10.0], "RTC");
    gltf.json["extensions"]["CESIUM_RTC"] = json!({});
    assert_refused(load("a.glb", gltf.glb()), "CESIUM_RTC");
}

#[test]
fn optional_extensions_are_ignored_unless_they_are_of_geometry() {
    let with = |list: &str, name: &str| {
        let mut gltf = point();
        gltf.json[list] = json!([name]);
        gltf.json["nodes"][0]["extensions"] = json!({name: {}});
        load("a.glb", gltf.glb())
    };
    assert!(with("extensionsUsed", "ACME_part_number").unwrap().warnings().is_empty());
    assert!(with("extensionsRequired", "EXT_feature_metadata").unwrap().warnings().is_empty());
    for name in ["KHR_billboard", "KHR_materials_displacement", "EXT_primitive_voxels"] {
        assert_refused(with("extensionsUsed", name), name);
    }
}

#[test]
fn splats_count_as_their_centres_unless_they_are_packed() {
    let (mut gltf, packing) = (point(), "KHR_gaussian_splatting_compression_spz_2");
    gltf.json["extensionsRequired"] = json!(["KHR_gaussian_splatting"]);
    gltf.primitive()["extensions"] =
        json!({"KHR_gaussian_splatting": {"extensions": {packing: {}}}});
    assert_points(load("a.glb", gltf.glb()), &[[1.0, 2.0, 3.0]]);
    let mut all = [gltf.clone(), gltf.clone(), gltf];
    all[0].json["extensionsRequired"] = json!([packing]);
    all[1].json["accessors"][0]["bufferView"].take();
    all[2].primitive()["attributes"] = json!({});
    for gltf in all {
        assert_refused(load("a.glb", gltf.glb()), "packed Gaussian splats");
    }
}

#[test]
fn an_animation_that_is_not_played_is_an_error_with_clips() {
    let pointer = |to: &str| json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": to}}});
    for (target, is_refused) in [
        (pointer("/nodes/0/matrix"), true),
        (pointer("/nodes/0/translation/1"), true),
        (json!({"node": 0, "path": "shear"}), true),
        (json!({"path": "x", "extensions": {"ACME_wobble": {}}}), true),
        (pointer("/nodes/1/matrix"), false),
        (pointer("/materials/0/emissiveFactor"), false),
        (pointer("/extensions/KHR_lights_punctual/lights/0/color"), false),
        (pointer("/nodes/0/extensions/KHR_node_visibility/visible"), false),
        (json!({"path": "translation"}), false),
    ] {
        let mut gltf = point();
        gltf.push("nodes", json!({}));
        slide(&mut gltf, target.clone());
        let kind = with_clips("a.glb", gltf.glb()).err().map(|error| error.kind());
        assert_eq!(kind, is_refused.then_some(ErrorKind::Unsupported), "{target}");
        assert!(
            !is_refused
                || warnings(&load("a.glb", gltf.glb()).unwrap()).contains(&"rest-pose".into())
        );
        gltf.json["nodes"][0] = json!({});
        assert_eq!(with_clips("a.glb", gltf.glb()).unwrap_err().kind(), ErrorKind::NoGeometry);
    }
}
