//! For every shape, every output describes the same solid.
//!
//! Each output is read back into convex pieces, as points and a radius, by code that knows only that
//! output's format. Two solids are the same if they reach as far in every direction.

use bsphere::glam::{DQuat, DVec3};
use serde_json::json;

use crate::builder::Gltf;
use crate::*;

type Convex = (Vec<DVec3>, f64);

const SHAPES: [&str; 14] = [
    "",
    " --clips",
    " --clips --spheres 3",
    " --shape sphere --spheres 3",
    " --shape envelope",
    " --shape cover --spheres 3",
    " --shape box",
    " --shape capsule",
    " --shape auto --body trigger",
    " --shape hull",
    " --shape hull --padding 0.1 --body dynamic",
    " --shape compound --pieces 3",
    " --shape compound --pieces 4 --padding 0.05 --body trigger",
    " --shape mesh",
];

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![number(value)], |all| all.iter().flat_map(numbers).collect())
}

fn vector(list: &Value) -> DVec3 {
    DVec3::from_slice(&numbers(list))
}

fn cuboid(center: DVec3, size: DVec3, rotation: DQuat) -> Convex {
    let side =
        |bits: u8| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    ((0..8).map(|bits| center + rotation * (side(bits) * size)).collect(), 0.0)
}

/// From the numbers that CSV and the header have for every type.
fn typed(kind: &str, field: impl Fn(&str) -> Vec<f64>) -> Convex {
    let point = |name| DVec3::from_slice(&field(name));
    match kind {
        "sphere" => (vec![point("center")], field("radius")[0]),
        "capsule" => (vec![point("a"), point("b")], field("radius")[0]),
        "box" => cuboid(point("center"), point("size"), DQuat::from_slice(&field("rotation"))),
        "hull" => (field("points").chunks(3).map(DVec3::from_slice).collect(), 0.0),
        "mesh" => (ROD.map(|at| at.map(f64::from).into()).into(), 0.0),
        _ => panic!("a piece of type {kind}"),
    }
}

fn from_record(record: &Value) -> Vec<Convex> {
    let piece = |piece: &Value| {
        typed(piece["type"].as_str().unwrap_or("sphere"), |name| numbers(&piece[name]))
    };
    let list = [&record["bodies"][0]["pieces"], &record["cover"]["spheres"]];
    match list.into_iter().find_map(Value::as_array) {
        Some(pieces) => pieces.iter().map(piece).collect(),
        None => vec![piece(record.get("envelope").unwrap_or(&record["sphere"]))],
    }
}

fn from_csv(text: &str) -> Vec<Convex> {
    let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let (header, rows): (_, Vec<_>) = (lines.next().unwrap(), lines.collect());
    let kinds = ["piece", "cover", "envelope", "model"];
    let kind = kinds.into_iter().find(|kind| rows.iter().any(|row| row[1] == *kind)).unwrap();
    let cells = |row: &[&str], name: &str| {
        let named =
            header.iter().zip(row).filter(|(column, _)| column.split('_').next() == Some(name));
        named.map(|(_, cell)| cell.to_string()).collect::<Vec<_>>()
    };
    let piece = |row: &Vec<&str>| {
        let is_own =
            |it: &&Vec<&str>| it[1] == "point" && cells(it, "piece") == cells(row, "piece");
        let points = || rows.iter().filter(is_own).flat_map(|it| cells(it, "center")).collect();
        let field = |name: &str| {
            let all = if name == "points" { points() } else { cells(row, name) };
            all.iter().map(|cell| cell.parse().unwrap()).collect()
        };
        let types = cells(row, "type");
        typed(if kind == "piece" { &types[0] } else { "sphere" }, field)
    };
    rows.iter().filter(|row| row[1] == kind).map(piece).collect()
}

