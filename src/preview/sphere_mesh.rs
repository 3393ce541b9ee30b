//! The unit sphere of `D3DXCreateSphere`: poles on z, rings that start at +y and turn towards +x.

use std::f64::consts::{PI, TAU};

/// The vertices, which are their own normals, and triangles that face outwards.
pub(super) fn build(slices: u32, stacks: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let mut vertices = vec![[0.0, 0.0, 1.0]];
    for (ring, slot) in (1..stacks).flat_map(|ring| (0..slices).map(move |slot| (ring, slot))) {
        let (width, z) = libm::sincos(PI * f64::from(ring) / f64::from(stacks));
        let (x, y) = libm::sincos(TAU * f64::from(slot) / f64::from(slices));
        vertices.push([width * x, width * y, z].map(|coordinate| coordinate as f32));
    }
    let bottom = vertices.len() as u32;
    vertices.push([0.0, 0.0, -1.0]);

    let at = |ring: u32, slot: u32| 1 + (ring - 1) * slices + slot % slices;
    let mut triangles: Vec<_> = (0..slices).map(|slot| [0, at(1, slot + 1), at(1, slot)]).collect();
    for (ring, slot) in (2..stacks).flat_map(|ring| (0..slices).map(move |slot| (ring, slot))) {
        triangles.push([at(ring - 1, slot), at(ring - 1, slot + 1), at(ring, slot)]);
        triangles.push([at(ring - 1, slot + 1), at(ring, slot + 1), at(ring, slot)]);
    }
    triangles
        .extend((0..slices).map(|slot| [at(stacks - 1, slot), at(stacks - 1, slot + 1), bottom]));
    (vertices, triangles)
}

#[cfg(test)]
#[path = "../../tests/common/vectors.rs"]
#[expect(dead_code, reason = "shared with tests that read more of the recording")]
mod vectors;

#[cfg(test)]
mod tests {
    use super::vectors::{cases, float, size, vector};

    #[test]
    fn is_the_recorded_mesh() {
        let made =
            cases("create_sphere").into_iter().filter(|case| case["first_vertex"].is_array());
        let mut compared = 0;
        for case in made {
            let (vertices, triangles) =
                super::build(size(&case["slices"]) as u32, size(&case["stacks"]) as u32);
            assert_eq!(
                (vertices.len(), triangles.len()),
                (size(&case["vertices"]), size(&case["faces"]))
            );
            let radius = float(&case["radius"]);
            for (name, index) in
                [("first", 0), ("second", 1), ("third", 2), ("last", vertices.len() - 1)]
            {
                let ours = glam::Vec3::from(vertices[index]) * radius;
                assert!(
                    ours.abs_diff_eq(vector(&case[format!("{name}_vertex")]), 2e-6 * radius),
                    "{case}"
                );
            }
            if case["indices"].is_array() {
                assert_eq!(serde_json::json!(triangles), case["indices"]);
                compared += 1;
            }
        }
        assert!(compared >= 4);
    }
}
