//! What all methods share, and the approximate ones against their definitions.

use bsphere::glam::{DVec3, Vec3};
use bsphere::{Aabb, FitError, Layout, Method, Positions};
use directx_math::{XMFLOAT3, collision::BoundingSphere};
use fastrand::Rng;

use crate::clouds::{SHAPES, assert_holds, cloud};

const METHODS: [Method; 4] = [Method::Exact, Method::Ritter, Method::Centroid, Method::D3dx];

fn clouds() -> impl Iterator<Item = Vec<[f32; 3]>> {
    (0..2000).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        cloud(seed as usize % SHAPES, rng.usize(1..1500), rng)
    })
}

#[test]
fn centroid_holds_and_sits_on_the_mean() {
    for points in clouds() {
        let view = Positions::from_slice(&points);
        let sphere = Method::Centroid.fit(view).unwrap();
        assert_holds(sphere, &points);
        let mean = view.iter().map(|p| p.as_dvec3()).sum::<DVec3>() / points.len() as f64;
        let size = mean.length() + f64::from(sphere.radius);
        assert!(sphere.center.as_dvec3().distance(mean) <= 1e-7 * size);
    }
}

#[test]
fn ritter_holds_and_agrees_with_directx_math() {
    for points in clouds() {
        let sphere = Method::Ritter.fit(Positions::from_slice(&points)).unwrap();
        assert_holds(sphere, &points);
        if (1e-14..1e17).contains(&sphere.radius) {
            let theirs: Vec<_> = points.iter().map(|&[x, y, z]| XMFLOAT3 { x, y, z }).collect();
            let mut peer = BoundingSphere::default();
            BoundingSphere::CreateFromPoints(&mut peer, theirs.iter());
            let center = Vec3::new(peer.Center.x, peer.Center.y, peer.Center.z);
            let slack = 2e-6 * (center.abs().max_element() + peer.Radius);
            assert!(sphere.center.distance(center) <= slack, "{sphere:?} {peer:?}");
            assert!((sphere.radius - peer.Radius).abs() <= slack, "{sphere:?} {peer:?}");
        }
    }
}

#[test]
fn ritter_scales_to_the_ends_of_f32() {
    let unit = [[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.75, 1.75], [0.25, -1.5, 1.75]];
    let want = Method::Ritter.fit(Positions::from_slice(&unit)).unwrap().radius;
    for scale in [1e-25, 1e25] {
        let points = unit.map(|point| point.map(|c: f32| c * scale));
        let radius = Method::Ritter.fit(Positions::from_slice(&points)).unwrap().radius;
        assert!((radius / scale - want).abs() < 1e-5);
    }
}

#[test]
fn threads_change_no_bit() {
    for shape in [0, 6, 7] {
        let points = cloud(shape, 300_001, &mut Rng::with_seed(shape as u64));
        let view = Positions::from_slice(&points);
        let fits = [1, 2, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| format!("{:?} {:?}", METHODS.map(|m| m.fit(view)), Aabb::fit(view)))
        });
        assert!(fits[0] == fits[1] && fits[0] == fits[2], "{fits:#?}");
        assert_holds(Method::Exact.fit(view).unwrap(), &points);
    }
}

#[test]
fn bad_points_are_refused_by_index() {
    for method in METHODS {
        assert_eq!(method.fit(Positions::from_slice(&[])), Err(FitError::Empty));
        for (count, index) in [(1, 0), (40, 0), (40, 39), (5000, 0), (5000, 1234), (5000, 4999)] {
            for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                let mut points = cloud(0, count, &mut Rng::with_seed(2));
                points[index][1] = bad;
                let view = Positions::from_slice(&points);
                assert_eq!(method.fit(view), Err(FitError::NotFinite { index }), "{method}");
                assert_eq!(Aabb::fit(view), Err(FitError::NotFinite { index }));
            }
        }
        let huge = [[f32::MAX; 3], [f32::MIN; 3]];
        assert_eq!(method.fit(Positions::from_slice(&huge)), Err(FitError::Overflow));
    }
}

#[test]
fn layouts_are_checked() {
    let fits = |offset, stride, count| {
        Positions::strided(&[0; 45], Layout { offset, stride, count }).is_ok()
    };
    assert!(fits(1, 32, 2) && fits(0, 12, 0) && fits(33, usize::MAX, 1));
    assert!(!fits(2, 32, 2) && !fits(0, 11, 1) && !fits(0, 0, 1) && !fits(46, 12, 0));
    assert!(!fits(0, 12, usize::MAX) && !fits(usize::MAX, 12, 1) && !fits(0, usize::MAX, 2));
}
