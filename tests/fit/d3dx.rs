//! `d3dx` against the recording.

use bsphere::{Layout, Method, Positions};

use crate::vectors::{buffer, cases, float, size, vector};

#[test]
fn spheres_have_the_recorded_bits() {
    let mut matched = 0;
    for case in cases("bounds").iter().filter(|case| case["null_pointer"].is_null()) {
        let [offset, stride, count] = ["offset", "stride", "count"].map(|key| size(&case[key]));
        let bytes = buffer(case);
        let Ok(points) = Positions::strided(&bytes, Layout { offset, stride, count }) else {
            assert!(stride < 12, "{}", case["name"]);
            continue;
        };
        let center = vector(&case["sphere"]["center"]);
        let radius = float(&case["sphere"]["radius"]);
        match Method::D3dx.fit(points) {
            Ok(sphere) => {
                let bits = |c: bsphere::glam::Vec3, r| [c.x, c.y, c.z, r].map(f32::to_bits);
                assert_eq!(bits(sphere.center, sphere.radius), bits(center, radius), "{case}");
                matched += 1;
            }
            Err(_) => assert!(!(center.is_finite() && radius.is_finite()), "{case}"),
        }
    }
    assert_eq!(matched, 59);
}
