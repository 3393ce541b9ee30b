//! Generated geometry, and the files that hold it.

use std::f32::consts::{PI, TAU};
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use bsphere::glam::Vec3;
use serde_json::json;

use crate::fbx::{Fbx, Field, Record, leaf};

/// A closed, lumpy surface in rows, as a scanner would give it.
pub struct Surface {
    side: u32,
    pub points: Vec<[f32; 3]>,
}

impl Surface {
    /// One of about `vertices` vertices and twice as many triangles. Each `seed` has its own shape.
    pub fn new(vertices: usize, seed: u64) -> Self {
        let side = (vertices as f64).sqrt().round() as u32;
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut vector = || Vec3::from([(); 3].map(|()| rng.f32()));
        let (stretch, waves) = (vector() * 0.6 + 0.7, [(); 4].map(|()| vector() * 10.0 - 5.0));
        let point = |index: u32| {
            let (ring, z) = (PI * ((index / side) as f32 + 0.5) / side as f32).sin_cos();
            let (sin, cos) = (TAU * (index % side) as f32 / side as f32).sin_cos();
            let direction = Vec3::new(ring * cos, ring * sin, z);
            let lumps: f32 =
                waves.iter().map(|wave| 0.08 * (direction.dot(*wave) + 1.0).sin()).sum();
            (direction * stretch * (1.0 + lumps + 0.001 * rng.f32()) * 50.0).to_array()
        };
        Self { side, points: (0..side * side).map(point).collect() }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let side = self.side;
        (0..side * (side - 1)).flat_map(move |a| {
            let b = a - a % side + (a + 1) % side;
            [[a, b, a + side], [b, b + side, a + side]]
        })
    }

    /// In the format that the extension of `path` names, and as text if `.text` precedes that.
    pub fn write(&self, path: &Path) {
        let mut file = BufWriter::new(File::create(path).expect("the scratch folder is writable"));
        let is_text = path.to_string_lossy().contains(".text.");
        let written = match path.extension().and_then(|extension| extension.to_str()) {
            Some("stl") => self.stl(&mut file, is_text),
            Some("ply") => self.ply(&mut file, is_text),
            Some("fbx") => file.write_all(&self.fbx()),
            Some("obj") => self.obj(&mut file),
            Some("x") => self.x(&mut file),
            _ => self.glb(&mut file),
        };
        written.and_then(|()| file.flush()).expect("the scratch folder has room");
    }

    fn obj(&self, file: &mut impl Write) -> Result<()> {
        for [x, y, z] in &self.points {
            writeln!(file, "v {x:.6} {y:.6} {z:.6}")?;
        }
        for Vec3 { x, y, z } in self.points.iter().map(|point| Vec3::from(*point).normalize()) {
            writeln!(file, "vn {x:.6} {y:.6} {z:.6}")?;
        }
        let mut faces = self.triangles().map(|triangle| triangle.map(|index| index + 1));
        faces.try_for_each(|[a, b, c]| writeln!(file, "f {a}//{a} {b}//{b} {c}//{c}"))
    }

    fn x(&self, file: &mut impl Write) -> Result<()> {
        write!(file, "xof 0303txt 0032\nMesh scan {{\n {};", self.points.len())?;
        for (index, [x, y, z]) in self.points.iter().enumerate() {
            write!(file, "{}\n {x:.6};{y:.6};{z:.6};", if index > 0 { "," } else { "" })?;
        }
        write!(file, ";\n {};", self.triangles().count())?;
        for (index, [a, b, c]) in self.triangles().enumerate() {
            write!(file, "{}\n 3;{a},{b},{c};", if index > 0 { "," } else { "" })?;
        }
        writeln!(file, ";\n}}")
    }

    fn stl(&self, file: &mut impl Write, is_text: bool) -> Result<()> {
        let facets = self.triangles().map(|triangle| {
            let [a, b, c] = triangle.map(|index| Vec3::from(self.points[index as usize]));
            [(b - a).cross(c - a).normalize(), a, b, c]
        });
        if !is_text {
            file.write_all(
                &[&[0; 80][..], &(self.triangles().count() as u32).to_le_bytes()].concat(),
            )?;
            return facets.into_iter().try_for_each(|facet| {
                file.write_all(&[bytemuck::bytes_of(&facet), &[0; 2]].concat())
            });
        }
        writeln!(file, "solid scan")?;
        for facet in facets {
            let [normal, a, b, c] = facet.map(|vector| vector.to_array().map(printed).join(" "));
            writeln!(
                file,
                "facet normal {normal}\nouter loop\nvertex {a}\nvertex {b}\nvertex {c}\nendloop\nendfacet"
            )?;
        }
        writeln!(file, "endsolid scan")
    }

