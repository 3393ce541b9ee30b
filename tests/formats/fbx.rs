use bsphere::{ErrorKind, Method, Positions, Scope};
use fastrand::Rng;

use crate::fbx_builder::{Fbx, Field::*, Record, leaf, properties};
use crate::surfaces::{U, assert_flat, with_faces};
use crate::*;

const SECOND: f64 = 46_186_158_000.0;
pub const TRIANGLE: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 0.5]];
/// The flags of a key that holds, that is linear, and that is cubic.
pub const KINDS: [i32; 3] = [2, 4, 8 | 0x400];

/// Adds a stack of `seconds`, and gives its layer.
pub fn stack(fbx: &mut Fbx, seconds: f64) -> i64 {
    let stack = fbx.add(
        "AnimationStack",
        "",
        vec![properties(&[("LocalStart", &[0.0]), ("LocalStop", &[seconds * SECOND])])],
    );
    let layer = fbx.add("AnimationLayer", "", Vec::new());
    fbx.connect(layer, stack, None)
}

/// Animates one `part` of a property. `after` is the letter of what follows the last key.
pub fn animate(
    fbx: &mut Fbx,
    layer: i64,
    (object, property, part): (i64, &str, &str),
    keys: &[(f64, f32)],
    kind: i32,
    after: &str,
) {
    let curve = vec![
        leaf("KeyTime", Longs(keys.iter().map(|key| (key.0 * SECOND) as i64).collect())),
        leaf("KeyValueFloat", Floats(keys.iter().map(|key| key.1).collect())),
        leaf("KeyAttrFlags", Ints(vec![kind])),
        leaf("KeyAttrDataFloat", Floats(vec![0.0; 4])),
        leaf("KeyAttrRefCount", Ints(vec![keys.len() as i32])),
        Record(
            "Post-Extrapolation",
            Vec::new(),
            vec![leaf("Type", Long(after.as_bytes()[0].into())), leaf("Repetition", Long(-1))],
        ),
    ];
    let rest: &[f64] = &[if property == "Lcl Scaling" { 1.0 } else { 0.0 }];
    let parts = if part.len() == 3 {
        properties(&[("d|X", rest), ("d|Y", rest), ("d|Z", rest)])
    } else {
        properties(&[(part, rest)])
    };
    let (value, curve) =
        (fbx.add("AnimationCurveNode", "", vec![parts]), fbx.add("AnimationCurve", "", curve));
    fbx.connect(value, layer, None);
    fbx.connect(value, object, Some(property));
    fbx.connect(curve, value, Some(part));
}

