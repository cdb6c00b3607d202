//! Loot tables, and rolling them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use fastrand::Rng;

/// One line of a loot table.
#[derive(Debug)]
pub struct LootDrop {
    pub item: Arc<str>,
    pub percent: f32,
    pub count: RangeInclusive<u32>,
}

impl LootDrop {
    /// The most piles that one death leaves.
    pub const MAX_PER_KILL: usize = 32;
}

/// Rolls the items and counts that one death drops. Each line of the table is rolled independently.
pub fn roll_loot(table: &[LootDrop], rng: &mut Rng) -> Vec<(Arc<str>, u32)> {
    let roll = |drop: &LootDrop| {
        (rng.f32() * 100.0 < drop.percent).then(|| (drop.item.clone(), rng.u32(drop.count.clone())))
    };
    table.iter().filter_map(roll).collect()
}
