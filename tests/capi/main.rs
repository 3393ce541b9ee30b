//! The D3DX replacements, through their C symbols, against every recorded call.

#[path = "../common/vectors.rs"]
mod vectors;

use std::ptr::{null, null_mut};

use bsphere::glam::Vec3;
use vectors::{buffer, cases, float, hex, size, vector};

type Bounds = unsafe extern "C" fn(*const u8, u32, u32, *mut f32, *mut f32) -> i32;

unsafe extern "C" {
    fn bsphere_d3dx_compute_bounding_sphere(
        first: *const u8,
        count: u32,
        stride: u32,
        center: *mut f32,
        radius: *mut f32,
    ) -> i32;
    fn bsphere_d3dx_compute_bounding_box(
        first: *const u8,
        count: u32,
        stride: u32,
        min: *mut f32,
        max: *mut f32,
    ) -> i32;
    safe fn bsphere_d3dx_get_fvf_vertex_size(fvf: u32) -> u32;
    safe fn bsphere_d3dx_sphere_bound_probe(
        center: &Vec3,
        radius: f32,
        origin: &Vec3,
        direction: &Vec3,
    ) -> i32;
    safe fn bsphere_d3dx_box_bound_probe(
        min: &Vec3,
        max: &Vec3,
        origin: &Vec3,
        direction: &Vec3,
    ) -> i32;
}

#[test]
fn spheres_and_boxes_match_oddities_and_all() {
    // The bits, with all NaNs alike.
    let bits = |vector: Vec3| vector.to_array().map(|n| (!n.is_nan()).then(|| n.to_bits()));
    let all = cases("bounds");
    assert_eq!(all.len(), 78);
    for case in all {
        let bytes = buffer(&case);
        let null_one = case["null_pointer"].as_str().unwrap_or_default();
        let call = |function: Bounds| {
            let (mut a, mut b) = ([0.0; 3], [0.0; 3]);
            let first = if null_one == "positions" {
                null()
            } else {
                bytes[size(&case["offset"])..].as_ptr()
            };
            let to_a = if null_one.starts_with("cent") { null_mut() } else { a.as_mut_ptr() };
            let to_b = if null_one.starts_with("radius") { null_mut() } else { b.as_mut_ptr() };
            // SAFETY: the buffer holds the case's vertices, and both outputs have room for a vector.
            let result = unsafe {
                function(
                    first,
                    size(&case["count"]) as u32,
                    size(&case["stride"]) as u32,
                    to_a,
                    to_b,
                )
            };
            (result as u32, bits(a.into()), bits(b.into()))
        };
        let (sphere, aabb) =
            (call(bsphere_d3dx_compute_bounding_sphere), call(bsphere_d3dx_compute_bounding_box));
        assert_eq!(
            (sphere.0, aabb.0),
            (hex(&case["sphere"]["hr"]), hex(&case["box"]["hr"])),
            "{case}"
        );
        if null_one.is_empty() {
            assert_eq!(sphere.1, bits(vector(&case["sphere"]["center"])), "{case}");
            assert_eq!(
                sphere.2[0],
                bits(Vec3::splat(float(&case["sphere"]["radius"])))[0],
                "{case}"
            );
            assert_eq!(
                [aabb.1, aabb.2],
                ["min", "max"].map(|end| bits(vector(&case["box"][end]))),
                "{case}"
            );
        }
    }
}

#[test]
fn sizes_and_probes_match() {
    for case in cases("fvf") {
        assert_eq!(
            bsphere_d3dx_get_fvf_vertex_size(hex(&case["fvf"])) as usize,
            size(&case["size"])
        );
    }
    for case in cases("sphere_probe") {
        let [center, origin, direction] =
            ["center", "origin", "direction"].map(|key| vector(&case[key]));
        let hit =
            bsphere_d3dx_sphere_bound_probe(&center, float(&case["radius"]), &origin, &direction);
        assert_eq!(case["hit"], hit == 1, "{case}");
    }
    for case in cases("box_probe") {
        let [min, max, origin, direction] =
            ["min", "max", "origin", "direction"].map(|key| vector(&case[key]));
        assert_eq!(
            case["hit"],
            bsphere_d3dx_box_bound_probe(&min, &max, &origin, &direction) == 1,
            "{case}"
        );
    }
}
