//! What a program can do without files, and what it is told when that fails.

use bsphere::glam::Affine3A;
use bsphere::{Contact, ErrorKind, Impact, Joint, Method, Positions, Ray, Record, Scope};
use serde_json::json;

use crate::builder::{Gltf, TETRAHEDRON};
use crate::*;

#[test]
fn bytes_and_supplied_buffers_give_what_files_do() {
    let path = project("models/windmill.gltf");
    let supply = |name: &str| std::fs::read(project("models").join(name));
    let model =
        bsphere::load_bytes(&path, std::fs::read(&path).unwrap(), &LoadOptions::default(), supply);
    assert_eq!(measure(&model.unwrap()), measure(&bsphere::load(&path).unwrap()));
}

#[test]
fn arrays_make_a_model_and_are_not_copied() {
    let corners = vec![[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let model = Model::from_triangles(corners.clone(), vec![[0, 1, 2]]).unwrap();
    surfaces::assert_flat(&model, Scope::Whole, Vec3::Z * 2.0);
    let vectors: Vec<Vec3> = corners.iter().map(|corner| Vec3::from(*corner)).collect();
    let mesh = tobj::Mesh { positions: corners.concat(), ..Default::default() };
    for points in [Positions::from(&vectors[..]), Positions::from(&mesh)] {
        assert_eq!(Method::Exact.fit(points).unwrap(), measure(&model).sphere.into());
    }
    assert_refused(Model::from_triangles(corners, vec![[0, 1, 3]]), "index 3 is out of range");
}

#[test]
fn errors_have_a_kind_and_name_no_flag() {
    let mut gltf = Gltf::of(&TETRAHEDRON);
    let plain = load("a.glb", gltf.glb()).unwrap();
    let (missing, remote) = (gltf.with_uri("a.bin"), gltf.with_uri("https://example.com/a.bin"));
    gltf.json["scenes"] = json!([{}, {"nodes": [0]}]);
    let nested = format!("xof 0303txt 0032 {}", "Frame {".repeat(2000));
    for (error, kind) in [
        (bsphere::load("no such.obj").unwrap_err(), ErrorKind::NotFound),
        (load("a.gltf", missing).unwrap_err(), ErrorKind::NotFound),
        (load("a.gltf", remote).unwrap_err(), ErrorKind::Forbidden),
        (load("a.vb", [0; 24]).unwrap_err(), ErrorKind::UnknownFormat),
        (load("a.obj", "BLENDER").unwrap_err(), ErrorKind::Unsupported),
        (load("a.obj", "v 1 2").unwrap_err(), ErrorKind::Malformed),
        (load("a.obj", "o empty").unwrap_err(), ErrorKind::NoGeometry),
        (load("a.glb", gltf.glb()).unwrap_err(), ErrorKind::EmptyScene),
        (load("a.x", nested).unwrap_err(), ErrorKind::Limit),
        (plain.surface(Scope::Whole).unwrap_err(), ErrorKind::InvalidInput),
    ] {
        assert!(error.kind() == kind && !error.message().contains("--"), "{error:?}");
    }
}

#[test]
fn a_joint_of_a_rigid_model_bounds_it_wherever_it_moves() {
    let mut options = MeasureOptions::default();
    options.joints = true;
    let model = load("a.obj", "v -1 0 0\nv 1 0 0").unwrap();
    let joints = Collider::measure(&model, &options).unwrap().joints.unwrap();
    let moved = Joint::bound(&joints, |_| Affine3A::from_translation(Vec3::Y * 5.0)).unwrap();
    let Impact { time, .. } = Ray::new(Vec3::ZERO, Vec3::Y).cast_sphere(moved).unwrap();
    let Contact { depth, .. } = moved.contact_sphere(moved.placed(Vec3::X)).unwrap();
    assert!((time - 4.0).abs() < 1e-4 && (depth - 1.0).abs() < 1e-4, "{time} {depth}");
}

#[test]
fn a_record_goes_to_text_and_back() {
    let stored = Record::read(project("tests/data/version-1/record.json")).unwrap();
    assert_eq!(stored.to_string().parse(), Ok(stored));
    let record = Record::new(vec![measure(&load("a.obj", "v 0.1 0.2 0.3").unwrap())], Vec::new());
    assert_eq!(record.to_string().parse(), Ok(record));
    assert_eq!("{}".parse::<Record>().unwrap_err().kind(), ErrorKind::Malformed);
}

#[test]
fn a_model_without_its_faces_gets_one_piece_from_auto_and_no_compound() {
    use bsphere::{BodyKind, Collider, MeasureOptions, ShapeChoice};
    let model = bsphere::load(project("models/ship.obj")).unwrap();
    let mut options = MeasureOptions::default();
    (options.shape, options.pieces) = (Some(ShapeChoice::Auto), Some(4));
    (options.body, options.mass) = (Some(BodyKind::Dynamic), Some(250.0));
    let collider = Collider::measure(&model, &options).unwrap();
    let body = &collider.bodies()[0];
    assert!(matches!(body.pieces[..], [bsphere::Piece::Hull(_)]) && collider.warnings.is_empty());
    assert_eq!(body.mass.unwrap().mass, 250.0);
    let record = Record::new(vec![collider.clone()], Vec::new());
    assert_eq!(record.to_string().parse::<Record>().unwrap(), record);

    options.shape = Some(ShapeChoice::Compound);
    assert!(
        Collider::measure(&model, &options).unwrap_err().to_string().contains("without its faces")
    );
    options.mass = Some(f64::NAN);
    assert!(
        Collider::measure(&model, &options).unwrap_err().to_string().contains("a mass must be")
    );
}

#[test]
fn a_body_for_each_part_needs_a_model_that_was_loaded_for_it() {
    let (mut load, mut measure) =
        (bsphere::LoadOptions::default(), bsphere::MeasureOptions::default());
    measure.per = Some(bsphere::Per::Part);
    let collider = |load: &bsphere::LoadOptions| {
        let model = bsphere::load_with(project("models/sentry.glb"), load).unwrap();
        bsphere::Collider::measure(&model, &measure)
    };
    assert_eq!(collider(&load).unwrap_err().kind(), bsphere::ErrorKind::InvalidInput);
    load.bodies = true;
    let collider = collider(&load).unwrap();
    let names = Vec::from_iter(collider.bodies().iter().map(|body| body.name.clone().unwrap()));
    assert_eq!(names, ["sword", "body"]);
    assert_eq!((collider.per, collider.skinned, collider.parts), (measure.per, true, None));
}
