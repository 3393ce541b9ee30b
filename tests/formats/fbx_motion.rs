//! What moves the vertices of an FBX: skins, blend shapes, caches and constraints.

use bsphere::ErrorKind;
use bsphere::glam::{DMat4, DVec3};
use fastrand::Rng;

use crate::fbx::{KINDS, OLD, TRIANGLE, animate, played, stack, with_clips};
use crate::fbx_builder::{Fbx, Field::*, Record, leaf};
use crate::*;

/// A scene with a triangle, its node and its mesh.
fn triangle(properties: &[(&str, &[f64])]) -> (Fbx, i64, i64) {
    let mut fbx = Fbx::default();
    let node = fbx.node(0, properties);
    let mesh = fbx.mesh(node, &TRIANGLE, &[0, 1, 2], 3, Vec::new());
    (fbx, node, mesh)
}

/// Adds a skin that was bound at the origin, with each joint's weights in the three vertices.
fn skin(fbx: &mut Fbx, mesh: i64, records: Vec<Record>, joints: &[(i64, [f64; 3])]) {
    let skin = fbx.add("Deformer", "Skin", records);
    fbx.connect(skin, mesh, None);
    for (joint, weights) in joints {
        let identity = Doubles(DMat4::IDENTITY.to_cols_array().into());
        let records = vec![
            leaf("Indexes", Ints(vec![0, 1, 2])),
            leaf("Weights", Doubles(weights.into())),
            leaf("Transform", identity.clone()),
            leaf("TransformLink", identity),
        ];
        let cluster = fbx.add("Deformer", "Cluster", records);
        fbx.connect(cluster, skin, None);
        fbx.connect(*joint, cluster, None);
    }
}

/// Moves `node` along x from `from` to `to`.
fn slide(fbx: &mut Fbx, layer: i64, node: i64, from: f32, to: f32) {
    animate(fbx, layer, (node, "Lcl Translation", "d|X"), &[(0.0, from), (1.0, to)], KINDS[1], "C");
}

fn shifted(by: Vec3) -> [[f32; 3]; 3] {
    TRIANGLE.map(|point| (Vec3::from(point) + by).into())
}

#[track_caller]
fn assert_clip_fits(file: impl AsRef<[u8]>, points: &[[f32; 3]]) {
    let points: Vec<DVec3> = points.iter().map(|point| Vec3::from(*point).as_dvec3()).collect();
    let clips = measure(&with_clips(file).unwrap()).clips.unwrap();
    clips::assert_fits(clips[0].sphere, &points, "the clip");
}

#[test]
fn dual_quaternion_skins_rest_where_ufbx_puts_them_and_refuse_to_move() {
    for seed in 0..8 {
        let (mut rng, (mut fbx, _, mesh)) = (Rng::with_seed(seed), triangle(&[]));
        let joints = [(); 3].map(|()| {
            let mut vector = |size: f64| [(); 3].map(|()| size * rng.f64());
            let (place, turn, weights) = (vector(2.0), vector(360.0), vector(1.0));
            let scale = [1.0 + rng.f64(); 3];
            let all =
                [("Lcl Translation", &place[..]), ("Lcl Rotation", &turn), ("Lcl Scaling", &scale)];
            (fbx.node(0, &all), weights)
        });
        let mut records = vec![leaf("SkinningType", Text("DualQuaternion".into()))];
        if seed % 2 == 1 {
            records = vec![
                leaf("SkinningType", Text("Blend".into())),
                leaf("Indexes", Ints(vec![0, 1, 2])),
                leaf("BlendWeights", Doubles(vec![0.0, 0.3, 1.0])),
            ];
        }
        skin(&mut fbx, mesh, records, &joints);
        let layer = stack(&mut fbx, 1.0);
        let expected = played(&fbx.binary(), [0.0].into_iter());
        assert_points(load("a.fbx", fbx.binary()), &expected);
        assert_clip_fits(fbx.binary(), &expected);

        let mut options = MeasureOptions::default();
        options.joints = true;
        let of_joints = Collider::measure(&load("a.fbx", fbx.binary()).unwrap(), &options);
        slide(&mut fbx, layer, joints[0].0, 0.0, 1.0);
        for refusal in [of_joints, clips::with_clips("a.fbx", fbx.binary())] {
            assert!(refusal.unwrap_err().message().contains("dual-quaternion"));
        }
    }
}

#[test]
fn every_skin_with_weights_is_read_unless_two_move_one_vertex() {
    let (mut fbx, _, mesh) = triangle(&[]);
    let [near, far] = [1.0, 5.0].map(|x| fbx.node(0, &[("Lcl Translation", &[x, 0.0, 0.0])]));
    skin(&mut fbx, mesh, Vec::new(), &[]);
    skin(&mut fbx, mesh, Vec::new(), &[(near, [1.0, 0.0, 0.0])]);
    skin(&mut fbx, mesh, Vec::new(), &[(far, [0.0, 1.0, 0.0])]);
    assert_points(load("a.fbx", fbx.text()), &[[2.0, 0.0, 0.0], [5.0, 2.0, 0.0], TRIANGLE[2]]);
    skin(&mut fbx, mesh, Vec::new(), &[(far, [1.0, 0.0, 0.0])]);
    assert_refused(load("a.fbx", fbx.text()), "several skins move vertex 0");
}

