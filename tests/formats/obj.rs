use std::fmt::Write;

use fastrand::Rng;

use crate::*;

const TRIANGLE: [[f32; 3]; 3] = [[-3.5, 0.25, 1.0], [2.75, -1.5, 0.5], [0.5, 4.25, -1.25]];
const VERTICES: &str = "v -3.5 0.25 1\nv 2.75 -1.5 0.5\nv 0.5 4.25 -1.25\n";

fn obj(rest: &str) -> Result<Model, Error> {
    load("a.obj", format!("{VERTICES}{rest}"))
}

fn random_number(rng: &mut Rng) -> String {
    let value = (rng.f64() - 0.5) * 10f64.powi(rng.i32(-6..7));
    match rng.u8(..5) {
        0 => format!("{value:e}"),
        1 => format!("{value}"),
        2 => format!("{value:+.0}"),
        _ => format!("{value:.*}", rng.usize(1..10)),
    }
}

/// A file that `tobj` reads too, large enough at times for several chunks and threads.
fn random_file(rng: &mut Rng, statements: usize) -> String {
    let mut text = format!("{VERTICES}vt 0 0\nvn 0 0 1\nf 1 2 3\n");
    let (mut count, end) = (3, rng.choice(["\n", "\r\n", " \n"]).unwrap());
    let tail = rng.choice(["", "/1", "//1", "/1/1"]).unwrap();
    for number in 0..statements {
        let gap = rng.choice([" ", " ", " ", "  ", "\t"]).unwrap();
        match rng.u8(..40) {
            0 => write!(text, "{} part{number}", rng.choice(["o", "g"]).unwrap()).unwrap(),
            1 => text += "# v 9 9 9",
            2..6 => text += "vn 0 1 0",
            6..30 => {
                let [x, y, z] = [(); 3].map(|()| random_number(rng));
                write!(text, "v{gap}{x}{gap}{y}{gap}{z}").unwrap();
                count += 1;
            }
            _ => {
                text += "f";
                for _ in 0..rng.choice([3, 3, 3, 4, 12]).unwrap() {
                    let sign = if rng.u8(..8) == 0 { "-" } else { "" };
                    write!(text, "{gap}{sign}{}{tail}", rng.usize(1..=count)).unwrap();
                }
            }
        }
        text += end;
    }
    text
}

#[test]
fn the_scanner_finds_the_vertices_that_tobj_does() {
    let distinct = |mut points: Vec<[u32; 3]>| {
        points.sort_unstable();
        points.dedup();
        points
    };
    for seed in 0..200 {
        let text = random_file(&mut Rng::with_seed(seed), if seed < 4 { 40_000 } else { 100 });
        let no_materials = |_: &Path| Err(tobj::LoadError::OpenFileFailed);
        let options = tobj::LoadOptions::default();
        let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials).unwrap();
        let theirs = models.iter().flat_map(|model| model.mesh.positions.as_chunks::<3>().0);
        let theirs = theirs.map(|point| point.map(f32::to_bits)).collect();
        let ours = points(&load("a.obj", &text).unwrap());
        let ours = ours.iter().map(|point| point.map(f32::to_bits)).collect();
        assert!(distinct(ours) == distinct(theirs), "seed {seed}");
    }
}

#[test]
fn reads_text_however_it_is_saved() {
    let text = format!("{VERTICES}v 9 9 9\no 船\nf 1 2 3\n");
    for bytes in as_saved(&text) {
        assert_points(load("a.obj", &bytes), &TRIANGLE);
        assert_eq!(parts("a.obj", &bytes), ["船 3"]);
    }
    for padding in ["\0", "\0\n", "\x1a", "\0\0\0\0"] {
        assert_points(load("a.obj", format!("{text}{padding}")), &TRIANGLE);
    }
}

#[test]
fn only_used_vertices_count_unless_none_is() {
    assert_points(obj("mtllib missing.mtl\n"), &TRIANGLE);
    assert_points(obj("l 3 1\n"), &[TRIANGLE[0], TRIANGLE[2]]);
    assert_points(obj("p -2\nv 7 7 7\n"), &[TRIANGLE[1]]);
    assert_points(obj("v nan 1.#INF 3.1+e2\nf 3 2 1 # 4\n"), &TRIANGLE);
    assert_points(load("a.obj", format!("f 1 2 3\n{VERTICES}v 9 9 9\n")), &TRIANGLE);
}

#[test]
fn a_weight_or_colour_is_no_coordinate() {
    assert_points(
        load("a.obj", "v 1 2 3 0.5\nv 4 5 6 .1 .2 .3#red\n"),
        &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
    );
}

#[test]
fn curves_and_surfaces_count_by_their_control_points() {
    let more = "v 9 9 9\nv 7 0 0 0.5\nf 1 2 3\n";
    let with_fifth = [&TRIANGLE[..], &[[7.0, 0.0, 0.0]]].concat();
    for shape in [
        "cstype rat bspline\ncurv 0.0 4 1 -1\nend\n",
        "cstype bezier\nsurf 0 4 -1.5 4 1/1/1 2 \\\n 3 5//1\ntrim 0 1 4\nend\n",
        "bzp 1 2 3 5\n",
    ] {
        assert_points(obj(&format!("{more}{shape}")), &with_fifth);
        let model = surfaces::with_faces("a.obj", format!("{VERTICES}{more}{shape}"));
        let error = model.surface(bsphere::Scope::Whole).unwrap_err();
        assert!(error.message().contains("free-form"), "{error}");
    }
    assert_points(obj(&format!("{more}vp 0 0\ncurv2 4 5\n")), &TRIANGLE);
    for shape in [
        "cstype cardinal\ncurv 0 1 1 2 3 1\n",
        "cstype rat taylor\ncurv 0 1 1 2\n",
        "cdc 1 2 3 1\n",
        "v 0 0 0 -2\ncstype rat bezier\ncurv 0 1 1 4 2\n",
    ] {
        assert_refused(obj(shape), "can leave their control points");
    }
}

