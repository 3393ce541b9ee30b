//! Reads each output back into convex pieces, as points and a radius, knowing only that output's format.

use std::collections::HashMap;

use bsphere::glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use serde_json::{Value, json};

pub(crate) type Convex = (Vec<DVec3>, f64);

pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub(crate) fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![number(value)], |all| all.iter().flat_map(numbers).collect())
}

pub(crate) fn vector(list: &Value) -> DVec3 {
    DVec3::from_slice(&numbers(list))
}

pub(crate) fn cuboid(center: DVec3, size: DVec3, rotation: DQuat) -> Convex {
    let side =
        |bits: u8| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    ((0..8).map(|bits| center + rotation * (side(bits) * size)).collect(), 0.0)
}

/// From the numbers that CSV and the header have for every type.
pub(crate) fn typed(kind: &str, field: impl Fn(&str) -> Vec<f64>) -> Convex {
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

pub(crate) fn from_record(record: &Value) -> Vec<Convex> {
    let piece = |piece: &Value| {
        typed(piece["type"].as_str().unwrap_or("sphere"), |name| numbers(&piece[name]))
    };
    if let Some(bodies) = record["bodies"].as_array() {
        let pieces = |body: &Value| {
            let frame = frame(&numbers(&json!([body["translation"], body["rotation"]])));
            Vec::from_iter(
                body["pieces"].as_array().unwrap().iter().map(|it| placed(piece(it), frame)),
            )
        };
        return bodies.iter().flat_map(pieces).collect();
    }
    match record["cover"]["spheres"].as_array() {
        Some(pieces) => pieces.iter().map(piece).collect(),
        None => vec![piece(record.get("envelope").unwrap_or(&record["sphere"]))],
    }
}

pub(crate) fn from_csv(text: &str) -> Vec<Convex> {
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
        let is_own = |it: &&Vec<&str>| {
            it[1] == "point" && it[2] == row[2] && cells(it, "piece") == cells(row, "piece")
        };
        let points = || rows.iter().filter(is_own).flat_map(|it| cells(it, "center")).collect();
        let field = |name: &str| {
            let all = if name == "points" { points() } else { cells(row, name) };
            all.iter().map(|cell| cell.parse().unwrap()).collect()
        };
        let types = cells(row, "type");
        let Some(body) = rows.iter().find(|it| it[1] == "body" && it[2] == row[2]) else {
            return typed("sphere", field);
        };
        let pose = [cells(body, "center"), cells(body, "rotation")].concat();
        placed(
            typed(&types[0], field),
            frame(&Vec::from_iter(pose.iter().map(|it| it.parse().unwrap()))),
        )
    };
    rows.iter().filter(|row| row[1] == kind).map(piece).collect()
}

pub(crate) fn from_header(text: &str) -> Vec<Convex> {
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
    let mut pieces: Vec<Convex> = value.lines().filter_map(piece).collect();
    for body in value_of("_gltf_bodies[").unwrap_or_default().lines().map(floats) {
        if let [_parent, pose @ .., _overshoot, first, count] = &body[..body.len().min(11)] {
            for piece in &mut pieces[*first as usize..][..*count as usize] {
                *piece = placed(piece.clone(), frame(pose));
            }
        }
    }
    pieces
}

pub(crate) struct Glb {
    pub(crate) root: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub(crate) fn read(bytes: &[u8]) -> Self {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let binary = bytes.get(end + 8..).unwrap_or_default().into();
        Self { root: serde_json::from_slice(&bytes[20..end]).unwrap(), binary }
    }

    pub(crate) fn points(&self, mesh: &Value) -> Vec<DVec3> {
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

    pub(crate) fn nodes(&self) -> &[Value] {
        self.root["nodes"].as_array().unwrap()
    }

    pub(crate) fn parents(&self) -> HashMap<usize, usize> {
        let children = |node: &Value| node.get("children").map(numbers).unwrap_or_default();
        let nodes = self.nodes().iter().enumerate();
        nodes
            .flat_map(|(up, node)| children(node).into_iter().map(move |it| (it as usize, up)))
            .collect()
    }

    fn world(&self, index: usize, parents: &HashMap<usize, usize>) -> DAffine3 {
        let field = |key: &str| self.nodes()[index].get(key).map(numbers);
        let own = match field("matrix") {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_slice(&matrix)),
            None => DAffine3::from_scale_rotation_translation(
                field("scale").map_or(DVec3::ONE, |it| DVec3::from_slice(&it)),
                field("rotation").map_or(DQuat::IDENTITY, |it| DQuat::from_slice(&it).normalize()),
                field("translation").map_or(DVec3::ZERO, |it| DVec3::from_slice(&it)),
            ),
        };
        parents.get(&index).map_or(own, |parent| self.world(*parent, parents) * own)
    }

