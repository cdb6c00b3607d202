//! The zone's copy of what the store says lies on its ground.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::content::{World, millis};
use crate::model::{
    Destination, Entity, EntityId, Envelope, GroundUpdate, Kind, Pile, Place, Site, StackId, ToStore, ZoneId,
};
use crate::zone::{RETRY_MS, TickContext};

/// A gap between two ticks that is this much longer than what they simulate is a stall.
const STALL_MS: u64 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Ground {
    pub version: u64,
    /// Each with when it expires.
    piles: BTreeMap<EntityId, (u64, Entity)>,
    may_sweep_ms: u64,
    /// When the zone last ticked.
    ticked_ms: u64,
    /// Whether piles have come since their waits were last checked.
    has_new_piles: bool,
}

impl Ground {
    /// Returns false if news has been missed.
    pub fn receive(&mut self, news: GroundUpdate, zone: ZoneId, world: &World) -> bool {
        if news.version <= self.version {
            return true;
        } else if !news.is_whole && news.version > self.version + 1 {
            return false;
        }
        let before = if news.is_whole { mem::take(&mut self.piles) } else { BTreeMap::new() };
        self.version = news.version;
        self.has_new_piles |= !news.laid.is_empty();
        news.taken.iter().for_each(|id| drop(self.piles.remove(id)));
        for (id, pile) in news.laid {
            // A pile that the zone knows keeps the waits that the zone has adjusted.
            let pile = before.get(&id).and_then(|(_, entity)| pile_of(entity)).cloned().unwrap_or(pile);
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
    pub fn sweep(&mut self, context: &mut TickContext<'_>) {
        let (zone, at_ms) = (context.zone, context.now_ms);
        // A zone that has slept has no snapshot, and its piles have aged meanwhile.
        let was_awake = context.ghosts.latest(zone).is_some();
        let gap_ms = at_ms.saturating_sub(mem::replace(&mut self.ticked_ms, at_ms) + context.elapsed_ms());
        let stall_ms = if was_awake && gap_ms >= STALL_MS { gap_ms } else { 0 };
        if mem::take(&mut self.has_new_piles) || stall_ms > 0 {
            self.adjust_waits(stall_ms, context);
        }
        if at_ms >= self.may_sweep_ms {
            self.may_sweep_ms = at_ms + RETRY_MS;
            let expired = self.piles.iter().filter(|(_, (expires_ms, _))| at_ms >= *expires_ms);
            let piles: Vec<_> = expired.map(|(id, _)| *id).collect();
            context.outbox.extend((!piles.is_empty()).then_some(Envelope::Store(ToStore::Expire {
                zone,
                piles,
                at_ms,
            })));
        }
    }

    /// Adds the time of a stall to each pile's waits, and cuts them to their full length. They are longer than that
    /// if the clock has been set back.
    fn adjust_waits(&mut self, stall_ms: u64, context: &TickContext<'_>) {
        let rules = &context.world.item_rules;
        for (expires_ms, entity) in self.piles.values_mut() {
            let Some(pile) = pile_of(entity) else { continue };
            let wait_s = if pile.site.dropper.is_some() { rules.cool_off_s } else { rules.claim_s };
            let free_ms = (pile.site.free_ms + stall_ms).min(context.now_ms + millis(wait_s));
            *expires_ms = (pile.site.expires_ms + stall_ms).min(context.now_ms + millis(rules.ground_s));
            if free_ms != pile.site.free_ms || *expires_ms != pile.site.expires_ms {
                let site = Site { free_ms, expires_ms: *expires_ms, ..pile.site.clone() };
                let pile = Pile { stack: pile.stack.clone(), site };
                entity.look = context.world.pile_look(pile.into()).into();
            }
        }
    }
}

fn pile_of(entity: &Entity) -> Option<&Arc<Pile>> {
    if let Kind::Item(pile) = &entity.look.kind { Some(pile) } else { None }
}

/// The destination that puts a stack at `place`, on the claim or cool-off of `terms`.
pub fn lay(stack: StackId, place: Place, terms: Site, context: &TickContext<'_>) -> Destination {
    let (world, position) = (context.world, place.position);
    let (map, expires_ms) =
        (world.map(place.map).id.clone(), context.now_ms + millis(world.item_rules.ground_s));
    Destination::Ground {
        zone: world.zone_at(place),
        stack,
        site: Site { map, position, expires_ms, ..terms },
    }
}
