use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

#[test]
fn sidecars_go_beside_the_models_or_mirror_them() {
    let scratch = Scratch::new();
    scratch.write("m/deep/a.obj", rod(2.0)).write("other/b.obj", rod(3.0));
    scratch.run("bake m", 0).says("m/deep/a.obj").says("2.00000");
    let record = scratch.json("m/deep/a.obj.collider.json");
    assert_eq!((&record["format"], &record["version"]), (&"bsphere".into(), &1.into()));
    assert_eq!(record["models"][0]["path"], "a.obj");
    assert_near(&record["models"][0]["sphere"]["radius"], 2.0);

    scratch.run("bake m other/b.obj --out-dir out", 0);
    assert_eq!(
        scratch.json("out/deep/a.obj.collider.json")["models"][0]["path"],
        "../../m/deep/a.obj"
    );
    assert_eq!(scratch.json("out/b.obj.collider.json")["models"][0]["path"], "../other/b.obj");
}

#[test]
fn two_inputs_for_one_output_stop_everything() {
    let scratch = Scratch::new();
    scratch.write("a/0.obj", rod(1.0)).write("a/x.obj", rod(1.0)).write("b/x.obj", rod(2.0));
    scratch.run("bake a b --out-dir out", 2).says("a/x.obj and b/x.obj would both write");
    assert!(!scratch.path("out").exists());
}

#[test]
fn only_what_changed_is_baked_again() {
    let scratch = Scratch::new();
    let gltf = Gltf::of(&TETRAHEDRON);
    scratch
        .write("m/a.obj", rod(1.0))
        .write("m/b.gltf", gltf.with_uri("b.bin"))
        .write("m/b.bin", &gltf.bin);
    let bake = |flags: &str, summary: &str| {
        scratch.run(&format!("bake m --manifest all.json{flags}"), 0).says(summary);
    };
    bake("", "2 baked, 0 unchanged, 0 failed");
    let outputs = ["m/a.obj.collider.json", "m/b.gltf.collider.json", "all.json"];
    outputs.iter().for_each(|output| scratch.age(output));
    scratch.write("m/a.obj", rod(1.0));
    bake("", "0 baked, 2 unchanged");
    assert_eq!(outputs.map(|output| scratch.is_aged(output)), [true; 3]);

    scratch.write("m/b.bin", Gltf::of(&TETRAHEDRON.map(|x| x * 2.0)).bin);
    bake("", "1 baked, 1 unchanged");
    assert_eq!(outputs.map(|output| scratch.is_aged(output)), [true, false, false]);
    let edited = String::from_utf8(scratch.read(outputs[0]))
        .unwrap()
        .replace("\"radius\": 1", "\"radius\": 7");
    scratch.write(outputs[0], edited).write(outputs[1], "{\n  \"format\": \"bsph");
    bake("", "2 baked");
    for flags in
        [" --force", " --padding 1", " --parts", " --method ritter", " --scene 0", " --axes y,x,z"]
    {
        bake(flags, "2 baked");
    }
}

#[test]
fn check_writes_nothing_and_names_each_output() {
    let scratch = Scratch::new();
    scratch
        .write("m/gone.obj", rod(1.0))
        .write("m/grown.obj", rod(2.0))
        .write("m/same.obj", rod(1.0));
    scratch.run("bake m -o out", 0);
    assert_eq!(scratch.run("bake m -o out --check", 0).out, "");
    fs::remove_file(scratch.path("m/gone.obj")).unwrap();
    scratch.write("m/grown.obj", rod(3.0)).write("m/new.obj", rod(4.0));
    let before: Vec<_> = scratch.files(".").iter().map(|file| scratch.read(file)).collect();
    assert_eq!(
        with_slashes(
            &scratch.run("bake m -o out --check --manifest all.csv --depfile all.d", 1).out
        ),
        "stale: out/grown.obj.collider.json (radius 2.0000005 -> 3.0000007, +50.0%)
missing: out/new.obj.collider.json (radius would be 4.000001)
missing: all.csv
orphaned: out/gone.obj.collider.json (radius was 1.0000002; ../m/gone.obj is gone)
"
    );
    assert_eq!(
        scratch.files(".").iter().map(|file| scratch.read(file)).collect::<Vec<_>>(),
        before
    );
    scratch.write("m/bad.obj", "f 1 2 3\n").run("bake m -o out --check", 2);
}

