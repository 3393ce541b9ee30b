//! Convex cells that tile space, each with its share of the reduced surface. A cell may be cut in
//! several ways, as the search tries them.

use glam::{DVec3, DVec4, Vec3};

use super::field::Field;
use super::reduce::Reduced;
use crate::simd::hulls::Cloud;
use crate::solid::polygon::{clip, clip_by_all, height};

/// What a polygon that is a corner of its cell has for a face.
const CORNER: u32 = u32::MAX;

pub(super) type CellId = u32;

#[derive(Default)]
struct Cell {
    /// The cell that it was cut from, and the plane that it is below.
    origin: Option<(CellId, DVec4)>,
    corners: Vec<Vec3>,
    /// For each polygon, where its corners end, and the face that it is part of.
    polygons: Vec<(u32, u32)>,
    dust: Vec<Vec3>,
}

impl Cell {
    fn add(&mut self, polygon: impl IntoIterator<Item = Vec3>, face: u32) {
        let before = self.corners.len();
        self.corners.extend(polygon);
        if self.corners.len() > before {
            self.polygons.push((self.corners.len() as u32, face));
        }
    }

    fn polygons(&self) -> impl Iterator<Item = (&[Vec3], u32)> {
        let mut start = 0;
        self.polygons.iter().map(move |&(end, face)| {
            (&self.corners[std::mem::replace(&mut start, end as usize)..end as usize], face)
        })
    }
}

/// The first is all of space. The two halves of a cut follow each other.
pub(super) struct Cells(Vec<Cell>);

/// The distinct corners and edges of some cells' polygons.
pub(super) struct Wireframe {
    pub(super) points: Cloud,
    pub(super) ends: [Cloud; 2],
}

impl Cells {
    pub(super) fn new(Reduced { faces, dust, .. }: &Reduced) -> Self {
        let mut all = Cell { dust: dust.clone(), ..Cell::default() };
        for (face, [a, b, c]) in (0..).zip(faces) {
            all.add(
                [*a, *b, *c]
                    .into_iter()
                    .take(1 + usize::from(a != b || b != c) + usize::from(b != c)),
                face,
            );
        }
        Self(vec![all])
    }

    /// The planes that bound `cell`, in the order in which they were cut.
    pub(super) fn planes(&self, cell: CellId) -> Vec<DVec4> {
        let origin = |cell: CellId| self.0[cell as usize].origin;
        let lineage = std::iter::successors(origin(cell), |(parent, _)| origin(*parent));
        let mut planes: Vec<DVec4> = lineage.map(|(_, plane)| plane).collect();
        planes.reverse();
        planes
    }

    /// The parts of faces in `cells`, each with its face.
    pub(super) fn polygons(&self, cells: &[CellId]) -> impl Iterator<Item = (&[Vec3], usize)> {
        let all = cells.iter().flat_map(|cell| self.0[*cell as usize].polygons());
        all.filter(|(_, face)| *face != CORNER).map(|(polygon, face)| (polygon, face as usize))
    }

    pub(super) fn dust(&self, cells: &[CellId]) -> impl Iterator<Item = Vec3> {
        cells.iter().flat_map(|cell| &self.0[*cell as usize].dust).copied()
    }

    /// The distinct corners of the polygons in `cells`, and their dust.
    pub(super) fn points(&self, cells: &[CellId]) -> Cloud {
        let corners = || cells.iter().flat_map(|cell| &self.0[*cell as usize].corners);
        let mut places = Numbering::new(corners().count());
        corners()
            .copied()
            .filter(|point| places.of(key(*point)).1)
            .chain(self.dust(cells))
            .collect()
    }

