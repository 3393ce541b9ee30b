//! How far a point is outside the model, roughly, in one look-up. Errors in the distances can make
//! a compound looser, but never make it miss anything.

use glam::{DVec3, UVec3, Vec3, Vec3A, Vec4};

use crate::simd::lookup::Table;
use crate::solid::grid::Grid;
use crate::solid::tree::Tree;

const POINTS: u32 = 30_000;

/// The flood from outside stops at a gap that is less than about twice this wide.
const GAP: f32 = 0.022;

pub(super) struct Field<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) grid: Grid,
    /// For each point of the grid, the plane that touches the surface where that is nearest. It
    /// gives the exact distance near a flat face. Deep inside it is zero.
    planes: Vec<Vec4>,
    is_outside: Vec<bool>,
}

/// The nearest face that a point of the grid knows of.
#[derive(Clone, Copy)]
struct Nearest {
    point: Vec3,
    squared: f32,
    face: u32,
}

impl<'a> Field<'a> {
    /// Distances are to `faces`, which stand in for those of `tree`. Sides are by the tree itself.
    pub(super) fn new(tree: &'a Tree<'a>, faces: &[[Vec3; 3]]) -> Self {
        let grid = Grid::around(tree, POINTS);
        let mut nearest = seeds(&grid, faces);
        propagate(&grid, &mut nearest);
        for (nearest, place) in nearest.iter_mut().zip(grid.places()) {
            *nearest = Nearest::on(faces, nearest.face, grid.point(place));
        }
        let reach = (1.8 * GAP / grid.step) as usize + 1;
        let is_outside = grid.outside(tree, |index| nearest[index].squared > GAP * GAP, reach);
        let strides = grid.strides();
        let plane = |(index, place): (usize, UVec3)| {
            let borders = |stride: &usize| is_outside[index - stride] || is_outside[index + stride];
            let away = (grid.point(place) - nearest[index].point).normalize_or_zero();
            let normal = match is_outside[index] {
                true => away,
                false if strides.iter().any(borders) => -away,
                false => Vec3::ZERO,
            };
            normal.extend(normal.dot(nearest[index].point))
        };
        Self { tree, grid, planes: grid.places().enumerate().map(plane).collect(), is_outside }
    }

    pub(super) fn planes(&self) -> Table<'_> {
        let Grid { first, step, size } = self.grid;
        Table { first, step, size, values: &self.planes }
    }

    #[inline(always)]
    fn index(&self, point: Vec3) -> usize {
        let Grid { first, step, size } = self.grid;
        let place = (Vec3A::from(point) - Vec3A::from(first)) * step.recip() + 0.5;
        let place = place.max(Vec3A::ZERO).min((size - 1).as_vec3a()).as_ivec3();
        self.grid.index(place.as_uvec3())
    }

    /// Zero or less inside.
    #[inline(always)]
    pub(super) fn distance(&self, point: Vec3) -> f32 {
        let plane = self.planes[self.index(point)];
        plane.x * point.x + plane.y * point.y + plane.z * point.z - plane.w
    }

    /// The nearest point of the surface, to one that is outside.
    pub(super) fn foot(&self, point: Vec3) -> Vec3 {
        point - self.planes[self.index(point)].truncate() * self.distance(point)
    }

    pub(super) fn is_outside(&self, point: Vec3) -> bool {
        self.is_outside[self.index(point)]
    }

    /// False only if `point` is certainly outside: a clear line leads from it to the flood.
    pub(super) fn may_be_inside(&self, point: DVec3) -> bool {
        !self.grid.sees(self.tree, &self.is_outside, point)
    }
}

impl Nearest {
    #[inline(always)]
    fn on(faces: &[[Vec3; 3]], face: u32, from: Vec3) -> Self {
        let offset = closest(faces[face as usize].map(|corner| corner - from));
        Self { point: from + offset, squared: offset.length_squared(), face }
    }
}

/// Offers each face to the points of the grid that it passes between.
fn seeds(grid: &Grid, faces: &[[Vec3; 3]]) -> Vec<Nearest> {
    let none = Nearest { point: Vec3::splat(1e9), squared: f32::MAX, face: 0 };
    let (mut nearest, mut offered) = (vec![none; grid.len()], vec![u32::MAX; grid.len()]);
    // A pile of large faces is sampled more thinly.
    let area: f32 = faces.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    let density = (0.8 / grid.step).min((1e5 / area).sqrt());
    for (face, &[a, b, c]) in (0..).zip(faces) {
        let longest = |[a, b, _]: &[Vec3; 3]| a.distance_squared(*b).to_bits();
        let [a, b, c] =
            [[a, b, c], [b, c, a], [c, a, b]].into_iter().max_by_key(longest).unwrap_or([a, b, c]);
        let length = a.distance(b);
        let rows = ((b - a).cross(c - a).length() / length.max(1e-9) * density) as u32 + 1;
        for up in (0..=rows).map(|row| row as f32 / rows as f32) {
            let (from, to) = (a + (c - a) * up, b + (c - b) * up);
            let steps = (length * (1.0 - up) * density) as u32 + 1;
            for along in (0..=steps).map(|step| step as f32 / steps as f32) {
                for place in grid.cell(from + (to - from) * along) {
                    let index = grid.index(place);
                    if std::mem::replace(&mut offered[index], face) != face {
                        let offer = Nearest::on(faces, face, grid.point(place));
                        if offer.squared < nearest[index].squared {
                            nearest[index] = offer;
                        }
                    }
                }
            }
        }
    }
    nearest
}

/// A distance transform (after Danielsson, 1980), in a sweep each way along each axis.
fn propagate(grid: &Grid, nearest: &mut [Nearest]) {
    let points: Vec<Vec3> = grid.places().map(|place| grid.point(place)).collect();
    let mut offer = |from: usize, to: usize| {
        let squared = nearest[from].point.distance_squared(points[to]);
        if squared < nearest[to].squared {
            nearest[to] = Nearest { squared, ..nearest[from] };
        }
    };
    // What wraps round from one row to the next is still a point of the surface, and does no harm.
    for stride in grid.strides() {
        (stride..points.len()).for_each(|index| offer(index - stride, index));
        (stride..points.len()).rev().for_each(|index| offer(index, index - stride));
    }
}

/// The point of a triangle, which may be flat, that is nearest to the origin.
#[inline(always)]
fn closest([a, b, c]: [Vec3; 3]) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let is_within = |from: Vec3, to: Vec3| from.cross(to - from).dot(normal) > 0.0;
    if is_within(a, b) & is_within(b, c) & is_within(c, a) && normal.length_squared() > 1e-20 {
        return normal * (a.dot(normal) / normal.length_squared());
    }
    let on_edge = |from: Vec3, to: Vec3| {
        let along = -from.dot(to - from) / from.distance_squared(to).max(1e-20);
        from + (to - from) * along.clamp(0.0, 1.0)
    };
    let nearer = |x: Vec3, y: Vec3| if x.length_squared() <= y.length_squared() { x } else { y };
    nearer(nearer(on_edge(a, b), on_edge(b, c)), on_edge(c, a))
}
