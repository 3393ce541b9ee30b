//! A collider as glTF nodes, in the two families of physics extensions.
//!
//! Neither family gives a shape a centre or a direction, or says what uneven scale does to one. So
//! each shape is a node of its own, placed by its translation and rotation alone.

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use crate::record::BodyKind;
use crate::shape::{Capsule, Piece, Sphere};

/// For each family: the extension that lists shapes, and the one that puts them on nodes.
pub(super) const FAMILIES: [(&str, &str); 2] = [
    ("KHR_implicit_shapes", "KHR_physics_rigid_bodies"),
    ("OMI_physics_shape", "OMI_physics_body"),
];

/// One shape, and where it is.
pub(super) struct Solid {
    pub(super) center: DVec3,
    pub(super) rotation: DQuat,
    /// As each of the [`FAMILIES`] lists it.
    pub(super) shapes: [Value; 2],
}

/// `None` for a piece without size, which KHR forbids. Numbers are in full, so that a reader that
/// parses doubles is not left a rounding short.
pub(super) fn solid(piece: &Piece) -> Option<Solid> {
    let typed = |fields: Value| json!({"type": piece.name(), piece.name(): fields});
    match *piece {
        Piece::Sphere(Sphere { center, radius }) => (radius > 0.0).then(|| Solid {
            center: center.as_dvec3(),
            rotation: DQuat::IDENTITY,
            shapes: [(); 2].map(|()| typed(json!({"radius": f64::from(radius)}))),
        }),
        Piece::Box(solid) => (solid.size.min_element() > 0.0).then(|| Solid {
            center: solid.center.as_dvec3(),
            rotation: solid.unit_rotation(),
            shapes: [(); 2].map(|()| typed(json!({"size": solid.size.as_dvec3().to_array()}))),
        }),
        Piece::Capsule(Capsule { a, b, radius }) => {
            let (a, b, radius) = (a.as_dvec3(), b.as_dvec3(), f64::from(radius));
            let axis = (b - a).normalize_or(DVec3::Y);
            Some(Solid {
                center: a.midpoint(b),
                rotation: DQuat::from_rotation_arc(
                    DVec3::Y,
                    if axis.y < 0.0 { -axis } else { axis },
                ),
                shapes: [
                    typed(
                        json!({"height": a.distance(b), "radiusBottom": radius, "radiusTop": radius}),
                    ),
                    // Godot reads one radius, and a height from tip to tip. A reader of the newer
                    // draft, which is as KHR's, gets one that is too long but holds the model.
                    typed(json!({
                        "height": a.distance(b) + 2.0 * radius,
                        "radius": radius, "radiusBottom": radius, "radiusTop": radius,
                    })),
                ],
            })
        }
    }
}

/// The extensions of a node that has the shapes with these numbers.
pub(super) fn on_shape(kind: BodyKind, [khr, omi]: [usize; 2]) -> Value {
    let role = if kind == BodyKind::Trigger { "trigger" } else { "collider" };
    json!({FAMILIES[0].1: {role: {"geometry": {"shape": khr}}}, FAMILIES[1].1: {role: {"shape": omi}}})
}

/// The extensions of the node that makes one body of the shapes in `nodes`, which lie about `center`.
pub(super) fn on_group(kind: BodyKind, nodes: &[usize], center: DVec3) -> Value {
    let (khr, omi, center) = (FAMILIES[0].1, FAMILIES[1].1, center.to_array());
    match kind {
        // In KHR, whatever has no motion is one static body.
        BodyKind::Static => json!({omi: {"motion": {"type": "static"}}}),
        BodyKind::Trigger => {
            json!({khr: {"trigger": {"nodes": nodes}}, omi: {"trigger": {"nodes": nodes}}})
        }
        BodyKind::Dynamic => json!({
            khr: {"motion": {"mass": 1.0, "centerOfMass": center}},
            omi: {"motion": {"type": "dynamic", "mass": 1.0, "centerOfMass": center}},
        }),
    }
}

/// The numbers of the shapes that `node` has in one family, whose extension on nodes is `body`.
pub(super) fn shapes_of(node: &Value, body: &str) -> impl Iterator<Item = usize> {
    let roles = ["collider", "trigger"].map(|role| &node["extensions"][body][role]);
    let numbers = roles
        .into_iter()
        .filter_map(|role| role["shape"].as_u64().or(role["geometry"]["shape"].as_u64()));
    numbers.map(|number| number as usize)
}
