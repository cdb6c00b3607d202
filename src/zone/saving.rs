//! The regular save. It also tells the store which versions the zone has, so that lost updates are sent again.

use std::cmp::Reverse;
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::stalls::Stall;
use super::{Phase, Zone};
use crate::content::{Settings, World};
use crate::model::{
    ActiveEffect, CombatState, Cooldowns, Envelope, Player, RetryTimer, SaveEntry, SavedCombatState,
    SavedState, ToStore, Values, ZoneVersions,
};

/// A save that has no answer after this long means that the store is down.
const OVERDUE_MS: u64 = 1000;

/// The schedule of a zone's regular saves.
#[derive(Serialize, Deserialize)]
pub struct Saving {
    due_ms: u64,
    /// When to check again whether a store that is down is back.
    retry: RetryTimer,
    /// When the oldest save still unconfirmed was sent.
    unconfirmed_ms: Option<u64>,
}

impl Saving {
    /// Schedules the first save at a random time, so that zones do not all save at once.
    pub fn new(settings: &Settings, now_ms: u64, rng: &mut Rng) -> Self {
        Self {
            due_ms: now_ms + rng.u64(..interval_ms(settings)),
            retry: RetryTimer::NORMAL,
            unconfirmed_ms: None,
        }
    }

    pub fn save_soon(&mut self) {
        self.due_ms = 0;
    }

    pub fn confirm(&mut self) {
        self.unconfirmed_ms = None;
    }

    pub fn exclude_stall(&mut self, stall: Stall) {
        if let Some(sent_ms) = &mut self.unconfirmed_ms {
            stall.exclude_from(sent_ms);
        }
    }

    /// Whether the store seems to be down.
    pub fn is_overdue(&self, now_ms: u64) -> bool {
        self.unconfirmed_ms.is_some_and(|sent_ms| now_ms >= sent_ms + OVERDUE_MS)
    }
}

impl Zone {
    pub(super) fn save(&mut self, now_ms: u64) {
        let is_overdue = self.saving.is_overdue(now_ms);
        let is_due = if is_overdue { self.saving.retry.poll(now_ms) } else { now_ms >= self.saving.due_ms };
        if !is_due {
            return;
        }
        // Saves must not pile up on a store that is down, so an empty save checks whether the store is back.
        self.saving.retry = RetryTimer::NORMAL.sent_at(now_ms);
        self.saving.due_ms = now_ms + if is_overdue { OVERDUE_MS } else { interval_ms(&self.world.settings) };
        self.saving.unconfirmed_ms.get_or_insert(now_ms);
        let held = self.players.values().filter(|zone_player| zone_player.is_held() && !is_overdue);
        let entries = held.map(|zone_player| saved(&zone_player.player, &self.world)).collect();
        let spawn_list =
            if let Phase::Running { spawn_list, .. } = self.phase { Some(spawn_list) } else { None };
        self.outbox.push(Envelope::Store(ToStore::Save {
            zone: self.id,
            entries,
            versions: ZoneVersions {
                ground: self.ground.version,
                objects: self.objects.version,
                instance: self.instance.version(),
                spawn_list,
            },
        }));
    }
}

/// A player's entry in a save or a claim.
pub fn saved(player: &Player, world: &World) -> SaveEntry {
    let state = &player.state;
    // If the pending transaction is committed but not yet finished here, the player still lacks what it paid for.
    let is_behind = state
        .pending_transaction
        .as_ref()
        .is_some_and(|pending| state.inventory.applied_keys.contains(pending.idempotency_key));
    SaveEntry {
        character: player.character,
        epoch: player.entity.epoch,
        saved_state: saved_state_of(player, world),
        party: player.entity.vitals.party,
        inventory_version: if is_behind { 0 } else { state.inventory.version },
    }
}

pub fn saved_state_of(player: &Player, world: &World) -> SavedState {
    let entity = &player.entity;
    let CombatState { effects, swing_ends_ms, cooldowns, combat_ends_ms, shots_fired, .. } =
        &player.state.combat;
    let is_short =
        |(name, amount): &(&String, &u32)| entity.info.derived_stats.resources.get(*name) > Some(amount);
    let resources = entity.vitals.resources.iter().filter(is_short);
    // This is the time of the player's last turn. Times that have passed are left out, so that a rested player's
    // save stays the same.
    let now_ms = player.movement.allowance_updated_ms;
    let running = |until_ms: u64| if until_ms > now_ms { until_ms } else { 0 };
    let cooldowns = saved_cooldowns(cooldowns, now_ms);
    let swing_ends_ms = if player.state.combat.is_casting() { 0 } else { running(*swing_ends_ms) };
    let combat_ends_ms = running(*combat_ends_ms);
    let is_waiting = !effects.is_empty() || !cooldowns.is_empty() || swing_ends_ms > 0 || combat_ends_ms > 0;
    let combat = SavedCombatState {
        resources: resources.map(|(name, amount)| (name.clone(), *amount)).collect(),
        effects: effects.iter().map(ActiveEffect::summary).collect(),
        cooldowns,
        swing_ends_ms,
        faction: entity
            .vitals
            .faction
            .clone()
            .filter(|_| entity.vitals.faction != entity.info.archetype.faction),
        pet: player.state.pet.clone(),
        combat_ends_ms,
        shots_fired: *shots_fired,
        saved_ms: if is_waiting { now_ms } else { 0 },
    };
    let place = player.ground_place();
    SavedState { combat, ..world.maps.saved_state(place, entity.motion.heading) }
}

/// The cooldowns that are running, as far as they fit in a character's record. Those with the most time left go first.
fn saved_cooldowns(cooldowns: &Cooldowns, now_ms: u64) -> Values<u64> {
    const MAX_BYTES: usize = 400;
    const ENTRY_BYTES: usize = 12;
    let mut running: Vec<_> = cooldowns.iter().filter(|(_, ready_ms)| *ready_ms > now_ms).collect();
    running.sort_by_key(|(_, ready_ms)| Reverse(*ready_ms));
    let mut bytes = 0;
    let fits = |(group, _): &(&Arc<str>, u64)| {
        bytes += ENTRY_BYTES + group.len();
        bytes <= MAX_BYTES
    };
    running.into_iter().take_while(fits).map(|(group, ready_ms)| (group.to_string(), ready_ms)).collect()
}

fn interval_ms(settings: &Settings) -> u64 {
    u64::from(settings.save_every_s) * 1000
}
