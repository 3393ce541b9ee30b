//! Animation clips: the value of a track at a time, and bounds on how fast it changes.

use std::sync::Arc;

use glam::{DQuat, DVec4};

use super::Trs;

pub(crate) struct Clip {
    pub(crate) name: Option<String>,
    /// By node, and one at most for each property.
    pub(crate) tracks: Vec<Track>,
    /// The most that these tracks can misplace a vertex, compared with the file's own curves.
    pub(crate) margin: f64,
}

impl Clip {
    /// Of two tracks for one property, the later counts.
    pub(crate) fn new(name: Option<String>, mut tracks: Vec<Track>) -> Self {
        tracks.reverse();
        tracks.sort_by_key(|track| (track.node, track.property));
        tracks.dedup_by_key(|track| (track.node, track.property));
        Self { name, tracks, margin: 0.0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    /// The weight of this morph target.
    Weight(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    /// For rotations, slerp along the shorter arc.
    Linear,
    /// Hermite, as in glTF.
    Cubic,
}

/// One property of one node over time. Before its first key and after its last, it holds still.
#[derive(Clone)]
pub(crate) struct Track {
    pub(crate) node: usize,
    pub(crate) property: Property,
    interpolation: Interpolation,
    times: Arc<[f64]>,
    /// A value for each time, or if cubic three: tangent in, value, tangent out. Unused lanes are 0.
    keys: Arc<[DVec4]>,
}

/// Upper bounds on the size of something, and of its first and second derivatives, during a span of
/// time. The span is the unit of time.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub(crate) size: f64,
    pub(crate) speed: f64,
    pub(crate) acceleration: f64,
}

impl Rates {
    pub(crate) const fn still(size: f64) -> Self {
        Self { size, speed: 0.0, acceleration: 0.0 }
    }
}

/// Bounds on a sum.
impl std::ops::Add for Rates {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            size: self.size + other.size,
            speed: self.speed + other.speed,
            acceleration: self.acceleration + other.acceleration,
        }
    }
}

/// Bounds on a product, by Leibniz's rule.
impl std::ops::Mul for Rates {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            size: self.size * other.size,
            speed: self.speed * other.size + self.size * other.speed,
            acceleration: self.acceleration * other.size
                + 2.0 * self.speed * other.speed
                + self.size * other.acceleration,
        }
    }
}

impl Track {
    /// For node 0 until [`Track::on`] says otherwise.
    /// `times` must be finite, ascending and not empty, with as many `keys` as `interpolation` needs.
    pub(crate) fn new(
        property: Property,
        mut interpolation: Interpolation,
        mut times: Arc<[f64]>,
        mut keys: Vec<DVec4>,
    ) -> Self {
        if interpolation != Interpolation::Cubic {
            if property == Property::Rotation {
                // Compared as stored, so that the signs decide the direction of an exact half turn.
                let (mut previous, mut sign) = (DVec4::W, 1.0);
                for key in &mut keys {
                    let stored = if *key == DVec4::ZERO { DVec4::W } else { *key };
                    sign = if stored.dot(previous) < 0.0 { -sign } else { sign };
                    (previous, *key) = (stored, stored.normalize_or(DVec4::W) * sign);
                }
            }
            // Exporters key every property of every bone, and most never change.
            if keys.iter().all(|key| *key == keys[0]) {
                (interpolation, times, keys) =
                    (Interpolation::Linear, times[..1].into(), keys[..1].into());
            }
        }
        Self { node: 0, property, interpolation, times, keys: keys.into() }
    }

    /// The same keys, for `node`.
    pub(crate) fn on(&self, node: usize) -> Self {
        Self { node, ..self.clone() }
    }

    pub(crate) fn times(&self) -> &[f64] {
        &self.times
    }

    /// Whether it ever takes its node visibly away from `rest`.
    pub(crate) fn moves_from(&self, rest: Trs) -> bool {
        const NOISE: f64 = 1e-5;
        let rest = match self.property {
            Property::Translation => rest.translation.extend(0.0),
            Property::Rotation => DVec4::from(rest.rotation).normalize_or(DVec4::W),
            Property::Scale => rest.scale.extend(0.0),
            Property::Weight(_) => return false,
        };
        self.keys.iter().enumerate().any(|(index, key)| {
            let apart = match self.property {
                _ if self.is_cubic() && index % 3 != 1 => key.length(),
                Property::Rotation => key.distance(rest).min(key.distance(-rest)),
                _ => key.distance(rest),
            };
            apart > NOISE * rest.length().max(1.0)
        })
    }

    /// Whether its value can jump.
    pub(crate) fn jumps(&self) -> bool {
        self.interpolation == Interpolation::Step
            || self.times.windows(2).any(|pair| pair[0] == pair[1])
    }

    fn key(&self, index: usize) -> DVec4 {
        self.keys[if self.is_cubic() { 3 * index + 1 } else { index }]
    }

    /// Its value after `passed` keys, if that is constant until the next key.
    fn held(&self, passed: usize) -> Option<DVec4> {
        let holds =
            passed == 0 || passed == self.times.len() || self.interpolation == Interpolation::Step;
        holds.then(|| self.key(passed.saturating_sub(1)))
    }

