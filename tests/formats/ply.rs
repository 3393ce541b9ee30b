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

#[test]
fn damage_is_refused_with_its_place_or_warned_of() {
    for whole in samples() {
        for len in 3..whole.len() - 2 {
            let error = load("a.ply", &whole[..len]).expect_err("a cut file");
            assert!(
                error.message().contains("truncated") || error.message().starts_with("line "),
                "{len}: {error}"
            );
        }
        assert_eq!(
            warnings(&load("a.ply", [&whole[..], b"3 0 1 2\n"].concat()).unwrap()),
            ["trailing"]
        );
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
