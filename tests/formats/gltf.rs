use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

const CORNERS: &[[f32; 3]] = TETRAHEDRON.as_chunks().0;

fn read(gltf: &Gltf) -> Result<Model, Error> {
    load("a.glb", gltf.glb())
}

fn point() -> Gltf {
    Gltf::of(&[1.0f32, 2.0, 3.0])
}

#[test]
fn buffers_come_from_chunks_uris_and_files() {
    let gltf = Gltf::of(&TETRAHEDRON);
    assert_points(read(&gltf), CORNERS);
    for bytes in as_saved(&String::from_utf8(gltf.embedded()).unwrap()) {
        assert_points(load("a.gltf", bytes), CORNERS);
    }
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("sub/a.gltf");
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    let with_uri = |uri: &str| {
        std::fs::write(&model, gltf.with_uri(uri)).unwrap();
        bsphere::load(&model)
    };
    for (file, uri) in [
        ("sub/船 1.bin", "%E8%88%B9%201.bin"),
        ("up.bin", "../up.bin"),
        ("w.bin", "..\\w.bin"),
        ("sub/a%20b", "a%20b"),
    ] {
        std::fs::write(folder.path().join(file), &gltf.bin).unwrap();
        assert_points(with_uri(uri), CORNERS);
    }
    assert_refused(with_uri("lost.bin"), "'lost.bin'");
    std::fs::write(folder.path().join("sub/short.bin"), &gltf.bin[..20]).unwrap();
    assert_refused(with_uri("short.bin"), "('short.bin') is truncated");
    std::fs::write(
        folder.path().join("sub/lfs.bin"),
        "version https://git-lfs.github.com/spec/v1\noid sha256:0",
    )
    .unwrap();
    assert_refused(with_uri("lfs.bin"), "Git LFS");
}

#[test]
fn images_and_unneeded_buffers_are_never_opened() {
    let mut gltf = point();
    gltf.json["images"] = json!([{"uri": "lost.png"}]);
    gltf.json["textures"] = json!([{"source": "nonsense"}]);
    let view = gltf.push("bufferViews", json!({"buffer": 1, "byteLength": 12}));
    let lost = gltf.push(
        "accessors",
        json!({"bufferView": view, "componentType": 5126, "count": 1, "type": "VEC3"}),
    );
    gltf.primitive()["attributes"]["NORMAL"] = json!(lost);
    gltf.primitive()["targets"] = json!([{"POSITION": lost}]);
    let mut json: serde_json::Value = serde_json::from_slice(&gltf.embedded()).unwrap();
    json["buffers"].as_array_mut().unwrap().push(json!({"uri": "lost.bin", "byteLength": 12}));
    assert_points(load("a.gltf", json.to_string()), &[[1.0, 2.0, 3.0]]);
}

#[test]
fn accessors_may_be_interleaved_quantized_sparse_or_without_a_view() {
    let mut interleaved = Gltf::of(&TETRAHEDRON);
    interleaved.json["bufferViews"][0]["byteStride"] = json!(24);
    interleaved.json["accessors"][0]["byteOffset"] = json!(12);
    interleaved.json["accessors"][0]["count"] = json!(2);
    assert_points(read(&interleaved), &[CORNERS[1], CORNERS[3]]);

    for (mut gltf, plain, normalized) in [
        (Gltf::of(&[-128i8, 127, 0]), [-128.0, 127.0, 0.0], [-1.0, 1.0, 0.0]),
        (Gltf::of(&[255u8, 51, 0]), [255.0, 51.0, 0.0], [1.0, 0.2, 0.0]),
        (Gltf::of(&[-32768i16, 32767, 0]), [-32768.0, 32767.0, 0.0], [-1.0, 1.0, 0.0]),
        (Gltf::of(&[65535u16, 13107, 0]), [65535.0, 13107.0, 0.0], [1.0, 0.2, 0.0]),
    ] {
        assert_points(read(&gltf), &[plain]);
        gltf.json["accessors"][0]["normalized"] = json!(true);
        assert_points(read(&gltf), &[normalized]);
    }

    let mut sparse = Gltf::of(&TETRAHEDRON[..6]);
    let (indices, values) = (sparse.view(&[1u8]), sparse.view(&[7.0f32, 8.0, 9.0]));
    sparse.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values},
    });
    assert_points(read(&sparse), &[CORNERS[0], [7.0, 8.0, 9.0]]);
    sparse.json["accessors"][0]["bufferView"] = json!(null);
    assert_points(read(&sparse), &[[0.0; 3], [7.0, 8.0, 9.0]]);
    sparse.json["accessors"][0]["count"] = json!(1);
    assert_refused(read(&sparse), "sparse: index 1 is out of range");
}

