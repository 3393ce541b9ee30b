use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

/// The width and the pixels.
pub(crate) fn picture(scratch: &Scratch, arguments: &str) -> (usize, Vec<[u8; 3]>) {
    scratch.run(&format!("preview {arguments} --output out.png"), 0);
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(scratch.read("out.png"))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width as usize, pixels.as_chunks().0.into())
}

fn glb_json(bytes: &[u8]) -> Value {
    let len = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..20 + len]).unwrap()
}

/// The mode and the number of indices of each primitive in the preview of `model`.
fn drawn(scratch: &Scratch, model: &str) -> Vec<(u64, u64)> {
    scratch.run(&format!("preview {model} --output out.glb"), 0);
    let root = glb_json(&scratch.read("out.glb"));
    let count = |primitive: &Value| {
        root["accessors"][primitive["indices"].as_u64().unwrap() as usize]["count"].as_u64()
    };
    let primitives = root["meshes"][1]["primitives"].as_array().unwrap().iter();
    primitives
        .map(|primitive| (primitive["mode"].as_u64().unwrap(), count(primitive).unwrap()))
        .collect()
}

#[test]
fn a_picture_shows_the_model_and_marks_its_far_vertices() {
    let scratch = Scratch::with_models();
    scratch
        .write("line.obj", "v 0 0 0\nv 1 2 3\nl 1 2\n")
        .write("sliver.obj", "v 0 0 0\nv 1 2 0\nv 2 4 0\nf 1 2 3\n")
        .write("cloud.obj", "v 0 0 0\nv 1 1 1\nv 0 1 0.5\n");
    for (model, least_clay) in [
        ("models/ship.obj", 50_000),
        ("models/chest.glb", 50_000),
        ("models/rocket.x", 50_000),
        ("models/gem.vb", 100),
        ("line.obj", 300),
        ("cloud.obj", 5),
        ("sliver.obj", 200),
    ] {
        let (width, pixels) = picture(&scratch, model);
        let view: Vec<_> = pixels.chunks(width).flat_map(|row| &row[..760]).collect();
        let clay = view.iter().filter(|[red, green, blue]| red > green && green > blue).count();
        assert!(clay >= least_clay, "{model}: {clay}");
        assert!(view.iter().filter(|pixel| ***pixel == [0xff, 0x4d, 0x5e]).count() > 10, "{model}");
    }
    assert!(
        picture(&scratch, "models --parts --jobs 1")
            == picture(&scratch, "models --parts --jobs 3")
    );
}

#[test]
fn faces_lines_and_points_of_every_format_are_drawn() {
    let scratch = Scratch::new();
    let obj =
        "\u{feff}v 9 9 9\rv 0,5 0 0\rv 1 0 0\rv 1 1 0\rv 0 1 0\rf 2 3 \\\r 4 -1\rl 2 3 4\rp 5\r";
    assert_eq!(drawn(scratch.write("a.obj", obj), "a.obj"), [(4, 6), (1, 4), (0, 1)]);
    let x = "xof 0303txt 0032 Mesh { 5; 0;0;0; 1;0;0; 1;1;0; 0;1;0; 2;2;2;; 1; 4;0,1,2,3;; }";
    assert_eq!(drawn(scratch.write("a.x", x), "a.x"), [(4, 6), (0, 1)]);
    let mut gltf = Gltf::of(&[TETRAHEDRON, TETRAHEDRON].concat());
    gltf.primitive()["indices"] = json!(gltf.accessor(&[1u8, 2, 3, 4, 5, 7], 1));
    for (mode, expected) in
        [(0, 6), (1, 6), (1, 12), (1, 10), (4, 6), (4, 12), (4, 12)].into_iter().enumerate()
    {
        gltf.primitive()["mode"] = json!(mode);
        assert_eq!(drawn(scratch.write("a.glb", gltf.glb()), "a.glb"), [expected]);
    }
}

