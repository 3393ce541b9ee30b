//! Files that try to reach outside, and names that try to be more than text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

#[test]
fn uris_lead_only_to_regular_files_by_relative_paths() {
    let (scratch, gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    scratch.write("a.bin", &gltf.bin).tool("mkfifo", &["pipe", "pipe.obj"]);
    let absolute = scratch.path("a.bin").display().to_string();
    // A server of our own, to see that nobody calls.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for (uri, cause) in [
        (
            format!("http://{}/a.bin", server.local_addr().unwrap()),
            "nothing is fetched from a network",
        ),
        (format!("file://{absolute}"), "absolute paths are refused"),
        (absolute.replace('/', "%2F"), "absolute paths are refused"),
        (absolute, "absolute paths are refused"),
        ("C:\\a.bin".to_owned(), "absolute paths are refused"),
        ("pipe".to_owned(), "not a regular file"),
        (".".to_owned(), "not a regular file"),
    ] {
        scratch.write("a.gltf", gltf.with_uri(&uri)).run("inspect a.gltf", 2).says(cause);
    }
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
    scratch.run("inspect pipe.obj", 2).says("not a regular file");
}

#[test]
fn root_confines_reading_links_included() {
    let (scratch, gltf) = (Scratch::new(), Gltf::of(&TETRAHEDRON));
    scratch
        .write("secret/a.bin", &gltf.bin)
        .write("secret/a.obj", rod(1.0))
        .write("up/a.bin", &gltf.bin);
    for (link, target) in [
        ("up/link.bin", "../secret/a.bin"),
        ("up/link.obj", "../secret/a.obj"),
        ("up/dir", "../secret"),
    ] {
        symlink(target, scratch.path(link)).unwrap();
    }
    scratch.write("up/sub/a.gltf", gltf.with_uri("../a.bin")).run("inspect up/sub --root up", 0);
    for uri in ["../../secret/a.bin", "../link.bin", "../dir/a.bin"] {
        scratch.write("up/sub/a.gltf", gltf.with_uri(uri)).run("bake up/sub", 0);
        scratch.run("bake up/sub --root up", 2).says("outside the root folder");
    }
    scratch.write("up/sub/a.gltf", gltf.with_uri("../../secret/lost.bin"));
    let record = scratch.run("inspect up secret/a.obj --root up --format json", 2).json();
    let errors = record["errors"].as_array().unwrap();
    assert_eq!((errors.len(), &record["models"]), (4, &serde_json::json!([])));
    assert!(
        errors
            .iter()
            .all(|error| error["message"].as_str().unwrap().contains("outside the root folder"))
    );
}

#[test]
fn names_stay_text_in_every_output() {
    let scratch = Scratch::new();
    let name = "=1+1<img src=x onerror=a>\x1b[2J\u{9b}\u{202e}";
    scratch
        .write(format!("{name}.obj"), format!("o @SUM(A1){name}\nv 9 9 9\n"))
        .write("\x1b]0;bad.obj", "v \x1b[2J 0 0");
    let is_control = |c: char| c != '\n' && (c.is_control() || c == '\u{202e}');
    for line in [
        "inspect . --parts",
        "inspect . --parts -f json",
        "inspect . --parts -f csv",
        "bake . --check",
        "preview . --parts -o a.html",
    ] {
        let run = scratch.run(line, 2);
        assert!(!(run.out + &run.err).contains(is_control), "{line}");
    }
    assert!(!String::from_utf8(scratch.read("a.html")).unwrap().contains("<img src=x"));
    let csv = Run::of(scratch.command("inspect --parts -f csv").arg(format!("{name}.obj")));
    csv.says("\n'=1+1").says(",'@SUM(A1)");

    for name in ["a;touch b.obj", "a\n\ttouch b.obj", "SHELL=b.obj"] {
        let run = Run::of(scratch.write(name, rod(1.0)).command("bake --depfile a.d").arg(name));
        assert!(run.says("a depfile cannot hold").code == 2 && !scratch.path("a.d").exists());
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file systems take only UTF-8")]
fn paths_need_not_be_utf8() {
    let scratch = Scratch::new();
    let [model, other] =
        [b"m/caf\xe9/\xfc.obj", b"m/caf\xe9/\xfd.obj"].map(|path| OsStr::from_bytes(path));
    scratch.write(model, rod(1.0)).write(other, rod(2.0));
    scratch.run("bake m -o out --manifest all.json --depfile all.d", 0).says("2 baked");
    assert_eq!(scratch.json("all.json")["models"][0]["path"], "m/caf%E9/%FC.obj");
    Run::of(scratch.command("bake -o out --prune").arg(model))
        .says("1 baked, 0 unchanged, 0 failed\n");
    fs::remove_file(scratch.path(other)).unwrap();
    scratch.run("bake m -o out --prune", 0).says("1 unchanged, 0 failed, 1 pruned");
    scratch.write("list", model.as_bytes()).run("preview --files-from list -o a.png", 0);
}
