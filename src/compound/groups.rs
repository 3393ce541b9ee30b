//! Sets of cells that could share one convex piece. Each is rated once, and its halves and unions
//! are remembered, since a search meets the same ones again and again.

use std::collections::HashMap;

use glam::{DVec4, Vec3, Vec4};

use super::cells::{CellId, Cells};
use super::cost::{Care, Gauge, Peak, Rating};
use super::cuts::{Cuts, Cutter};
use super::field::Field;
use super::reduce::Reduced;
use super::sides::Sides;
use crate::simd::hulls::Cloud;

pub(super) type GroupId = usize;

/// The group of all space.
pub(super) const WHOLE: GroupId = 0;

pub(super) struct Group {
    cells: Vec<CellId>,
    corners: Vec<Vec3>,
    bounds: [Vec3; 2],
    pub(super) rating: Rating,
    pub(super) area: f32,
    cuts: Option<Cuts>,
    /// Once it has been a piece: the planes of its hull, and far points on that.
    outline: Option<(Vec<Vec4>, Vec<Peak>)>,
}

/// Which of a group's [`Cuts`] is meant.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    Best,
    SecondBest,
    /// The best if that gains much, and else the one through the middle. No one cut opens a cup or a
    /// ring, so the best of them only shave it.
    Bold,
}

pub(super) struct Groups<'a> {
    field: &'a Field<'a>,
    pub(super) sides: Sides,
    cells: Cells,
    pub(super) all: Vec<Group>,
    known: HashMap<Vec<CellId>, GroupId>,
    /// By the group and the bits of the plane.
    halves: HashMap<(GroupId, [u32; 4]), Option<[GroupId; 2]>>,
    unions: HashMap<[GroupId; 2], GroupId>,
    gauge: Gauge,
    /// How many have had their cuts ranked, which is most of the work.
    pub(super) ranked: usize,
}

impl<'a> Groups<'a> {
    pub(super) fn new(reduced: &Reduced, field: &'a Field<'a>) -> Self {
        let (all, known, halves, unions, gauge, ranked) = Default::default();
        let (sides, cells) = (Sides::new(reduced, field), Cells::new(reduced));
        let mut groups = Self { field, sides, cells, all, known, halves, unions, gauge, ranked };
        groups.find(vec![0], None);
        groups
    }

    /// The planes of each cell of `group`.
    pub(super) fn cells(&self, group: GroupId) -> Vec<Vec<DVec4>> {
        self.all[group].cells.iter().map(|cell| self.cells.planes(*cell)).collect()
    }

    pub(super) fn cost(&self, groups: &[GroupId]) -> f32 {
        groups.iter().map(|group| self.all[*group].rating.cost).sum()
    }

    /// The distance between the boxes of two groups.
    pub(super) fn gap(&self, a: GroupId, b: GroupId) -> f32 {
        let ([low, high], [from, to]) = (self.all[a].bounds, self.all[b].bounds);
        (low - to).max(from - high).max(Vec3::ZERO).length()
    }

    /// The group of `cells`, whose hull is that of `points` if they are given.
    fn find(&mut self, cells: Vec<CellId>, points: Option<Cloud>) -> GroupId {
        let cells = self.cells.joined(cells);
        *self.known.entry(cells.clone()).or_insert_with(|| {
            let points = points.unwrap_or_else(|| self.cells.points(&cells));
            let rating = self.gauge.rate(&points, self.field, Care::Full);
            let (area, bounds) = (self.gauge.hull.area(), self.gauge.bounds());
            let corners = self.gauge.extremes(&points);
            self.all.push(Group {
                cells,
                corners,
                bounds,
                rating,
                area,
                cuts: None,
                outline: None,
            });
            self.all.len() - 1
        })
    }