#[test]
fn a_concave_polygon_keeps_its_notch() {
    let scratch = Scratch::new();
    let corners = "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 3 4 0\nv 3 1 0\nv 1 1 0\nv 1 4 0\nv 0 4 0\n";
    let covered = |faces: &str| {
        let (_, pixels) = picture(scratch.write("u.obj", format!("{corners}{faces}")), "u.obj");
        pixels.iter().filter(|[red, green, blue]| red > green && green > blue).count()
    };
    let (whole, in_pieces) =
        (covered("f 1 2 3 4 5 6 7 8"), covered("f 1 2 5 6\nf 2 3 4 5\nf 1 6 7 8"));
    assert!(whole.abs_diff(in_pieces) < whole / 1000, "{whole}, {in_pieces}");
}

#[test]
fn a_failed_model_has_a_tile() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(1.0)).write("m/b.obj", rod(1.0));
    let (width, _) = picture(&scratch, "m");
    scratch.write("m/b.obj", "v 1").run("preview m --output out.png", 2);
    assert_eq!(scratch.read("out.png")[16..20], (width as u32).to_be_bytes());
}

#[test]
fn the_glb_has_d3dx_spheres_and_is_no_source() {
    let scratch = Scratch::new();
    scratch.write("m/a.obj", rod(3.0));
    for _ in 0..2 {
        scratch.run("preview m --output m/view.glb", 0);
    }
    let root = glb_json(&scratch.read("m/view.glb"));
    assert_eq!(
        (&root["accessors"][0]["count"], &root["accessors"][1]["count"]),
        (&json!(554), &json!(1104 * 3))
    );
    assert_eq!(
        root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"],
        json!([1.0, 1.0, 1.0, 0.5])
    );
    let whole = scratch.inspect("m/view.glb");
    assert_eq!(whole["vertices"], 557);
    assert_near(&whole["sphere"]["radius"], 3.0);
    scratch.run("preview m/view.glb --output m/view.glb", 2).says("would overwrite the source");
    scratch.write("other.glb", Gltf::of(&TETRAHEDRON).glb());
    scratch.run("preview m --output other.glb", 2).says("not a preview that bsphere wrote");
    scratch.run("preview m --output a.jpg", 2).says(".png, .glb or .html");
}

#[test]
fn the_page_lists_failures_and_loads_nothing() {
    let scratch = Scratch::with_models();
    scratch.write("models/bad.obj", "v 1\n").write("models/huge.obj", rod(900.0));
    for (flags, columns) in [("", 6), (" --clips", 7)] {
        scratch.run(&format!("preview models{flags} --output page.html"), 2);
        let page = String::from_utf8(scratch.read("page.html")).unwrap();
        assert!(
            page.contains("the vertex has no y")
                && page.contains("would fit if these are centimetres")
        );
        assert_eq!(page.matches("src=").count(), page.matches("src=\"data:image/jpeg").count());
        assert!(page.matches("<img").count() >= 5 && !page.contains("href="));
        let rows = page.split("<tr").skip(1);
        let cells: Vec<_> =
            rows.map(|row| row.matches("</td>").chain(row.matches("</th>")).count()).collect();
        assert_eq!(page.contains(">Envelope<"), !flags.is_empty());
        assert!(cells.iter().all(|count| *count == columns), "{cells:?}");
    }
}

#[test]
#[ignore = "needs `npm ci` in tests/consumers"]
fn the_validator_accepts_the_glb() {
    let scratch = Scratch::with_models();
    scratch
        .write("models/dot.obj", "v 1 1 1\n")
        .write("models/line.obj", "v 0 0 0\nv 1 2 3\nl 1 2\n");
    scratch.run(
        "preview models --parts --method exact,d3dx --min-radius 0 --shape auto --output all.glb",
        0,
    );
    scratch
        .tool("node", &[project("tests/consumers/check.mjs").to_str().unwrap(), "all.glb"])
        .says("valid");
}

#[test]
fn a_preview_holds_no_absolute_path() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    scratch.write("m/a.obj", rod(1.0)).write("m/bad.obj", "v 1");
    let folder = scratch.path("m").display().to_string().replace(' ', "~");
    let private = scratch.0.path().file_name().unwrap().to_str().unwrap();
    for (place, name) in [(&scratch, "p.html"), (&elsewhere, "p.html"), (&elsewhere, "p.glb")] {
        place.run(&format!("preview {folder} -o {name}"), 2);
        let text = String::from_utf8_lossy(&place.read(name)).into_owned();
        assert!(text.contains("m/a.obj") && !text.contains(private), "{name}");
    }
}
