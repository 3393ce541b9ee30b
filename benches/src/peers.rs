//! Other people's ways to a sphere, and the check that every answer must pass.

use bsphere::glam::Vec3;
use bsphere::{Positions, Sphere};
use directx_math::{XMFLOAT3, collision::BoundingSphere};

/// One set of points, in the type that each peer wants, so that converting is not timed.
pub struct Points {
    pub plain: Vec<[f32; 3]>,
    parry: Vec<parry3d::math::Vector>,
    directx: Vec<XMFLOAT3>,
}

impl Points {
    pub fn new(plain: Vec<[f32; 3]>) -> Self {
        let parry = plain.iter().map(|point| (*point).into()).collect();
        let directx = plain.iter().map(|&[x, y, z]| XMFLOAT3 { x, y, z }).collect();
        Self { plain, parry, directx }
    }

    pub fn view(&self) -> Positions<'_> {
        Positions::from_slice(&self.plain)
    }

    pub fn parry(&self) -> Sphere {
        let sphere = parry3d::bounding_volume::details::point_cloud_bounding_sphere(&self.parry);
        Sphere::new(sphere.center.to_array().into(), sphere.radius)
    }

    pub fn directx_math(&self) -> Sphere {
        let mut sphere = BoundingSphere::default();
        BoundingSphere::CreateFromPoints(&mut sphere, self.directx.iter());
        Sphere::new(Vec3::new(sphere.Center.x, sphere.Center.y, sphere.Center.z), sphere.Radius)
    }
}

pub fn meshopt(points: &[[f32; 3]]) -> Sphere {
    let positions = meshopt::PositionDataAdapter {
        data: bytemuck::cast_slice(points),
        position_count: points.len(),
        position_stride: 12,
        position_offset: 0,
    };
    let sphere = meshopt::compute_sphere_bounds(positions, None);
    Sphere::new(sphere.center.into(), sphere.radius)
}

/// D3DX's definition as a plain scalar loop.
pub fn scalar_loop(points: &[[f32; 3]]) -> Sphere {
    let sum = points.iter().fold(Vec3::ZERO, |sum, point| sum + Vec3::from(*point));
    let center = sum * (1.0 / points.len() as f32);
    let mut radius = 0.0;
    for point in points {
        let distance = (Vec3::from(*point) - center).length();
        if distance > radius {
            radius = distance;
        }
    }
    Sphere::new(center, radius)
}

/// Panics unless `sphere` holds `points`, to within `slack` of its radius.
pub fn assert_holds(sphere: Sphere, points: Positions<'_>, slack: f64) {
    let distance = |point: Vec3| point.as_dvec3().distance(sphere.center.as_dvec3());
    let reach = points.iter().map(distance).fold(0.0, f64::max);
    assert!(
        reach <= f64::from(sphere.radius) * (1.0 + slack),
        "a wrong sphere is not worth timing"
    );
}

/// Panics unless `sphere` holds `points`, and no small step of its centre would let it shrink.
pub fn assert_smallest(sphere: Sphere, points: Positions<'_>) {
    assert_holds(sphere, points, 0.0);
    let near_surface = |point: &Vec3| point.distance(sphere.center) > 0.99 * sphere.radius;
    let outer: Vec<Vec3> = points.iter().filter(near_surface).take(1 << 20).collect();
    let rng = &mut fastrand::Rng::with_seed(0);
    for _ in 0..50 {
        let step = Vec3::from([(); 3].map(|()| rng.f32() - 0.5)) * 0.01 * sphere.radius;
        let needs_as_much =
            |point: &Vec3| point.distance(sphere.center + step) > sphere.radius * (1.0 - 1e-5);
        assert!(outer.iter().any(needs_as_much), "a loose sphere is not worth timing");
    }
}
