//! The flat sides of a model, and the axes that they follow. Both are where an artist would cut it.

use std::collections::HashMap;

use glam::{Mat3, Vec3, Vec4};

use super::field::Field;
use super::reduce::Reduced;

pub(super) struct Sides {
    /// Facing out of the model.
    pub(super) planes: Vec<Vec4>,
    /// For each face, its plane. A sheet has two, and a buried face none.
    pub(super) of_faces: Vec<[Option<u32>; 2]>,
    /// The directions that most of them follow.
    pub(super) axes: [Vec3; 3],
    /// How far the model may reach beyond the faces, except at these planes.
    pub(super) doubt: f32,
    /// Whether the model is a dense mesh that is mostly curved.
    pub(super) is_smooth: bool,
}

impl Sides {
    /// Of a reduced copy, only the faces that lie on the model count.
    pub(super) fn new(Reduced { faces, dust, .. }: &Reduced, field: &Field<'_>) -> Self {
        // With the area of the largest face, which gives the plane, and that of all.
        let mut sides: Vec<(Vec4, f32, f32)> = Vec::new();
        let mut numbers = HashMap::new();
        let of_face = |&[a, b, c]: &[Vec3; 3]| {
            let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
            let (area, middle) = (normal.length() as f32, (a + b + c) / 3.0);
            if !dust.is_empty() && field.tree.distance(middle.as_dvec3(), 1e-4, 0.0, &mut 0) > 3e-5
            {
                return [None; 2];
            }
            [normal, -normal].map(|normal| {
                let normal = normal.try_normalize()?.as_vec3();
                let probes =
                    [middle, middle.lerp(a, 0.7), middle.lerp(b, 0.7), middle.lerp(c, 0.7)];
                let is_open =
                    |probe: &Vec3| field.is_outside(probe + normal * 0.87 * field.grid.step);
                let behind = |probe: &Vec3| field.distance(probe + normal * 0.005) < -0.002;
                probes.iter().find(|probe| is_open(probe) && !behind(probe))?;
                let plane = normal.extend(normal.dot(middle));
                let key =
                    (plane * Vec4::new(40.0, 40.0, 40.0, 300.0) + 1000.5).as_ivec4().to_array();
                let number = *numbers.entry(key).or_insert(sides.len());
                sides.extend((number == sides.len()).then_some((plane, 0.0, 0.0)));
                let (best, largest, sum) = &mut sides[number];
                if area > *largest {
                    (*best, *largest) = (plane, area);
                }
                *sum += area;
                Some(number as u32)
            })
        };
        let of_faces = faces.iter().map(of_face).collect();
        let mut largest: Vec<(Vec3, f32)> =
            sides.iter().map(|side| (side.0.truncate(), side.2)).collect();
        largest.sort_by(|a, b| b.1.total_cmp(&a.1));
        largest.truncate(64);
        let following = |axes: &[Vec3; 3]| {
            let back = Mat3::from_cols(axes[0], axes[1], axes[2]).transpose();
            let sides = largest.iter().filter(|side| (back * side.0).abs().max_element() > 0.9995);
            sides.map(|side| side.1).sum::<f32>()
        };
        let mut axes = Vec3::AXES;
        for (first, _) in largest.iter().take(6) {
            if let Some((second, _)) = largest.iter().find(|side| side.0.dot(*first).abs() < 0.02) {
                let third = first.cross(*second).normalize();
                let turned = [*first, third.cross(*first), third];
                if following(&turned) > 1.5 * following(&axes) {
                    axes = turned;
                }
            }
        }
        let doubt = if dust.is_empty() { 0.0 } else { 0.01 };
        let area: f32 = faces.iter().map(|[a, b, c]| (b - a).cross(c - a).length()).sum();
        let is_smooth =
            !dust.is_empty() && largest.iter().map(|side| side.1).sum::<f32>() < area / 2.0;
        Self {
            planes: sides.into_iter().map(|side| side.0).collect(),
            of_faces,
            axes,
            doubt,
            is_smooth,
        }
    }
}