    fn ply(&self, file: &mut impl Write, is_text: bool) -> Result<()> {
        writeln!(
            file,
            "ply\nformat {} 1.0",
            if is_text { "ascii" } else { "binary_little_endian" }
        )?;
        writeln!(
            file,
            "element vertex {}\nproperty float x\nproperty float y\nproperty float z",
            self.points.len()
        )?;
        writeln!(
            file,
            "element face {}\nproperty list uchar int vertex_indices\nend_header",
            self.triangles().count()
        )?;
        if is_text {
            self.points.iter().try_for_each(|[x, y, z]| writeln!(file, "{x:.6} {y:.6} {z:.6}"))?;
            return self.triangles().try_for_each(|[a, b, c]| writeln!(file, "3 {a} {b} {c}"));
        }
        file.write_all(bytemuck::cast_slice(&self.points))?;
        self.triangles().try_for_each(|triangle| {
            file.write_all(&[&[3], bytemuck::bytes_of(&triangle)].concat())
        })
    }

    /// Binary and compressed, with a normal for each vertex.
    fn fbx(&self) -> Vec<u8> {
        let normals = self
            .points
            .iter()
            .flat_map(|point| Vec3::from(*point).normalize().as_dvec3().to_array());
        let normals = Record(
            "LayerElementNormal",
            vec![Field::Long(0)],
            vec![
                leaf("MappingInformationType", Field::Text("ByVertice".to_owned())),
                leaf("ReferenceInformationType", Field::Text("Direct".to_owned())),
                leaf("Normals", Field::Doubles(normals.collect())),
            ],
        );
        let mut fbx = Fbx::default();
        let node = fbx.node(0, &[]);
        fbx.mesh(
            node,
            &self.points,
            &self.triangles().flatten().collect::<Vec<_>>(),
            3,
            vec![normals],
        );
        fbx.binary()
    }

    fn glb(&self, file: &mut impl Write) -> Result<()> {
        let indices: Vec<u32> = self.triangles().flatten().collect();
        let views: [&[u8]; 2] =
            [bytemuck::cast_slice(&self.points), bytemuck::cast_slice(&indices)];
        let aabb =
            bsphere::Aabb::fit(bsphere::Positions::from_slice(&self.points)).expect("finite");
        let size = views[0].len() + views[1].len();
        let mut json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": self.points.len(), "type": "VEC3",
                    "min": aabb.min.to_array(), "max": aabb.max.to_array()},
                {"bufferView": 1, "componentType": 5125, "count": indices.len(), "type": "SCALAR"},
            ],
            "bufferViews": [
                {"buffer": 0, "byteLength": views[0].len()},
                {"buffer": 0, "byteLength": views[1].len(), "byteOffset": views[0].len()},
            ],
            "buffers": [{"byteLength": size}],
        })
        .to_string();
        json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
        let word = |size: usize| (size as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + size), word(json.len()), *b"JSON"];
        let pieces =
            [header.as_flattened(), json.as_bytes(), &word(size), b"BIN\0", views[0], views[1]];
        pieces.iter().try_for_each(|piece| file.write_all(piece))
    }
}

/// As C's `%e` prints it.
fn printed(number: f32) -> String {
    let text = format!("{number:.6e}");
    let (digits, exponent) = text.split_once('e').expect("it has an exponent");
    format!("{digits}e{:+03}", exponent.parse::<i32>().expect("that is a number"))
}

/// Random points in a cube, or with `shell` on a sphere.
pub fn scatter(count: usize, shell: bool) -> Vec<[f32; 3]> {
    let rng = &mut fastrand::Rng::with_seed(7);
    let point = |_| {
        let point = Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        if shell { point.normalize() } else { point }.to_array()
    };
    (0..count).map(point).collect()
}

/// The chosen models with their triangles and names, or else three generated ones.
pub fn models(options: &crate::Options) -> Vec<(String, bsphere::Surface)> {
    let mut load = bsphere::LoadOptions::default();
    load.faces = true;
    let read = |path: std::path::PathBuf| {
        let surface =
            bsphere::load_with(&path, &load).and_then(|it| it.surface(bsphere::Scope::Whole));
        (path.file_stem().unwrap_or_default().display().to_string(), surface.expect("a model"))
    };
    let made = |seed| {
        let mesh = Surface::new(10_000, seed);
        let points = bsphere::Positions::from_slice(&mesh.points);
        let surface = bsphere::Surface::new(points, &mesh.triangles().collect::<Vec<_>>());
        (format!("surface {seed}"), surface.expect("valid"))
    };
    match options.model_files() {
        Some(files) => files.into_iter().map(read).collect(),
        None => (0..3).map(made).collect(),
    }
}