#[test]
fn a_comma_that_may_group_thousands_is_refused() {
    // The two numbers are in different chunks.
    let files = |first: &str, last: &str| {
        let rows = |start: &str| {
            let filler = format!("{start}0 0 0\n").repeat(50_000);
            format!("{start}{first} 0 0\n{filler}{start}{last} 0 0\n")
        };
        let axes = "property float x\nproperty float y\nproperty float z";
        [
            ("a.obj", format!("# 1.0\no 1.5\n{}", rows("v "))),
            ("a.stl", format!("solid 1.5\n{}endsolid 1.5", rows("vertex "))),
            (
                "a.ply",
                format!(
                    "ply\nformat ascii 1.0\nelement vertex 50002\n{axes}\nend_header\n{}",
                    rows("")
                ),
            ),
        ]
    };
    for (first, last, cause) in [
        ("1,500", "0.5", "'1,500' has a comma, but other numbers have decimal points"),
        ("0.5", "-12,500", "'-12,500' has a comma"),
        ("1,500", "2", "may be a decimal point or group thousands"),
    ] {
        for (name, text) in files(first, last) {
            assert_refused(load(name, text), cause);
        }
    }
    for (name, text) in files("1,500", "0,250") {
        assert_eq!(measure(&load(name, text).unwrap()).aabb.max.x, 1.5);
    }
}

#[test]
fn a_concave_polygon_that_is_too_large_to_cut_has_no_surface() {
    let zigzag = (0..10_001).map(|x| format!("v {x} {} 0\n", 1 + x % 2 * 9));
    let corners: String = (1..=10_002).map(|corner| format!(" {corner}")).collect();
    let text = format!("{}v 5000 -9 0\nf{corners}\n", zigzag.collect::<String>());
    let error = surfaces::with_faces("a.obj", text).surface(bsphere::Scope::Whole).unwrap_err();
    assert_eq!(error.kind(), bsphere::ErrorKind::Limit);
}

#[test]
fn a_reopened_group_is_one_part() {
    let text = format!(
        "{VERTICES}p 1\no a\ng\np 1\ng top\np 1\ng low\np 2\ng top\np 3 1\no b\ng top\np 2\ng empty\n"
    );
    assert_eq!(parts("a.obj", text), ["- 1", "a 1", "top 2", "low 1", "top 1"]);
    assert_eq!(
        parts("a.obj", "o a\nv 0 0 0\no Box #2 # note\nv 1 1 1\nv 2 2 2\n"),
        ["a 1", "Box #2 2"]
    );
}

#[test]
fn doubts_become_warnings() {
    let commas = load("a.obj", VERTICES.replace('.', ","));
    assert_eq!(warnings(commas.as_ref().unwrap()), ["decimal-comma"]);
    assert_points(commas, &TRIANGLE);
    assert_eq!(warnings(&obj("Kd 1 1 1\n// v 1\n").unwrap()), ["unknown-statement"]);
    let survey = load("a.obj", "v 512340.1 5412870.2 312.4\nv 512341.3 5412871.3 313.6\n");
    assert_eq!(warnings(&survey.unwrap()), ["precision", "off-origin"]);
}

#[test]
fn faults_name_their_line() {
    for (rest, cause) in [
        ("f 1 2 4\n", "line 4: index 4 is out of range"),
        ("f 1 2 4000000000\n", "line 4: index 4000000000 is out of range"),
        ("f 1 2 99999999999999999999\n", "line 4: '99999999999999999999' is not a vertex index"),
        ("\nf 0 1 2\n", "line 5: '0' is not a vertex index"),
        ("f 1 2 -4\n", "line 4: a negative index is out of range"),
        ("f 1,2,3\n", "line 4: '1,2,3' is not a vertex index"),
        ("f 1/1,2/2,3/3\n", "is not a vertex index"),
        ("f 1 2", "line 4: the file is truncated"),
        ("v 1 2\n", "line 4: the vertex has no z"),
        ("v 1 -1.#IND00 0\n", "line 4: y is NaN"),
        ("v 1 2 1e39\n", "line 4: z is infinite"),
        ("v 1,234.5 0 0\n", "line 4: x is not a number: '1,234.5'"),
        ("v 1 2 3 v 4 5 6\n", "line 4: 'v' follows a vertex"),
        ("call wheel.obj 2\n", "line 4: 'call' brings in geometry"),
        ("csh cat wheel.obj\n", "line 4: 'csh' brings in geometry"),
        ("f 1 2\n3/1 4/1\n", "line 5: '3/1' has no keyword"),
        ("\"v 1 2 3\"\n", "stray characters"),
        ("curv 0 1", "line 4: the curve or surface has no control points"),
        ("v1 2 3\n", "line 4: 'v1' lacks a space"),
        ("\0\0\0 4 5\n", "line 4: binary data"),
    ] {
        assert_refused(obj(rest), cause);
    }
}
