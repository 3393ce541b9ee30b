//! Joins surfaces, and divides one among groups of its vertices.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;

use super::Surface;

/// One group's share of a surface.
#[derive(Default)]
struct Share {
    surface: Surface,
    /// By the corners of the whole that a vertex is the mean of, in ascending order.
    vertices: HashMap<[u32; 3], u32>,
}

const NO_CORNER: u32 = u32::MAX;

impl Share {
    /// Its vertex at the mean of one, two or three `corners` of `whole`.
    fn mean(&mut self, whole: &Surface, corners: &[u32]) -> u32 {
        let mut key = [NO_CORNER; 3];
        key[..corners.len()].copy_from_slice(corners);
        key.sort_unstable();
        *self.vertices.entry(key).or_insert_with(|| {
            let places = key[..corners.len()].iter().map(|at| whole.vertices[*at as usize]);
            let sum: DVec3 = places.map(|place| DVec3::from(place.map(f64::from))).sum();
            self.surface.vertices.push((sum / corners.len() as f64).as_vec3().to_array());
            self.surface.vertices.len() as u32 - 1
        })
    }

    /// Adds the convex polygon whose corners are these means.
    fn add(&mut self, whole: &Surface, polygon: &[&[u32]]) {
        let first = self.mean(whole, polygon[0]);
        for pair in polygon[1..].windows(2) {
            let triangle = [first, self.mean(whole, pair[0]), self.mean(whole, pair[1])];
            self.surface.faces.triangles.push(triangle);
        }
    }
}

impl Surface {
    /// Adds the vertices and faces of `other`.
    pub(crate) fn append(&mut self, other: &Self) {
        let (first, faces) = (self.vertices.len() as u32, &other.faces);
        self.vertices.extend(&other.vertices);
        self.faces.triangles.extend(faces.triangles.iter().map(|it| it.map(|at| first + at)));
        self.faces.lines.extend(faces.lines.iter().map(|it| it.map(|at| first + at)));
        self.faces.points.extend(faces.points.iter().map(|at| first + at));
    }

    /// The share of each group, where `groups` has that of each vertex. A face between groups is cut
    /// at the middles of its edges, so the shares add up to the whole, but for rounding.
    pub(crate) fn split<G: Copy + Ord>(&self, groups: &[G]) -> BTreeMap<G, Self> {
        let mut shares = BTreeMap::<G, Share>::new();
        let group = |vertex: u32| groups[vertex as usize];
        for &[a, b, c] in &self.faces.triangles {
            if group(a) == group(b) && group(b) == group(c) {
                shares.entry(group(a)).or_default().add(self, &[&[a], &[b], &[c]]);
                continue;
            }
            let is_three_way = group(a) != group(b) && group(b) != group(c) && group(c) != group(a);
            for [p, q, r] in [[a, b, c], [b, c, a], [c, a, b]] {
                let share = shares.entry(group(p)).or_default();
                if is_three_way {
                    share.add(self, &[&[p], &[p, q], &[p, q, r], &[p, r]]);
                } else if group(p) == group(q) {
                    share.add(self, &[&[p], &[q], &[q, r], &[p, r]]);
                } else if group(p) != group(r) {
                    share.add(self, &[&[p], &[p, q], &[p, r]]);
                }
            }
        }
        for &[a, b] in &self.faces.lines {
            let parts: &[[&[u32]; 2]] = match group(a) == group(b) {
                true => &[[&[a], &[b]]],
                false => &[[&[a], &[a, b]], [&[b], &[a, b]]],
            };
            for ends in parts {
                let share = shares.entry(group(ends[0][0])).or_default();
                let line = ends.map(|end| share.mean(self, end));
                share.surface.faces.lines.push(line);
            }
        }
        for &point in &self.faces.points {
            let share = shares.entry(group(point)).or_default();
            let point = share.mean(self, &[point]);
            share.surface.faces.points.push(point);
        }
        shares.into_iter().map(|(group, share)| (group, share.surface)).collect()
    }
}
