use std::collections::HashSet;

use bsphere::Scope;
use fastrand::Rng;

use crate::surfaces::{assert_flat, with_faces};
use crate::*;

type Triangle = [[f32; 3]; 3];
const TWO: [Triangle; 2] = [
    [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.5, 0.0]],
    [[-0.0, 0.0, 0.0], [2.0, 1.5, 0.0], [0.0, 1.5, 0.0]],
];

pub fn binary(header: &str, triangles: &[Triangle]) -> Vec<u8> {
    let mut file =
        [format!("{header:80}").as_bytes(), &(triangles.len() as u32).to_le_bytes()].concat();
    triangles.iter().for_each(|triangle| {
        file.extend([&[0; 12], bytemuck::bytes_of(triangle), &[0; 2]].concat())
    });
    file
}

pub fn text(name: &str, triangles: &[Triangle]) -> String {
    let facet = |triangle: &Triangle| {
        let corners = triangle.map(|[x, y, z]| format!("   vertex {x:e} {y:?} {z}\n")).concat();
        format!(" facet normal 0 -1.#IND 1\n  outer loop\n{corners}  endloop\n endfacet\n")
    };
    format!("solid {name}\n{}endsolid {name}\n", triangles.iter().map(facet).collect::<String>())
}

#[test]
fn each_distinct_position_counts_once_in_order() {
    let rng = &mut Rng::with_seed(1);
    // Enough for many chunks, and for the table to grow.
    let triangles: Vec<Triangle> = (0..9000)
        .map(|_| [(); 3].map(|()| [(); 3].map(|()| f32::from(rng.u8(..30)) / 7.0)))
        .collect();
    let mut seen = HashSet::new();
    let mut expected = triangles.as_flattened().to_vec();
    expected.retain(|point| seen.insert(point.map(f32::to_bits)));
    for bytes in [binary("solid but binary", &triangles), text("", &triangles).into()] {
        let model = with_faces("a.stl", bytes);
        let surface = model.surface(Scope::Whole).unwrap();
        let corners = surface
            .triangles()
            .iter()
            .map(|triangle| triangle.map(|at| surface.vertices()[at as usize]));
        assert!(points(&model) == expected && corners.eq(triangles.iter().copied()));
    }
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let (plain, packed) = (text("vertex 9 9 9", &TWO), binary("solid", &TWO));
    let mut uncounted = packed.clone();
    uncounted[80] = 0;
    let joined = plain.replace("\n  ", " ");
    let others = [
        plain.to_uppercase(),
        plain.replace("1.5", "1,5"),
        plain.replace(" normal 0 -1.#IND 1", ""),
        joined,
    ];
    let binaries = [[&packed[..], b"\n"].concat(), binary("<!-- COLOR= -->", &TWO), uncounted];
    for bytes in as_saved(&plain).into_iter().chain(others.map(Vec::from)).chain(binaries) {
        let model = with_faces("a.stl", &bytes);
        assert_flat(&model, Scope::Whole, Vec3::Z * 3.0);
        assert_eq!(points(&model).len(), 4);
    }
    assert_eq!(points(&load("a", packed).unwrap()).len(), 4);
}

#[test]
fn each_solid_is_a_part() {
    let file = [text("lid", &TWO[..1]), text("none", &[]), text("", &TWO)].concat();
    assert_eq!(parts("a.stl", &file), ["lid 3", "- 4"]);
    assert_flat(&with_faces("a.stl", file), Scope::Part(1), Vec3::Z * 3.0);
    assert_eq!(parts("a.stl", binary("", &TWO)), ["- 4"]);
}

#[test]
fn damage_is_refused_with_its_place() {
    let (plain, packed) = (text("a", &TWO), binary("solid", &TWO));
    for len in 85..packed.len() {
        assert_refused(load("a.stl", &packed[..len]), "truncated");
    }
    for len in 12..plain.rfind("end").unwrap() {
        let error = load("a.stl", &plain[..len]).expect_err("a cut file");
        assert!(error.message().starts_with("line "), "{error}");
    }
    assert_refused(load("a.stl", plain.replace("1.5", "nan")), "line 6: the vertex is NaN");
    assert_refused(
        load("a.stl", plain.replace("vertex 2", "vretex 2")),
        "line 5: expected a keyword",
    );
    assert_refused(
        load("a.stl", binary("", &[TWO[0], [[f32::INFINITY; 3]; 3]])),
        "triangle 1: a vertex is NaN",
    );
    let mut many = vec![TWO[0]; 5000];
    many[4321][2][1] = f32::NAN;
    assert_refused(load("a.stl", binary("", &many)), "triangle 4321: a vertex is NaN");
    let mut holed = text("a", &[TWO[0]; 200]).into_bytes();
    let facet = (holed.len() - "solid a\nendsolid a\n".len()) / 200;
    holed["solid a\n".len() + 100 * facet..][..9 * facet].fill(0);
    assert_refused(load("a.stl", holed), "damaged");
}

#[test]
fn a_size_that_disagrees_with_the_count_is_accounted_for_or_refused() {
    // With bytes 10 in the count and in a coordinate.
    let triangles: Vec<Triangle> =
        (0..10u8).map(|at| [[at.into(), 0.0, 8.625], [0.0; 3], [1.0; 3]]).collect();
    let packed = binary("a", &triangles);
    let expected = points(&load("a.stl", &packed).unwrap());
    assert_eq!(expected.len(), 12);
    let with_attributes = packed[84..]
        .chunks(50)
        .enumerate()
        .flat_map(|(len, triangle)| [&triangle[..48], &[len as u8, 0], &vec![0xee; len]].concat());
    let as_text = packed.iter().flat_map(|byte| match byte {
        b'\n' => b"\r\n".to_vec(),
        _ => vec![*byte],
    });
    let mut too_low = packed.clone();
    too_low[80] = 3;
    let after = |rest: &[u8]| [&packed, rest].concat();
    for (bytes, warning_count) in [
        (packed[..84].iter().copied().chain(with_attributes).collect(), 0),
        (after(&[0; 100]), 0),
        (after(b"endsolid a\n"), 1),
        (as_text.collect(), 1),
        (too_low.clone(), 1),
    ] {
        let model = load("a.stl", bytes).unwrap();
        assert_eq!((&points(&model), model.warnings().len()), (&expected, warning_count));
    }
    for bytes in [after(&[0xc5; 100]), after(&packed), too_low[..too_low.len() - 9].into()] {
        assert_refused(load("a.stl", bytes), "may be geometry");
    }
}

#[test]
fn solids_may_share_a_line() {
    let (lid, pot) = (text("my solid lid", &TWO[..1]), text("pot", &TWO));
    for file in [
        format!("{} {pot}", lid.trim_end()),
        format!("{}{pot}", lid.trim_end()),
        format!("{lid}{pot}").replace('\n', " "),
    ] {
        assert_eq!(parts("a.stl", file), ["my solid lid 3", "pot 4"]);
    }
    assert_eq!(parts("a.stl", &lid), ["my solid lid 3"]);
    assert_refused(load("a.stl", format!("{} solid pot\n", lid.trim_end())), "truncated");
}
