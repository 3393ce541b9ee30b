use bsphere::{RawLayout, Scope};
use fastrand::Rng;

use crate::surfaces::{U, assert_flat, with_faces};
use crate::*;

const FORMATS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// A name, and properties as a header declares them, each with its values in every row.
type Element = (&'static str, Vec<(String, Vec<Vec<f64>>)>);

fn write(format: &str, elements: &[Element]) -> Vec<u8> {
    let (mut header, mut body) =
        (format!("ply\nformat {format} 1.0\ncomment end_header\n"), Vec::new());
    for (name, properties) in elements {
        header += &format!("element {name} {}\n", properties[0].1.len());
        header.extend(properties.iter().map(|(declared, _)| format!("property {declared}\n")));
        for row in 0..properties[0].1.len() {
            for (declared, rows) in properties {
                let words: Vec<&str> = declared.split(' ').collect();
                let length = (words[0] == "list").then(|| (words[1], rows[row].len() as f64));
                for (kind, value) in length
                    .into_iter()
                    .chain(rows[row].iter().map(|value| (words[words.len() - 2], *value)))
                {
                    let mut bytes: Vec<u8> = match kind {
                        _ if format == "ascii" => format!("{value} ").into(),
                        "uchar" => [value as u8].into(),
                        "short" => (value as i16).to_le_bytes().into(),
                        "int" => (value as i32).to_le_bytes().into(),
                        "float" => (value as f32).to_le_bytes().into(),
                        _ => value.to_le_bytes().into(),
                    };
                    if format == "binary_big_endian" {
                        bytes.reverse();
                    }
                    body.extend(bytes);
                }
            }
            body.extend((format == "ascii").then_some(b'\n'));
        }
    }
    [header.as_bytes(), b"end_header\n", &body].concat()
}

fn vertices(kind: &str, points: &[[f32; 3]]) -> Element {
    let axis = |axis: usize| {
        (
            format!("{kind} {}", ["x", "y", "z"][axis]),
            points.iter().map(|point| vec![point[axis].into()]).collect(),
        )
    };
    ("vertex", (0..3).map(axis).collect())
}

fn faces(name: &'static str, lists: Vec<Vec<f64>>) -> Element {
    (name, vec![("list int int vertex_indices".to_owned(), lists)])
}

/// The U, after a vertex that nothing uses.
pub fn samples() -> [Vec<u8>; 3] {
    let points: Vec<[f32; 3]> =
        [[f32::NAN; 3]].into_iter().chain(U.map(|[x, y]| [x, y, 0.5])).collect();
    FORMATS.map(|format| {
        write(
            format,
            &[vertices("float", &points), faces("face", vec![(1..9).map(f64::from).collect()])],
        )
    })
}

#[test]
fn any_order_of_elements_and_properties_gives_the_used_vertices() {
    let rng = &mut Rng::with_seed(2);
    for round in 0..40 {
        // The first spans many chunks.
        let count = if round == 0 { 40_000 } else { rng.usize(3..30) };
        let all: Vec<[f32; 3]> =
            (0..count).map(|_| [(); 3].map(|()| rng.i16(-900..900).into())).collect();
        let lists: Vec<Vec<f64>> =
            (0..count / 2).map(|_| (0..3).map(|_| rng.usize(..count) as f64).collect()).collect();
        let mut is_used = vec![false; count];
        lists.iter().flatten().for_each(|index| is_used[*index as usize] = true);
        let expected: Vec<[f32; 3]> =
            all.iter().zip(is_used).filter_map(|(point, is)| is.then_some(*point)).collect();
        let camera = ("camera", vertices("float", &[[1e6; 3]]).1);
        let mut elements = [
            vertices(rng.choice(["float", "float", "double", "short"]).unwrap(), &all),
            faces("face", lists),
            camera,
        ];
        for (_, properties) in &mut elements {
            let rows = properties[0].1.len();
            properties.insert(0, ("uchar red".to_owned(), vec![vec![10.0]; rows]));
            if rng.bool() {
                properties.push((
                    "list uchar float uv".to_owned(),
                    (0..rows).map(|row| vec![0.5; row % 3]).collect(),
                ));
                rng.shuffle(properties);
            }
        }
        rng.shuffle(&mut elements);
        for format in FORMATS {
            assert!(
                points(&load("a.ply", write(format, &elements)).unwrap()) == expected,
                "{round} {format}"
            );
        }
    }
}

#[test]
fn polygons_strips_and_clouds_have_true_surfaces() {
    let [text, little, big] = samples();
    let text = String::from_utf8(text).unwrap();
    let others =
        [text.replace("0.5", "0,5").into(), text.replace("\n4", "\n\n \n4").into(), little, big];
    for bytes in as_saved(&text).into_iter().chain(others) {
        assert_flat(&with_faces("a.ply", bytes), Scope::Part(0), Vec3::Z * 10.0);
    }
    let ladder = vertices(
        "float",
        &[0, 1, 2, 3, 4, 5].map(|at| [(at / 2) as f32, (1 - at % 2) as f32, 0.0]),
    );
    for format in FORMATS {
        let strips = faces("tristrips", vec![vec![0.0, 1.0, 2.0, 3.0, -1.0, 2.0, 3.0, 4.0, 5.0]]);
        assert_flat(
            &with_faces("a.ply", write(format, &[ladder.clone(), strips])),
            Scope::Whole,
            Vec3::Z * 2.0,
        );
        let cloud =
            with_faces("a.ply", write(format, &[ladder.clone(), faces("face", Vec::new())]));
        assert_eq!(cloud.surface(Scope::Whole).unwrap().points().len(), 6);
    }
}

const FIVE: [[f32; 3]; 5] =
    [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [99.0; 3], [0.0, 9.0, 0.0]];

fn edge(name: &'static str, ends: [f64; 2]) -> Element {
    let end = |nth: usize| (format!("int vertex{}", nth + 1), vec![vec![ends[nth]]]);
    (name, vec![end(0), ("uchar red".to_owned(), vec![vec![77.0]]), end(1)])
}

#[test]
fn every_element_that_draws_counts_or_is_refused() {
    for format in FORMATS {
        let with = |other: Element| {
            let triangle = faces("face", vec![vec![0.0, 1.0, 2.0]]);
            write(format, &[vertices("float", &FIVE), triangle, other])
        };
        let used = [FIVE[0], FIVE[1], FIVE[2], FIVE[4]];
        for line in [edge("edge", [2.0, 4.0]), faces("edge", vec![vec![2.0, 4.0]])] {
            let model = with_faces("a.ply", with(line));
            assert_eq!(points(&model), used);
            assert_eq!(model.surface(Scope::Whole).unwrap().lines(), [[2, 3]]);
        }
        for cell in [edge("strut", [2.0, 4.0]), faces("tetra", vec![vec![0.0, 1.0, 2.0, 4.0]])] {
            let model = with_faces("a.ply", with(cell));
            assert_eq!(points(&model), used);
            assert!(model.surface(Scope::Whole).unwrap_err().message().contains("not known"));
        }
        let hair = ("hair", vec![("list uchar int points".to_owned(), vec![vec![3.0, 4.0]])]);
        assert_refused(load("a.ply", with(hair)), "'hair' is not read");
        let balls = ("sphere", vertices("float", &FIVE).1);
        assert_refused(load("a.ply", with(balls)), "'sphere' has positions");
        assert_refused(load("a.ply", with(edge("edge", [0.0, 5.0]))), "index 5 is out of range");
        let cloud = write(format, &[vertices("float", &FIVE), edge("edge", [0.0, 1.0])]);
        assert_points(load("a.ply", cloud), &FIVE);
    }
}

#[test]
fn a_cloud_leaves_out_its_missing_samples() {
    let nan = [0.0, f32::NAN, 0.0];
    for format in FORMATS {
        let cloud =
            |points: &[[f32; 3]]| load("a.ply", write(format, &[vertices("float", points)]));
        let model = cloud(&[nan, FIVE[1], nan, FIVE[2], nan]).unwrap();
        assert_eq!(points(&model), FIVE[1..3]);
        assert!(model.warnings()[0].message.ends_with("3 of 5"));
        assert_refused(cloud(&[nan, [f32::INFINITY; 3]]), "vertex 1 is NaN or infinite");
        assert_refused(cloud(&[nan]), "each of the 1 points is NaN");
    }
}

/// `properties` and the elements after them have commas between them.
fn binary(first: &str, properties: &str, body: &[u8]) -> Vec<u8> {
    let line = |line: &str| match line.starts_with("element") {
        true => format!("{line}\n"),
        false => format!("property {line}\n"),
    };
    let lines: String = properties.split(", ").map(line).collect();
    [
        format!("ply\nformat {} 1.0\nelement {first}\n{lines}end_header\n", FORMATS[1]).as_bytes(),
        body,
    ]
    .concat()
}

#[test]
fn halves_and_packed_splats_are_read() {
    let halves: [u16; 6] = [0x3c00, 0xc100, 0x0001, 0x7bff, 0x3555, 0x8000];
    let halves: &[u8] = bytemuck::bytes_of(&halves);
    let model = load("a.ply", binary("vertex 2", "half x, float16 y, half z", halves)).unwrap();
    assert_eq!(points(&model), [[1.0, -2.5, 1.0 / 16_777_216.0], [65504.0, 1365.0 / 4096.0, 0.0]]);
    let integers = binary("vertex 1", "ushort x, ushort y, ushort z, ushort rot_0", &halves[..8]);
    assert_refused(load("a.ply", integers), "splats");

    let boxes: [f32; 12] = [0.0, 0.0, 0.0, 2047.0, 1023.0, 2047.0, -9.0, -8.0, -7.0, 1.0, 2.0, 3.0];
    let mut splats = vec![[7u32, 5 << 21 | 6 << 11 | 7]; 257];
    splats[256][1] = 1023 << 11;
    let properties = "float min_x, float min_y, float min_z, float max_x, float max_y, float max_z, \
        element vertex 257, uint packed_color, uint packed_position";
    let body = [bytemuck::bytes_of(&boxes), bytemuck::cast_slice(&splats)].concat();
    let mut expected = vec![[5.0, 6.0, 7.0]; 257];
    expected[256] = [-9.0, 2.0, -7.0];
    assert_points(load("a.ply", binary("chunk 2", properties, &body)), &expected);
    assert_refused(load("a.ply", binary("box 2", properties, &body)), "splats");
}

#[test]
fn converted_line_ends_and_a_cut_in_the_last_row_are_refused() {
    let cloud = write(FORMATS[1], &[vertices("float", &[[8.625, 1.0, 0.0]])]);
    let converted = cloud.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    assert_refused(load("a.ply", converted), "line ends");
    let mut coloured = vertices("float", &[[1.0, 2.0, 345.0]]);
    coloured.1.push(("uchar red".to_owned(), vec![vec![7.0]]));
    let text = write(FORMATS[0], &[coloured]);
    assert_refused(load("a.ply", &text[..text.len() - "5 7 \n".len()]), "truncated");
}

#[test]
fn damage_is_refused_with_its_place() {
    for whole in samples() {
        for len in 3..whole.len() - 2 {
            let error = load("a.ply", &whole[..len]).expect_err("a cut file");
            assert!(
                error.message().contains("truncated") || error.message().starts_with("line "),
                "{len}: {error}"
            );
        }
        assert_refused(load("a.ply", [&whole[..], b"3 0 1 2\n"].concat()), "the header declares");
        assert_eq!(points(&load("a.ply", [&whole[..], &[0; 9]].concat()).unwrap()).len(), 8);
    }
    let text = String::from_utf8(samples()[0].clone()).unwrap();
    for (from, to, cause) in [
        ("7 8 \n", "7 9\n", "line 20: a 'face' row: index 9 is out of range"),
        ("7 8 \n", "7 0\n", "vertex 0 is NaN"),
        ("vertex 9", "vertex 4000000000", "truncated"),
        ("float y", "float why", "needs one property 'y'"),
        ("float y", "real y", "line 6: expected a type, found 'real'"),
    ] {
        assert_refused(load("a.ply", text.replace(from, to)), cause);
    }
}

#[test]
fn a_raw_layout_changes_nothing_for_a_model() {
    let file = write(FORMATS[1], &[vertices("float", &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])]);
    let mut options = LoadOptions::default();
    for offset in [0, file.len() - 12] {
        options.raw = Some(RawLayout { offset, stride: 12, count: None });
        assert_eq!(points(&load_with("a.ply", &file, &options).unwrap()).len(), 2);
    }
    // As large as a binary STL without triangles.
    options.raw = Some(RawLayout { offset: 0, stride: 12, count: None });
    assert_eq!(points(&load_with("a.vb", [0; 84], &options).unwrap()).len(), 7);
}
