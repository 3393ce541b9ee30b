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
        ("bake -o out --depfile m/a.obj m/b.obj", "m/a.obj: it is not a depfile"),
        ("bake -o out --depfile m/old.blend m/b.obj", "not a depfile"),
        ("bake -o out --depfile m/notes.txt m/b.obj", "not a depfile"),
        ("bake -o out --depfile m/b.mtl m/b.obj", "not a depfile"),
        ("bake -o out --depfile to-a.d m/b.obj", "not a depfile"),
        ("bake -o out --depfile to-toml.d m/b.obj", "would overwrite the source"),
        ("bake -o out --depfile m/bsphere.toml m/b.obj", "would overwrite the source"),
        ("bake -o out --depfile bsphere.toml m/b.obj", "is for settings"),
        ("bake -o out --depfile own.toml --config own.toml m", "would overwrite the source"),
        ("bake -o out --manifest model.h m", "not a manifest"),
        ("bake -o out --manifest m/schema.json m", "not a manifest"),
        ("preview m/truck.gltf -o m/my~truck.png", "not a preview"),
        ("preview m/truck.gltf -o real.png", "not a preview"),
        ("preview m -o m/tex/wood~grain.png", "not a preview"),
        ("preview m -o m/a~bump.png", "not a preview"),
        ("preview m -o m/tiger.png", "not a preview"),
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
        .says("which still exists");
    let edited = r#"{"asset": {"version": "2.0"},}"#;
    scratch.write("out/a.glb", edited).run("bake m -o out --emit gltf", 2).says("not a glTF copy");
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

#[test]
fn an_output_replaces_only_an_empty_file_or_its_own_kind() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).write("m/b.obj", rod(2.0));
    scratch.run("bake m -o out --emit json,collider --manifest all.json --manifest all.h", 0);
    (scratch.write("main.c", "int main(void) { return 0; }").write("zeros.bin", [0; 36]))
        .write("package.json", r#"{"name": "game"}"#)
        .write("game.h", "#define LIVES 3")
        .write("scores.csv", "path,score\n")
        .write("main.d", "void main() {}")
        .write("index.html", "<!doctype html>\n<title>Game</title>")
        .write("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\x01")
        .write("m/a.obj.collider.json", r#"{"hand": "made",}"#)
        .write("newer.json", r#"{"format": "bsphere", "version": 2, "models": {}}"#);
    let before = contents(&scratch);
    for line in [
        "bake m/a.obj",
        "bake m/a.obj --force",
        "bake m/a.obj --output main.c",
        "bake m/a.obj --output all.json",
        "bake m/a.obj --output newer.json",
        "bake m/a.obj --output out/b.obj.collider.json",
        "bake m/a.obj --output out/a.obj.collider.glb",
        "bake m/a.obj --emit collider --output zeros.bin",
        "bake m/a.obj --emit collider --output out/b.obj.collider.glb",
        "bake m -o out --manifest package.json",
        "bake m -o out --manifest game.h",
        "bake m -o out --manifest scores.csv",
        "bake m -o out --depfile main.d",
        "merge out --manifest package.json",
        "merge --manifest out/a.obj.collider.json out/b.obj.collider.json",
        "preview m -o index.html",
        "preview m -o photo.png",
    ] {
        scratch.run(line, 2).says("refusing to overwrite");
        assert!(contents(&scratch) == before, "{line}");
    }
    scratch.write("empty", "").run("bake m/a.obj --output empty", 0);
    fs::remove_file(scratch.path("m/a.obj")).unwrap();
    scratch.run("bake m/b.obj --output empty", 0);
    assert_eq!(scratch.json("empty")["models"][0]["path"], "m/b.obj");
}

#[test]
fn a_damaged_output_of_any_kind_is_redone() {
    let scratch = Scratch::new();
    scratch.write("m/a.gltf", Gltf::of(&TETRAHEDRON).embedded());
    let lists = "--manifest out/a.json --manifest out/a.h --manifest out/a.csv --depfile out/a.d";
    let bake = format!("bake m -o out --emit json,gltf,collider {lists}");
    scratch.run(&bake, 0);
    for file in scratch.files("out") {
        let whole = scratch.read(&file);
        let half = &whole[..whole.len() / 2];
        let mut damages = vec![half.to_vec(), vec![0; whole.len()], [half, &[0; 99]].concat()];
        if file.ends_with("json") {
            damages.extend([whole[..9].to_vec(), [b"<<<<<<< HEAD\n", &whole[..]].concat()]);
        }
        for damaged in damages {
            scratch.write(&file, damaged).run(&bake, 0);
            assert!(scratch.read(&file) == whole, "{file}");
        }
    }
}

#[test]
fn a_rewrite_keeps_the_mode_and_goes_through_a_link() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).run("bake m/a.obj --output game/deep/a.json", 0);
    let target = scratch.path("game/deep/a.json");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    scratch
        .link("link.json", "game/deep/a.json")
        .run("bake m/a.obj --output link.json --padding 1", 0);
    assert!(scratch.path("link.json").is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    scratch.run("bake m/a.obj --output game/deep/a.json --padding 1 --check", 0);

    scratch.link("m/a.obj.collider.json", "../outside.json");
    scratch.run("bake m --root m", 2).says("the link leads outside the root");
    assert!(!scratch.path("outside.json").exists());
}

#[test]
fn a_run_without_models_touches_nothing() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).write("n/b.obj", rod(1.0)).write("list", "");
    scratch.run("bake m n -o out --manifest all.h", 0);
    fs::remove_file(scratch.path("m/a.obj")).unwrap();
    let before = contents(&scratch);
    for paths in ["m", "--files-from list", "out/b.obj.collider.json"] {
        let line = format!("bake {paths} -o out --manifest all.h --depfile all.d --prune");
        scratch.run(&line, 2).says("no models were found");
        scratch.run(&format!("inspect {paths}"), 2).says("no models were found");
    }
    // An empty folder may be a mount point.
    scratch.run("bake m n -o out --manifest all.h --prune", 0).says("is it mounted?");
    assert!(contents(&scratch) == before);
}

#[test]
fn bases_that_share_a_folder_leave_each_other_s_outputs_alone() {
    let scratch = Scratch::new();
    for name in ["props/crate.obj", "props/old.obj", "ships/scout.obj"] {
        scratch.write(name, rod(1.0));
    }
    scratch.run("bake props -o out --base props", 0);
    fs::remove_file(scratch.path("props/old.obj")).unwrap();
    for _ in 0..2 {
        assert!(!scratch.run("bake ships -o out --base ships --prune", 0).err.contains("pruned"));
    }
    scratch.write("ships/crate.obj", rod(5.0));
    scratch.run("bake ships -o out --base ships", 2).says("which still exists");
    scratch
        .run("bake props -o out --base props --prune", 0)
        .says("1 unchanged, 0 failed, 1 pruned");
    assert!(scratch.path("out/scout.obj.collider.json").exists());
}
