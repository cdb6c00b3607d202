//! The NPCs that scripts spawn. Each takes one of its zone's slots. The store treats a slot like any other spawn
//! slot, so a death pays once and the store keeps only a counter for it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::SpawnNpcs;
use crate::content::World;
use crate::model::{Envelope, RemoteEffectId, RetryTimer, ScriptEffect, Spawn, SpawnEntry, ToStore};
use crate::zone::{TickContext, script};

/// The most summoned NPCs in a zone. A request for one more is dropped.
const SLOTS: usize = 64;
/// How long a request waits for the store.
const TIMEOUT_MS: u64 = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Summons {
    /// The requests that the store has yet to answer, by the id of the slot.
    requests: BTreeMap<String, SummonRequest>,
    applied_effects: BTreeSet<RemoteEffectId>,
}

#[derive(Serialize, Deserialize)]
struct SummonRequest {
    spawn: Spawn,
    at_ms: u64,
    retry: RetryTimer,
    /// How long the request has waited, counted in ticks that have run.
    waited_ms: u64,
    stay_ms: u64,
}

impl Summons {
    pub fn is_busy(&self) -> bool {
        !self.requests.is_empty()
    }

    /// Removes the summoned NPCs that are done, and asks the store for those that scripts have requested.
    pub(super) fn tick(&mut self, all: &mut BTreeMap<String, SpawnNpcs>, context: &mut TickContext<'_>) {
        let Self { requests, applied_effects } = self;
        let now_ms = context.now_ms;
        let world = context.world;
        all.retain(|_, SpawnNpcs { spawner, npcs }| {
            spawner.leaves_ms.is_none_or(|leaves_ms| !npcs[0].may_leave(leaves_ms, now_ms))
        });
        for script_effect in script::receive_effects(None, applied_effects, context) {
            let ScriptEffect::SpawnNpc { npc, place, stay_ms } = script_effect else { continue };
            let mut slots =
                (0..SLOTS).map(|slot| format!("summons {slot} in {}", world.zones.name(context.zone)));
            if world.zones.at(place) == context.zone
                && let Some(id) = slots.find(|id| !all.contains_key(id) && !requests.contains_key(id))
            {
                let spawn = Spawn::new(&id, &npc, &world.maps[place.space].id, place.position);
                requests.insert(
                    id,
                    SummonRequest { spawn, at_ms: now_ms, retry: RetryTimer::NORMAL, waited_ms: 0, stay_ms },
                );
            }
        }
        requests.retain(|_, request| {
            request.waited_ms += context.elapsed_ms();
            request.waited_ms <= TIMEOUT_MS
        });
        for SummonRequest { spawn, at_ms, retry, .. } in requests.values_mut() {
            if retry.poll(now_ms) {
                context.outbox.push(Envelope::Store(ToStore::Summon {
                    zone: context.zone,
                    at_ms: *at_ms,
                    spawn: spawn.clone(),
                }));
            }
        }
    }

    /// Creates the summoned NPC that the store has answered for, if the request is still open.
    pub(super) fn receive(
        &mut self,
        at_ms: u64,
        mut spawn_entry: SpawnEntry,
        world: &World,
        seed: u64,
    ) -> Option<SpawnNpcs> {
        let id = &spawn_entry.spawn.id;
        let stay_ms = self.requests.get(id).filter(|request| request.at_ms == at_ms)?.stay_ms;
        self.requests.remove(id);
        for life in &mut spawn_entry.lives {
            life.starts_ms = 0;
        }
        let mut spawn_npcs = SpawnNpcs::new(spawn_entry, world, seed)?;
        spawn_npcs.spawner.leaves_ms = Some(at_ms + stay_ms);
        Some(spawn_npcs)
    }
}
