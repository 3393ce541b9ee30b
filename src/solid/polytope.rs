//! Convex hulls by Quickhull (Barber, Dobkin and Huhdanpaa, 1996). Points are moved to a lattice,
//! where the side of a plane is found exactly, so no input can leave a hull that is not convex.

use glam::{DVec3, DVec4, I64Vec3};

use super::polygon::height;

/// The spacing of the lattice. Coordinates must stay below 8, for normals to fit in an `i64`.
pub(crate) const STEP: f64 = 1.0 / (1 << 26) as f64;

/// A height in `f64` is off by less than this.
const DOUBT: f64 = 1e-12;

/// The space in which some points lie within the unit ball.
#[derive(Clone, Copy)]
pub(crate) struct UnitFrame {
    pub(crate) origin: DVec3,
    pub(crate) size: f64,
}

impl UnitFrame {
    /// With `room` around the points.
    pub(crate) fn around(points: &[DVec3], room: f64) -> Self {
        let [low, high] = bounds(points.iter().copied());
        let size = low.distance(high) / 2.0 + room;
        Self { origin: low.midpoint(high), size: if size > 0.0 { size } else { 1.0 } }
    }

    #[inline(always)]
    pub(crate) fn inwards(self, point: DVec3) -> DVec3 {
        (point - self.origin) * self.size.recip()
    }

    pub(crate) fn outwards(self, point: DVec3) -> DVec3 {
        self.origin + point * self.size
    }
}

