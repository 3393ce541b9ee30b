//! One model as one action: `--output`, `--base`, `--no-config` and `merge`.

use crate::{Scratch, assert_near, rod};

const MODELS: [&str; 4] = ["chest.glb", "gem.vb", "ship.obj", "windmill.gltf"];

#[test]
fn a_merged_manifest_has_the_bytes_of_a_single_bake() {
    for base in ["", " --base .", " --base models"] {
        let scratch = Scratch::with_models();
        let flags = format!("--clips --parts --spheres 3{base}");
        let manifests = |name: &str| {
            ["json", "csv", "h"].map(|end| format!("--manifest {name}/all.{end}")).join(" ")
        };
        let all = MODELS.map(|name| format!("models/{name}")).join(" ");
        scratch.run(&format!("bake {all} -o one {flags} {}", manifests("one")), 0);
        for (nth, name) in MODELS.iter().enumerate() {
            scratch.run(
                &format!("bake models/{name} --output parts/{nth}/x.collider.json {flags}"),
                0,
            );
        }
        std::fs::remove_dir_all(scratch.path("models")).unwrap();
        scratch.run(&format!("merge parts {}", manifests("two")), 0).says("4 merged, 0 failed");
        for end in ["json", "csv", "h"] {
            assert_eq!(
                scratch.read(&format!("one/all.{end}")),
                scratch.read(&format!("two/all.{end}")),
                "{base}"
            );
        }
    }
}

#[test]
fn with_a_base_no_byte_depends_on_where_outputs_go() {
    let scratch = Scratch::with_models();
    for out in ["build", "far/away/build"] {
        scratch.run(
            &format!("bake models --base . -o {out} --emit json,collider --manifest {out}/all.h"),
            0,
        );
    }
    for file in scratch.files("build") {
        assert_eq!(scratch.read(&file), scratch.read(&format!("far/away/{file}")), "{file}");
    }
    assert_eq!(
        scratch.json("build/ship.obj.collider.json")["models"][0]["path"],
        "models/ship.obj"
    );
    assert!(
        String::from_utf8(scratch.read("build/all.h"))
            .unwrap()
            .contains(" collider_models_ship_obj ")
    );
    scratch.run("bake models --base . -o build --emit json,collider --check", 0);
    scratch.run("bake models --base nowhere", 2).says("no such folder");
}

#[test]
fn only_the_base_tells_whether_a_based_output_is_an_orphan() {
    for out in [" -o out", ""] {
        let scratch = Scratch::new();
        scratch
            .write("models/a.obj", rod(1.0))
            .write("models/b.obj", rod(2.0))
            .write("models/c.obj", rod(3.0));
        scratch.run(&format!("bake models --base .{out}"), 0);
        std::fs::remove_file(scratch.path("models/b.obj")).unwrap();
        let count = || scratch.files(".").iter().filter(|name| name.ends_with(".json")).count();
        scratch.run(&format!("bake models/a.obj --prune{out}"), 0);
        assert_eq!(count(), 3);
        scratch.run(&format!("bake models --base . --prune{out}"), 0).says("1 pruned");
        assert_eq!(count(), 2);
    }
}

#[test]
fn a_walk_knows_a_based_copy_from_a_model() {
    let scratch = Scratch::with_models();
    scratch.run("bake models --base . -o models/out --emit gltf", 0);
    assert_eq!(
        scratch.run("inspect models --format json", 0).json()["models"].as_array().unwrap().len(),
        9
    );
    scratch.run("inspect models/out/windmill.gltf", 0);
}

#[test]
fn output_takes_one_model_and_harms_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.obj", rod(1.0)).write("b.obj", rod(2.0));
    for line in [
        "a.obj b.obj --output x.json",
        ". --output x.json",
        "a.obj --emit json,collider --output x",
    ] {
        scratch.run(&format!("bake {line}"), 2).says("one model");
    }
    scratch.run("bake a.obj --output a.obj", 2).says("overwrite the source");
    scratch.run("bake a.obj --output b.obj", 2).says("not a sidecar");
    scratch.run("bake a.obj --emit gltf --output c.glb", 2).says("only glTF");
    assert_eq!(scratch.files("."), ["./a.obj", "./b.obj"]);
    assert_eq!(scratch.read("b.obj"), rod(2.0).as_bytes());
    scratch.run("bake a.obj --output out/x --check", 1).says("missing");
    scratch.run("bake a.obj --output out/x", 0);
    scratch.run("bake a.obj --output out/x --check", 0);
    assert_eq!(scratch.json("out/x")["models"][0]["path"], "../a.obj");
}

#[test]
fn no_config_reads_none() {
    let scratch = Scratch::new();
    scratch.write("a.obj", rod(1.0)).write("bsphere.toml", "scale = 3");
    assert_near(&scratch.inspect("a.obj")["sphere"]["radius"], 3.0);
    assert_near(&scratch.inspect("a.obj --no-config")["sphere"]["radius"], 1.0);
}

#[test]
fn merge_writes_nothing_unless_every_record_is_sound() {
    let scratch = Scratch::new();
    scratch
        .write("a.obj", rod(1.0))
        .write("b.obj", rod(2.0))
        .write("cut.json", "{\"format\": \"bsph");
    for line in
        ["a.obj --output 1.json", "a.obj --output deep/2.json", "b.obj --output 3.json --base ."]
    {
        scratch.run(&format!("bake {line}"), 0);
    }
    for (records, cause) in [
        ("1.json deep/2.json", "both hold a record for a.obj"),
        ("1.json 3.json", "with --base"),
        ("1.json cut.json", "cut.json: not a collider record"),
        ("1.json gone.json", "gone.json"),
        ("deep", "no records"),
    ] {
        scratch.run(&format!("merge {records} --manifest all.json"), 2).says(cause);
        assert!(!scratch.path("all.json").exists());
    }
    scratch.run("merge 1.json --manifest 1.json", 2).says("overwrite the source");
    scratch.run("merge 1.json 3.json --base . --manifest all.json", 0).says("2 merged");
}

#[test]
fn merge_passes_on_the_failures_in_a_manifest() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).write("m/bad.obj", "v 1 2 x\n");
    scratch.run("bake m --manifest one.json", 2);
    scratch
        .run("merge one.json --manifest two.json", 2)
        .says("m/bad.obj")
        .says("1 merged, 1 failed");
    assert_eq!(scratch.read("one.json"), scratch.read("two.json"));
}

#[test]
fn merge_refuses_records_that_were_moved() {
    let scratch = Scratch::new();
    scratch.write("models/a.obj", rod(1.0)).run("bake models -o out", 0);
    scratch.write("ci/job/out/a.obj.collider.json", scratch.read("out/a.obj.collider.json"));
    scratch.run("merge ci --manifest all.h", 2).says("seems to have been moved");
    std::fs::remove_dir_all(scratch.path("models")).unwrap();
    scratch.run("merge ci --manifest all.h", 2).says("seems to have been moved");
    assert!(!scratch.path("all.h").exists());
    scratch.run("merge out --manifest all.json", 0);
    assert_eq!(scratch.json("all.json")["models"][0]["path"], "models/a.obj");
}
