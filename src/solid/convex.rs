//! A piece as geometry: which points it holds, and the patches that make up its surface.

use glam::{DVec3, DVec4};

use super::polytope::{Polytope, UnitFrame};
use crate::shape::{Hull, Piece};

impl Hull {
    /// Its faces, as indices of its points, anticlockwise from outside. There are none if the
    /// points lie in a plane, or are not finite.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let points: Vec<DVec3> = self.points.iter().map(|point| point.as_dvec3()).collect();
        hull_faces(&points).into_iter().map(|(corners, _)| corners).collect()
    }
}

/// Each with its normal, which for a sliver cannot be found from its corners again.
fn hull_faces(points: &[DVec3]) -> Vec<([u32; 3], DVec3)> {
    let frame = UnitFrame::around(points, 0.0);
    let is_finite = points.iter().all(|point| point.is_finite());
    let local = points.iter().filter(|_| is_finite).map(|point| frame.inwards(*point));
    let hull = Polytope::around(local.collect());
    hull.iter()
        .flat_map(|hull| &hull.faces)
        .map(|face| (face.corners, face.plane.truncate()))
        .collect()
}

/// The same for the `corners` of a box, but for faces without an area.
fn box_faces(corners: &[DVec3]) -> Vec<([u32; 3], DVec3)> {
    const SIDES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let with_normal = |face: [u32; 3]| {
        let [a, b, c] = face.map(|corner| corners[corner as usize]);
        Some((face, (b - a).cross(c - a).try_normalize()?))
    };
    SIDES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).filter_map(with_normal).collect()
}

/// A piece other than a mesh, prepared for many questions.
#[derive(Clone)]
pub(crate) struct Convex {
    pub(crate) points: Vec<DVec3>,
    pub(crate) radius: f64,
    /// Anticlockwise from outside, each with its unit normal. A round piece has none.
    pub(crate) faces: Vec<([u32; 3], DVec3)>,
    /// The distinct planes of the faces.
    pub(crate) planes: Vec<DVec4>,
}

/// A point of a surface: `root`, in the core, plus the radius times the unit `normal`.
#[derive(Clone, Copy)]
pub(crate) struct Spoke {
    pub(crate) root: DVec3,
    pub(crate) normal: DVec3,
}

/// A triangle of a surface, flat or curved, anticlockwise from outside.
#[derive(Clone, Copy)]
pub(crate) struct Patch(pub(crate) [Spoke; 3]);

impl Convex {
    /// `piece`, with `origin` moved to zero and lengths multiplied by `scale`.
    pub(crate) fn new(piece: &Piece, origin: DVec3, scale: f64) -> Self {
        let (mut points, radius) = piece.core();
        points.iter_mut().for_each(|point| *point = (*point - origin) * scale);
        let faces = match piece {
            Piece::Box(_) => box_faces(&points),
            Piece::Hull(_) => hull_faces(&points),
            _ => Vec::new(),
        };
        let (radius, mut planes) = (radius * scale, Vec::<DVec4>::new());
        for ([corner, ..], normal) in &faces {
            let plane = normal.extend(normal.dot(points[*corner as usize]));
            if !planes.iter().any(|known| known.abs_diff_eq(plane, 1e-7)) {
                planes.push(plane);
            }
        }
        Self { points, radius, faces, planes }
    }

    /// Negative inside. Outside, it is at most the distance to the piece.
    #[inline]
    pub(crate) fn depth(&self, point: DVec3) -> f64 {
        if self.planes.is_empty() {
            let (a, b) = (self.points[0], self.points[self.points.len() - 1]);
            let along = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
            return point.distance(a.lerp(b, along.clamp(0.0, 1.0))) - self.radius;
        }
        let beyond = self.planes.iter().map(|plane| plane.truncate().dot(point) - plane.w);
        beyond.fold(f64::NEG_INFINITY, f64::max)
    }

    /// The lowest and highest corners of the box around it.
    pub(crate) fn bounds(&self) -> [DVec3; 2] {
        let low = self.points.iter().copied().fold(DVec3::INFINITY, DVec3::min);
        let high = self.points.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max);
        [low - self.radius, high + self.radius]
    }

    pub(crate) fn point(&self, spoke: Spoke) -> DVec3 {
        spoke.root + spoke.normal * self.radius
    }

    /// The whole surface, coarsely.
    pub(crate) fn patches(&self) -> Vec<Patch> {
        if !self.planes.is_empty() {
            let flat = |&(face, normal): &([u32; 3], DVec3)| {
                Patch(face.map(|corner| Spoke { root: self.points[corner as usize], normal }))
            };
            return self.faces.iter().map(flat).collect();
        }
        // An octahedron, whose halves are pulled apart for a capsule.
        let (a, b) = (self.points[0], self.points[self.points.len() - 1]);
        let axis = (b - a).normalize_or(DVec3::Y);
        let u = axis.any_orthonormal_vector();
        let ring = [u, axis.cross(u), -u, u.cross(axis), u];
        let mut patches = Vec::new();
        for &[from, to] in ring.array_windows() {
            let [at_a, at_b] = [a, b].map(|root| move |normal: DVec3| Spoke { root, normal });
            patches.push(Patch([at_b(from), at_b(to), at_b(axis)]));
            patches.push(Patch([at_a(to), at_a(from), at_a(-axis)]));
            if a != b {
                patches.push(Patch([at_a(from), at_a(to), at_b(to)]));
                patches.push(Patch([at_a(from), at_b(to), at_b(from)]));
            }
        }
        patches
    }
}

impl Spoke {
    fn midpoint(self, other: Self) -> Self {
        let normal = (self.normal + other.normal).normalize_or(self.normal);
        Self { root: self.root.midpoint(other.root), normal }
    }
}

impl Patch {
    pub(crate) fn middle(&self) -> Spoke {
        let [a, b, c] = self.0;
        let normal = (a.normal + b.normal + c.normal).normalize_or(a.normal);
        Spoke { root: (a.root + b.root + c.root) / 3.0, normal }
    }

    /// Cut through the middle of its longest side on `convex`.
    pub(crate) fn halves(&self, convex: &Convex) -> [Self; 2] {
        let [a, b, c] = self.0;
        let length = |[a, b, _]: &[Spoke; 3]| convex.point(*a).distance_squared(convex.point(*b));
        let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
        let [a, b, c] =
            turns.max_by(|x, y| length(x).total_cmp(&length(y))).expect("there are three");
        let middle = a.midpoint(b);
        [Self([a, middle, c]), Self([middle, b, c])]
    }

    /// Cut through the middles of all sides.
    #[cfg(feature = "cli")]
    pub(crate) fn quarters(&self) -> [Self; 4] {
        let [a, b, c] = self.0;
        let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(Self)
    }
}