/// A chain of nodes with pivots, every inherit mode, a skin, in-between shapes, and curves of every kind.
pub fn random_scene(rng: &mut Rng) -> Fbx {
    let mut fbx = Fbx::default();
    let (layer, mut node, mut nodes) = (stack(&mut fbx, 2.0), 0, Vec::new());
    for _ in 0..4 {
        let mut vector =
            |size: f64, middle: f64| [(); 3].map(|()| middle + size * (rng.f64() - 0.5));
        let [place, turn, scale, pivot, offset] = [
            vector(2.0, 0.0),
            vector(200.0, 0.0),
            vector(0.5, 1.0),
            vector(1.0, 0.0),
            vector(1.0, 0.0),
        ];
        node = fbx.node(
            node,
            &[
                ("Lcl Translation", &place),
                ("Lcl Rotation", &turn),
                ("Lcl Scaling", &scale),
                ("RotationPivot", &pivot),
                ("ScalingPivot", &offset),
                ("GeometricTranslation", &offset),
                ("InheritType", &[rng.u8(..3).into()]),
            ],
        );
        nodes.push(node);
        fbx.mesh(node, &TRIANGLE, &[0, 1, 2], 3, Vec::new());
        for (property, size, middle) in
            [("Lcl Translation", 2.0, 0.0), ("Lcl Rotation", 500.0, 0.0), ("Lcl Scaling", 1.0, 1.0)]
        {
            let keys = [0.0, 0.25, 0.75].map(|time| (time, middle + size * (rng.f32() - 0.5)));
            let (part, kind) =
                (rng.choice(["d|X", "d|Y", "d|Z"]).unwrap(), rng.choice(KINDS).unwrap());
            if rng.bool() {
                animate(
                    &mut fbx,
                    layer,
                    (node, property, part),
                    &keys,
                    kind,
                    rng.choice(["C", "R", "M"]).unwrap(),
                );
            }
        }
    }
    let parent = fbx.node(0, &[]);
    let mesh = fbx.mesh(parent, &TRIANGLE, &[0, 1, 2], 3, Vec::new());
    let skin = fbx.add("Deformer", "Skin", Vec::new());
    fbx.connect(skin, mesh, None);
    for joint in &nodes[2..] {
        let identity = Doubles(bsphere::glam::DMat4::IDENTITY.to_cols_array().into());
        let weights = vec![
            leaf("Indexes", Ints(vec![0, 1, 2])),
            leaf("Weights", Doubles(vec![0.5; 3])),
            leaf("Transform", identity.clone()),
            leaf("TransformLink", identity),
        ];
        let cluster = fbx.add("Deformer", "Cluster", weights);
        fbx.connect(cluster, skin, None);
        fbx.connect(*joint, cluster, None);
    }
    let blend = fbx.add("Deformer", "BlendShape", Vec::new());
    let channel = fbx.add(
        "Deformer",
        "BlendShapeChannel",
        vec![leaf("FullWeights", Doubles(vec![30.0, 100.0]))],
    );
    fbx.connect(blend, mesh, None);
    fbx.connect(channel, blend, None);
    for offset in [4.0, -1.0] {
        let shape = fbx.add(
            "Geometry",
            "Shape",
            vec![leaf("Indexes", Ints(vec![1])), leaf("Vertices", Doubles(vec![0.0, offset, 1.0]))],
        );
        fbx.connect(shape, channel, None);
    }
    animate(
        &mut fbx,
        layer,
        (channel, "DeformPercent", "d|DeformPercent"),
        &[(0.0, 0.0), (2.0, 100.0)],
        KINDS[2],
        "C",
    );
    fbx
}

/// Every vertex as `ufbx` itself places it, without helper nodes and without baking.
pub fn played(file: &[u8], times: impl Iterator<Item = f64>) -> Vec<[f32; 3]> {
    let scene = ufbx::load_memory(file, Default::default()).unwrap();
    let mut all = Vec::new();
    for time in times {
        let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
        let posed =
            ufbx::evaluate_scene(&scene, &scene.anim_stacks[0].anim, time, options).unwrap();
        for (node, mesh) in posed.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref()?)))
        {
            for point in &mesh.skinned_position.values {
                let ufbx::Vec3 { x, y, z } = if mesh.skinned_is_local {
                    ufbx::transform_position(&node.geometry_to_world, *point)
                } else {
                    *point
                };
                all.push([x as f32, y as f32, z as f32]);
            }
        }
    }
    all
}

pub fn with_clips(bytes: impl AsRef<[u8]>) -> Result<Model, Error> {
    let mut options = LoadOptions::default();
    options.clips = true;
    load_with("a.fbx", bytes, &options)
}

#[test]
fn baked_clips_hold_what_ufbx_plays_and_are_within_one_percent() {
    for seed in 0..12 {
        let fbx = random_scene(&mut Rng::with_seed(seed));
        let collider = measure(&with_clips(fbx.binary()).unwrap());
        let (sphere, envelope) =
            (collider.clips.as_ref().unwrap()[0].sphere, collider.envelope.unwrap());
        // Either side of every step, and much else.
        let times = (0..800)
            .flat_map(|step| [f64::from(step) / 400.0 + 1e-7, f64::from(step + 1) / 400.0 - 1e-7]);
        let points = played(&fbx.binary(), times.chain((0..=8).map(|key| f64::from(key) / 4.0)));
        for sphere in [sphere, envelope] {
            let outside = points
                .iter()
                .position(|point| sphere.center.distance((*point).into()) > sphere.radius);
            assert_eq!(
                outside.map(|at| (
                    at / 15,
                    at % 15,
                    sphere.center.distance(points[at].into()) / sphere.radius
                )),
                None,
                "{seed}"
            );
        }
        let least = Method::Exact.fit(Positions::from_slice(&points)).unwrap().radius;
        assert!(sphere.radius <= least * 1.01, "{seed}: {} for {least}", sphere.radius);
    }
}