#[test]
fn each_indexed_vertex_counts_once_in_every_mode() {
    for mode in 0..=6 {
        let mut gltf = Gltf::of(&[&TETRAHEDRON[..], &TETRAHEDRON[..3]].concat());
        gltf.primitive()["mode"] = json!(mode);
        assert_points(read(&gltf), CORNERS);
        gltf.primitive()["indices"] = json!(gltf.accessor(&[3u8, 4, 1, 1, 0, 3], 1));
        assert_points(read(&gltf), &[CORNERS[0], CORNERS[1], CORNERS[3]]);
        gltf.primitive()["indices"] = json!(gltf.accessor(&[1u16, 65535, 2], 1));
        match mode {
            0 | 1 | 4 => assert_refused(read(&gltf), "index 65535 is out of range"),
            _ => assert_points(read(&gltf), &CORNERS[1..3]),
        }
    }
}

#[test]
fn a_large_mesh_is_streamed_to_the_same_vertices() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let stored: Vec<[f32; 3]> =
        (0..400_000).map(|_| [(); 3].map(|()| f32::from(rng.u8(..150)))).collect();
    let mut indices: Vec<u32> = (0..1_200_000).map(|_| rng.u32(..400_000)).collect();
    let mut gltf = Gltf::of(stored.as_flattened());
    gltf.primitive()["indices"] = json!(gltf.accessor(&indices, 1));
    let used: std::collections::BTreeSet<_> = indices.iter().collect();
    let mut seen = std::collections::HashSet::new();
    let expected = used.into_iter().map(|index| stored[*index as usize]);
    let expected: Vec<_> = expected.filter(|point| seen.insert(point.map(f32::to_bits))).collect();
    assert!(points(&read(&gltf).unwrap()) == expected);
    indices[1_199_999] = 400_000;
    gltf.primitive()["indices"] = json!(gltf.accessor(&indices, 1));
    assert_refused(read(&gltf), "index 400000 is out of range");
}

