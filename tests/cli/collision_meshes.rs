//! The meshes that hulls and triangle colliders add to glTF files.

use bsphere::glam::Vec3;
use serde_json::json;

use crate::builder::Gltf;
use crate::*;

/// The JSON of a glTF file in either form.
pub(crate) fn document(file: &[u8]) -> Value {
    let start = if file.starts_with(b"glTF") { 20 } else { 0 };
    serde_json::Deserializer::from_slice(&file[start..]).into_iter().next().unwrap().unwrap()
}

/// The BIN chunk, and any that follow.
fn chunks(glb: &[u8]) -> &[u8] {
    &glb[20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize..]
}

fn glb(root: &Value, chunks: &[u8]) -> Vec<u8> {
    let mut json = root.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let [total, length] =
        [20 + json.len() + chunks.len(), json.len()].map(|it| (it as u32).to_le_bytes());
    [b"glTF\x02\0\0\0", &total[..], &length, b"JSON", &json, chunks].concat()
}

/// Three tetrahedra, far apart, wound anticlockwise from outside.
fn model() -> Gltf {
    let [o, x, y, z] = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let corners = [o, y, x, o, x, z, o, z, y, x, y, z];
    let placed = [x, y, z].map(|axis| corners.map(|corner| (corner + axis * 5.0).to_array()));
    let mut gltf = Gltf::of(placed.as_flattened().as_flattened());
    gltf.primitive()["mode"] = json!(4);
    let accessor = &mut gltf.json["accessors"][0];
    (accessor["min"], accessor["max"]) = (json!([0, 0, 0]), json!([6, 6, 6]));
    gltf
}

/// The model in each form that takes our bytes in another way, with a chunk of the user's last.
fn forms(scratch: &Scratch) -> [&'static str; 5] {
    let (gltf, extra) = (model(), b"\x04\0\0\0ACMEdata");
    let mut bare = model();
    bare.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene") && key != "nodes");
    scratch
        .write("m/beside.gltf", gltf.with_uri("a.bin"))
        .write("m/a.bin", &gltf.bin)
        .write("m/inline.gltf", gltf.embedded())
        .write("m/bare.gltf", bare.embedded())
        .write("m/chunk.glb", glb(&document(&gltf.glb()), &[chunks(&gltf.glb()), extra].concat()))
        .write("m/chunkless.glb", glb(&document(&gltf.with_uri("a.bin")), &[]));
    ["beside.gltf", "inline.gltf", "bare.gltf", "chunk.glb", "chunkless.glb"]
}

const LISTS: [&str; 4] = ["meshes", "accessors", "bufferViews", "buffers"];

/// The triangles of each collision mesh in the file `name`, read by drawing it in a copy.
fn collision_triangles(scratch: &Scratch, name: &str) -> Vec<Vec<[Vec3; 3]>> {
    let file = scratch.read(name);
    let mut root = document(&file);
    let geometry = |node: &Value| {
        node["extensions"]["KHR_physics_rigid_bodies"]["collider"]["geometry"]["mesh"].as_u64()
    };
    let meshes: Vec<u64> = root["nodes"].as_array().unwrap().iter().filter_map(geometry).collect();
    let drawn = |mesh: u64| {
        (root["nodes"], root["scenes"]) = (json!([{"mesh": mesh}]), json!([{"nodes": [0]}]));
        let copy = format!("{name}.drawn");
        let is_glb = file.starts_with(b"glTF");
        scratch
            .write(&copy, if is_glb { glb(&root, chunks(&file)) } else { root.to_string().into() });
        let mut options = bsphere::LoadOptions::default();
        options.faces = true;
        let model = bsphere::load_with(scratch.path(&copy), &options).unwrap();
        let surface = model.surface(bsphere::Scope::Whole).unwrap();
        let corner = |index: u32| Vec3::from(surface.vertices()[index as usize]);
        surface.triangles().iter().map(|triangle| triangle.map(corner)).collect()
    };
    meshes.into_iter().map(drawn).collect()
}

/// Each mesh is one of the tetrahedra or all three, facing outwards.
#[track_caller]
fn assert_tetrahedra(scratch: &Scratch, name: &str, meshes: usize) {
    let all = collision_triangles(scratch, name);
    assert_eq!(all.len(), meshes, "{name}");
    for triangles in all {
        let cones = triangles.iter().map(|it| it.map(|corner| corner.as_dvec3()));
        let volume: f64 = cones.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
        assert!((volume * meshes as f64 - 0.5).abs() < 0.01, "{name}: {volume}");
    }
}

