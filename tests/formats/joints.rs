//! Joint spheres, against skinning done here.

use bsphere::glam::{Affine3A, Mat4, Quat};
use bsphere::{Joint, Method, Positions};
use fastrand::Rng;
use serde_json::json;

use crate::builder::Gltf;
use crate::*;

fn joints(model: Result<Model, Error>) -> Vec<Joint> {
    let mut options = MeasureOptions::default();
    options.joints = true;
    Collider::measure(&model.unwrap(), &options).unwrap().joints.unwrap()
}

#[test]
fn the_moved_joint_spheres_hold_any_pose() {
    let rng = &mut Rng::with_seed(4);
    let vector = |rng: &mut Rng| Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
    let transform = |rng: &mut Rng| {
        Mat4::from_scale_rotation_translation(
            vector(rng) + 1.5,
            Quat::from_scaled_axis(vector(rng) * 3.0),
            vector(rng) * 3.0,
        )
    };
    let points: Vec<Vec3> = (0..200).map(|_| vector(rng)).collect();
    // Joint 4 is never the strongest, and joint 5 has no weight.
    let movers: Vec<[u8; 4]> = points.iter().map(|_| [rng.u8(..4), rng.u8(..5), 5, 5]).collect();
    let (rests, binds): (Vec<Mat4>, Vec<Mat4>) =
        (0..6).map(|_| (transform(rng), transform(rng))).unzip();
    let mut gltf = Gltf::of::<f32>(bytemuck::cast_slice(&points));
    gltf.primitive()["attributes"]["JOINTS_0"] = json!(gltf.accessor(movers.as_flattened(), 4));
    gltf.primitive()["attributes"]["WEIGHTS_0"] =
        json!(gltf.accessor(&[0.75f32, 0.25, 0.0, 0.0].repeat(200), 4));
    for (joint, rest) in rests.iter().enumerate() {
        gltf.push("nodes", json!({"name": joint.to_string(), "matrix": rest.to_cols_array()}));
    }
    let matrices = gltf.accessor::<f32>(bytemuck::cast_slice(&binds), 16);
    gltf.json["nodes"][0]["skin"] = json!(
        gltf.push("skins", json!({"joints": [1, 2, 3, 4, 5, 6], "inverseBindMatrices": matrices}))
    );
    gltf.json["scenes"][0]["nodes"] = (0..7).collect();
    let joints = joints(load("a.glb", gltf.glb()));

    assert_eq!(joints.iter().map(|joint| joint.name.clone().unwrap()).collect::<String>(), "01234");
    for (number, joint) in joints.iter().enumerate() {
        let fit = |among: usize| {
            let moved =
                points.iter().zip(&movers).filter(|(_, by)| by[..among].contains(&(number as u8)));
            let places: Vec<Vec3> = moved
                .map(|(point, _)| (rests[number] * binds[number]).transform_point3(*point))
                .collect();
            Method::Exact.fit(Positions::from(&places[..])).ok().map(|sphere| sphere.radius)
        };
        let is_near = |a: Option<f32>, b: Option<f32>| {
            a.is_some() == b.is_some() && (a.unwrap_or(1.0) / b.unwrap_or(1.0) - 1.0).abs() < 1e-5
        };
        assert!(
            is_near(fit(2), Some(joint.sphere.radius))
                && is_near(fit(1), joint.core.map(|core| core.radius)),
            "{joint:?}"
        );
    }
    for _ in 0..200 {
        let worlds: Vec<Mat4> = (0..6).map(|_| transform(rng)).collect();
        let bound = Joint::bound(&joints, |joint| {
            Affine3A::from_mat4(worlds[joint.index] * rests[joint.index].inverse())
        })
        .unwrap();
        for (point, [a, b, ..]) in points.iter().zip(&movers) {
            let by = |joint: &u8| {
                (worlds[usize::from(*joint)] * binds[usize::from(*joint)]).transform_point3(*point)
            };
            assert!(
                bound.center.distance(by(a) * 0.75 + by(b) * 0.25) <= bound.radius * (1.0 + 1e-5)
            );
        }
    }
}

#[test]
fn every_format_has_joints_and_rigid_meshes_count() {
    let x = "xof 0303txt 0032
        Frame arm { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 10,0,0,1;; } Frame sword { Mesh { 2; 0;0;0;, 0;4;0;; 0; } } }
        Mesh { 2; 0;0;0;, 1;0;0;; 0; SkinWeights { \"arm\"; 1; 1; 1.0; 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; } }";
    let summary = |model| {
        joints(model)
            .iter()
            .map(|joint| format!("{:?} {:.1}", joint.name.as_deref(), joint.sphere.center))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        summary(load("a.x", x)),
        [
            "None [0.0, 0.0, 0.0]",
            "Some(\"arm\") [11.0, 0.0, 0.0]",
            "Some(\"sword\") [10.0, 2.0, 0.0]"
        ]
    );
    // The skin's joints also carry meshes, behind geometric transforms, and are each listed once.
    #[cfg(feature = "fbx")]
    assert_eq!(joints(load("a.fbx", fbx::random_scene(&mut Rng::with_seed(2)).binary())).len(), 4);
}
