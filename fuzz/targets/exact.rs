//! The exact fit holds its points, and is as small in any order and no larger than the other fits.
#![no_main]

use bsphere::{Layout, Method, Positions};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [kind, data @ ..] = data else { return };
    // Random floats are rarely degenerate, so half the inputs are nudged points of a small lattice.
    let nudged =
        |byte: &u8| (f32::from(byte >> 4) - 8.0) * (1.0 + f32::from(byte & 15) * f32::EPSILON);
    let lattice: Vec<u8> = data.iter().flat_map(|byte| nudged(byte).to_le_bytes()).collect();
    let (bytes, stride) =
        if kind & 1 == 0 { (data, 12 + usize::from(kind >> 5)) } else { (&lattice[..], 12) };
    let count = (bytes.len() + stride - 12) / stride;
    let points = Positions::strided(bytes, Layout { offset: 0, stride, count }).expect("they fit");
    let Ok(sphere) = Method::Exact.fit(points) else { return };
    for point in points.iter() {
        assert!(point.distance_squared(sphere.center) <= sphere.radius * sphere.radius);
        assert!(point.as_dvec3().distance(sphere.center.as_dvec3()) <= f64::from(sphere.radius));
    }
    let mut reversed: Vec<[f32; 3]> = points.iter().map(Into::into).collect();
    reversed.reverse();
    let rounding = sphere.center.as_dvec3().length() * f64::from(f32::EPSILON) + 5e-23;
    for method in [Method::Exact, Method::Ritter, Method::Centroid] {
        if let Ok(other) = method.fit(Positions::from_slice(&reversed)) {
            assert!(f64::from(sphere.radius) <= f64::from(other.radius) * (1.0 + 1e-6) + rounding);
        }
    }
});