/// The lowest and highest corners of the box around `points`.
pub(crate) fn bounds(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

#[derive(Clone)]
pub(crate) struct Face {
    /// Anticlockwise from outside.
    pub(crate) corners: [u32; 3],
    pub(crate) plane: DVec4,
    pub(crate) area: f64,
    normal: I64Vec3,
    /// Each point that is outside the hull is listed by one face that it is beyond.
    pub(crate) outside: Vec<u32>,
    /// Of those, the height of the farthest, and that point.
    farthest: (f64, u32),
}

#[derive(Clone)]
pub(crate) struct Polytope {
    /// On the lattice. The corners are among them.
    pub(crate) points: Vec<DVec3>,
    pub(crate) faces: Vec<Face>,
}

#[inline(always)]
fn snapped(point: DVec3) -> DVec3 {
    /// Adding this rounds away all bits below the lattice's.
    const SHIFT: f64 = 1.5 * (1u64 << 52) as f64 * STEP;
    (point + SHIFT) - SHIFT
}

fn in_steps(vector: DVec3) -> I64Vec3 {
    (vector / STEP).as_i64vec3()
}

impl Face {
    fn new(points: &[DVec3], corners: [u32; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        let normal = in_steps(b - a).cross(in_steps(c - a));
        let length = normal.as_dvec3().length();
        let unit = normal.as_dvec3() / length;
        let (plane, area) = (unit.extend(unit.dot(a)), length * STEP * STEP / 2.0);
        Self { corners, plane, area, normal, outside: Vec::new(), farthest: (0.0, 0) }
    }

    /// Whether `point` is strictly beyond it.
    #[inline(always)]
    fn sees(&self, points: &[DVec3], point: DVec3) -> bool {
        let height = height(self.plane, point);
        if height.abs() > DOUBT {
            return height > 0.0;
        }
        let offset = in_steps(point - points[self.corners[0] as usize]);
        (0..3).map(|axis| i128::from(offset[axis]) * i128::from(self.normal[axis])).sum::<i128>()
            > 0
    }

    pub(crate) fn edges(&self) -> [[u32; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }
}

/// The indices of four of `points`: two far apart, the farthest from their line, and the farthest
/// from the plane of those.
pub(crate) fn spanning(points: &[DVec3]) -> [usize; 4] {
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        let all = points.iter().map(|point| distance(*point)).enumerate();
        all.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
    };
    let a = farthest(&|point| point.length_squared());
    let b = farthest(&|point| point.distance_squared(points[a]));
    let (origin, line) = (points[a], points[b] - points[a]);
    let c = farthest(&|point| (point - origin).cross(line).length_squared());
    let normal = line.cross(points[c] - origin);
    [a, b, c, farthest(&|point| (point - origin).dot(normal).abs())]
}

impl Polytope {
    /// The whole hull of `points`; `None` if they are flat.
    pub(crate) fn around(points: Vec<DVec3>) -> Option<Self> {
        let mut hull = Self::within(points)?;
        hull.grow(usize::MAX, 0.0);
        Some(hull)
    }

    /// A tetrahedron of `points`, to grow from; `None` if they are flat.
    pub(crate) fn within(mut points: Vec<DVec3>) -> Option<Self> {
        points.iter_mut().for_each(|point| *point = snapped(*point));
        let [a, mut b, mut c, d] =
            (points.len() > 3).then(|| spanning(&points))?.map(|it| it as u32);
        let sees_apex = |corners| Face::new(&points, corners).sees(&points, points[d as usize]);
        if sees_apex([a, b, c]) {
            (b, c) = (c, b);
        } else if !sees_apex([a, c, b]) {
            return None;
        }
        let faces = [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|it| Face::new(&points, it));
        let mut hull = Self { faces: faces.into(), points };
        hull.assign(0..hull.points.len() as u32, 0);
        Some(hull)
    }

    /// Takes the farthest point in turn, until there are `most` corners or no point is more than
    /// `tolerance` beyond a face.
    pub(crate) fn grow(&mut self, most: usize, tolerance: f64) {
        let mut is_checked = false;
        while self.corner_count() < most {
            let open = self.faces.iter().filter(|face| !face.outside.is_empty());
            match open.map(|face| face.farthest).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((height, point)) if height > tolerance => {
                    self.add_corner(point);
                    is_checked = false;
                }
                // A point that is barely beyond its own face may be far beyond an older one.
                Some(_) if !is_checked => {
                    self.faces.iter_mut().for_each(|face| face.farthest = (0.0, 0));
                    let lists = self.faces.iter_mut().map(|face| std::mem::take(&mut face.outside));
                    let points: Vec<u32> = lists.flatten().collect();
                    self.assign(points.into_iter(), 0);
                    is_checked = true;
                }
                _ => break,
            }
        }
    }

    /// Lists each of `points` with the face from `first` on that it is farthest beyond.
    fn assign(&mut self, points: impl Iterator<Item = u32>, first: usize) {
        let faces = &mut self.faces[first..];
        for index in points {
            let point = self.points[index as usize];
            let heights = faces.iter().map(|face| height(face.plane, point)).enumerate();
            let (highest, height) =
                heights.fold((0, f64::MIN), |a, b| if b.1 > a.1 { b } else { a });
            let face = match height.abs() > DOUBT {
                true => (height > 0.0).then_some(highest),
                false => faces.iter().position(|face| face.sees(&self.points, point)),
            };
            if let Some(face) = face.map(|face| &mut faces[face]) {
                // Of points at one height, one far from the middle is a true corner.
                let key = height.max(1e-18) * (1.0 + 1e-3 * point.length_squared());
                if key > face.farthest.0 {
                    face.farthest = (key, index);
                }
                face.outside.push(index);
            }
        }
    }

    fn add_corner(&mut self, corner: u32) {
        let (points, point) = (&self.points, self.points[corner as usize]);
        let (mut edges, mut orphans, mut index) = (Vec::with_capacity(24), Vec::new(), 0);
        while let Some(face) = self.faces.get(index) {
            if face.sees(points, point) {
                edges.extend(face.edges());
                let outside = self.faces.swap_remove(index).outside;
                orphans.extend((!outside.is_empty()).then_some(outside));
            } else {
                index += 1;
            }
        }
        edges.sort_unstable();
        let horizon = edges.iter().filter(|[a, b]| edges.binary_search(&[*b, *a]).is_err());
        self.faces.extend(horizon.map(|&[a, b]| Face::new(points, [a, b, corner])));
        self.assign(orphans.into_iter().flatten(), index);
    }

    /// Grows the hull to hold `point`, which becomes the last of the points.
    pub(crate) fn insert(&mut self, point: DVec3) {
        self.points.push(snapped(point));
        self.add_corner(self.points.len() as u32 - 1);
    }

    pub(crate) fn corner_count(&self) -> usize {
        self.faces.len() / 2 + 2
    }

    /// The indices of its corners, in order.
    pub(crate) fn corner_indices(&self) -> Vec<u32> {
        let mut corners: Vec<u32> = self.faces.iter().flat_map(|face| face.corners).collect();
        corners.sort_unstable();
        corners.dedup();
        corners
    }

    pub(crate) fn corners(&self) -> Vec<DVec3> {
        self.corner_indices().into_iter().map(|corner| self.points[corner as usize]).collect()
    }

    pub(crate) fn area(&self) -> f64 {
        self.faces.iter().map(|face| face.area).sum()
    }

    pub(crate) fn volume(&self) -> f64 {
        self.faces.iter().map(|face| face.area * face.plane.w / 3.0).sum()
    }
}
