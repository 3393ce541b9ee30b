//! `emit`, `out-dir` and `manifest` as keys of `bsphere.toml`.

use crate::*;

const MANIFESTS: [&str; 3] = ["build/all.json", "build/all.csv", "build/all.h"];
const JOB: &str = r#"
out-dir = '..\build\colliders'
emit = ["json", "collider"]
manifest = ["../build/all.json", "../build/all.csv", "../build/all.h"]
spheres = 2
exclude = "wip"
"#;
/// The last two share a name in a header.
const MODELS: [&str; 4] =
    ["art/top.obj", "art/props/x.obj", "art/props/a-b.obj", "art/props/a_b.obj"];

fn art() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/bsphere.toml", JOB).write("art/wip/draft.obj", rod(9.0));
    for (index, model) in MODELS.iter().enumerate() {
        scratch.write(model, rod(index as f32 + 1.0));
    }
    scratch
}

fn contents(scratch: &Scratch, folder: &str) -> Vec<(String, String)> {
    let read = |name: String| (name.clone(), scratch.read(&name).escape_ascii().to_string());
    scratch.files(folder).into_iter().map(read).collect()
}

fn manifests(scratch: &Scratch) -> [String; 3] {
    MANIFESTS.map(|name| String::from_utf8(scratch.read(name)).unwrap())
}

fn chest() -> Vec<u8> {
    fs::read(project("models/chest.glb")).unwrap()
}

#[test]
fn the_keys_do_what_the_flags_do_for_any_argument() {
    let by_flags = art();
    let lists = MANIFESTS.map(|name| format!("--manifest {name}")).join(" ");
    by_flags.write("art/bsphere.toml", "spheres = 2\nexclude = 'wip'");
    by_flags.run(&format!("bake art -o build/colliders --emit json,collider {lists}"), 0);
    let expected = contents(&by_flags, "build");
    for arguments in [&["art"][..], &["."], &["art/props", "art/top.obj"], &MODELS] {
        let scratch = art();
        scratch.run("bake art --check", 1).says("missing: build/all.h");
        for argument in arguments {
            scratch.run(&format!("bake {argument}"), 0);
        }
        assert_eq!(contents(&scratch, "build"), expected, "{arguments:?}");
        for argument in ["art", "art/props", "art/top.obj"] {
            scratch.run(&format!("bake {argument} --check"), 0);
        }
        let mut inside = scratch.command("bake x.obj --force");
        assert_eq!(Run::of(inside.current_dir(scratch.path("art/props"))).code, 0);
        assert_eq!(contents(&scratch, "build"), expected);
    }
}

#[test]
fn a_bake_of_one_model_keeps_the_entries_and_errors_of_the_others() {
    let scratch = art();
    scratch.run("bake art", 0);
    scratch.write("art/props/x.obj", "v 1 2\n").write("art/new.obj", "v nan 0 0\n");
    scratch.run("bake art", 2);
    scratch.write("art/props/a-b.obj", rod(7.0)).run("bake art/props/a-b.obj", 0);
    let after_one = manifests(&scratch);
    assert_eq!(scratch.json(MANIFESTS[0])["errors"].as_array().unwrap().len(), 2);
    assert_near(&scratch.json(MANIFESTS[0])["models"][0]["sphere"]["radius"], 7.0);
    scratch.run("bake art", 2);
    assert_eq!(manifests(&scratch), after_one);
    scratch.run("bake art/top.obj --check", 0);

    // Neither a model that is excluded nor a filter on formats changes the list.
    scratch.run("bake art/wip/draft.obj", 0);
    assert_eq!(manifests(&scratch), after_one);
    scratch.write("art/chest.glb", chest()).run("bake art --formats gltf", 0);
    assert_eq!(scratch.json(MANIFESTS[0])["models"].as_array().unwrap().len(), 5);
}

#[test]
fn an_entry_outlasts_a_sidecar_that_is_missing_or_older() {
    let scratch = art();
    scratch.run("bake art", 0);
    let sidecar = "build/colliders/props/x.obj.collider.json";
    let older = scratch.read(sidecar);
    scratch.write("art/props/x.obj", rod(8.0)).run("bake art", 0);
    let expected = manifests(&scratch);
    scratch.write(sidecar, older).run("bake art/top.obj", 0);
    assert_eq!(manifests(&scratch), expected);
    fs::remove_file(scratch.path(sidecar)).unwrap();
    scratch.run("bake art/top.obj --check", 0);
}

