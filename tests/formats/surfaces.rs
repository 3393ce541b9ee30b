//! Faces keep their shape and their winding in every format.

use bsphere::{Scope, Surface};
use fastrand::Rng;
use serde_json::json;

use crate::builder::Gltf;
use crate::*;

/// A U of area 10, anticlockwise.
pub const U: [[f32; 2]; 8] = [
    [0.0, 0.0],
    [4.0, 0.0],
    [4.0, 4.0],
    [3.0, 4.0],
    [3.0, 1.0],
    [1.0, 1.0],
    [1.0, 4.0],
    [0.0, 4.0],
];

pub fn with_faces(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    let mut options = LoadOptions::default();
    (options.faces, options.parts) = (true, true);
    load_with(name, bytes, &options).unwrap()
}

/// The sum of the triangles' areas, and of their normals weighted by area. The two are as long only
/// if all face one way.
pub fn area_and_normal(surface: &Surface) -> (f32, Vec3) {
    let normals = surface.triangles().iter().map(|triangle| {
        let [a, b, c] = triangle.map(|corner| Vec3::from(surface.vertices()[corner as usize]));
        (b - a).cross(c - a) / 2.0
    });
    (normals.clone().map(Vec3::length).sum(), normals.sum())
}

#[track_caller]
pub fn assert_flat(model: &Model, scope: Scope, expected: Vec3) {
    let (area, normal) = area_and_normal(&model.surface(scope).unwrap());
    assert!(
        (area - expected.length()).abs() < 1e-4 && normal.abs_diff_eq(expected, 1e-4),
        "{area} {normal}"
    );
}

#[test]
fn a_concave_polygon_keeps_its_shape_from_any_corner_and_either_way_round() {
    for (first, side) in (0..8).flat_map(|first| [(first, 1.0), (first, -1.0)]) {
        let corners = (0..8).map(|corner| U[(first + corner) % 8]).map(|[x, y]| (x * side, y));
        let obj: String = corners.clone().map(|(x, y)| format!("v {x} {y} 0\n")).collect();
        let x: Vec<String> = corners.map(|(x, y)| format!("{x};{y};0;")).collect();
        for model in [
            with_faces("a.obj", obj + "f 1 2 3 4 5 6 7 8\n"),
            with_faces(
                "a.x",
                format!("xof 0303txt 0032 Mesh {{ 8; {}; 1; 8; 0,1,2,3,4,5,6,7;; }}", x.join(",")),
            ),
        ] {
            assert_flat(&model, Scope::Whole, Vec3::Z * 10.0 * side);
            assert_flat(&model, Scope::Part(0), Vec3::Z * 10.0 * side);
        }
    }
}

#[test]
fn strips_fans_and_mirrored_nodes_keep_their_winding() {
    let strip = [
        0.0f32, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 2.0, 1.0, 0.0, 2.0, 0.0, 0.0,
    ];
    let fan = [0.0f32, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    for (mode, positions) in [(5, &strip[..]), (6, &fan)] {
        let mut gltf = Gltf::of(positions);
        gltf.primitive()["mode"] = json!(mode);
        gltf.push("nodes", json!({"mesh": 0, "scale": [-3, 1, 1]}));
        gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
        let model = with_faces("a.glb", gltf.glb());
        assert_flat(&model, Scope::Part(0), Vec3::Z * 2.0);
        assert_flat(&model, Scope::Part(1), Vec3::Z * 6.0);
        assert_flat(&model, Scope::Whole, Vec3::Z * 8.0);
    }
    let x =
        "xof 0303txt 0032 Frame { FrameTransformMatrix { -2,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; }
        Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3; 0,1,2;; } }";
    assert_flat(&with_faces("a.x", x), Scope::Whole, Vec3::Z);
}

#[test]
fn too_many_faces_fail_the_surface_and_not_the_load() {
    let mut gltf = Gltf::of(&[1.0f32, 2.0, 3.0]);
    let zeros = json!({"componentType": 5121, "type": "SCALAR", "count": 1_000_000});
    gltf.primitive()["indices"] = json!(gltf.push("accessors", zeros));
    gltf.primitive()["mode"] = json!(0);
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 21].into();
    let model = with_faces("a.glb", gltf.glb());
    assert_eq!(points(&model), [[1.0, 2.0, 3.0]; 21]);
    let error = model.surface(Scope::Whole).unwrap_err();
    assert!(error.message().contains("limit on faces"), "{error}");
}

#[test]
fn faces_add_nothing_to_the_decompressed_size() {
    // Each primitive reads a megabyte for its indices, so together they take over half of the limit.
    let mut gltf = Gltf::of(&[1.0f32, 2.0, 3.0]);
    let view = gltf.view(&vec![0u8; 252 * 3999]);
    gltf.json["bufferViews"][view]["byteStride"] = json!(252);
    let indices =
        json!({"bufferView": view, "componentType": 5121, "type": "SCALAR", "count": 3999});
    gltf.primitive()["indices"] = json!(gltf.push("accessors", indices));
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 400].into();
    let surface = with_faces("a.glb", gltf.glb()).surface(Scope::Whole).unwrap();
    assert_eq!(surface.triangles().len(), 400 * 1333);
}

#[test]
fn an_obj_group_has_its_own_faces_lines_and_points() {
    let model = with_faces(
        "a.obj",
        "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 9 9 9\ng a\nf 1 2 3\ng b\nl 4 1 2\np 3\ng a\nf 1 2 3\n",
    );
    assert_flat(&model, Scope::Whole, Vec3::Z * 4.0);
    let b = model.surface(Scope::Part(1)).unwrap();
    let at = |vertex: &u32| b.vertices()[*vertex as usize];
    assert_eq!((b.triangles().len(), b.lines().len()), (0, 2));
    assert_eq!((at(&b.lines()[0][0]), at(&b.points()[0])), ([9.0; 3], [0.0, 2.0, 0.0]));
}

/// `tobj` is the scanner's oracle: both give the same triangles, corner for corner.
#[test]
fn obj_faces_agree_with_tobj() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..20 {
        let (mut text, mut count) = ("vt 0 0\nvn 0 0 1\n".to_owned(), 0);
        for _ in 0..rng.usize(1..40) {
            let (corners, z, form) =
                (rng.i32(3..9), rng.f32(), rng.choice(["", "/1", "//1", "/1/1"]).unwrap());
            for corner in 0..corners {
                let (y, x) = (corner as f32 / corners as f32 * std::f32::consts::TAU).sin_cos();
                text += &format!("v {x} {y} {z}\n");
            }
            count += corners;
            let base = if rng.bool() { count + 1 } else { 0 };
            text += &format!("g {}\nf", rng.u8(..3));
            text.extend((-corners..0).map(|back| format!(" {}{form}", base + back)));
            text += "\n";
        }
        let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
        let meshes =
            tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| unreachable!()).unwrap().0;
        let expected: Vec<[f32; 3]> = (meshes.iter().map(|model| &model.mesh))
            .flat_map(|mesh| {
                mesh.indices.iter().map(|at| mesh.positions.as_chunks().0[*at as usize])
            })
            .collect();
        for model in [with_faces("a.obj", &text), Model::from_tobj(meshes).unwrap()] {
            let surface = model.surface(Scope::Whole).unwrap();
            let corners = surface.triangles().as_flattened().iter();
            assert_eq!(
                corners.map(|at| surface.vertices()[*at as usize]).collect::<Vec<_>>(),
                expected
            );
        }
    }
}