#[test]
fn the_rest_pose_is_in_metres_with_y_up_however_the_text_is_saved() {
    let text = std::fs::read_to_string(project("models/gate.fbx")).unwrap();
    for bytes in as_saved(&text) {
        let aabb = measure(&load("a.fbx", &bytes).unwrap()).aabb;
        assert!(
            aabb.min.abs_diff_eq(Vec3::new(-0.95, 0.0, -0.08), 1e-6)
                && aabb.max.abs_diff_eq(Vec3::new(0.95, 1.4, 0.08), 1e-6),
            "{aabb:?}"
        );
    }
    assert_refused(load("a.fbx", text.replace("-95", "-95,5")), "are its decimal points commas?");
    assert_eq!(parts("a.fbx", &text), ["posts 16", "leaf 48"]);
    assert_eq!(warnings(&load("a.fbx", &text).unwrap()), ["rest-pose"]);
}

#[test]
fn polygons_keep_their_shape_and_unused_vertices_do_not_count() {
    let (mut fbx, mut corners) = (Fbx::default(), vec![[9.0; 3]]);
    corners.extend(U.map(|[x, y]| [x, y, 0.0]));
    let node =
        fbx.node(0, &[("Lcl Scaling", &[-1.0, 1.0, 1.0]), ("GeometricScaling", &[2.0, 1.0, 1.0])]);
    fbx.mesh(node, &corners, &[1, 2, 3, 4, 5, 6, 7, 8], 8, Vec::new());
    for bytes in [fbx.binary(), fbx.text().into()] {
        assert_flat(&with_faces("a.fbx", &bytes), Scope::Part(0), Vec3::Z * 20.0);
        assert_eq!(parts("a.fbx", bytes), ["n100 8"]);
    }
}

