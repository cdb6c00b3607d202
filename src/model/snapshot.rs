//! What a zone publishes each tick.

use super::{Cell, Entity, EntityId, Epoch, Log, Notice, Place, Seq, ZoneId};

/// Everything that one zone owns at one tick. Hubs read it as their view, neighbours as their ghosts.
#[derive(Debug, PartialEq)]
pub struct Snapshot {
    pub zone: ZoneId,
    pub tick: u64,
    pub markers: Vec<Marker>,
    /// Sorted by cell.
    entities: Vec<Published>,
    cells: Vec<Cell>,
}

impl Snapshot {
    pub fn new(zone: ZoneId, tick: u64, mut entities: Vec<Published>, markers: Vec<Marker>) -> Self {
        let cell = |published: &Published| Cell::of(published.entity.motion.place);
        entities.sort_by_cached_key(cell);
        Self { zone, tick, markers, cells: entities.iter().map(cell).collect(), entities }
    }

    pub fn entities(&self) -> &[Published] {
        &self.entities
    }

    /// A late zone's last snapshot stands in for it for ten seconds.
    pub fn has_expired(&self, tick_ms: u32, tick: u64) -> bool {
        tick.saturating_sub(self.tick) * u64::from(tick_ms) > 10_000
    }

    pub fn near(&self, centre: Place, radius_m: f32) -> impl Iterator<Item = &Entity> {
        Cell::spans(&self.cells, centre, radius_m)
            .flat_map(|span| &self.entities[span])
            .map(|published| &published.entity)
            .filter(move |entity| entity.motion.place.is_near(centre, radius_m))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Published {
    pub entity: Entity,
    /// Present for players.
    pub private: Option<Private>,
}

/// What only a player's own session reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Private {
    pub applied: Seq,
    pub notices: Log<Notice>,
    pub owner: ZoneId,
    /// The zone that commands should go to: the owner, or the one that it is handing the player to.
    pub inbox: ZoneId,
}

/// Stands in for a player that has just been handed over, until its new zone's snapshots show it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub id: EntityId,
    pub epoch: Epoch,
    pub zone: ZoneId,
    pub place: Place,
}