fn from_header(text: &str) -> Vec<Convex> {
    let names = ["_gltf_pieces[", "_gltf_cover[", "_gltf_envelope ", "_gltf "];
    let value_of = |name: &str| text.split_once(name)?.1.split_once('=')?.1.split(';').next();
    let value = names.into_iter().find_map(value_of).unwrap();
    let words = |text: &str| {
        let words = text.split(['{', '}', ',', ' ', '\n']).filter(|it| !it.is_empty());
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    let floats = |text: &str| {
        let floats = words(text).into_iter().filter_map(|it| it.trim_end_matches('f').parse().ok());
        floats.collect::<Vec<f64>>()
    };
    let points = floats(value_of("_gltf_points[").unwrap_or_default());
    let piece = |line: &str| {
        let kind = words(line).first()?.strip_prefix("BSPHERE_").unwrap_or("sphere").to_lowercase();
        let all = floats(line);
        let places = [
            ("center", 0..3),
            ("radius", 3..4),
            ("a", 4..7),
            ("b", 7..10),
            ("size", 10..13),
            ("rotation", 13..17),
        ];
        Some(typed(&kind, |name| match name {
            "points" => points[3 * all[17] as usize..][..3 * all[18] as usize].into(),
            _ => all[places.iter().find(|it| it.0 == name).unwrap().1.clone()].into(),
        }))
    };
    value.lines().filter_map(piece).collect()
}

struct Glb {
    root: Value,
    binary: Vec<u8>,
}

impl Glb {
    fn read(bytes: &[u8]) -> Self {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let binary = bytes.get(end + 8..).unwrap_or_default().into();
        Self { root: serde_json::from_slice(&bytes[20..end]).unwrap(), binary }
    }

    fn points(&self, mesh: &Value) -> Vec<DVec3> {
        let item = |list: &str, index: &Value| &self.root[list][number(index) as usize];
        let accessor =
            item("accessors", &item("meshes", mesh)["primitives"][0]["attributes"]["POSITION"]);
        let start =
            item("bufferViews", &accessor["bufferView"])["byteOffset"].as_u64().unwrap_or(0);
        let floats = self.binary[start as usize..]
            .as_chunks()
            .0
            .iter()
            .map(|it| f32::from_le_bytes(*it).into());
        let floats: Vec<f64> = floats.take(3 * number(&accessor["count"]) as usize).collect();
        floats.chunks(3).map(DVec3::from_slice).collect()
    }

    /// The shapes of the physics extensions, of KHR's or else OMI's.
    fn physics(&self, is_khr: bool) -> Vec<Convex> {
        let (list, body) = match is_khr {
            true => ("KHR_implicit_shapes", "KHR_physics_rigid_bodies"),
            false => ("OMI_physics_shape", "OMI_physics_body"),
        };
        let piece = |node: &Value| {
            let body = &node["extensions"][body];
            let role = body.get("collider").or(body.get("trigger"))?;
            let geometry = role.get("geometry").unwrap_or(role);
            let shape = match geometry.get("mesh") {
                Some(_) => &json!({"type": "convex", "convex": geometry}),
                None => {
                    &self.root["extensions"][list]["shapes"]
                        [number(geometry.get("shape")?) as usize]
                }
            };
            let (kind, center) = (shape["type"].as_str()?, vector(&node["translation"]));
            let rotation =
                node.get("rotation").map_or(DQuat::IDENTITY, |it| DQuat::from_slice(&numbers(it)));
            Some(match (kind, &shape[kind]) {
                ("sphere", it) => (vec![center], number(&it["radius"])),
                ("box", it) => cuboid(center, vector(&it["size"]), rotation),
                ("capsule", it) => {
                    let radius = number(&it["radiusTop"]);
                    let half = number(&it["height"]) / 2.0 - if is_khr { 0.0 } else { radius };
                    ([half, -half].map(|y| center + rotation * DVec3::Y * y).into(), radius)
                }
                ("convex" | "trimesh", it) => (
                    self.points(&it["mesh"]).iter().map(|at| center + rotation * at).collect(),
                    0.0,
                ),
                _ => panic!("a shape of type {kind}"),
            })
        };
        self.root["nodes"].as_array().unwrap().iter().filter_map(piece).collect()
    }

    /// The pieces of a preview, or else its first sphere.
    fn preview(&self) -> Vec<Convex> {
        let nodes = self.root["nodes"].as_array().unwrap();
        let piece = |node: &Value| match node.get("scale") {
            Some(scale) => (vec![vector(&node["translation"])], number(&scale[0])),
            None => (self.points(&node["mesh"]), 0.0),
        };
        let named = nodes.iter().filter(|node| node["name"].as_str().unwrap().starts_with("piece"));
        Some(named.map(piece).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
            .unwrap_or_else(|| vec![piece(&nodes[0])])
    }
}

/// The point of `solid` that is farthest along the unit `direction`.
fn support(solid: &[Convex], direction: DVec3) -> DVec3 {
    let points = solid
        .iter()
        .flat_map(|(points, radius)| points.iter().map(move |it| it + direction * radius));
    points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
}

fn directions() -> impl Iterator<Item = DVec3> {
    let mut rng = fastrand::Rng::with_seed(0);
    std::iter::repeat_with(move || DVec3::from([(); 3].map(|()| rng.f64() - 0.5)).normalize())
}

/// A bent rod, as a strip.
const ROD: [[f32; 3]; 6] = [
    [0.0f32, 0.0, 0.0],
    [0.3, 0.0, 0.1],
    [0.0, 0.3, 0.2],
    [2.0, 1.0, 1.0],
    [2.0, 1.3, 1.2],
    [3.0, 3.0, 0.0],
];

/// The rod, with a clip that moves it.
fn model() -> Vec<u8> {
    let mut gltf = Gltf::of(ROD.as_flattened());
    gltf.primitive()["mode"] = json!(5);
    let (times, places) =
        (gltf.accessor(&[0.0f32, 1.0], 1), gltf.accessor(&[0.0f32, 0.0, 0.0, 0.0, 0.0, 2.0], 3));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    gltf.push(
        "animations",
        json!({"samplers": [{"input": times, "output": places}], "channels": [channel]}),
    );
    gltf.glb()
}

#[test]
fn every_output_of_every_shape_describes_the_same_solid() {
    let scratch = Scratch::new();
    scratch.write("a.gltf", model());
    let text = |name: &str| String::from_utf8(scratch.read(name)).unwrap();
    for flags in SHAPES {
        let outputs = "--emit json,gltf,collider --manifest a.csv --manifest a.h";
        scratch.run(&format!("bake a.gltf -o out {outputs}{flags}"), 0);
        scratch.run(&format!("preview a.gltf -o view.glb{flags}"), 0);
        let solid = from_record(&scratch.json("out/a.gltf.collider.json")["models"][0]);
        let [copy, lone, view] = ["out/a.gltf", "out/a.gltf.collider.glb", "view.glb"]
            .map(|it| Glb::read(&scratch.read(it)));
        for (name, other, tolerance) in [
            ("inspect", from_record(&scratch.inspect(&format!("a.gltf -m exact{flags}"))), 0.0),
            ("CSV", from_csv(&text("a.csv")), 1e-6),
            ("header", from_header(&text("a.h")), 1e-6),
            ("copy, KHR", copy.physics(true), 1e-6),
            ("copy, OMI", copy.physics(false), 1e-6),
            ("lone, KHR", lone.physics(true), 1e-6),
            ("lone, OMI", lone.physics(false), 1e-6),
            ("preview", view.preview(), 0.02),
        ] {
            assert_eq!(other.len(), solid.len(), "{name}{flags}");
            for direction in directions().take(200) {
                let apart =
                    (support(&other, direction) - support(&solid, direction)).dot(direction);
                assert!(apart.abs() <= tolerance, "{name}{flags}: {apart}");
            }
        }
        // A small ball at the solid's farthest point hits it, and one just beyond does not.
        // A sidecar does not hold the triangles of a mesh.
        let models = [&format!("a.gltf{flags}"), "out/a.gltf.collider.json"];
        for (direction, model) in
            directions().zip(models).take(2 - usize::from(flags.contains("mesh")))
        {
            for (beyond, exit) in [(0.005, 0), (0.015, 1)] {
                let DVec3 { x, y, z } = support(&solid, direction) + direction * beyond;
                scratch.run(&format!("hit sphere:{x},{y},{z},0.01 {model}"), exit);
            }
        }
        // With clips, their outlines are in the picture too.
        if !flags.contains("clips") && !flags.contains("envelope") {
            assert_outline(&scratch, flags, &solid);
        }
    }
}

/// A picture is filled by the collider alone, so its outline has the collider's proportions.
fn assert_outline(scratch: &Scratch, flags: &str, solid: &[Convex]) {
    let (width, pixels) = crate::preview::picture(scratch, &format!("a.gltf{flags}"));
    let eye = DVec3::new(0.62, 0.42, 1.0).normalize();
    let right = DVec3::Y.cross(eye).normalize();
    let extent = |axis: DVec3| (support(solid, axis) - support(solid, -axis)).dot(axis);
    let (across, down) = (extent(right), extent(right.cross(eye)));
    // Without the guides, which are grey, and the legend.
    let is_tinted = |x: usize, y: usize| {
        let [red, green, blue] = pixels[y * width + x];
        pixels[y * width + x] != pixels[0]
            && red.max(green).max(blue) - red.min(green).min(blue) > 24
    };
    let span = |has: &dyn Fn(usize) -> bool| {
        ((0..760).rfind(|it| has(*it)).unwrap() - (0..760).find(|it| has(*it)).unwrap()) as f64
    };
    let seen = [
        span(&|x| (0..760).any(|y| is_tinted(x, y))),
        span(&|y| (0..760).any(|x| is_tinted(x, y))),
    ];
    assert!((seen[0] / seen[1] / (across / down) - 1.0).abs() < 0.02, "{flags}: {seen:?}");
}

#[test]
fn overshoot_is_how_far_the_outside_is_from_the_model_and_sorts_a_table() {
    let scratch = Scratch::new();
    scratch.write("m/crate.obj", boxes(&[[0.0, 0.0, 0.0, 2.0, 2.0, 2.0]]));
    let frame = [
        [0.0, 0.0, 0.0, 1.0, 4.0, 0.2],
        [3.0, 0.0, 0.0, 4.0, 4.0, 0.2],
        [1.0, 3.0, 0.0, 3.0, 4.0, 0.2],
    ];
    scratch.write("m/doorway.obj", boxes(&frame));
    for (model, flags, due) in [
        ("crate", "--shape box", 0.0),
        ("crate", "--shape box --padding 0.5 --scale 3", 0.75f64.sqrt()),
        ("crate", "--body static", 3f64.sqrt() - 1.0),
        ("doorway", "--shape box", 1.0),
    ] {
        let found =
            number(&scratch.inspect(&format!("m/{model}.obj {flags}"))["bodies"][0]["overshoot"]);
        assert!((found - due).abs() <= 0.01 * due + 1e-3, "{model} {flags}: {found}");
    }
    for flags in [" --shape box", ""] {
        let table = scratch.run(&format!("inspect m --sort overshoot{flags}"), 0).out;
        let words =
            |line: usize| table.lines().nth(line).unwrap().split_whitespace().collect::<Vec<_>>();
        assert_eq!(
            (&words(0)[..3], words(1)[0]),
            (&["model", "shape", "overshoot"][..], "m/doorway.obj")
        );
    }
}

#[test]
fn records_of_earlier_releases_give_their_collider() {
    use bsphere::{Piece, Record, Sphere};
    let pieces = |extra: &str| {
        let sphere = r#"{"method": "exact", "center": [0, 0, 0], "radius": 2}"#;
        let model = format!(
            r#""path": "a", "vertices": 1, "aabb": {{"min": [0, 0, 0], "max": [1, 1, 1]}}, "sphere": {sphere}"#
        );
        let record: Record =
            format!(r#"{{"format": "bsphere", "version": 1, "models": [{{{model}{extra}}}]}}"#)
                .parse()
                .unwrap();
        serde_json::to_value(&record.models[0].bodies()[0].pieces).unwrap()
    };
    let ball =
        |radius: f64| json!([{"type": "sphere", "center": [0.0, 0.0, 0.0], "radius": radius}]);
    let envelope = r#", "envelope": {"method": "exact", "center": [0, 0, 0], "radius": 3}"#;
    let cover = r#", "cover": {"spheres": [{"center": [0, 0, 0], "radius": 1}], "overshoot": 0}"#;
    let shape = r#", "shape": {"type": "box", "center": [1, 0, 0], "size": [1, 2, 3]}"#;
    assert_eq!(
        [pieces(""), pieces(envelope), pieces(&[envelope, cover].concat())],
        [2.0, 3.0, 1.0].map(ball)
    );
    assert_eq!(
        pieces(&[envelope, cover, shape].concat()),
        json!([{"type": "box", "center": [1.0, 0.0, 0.0], "size": [1.0, 2.0, 3.0], "rotation": [0.0, 0.0, 0.0, 1.0]}])
    );
    for model in Record::read(project("tests/data/version-1/record.json")).unwrap().models {
        let sphere = Sphere::from(model.envelope.unwrap_or(model.sphere));
        assert_eq!(model.bodies()[0].pieces, [Piece::Sphere(sphere)]);
    }
}

#[test]
fn the_shape_none_gives_a_record_but_no_body_and_no_engine_file() {
    let scratch = Scratch::new();
    let bake = "bake m -o out --emit json,gltf,collider --manifest all.h";
    scratch.write("m/a.gltf", model()).run(bake, 0);
    scratch
        .write("m/bsphere.toml", "shape = 'none'")
        .run(&format!("{bake} --check"), 1)
        .says("a.gltf.collider.glb");
    assert_eq!(scratch.run(bake, 0).err.matches("warning").count(), 0);
    assert_eq!(scratch.files("out"), ["out/a.gltf.collider.json"]);
    let record = &scratch.json("out/a.gltf.collider.json")["models"][0];
    assert_eq!((&record["shape"], &record["bodies"]), (&json!({"type": "none"}), &json!([])));
    scratch.run(&format!("{bake} --check"), 0);
    scratch.run("hit m/a.gltf sphere:0,0,0,9", 1);
    scratch.run("preview m -o a.png", 0);
}