#[test]
fn curves_and_surfaces_count_by_their_control_points() {
    let mut fbx = Fbx::default();
    let node = fbx.node(0, &[("Lcl Translation", &[0.0, 0.0, 1.0])]);
    let net =
        [[0.0, 0.0, 0.0, 1.0], [4.0, 0.0, 0.0, 2.0], [0.0, 3.0, 0.0, 1.0], [4.0, 3.0, 0.0, 1.0]];
    let knots = Doubles(vec![0.0, 0.0, 1.0, 1.0]);
    let surface = vec![
        Record("NurbsSurfaceOrder", vec![Long(2), Long(2)], Vec::new()),
        Record("Dimensions", vec![Long(2), Long(2)], Vec::new()),
        Record("Step", vec![Long(1), Long(1)], Vec::new()),
        Record("Form", vec![Text("Open".into()), Text("Open".into())], Vec::new()),
        leaf("Points", Doubles(net.concat())),
        leaf("KnotVectorU", knots.clone()),
        leaf("KnotVectorV", knots.clone()),
    ];
    let surface = fbx.add("Geometry", "NurbsSurface", surface);
    fbx.connect(surface, node, None);
    assert_eq!(load("a.fbx", fbx.text()).unwrap_err().kind(), ErrorKind::Unsupported);
    let curve = vec![
        leaf("Order", Long(2)),
        leaf("Form", Text("Open".into())),
        leaf("Points", Doubles(vec![7.0, 0.0, 0.0, 1.0, 8.0, 0.0, 0.0, 1.0])),
        leaf("KnotVector", knots),
    ];
    let line = vec![
        leaf("Points", Doubles(vec![0.0, 7.0, 0.0, 0.0, 8.0, 0.0])),
        leaf("PointsIndex", Ints(vec![0, !1])),
    ];
    for (kind, records) in [("NurbsCurve", curve), ("Line", line)] {
        let (node, geometry) = (fbx.node(0, &[]), fbx.add("Geometry", kind, records));
        fbx.connect(geometry, node, None);
    }
    let others = [[7.0, 0.0, 0.0], [8.0, 0.0, 0.0], [0.0, 7.0, 0.0], [0.0, 8.0, 0.0]];
    let expected = [net.map(|[x, y, ..]| [x as f32, y as f32, 1.0]), others].concat();
    assert_points(load("a.fbx", fbx.text()), &expected);
    let error = with_faces("a.fbx", fbx.text()).surface(Scope::Whole).unwrap_err();
    assert!(error.message().contains("'n100': NURBS have no faces"), "{error}");
    let mut options = LoadOptions::default();
    (options.faces, options.ignore) = (true, vec!["n100".into()]);
    let polylines = load_with("a.fbx", fbx.text(), &options).unwrap();
    assert_eq!(polylines.surface(Scope::Whole).unwrap().lines().len(), 2);
    let mut curved = fbx.clone();
    let arc = vec![
        leaf("Order", Long(3)),
        leaf("Form", Text("Open".into())),
        leaf("Points", Doubles(net[..3].concat())),
        leaf("KnotVector", Doubles(vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0])),
    ];
    let (arc_node, arc) = (curved.node(0, &[]), curved.add("Geometry", "NurbsCurve", arc));
    curved.connect(arc, arc_node, None);
    let curved = load_with("a.fbx", curved.text(), &options).unwrap();
    assert_eq!(curved.surface(Scope::Whole).unwrap_err().kind(), ErrorKind::Unsupported);
    let mut skinned = fbx.clone();
    let skin = skinned.add("Deformer", "Skin", Vec::new());
    skinned.connect(skin, surface, None);
    assert_refused(load("a.fbx", skinned.text()), "NURBS or lines with a skin");
    let patch = fbx.add("Geometry", "Patch", Vec::new());
    fbx.connect(patch, node, None);
    assert_refused(load("a.fbx", fbx.text()), "'Patch'");
}

#[test]
fn only_a_bad_position_index_is_an_error() {
    let file = |corners: &[u32], indices: Option<Vec<i32>>| {
        let layers = [
            ("LayerElementUV", "UV", "UVIndex", 2),
            ("LayerElementNormal", "Normals", "NormalsIndex", 3),
            ("LayerElementColor", "Colors", "ColorIndex", 4),
        ];
        let layers = layers.map(|(layer, values, index, width)| {
            let mut records = vec![
                leaf("MappingInformationType", Text("ByPolygonVertex".into())),
                leaf("ReferenceInformationType", Text("IndexToDirect".into())),
                leaf(values, Doubles(vec![1.0; width])),
            ];
            records.extend(indices.clone().map(|indices| leaf(index, Ints(indices))));
            Record(layer, vec![Long(0)], records)
        });
        let mut fbx = Fbx::default();
        let node = fbx.node(0, &[]);
        fbx.mesh(node, &TRIANGLE, corners, 3, layers.into());
        load("a.fbx", fbx.text())
    };
    for indices in [Some(vec![-1, 0, 99]), Some(vec![0]), None] {
        assert_points(file(&[0, 1, 2], indices), &TRIANGLE);
    }
    assert_refused(file(&[0, 1, 3], None), "a position index is out of range");
}

/// Version 6.1 as text, with a blend shape that a take moves from 0 to 100%.
pub const OLD: &str = r#"; FBX 6.1.0 project file
FBXHeaderExtension: {
    FBXVersion: 6100
    Creator: "FBX SDK"
}
Objects: {
    Model: "Model::thing", "Mesh" {
        Properties60: {
            Property: "Lcl Translation", "Lcl Translation", "A+",0,0,0
            Property: "tall", "Number", "A+N",0
        }
        Vertices: 0,0,0,200,0,0,0,100,0
        PolygonVertexIndex: 0,1,-3
        Shape: "tall" {
            Indexes: 2
            Vertices: 0,900,0
        }
    }
    GlobalSettings: {
        Properties60: {
            Property: "UnitScaleFactor", "double", "",1
        }
    }
}
Connections: {
    Connect: "OO", "Model::thing", "Model::Scene"
}
Takes: {
    Take: "grow" {
        LocalTime: 0,46186158000
        Model: "Model::thing" {
            Channel: "tall" {
                Default: 0
                KeyVer: 4005
                KeyCount: 2
                Key: 0,0,L,46186158000,100,L
            }
        }
    }
}
"#;

