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
fn damage_is_refused_with_its_place_or_warned_of() {
    let (plain, packed) = (text("a", &TWO), binary("solid", &TWO));
    for len in 85..packed.len() {
        assert_refused(load("a.stl", &packed[..len]), "truncated");
    }
    for len in 12..plain.rfind("end").unwrap() {
        match load("a.stl", &plain[..len]) {
            Ok(model) => assert_eq!(warnings(&model), ["unterminated"]),
            Err(error) => assert!(error.message().starts_with("line "), "{error}"),
        }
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
    assert_eq!(warnings(&load("a.stl", [packed, vec![1; 100]].concat()).unwrap()), ["trailing"]);
}
