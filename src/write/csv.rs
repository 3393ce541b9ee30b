//! CSV: a row for each sphere, body, piece and point of a hull.

use std::collections::HashSet;

use glam::Vec3;

use super::rows::rows;
use super::{is_under, printable};
use crate::record::{Body, Collider, Mass};
use crate::shape::{Piece, Sphere};

/// New columns go at the end.
const HEADER: &str = "path,kind,index,name,vertices,method,center_x,center_y,center_z,radius,\
    min_x,min_y,min_z,max_x,max_y,max_z,type,parent,overshoot,size_x,size_y,size_z,\
    rotation_x,rotation_y,rotation_z,rotation_w,a_x,a_y,a_z,b_x,b_y,b_z,piece,\
    mass,mass_center_x,mass_center_y,mass_center_z,inertia_x,inertia_y,inertia_z,\
    inertia_rotation_x,inertia_rotation_y,inertia_rotation_z,inertia_rotation_w,artist";

pub(crate) fn is_ours(file: &[u8]) -> bool {
    super::signature::starts_as(file, "path,kind,index,name,vertices,method,center_x,")
}

pub(crate) fn render(models: &[Collider]) -> Vec<u8> {
    write(models.iter().flat_map(lines))
}

/// The same in order of path, with the rows of `old` for the models at or under the `kept` paths.
pub(crate) fn update(models: &[Collider], old: &str, kept: &HashSet<String>) -> Vec<u8> {
    let kept: HashSet<String> = kept.iter().map(|path| text(path)).collect();
    let old = csv::Reader::from_reader(old.as_bytes()).into_records().flatten();
    let old = old.filter(|row| is_under(&row[0], &kept));
    // A release with fewer columns may have written it.
    let old = old.map(|row| Line::blank().with("path", &row));
    let mut lines: Vec<Line> = models.iter().flat_map(lines).chain(old).collect();
    if !kept.is_empty() {
        lines.sort_by(|a, b| a.0[0].cmp(&b.0[0]));
    }
    write(lines.into_iter())
}

fn write(lines: impl Iterator<Item = Line>) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for line in [Line::blank().with("path", HEADER.split(','))].into_iter().chain(lines) {
        csv.write_record(line.0).expect("rows match the header");
    }
    csv.into_inner().expect("memory takes any write")
}

#[derive(Clone)]
struct Line(Vec<String>);

impl Line {
    fn blank() -> Self {
        Self(HEADER.split(',').map(|_| String::new()).collect())
    }

    fn new(model: &Collider, kind: &str, index: Option<usize>, name: Option<&str>) -> Self {
        let line = Self::blank().with("path", [&text(&model.path), kind]);
        line.with("index", index).with("name", name.map(text))
    }

    /// With `values` in the columns from `first` on.
    fn with(mut self, first: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        let start = HEADER.split(',').position(|column| column == first).expect("it is a column");
        self.0[start..].iter_mut().zip(values).for_each(|(cell, value)| *cell = value.to_string());
        self
    }

    fn with_vector(self, first: &str, vector: Vec3) -> Self {
        self.with(first, vector.to_array())
    }

    fn with_sphere(self, Sphere { center, radius }: Sphere) -> Self {
        self.with_vector("center_x", center).with("radius", [radius])
    }

    fn with_piece(self, piece: &Piece) -> Self {
        let line = self.with("type", [piece.name()]);
        match piece {
            Piece::Sphere(sphere) => line.with_sphere(*sphere),
            Piece::Capsule(it) => {
                line.with_vector("a_x", it.a).with_vector("b_x", it.b).with("radius", [it.radius])
            }
            Piece::Box(it) => {
                (line.with_vector("center_x", it.center).with_vector("size_x", it.size))
                    .with("rotation_x", it.rotation.to_array())
            }
            Piece::Hull(_) | Piece::Mesh => line,
        }
    }

    fn with_mass(self, mass: Option<Mass>) -> Self {
        let Some(Mass { mass, center_of_mass, inertia, inertia_rotation }) = mass else {
            return self;
        };
        (self.with("mass", [mass]).with_vector("mass_center_x", center_of_mass))
            .with_vector("inertia_x", inertia)
            .with("inertia_rotation_x", inertia_rotation.to_array())
    }
}

fn lines(model: &Collider) -> Vec<Line> {
    let mut lines = Vec::new();
    for row in rows(model) {
        let corners =
            row.aabb.iter().flat_map(|aabb| [aabb.min, aabb.max]).flat_map(<[f32; 3]>::from);
        let line = Line::new(model, row.kind, row.index, row.name);
        let line = line.with("vertices", row.vertices).with("min_x", corners);
        lines.extend(
            row.fits()
                .map(|fit| line.clone().with("method", [fit.method]).with_sphere((*fit).into())),
        );
        // A part's spheres follow it, and have its name.
        let kind = if row.index.is_some() { "part-cover" } else { "cover" };
        for (index, sphere) in row.cover.iter().flat_map(|cover| &cover.spheres).enumerate() {
            lines.push(
                Line::new(model, kind, row.index.or(Some(index)), row.name).with_sphere(*sphere),
            );
        }
    }
    // Where the record has no bodies, the rows above already hold the collider.
    for (index, body) in model.bodies.iter().flatten().enumerate() {
        let Body { name, parent, kind, frame, overshoot, mass, artist, pieces } = body;
        let line = |kind| Line::new(model, kind, Some(index), name.as_deref());
        let own = line("body")
            .with("type", [kind.name()])
            .with("parent", parent)
            .with("overshoot", [overshoot])
            .with_mass(*mass);
        lines.push(
            own.with_vector("center_x", frame.translation)
                .with("rotation_x", frame.rotation.to_array()),
        );
        for (number, piece) in pieces.iter().enumerate() {
            let own = line("piece").with("artist", artist.get(number).map(|name| text(name)));
            lines.push(own.with("piece", [number]).with_piece(piece));
            if let Piece::Hull(hull) = piece {
                let point = line("point").with("piece", [number]);
                lines.extend(
                    hull.points.iter().map(|at| point.clone().with_vector("center_x", *at)),
                );
            }
        }
    }
    lines
}

/// A name, behind an apostrophe if a spreadsheet would run it as a formula.
fn text(name: &str) -> String {
    let name = printable(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.into_owned() }
}