#[test]
fn a_skin_of_maya_s_is_also_held_where_its_node_takes_it() {
    let (mut fbx, _, mesh) = triangle(&[("Lcl Translation", &[0.0, 9.0, 0.0])]);
    let (layer, joint) = (stack(&mut fbx, 1.0), fbx.node(0, &[]));
    skin(&mut fbx, mesh, Vec::new(), &[(joint, [1.0; 3])]);
    slide(&mut fbx, layer, joint, 0.0, 20.0);
    assert_points(load("a.fbx", fbx.text()), &TRIANGLE);
    fbx.application = "Maya";
    let both = |x: f32| [shifted(Vec3::X * x), shifted(Vec3::new(x, 9.0, 0.0))].concat();
    assert_points(load("a.fbx", fbx.text()), &both(0.0));
    assert_clip_fits(fbx.text(), &[both(0.0), both(20.0)].concat());

    // A node that is where it was bound, until a clip moves it.
    let (mut fbx, node, mesh) = triangle(&[]);
    let (layer, joint) = (stack(&mut fbx, 1.0), fbx.node(0, &[]));
    skin(&mut fbx, mesh, Vec::new(), &[(joint, [1.0; 3])]);
    slide(&mut fbx, layer, node, 0.0, 20.0);
    fbx.application = "Maya";
    assert_points(load("a.fbx", fbx.text()), &TRIANGLE);
    assert_clip_fits(fbx.text(), &[TRIANGLE, shifted(Vec3::X * 20.0)].concat());
}

#[test]
fn blend_weights_that_a_mesh_or_its_node_holds_are_played() {
    assert_eq!(warnings(&load("a.fbx", OLD).unwrap()), ["rest-pose"]);
    assert_clip_fits(OLD, &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 10.0, 0.0]]);

    let mut fbx = Fbx::default();
    let (layer, node) = (stack(&mut fbx, 1.0), fbx.node(0, &[]));
    let offsets =
        vec![leaf("Indexes", Ints(vec![1])), leaf("Vertices", Doubles(vec![0.0, 8.0, 0.0]))];
    let shape = Record("Shape", vec![Text("tall".into())], offsets);
    let mesh = fbx.mesh(node, &TRIANGLE, &[0, 1, 2], 3, vec![shape]);
    animate(&mut fbx, layer, (mesh, "tall", "d|tall"), &[(0.0, 0.0), (1.0, 50.0)], KINDS[1], "C");
    let text = fbx.text().replace("7400", "7100").replace("FBX 7.4", "FBX 7.1");
    assert_clip_fits(text, &[TRIANGLE[0], [0.0, 6.0, 0.0], TRIANGLE[2]]);
}

#[track_caller]
fn assert_unplayable(fbx: &Fbx, cause: &str) {
    assert_eq!(warnings(&load("a.fbx", fbx.text()).unwrap()), ["rest-pose"]);
    assert_eq!(with_clips(fbx.text()).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_refused(with_clips(fbx.text()), cause);
}

#[test]
fn caches_and_animated_geometric_transforms_are_refused_with_clips() {
    let (mut fbx, _, mesh) = triangle(&[]);
    let cache = fbx.add("Deformer", "VertexCacheDeformer", Vec::new());
    fbx.connect(cache, mesh, None);
    assert_unplayable(&fbx, "vertex cache");

    let (mut fbx, node, _) = triangle(&[]);
    let (layer, keys) = (stack(&mut fbx, 1.0), [(0.0, 0.0), (1.0, 5.0)]);
    animate(&mut fbx, layer, (node, "GeometricTranslation", "d|X"), &keys, KINDS[1], "C");
    assert_unplayable(&fbx, "geometric transform");
}

#[test]
fn a_constraint_that_moves_geometry_must_be_baked() {
    let (mut fbx, node, _) = triangle(&[]);
    let (layer, leader, follower) = (stack(&mut fbx, 1.0), fbx.node(0, &[]), fbx.node(0, &[]));
    for (source, object) in [(follower, node), (leader, follower)] {
        let kind = vec![leaf("Type", Text("Position From Positions".into()))];
        let constraint = fbx.add("Constraint", "Position From Positions", kind);
        fbx.connect(object, constraint, Some("Constrained Object"));
        fbx.connect(source, constraint, Some("Source"));
    }
    assert_clip_fits(fbx.text(), &TRIANGLE);
    slide(&mut fbx, layer, leader, 0.0, 5.0);
    assert_unplayable(&fbx, "a constraint moves 'n100'");
    slide(&mut fbx, layer, node, 0.0, 5.0);
    assert_clip_fits(fbx.text(), &[TRIANGLE, shifted(Vec3::X * 5.0)].concat());
}
