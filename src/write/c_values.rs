//! The constants that a C header has for one model, and their types.

use glam::{Quat, Vec3};

use super::rows::rows;
use crate::record::{Body, Collider};
use crate::shape::{Piece, Sphere};

pub(super) const SPHERE_TYPE: &str = "\
#ifndef BSPHERE_COLLIDER_DEFINED
#define BSPHERE_COLLIDER_DEFINED
typedef struct bsphere_collider {
    float center[3];
    float radius;
} bsphere_collider;
#endif
";

pub(super) const BODY_TYPES: &str = "\
#ifndef BSPHERE_BODY_DEFINED
#define BSPHERE_BODY_DEFINED
enum { BSPHERE_SPHERE, BSPHERE_CAPSULE, BSPHERE_BOX, BSPHERE_HULL, BSPHERE_MESH };
enum { BSPHERE_STATIC, BSPHERE_TRIGGER, BSPHERE_DYNAMIC };
typedef float bsphere_point[3];
typedef const char *bsphere_name; /* in UTF-8 */
/* In its body's frame. Rotations are x, y, z, w, and what a type does not use is 0.
   A mesh stands for the model's own triangles. */
typedef struct bsphere_piece {
    int type;
    float center[3], radius; /* a sphere; a box has the centre, and a capsule the radius */
    float a[3], b[3]; /* a capsule's ends */
    float size[3], rotation[4]; /* a box's full lengths */
    int first_point, point_count; /* a hull's range of the model's _points */
} bsphere_piece;
/* Its pieces are a range of the model's _pieces. A parent of -1 is none. */
typedef struct bsphere_body {
    int parent, kind;
    float translation[3], rotation[4], overshoot;
    int first_piece, piece_count;
    float mass, center_of_mass[3], inertia[3], inertia_rotation[4]; /* 0 unless it is dynamic */
} bsphere_body;
#endif
";

pub(super) struct Constant {
    /// Its type, after `bsphere_`.
    pub(super) kind: &'static str,
    /// What its name has after the model's.
    pub(super) label: String,
    /// What follows its name.
    pub(super) value: String,
}

pub(super) fn constants(model: &Collider) -> Vec<Constant> {
    let mut all = Vec::new();
    let mut add = |kind, label: String, value: String| all.push(Constant { kind, label, value });
    for (number, row) in rows(model).enumerate() {
        let label = if number == 0 { String::new() } else { row.label() };
        add("collider", label.clone(), format!(" = {}", sphere(row.sphere.into())));
        for fit in row.others {
            add(
                "collider",
                format!("{label} {}", fit.method),
                format!(" = {}", sphere((*fit).into())),
            );
        }
        if let Some(cover) = row.cover {
            add(
                "collider",
                format!("{label} cover"),
                array(cover.spheres.iter().copied().map(sphere)),
            );
        }
    }
    // Where the record has no bodies, the constants above already hold the collider.
    if let Some(bodies @ [_, ..]) = model.bodies.as_deref() {
        let mut points = Vec::new();
        let pieces = bodies.iter().flat_map(|body| &body.pieces);
        add("piece", " pieces".into(), array(pieces.map(|it| piece(it, &mut points))));
        if !points.is_empty() {
            add("point", " points".into(), array(points.iter().map(|it| floats(it.to_array()))));
        }
        let firsts = bodies
            .iter()
            .scan(0, |next, body| Some(std::mem::replace(next, *next + body.pieces.len())));
        add("body", " bodies".into(), array(bodies.iter().zip(firsts).map(body)));
        if model.per.is_some() {
            let names = bodies.iter().map(|body| string(body.name.as_deref().unwrap_or_default()));
            add("name", " body names".into(), array(names));
        }
    }
    all
}

fn array(items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    format!("[{}] = {{\n    {}\n}}", items.len(), items.join(",\n    "))
}

/// A literal in which nothing can end the string or the line, or form a trigraph.
fn string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b" ._-:".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

fn floats(numbers: impl AsRef<[f32]>) -> String {
    let numbers: Vec<String> =
        numbers.as_ref().iter().map(|number| format!("{number:?}f")).collect();
    format!("{{{}}}", numbers.join(", "))
}

fn sphere(Sphere { center, radius }: Sphere) -> String {
    format!("{{{}, {radius:?}f}}", floats(center.to_array()))
}

/// Adds a hull's points to `points`.
fn piece(piece: &Piece, points: &mut Vec<Vec3>) -> String {
    let ([mut center, mut a, mut b, mut size], mut radius) = ([Vec3::ZERO; 4], 0.0);
    let mut rotation = Quat::from_array([0.0; 4]);
    let (mut first, mut count) = (0, 0);
    match piece {
        Piece::Sphere(it) => (center, radius) = (it.center, it.radius),
        Piece::Capsule(it) => (a, b, radius) = (it.a, it.b, it.radius),
        Piece::Box(it) => (center, size, rotation) = (it.center, it.size, it.rotation),
        Piece::Hull(it) => {
            (first, count) = (points.len(), it.points.len());
            points.extend(&it.points);
        }
        Piece::Mesh => {}
    }
    let [center, a, b, size] = [center, a, b, size].map(|vector| floats(vector.to_array()));
    let (kind, rotation) = (piece.name().to_uppercase(), floats(rotation.to_array()));
    format!(
        "{{BSPHERE_{kind}, {center}, {radius:?}f, {a}, {b}, {size}, {rotation}, {first}, {count}}}"
    )
}

fn body((body, first): (&Body, usize)) -> String {
    let (parent, kind) = (body.parent.map_or(-1, |it| it as i64), body.kind.name().to_uppercase());
    let (translation, rotation) =
        (floats(body.frame.translation.to_array()), floats(body.frame.rotation.to_array()));
    let (overshoot, count) = (body.overshoot, body.pieces.len());
    let (mass, center, inertia, axes) = body.mass.map_or_else(Default::default, |it| {
        (
            it.mass,
            it.center_of_mass.to_array(),
            it.inertia.to_array(),
            it.inertia_rotation.to_array(),
        )
    });
    let mass = format!("{mass:?}f, {}, {}, {}", floats(center), floats(inertia), floats(axes));
    format!(
        "{{{parent}, BSPHERE_{kind}, {translation}, {rotation}, {overshoot:?}f, {first}, {count}, {mass}}}"
    )
}
