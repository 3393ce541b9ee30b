//! A GLB of models and their spheres, for any viewer.

use anyhow::Result;
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::sphere_mesh;
use super::subject::Subject;
use crate::positions::Positions;
use crate::shape::{Aabb, Sphere};
use crate::write::rows::rows;
use crate::write::{glb, signature};

const SLICES: u32 = 24;
const STACKS: u32 = 24;

#[derive(Default)]
struct Builder {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Builder {
    /// Adds `accessor`, which is to read `bytes`.
    fn add(&mut self, mut accessor: Value, bytes: &[u8], target: u32) -> usize {
        accessor["bufferView"] = json!(self.views.len());
        self.views.push(json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len(), "target": target}));
        self.binary.extend(bytes);
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn vectors(&mut self, points: Positions<'_>) -> Result<usize> {
        let Aabb { min, max } = Aabb::fit(points)?;
        let packed: Vec<[f32; 3]> = points.iter().map(Into::into).collect();
        let accessor = json!({
            "componentType": 5126, "type": "VEC3", "count": packed.len(),
            "min": min.as_dvec3().to_array(), "max": max.as_dvec3().to_array(),
        });
        Ok(self.add(accessor, bytemuck::cast_slice(&packed), 34962))
    }

    fn indices(&mut self, indices: &[u32]) -> usize {
        let accessor = json!({"componentType": 5125, "type": "SCALAR", "count": indices.len()});
        self.add(accessor, bytemuck::cast_slice(indices), 34963)
    }

    /// The chosen shape, if it is no sphere: a box as lines, or a capsule.
    fn shape(&mut self, subject: &Subject) -> Result<Option<Value>> {
        let (segments, radius) = subject.skeleton();
        let (points, indices, mode) = match segments[..] {
            [] => return Ok(None),
            [[a, b]] => {
                // The poles of the mesh are on z, and an odd number of stacks puts none on the equator.
                let (unit, triangles) = sphere_mesh::build(SLICES, STACKS + 1);
                let turn = Quat::from_rotation_arc(Vec3::Z, (b - a).normalize_or(Vec3::Z));
                let place = |point: [f32; 3]| {
                    turn * Vec3::from(point) * radius + if point[2] > 0.0 { b } else { a }
                };
                (unit.into_iter().map(place).collect(), triangles.concat(), 4)
            }
            _ => (segments.concat(), (0..2 * segments.len() as u32).collect(), 1),
        };
        let (positions, indices) =
            (self.vectors(Positions::from(&points[..]))?, self.indices(&indices));
        Ok(Some(
            json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices, "mode": mode, "material": 0}]}),
        ))
    }

    fn mesh(&mut self, Subject { vertices, faces, .. }: &Subject) -> Result<Value> {
        let positions = self.vectors(vertices.positions())?;
        let modes = [
            (4, faces.triangles.as_flattened()),
            (1, faces.lines.as_flattened()),
            (0, &faces.points),
        ];
        let primitive = |(mode, indices): (u32, &[u32])| json!({"attributes": {"POSITION": positions}, "indices": self.indices(indices), "mode": mode, "material": 1});
        let primitives =
            modes.into_iter().filter(|(_, indices)| !indices.is_empty()).map(primitive);
        Ok(json!({"primitives": primitives.collect::<Vec<_>>()}))
    }
}

/// The first model stays where it is, and the others follow it along x.
pub(super) fn render(subjects: &[&Subject]) -> Result<Vec<u8>> {
    let mut builder = Builder::default();
    let (vertices, triangles) = sphere_mesh::build(SLICES, STACKS);
    let unit = builder.vectors(Positions::from_slice(&vertices))?;
    let indices = builder.indices(triangles.as_flattened());
    let primitive = json!({"attributes": {"POSITION": unit, "NORMAL": unit}, "indices": indices, "material": 0});
    let mut meshes = vec![json!({"name": "sphere", "primitives": [primitive]})];
    let (mut nodes, mut roots) = (Vec::new(), Vec::new());
    let mut right_edge: Option<f64> = None;
    for subject in subjects {
        let first = nodes.len();
        let mut spheres: Vec<(String, Sphere)> =
            subject.spheres().into_iter().map(|each| (each.label, each.fit.into())).collect();
        for row in rows(&subject.collider) {
            let owner = if row.index.is_some() { row.label() + " " } else { String::new() };
            let cover = row.cover.iter().flat_map(|cover| &cover.spheres).enumerate();
            spheres.extend(cover.map(|(index, sphere)| (format!("{owner}cover {index}"), *sphere)));
        }
        nodes.extend(spheres.into_iter().map(|(name, sphere)| {
            let (center, radius) = (sphere.center.as_dvec3(), f64::from(sphere.radius));
            json!({"name": name, "mesh": 0, "translation": center.to_array(), "scale": [radius, radius, radius]})
        }));
        if let Some(mesh) = builder.shape(subject)? {
            nodes.push(json!({"name": "shape", "mesh": meshes.len()}));
            meshes.push(mesh);
        }
        let sphere = subject.collider.sphere;
        let (x, room) = (f64::from(sphere.center.x), 1.1 * f64::from(sphere.radius));
        let shift = right_edge.map_or(0.0, |edge| edge + room - x);
        right_edge = Some(shift + x + room);
        let children: Vec<usize> = (first..nodes.len()).collect();
        roots.push(nodes.len());
        nodes.push(json!({"name": subject.collider.path, "mesh": meshes.len(), "translation": [shift, 0, 0], "children": children}));
        meshes.push(builder.mesh(subject)?);
    }
    let surface = |colour: [f64; 4], roughness: f64| json!({"baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": roughness});
    let root = json!({
        "asset": {"generator": signature::PREVIEW, "version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": [
            {"name": "sphere", "pbrMetallicRoughness": surface([1.0, 1.0, 1.0, 0.5], 0.15), "alphaMode": "BLEND"},
            {"name": "model", "pbrMetallicRoughness": surface([0.55, 0.3, 0.12, 1.0], 0.8), "doubleSided": true},
        ],
        "accessors": builder.accessors,
        "bufferViews": builder.views,
        "buffers": [{"byteLength": builder.binary.len()}],
    });
    glb::render(&root, Some(&builder.binary), &[])
}