#[test]
fn prune_removes_our_orphans_and_nothing_else() {
    let scratch = Scratch::new();
    let glb = Gltf::of(&TETRAHEDRON).glb();
    scratch.write("m/a.glb", &glb).write("other/b.obj", rod(1.0));
    scratch.run("bake m other -o out --emit json,gltf", 0);
    scratch.write("out/backup.collider.json", scratch.read("out/a.glb.collider.json"));
    scratch.write("out/kept.glb", scratch.read("out/a.glb")).write("out/theirs.glb", &glb);
    scratch.write("out/c.obj.collider.json", r#"{"radius": 1}"#);
    fs::remove_file(scratch.path("m/a.glb")).unwrap();
    scratch.write("m/d.obj", rod(1.0)).run("bake m -o out", 0);
    assert_eq!(scratch.files("out").len(), 8);
    scratch.run("bake m -o out --prune", 0).says("2 pruned");
    let kept = [
        "b.obj.collider.json",
        "backup.collider.json",
        "c.obj.collider.json",
        "d.obj.collider.json",
        "kept.glb",
        "theirs.glb",
    ];
    assert_eq!(scratch.files("out"), kept.map(|name| format!("out/{name}")));
}

#[test]
fn a_failed_model_keeps_its_last_good_output() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).run("bake m --manifest all.json", 0);
    let good = scratch.read("m/a.obj.collider.json");
    scratch.write("m/a.obj", "v 1 2").write("m/b.obj", rod(9.0));
    scratch
        .run("bake m --manifest all.json --prune --max-radius 2", 2)
        .says("1 baked, 0 unchanged, 1 failed");
    assert_eq!(scratch.read("m/a.obj.collider.json"), good);
    let manifest = scratch.json("all.json");
    assert_near(&manifest["models"][0]["sphere"]["radius"], 1.0);
    assert_eq!(
        (&manifest["errors"][0]["path"], &manifest["models"][1]["path"]),
        (&"m/a.obj".into(), &"m/b.obj".into())
    );
}

#[test]
fn outputs_are_the_same_from_any_folder_alone_or_together() {
    let (here, there) = (Scratch::with_models(), Scratch::with_models());
    here.run("bake models -o out --emit json,gltf --manifest out/all.json", 0);
    there.write(
        "elsewhere/list.txt",
        "\u{feff}../models/ship.obj \r\n\r\n\"../models/chest.glb\"\r\n",
    );
    let run = |line: &str| Run::of(there.command(line).current_dir(there.path("elsewhere")));
    run("bake --files-from list.txt -o ../out --emit json,gltf --jobs 1").says("2 baked");
    let absolute = there.path("models").display().to_string().replace(' ', "~");
    run(&format!(
        "bake {absolute} ../models/ship.obj -o ../out/ --emit json,gltf --manifest ../out/all.json"
    ))
    .says("2 unchanged");
    assert_eq!(here.files("out"), there.files("out"));
    for file in here.files("out") {
        assert!(here.read(&file) == there.read(&file), "{file}");
    }
}

#[test]
fn a_list_can_come_from_standard_input() {
    let scratch = Scratch::new();
    scratch.write("a b.obj", rod(1.0)).write("c.obj", rod(1.0)).write("list", "a b.obj\0c.obj\0");
    let list = fs::File::open(scratch.path("list")).unwrap();
    Run::of(scratch.command("bake --files-from -").stdin(list)).says("2 baked");
}

