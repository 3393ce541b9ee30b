//! What no write or delete may touch.

use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

fn contents(scratch: &Scratch) -> Vec<(String, Vec<u8>)> {
    scratch.files(".").into_iter().map(|file| (file.clone(), scratch.read(&file))).collect()
}

#[test]
fn no_output_replaces_a_model_a_reference_or_settings() {
    let (scratch, mut gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    gltf.json["images"] = json!([{"uri": "my%20truck.png"}, {"uri": "linked.png"}]);
    gltf.json["extensions"] = json!({"EXT_structural_metadata": {"schemaUri": "schema.json"}});
    let x = "xof 0303txt 0032 Mesh { 1; 1;0;0;; 0; Material { TextureFilename { \"C:\\\\art\\\\TIGER.PNG\"; } } }";
    (scratch.write("m/truck.gltf", gltf.with_uri("truck.bin")).write("m/truck.bin", &gltf.bin))
        .write("m/a.obj", rod(1.0))
        .write("m/b.obj", format!("mtllib b.mtl\n{}", rod(1.0)))
        .write("m/b.mtl", "newmtl x\nmap_Kd -s 1 1 1 tex\\wood grain.png\nbump \"a bump.png\"\n")
        .write("m/tiger.x", x)
        .write("m/notes.txt", "TODO:\n  mine\n")
        .write("m/old.blend", "BLENDER")
        .write("m/bsphere.toml", "")
        .write("model.h", rod(1.0))
        .write("own.toml", "");
    for file in [
        "m/my truck.png",
        "m/tex/wood grain.png",
        "m/tiger.png",
        "m/a bump.png",
        "m/schema.json",
        "real.png",
    ] {
        scratch.write(file, "precious");
    }
    scratch
        .link("m/linked.png", "../real.png")
        .link("to-a.d", "m/a.obj")
        .link("to-toml.d", "m/bsphere.toml");
    let before = contents(&scratch);
    for (line, cause) in [
        ("bake -o out --depfile m/a.obj m/b.obj", "m/a.obj is a model"),
        ("bake -o out --depfile m/old.blend m/b.obj", "is a model"),
        ("bake -o out --depfile m/notes.txt m/b.obj", "is no depfile"),
        ("bake -o out --depfile m/b.mtl m/b.obj", "which m/b.obj refers to"),
        ("bake -o out --depfile to-a.d m/b.obj", "is a model"),
        ("bake -o out --depfile to-toml.d m/b.obj", "would overwrite the source"),
        ("bake -o out --depfile m/bsphere.toml m/b.obj", "is for settings"),
        ("bake -o out --depfile bsphere.toml m/b.obj", "is for settings"),
        ("bake -o out --depfile own.toml --config own.toml m", "would overwrite the source"),
        ("bake -o out --manifest model.h m", "is a model"),
        ("bake -o out --manifest m/schema.json m", "which m/truck.gltf refers to"),
        ("preview m/truck.gltf -o m/my~truck.png", "which m/truck.gltf refers to"),
        ("preview m/truck.gltf -o real.png", "which m/truck.gltf refers to"),
        ("preview m -o m/tex/wood~grain.png", "which m/b.obj refers to"),
        ("preview m -o m/a~bump.png", "which m/b.obj refers to"),
        ("preview m -o m/tiger.png", "which m/tiger.x refers to"),
    ] {
        scratch.run(line, 2).says(cause);
        assert!(contents(&scratch) == before, "{line}");
    }
    // Our own files are replaced, however often.
    for _ in 0..2 {
        scratch.run("bake m --force -o out --manifest m/all.json --depfile m/deps", 0);
        scratch.run("preview m -o m/all.png", 0);
        scratch.run("preview m -o m/all.glb", 0);
    }
}

#[test]
fn a_source_is_safe_behind_a_link_and_a_damaged_copy_is_redone() {
    let (scratch, glb) = (Scratch::new(), Gltf::of(&TETRAHEDRON).glb());
    scratch.write("m/a.glb", &glb).run("bake m -o out --emit gltf", 0);
    let copy = scratch.read("out/a.glb");
    scratch.link("again/a.glb", "../out/a.glb");
    scratch.run("bake again/a.glb -o out --emit gltf", 2).says("would overwrite the source");
    assert!(scratch.read("out/a.glb") == copy);
    for damaged in [&copy[..copy.len() / 2], &[0; 100], &[]] {
        scratch.write("out/a.glb", damaged).run("bake m -o out --emit gltf", 0);
        assert!(scratch.read("out/a.glb") == copy);
    }
    // A copy that was moved over its source is the only one left.
    scratch
        .write("other/a.glb", &glb)
        .write("m/a.glb", &copy)
        .run("bake other -o m --emit gltf", 2)
        .says("left alone");
    let edited = r#"{"asset": {"version": "2.0"},}"#;
    scratch.write("out/a.glb", edited).run("bake m -o out --emit gltf", 2).says("left alone");
}

#[test]
fn prune_spares_copies_links_and_what_is_not_mounted() {
    let (scratch, glb) = (Scratch::new(), Gltf::of(&TETRAHEDRON).glb());
    scratch.write("m/sub/a.glb", &glb).write("disk/b.obj", rod(1.0)).link("m/lib", "../disk");
    let bake = || scratch.run("bake m -o out --emit json,gltf --prune --manifest all.h", 0);
    bake();
    for place in ["out/a.glb", "out/keep/sub/a.glb", "out/x/y/z/a.glb"] {
        scratch.write(place, scratch.read("out/sub/a.glb"));
    }
    scratch.write("gone/c.obj", rod(1.0)).run("bake gone -o elsewhere", 0);
    fs::remove_dir_all(scratch.path("gone")).unwrap();
    scratch.link("out/away", "../elsewhere");
    let (before, header) = (scratch.files("elsewhere"), scratch.read("all.h"));
    fs::rename(scratch.path("disk"), scratch.path("unplugged")).unwrap();
    assert!(!bake().says("m/lib: the link leads nowhere").err.contains("pruned"));
    fs::create_dir(scratch.path("disk")).unwrap();
    assert!(!bake().says("is it mounted?").err.contains("pruned"));
    assert_eq!((scratch.files("elsewhere"), scratch.read("all.h")), (before, header));
    scratch.write("loose/d.obj", rod(1.0)).run("bake loose -o deep/down", 0);
    fs::rename(scratch.path("deep/down"), scratch.path("moved")).unwrap();
    scratch.run("bake m/sub -o moved --prune", 0);
    assert!(scratch.path("moved/d.obj.collider.json").exists());
    scratch.write("disk/other.obj", rod(1.0));
    bake().says("pruned: out/lib/b.obj.collider.json").says("1 pruned");
}

#[test]
fn manifests_keep_what_failed_and_survive_a_missing_input() {
    let (scratch, glb) = (Scratch::new(), Gltf::of(&TETRAHEDRON).glb());
    scratch.write("m/a.glb", &glb).write("m/b.obj", rod(1.0)).write("m/c.glb", &glb);
    let flags = "-o out --emit gltf --scale 2 --parts -m exact,ritter --manifest a.h --manifest a.csv --manifest a.json";
    scratch.run(&format!("bake m {flags}"), 0);
    let manifests =
        || (scratch.read("a.h"), scratch.read("a.csv"), scratch.json("a.json")["models"].take());
    let before = manifests();
    scratch.run(&format!("bake m/*.obj {flags}"), 2).says("left alone");
    assert!(manifests() == before);
    scratch.write("m/a.glb", "glTF").write("m/b.obj", "v 1");
    for _ in 0..2 {
        scratch.run(&format!("bake m {flags}"), 2).says("2 failed");
        assert!(manifests() == before);
    }
}
