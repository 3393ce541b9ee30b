//! A collider as glTF nodes, in the two families of physics extensions.
//!
//! Neither family gives a shape a centre or a direction, or says what uneven scale does to one. So
//! each shape is a node of its own, placed by its translation and rotation alone.

use clap::ValueEnum;
use glam::{DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use crate::record::{Collider, Shape};

/// For each family: the extension that lists shapes, and the one that puts them on nodes.
pub(super) const FAMILIES: [(&str, &str); 2] = [
    ("KHR_implicit_shapes", "KHR_physics_rigid_bodies"),
    ("OMI_physics_shape", "OMI_physics_body"),
];

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Body {
    /// Solid, and immovable
    #[default]
    Static,
    /// Notices what enters it, and blocks nothing
    Trigger,
    /// Solid, and moved by the engine along with its mesh
    Dynamic,
}

/// One shape, and where it is.
pub(super) struct Solid {
    pub(super) center: DVec3,
    pub(super) rotation: DQuat,
    /// As each of the [`FAMILIES`] lists it.
    pub(super) shapes: [Value; 2],
}

/// The shapes that an engine gets, without those that have no size, which KHR forbids. Numbers are
/// in full, so that a reader that parses doubles is not left a rounding short.
pub(super) fn solids(collider: &Collider) -> Vec<Solid> {
    let plain = |center: Vec3, shape: Value| Solid {
        center: center.as_dvec3(),
        rotation: DQuat::IDENTITY,
        shapes: [shape.clone(), shape],
    };
    let ball = |center: Vec3, radius: f32| {
        (radius > 0.0).then(|| {
            plain(center, json!({"type": "sphere", "sphere": {"radius": f64::from(radius)}}))
        })
    };
    let one = match (collider.shape, &collider.cover) {
        (None | Some(Shape::Cover), Some(cover)) => {
            return cover
                .spheres
                .iter()
                .filter_map(|sphere| ball(sphere.center, sphere.radius))
                .collect();
        }
        (None | Some(Shape::Cover), None) => {
            let sphere = collider.envelope.unwrap_or(collider.sphere);
            ball(sphere.center, sphere.radius)
        }
        (Some(Shape::Sphere { center, radius } | Shape::Envelope { center, radius }), _) => {
            ball(center, radius)
        }
        (Some(Shape::Box { center, size }), _) => {
            // A flat model still gets a box.
            let size = size.max(Vec3::splat(size.max_element() * 1e-4)).as_dvec3();
            (size.x > 0.0)
                .then(|| plain(center, json!({"type": "box", "box": {"size": size.to_array()}})))
        }
        (Some(Shape::Capsule { a, b, radius }), _) if a == b => ball(a, radius),
        (Some(Shape::Capsule { a, b, radius }), _) => {
            let (a, b, radius) = (a.as_dvec3(), b.as_dvec3(), f64::from(radius));
            let capsule = |fields: Value| json!({"type": "capsule", "capsule": fields});
            let axis = (b - a).normalize();
            Some(Solid {
                center: a.midpoint(b),
                rotation: DQuat::from_rotation_arc(
                    DVec3::Y,
                    if axis.y < 0.0 { -axis } else { axis },
                ),
                shapes: [
                    capsule(
                        json!({"height": a.distance(b), "radiusBottom": radius, "radiusTop": radius}),
                    ),
                    // Godot reads one radius, and a height from tip to tip. A reader of the newer
                    // draft, which is as KHR's, gets one that is too long but holds the model.
                    capsule(json!({
                        "height": a.distance(b) + 2.0 * radius,
                        "radius": radius, "radiusBottom": radius, "radiusTop": radius,
                    })),
                ],
            })
        }
    };
    one.into_iter().collect()
}

impl Body {
    /// The extensions of a node that has the shapes with these numbers.
    pub(super) fn on_shape(self, [khr, omi]: [usize; 2]) -> Value {
        let role = if self == Self::Trigger { "trigger" } else { "collider" };
        json!({FAMILIES[0].1: {role: {"geometry": {"shape": khr}}}, FAMILIES[1].1: {role: {"shape": omi}}})
    }

    /// The extensions of the node that makes one body of the shapes in `nodes`, which lie about `center`.
    pub(super) fn on_group(self, nodes: &[usize], center: DVec3) -> Value {
        let (khr, omi, center) = (FAMILIES[0].1, FAMILIES[1].1, center.to_array());
        match self {
            // In KHR, whatever has no motion is one static body.
            Self::Static => json!({omi: {"motion": {"type": "static"}}}),
            Self::Trigger => {
                json!({khr: {"trigger": {"nodes": nodes}}, omi: {"trigger": {"nodes": nodes}}})
            }
            Self::Dynamic => json!({
                khr: {"motion": {"mass": 1.0, "centerOfMass": center}},
                omi: {"motion": {"type": "dynamic", "mass": 1.0, "centerOfMass": center}},
            }),
        }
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
