use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

#[test]
fn a_wrong_file_says_what_it_is_under_any_extension() {
    let old_glb = [*b"glTF", [1, 0, 0, 0], [20, 0, 0, 0], [0; 4], [0; 4]].concat();
    let cases: [(&[u8], &str); 11] = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS"),
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"BLENDER-v300", "Blender"),
        (b"\x64\x86\x03\0\0\0\0\0\x10\x02\0\0.text", "linker"),
        (b"\x7fELF\x02\x01\x01\0", "linker"),
        (b"<!DOCTYPE html>", "web page"),
        (br#"{"asset": {"version": "1.0"}, "meshes": {}}"#, "glTF 1.0"),
        (&old_glb, "glTF 1.0"),
        (br#"{"name": "package"}"#, "not glTF"),
        (b"\xff\xfe\0\0v\0\0\0", "UTF-32"),
    ];
    for (bytes, cause) in cases {
        for name in ["a.obj", "a.glb", "a.gltf", "a.x", "a"] {
            assert_refused(load(name, bytes), cause);
        }
    }
}

#[test]
fn no_geometry_is_no_sphere() {
    assert_refused(load("a.obj", "# nothing\no empty\n"), "no geometry");
    assert_refused(
        load("a.gltf", r#"{"asset": {"version": "2.0"}, "scenes": [{}]}"#),
        "no geometry",
    );
    assert_refused(load("a.x", "xof 0303txt 0032 Frame { Mesh { 0;; 0;; } }"), "no geometry");
}

#[test]
fn only_a_sound_file_is_said_to_have_no_geometry() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 0\nproperty float x\nend_header\n";
    let is_sound = |name: &str, bytes: &[u8]| {
        load(name, bytes).unwrap_err().kind() == bsphere::ErrorKind::NoGeometry
    };
    assert!(is_sound("a.obj", b"# nothing\nmtllib a.mtl\n") && is_sound("a.ply", ply.as_bytes()));
    assert!(
        is_sound("a.stl", b"solid a\nendsolid a\n") && is_sound("a.stl", &stl::binary("", &[]))
    );
    assert!(!is_sound("a.obj", b"404: Not Found\n") && !is_sound("a.obj", b"v"));
    assert!(!is_sound("a.stl", b"solid a\n") && !is_sound("a.stl", &[0; 1084]));
    assert!(!is_sound("a.ply", format!("{ply}1 2 3\n").as_bytes()));
}

#[test]
fn content_wins_over_the_extension() {
    let gltf = Gltf::of(&TETRAHEDRON[..3]);
    let x = b"xof 0303txt 0032 Mesh { 1; -1; 0; 0.5;; 0; }".to_vec();
    for bytes in [gltf.glb(), gltf.embedded(), x, b"v -1 0 0.5\n".to_vec()] {
        for name in ["a.OBJ", "a.glb", "a.gltf", "a.vrm", "a.x", "a.dat"] {
            assert_points(load(name, &bytes), &[[-1.0, 0.0, 0.5]]);
        }
    }
}

#[test]
fn every_cut_of_a_closed_format_is_refused() {
    let gltf = Gltf::of(&TETRAHEDRON);
    let x = x_forms::all(&x_forms::sample());
    for bytes in [gltf.glb(), gltf.embedded()].iter().chain(&x) {
        for len in 4..bytes.trim_ascii_end().len() {
            let error = load("a", &bytes[..len]).expect_err("a cut file");
            let says = ["truncated", "no geometry", "not OBJ"].map(|c| error.message().contains(c));
            assert!(says.contains(&true), "{len}: {error}");
        }
    }
}
