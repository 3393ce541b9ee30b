//! Text and names in other encodings than UTF-8.

use crate::*;

fn names(file: &str, bytes: &[u8], encoding: &str) -> Result<(Vec<String>, Vec<String>), Error> {
    let mut options = LoadOptions::default();
    (options.parts, options.name_encoding) = (true, encoding.parse().unwrap());
    let model = load_with(file, bytes, &options)?;
    let names = measure(&model).parts.unwrap().into_iter().flat_map(|part| part.name);
    Ok((names.collect(), model.warnings().iter().map(|warning| warning.code.clone()).collect()))
}

#[test]
fn names_that_are_not_utf8_stay_distinct_until_their_encoding_is_given() {
    let files: [(&str, &[u8]); 3] = [
        ("a.obj", b"v 0 0 0\ng \xe4\np 1\ng \xf6\np 1\n"),
        ("a.stl", b"solid \xe4\nvertex 0 0 0\nendsolid\nsolid \xf6\nvertex 0 0 0\nendsolid\n"),
        ("a.x", b"xof 0302txt 0064 Mesh \xe4{ 1;0;0;0;;0; } Mesh \xf6 { 1;0;0;0;;0; }"),
    ];
    for (file, bytes) in files {
        let (escaped, warnings) = names(file, bytes, "auto").unwrap();
        assert!(
            escaped == ["%E4", "%F6"] && warnings == ["name-encoding"],
            "{escaped:?} {warnings:?}"
        );
        let (decoded, warnings) = names(file, bytes, "latin1").unwrap();
        assert!(decoded == ["ä", "ö"] && warnings.is_empty(), "{decoded:?} {warnings:?}");
    }
}

#[cfg(feature = "fbx")]
#[test]
fn so_do_those_of_fbx_nodes_and_clips() {
    let text = std::fs::read_to_string(project("models/gate.fbx")).unwrap();
    let text = text.replace("::posts", "::ä").replace("::leaf", "::ö").replace("::open", "::ü");
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    let (escaped, warnings) = names("a.fbx", &latin1, "auto").unwrap();
    assert!(escaped == ["%E4", "%F6"] && warnings.contains(&"name-encoding".into()), "{escaped:?}");
    let mut options = LoadOptions::default();
    (options.clips, options.name_encoding) = (true, "latin1".parse().unwrap());
    options.ignore = vec!["Ö".to_owned()];
    let model = load_with("a.fbx", &latin1, &options).unwrap();
    assert_eq!(points(&model).len(), 16);
    assert_eq!(measure(&model).clips.unwrap()[0].name.as_deref(), Some("ü"));
}

#[test]
fn a_second_byte_that_looks_like_syntax_is_none() {
    // In Shift-JIS, the last kanji ends in a backslash.
    let obj = b"g \x8a\x77\x82\xcc\x95\x5c\nv 0 0 0\np 1\n";
    assert_eq!(names("a.obj", obj, "shift_jis").unwrap().0, ["学の表"]);
    assert_eq!(parts("a.obj", obj), ["%8Aw%82\u{315}\\ 1"]);

    let x = |name: &[u8]| [b"xof 0302txt 0064 Frame ", name, b"{ Mesh { 1;0;0;0;;0; } }"].concat();
    let bone = x(b"\x83\x7b\x81\x5b\x83\x93\x83\x7d");
    assert_eq!(names("a.x", &bone, "shift_jis").unwrap().0, ["ボーンマ"]);
    assert_eq!(parts("a.x", bone), ["%83{%81[%83%93%83} 1"]);
    // In Latin-1, this would open two bodies.
    let book = x(b"\x96\x7b ");
    assert_eq!(names("a.x", &book, "shift_jis").unwrap().0, ["本"]);
    assert_refused(load("a.x", book), "may be half a character");
}

#[test]
fn wide_text_without_a_mark_is_refused_by_name() {
    let texts =
        [("a.obj", "v 1 2 3\n"), ("a.stl", "solid a\n"), ("a.ply", "ply\n"), ("a.x", "xof ")];
    for (name, text) in texts {
        for (size, place) in [(2, 0), (2, 1), (4, 0), (4, 3)] {
            let widen = |byte| (0..size).map(move |at| if at == place { byte } else { 0 });
            let bytes: Vec<u8> = text.repeat(20).bytes().flat_map(widen).collect();
            assert_refused(load(name, bytes), "save it as UTF-8");
        }
    }
}