    /// In place of their dust it has the `extremes` of that.
    pub(super) fn wireframe(&self, cells: &[CellId], extremes: &[Vec3]) -> Wireframe {
        let cells = || cells.iter().map(|cell| &self.0[*cell as usize]);
        let count: usize = cells().map(|cell| cell.corners.len()).sum();
        let (mut places, mut pairs) = (Numbering::new(count), Numbering::new(count));
        let (mut points, mut edges, mut numbers) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::new());
        for (polygon, _) in cells().flat_map(Cell::polygons) {
            numbers.clear();
            for point in polygon {
                let (number, is_new) = places.of(key(*point));
                points.extend(is_new.then_some(*point));
                numbers.push(number);
            }
            let mut from = numbers[numbers.len() - 1];
            for &to in &numbers {
                if from != to && pairs.of(from.min(to) << 32 | from.max(to)).1 {
                    edges.push([from, to]);
                }
                from = to;
            }
        }
        points.extend(extremes.iter().filter(|_| !self.0[0].dust.is_empty()));
        let ends = [0, 1].map(|end| edges.iter().map(|edge| points[edge[end] as usize]).collect());
        Wireframe { points: points.into_iter().collect(), ends }
    }

    /// The cells below and above `plane` that tile the same space as `cells`.
    pub(super) fn cut(
        &mut self,
        cells: &[CellId],
        plane: DVec4,
        field: &Field<'_>,
    ) -> [Vec<CellId>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        let (mut wide, mut part) = (Vec::new(), Vec::new());
        for &id in cells {
            let (cell, mut halves) = (&self.0[id as usize], [Cell::default(), Cell::default()]);
            let is_above = |point: &Vec3| height(plane, point.as_dvec3()) > 0.0;
            let side = |points: &[Vec3], more: &[Vec3]| {
                let mut sides = points.iter().chain(more).map(is_above);
                let first = sides.next()?;
                sides.all(|side| side == first).then_some(usize::from(first))
            };
            // So no cell is empty, and what the reduced surface lacks is near its piece.
            if let Some(side) = side(&cell.corners, &cell.dust) {
                sides[side].push(id);
                continue;
            }
            cell.dust
                .iter()
                .for_each(|point| halves[usize::from(is_above(point))].dust.push(*point));
            for (polygon, face) in cell.polygons() {
                if let Some(side) = side(polygon, &[]) {
                    halves[side].add(polygon.iter().copied(), face);
                    continue;
                }
                wide.clear();
                wide.extend(polygon.iter().map(|point| point.as_dvec3()));
                for (half, plane) in halves.iter_mut().zip([plane, -plane]) {
                    part.clear();
                    clip(&wide, plane, &mut part);
                    half.add(part.iter().map(|point| point.as_vec3()), face);
                }
            }
            for corner in section(plane, self.planes(id).into_iter()) {
                if field.may_be_inside(corner) {
                    halves.iter_mut().for_each(|half| half.add([corner.as_vec3()], CORNER));
                }
            }
            for ((mut half, plane), side) in halves.into_iter().zip([plane, -plane]).zip(&mut sides)
            {
                half.origin = Some((id, plane));
                side.push(self.0.len() as CellId);
                self.0.push(half);
            }
        }
        sides
    }

    /// `cells` in order, with the halves of a cut made one again.
    pub(super) fn joined(&self, mut cells: Vec<CellId>) -> Vec<CellId> {
        loop {
            cells.sort_unstable();
            let Some(at) = cells.array_windows().position(|[a, b]| a % 2 == 1 && a + 1 == *b)
            else {
                return cells;
            };
            let (parent, _) = self.0[cells.remove(at) as usize].origin.expect("it was cut");
            cells[at] = parent;
        }
    }
}

/// The corners of the part of `plane` that is below the `others`, within a square around the unit ball.
pub(super) fn section(plane: DVec4, others: impl Iterator<Item = DVec4>) -> Vec<DVec3> {
    let normal = plane.truncate();
    let (middle, (u, v)) =
        (normal * (plane.w / normal.length_squared()), normal.normalize().any_orthonormal_pair());
    let mut polygon: Vec<DVec3> = [u + v, v - u, -u - v, u - v].map(|it| middle + it * 2.0).into();
    clip_by_all(&mut polygon, others, &mut Vec::new());
    polygon
}

/// Points within rounding of each other mostly get one key.
#[inline(always)]
fn key(point: Vec3) -> u64 {
    let bits = (point + 3.5).to_array().map(|number| u64::from(number.to_bits() >> 4 & 0x1f_ffff));
    bits[0] << 42 | bits[1] << 21 | bits[2]
}

/// Numbers keys as they are first met: a hash table that never grows.
struct Numbering {
    slots: Vec<(u64, u64)>,
    count: u64,
}

impl Numbering {
    fn new(most: usize) -> Self {
        Self { slots: vec![(u64::MAX, 0); (most + most / 4 + 1).next_power_of_two()], count: 0 }
    }

    /// The number of `key`, and whether it is new.
    #[inline(always)]
    fn of(&mut self, key: u64) -> (u64, bool) {
        let mut at = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        loop {
            at &= self.slots.len() - 1;
            match self.slots[at] {
                (known, number) if known == key => return (number, false),
                (u64::MAX, _) => break,
                _ => at += 1,
            }
        }
        self.slots[at] = (key, self.count);
        self.count += 1;
        (self.count - 1, true)
    }
}
