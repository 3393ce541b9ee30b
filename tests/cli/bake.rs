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
