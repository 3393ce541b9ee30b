//! Which samples a triangle covers, row by row, and which tiles of it a nearer triangle hides.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

/// The side of a tile, in samples.
pub(super) const TILE: usize = 32;

/// Depths that are closer than this, in samples, count as one surface. Vertices are only `f32`.
const COPLANAR: f64 = 0.01;

/// The samples, of `side`, whose centres lie after `low` and not after `high`.
pub(super) fn samples_between(low: f64, high: f64, side: usize) -> Range<usize> {
    let index = |at: f64| ((at + 0.5) as i32).clamp(0, side as i32) as usize;
    index(low)..index(high)
}

/// Depth over the picture.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    origin: DVec3,
    pub(super) slope: DVec2,
}

impl Plane {
    /// At the centre of a sample.
    pub(super) fn depth(&self, x: usize, y: usize) -> f64 {
        let at = DVec2::new(f64::from(x as u32), f64::from(y as u32)) + 0.5;
        self.origin.z + self.slope.dot(at - self.origin.truncate())
    }

    fn tile_depth(&self, column: usize, band: usize) -> f64 {
        self.depth(column * TILE + TILE / 2, band * TILE + TILE / 2)
    }
}

pub(super) struct Triangle {
    /// From the top down.
    corners: [DVec2; 3],
    /// The change in x for each row, along the edges from corner 0 to 1, 1 to 2, and 0 to 2.
    steps: [f64; 3],
    pub(super) plane: Plane,
    side: usize,
}

impl Triangle {
    /// On a picture of `side` samples. `None` if it has no area there.
    pub(super) fn new(corners: [Vec3; 3], side: usize) -> Option<Self> {
        let mut corners = corners.map(Vec3::as_dvec3);
        // Both triangles at an edge then compute it alike, which leaves no cracks.
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a);
        let plane = Plane { origin: a, slope: -normal.truncate() / normal.z };
        let steps = [b - a, c - b, c - a].map(|edge| edge.x / edge.y);
        let corners = corners.map(DVec3::truncate);
        plane.slope.is_finite().then_some(Self { corners, steps, plane, side })
    }

    /// The bands of tiles that it crosses, each with its rows in that band.
    pub(super) fn bands(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let Range { start, end } = samples_between(self.corners[0].y, self.corners[2].y, self.side);
        (start / TILE..end.div_ceil(TILE))
            .map(move |band| (band, start.max(band * TILE)..end.min((band + 1) * TILE)))
    }

    /// The samples that it covers in one of its rows.
    pub(super) fn span(&self, row: usize) -> Range<usize> {
        let ([top, middle, _], y) = (self.corners, f64::from(row as u32) + 0.5);
        let long = top.x + (y - top.y) * self.steps[2];
        let short = if y <= middle.y {
            top.x + (y - top.y) * self.steps[0]
        } else {
            middle.x + (y - middle.y) * self.steps[1]
        };
        let (left, right) = if long < short { (long, short) } else { (short, long) };
        samples_between(left, right, self.side)
    }
}

/// A depth pre-pass by tiles: for each, the nearest triangle that covers all of it, by number and plane.
pub(super) struct Occluders {
    tiles: Vec<Option<(usize, Plane)>>,
    columns: usize,
}

impl Occluders {
    pub(super) fn new(side: usize) -> Self {
        let columns = side.div_ceil(TILE);
        Self { tiles: vec![None; columns * columns], columns }
    }

    pub(super) fn add(&mut self, number: usize, triangle: &Triangle) {
        for (band, rows) in triangle.bands().filter(|(_, rows)| rows.len() == TILE) {
            // It is convex, so it covers what its first and last rows both do.
            let (top, bottom) = (triangle.span(rows.start), triangle.span(rows.end - 1));
            for column in top.start.max(bottom.start).div_ceil(TILE)..top.end.min(bottom.end) / TILE
            {
                let tile = &mut self.tiles[band * self.columns + column];
                let depth = triangle.plane.tile_depth(column, band) - COPLANAR;
                if tile.is_none_or(|(_, plane)| depth > plane.tile_depth(column, band)) {
                    *tile = Some((number, triangle.plane));
                }
            }
        }
    }

    /// Whether triangle `number`, in `plane`, is nowhere in front of the occluder of a tile. Planes are
    /// compared, and not ranges of depth, so that close layers are told apart at any tilt.
    pub(super) fn hides(&self, number: usize, plane: &Plane, column: usize, band: usize) -> bool {
        self.tiles[band * self.columns + column].is_some_and(|(occluder, front)| {
            let tilt = (plane.slope - front.slope).abs().element_sum() * (TILE / 2) as f64;
            let lead = plane.tile_depth(column, band) - front.tile_depth(column, band) + tilt;
            occluder != number && lead <= COPLANAR
        })
    }
}
