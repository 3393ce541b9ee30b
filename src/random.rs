//! Random numbers and even directions, with the same bits on every system and in every release.

use glam::{DVec2, Vec3};

use crate::simd::balls::Blocks;

/// SplitMix64 (Steele, Lea and Flood, 2014).
#[derive(Clone)]
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        (((self.bits() >> 32) * count as u64) >> 32) as usize
    }

    /// Uniform in `0.0..1.0`.
    pub(crate) fn next_f32(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn direction(&mut self) -> Vec3 {
        loop {
            let point = Vec3::new(self.next_f32(), self.next_f32(), self.next_f32()) * 2.0 - 1.0;
            if (0.01..1.0).contains(&point.length_squared()) {
                return point.normalize();
            }
        }
    }

    /// A stratified sample of at most `count` of `items`, in their order.
    pub(crate) fn sample<T: Copy>(&mut self, items: &[T], count: usize) -> Vec<T> {
        let count = count.min(items.len());
        let end = |nth: usize| (nth as u64 * items.len() as u64 / count as u64) as usize;
        (0..count).map(|nth| items[end(nth) + self.below(end(nth + 1) - end(nth))]).collect()
    }

    /// A Fibonacci spiral of `count` unit vectors, turned at random.
    pub(crate) fn directions(&mut self, count: usize) -> Blocks {
        /// The cosine and sine of the golden angle.
        const TURN: DVec2 = DVec2::new(-0.737_368_878_078_319_7, 0.675_490_294_261_523_8);
        let (up, mut around) = (self.direction(), DVec2::X);
        let right = up.cross(self.direction()).normalize_or(up.any_orthonormal_vector());
        let direction = |nth: usize| {
            around = TURN.rotate(around);
            let height = 1.0 - (2 * nth + 1) as f64 / count as f64;
            let ring = (around * (1.0 - height * height).sqrt()).as_vec2();
            right * ring.x + up.cross(right) * ring.y + up * height as f32
        };
        (0..count).map(direction).collect()
    }
}
