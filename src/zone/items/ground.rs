//! The zone's copy of what the store says lies on its ground.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::content::{World, millis};
use crate::model::{Destination, Entity, EntityId, GroundNews, Mail, Place, Site, StackId, ToStore, ZoneId};
use crate::zone::{RETRY_MS, Scene};

#[derive(Default, Serialize, Deserialize)]
pub struct Ground {
    pub version: u64,
    /// Each with when it expires.
    piles: BTreeMap<EntityId, (u64, Entity)>,
    may_sweep_ms: u64,
}

impl Ground {
    /// Returns false if news has been missed.
    pub fn receive(&mut self, news: GroundNews, zone: ZoneId, world: &World) -> bool {
        if news.version <= self.version {
            return true;
        } else if news.is_whole {
            self.piles.clear();
        } else if news.version > self.version + 1 {
            return false;
        }
        self.version = news.version;
        news.taken.iter().for_each(|id| drop(self.piles.remove(id)));
        for (id, pile) in news.laid {
            let (expires_ms, place) =
                (pile.site.expires_ms, Place { map: zone.map, position: pile.site.position });
            self.piles.insert(id, (expires_ms, Entity::new(id, world.pile_look(pile).into(), place, 0.0)));
        }
        true
    }

    pub fn entities(&self, now_ms: u64) -> impl Iterator<Item = &Entity> {
        self.piles.values().filter(move |(expires_ms, _)| now_ms < *expires_ms).map(|(_, entity)| entity)
    }

    /// Asks the store to destroy what has expired.
    pub fn sweep(&mut self, scene: &mut Scene<'_>) {
        let (zone, at_ms) = (scene.zone, scene.now_ms);
        if at_ms >= self.may_sweep_ms {
            self.may_sweep_ms = at_ms + RETRY_MS;
            let expired = self.piles.iter().filter(|(_, (expires_ms, _))| at_ms >= *expires_ms);
            let piles: Vec<_> = expired.map(|(id, _)| *id).collect();
            scene.outbox.extend((!piles.is_empty()).then_some(Mail::Store(ToStore::Expire {
                zone,
                piles,
                at_ms,
            })));
        }
    }
}

/// The destination that puts a stack at `place`, on the claim or cool-off of `terms`.
pub fn lay(stack: StackId, place: Place, terms: Site, scene: &Scene<'_>) -> Destination {
    let (world, position) = (scene.world, place.position);
    let (map, expires_ms) =
        (world.map(place.map).id.clone(), scene.now_ms + millis(world.item_rules.ground_s));
    Destination::Ground {
        zone: world.zone_at(place),
        stack,
        site: Site { map, position, expires_ms, ..terms },
    }
}
