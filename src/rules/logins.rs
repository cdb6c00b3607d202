//! The rules of entering the world: how soon after a fight, and where a new character starts.

use crate::model::{StartPoint, ZoneId};

/// The least time between two logins during a fight. A login that finds its player gone gives a new entity id, and so
/// dodges whatever was aimed at the old id.
pub const COMBAT_LOGIN_INTERVAL_MS: u64 = 8000;

/// Returns the first start point that is under its cap, or else the start point that is least far over.
pub fn choose_start_point(
    start_points: &[StartPoint],
    population: impl Fn(ZoneId) -> u32,
) -> Option<&StartPoint> {
    start_points.iter().min_by_key(|start_point| {
        let with_one_more = population(start_point.zone) + 1;
        start_point.soft_cap.map_or(0, |cap| with_one_more.saturating_sub(cap))
    })
}