#[test]
fn readers_never_see_half_a_file_while_bakes_race_or_die() {
    let scratch = Scratch::new();
    let parts: String = (0..3000).map(|part| format!("o {part}\nv {part} 0 0\np -1\n")).collect();
    scratch.write("a.obj", parts).run("bake a.obj --parts", 0);
    let whole = scratch.read("a.obj.collider.json");
    for round in 0..10 {
        let start = || scratch.command("bake a.obj --parts --force --quiet").spawn().unwrap();
        let (mut doomed, mut other) = (start(), start());
        for poll in 0.. {
            assert!(scratch.read("a.obj.collider.json") == whole);
            if poll == round * 20 {
                doomed.kill().unwrap();
            }
            if other.try_wait().unwrap().is_some() {
                break;
            }
        }
        assert!(other.wait().unwrap().success());
        doomed.wait().unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).run("bake m", 0);
    let good = scratch.read("m/a.obj.collider.json");
    scratch.write("m/a.obj", rod(2.0));
    let script = r#"trap '' XFSZ; ulimit -f 0; "$0" bake m; echo "exit $?""#;
    scratch
        .tool("sh", &["-c", script, PROGRAM])
        .says("cannot write m/a.obj.collider.json")
        .says("exit 2");
    assert_eq!(scratch.read("m/a.obj.collider.json"), good);
    assert_eq!(scratch.files("m").len(), 2);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_loops_end() {
    let scratch = Scratch::new();
    scratch
        .write("m/sub/a.obj", rod(1.0))
        .write("shared/b.obj", rod(1.0))
        .write("m/._a.obj", [0, 5, 22, 7]);
    for (link, target) in [
        ("m/sub/up", ".."),
        ("m/self", "self"),
        ("m/lib", "../shared"),
        ("m/lib2", "../shared"),
        ("shared/back", "../m"),
    ] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    scratch.run("bake m -o out", 0);
    assert_eq!(
        scratch.files("out"),
        [
            "out/lib/b.obj.collider.json",
            "out/lib2/b.obj.collider.json",
            "out/sub/a.obj.collider.json"
        ]
    );
    std::os::unix::fs::symlink("nowhere", scratch.path("m/broken.obj")).unwrap();
    scratch.run("bake m -o out", 2).says("m/broken.obj");
}

#[test]
fn a_missing_folder_costs_no_output() {
    let scratch = Scratch::new();
    scratch.write("m/sub/a.obj", rod(1.0)).run("bake m m/sub -o out --manifest all.json", 0);
    assert_eq!(scratch.json("all.json")["models"].as_array().unwrap().len(), 1);
    let manifest = scratch.read("all.json");
    fs::rename(scratch.path("m"), scratch.path("away")).unwrap();
    scratch.run("bake m -o out --manifest all.json --prune", 2).says("left alone");
    assert_eq!((scratch.read("all.json"), scratch.files("out").len()), (manifest, 2));
}

#[test]
fn no_list_replaces_a_file_that_was_read() {
    let (scratch, gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    scratch
        .write("a.gltf", gltf.with_uri("a.bin"))
        .write("a.bin", &gltf.bin)
        .write("list.csv", "a.gltf");
    scratch.run("bake a.gltf --depfile ./a.bin", 2).says("refusing to overwrite");
    scratch
        .run("bake --files-from list.csv --manifest list.csv", 2)
        .says("would overwrite the source");
    assert_eq!((scratch.read("a.bin"), scratch.read("list.csv")), (gltf.bin, b"a.gltf".into()));
}

#[test]
fn an_upgrade_that_changes_no_number_passes_the_check() {
    let scratch = Scratch::new();
    for name in ["a.x", "a.x.collider.json"] {
        scratch.write(name, fs::read(project("tests/data/first-release").join(name)).unwrap());
    }
    scratch.run("bake a.x --check", 0);
    scratch.run("bake a.x --check --padding 1", 1);
    scratch.run("bake a.x", 0).says("1 baked");
    scratch.run("bake a.x", 0).says("1 unchanged");
}

#[test]
fn check_covers_every_output_that_is_there_and_says_what_changed() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).run("bake m -o out --emit json,collider --shape box", 0);
    scratch.run("bake m -o out --check --shape box", 0);
    scratch.run("bake m -o out --check --shape capsule", 1).says("a.obj.collider.json (shape");
    scratch.write("m/a.obj", rod(9.0));
    scratch.run("bake m -o out --shape box", 0).says("a.obj.collider.glb is from an earlier bake");
    let run = scratch.run("bake m -o out --check --shape box", 1);
    assert_eq!(run.says("stale: out/a.obj.collider.glb (radius 1").out.lines().count(), 1);
}

#[test]
fn a_checkout_with_crlf_passes_the_check() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0));
    scratch.write("m/b.gltf", [&Gltf::of(&TETRAHEDRON).embedded()[..], b"\n"].concat());
    let lists = "--manifest out/a.json --manifest out/a.h --manifest out/a.csv";
    let bake = format!("bake m -o out --emit json,gltf,collider --scale 2 {lists}");
    scratch.run(&bake, 0);
    for file in scratch.files(".").iter().filter(|file| !file.ends_with(".glb")) {
        scratch.write(file, String::from_utf8(scratch.read(file)).unwrap().replace('\n', "\r\n"));
    }
    scratch.run(&format!("{bake} --check"), 0);
}

#[test]
fn our_own_outputs_in_a_glob_are_passed_over() {
    let scratch = Scratch::new();
    scratch.write("a.obj", rod(1.0)).run("bake a.obj --emit json,collider", 0);
    for command in ["inspect", "bake", "preview -o a.html"] {
        scratch.run(&format!("{command} a.obj a.obj.collider.glb a.obj.collider.json"), 0);
    }
    assert_eq!(scratch.files(".").len(), 4);
}
