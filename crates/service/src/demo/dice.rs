//! Seeded chance. No generator crate promises the same sequence in its next release, so this is
//! SplitMix64 itself, and everything drawn from it uses integers only.

use std::ops::RangeInclusive;

pub(super) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn between(&mut self, range: RangeInclusive<i64>) -> i64 {
        let width = range.end().abs_diff(*range.start()) + 1;
        range.start() + (self.next() % width) as i64
    }

    /// Like `between`, with low values commoner, as they are among costs and delays.
    pub fn mostly_low(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.between(range.clone()).min(self.between(range))
    }

    pub fn percent(&mut self, chance: i64) -> bool {
        self.between(1..=100) <= chance
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.between(0..=items.len() as i64 - 1) as usize]
    }

    /// Like `pick`, with earlier items commoner.
    pub fn pick_early<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.mostly_low(0..=items.len() as i64 - 1) as usize]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.between(0..=last as i64) as usize);
        }
    }
}