    pub(super) fn plane(&mut self, group: GroupId, choice: Choice) -> Option<Vec4> {
        let Group { cells, corners, cuts, .. } = &mut self.all[group];
        self.ranked += usize::from(cuts.is_none());
        let cuts = cuts.get_or_insert_with(|| {
            Cutter::rank(&self.cells, cells, corners, &self.sides, self.field)
        });
        match choice {
            Choice::Best => cuts.best.first().copied(),
            Choice::SecondBest => cuts.best.last().copied(),
            Choice::Bold => {
                let (best, halving) = (cuts.best.first().copied(), cuts.halving);
                let halves = best.and_then(|plane| self.halves(group, plane));
                let gains_much =
                    halves.is_some_and(|it| self.cost(&it) < 0.8 * self.cost(&[group]));
                best.filter(|_| gains_much).or(halving).or(best)
            }
        }
    }

    /// `None` if `plane` misses the group.
    pub(super) fn halves(&mut self, group: GroupId, plane: Vec4) -> Option<[GroupId; 2]> {
        let key = (group, plane.to_array().map(f32::to_bits));
        if let Some(known) = self.halves.get(&key) {
            return *known;
        }
        let sides = self.cells.cut(&self.all[group].cells, plane.as_dvec4(), self.field);
        let is_cut = sides.iter().all(|side| !side.is_empty());
        let halves = is_cut.then(|| sides.map(|side| self.find(side, None)));
        self.halves.insert(key, halves);
        halves
    }

    pub(super) fn union(&mut self, a: GroupId, b: GroupId) -> GroupId {
        let pair = [a.min(b), a.max(b)];
        if let Some(known) = self.unions.get(&pair) {
            return *known;
        }
        let [a, b] = pair.map(|group| &self.all[group]);
        let points = a.corners.iter().chain(&b.corners).copied().collect();
        let union = self.find([&a.cells[..], &b.cells].concat(), Some(points));
        self.unions.insert(pair, union);
        union
    }

    /// An overshoot that `pieces` will hardly stay under once they are finished: most of that of a
    /// few points which are well clear of the other pieces.
    pub(super) fn least_overshoot(&mut self, pieces: &[GroupId]) -> f64 {
        for &piece in pieces {
            let Group { cells, corners, outline, .. } = &mut self.all[piece];
            outline.get_or_insert_with(|| {
                self.gauge.rate(&corners.iter().copied().collect(), self.field, Care::Full);
                let planes = self.gauge.planes();
                // The faces of a reduced copy may bridge a gap, but its dust is on the model.
                let dust: Cloud = self.cells.dust(cells).collect();
                if dust.len() > 0 {
                    self.gauge.rate(&dust, self.field, Care::Full);
                }
                let mut peaks: Vec<Peak> = self.gauge.peaks(0.01).collect();
                peaks.sort_by(|a, b| b.distance.total_cmp(&a.distance));
                (planes, peaks.into_iter().step_by(3).take(12).collect())
            });
        }
        let outlines = || pieces.iter().flat_map(|piece| &self.all[*piece].outline).enumerate();
        let peaks =
            outlines().flat_map(|(own, (_, peaks))| peaks.iter().map(move |peak| (own, peak)));
        let mut peaks: Vec<(usize, &Peak)> = peaks.collect();
        peaks.sort_by(|a, b| b.1.distance.total_cmp(&a.1.distance));
        let is_exposed = |&(own, peak): &(usize, &Peak)| {
            let point = peak.point + peak.facet.normal * 0.01;
            let is_beyond = |plane: &Vec4| plane.truncate().dot(point) > plane.w + 0.005;
            outlines().all(|(other, (planes, _))| other == own || planes.iter().any(is_beyond))
                && !self.field.may_be_inside(peak.point.as_dvec3())
        };
        let distance = |(_, peak): (usize, &Peak)| {
            let distance =
                self.field.tree.distance(peak.point.as_dvec3(), peak.distance.into(), 0.0, &mut 0);
            distance - f64::from(peak.facet.excess)
        };
        0.9 * peaks
            .into_iter()
            .take(64)
            .filter(is_exposed)
            .take(4)
            .map(distance)
            .fold(0.0, f64::max)
    }
}
