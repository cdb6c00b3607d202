//! The zone's copy of the piles on its ground. The store has the original.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::content::{World, entity_info, seconds_to_ms};
use crate::model::{
    Entity, EntityId, Envelope, GroundUpdate, Holder, Kind, Move, Pile, PilePlacement, Place, Precondition,
    RetryTimer, StackId, ToStore, Transaction, TransactionKey, ZoneId,
};
use crate::zone::TickContext;

/// A gap between two ticks counts as a stall if it is this much longer than the time simulated.
const STALL_MS: u64 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Ground {
    pub version: u64,
    /// Each pile's expiry time and entity.
    piles: BTreeMap<EntityId, (u64, Entity)>,
    /// When to ask again for expired piles to be destroyed.
    retry: RetryTimer,
    /// When the zone last ticked.
    ticked_ms: u64,
    /// Whether piles have arrived since the deadlines were last checked.
    has_new_piles: bool,
}

impl Ground {
    /// Applies an update from the store. Returns false if an earlier update has been missed.
    pub fn receive(&mut self, update: GroundUpdate, zone: ZoneId, world: &World) -> bool {
        if update.version <= self.version {
            return true;
        } else if !update.is_full_list && update.version > self.version + 1 {
            return false;
        }
        let before = if update.is_full_list { mem::take(&mut self.piles) } else { BTreeMap::new() };
        self.version = update.version;
        self.has_new_piles |= !update.added.is_empty();
        for id in &update.removed {
            self.piles.remove(id);
        }
        for (id, pile) in update.added {
            // A pile that the zone knows keeps the deadlines that the zone has adjusted.
            let pile = before.get(&id).and_then(|(_, entity)| pile_of(entity)).cloned().unwrap_or(pile);
            let expires_ms = pile.placement.expires_ms;
            let place = Place { space: zone.space, position: pile.placement.position };
            self.piles
                .insert(id, (expires_ms, Entity::new(id, entity_info::pile(world, pile).into(), place, 0.0)));
        }
        true
    }

    pub fn entities(&self, now_ms: u64) -> impl Iterator<Item = &Entity> {
        self.piles.values().filter(move |(expires_ms, _)| now_ms < *expires_ms).map(|(_, entity)| entity)
    }

    /// Asks the store to destroy the piles that have expired.
    pub fn expire_piles(&mut self, context: &mut TickContext<'_>) {
        let zone = context.zone;
        let at_ms = context.now_ms;
        // A zone that has slept has no snapshot, and its piles have aged meanwhile.
        let was_awake = context.ghosts.latest(zone).is_some();
        let gap_ms = at_ms.saturating_sub(mem::replace(&mut self.ticked_ms, at_ms) + context.elapsed_ms());
        let stall_ms = if was_awake && gap_ms >= STALL_MS { gap_ms } else { 0 };
        if mem::take(&mut self.has_new_piles) || stall_ms > 0 {
            self.adjust_deadlines(stall_ms, context);
        }
        if self.retry.poll(at_ms) {
            let expired = self.piles.iter().filter(|(_, (expires_ms, _))| at_ms >= *expires_ms);
            let expiries: Vec<_> = expired
                .filter_map(|(id, (_, entity))| Some(expiry(zone, *id, pile_of(entity)?, at_ms)))
                .collect();
            if !expiries.is_empty() {
                context.outbox.push(Envelope::Store(ToStore::Transactions(expiries)));
            }
        }
    }

    /// Moves each pile's deadlines later by the length of a stall, but no further ahead than a new pile's. They can
    /// be further ahead if the clock has been set back.
    fn adjust_deadlines(&mut self, stall_ms: u64, context: &TickContext<'_>) {
        let rules = &context.world.item_rules;
        for (expires_ms, entity) in self.piles.values_mut() {
            let Some(pile) = pile_of(entity) else { continue };
            let wait_s = if pile.placement.dropper.is_some() { rules.cool_off_s } else { rules.claim_s };
            let reserved_until_ms =
                (pile.placement.reserved_until_ms + stall_ms).min(context.now_ms + seconds_to_ms(wait_s));
            *expires_ms =
                (pile.placement.expires_ms + stall_ms).min(context.now_ms + seconds_to_ms(rules.ground_s));
            if reserved_until_ms != pile.placement.reserved_until_ms
                || *expires_ms != pile.placement.expires_ms
            {
                let placement =
                    PilePlacement { reserved_until_ms, expires_ms: *expires_ms, ..pile.placement.clone() };
                let pile = Pile { stack: pile.stack.clone(), placement };
                entity.info = entity_info::pile(context.world, pile.into()).into();
            }
        }
    }
}

fn pile_of(entity: &Entity) -> Option<&Arc<Pile>> {
    if let Kind::Item(pile) = &entity.info.kind { Some(pile) } else { None }
}

/// The transaction that destroys a pile, if the pile is still there.
fn expiry(zone: ZoneId, id: EntityId, pile: &Pile, at_ms: u64) -> Transaction {
    let from = Holder::Pile(zone, id);
    let destroy = Move::new(pile.stack.item.clone(), pile.stack.count, from, Holder::Nowhere);
    Transaction {
        preconditions: vec![Precondition::PileExists(zone, id)],
        ..Transaction::new(TransactionKey::Expiry(id), "expire", at_ms, vec![destroy])
    }
}

/// The holder that puts a stack on the ground at `place`, with the claim or the cool-off of `access`.
pub fn new_pile(stack: StackId, place: Place, access: PilePlacement, context: &TickContext<'_>) -> Holder {
    let world = context.world;
    let position = place.position;
    let map = world.maps[place.space].id.clone();
    let expires_ms = context.now_ms + seconds_to_ms(world.item_rules.ground_s);
    Holder::NewPile {
        zone: world.zones.at(place),
        stack,
        placement: Box::new(PilePlacement { map, position, expires_ms, ..access }),
    }
}