#[test]
fn decimal_commas_are_refused_where_no_count_shows_them() {
    assert_points(load("a.fbx", OLD), &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    for (whole, split) in [
        ("200,0,0,", "200,5,0,0,"),
        ("200,0,0,", "200,5,0,5,0,5,"),
        ("\"A+\",0,", "\"A+\",0,5,"),
        ("\"\",1", "\"\",2,54"),
    ] {
        assert_refused(load("a.fbx", OLD.replace(whole, split)), "decimal points commas");
    }
}

#[test]
fn a_damaged_file_is_not_merely_without_geometry() {
    assert_refused(load("a.fbx", OLD.split("Takes").next().unwrap()), "truncated");
    let mut fbx = Fbx::default();
    let (layer, node) = (stack(&mut fbx, 1.0), fbx.node(0, &[]));
    animate(
        &mut fbx,
        layer,
        (node, "Lcl Rotation", "d|X"),
        &[(0.0, 0.0), (1.0, 9.0)],
        KINDS[1],
        "C",
    );
    for model in [load("a.fbx", fbx.text()), with_clips(fbx.binary())] {
        assert_eq!(model.unwrap_err().kind(), ErrorKind::NoGeometry);
    }
    let mesh = fbx.mesh(node, &TRIANGLE, &[0, 1, 2], 3, Vec::new());
    assert_refused(load("a.fbx", fbx.text().replace("Vertices: *9", "Vertices: *12")), "truncated");
    let unconnected = fbx.text().replace(&format!("C: \"OO\", {mesh}, {node}"), "");
    assert_refused(load("a.fbx", unconnected), "damaged");
    let mut zeroed = fbx.binary();
    zeroed[27..].fill(0);
    assert_refused(load("a.fbx", zeroed), "damaged");
}

#[test]
fn every_cut_is_refused() {
    let fbx = random_scene(&mut Rng::with_seed(0));
    let (text, binary) = (fbx.text(), fbx.binary());
    for whole in [text.trim_end().as_bytes(), &binary[..binary.len() - 9]] {
        for len in (20..whole.len()).step_by(7) {
            let cut = bsphere::load_bytes(
                "a.fbx",
                &whole[..len],
                &LoadOptions::default(),
                |_| unreachable!(),
            );
            assert_refused(cut, "truncated");
        }
    }
}

#[test]
fn our_limits_bind_ufbx() {
    let mut deep = Fbx::default();
    let node = (0..1100).fold(0, |parent, _| deep.node(parent, &[]));
    deep.mesh(node, &TRIANGLE, &[0, 1, 2], 3, Vec::new());
    assert_refused(load("a.fbx", deep.binary()), "limit on nesting depth");

    let mut fbx = Fbx::default();
    let (layer, node) = (stack(&mut fbx, 1e6), fbx.node(0, &[]));
    fbx.mesh(node, &TRIANGLE, &[0, 1, 2], 3, Vec::new());
    let mut bomb = fbx.binary();
    let count = bomb.windows(9).position(|name| name == b"Verticesd").unwrap() + 9;
    bomb[count..count + 4].copy_from_slice(&900_000_000u32.to_le_bytes());
    assert_eq!(load("a.fbx", bomb).unwrap_err().kind(), ErrorKind::Limit);
    animate(
        &mut fbx,
        layer,
        (node, "Lcl Rotation", "d|X"),
        &[(0.0, 0.0), (0.001, 90.0)],
        KINDS[1],
        "R",
    );
    assert_eq!(with_clips(fbx.binary()).unwrap_err().kind(), ErrorKind::Limit);
}
