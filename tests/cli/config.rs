use crate::*;

const CONFIG: &str = r#"
padding = 1
exclude = ["wip", "*.old.obj"]

[[rule]]
glob = "props/**"
scale = 0.5
method = ["ritter", "exact"]

[[rule]]
glob = ["*.OBJ"]
exclude = "top.obj"
padding = 2.0

[[rule]]
glob = "dumps/*"
fvf = 0x12
"#;

#[test]
fn flags_win_over_later_rules_over_earlier_ones_over_defaults() {
    let scratch = Scratch::new();
    scratch
        .write("game/bsphere.toml", CONFIG)
        .write("game/dumps/a.vb", [0; 48])
        .write("game/b.vb", [0; 48]);
    for name in ["top.obj", "props/deep/a.obj", "props/a.old.obj", "props/wip/a.obj"] {
        scratch.write(format!("game/{name}"), rod(4.0));
    }
    for _ in 0..2 {
        scratch.run("bake game --manifest all.json", 0);
        let models = scratch.json("all.json")["models"].take();
        let paths: Vec<_> = models.as_array().unwrap().iter().map(|model| &model["path"]).collect();
        assert_eq!(paths, ["game/dumps/a.vb", "game/props/deep/a.obj", "game/top.obj"]);
        assert_eq!(
            (&models[0]["vertices"], &models[1]["sphere"]["method"]),
            (&2.into(), &"ritter".into())
        );
        assert_near(&models[1]["sphere"]["radius"], 4.0);
        assert_near(&models[2]["sphere"]["radius"], 5.0);
    }
    assert_near(&scratch.inspect("game/props/deep/a.obj --padding 0")["sphere"]["radius"], 2.0);
    assert_near(&scratch.inspect("game/props/wip/a.obj")["sphere"]["radius"], 4.0);
    scratch.write("other.toml", "[[rule]]\nglob = 'game/top.obj'\nscale = 10\n");
    assert_near(&scratch.inspect("game/top.obj --config other.toml")["sphere"]["radius"], 40.0);
}

#[test]
fn a_fault_in_the_file_names_its_line_and_stops_the_run() {
    let scratch = Scratch::new();
    scratch.write("a.obj", rod(1.0));
    for (config, cause) in [
        ("scale = 1\npading = 1", "bsphere.toml: line 2: unknown key `pading`"),
        ("[rule]\nglob = '*'", "write [[rule]]"),
        ("[[rule]]\nglob = '*'\n\nmax_radius = 1", "line 4: unknown key `max_radius`"),
        ("\nscale = -1", "line 2: a scale must be a positive number"),
        ("method = 'welzl'", "line 1: 'welzl' is not a method"),
        ("\n[[rule]]\nscale = 2", "line 2: a [[rule]] needs a `glob`"),
        ("glob = '*'", "line 1: `glob` belongs in a [[rule]]"),
        ("exclude = 'a['", "line 1: error parsing glob"),
        ("padding =\u{a0}1", "no-break"),
        ("padding = 0,5", "line 1:"),
        ("min-radius = 2\nmax-radius = 1", "is above the maximum"),
        ("[[rule]]\nglob = '*'\nout-dir = 'a'", "line 3: `out-dir` belongs at the top"),
        ("\nout_dir = 'a'", "line 2: unknown key `out_dir`; write `out-dir`"),
        ("\nemit = 'fbx'", "line 2: 'fbx' is none of json"),
        ("emit = 'gltf'", "`out-dir` in bsphere.toml"),
        ("\nmanifest = 'all.txt'", "line 2: a manifest's name must end in"),
        ("out-dir = ''", "line 1: the path is empty"),
        (r#"out-dir = "..\build""#, "single quotes"),
        (r#"out-dir = "..\out""#, "single quotes"),
        ("version = 2\nfuture = true", "version 2 is newer"),
    ] {
        scratch.write("bsphere.toml", config).run("bake a.obj", 2).says(cause);
    }
    assert_eq!(scratch.files(".").len(), 2);
}

#[test]
fn a_flag_that_overrides_a_rule_is_mentioned_once() {
    let scratch = Scratch::new();
    let config = "padding = 1\n[[rule]]\nglob = '*'\nscale = 2\n[[rule]]\nglob = 'b*'\nscale = 3";
    scratch.write("bsphere.toml", config).write("a.obj", rod(1.0)).write("b.obj", rod(1.0));
    for command in ["bake .", "inspect .", "hit a.obj b.obj"] {
        let run = scratch.run(&format!("{command} --scale 5 --padding 0"), 0);
        run.says("bsphere.toml: line 4: --scale overrides");
        assert_eq!(run.err.matches("[override]").count(), 1, "{run:?}");
    }
    assert!(!scratch.run("inspect b.obj --scale 3", 0).err.contains("override"));
}

#[test]
fn a_model_out_of_bounds_exits_1_with_a_hint() {
    let scratch = Scratch::new();
    scratch.write("a.obj", rod(90.0));
    // The second run finds the sidecar current, and must object all the same.
    for command in ["inspect", "bake", "bake"] {
        let run = scratch.run(&format!("{command} a.obj --min-radius 0.5 --max-radius 3"), 1);
        run.says("a.obj: radius 90.0000 is above the maximum of 3; it would fit if these are centimetres (--scale 0.01)");
    }
    scratch.run("inspect a.obj --min-radius 2 --max-radius 3", 1).says("inches");
    assert!(
        !scratch.run("inspect a.obj --min-radius 91 --max-radius 92", 1).err.contains("would fit")
    );
    scratch.run("inspect a.obj --min-radius 90 --max-radius 90", 0);
    scratch
        .write("far.obj", "v 100 0 0\nv 101 0 0\n")
        .run("bake far.obj", 0)
        .says("far from the model's origin");
}

#[test]
fn settings_lists_and_records_are_read_however_they_are_saved() {
    let scratch = Scratch::new();
    scratch.write("船 1.obj", rod(1.0)).run("bake 船~1.obj", 0);
    let record = String::from_utf8(scratch.read("船 1.obj.collider.json")).unwrap();
    let [configs, lists, records] =
        ["[[rule]]\nglob = '船 *'\nscale = 3\n", "./船 1.obj\n", &record].map(saved::as_saved);
    for ((config, list), record) in configs.iter().zip(lists).zip(records) {
        scratch
            .write("my.toml", config)
            .write("list", list)
            .write("船 1.obj.collider.json", record);
        assert_near(
            &scratch.inspect("--config my.toml --files-from list")["sphere"]["radius"],
            3.0,
        );
        scratch.run("hit 船~1.obj.collider.json sphere:1.9,0,0,1", 0);
        scratch.run("bake . --check", 0);
    }
    scratch
        .write("my.toml", b"\n# W\xfcrfel")
        .run("inspect . --config my.toml", 2)
        .says("line 2: the text is neither UTF-8");
}
