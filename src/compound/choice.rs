//! Chooses among the stages of a search. A stage is only finished and measured if its estimate
//! leaves it a chance.

use std::collections::HashMap;

use rayon::prelude::*;

use super::field::Field;
use super::finish::{Finished, Finisher, Leeway};
use super::floors::Floors;
use super::groups::GroupId;
use super::reduce::Reduced;
use super::search::Search;
use super::{Goal, Tolerance};
use crate::shape::{Hull, Piece};
use crate::solid::tree::Tree;

/// Losing all the floors is as bad as this much overshoot.
const FLOOR_WEIGHT: f64 = 0.25;

/// The search does not end early while this share of the floors is lost.
const FEW_FLOORS: f64 = 0.2;

/// A goal, in the unit ball. The best stage has the least sum of its overshoot, its weighted mean
/// distance, the price of its pieces and any penalty.
struct Terms {
    /// The first stage within this ends the search.
    enough: f64,
    /// A stage beyond this pays the penalty, and its overshoot counts for more.
    limit: f64,
    penalty: f64,
    price: f64,
    mean_weight: f64,
    /// The search ends after this many stages that gain nothing, once one is within the limit.
    patience: usize,
}

impl Terms {
    fn new(tolerance: Option<Tolerance>, radius: f64) -> Self {
        let (limit, patience) = (f64::INFINITY, usize::MAX);
        let best =
            Self { enough: 0.002, limit, penalty: 0.0, price: 5e-4, mean_weight: 3.0, patience };
        match tolerance {
            None => best,
            Some(Tolerance::Within(length)) => {
                // A little less, so that the length is still met once it is rounded.
                let limit = f64::from(length) / radius * (1.0 - 1e-6);
                Self {
                    enough: limit,
                    limit,
                    penalty: 100.0,
                    price: 1e-4,
                    mean_weight: 0.0,
                    patience,
                }
            }
            Some(Tolerance::Priced { limit, .. }) => {
                let limit = f64::from(limit) / radius * (1.0 - 1e-6);
                Self {
                    enough: limit.min(0.05),
                    limit,
                    penalty: 0.06,
                    price: 0.02,
                    mean_weight: 0.0,
                    patience: 3,
                }
            }
        }
    }

    /// The price of so many pieces. Each of a great many gains little, and whoever allows them knows that.
    fn cost(&self, pieces: usize) -> f64 {
        let (few, more) = (pieces.min(16) as f64, pieces.saturating_sub(16) as f64);
        self.price * (few + more / 16.0)
    }

    fn score(&self, stage: &Stage) -> f64 {
        let excess = stage.overshoot - self.limit;
        let penalty = if excess > 0.0 { self.penalty + 3.0 * excess } else { 0.0 };
        stage.overshoot
            + self.mean_weight * stage.mean
            + self.cost(stage.groups.len())
            + penalty
            + FLOOR_WEIGHT * stage.lost_floors
    }
}

struct Stage {
    groups: Vec<GroupId>,
    mean: f64,
    /// A lower bound, until there are `pieces`.
    overshoot: f64,
    /// 0 until then.
    lost_floors: f64,
    pieces: Option<Vec<Piece>>,
}

struct Chooser<'a> {
    terms: Terms,
    finisher: Finisher<'a>,
    field: &'a Field<'a>,
    floors: Floors,
    search: Search<'a>,
    finished: HashMap<GroupId, Option<Finished>>,
    stages: Vec<Stage>,
}