#[test]
fn neighbours_that_share_a_manifest_keep_each_others_models() {
    let keys = "manifest = ['../build/all.json', '../build/all.csv', '../build/all.h']";
    for config in ["extend = '../shared/base.toml'", keys] {
        let scratch = Scratch::new();
        scratch.write("shared/base.toml", keys);
        for folder in ["a", "b"] {
            scratch.write(format!("{folder}/bsphere.toml"), config);
            scratch
                .write(format!("{folder}/deep/m.obj"), rod(1.0))
                .run(&format!("bake {folder}"), 0);
        }
        let one_by_one = manifests(&scratch);
        scratch.run("bake a --check", 0);
        fs::remove_dir_all(scratch.path("build")).unwrap();
        scratch.run("bake a b", 0);
        assert_eq!(manifests(&scratch), one_by_one);
    }
}

#[test]
fn flags_win_over_the_keys() {
    let scratch = art();
    scratch.run("bake art/top.obj --output one.json", 0);
    scratch.run("bake art/props/x.obj -o out --emit json --manifest out/x.json", 0);
    assert_eq!(scratch.files("out"), ["out/x.json", "out/x.obj.collider.json"]);
    assert_eq!(scratch.json("out/x.json")["models"].as_array().unwrap().len(), 1);
    assert!(!scratch.path("build").exists());
}

#[test]
fn each_file_has_its_own_outputs_and_orphans() {
    for base in ["", " --base ."] {
        let scratch = Scratch::new();
        for folder in ["a", "b"] {
            scratch
                .write(format!("{folder}/bsphere.toml"), "out-dir = 'out'\nmanifest = 'all.json'");
            scratch.write(format!("{folder}/m.obj"), rod(1.0));
            scratch.write(format!("{folder}/sub/n.obj"), rod(2.0));
        }
        scratch.write("c/m.obj", rod(1.0)).run(&format!("bake .{base}"), 0);
        for model in ["b/m.obj", "b/sub/n.obj", "a/m.obj", "c/m.obj"] {
            fs::remove_file(scratch.path(model)).unwrap();
        }
        scratch.run(&format!("bake a/sub --prune{base}"), 0);
        scratch.run(&format!("bake a/sub/n.obj --check{base}"), 0);
        scratch
            .run(&format!("bake . --check{base}"), 1)
            .says("orphaned: a/out/m.obj.collider.json");
        scratch.run(&format!("bake . --prune{base}"), 0);
        let mut sidecars = scratch.files(".");
        sidecars.retain(|name| name.ends_with(".collider.json"));
        assert_eq!(sidecars, ["./a/out/sub/n.obj.collider.json"], "{base}");
        assert_eq!(scratch.json("b/all.json")["models"], serde_json::json!([]));
    }
}

#[test]
fn two_files_may_not_send_models_to_one_output() {
    let scratch = Scratch::new();
    for folder in ["a", "b"] {
        scratch.write(format!("{folder}/bsphere.toml"), "out-dir = '../out'");
        scratch.write(format!("{folder}/m.obj"), rod(1.0));
    }
    scratch.run("bake a b", 2).says("would both write out/m.obj.collider.json");
    scratch.run("bake a", 0);
    scratch.run("bake b", 2).says("which still exists");
}

#[test]
fn no_command_takes_a_copy_for_a_model() {
    let scratch = Scratch::new();
    scratch.write("art/bsphere.toml", "out-dir = 'export'\nemit = 'gltf'\nmanifest = 'all.json'");
    scratch.write("art/a.glb", chest()).write("art/b.glb", chest()).run("bake art", 0);
    fs::remove_file(scratch.path("art/b.glb")).unwrap();
    let count = |record: Value| record["models"].as_array().unwrap().len();
    assert_eq!(count(scratch.run("inspect art --format json", 0).json()), 1);
    assert_eq!(count(scratch.run("inspect art/export --format json", 0).json()), 2);
    scratch.run("bake art --prune", 0);
    assert_eq!(scratch.files("art/export"), ["art/export/a.glb"]);
    assert_eq!(count(scratch.json("art/all.json")), 1);
}

#[test]
fn a_file_inside_the_root_sends_nothing_outside() {
    let scratch = Scratch::new();
    scratch.write("in/sub/a.obj", rod(1.0)).write("elsewhere/keep", "");
    for key in ["out-dir = '../out'", "manifest = '../all.h'"] {
        scratch.write("in/bsphere.toml", key);
        scratch.run("bake in --root in", 2).says("line 1").says("outside the root");
    }
    #[cfg(unix)]
    {
        scratch.write("in/bsphere.toml", "out-dir = 'out'").link("in/out/sub", "../../elsewhere");
        scratch.run("bake in/sub --root in", 2).says("outside the root");
    }
    assert_eq!(scratch.files("elsewhere"), ["elsewhere/keep"]);
    scratch.write("in/bsphere.toml", "").write("trusted.toml", "out-dir = 'out'");
    scratch.run("bake in/sub --root in --config trusted.toml", 0);
    assert_eq!(scratch.files("out"), ["out/in/sub/a.obj.collider.json"]);
}