#[test]
fn every_form_of_file_takes_meshes_and_gives_them_up_again() {
    let scratch = Scratch::new();
    for name in forms(&scratch) {
        let source = scratch.read(&format!("m/{name}"));
        let measured = |folder: &str| {
            let mut model = scratch.inspect(&format!("{folder}/{name}"));
            ["vertices", "sphere"].map(|key| model[key].take())
        };
        let (mut from, mut sizes) = ("m", Vec::new());
        for (to, shape, meshes) in [
            ("1", "compound --pieces 3", 3),
            ("2", "compound --pieces 3", 3),
            ("3", "mesh", 1),
            ("4", "compound --pieces 3", 3),
            ("5", "sphere", 0),
        ] {
            scratch.run(&format!("bake {from}/{name} -o {to} --emit gltf --shape {shape}"), 0);
            assert_tetrahedra(&scratch, &format!("{to}/{name}"), meshes);
            assert_eq!(measured(to), measured("m"), "{name} as {shape}");
            let copy = scratch.read(&format!("{to}/{name}"));
            for list in &LISTS[..3] {
                assert_eq!(document(&copy)[list][0], document(&source)[list][0], "{name}: {list}");
            }
            assert!(name != "chunk.glb" || copy.ends_with(b"ACMEdata"));
            // Only the way back to the user's buffer gets longer.
            let json = document(&copy).to_string();
            let json = ["m", "1", "2", "3"]
                .iter()
                .fold(json, |json, up| json.replace(&format!("../{up}/"), ""));
            sizes.push(json.len() + if name.ends_with("glb") { chunks(&copy).len() } else { 0 });
            from = to;
        }
        assert_eq!([sizes[1], sizes[3]], [sizes[0]; 2], "{name}");
        let last = scratch.read(&format!("5/{name}"));
        for list in LISTS {
            assert_eq!(document(&last)[list].as_array().unwrap().len(), 1, "{name}: {list}");
        }
        assert!(!name.ends_with("glb") || chunks(&last) == chunks(&source), "{name}");
    }
}

#[test]
fn what_the_user_added_after_a_collider_keeps_its_place() {
    let scratch = Scratch::new();
    scratch.write("a.glb", model().glb());
    scratch.run("bake a.glb -o 0 --emit gltf --shape compound --pieces 3", 0);
    // An editor adds a triangle at the end of every list, and draws one of our hulls.
    let copy = scratch.read("0/a.glb");
    let (mut root, mut bin) = (document(&copy), chunks(&copy)[8..].to_vec());
    let view = json!({"buffer": 0, "byteOffset": bin.len(), "byteLength": 36});
    bin.extend(
        [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).as_flattened(),
    );
    root["buffers"][0]["byteLength"] = json!(bin.len());
    let mut push = |list: &str, item: Value| {
        root[list].as_array_mut().unwrap().push(item);
        root[list].as_array().unwrap().len() - 1
    };
    let accessor = json!({"bufferView": push("bufferViews", view), "componentType": 5126, "type": "VEC3", "count": 3});
    let primitive = json!({"attributes": {"POSITION": push("accessors", accessor)}});
    let mesh = push("meshes", json!({"primitives": [primitive]}));
    let nodes = [push("nodes", json!({"mesh": mesh})), push("nodes", json!({"mesh": 2}))];
    root["scenes"][0]["nodes"].as_array_mut().unwrap().extend(nodes.map(Value::from));
    let chunk = [&(bin.len() as u32).to_le_bytes()[..], b"BIN\0", &bin].concat();
    scratch.write("1/a.glb", glb(&root, &chunk));

    let parts = |step: usize| scratch.inspect(&format!("{step}/a.glb --parts"))["parts"].take();
    let mut sizes = Vec::new();
    for (step, shape) in (2..).zip(["hull", "box", "hull", "box", "hull"]) {
        scratch.run(&format!("bake {}/a.glb -o {step} --emit gltf --shape {shape}", step - 1), 0);
        let name = format!("{step}/a.glb");
        let again = document(&scratch.read(&name));
        assert_eq!(parts(step), parts(1), "{shape}");
        assert_eq!(
            [&again["meshes"][mesh], &again["meshes"][2]],
            [&root["meshes"][mesh], &root["meshes"][2]]
        );
        assert_eq!(again["meshes"].as_array().unwrap().len(), mesh + 1);
        assert_eq!(collision_triangles(&scratch, &name).len(), usize::from(shape == "hull"));
        sizes.push(chunks(&scratch.read(&name)).len());
    }
    assert!(sizes.iter().all(|size| *size == sizes[0]), "{sizes:?}");
}

#[test]
fn a_lone_mesh_faces_outwards_under_a_mirror_and_is_kept_current() {
    let scratch = Scratch::new();
    let bake = "bake a.glb --emit collider --shape mesh --axes -x,y,z";
    scratch.write("a.glb", model().glb()).run(bake, 0);
    assert_tetrahedra(&scratch, "a.glb.collider.glb", 1);
    let root = document(&scratch.read("a.glb.collider.glb"));
    assert_eq!(root["accessors"][0]["min"][0], -6.0);
    assert_eq!(
        root["extensions"]["OMI_physics_shape"]["shapes"],
        json!([{"type": "trimesh", "trimesh": {"mesh": 0}}])
    );
    scratch.run(bake, 0).says("1 unchanged");
    scratch.run(&format!("{bake} --check"), 0);
}

#[test]
#[ignore = "needs `npm ci` in tests/consumers"]
fn the_validator_accepts_every_form() {
    let scratch = Scratch::new();
    let (names, mut from) = (forms(&scratch), "m");
    for (to, shape) in [("1", "compound"), ("2", "mesh"), ("3", "hull"), ("4", "box")] {
        scratch.run(&format!("bake {from} -o {to} --emit gltf --shape {shape}"), 0);
        let script = project("tests/consumers/validate.mjs");
        let copies = names.map(|name| format!("{to}/{name}"));
        let arguments =
            [script.to_str().unwrap()].into_iter().chain(copies.iter().map(String::as_str));
        scratch.tool("node", &arguments.collect::<Vec<_>>()).says("5 files have no errors");
        from = to;
    }
}