/// Pieces in the world, or none if they overflow `f32`, and their overshoot in the unit ball.
pub(super) fn choose(tree: &Tree<'_>, goal: Goal) -> (Vec<Piece>, f64) {
    let terms = Terms::new(goal.tolerance, tree.frame.radius.into());
    let (rise, corners) =
        if goal.is_auto { (0.008, Hull::MOST) } else { (0.002, Hull::MOST_IN_COMPOUND) };
    let finisher = Finisher::new(tree, Leeway { rise, overshoot: 0.02, limit: terms.limit });
    let (pieces, overshoot) = finisher.assemble(&[&finisher.whole(corners)], f64::MAX);
    if overshoot <= terms.enough || goal.most == 1 || pieces.is_empty() {
        return (pieces, overshoot);
    }
    let mut reduced = Reduced::new(tree);
    let field = Field::new(tree, &reduced.fine);
    reduced.drop_bridges(&field);
    let search = Search::new(&reduced, &field);
    // A sphere or a capsule is tighter than the hull that the search has rated.
    let mean = search.mean_distance().min(overshoot / 2.0);
    let floors = match goal.tolerance {
        Some(Tolerance::Priced { is_walked_on: true, .. }) => Floors::new(&reduced.fine, &field),
        _ => Floors::default(),
    };
    let lost_floors = floors.lost(pieces.iter().map(|piece| tree.convex(piece)));
    let stages = vec![Stage {
        groups: search.pieces.clone(),
        mean,
        overshoot,
        lost_floors,
        pieces: Some(pieces),
    }];
    let mut chooser = Chooser {
        terms,
        finisher,
        field: &field,
        floors,
        search,
        finished: HashMap::new(),
        stages,
    };
    let mut count = 1;
    while next_count(count) <= goal.most && !chooser.is_settled(next_count(count)) {
        let search = &mut chooser.search;
        if (count..next_count(count)).take_while(|_| search.grow()).count() == 0 {
            break;
        }
        count = next_count(count);
        let (groups, mean) = (search.pieces.clone(), search.mean_distance());
        let overshoot = search.groups.least_overshoot(&groups);
        chooser.stages.push(Stage { groups, mean, overshoot, lost_floors: 0.0, pieces: None });
    }
    let best = chooser.best();
    if best > 0 && matches!(goal.tolerance, Some(Tolerance::Priced { .. })) {
        // A box is cheaper than a hull, so it may use what is left of the tolerance.
        chooser.finisher.leeway.overshoot = chooser.terms.enough;
        chooser.stages[best].pieces = None;
        chooser.measure(best, f64::INFINITY);
    }
    let Stage { pieces, overshoot, .. } = chooser.stages.swap_remove(best);
    (pieces.unwrap_or_default(), overshoot)
}

/// The most pieces of the stage after one of `count`. From 16 on there are eight stages to each
/// doubling, since measuring every count would take quadratic time.
fn next_count(count: usize) -> usize {
    count + (1 << count.ilog2().saturating_sub(3))
}

impl Chooser<'_> {
    fn score(&self, stage: usize) -> f64 {
        self.terms.score(&self.stages[stage])
    }

    /// Finishes a stage. If it overshoots by more than `at_most`, that may only raise its bound.
    fn measure(&mut self, index: usize, at_most: f64) {
        let Self { finisher, search, field, floors, finished, stages, .. } = self;
        let stage = &mut stages[index];
        if stage.pieces.is_some() {
            return;
        }
        let finish =
            |group: &GroupId| (*group, finisher.of_cells(&search.groups.cells(*group), field));
        let new = stage.groups.par_iter().filter(|group| !finished.contains_key(group));
        finished.extend(new.map(finish).collect::<Vec<_>>());
        let all: Vec<&Finished> = stage.groups.iter().flat_map(|group| &finished[group]).collect();
        let (pieces, overshoot) = finisher.assemble(&all, at_most);
        stage.lost_floors = floors.lost(pieces.iter().map(|piece| field.tree.convex(piece)));
        (stage.pieces, stage.overshoot) =
            ((overshoot <= at_most || !pieces.is_empty()).then_some(pieces), overshoot);
    }

    /// Whether no stage of `next` pieces or more is needed, or likely to be worth its price.
    fn is_settled(&mut self, next: usize) -> bool {
        let Terms { enough, limit, price, patience, .. } = self.terms;
        let last = self.stages.len() - 1;
        if self.stages[last].overshoot.max(self.stages[last].mean) <= enough {
            self.measure(last, enough);
            if self.stages[last].overshoot <= enough && self.stages[last].lost_floors < FEW_FLOORS {
                return true;
            }
        }
        let ends = |chooser: &Self, best: usize| {
            chooser.score(best) <= chooser.terms.cost(next)
                || last - best >= patience
                    && chooser.stages[best].overshoot <= limit
                    && chooser.stages[best].lost_floors < FEW_FLOORS
        };
        // The estimates come first, since they cost nothing.
        let least = (0..=last).map(|stage| self.score(stage)).fold(f64::MAX, f64::min);
        (0..=last).any(|stage| self.score(stage) < least + price && ends(self, stage)) && {
            let best = self.best();
            ends(self, best)
        }
    }

    /// The stage with the best score, of those that overshoot no more than any before them.
    fn best(&mut self) -> usize {
        let mut open: Vec<usize> = (0..self.stages.len()).collect();
        loop {
            open.sort_by(|a, b| self.score(*a).total_cmp(&self.score(*b)));
            let stage = &self.stages[open[0]];
            // The measure itself is no finer than this.
            let is_tighter =
                |other: &usize| self.stages[*other].overshoot * 1.005 + 1e-4 < stage.overshoot;
            let mut rivals = (0..open[0]).rev().filter(is_tighter);
            if stage.pieces.is_none() {
                self.measure(open[0], f64::INFINITY);
            } else if rivals.clone().any(|other| self.stages[other].pieces.is_some()) {
                open.remove(0);
            } else if let Some(rival) = rivals.next() {
                self.measure(rival, stage.overshoot);
            } else {
                return open[0];
            }
        }
    }
}
