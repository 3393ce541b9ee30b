//! Finds the parts of a model's interior that some balls miss, given that they cover its surface.
//!
//! Within a cell of the power diagram the power is convex. So over the intersection of the cell with a
//! solid, it is greatest on the solid's surface or at a vertex of the cell.

use glam::{DVec3, DVec4, Vec4};

use super::boundary::has_escaping_ray;
use super::field::Field;
use super::radii::{overlap, power};
use crate::random::Random;
use crate::solid::tree::Tree;

/// A vertex of a convex cell, and the three planes that meet there. A plane has the index of the
/// neighbouring ball, or is [`BOX`] or more for a side of the bounding box.
type Vertex = (DVec3, [u16; 3]);
const BOX: u16 = 1 << 15;

/// Calls `missed` with each vertex that its ball does not hold and that may be inside the model, and
/// the number of that ball. What lies outside `region` may be skipped.
pub(super) fn find_missed(
    tree: &Tree<'_>,
    field: &Field,
    balls: &[DVec4],
    region: DVec4,
    mut missed: impl FnMut(usize, DVec3),
) {
    let rounded: Vec<Vec4> = balls.iter().map(|ball| ball.as_vec4()).collect();
    let directions = Random(0).directions(128);
    let numbers: Vec<usize> = (0..balls.len()).filter(|it| overlap(balls[*it], region)).collect();
    let near: Vec<DVec4> = numbers.iter().map(|number| balls[*number]).collect();
    for (own, ball) in near.iter().enumerate() {
        for (vertex, planes) in cell(&near, own) {
            if planes.iter().all(|plane| *plane < BOX)
                && power(vertex, *ball) > 0.0
                && power(vertex, region) <= 0.0
            {
                // Only a ray or the flood proves that it is outside. The grid also counts the
                // cavities behind small holes as inside.
                let distance = field.cell(vertex.as_vec3()).distance;
                let escapes = || has_escaping_ray(vertex.as_vec3(), &rounded, &directions);
                let is_outside = distance > -2.0 * field.step && escapes()
                    || distance > 0.0 && field.is_reached(tree, vertex);
                if !is_outside {
                    missed(numbers[own], vertex);
                }
            }
        }
    }
}

/// The vertices of the cell of ball `own`, within a box around the unit ball.
fn cell(balls: &[DVec4], own: usize) -> Vec<Vertex> {
    let corner = |bits: u16| {
        let sides = [bits & 1, bits >> 1 & 1, bits >> 2];
        (
            DVec3::from(sides.map(|side| f64::from(side) * 2.2 - 1.1)),
            [BOX + sides[0], BOX + 2 + sides[1], BOX + 4 + sides[2]],
        )
    };
    let (mut vertices, ball): (Vec<Vertex>, _) = ((0..8).map(corner).collect(), balls[own]);
    // Overlapping balls come first: they cut most away, so the others can mostly be skipped.
    let overlaps = |other: &usize| overlap(ball, balls[*other]);
    let mut reach = f64::INFINITY;
    let others = (0..balls.len()).filter(|other| *other != own);
    for other in others.clone().filter(overlaps).chain(others.filter(|other| !overlaps(other))) {
        // A plane that is beyond the farthest vertex cuts nothing.
        let apart = ball.truncate().distance(balls[other].truncate());
        if apart * apart + ball.w * ball.w - balls[other].w * balls[other].w > 2.0 * apart * reach {
            continue;
        }
        let normal = 2.0 * (balls[other] - ball).truncate();
        // Many balls can pass through one corner of a model. A different tiny perturbation of each
        // plane removes that degeneracy, so that rounding does not decide how they meet.
        let nudge = 1e-12 * (1.0 + (other as f64 * 0.618_034).fract());
        let offset = power(DVec3::ZERO, ball) - power(DVec3::ZERO, balls[other]) - nudge;
        let beyond = |(point, _): &Vertex| point.dot(normal) + offset;
        // No true cell has so many vertices. Leaving out a cut only makes a cell larger.
        if vertices.len() > 4 * balls.len() + 16
            || !vertices.iter().any(|vertex| beyond(vertex) > 0.0)
        {
            continue;
        }
        let cut: Vec<Vertex> = vertices.extract_if(.., |vertex| beyond(vertex) > 0.0).collect();
        for kept in 0..vertices.len() {
            let from = vertices[kept];
            for to in &cut {
                // Two vertices that share two planes are the ends of an edge.
                let mut shared = from.1.into_iter().filter(|plane| to.1.contains(plane));
                if let (Some(a), Some(b), None) = (shared.next(), shared.next(), shared.next()) {
                    let fraction = beyond(&from) / (beyond(&from) - beyond(to));
                    vertices.push((from.0 + (to.0 - from.0) * fraction, [a, b, other as u16]));
                }
            }
        }
        reach = vertices
            .iter()
            .map(|(point, _)| point.distance_squared(ball.truncate()))
            .fold(0.0, f64::max)
            .sqrt();
    }
    vertices
}