#[test]
fn nodes_shear_and_mirror_depth_first() {
    let mut gltf = point();
    gltf.json["scenes"][0]["nodes"] = json!([2, 0]);
    gltf.json["nodes"] = json!([
        {"mesh": 0, "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]},
        {"mesh": 0, "name": "child", "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], "translation": [0, 0, 1]},
        {"mesh": 0, "name": "parent", "scale": [-2, 3, 1], "children": [1]},
    ]);
    assert_points(read(&gltf), &[[-2.0, 6.0, 3.0], [4.0, 3.0, 4.0], [13.0, 2.0, 3.0]]);
    assert_eq!(parts("a.glb", gltf.glb()), ["parent 1", "child 1", "- 1"]);
    gltf.json["nodes"][1]["children"] = json!([2]);
    assert_refused(read(&gltf), "cycle");
    gltf.json["nodes"][1]["children"] = json!([3]);
    assert_refused(read(&gltf), "node 3 is out of range");
}

#[test]
fn the_scene_is_the_chosen_the_default_the_first_or_none() {
    let mut gltf = point();
    gltf.json["nodes"] = json!([{"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0, "scale": [3, 3, 3]}]);
    gltf.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}]);
    assert_points(read(&gltf), &[[2.0, 4.0, 6.0]]);
    gltf.json["scene"] = json!(1);
    assert_points(read(&gltf), &[[3.0, 6.0, 9.0]]);
    let mut options = LoadOptions::default();
    options.scene = Some(0);
    assert_points(load_with("a.glb", gltf.glb(), &options), &[[2.0, 4.0, 6.0]]);
    options.scene = Some(2);
    assert_refused(load_with("a.glb", gltf.glb(), &options), "scene 2 is out of range");
    gltf.json["scenes"][1] = json!({});
    assert_refused(read(&gltf), "scene 1 has no vertices, but the file has 2");
    (gltf.json["scenes"], gltf.json["scene"]) = (json!([]), json!(null));
    assert_points(read(&gltf), &[[2.0, 4.0, 6.0], [3.0, 6.0, 9.0]]);
    gltf.json["nodes"] = json!([]);
    assert_points(read(&gltf), &[[1.0, 2.0, 3.0]]);
}

#[test]
fn morph_weights_come_from_the_node_or_else_the_mesh() {
    // The two vertices are stored alike, and only the morph tells them apart.
    let mut gltf = Gltf::of(&[0.0f32; 6]);
    let offsets = gltf.accessor(&[4.0f32, 0.0, 0.0, 0.0, 4.0, 0.0], 3);
    gltf.primitive()["targets"] = json!([{}, {"POSITION": offsets}]);
    assert_points(read(&gltf), &[[0.0; 3]]);
    gltf.json["meshes"][0]["weights"] = json!([1, 0.5]);
    assert_points(read(&gltf), &[[2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    gltf.json["nodes"][0]["weights"] = json!([0, -1]);
    assert_points(read(&gltf), &[[-4.0, 0.0, 0.0], [0.0, -4.0, 0.0]]);
}

#[test]
fn skins_use_every_weight_set_and_ignore_the_mesh_node() {
    let mut gltf = point();
    for (set, joint, weight) in [(0, 0u8, 1.0f32), (1, 1, 3.0)] {
        let joints = gltf.accessor(&[joint, 9, 9, 9], 4);
        let weights = gltf.accessor(&[weight, 0.0, 0.0, 0.0], 4);
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = json!(joints);
        gltf.primitive()["attributes"][format!("WEIGHTS_{set}")] = json!(weights);
    }
    let binds = [Vec3::ZERO, Vec3::NEG_Z]
        .map(|by| bsphere::glam::Mat4::from_translation(by).to_cols_array());
    let binds = gltf.accessor(binds.as_flattened(), 16);
    gltf.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    gltf.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [50, 50, 50]},
        {"translation": [4, 0, 0]},
        {"scale": [2, 2, 2]},
    ]);
    // A quarter of (5, 2, 3), and three quarters of (2, 4, 4).
    assert_points(read(&gltf), &[[2.75, 3.5, 3.75]]);
    let attributes = json!({"TRANSLATION": gltf.accessor(&[9.0f32; 3], 3)});
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    assert_refused(read(&gltf), "instances of a skinned mesh");
    gltf.json["nodes"][0]["extensions"].take();
    // A spare joint needs no bind matrix, but one in use does.
    gltf.json["skins"][0]["joints"] = json!([1, 2, 0]);
    assert_points(read(&gltf), &[[2.75, 3.5, 3.75]]);
    gltf.json["accessors"][binds]["count"] = json!(1);
    assert_refused(read(&gltf), "1 inverse bind matrices for 2 joints");
    gltf.json["skins"][0]["joints"] = json!([1]);
    assert_refused(read(&gltf), "joint 1 is out of range");
}

#[test]
fn instances_lie_in_their_node() {
    let mut gltf = point();
    let translations = gltf.accessor(&[0.0f32, 0.0, 0.0, 5.0, 0.0, 0.0], 3);
    let rotations = gltf.accessor(&[0i16, 0, 0, 32767, 0, 0, 32767, 0], 4);
    gltf.json["accessors"][rotations]["normalized"] = json!(true);
    let attributes = json!({"TRANSLATION": translations, "ROTATION": rotations});
    gltf.json["nodes"][0] = json!({
        "mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}},
    });
    assert_points(read(&gltf), &[[2.0, 4.0, 6.0], [8.0, -4.0, 6.0]]);
}

/// The files are `models/chest.glb` through Google's Draco encoder and through gltfpack.
#[test]
fn compressed_files_have_the_sphere_of_their_original() {
    let original = measure(&bsphere::load(project("models/chest.glb")).unwrap());
    for form in ["draco", "meshopt-ext", "meshopt-khr"] {
        let packed =
            measure(&bsphere::load(project(&format!("tests/data/chest-{form}.glb"))).unwrap());
        assert!((packed.sphere.radius - original.sphere.radius).abs() < 2e-4, "{form}");
        assert!(packed.aabb.min.abs_diff_eq(original.aabb.min, 2e-4), "{form}");
        assert!(packed.aabb.max.abs_diff_eq(original.aabb.max, 2e-4), "{form}");
    }
}

#[test]
fn only_extensions_that_could_move_vertices_are_refused() {
    let mut gltf = point();
    gltf.json["materials"] = json!([{"extensions": {"ACME_sparkle": {}}}]);
    gltf.json["extensionsRequired"] =
        json!(["KHR_materials_future", "ACME_texture_zip", "ACME_sparkle"]);
    assert_points(read(&gltf), &[[1.0, 2.0, 3.0]]);
    gltf.primitive()["extensions"] = json!({"ACME_sparkle": {}});
    assert_refused(read(&gltf), "requires ACME_sparkle");
    for name in ["ACME_warp", "KHR_materials_displacement"] {
        gltf.json["extensionsRequired"] = json!([name]);
        assert_refused(read(&gltf), name);
    }
}

#[test]
fn json_may_be_as_exporters_write_it() {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    gltf.json["accessors"][0]["count"] = json!(4.0);
    gltf.json["accessors"][0]["extras"] = json!("any value");
    gltf.json["nodes"][0] =
        json!({"mesh": 0.0, "skin": -1, "children": null, "scale": [1.0, 1, 1]});
    *gltf.primitive() = json!({
        "attributes": {"POSITION": 0, "TEXCOORD_0": -1}, "indices": -1, "material": -1, "extras": [1],
        "targets": [{"POSITION": 0, "NORMAL": -1}],
    });
    gltf.push("meshes", json!({"name": "empty"}));
    assert_points(read(&gltf), CORNERS);
    gltf.json["accessors"][0]["count"] = json!(3.5);
    assert_refused(read(&gltf), "invalid glTF JSON");
}

#[test]
fn positions_that_only_an_extension_holds_are_not_taken_for_zeros() {
    let mut gltf = point();
    gltf.json["accessors"][0]["bufferView"] = json!(null);
    gltf.primitive()["extensions"] = json!({"ACME_packing": {}});
    assert_refused(read(&gltf), "ACME_packing");
}

#[test]
fn a_defect_in_what_moves_no_counted_vertex_is_no_error() {
    let whole = points(&load("a.glb", Gltf::of(&TETRAHEDRON).glb()).unwrap());
    for (list, defect) in [
        ("nodes", json!({"children": [99], "scale": "big"})),
        ("nodes", json!({"children": [1]})),
        ("accessors", json!({"componentType": 1, "type": "VEC9"})),
        ("bufferViews", json!({"byteLength": -1})),
        ("meshes", json!({"primitives": 7})),
        ("skins", json!({"joints": "none"})),
        ("animations", json!({"channels": [{"target": null}]})),
        ("materials", json!(7)),
    ] {
        let mut gltf = Gltf::of(&TETRAHEDRON);
        gltf.push(list, defect);
        assert_points(load("a.glb", gltf.glb()), &whole);
    }
}

#[test]
fn nodes_without_a_scene_are_placed_from_their_roots() {
    let mut gltf = Gltf::of(&[1.0f32, 0.0, 0.0]);
    gltf.json["scenes"] = json!([]);
    gltf.push("nodes", json!({"children": [0], "translation": [0, 5, 0]}));
    assert_points(load("a.glb", gltf.glb()), &[[1.0, 5.0, 0.0]]);
}

#[test]
fn later_versions_and_their_external_assets_are_named() {
    let mut gltf = point();
    gltf.json["asset"] = json!({"version": "2.1", "minVersion": "2.0"});
    gltf.push("nodes", json!({"externalAsset": 0}));
    assert_points(read(&gltf), &[[1.0, 2.0, 3.0]]);
    gltf.json["nodes"][0]["children"] = json!([1]);
    assert_refused(read(&gltf), "node 1: the externalAsset");
    gltf.json["asset"]["minVersion"] = json!("2.1");
    assert_refused(load("a.glb", gltf.glb()), "externalAsset");
    gltf.json["nodes"] = json!([{"mesh": 0}]);
    assert_refused(load("a.glb", gltf.glb()), "2.1");
}

#[test]
fn an_escaped_colon_is_part_of_a_file_s_name() {
    let gltf = Gltf::of(&[1.0f32, 2.0, 3.0]);
    let supply =
        |name: &str| Ok(if name == "rig:body.bin" { gltf.bin.clone() } else { Vec::new() });
    let model = bsphere::load_bytes(
        "a.gltf",
        gltf.with_uri("rig%3Abody.bin"),
        &LoadOptions::default(),
        supply,
    );
    assert_points(model, &[[1.0, 2.0, 3.0]]);
}

#[test]
#[cfg(unix)]
fn outside_the_model_s_folder_only_buffers_are_read() {
    use std::os::unix::fs::symlink;
    let (gltf, folder) = (point(), tempfile::tempdir().unwrap());
    let at = |name: &str| folder.path().join(name);
    for name in ["model/sub", "sandbox"] {
        std::fs::create_dir_all(at(name)).unwrap();
    }
    for name in ["notes.txt", "shared.BIN", "model/own.dat"] {
        std::fs::write(at(name), &gltf.bin).unwrap();
    }
    symlink(at("notes.txt"), at("model/a.bin")).unwrap();
    symlink(folder.path(), at("model/up")).unwrap();
    let read = |uri: &str| {
        std::fs::write(at("model/a.gltf"), gltf.with_uri(uri)).unwrap();
        bsphere::load(at("model/a.gltf"))
    };
    for uri in ["../notes.txt", "a.bin", "up/notes.txt", "../missing.txt"] {
        assert_eq!(read(uri).unwrap_err().kind(), bsphere::ErrorKind::Forbidden, "{uri}");
    }
    for uri in ["../shared.BIN", "sub/../own.dat", "own.dat"] {
        assert_points(read(uri), &[[1.0, 2.0, 3.0]]);
    }
    // A build's sandbox holds nothing but links.
    for name in ["a.gltf", "own.dat"] {
        symlink(at("model").join(name), at("sandbox").join(name)).unwrap();
    }
    assert_points(bsphere::load(at("sandbox/a.gltf")), &[[1.0, 2.0, 3.0]]);
}