    /// The shapes of the physics extensions, of KHR's or else OMI's.
    pub(crate) fn physics(&self, is_khr: bool) -> Vec<Convex> {
        let (list, body) = match is_khr {
            true => ("KHR_implicit_shapes", "KHR_physics_rigid_bodies"),
            false => ("OMI_physics_shape", "OMI_physics_body"),
        };
        let parents = self.parents();
        let piece = |(index, node): (usize, &Value)| {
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
            let kind = shape["type"].as_str()?;
            let piece = match (kind, &shape[kind]) {
                ("sphere", it) => (vec![DVec3::ZERO], number(&it["radius"])),
                ("box", it) => cuboid(DVec3::ZERO, vector(&it["size"]), DQuat::IDENTITY),
                ("capsule", it) => {
                    let radius = number(&it["radiusTop"]);
                    let half = number(&it["height"]) / 2.0 - if is_khr { 0.0 } else { radius };
                    ([half, -half].map(|y| DVec3::Y * y).into(), radius)
                }
                ("convex" | "trimesh", it) => (self.points(&it["mesh"]), 0.0),
                _ => panic!("a shape of type {kind}"),
            };
            Some(placed(piece, self.world(index, &parents)))
        };
        self.nodes().iter().enumerate().filter_map(piece).collect()
    }

    /// The pieces of a preview, or else its first sphere.
    pub(crate) fn preview(&self) -> Vec<Convex> {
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
pub(crate) fn support(solid: &[Convex], direction: DVec3) -> DVec3 {
    let points = solid
        .iter()
        .flat_map(|(points, radius)| points.iter().map(move |it| it + direction * radius));
    points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
}

pub(crate) fn directions() -> impl Iterator<Item = DVec3> {
    let mut rng = fastrand::Rng::with_seed(0);
    std::iter::repeat_with(move || DVec3::from([(); 3].map(|()| rng.f64() - 0.5)).normalize())
}

/// A bent rod, as a strip.
pub(crate) const ROD: [[f32; 3]; 6] = [
    [0.0f32, 0.0, 0.0],
    [0.3, 0.0, 0.1],
    [0.0, 0.3, 0.2],
    [2.0, 1.0, 1.0],
    [2.0, 1.3, 1.2],
    [3.0, 3.0, 0.0],
];

/// A piece in the space around `frame`, which must be rigid.
#[track_caller]
fn placed((points, radius): Convex, frame: DAffine3) -> Convex {
    let (axes, unit) = (frame.matrix3, DMat3::IDENTITY);
    assert!(
        (axes * axes.transpose()).abs_diff_eq(unit, 1e-5) && axes.determinant() > 0.0,
        "{frame}"
    );
    (points.into_iter().map(|point| frame.transform_point3(point)).collect(), radius)
}

/// From a translation and a rotation.
fn frame(numbers: &[f64]) -> DAffine3 {
    let rotation = DQuat::from_slice(&numbers[3..]).normalize();
    DAffine3::from_rotation_translation(rotation, DVec3::from_slice(numbers))
}

/// The test of whether a point lies in `piece`, by the plane of every three of its points.
pub(crate) fn inside((points, radius): &Convex) -> impl Fn(DVec3) -> bool {
    let mut planes = Vec::new();
    for (i, a) in points.iter().enumerate() {
        for (j, b) in points[..i].iter().enumerate() {
            let normals = points[..j].iter().filter_map(|c| (b - a).cross(c - a).try_normalize());
            for normal in normals.flat_map(|normal| [normal, -normal]) {
                let reach = points.iter().map(|point| point.dot(normal)).fold(f64::MIN, f64::max);
                planes.extend((reach - a.dot(normal) < 1e-6).then_some((normal, reach)));
            }
        }
    }
    move |point| match points[..] {
        [center] => point.distance(center) <= *radius,
        [a, b] => {
            let along = ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            point.distance(a.lerp(b, along)) <= *radius
        }
        _ => planes.iter().all(|(normal, reach)| point.dot(*normal) <= *reach),
    }
}

/// Two solids are the same if each piece reaches as far in every direction.
#[track_caller]
pub(crate) fn assert_same(found: &[Convex], due: &[Convex], tolerance: f64, what: &str) {
    assert_eq!(found.len(), due.len(), "{what}");
    for (found, due) in found.chunks(1).zip(due.chunks(1)) {
        for direction in directions().take(200) {
            let apart = (support(found, direction) - support(due, direction)).dot(direction);
            assert!(apart.abs() <= tolerance, "{what}: {apart}");
        }
    }
}
