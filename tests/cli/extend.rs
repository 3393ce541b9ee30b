//! `extend` in `bsphere.toml`.

use crate::*;

#[test]
fn the_nearer_file_wins_and_each_has_its_own_folder() {
    let scratch = Scratch::new();
    scratch
        .write("bsphere.toml", "out-dir = 'out'\npadding = 1\nexclude = 'art/props/old'\n[[rule]]\nglob = 'art/**'\nscale = 2\npadding = 3")
        .write("art/bsphere.toml", "extend = '../bsphere.toml'\npadding = 5")
        .write("art/props/bsphere.toml", "extend = '..\\bsphere.toml'\nexclude = 'wip'\n[[rule]]\nglob = '/b.obj'\npadding = 7");
    for name in ["a.obj", "b.obj", "old/c.obj", "wip/d.obj"] {
        scratch.write(format!("art/props/{name}"), rod(1.0));
    }
    assert!(!scratch.run("bake art --depfile all.d", 0).err.contains("warning"));
    let sidecars = ["a", "b"].map(|name| format!("out/art/props/{name}.obj.collider.json"));
    assert_eq!(scratch.files("out"), sidecars);
    for (sidecar, radius) in sidecars.iter().zip([7.0, 9.0]) {
        assert_near(&scratch.json(sidecar)["models"][0]["sphere"]["radius"], radius);
    }
    let depfile = String::from_utf8(scratch.read("all.d")).unwrap();
    for file in ["bsphere.toml", "art/bsphere.toml", "art/props/bsphere.toml"] {
        assert!(depfile.split_whitespace().any(|word| word == file), "{depfile}");
    }
}

#[test]
fn a_broken_chain_names_the_line_and_no_link_of_it_is_overwritten() {
    let scratch = Scratch::new();
    scratch.write("art/a.obj", rod(1.0)).write("art/bsphere.toml", "\nextend = '../base.toml'");
    let place = "art/bsphere.toml: line 2: cannot extend base.toml";
    scratch.run("bake art", 2).says(place);
    scratch.write("base.toml", "pading = 1").run("bake art", 2).says("base.toml: line 1: unknown");
    scratch.write("base.toml", "extend = 'art/bsphere.toml'");
    scratch.run("bake art", 2).says("base.toml: line 1").says("cycle");
    scratch
        .write("base.toml", "")
        .run("bake art --root art", 2)
        .says(place)
        .says("outside the root");
    scratch.run("bake art --depfile base.toml", 2).says("would overwrite the source base.toml");
}
