//! Surfaces to fit.

use std::f32::consts::{PI, TAU};

use bsphere::Surface;
use bsphere::glam::{Vec3, vec3};
use fastrand::Rng;

pub fn soup(corners: &[Vec3]) -> Surface {
    let triangles: Vec<[u32; 3]> =
        (0..corners.len() as u32 / 3).map(|nth| [0, 1, 2].map(|corner| 3 * nth + corner)).collect();
    Surface::new(corners.into(), &triangles).unwrap()
}

/// The corners of the triangles of a patch, which `place` gives for two parameters from 0 to 1.
pub fn patch(cells: u16, place: impl Fn(f32, f32) -> Vec3) -> Vec<Vec3> {
    let at =
        |u: u16, v: u16| place(f32::from(u) / f32::from(cells), f32::from(v) / f32::from(cells));
    let quad = |(u, v)| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(du, dv)| at(u + du, v + dv))
    };
    (0..cells).flat_map(|u| (0..cells).map(move |v| (u, v))).flat_map(quad).collect()
}

pub fn round(around: f32, down: f32) -> Vec3 {
    vec3(
        (around * TAU).cos() * (down * PI).sin(),
        (down * PI).cos(),
        (around * TAU).sin() * (down * PI).sin(),
    )
}

pub fn cuboid(half: Vec3) -> Vec<Vec3> {
    let side = |axis: usize, sign: f32| {
        patch(1, move |u, v| {
            let mut point = [sign, 2.0 * u - 1.0, 2.0 * v - 1.0];
            point.rotate_right(axis);
            Vec3::from(point) * half
        })
    };
    (0..3).flat_map(|axis| [side(axis, -1.0), side(axis, 1.0)].concat()).collect()
}

pub fn torus() -> Surface {
    soup(&patch(16, |u, v| {
        round(u, 0.5) * (2.0 + 0.5 * (v * TAU).cos()) + Vec3::Y * 0.5 * (v * TAU).sin()
    }))
}

pub fn random(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}

pub fn block(low: [f32; 3], high: [f32; 3]) -> Vec<Vec3> {
    let place = |corner: Vec3| Vec3::select(corner.cmpgt(Vec3::ZERO), high.into(), low.into());
    cuboid(Vec3::ONE).into_iter().map(place).collect()
}

/// The surface that a line of radii and heights sweeps as it turns about y.
pub fn lathe(sides: u16, profile: &[(f32, f32)]) -> Vec<Vec3> {
    let at = |side: u16, (radius, y): (f32, f32)| {
        (round(f32::from(side % sides) / f32::from(sides), 0.5) * radius).with_y(y)
    };
    let band = |&[from, to]: &[(f32, f32); 2]| {
        let corners = [(0, from), (0, to), (1, to), (0, from), (1, to), (1, from)];
        (0..sides).flat_map(move |side| corners.map(|(next, ring)| at(side + next, ring)))
    };
    profile.array_windows().flat_map(band).collect()
}
