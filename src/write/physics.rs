//! A collider as glTF nodes, in the two families of physics extensions.
//!
//! Neither family gives a shape a centre or a direction, or says what uneven scale does to one. So
//! each shape is a node of its own, placed by its translation and rotation alone.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use crate::record::{Body, BodyKind, Mass};
use crate::shape::{Capsule, Piece, Sphere};
use crate::surface::Surface;

/// For each family: the extension that lists shapes, and the one that puts them on nodes.
pub(super) const FAMILIES: [(&str, &str); 2] = [
    ("KHR_implicit_shapes", "KHR_physics_rigid_bodies"),
    ("OMI_physics_shape", "OMI_physics_body"),
];

/// One shape, and where it is.
pub(super) struct Solid<'a> {
    pub(super) center: DVec3,
    pub(super) rotation: DQuat,
    pub(super) form: Form<'a>,
}

pub(super) enum Form<'a> {
    /// As each of the [`FAMILIES`] lists it.
    Implicit([Value; 2]),
    /// Triangles, or the hull of their corners.
    Mesh { surface: Cow<'a, Surface>, is_convex: bool },
}

/// `None` for a piece without size, which KHR forbids. Numbers are in full, so that a reader that
/// parses doubles is not left a rounding short. A mesh takes the next of `meshes`.
pub(super) fn solid<'a>(
    piece: &Piece,
    meshes: &mut impl Iterator<Item = &'a Surface>,
) -> Result<Option<Solid<'a>>> {
    let typed = |fields: Value| json!({"type": piece.name(), piece.name(): fields});
    let in_both = |fields: Value| Form::Implicit([typed(fields.clone()), typed(fields)]);
    // Its points stay as they are, since moving them to a centre would round them.
    let mesh = |surface, is_convex| Solid {
        center: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        form: Form::Mesh { surface, is_convex },
    };
    Ok(match *piece {
        Piece::Sphere(Sphere { center, radius }) => (radius > 0.0).then(|| Solid {
            center: center.as_dvec3(),
            rotation: DQuat::IDENTITY,
            form: in_both(json!({"radius": f64::from(radius)})),
        }),
        Piece::Box(solid) => (solid.size.min_element() > 0.0).then(|| Solid {
            center: solid.center.as_dvec3(),
            rotation: solid.unit_rotation(),
            form: in_both(json!({"size": solid.size.as_dvec3().to_array()})),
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
                form: Form::Implicit([
                    typed(
                        json!({"height": a.distance(b), "radiusBottom": radius, "radiusTop": radius}),
                    ),
                    // Godot reads one radius, and a height from tip to tip. A reader of the newer
                    // draft, which is as KHR's, gets one that is too long but holds the model.
                    typed(json!({
                        "height": a.distance(b) + 2.0 * radius,
                        "radius": radius, "radiusBottom": radius, "radiusTop": radius,
                    })),
                ]),
            })
        }
        Piece::Hull(ref hull) => {
            let faces = hull.triangles();
            ensure!(!faces.is_empty(), "the points of a hull enclose nothing");
            Some(mesh(Cow::Owned(Surface::new(hull.points[..].into(), &faces)?), true))
        }
        Piece::Mesh => Some(mesh(
            Cow::Borrowed(meshes.next().context("the model's triangles are not known")?),
            false,
        )),
    })
}

/// KHR's geometry and OMI's shape for the document's `mesh`. KHR lists only implicit shapes.
pub(super) fn of_mesh(mesh: usize, is_convex: bool) -> (Value, Value) {
    if is_convex {
        (
            json!({"convexHull": true, "mesh": mesh}),
            json!({"type": "convex", "convex": {"mesh": mesh}}),
        )
    } else {
        (json!({"mesh": mesh}), json!({"type": "trimesh", "trimesh": {"mesh": mesh}}))
    }
}

/// The extensions of a node that has KHR's `geometry`, and the shape with this number in OMI's list.
pub(super) fn on_shape(kind: BodyKind, geometry: Value, omi: usize) -> Value {
    let role = if kind == BodyKind::Trigger { "trigger" } else { "collider" };
    json!({FAMILIES[0].1: {role: {"geometry": geometry}}, FAMILIES[1].1: {role: {"shape": omi}}})
}

/// The extensions of the node that makes one `body` of the shapes in `nodes`. A reader adds `shift`
/// to every place.
pub(super) fn on_group(body: &Body, nodes: &[usize], shift: DVec3) -> Result<Value> {
    let (khr, omi) = (FAMILIES[0].1, FAMILIES[1].1);
    Ok(match body.kind {
        // In KHR, whatever has no motion is one static body.
        BodyKind::Static => json!({omi: {"motion": {"type": "static"}}}),
        BodyKind::Trigger => {
            json!({khr: {"trigger": {"nodes": nodes}}, omi: {"trigger": {"nodes": nodes}}})
        }
        BodyKind::Dynamic => {
            let Mass { mass, center_of_mass, inertia, inertia_rotation } =
                body.mass.context("the dynamic body has no mass")?;
            let (axes, center) = (inertia_rotation.as_dquat(), center_of_mass.as_dvec3() - shift);
            let motion = json!({
                "mass": f64::from(mass),
                "centerOfMass": center.to_array(),
                "inertiaDiagonal": inertia.as_dvec3().to_array(),
                "inertiaOrientation": axes.normalize().to_array(),
            });
            let mut typed = motion.clone();
            typed["type"] = json!("dynamic");
            json!({khr: {"motion": motion}, omi: {"motion": typed}})
        }
    })
}

/// The numbers of the shapes that `node` has in one family, whose extension on nodes is `body`.
pub(super) fn shapes_of(node: &Value, body: &str) -> impl Iterator<Item = usize> {
    let roles = ["collider", "trigger"].map(|role| &node["extensions"][body][role]);
    let numbers = roles
        .into_iter()
        .filter_map(|role| role["shape"].as_u64().or(role["geometry"]["shape"].as_u64()));
    numbers.map(|number| number as usize)
}
