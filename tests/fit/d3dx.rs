//! `d3dx` and FVF sizes against the recording.

use bsphere::{Fvf, Layout, Method, Positions};

use crate::vectors::{buffer, cases, float, hex, size, vector};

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

#[test]
fn fvf_sizes_and_names_are_the_recorded_ones() {
    for case in cases("fvf") {
        let fvf = Fvf(hex(&case["fvf"]));
        assert_eq!(fvf.vertex_size(), size(&case["size"]), "{case}");
        assert_eq!(case["fvf"].as_str().unwrap().parse(), Ok(fvf));
        let flags = case["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap());
        let flags = flags.collect::<Vec<_>>().join(" | d3dfvf_");
        assert!(flags.is_empty() || flags.parse() == Ok(fvf), "{case}");
    }
    for text in ["", "XYZ|", "XYZ|TEX9", "XYZ|TEX1|TEX2", "XYZ|XYZRHW", "COLOUR"] {
        assert!(text.parse::<Fvf>().is_err(), "{text}");
    }
}