    /// The interpolation parameter, from 0 to 1, of `time` between the last of `passed` keys and the
    /// next.
    fn fraction(&self, passed: usize, time: f64) -> f64 {
        (time - self.times[passed - 1]) / (self.times[passed] - self.times[passed - 1])
    }

    /// The coefficients, lowest first, of the curve after `passed` keys.
    #[inline]
    fn polynomial(&self, passed: usize) -> [DVec4; 4] {
        let (from, to) = (self.key(passed - 1), self.key(passed));
        if !self.is_cubic() {
            return [from, to - from, DVec4::ZERO, DVec4::ZERO];
        }
        let gap = self.times[passed] - self.times[passed - 1];
        let (out, into) = (self.keys[3 * passed - 1] * gap, self.keys[3 * passed] * gap);
        [from, out, 3.0 * (to - from) - 2.0 * out - into, 2.0 * (from - to) + out + into]
    }

    pub(crate) fn is_cubic(&self) -> bool {
        self.interpolation == Interpolation::Cubic
    }

    fn is_slerp(&self) -> bool {
        self.property == Property::Rotation && self.interpolation == Interpolation::Linear
    }

    /// The value at `time`, which lies from the last of `passed` keys to the next. Naming the keys
    /// tells the two sides of a jump apart.
    pub(crate) fn value(&self, passed: usize, time: f64) -> DVec4 {
        if let Some(held) = self.held(passed) {
            return held;
        } else if time <= self.times[passed - 1] {
            return self.key(passed - 1);
        } else if time >= self.times[passed] {
            return self.key(passed);
        }
        let fraction = self.fraction(passed, time);
        if self.is_slerp() {
            let (from, to) = (self.key(passed - 1), self.key(passed));
            let angle = 2.0 * libm::asin(from.distance(to) / 2.0);
            if angle > 1e-6 {
                // Not divided by the sine of the angle, since a rotation may have any length.
                return from * libm::sin((1.0 - fraction) * angle)
                    + to * libm::sin(fraction * angle);
            }
        }
        let [a, b, c, d] = self.polynomial(passed);
        a + (b + (c + d * fraction) * fraction) * fraction
    }

    /// Bounds from `start` to `end`, which lie as for [`Track::value`]. For a rotation or a scale, they
    /// are on the norm of its matrix.
    pub(crate) fn rates(&self, passed: usize, start: f64, end: f64) -> Rates {
        let norm = |value: DVec4| {
            if self.property == Property::Scale {
                value.abs().max_element()
            } else {
                value.length()
            }
        };
        let is_rotation = self.property == Property::Rotation;
        if let Some(held) = self.held(passed) {
            return Rates::still(if is_rotation { 1.0 } else { norm(held) });
        }
        let width = (end - start) / (self.times[passed] - self.times[passed - 1]);
        if self.is_slerp() {
            // Twice the arc between the quaternions, bounded by way of its chord.
            let chord_squared = self.keys[passed].distance_squared(self.keys[passed - 1]);
            let speed = 2.0 * chord_squared.sqrt() * (1.0 + chord_squared / 12.0) * width;
            return Rates { size: 1.0, speed, acceleration: speed * speed };
        }
        if !self.is_cubic() {
            let (from, to) = (self.keys[passed - 1], self.keys[passed]);
            return Rates {
                size: norm(from).max(norm(to)),
                speed: norm(to - from) * width,
                acceleration: 0.0,
            };
        }
        let (first, [a, b, c, d]) = (self.fraction(passed, start), self.polynomial(passed));
        let (middle, last) = (first + width / 2.0, first + width);
        // The second derivative is linear, so it is greatest at an end.
        let bend = |fraction: f64| norm(2.0 * c + 6.0 * fraction * d) * width * width;
        let acceleration = bend(first).max(bend(last));
        let speed = norm(b + (2.0 * c + 3.0 * middle * d) * middle) * width + acceleration / 2.0;
        let size = norm(a + (b + (c + d * middle) * middle) * middle);
        if !is_rotation {
            return Rates { size: size + speed / 2.0, speed, acceleration };
        } else if speed == 0.0 {
            return Rates::still(1.0);
        }
        // For the unit quaternion n of a curve u: |n'| <= |u'|/|u| and |n''| <= |u''|/|u| + 3|n'|².
        // Its matrix has |R'| <= 2|n'| and |R''| <= 2|n''| + 2|n'|². Near u = 0 there is no bound.
        let least = (size - speed / 2.0).max(speed * 1e-6);
        let turn = speed / least;
        Rates {
            size: 1.0,
            speed: 2.0 * turn,
            acceleration: 2.0 * acceleration / least + 8.0 * turn * turn,
        }
    }
}

impl Trs {
    /// Sets `property` to a track's `value`. Morph weights are ignored.
    pub(crate) fn set(&mut self, property: Property, value: DVec4) {
        match property {
            Property::Translation => self.translation = value.truncate(),
            Property::Rotation => self.rotation = DQuat::from_vec4(value),
            Property::Scale => self.scale = value.truncate(),
            Property::Weight(_) => {}
        }
    }
}
