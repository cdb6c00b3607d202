//! The decisions that the store leaves to the world.

use glam::Vec3;

use super::{StartPoint, ZoneId};

/// What the store asks of the world, because it knows neither the maps nor the game's rules.
pub trait WorldRules: Send + Sync {
    /// The zone that a position on a map is in, if the world has a zone there.
    fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId>;

    /// Picks where a new character starts. `population` gives the number of players in a zone.
    fn choose_start_point<'a>(
        &self,
        start_points: &'a [StartPoint],
        population: &dyn Fn(ZoneId) -> u32,
    ) -> Option<&'a StartPoint>;
}
