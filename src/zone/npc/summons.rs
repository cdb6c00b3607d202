//! The NPCs that scripts spawn. Each takes one of its zone's slots, and a slot is a spawn slot like any spawn's, so its
//! death pays once and the store keeps only a counter for it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Npcs, SpawnNpcs};
use crate::content::World;
use crate::model::{Envelope, RemoteEffectId, ScriptEffect, Spawn, SpawnEntry, ToStore};
use crate::zone::{RETRY_MS, TickContext, script};

/// One more is dropped.
const SLOTS: usize = 64;
/// The store does not answer for a template that it no longer has.
const TIMEOUT_MS: u64 = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Summons {
    /// By the id of the slot.
    asked: BTreeMap<String, Asked>,
    applied_effects: BTreeSet<RemoteEffectId>,
}

#[derive(Serialize, Deserialize)]
struct Asked {
    spawn: Spawn,
    at_ms: u64,
    resend_ms: u64,
    /// Counted in ticks that have run.
    waited_ms: u64,
    stay_ms: u64,
}

impl Summons {
    pub fn is_busy(&self) -> bool {
        !self.asked.is_empty()
    }
}

impl Npcs {
    pub(super) fn update_summons(&mut self, context: &mut TickContext<'_>) {
        let (Self { all, summons: Summons { asked, applied_effects } }, now_ms, world) =
            (self, context.now_ms, context.world);
        all.retain(|_, SpawnNpcs { spawner, npcs }| {
            spawner.leaves_ms.is_none_or(|leaves_ms| !npcs[0].may_leave(leaves_ms, now_ms))
        });
        for script_effect in script::receive_effects(None, applied_effects, context) {
            let ScriptEffect::Summon { npc, place, stay_ms } = script_effect else { continue };
            let mut slots =
                (0..SLOTS).map(|slot| format!("summons {slot} in {}", world.zone_name(context.zone)));
            if world.zone_at(place) == context.zone
                && let Some(id) = slots.find(|id| !all.contains_key(id) && !asked.contains_key(id))
            {
                let spawn = Spawn::new(&id, &npc, &world.map(place.map).id, place.position);
                asked.insert(id, Asked { spawn, at_ms: now_ms, resend_ms: 0, waited_ms: 0, stay_ms });
            }
        }
        asked.retain(|_, asked| {
            asked.waited_ms += context.elapsed_ms();
            asked.waited_ms <= TIMEOUT_MS
        });
        for Asked { spawn, at_ms, resend_ms, .. } in asked.values_mut().filter(|it| now_ms >= it.resend_ms) {
            *resend_ms = now_ms + RETRY_MS;
            context.outbox.push(Envelope::Store(ToStore::Summon {
                zone: context.zone,
                at_ms: *at_ms,
                spawn: spawn.clone(),
            }));
        }
    }

    pub fn admit(&mut self, at_ms: u64, mut spawn_entry: SpawnEntry, world: &World, seed: u64) {
        let (id, asked) = (spawn_entry.spawn.id.clone(), &mut self.summons.asked);
        let Some(stay_ms) = asked.get(&id).filter(|it| it.at_ms == at_ms).map(|it| it.stay_ms) else {
            return;
        };
        asked.remove(&id);
        spawn_entry.lives.iter_mut().for_each(|life| life.starts_ms = 0);
        if let Some(mut spawn_npcs) = SpawnNpcs::new(spawn_entry, world, seed) {
            spawn_npcs.spawner.leaves_ms = Some(at_ms + stay_ms);
            self.all.insert(id, spawn_npcs);
        }
    }
}
