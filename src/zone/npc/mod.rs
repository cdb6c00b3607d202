//! NPCs: filling spawns, and giving each NPC its turn.

mod attacks;
mod behaviour;
mod chase;
mod damage;
mod dialogue;
mod patrol;
pub mod pet;
mod reward;
mod roaming;
mod roaming_lease;
mod script_effects;
mod summons;

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::behaviour::{Npc, State};
use self::roaming::RoamingNpcs;
use self::summons::Summons;
use super::TickContext;
use crate::content::{World, entity_info, seconds_to_ms};
use crate::model::{
    Entity, EntityId, EntityInfo, Envelope, KillResult, Kind, NpcHeartbeat, NpcTemplate, Place, Rect,
    ScriptState, Spawn, SpawnEntry, SpawnSlot, Timer, ToZone, Vitals,
};

const SCATTER_NODES: u32 = 1000;

/// Every NPC of a zone.
#[derive(Default, Serialize, Deserialize)]
pub struct Npcs {
    /// The NPCs of each spawn, by the spawn's id.
    all: BTreeMap<String, SpawnNpcs>,
    summons: Summons,
    pub roaming: RoamingNpcs,
}

#[derive(Serialize, Deserialize)]
struct SpawnNpcs {
    spawner: Spawner,
    npcs: Vec<Npc>,
}

/// What the NPCs of one spawn have in common.
#[derive(Clone, Serialize, Deserialize)]
struct Spawner {
    spawn: Spawn,
    template: NpcTemplate,
    info: Arc<EntityInfo>,
    /// The vitals of an unhurt NPC, which all such NPCs of the spawn share.
    vitals: Arc<Vitals>,
    /// No NPC goes farther from here than the leash.
    anchor: Place,
    has_ground: bool,
    seed: u64,
    /// When a summoned NPC leaves, or as soon afterwards as it is idle. Such an NPC has one life. `None` for other
    /// spawns.
    leaves_ms: Option<u64>,
    /// Whether this is the copy that an NPC on a route takes along.
    is_roaming: bool,
}

impl Npcs {
    /// Fills new and changed spawns and empties those that are gone. The others are not disturbed.
    pub fn reconcile(&mut self, spawn_entries: Vec<SpawnEntry>, world: &World, seed: u64) {
        let mut before: BTreeMap<_, _> =
            self.all.extract_if(.., |_, spawn_npcs| spawn_npcs.spawner.leaves_ms.is_none()).collect();
        for spawn_entry in spawn_entries {
            let id = spawn_entry.spawn.id.clone();
            let is_same = |spawn_npcs: &SpawnNpcs| {
                spawn_npcs.spawner.spawn == spawn_entry.spawn
                    && Some(&spawn_npcs.spawner.template) == world.npc_templates.get(&spawn_entry.spawn.npc)
                    && spawn_npcs.spawner.matches_world(world)
            };
            let kept = before.remove(&id).filter(is_same);
            if let Some(spawn_npcs) = kept.or_else(|| SpawnNpcs::new(spawn_entry, world, seed)) {
                self.all.insert(id, spawn_npcs);
            }
        }
    }

    /// Updates the NPCs after a reload: they drop their routes, and an NPC that is in a wall starts afresh at its
    /// spawn.
    pub fn apply_reload(&mut self, world: &World) {
        self.all.retain(|_, spawn_npcs| {
            spawn_npcs.spawner.leaves_ms.is_none() || spawn_npcs.spawner.matches_world(world)
        });
        for SpawnNpcs { spawner, npcs } in self.all.values_mut() {
            for npc in npcs {
                npc.apply_reload(spawner, world);
            }
        }
        for (npc, spawner) in self.roaming.npcs_mut() {
            npc.apply_reload(spawner, world);
        }
    }

    pub fn entities(&self, now_ms: u64) -> impl Iterator<Item = &Entity> {
        self.npcs().filter_map(move |npc| npc.shown(now_ms))
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.npcs().flat_map(Npc::timers)
    }

    /// Whether any NPC has something to finish before the zone sleeps.
    pub fn is_busy(&self) -> bool {
        self.npcs().any(Npc::is_busy) || self.summons.is_busy() || !self.roaming.is_empty()
    }

    /// Whether an NPC of one of the zone's spawns is on a route.
    pub fn has_npc_away(&self) -> bool {
        self.npcs().any(|npc| matches!(npc.state, State::Away(_)))
    }

    pub fn tick(&mut self, context: &mut TickContext<'_>) {
        self.summons.tick(&mut self.all, context);
        for SpawnNpcs { spawner, npcs } in self.all.values_mut() {
            for npc in npcs {
                if let Some(waypoints) = npc.tick(spawner, context) {
                    self.roaming.start_route(npc, spawner, waypoints, context.zone);
                }
            }
        }
        self.roaming.tick(context);
    }

    pub fn receive(
        &mut self,
        KillResult { spawn_slot, life, entity }: KillResult,
        world: &World,
        now_ms: u64,
    ) {
        if let Some((npc, spawner)) = self.in_slot(&spawn_slot) {
            npc.apply_kill_result(life, entity, spawner, world, now_ms);
        }
        for (npc, spawner) in
            self.roaming.npcs_mut().filter(|(npc, spawner)| spawner.slot(npc.index) == spawn_slot)
        {
            npc.apply_kill_result(life, entity, spawner, world, now_ms);
        }
    }

    /// Takes the heartbeat of an NPC on a route. Returns the recall to send, if its spawn no longer waits for it.
    pub fn receive_heartbeat(&mut self, heartbeat: NpcHeartbeat) -> Option<Envelope> {
        let NpcHeartbeat { entity, epoch, from, .. } = heartbeat;
        if let Some((npc, _)) = self.in_slot(&heartbeat.slot)
            && let State::Away(lease) = &mut npc.state
            && npc.entity.id == entity
            && lease.receive_heartbeat(&heartbeat)
        {
            return None;
        }
        Some(Envelope::Zone(from, ToZone::RecallNpc { entity, epoch }))
    }

    pub fn script_state(&self, id: EntityId) -> Option<&ScriptState> {
        self.npcs().find(|npc| npc.entity.id == id && npc.is_active()).map(|npc| &npc.combat.script_state)
    }

    fn in_slot(&mut self, slot: &SpawnSlot) -> Option<(&mut Npc, &Spawner)> {
        let SpawnNpcs { spawner, npcs } = self.all.get_mut(&slot.spawn)?;
        Some((npcs.get_mut(slot.index as usize)?, spawner))
    }

    pub fn receive_summoned(&mut self, at_ms: u64, spawn_entry: SpawnEntry, world: &World, seed: u64) {
        if let Some(spawn_npcs) = self.summons.receive(at_ms, spawn_entry, world, seed) {
            self.all.insert(spawn_npcs.spawner.spawn.id.clone(), spawn_npcs);
        }
    }

    fn npcs(&self) -> impl Iterator<Item = &Npc> {
        self.all.values().flat_map(|spawn_npcs| &spawn_npcs.npcs).chain(self.roaming.npcs())
    }
}

impl SpawnNpcs {
    /// Returns `None` if a reload has removed the spawn's template or map since the store sent the entry.
    fn new(
        SpawnEntry { spawn, instance, first_id, lives }: SpawnEntry,
        world: &World,
        seed: u64,
    ) -> Option<Self> {
        let template = world.npc_templates.get(&spawn.npc)?.clone();
        let (anchor, has_ground) = world.maps.spawn_place(&spawn)?;
        let info = entity_info::npc(world, &template);
        let spawner = Spawner {
            vitals: Vitals::unhurt(&info).into(),
            info: info.into(),
            spawn,
            template,
            anchor: anchor.in_instance(instance),
            has_ground,
            seed,
            leaves_ms: None,
            is_roaming: false,
        };
        let npc = |(index, life): (u32, _)| {
            Npc::new(index, life, EntityId(first_id.0 + index.cast_signed()), &spawner)
        };
        Some(Self { npcs: (0..).zip(lives).map(npc).collect(), spawner })
    }
}

impl Spawner {
    /// Whether the spawner's place and entity info would be the same if it were made in this world.
    fn matches_world(&self, world: &World) -> bool {
        world.maps.spawn_place(&self.spawn) == Some((self.anchor.in_instance(None), self.has_ground))
            && *self.info == entity_info::npc(world, &self.template)
    }

    fn new_entity(&self, id: EntityId, place: Place) -> Entity {
        Entity {
            vitals: self.vitals.clone(),
            ..Entity::new(id, self.info.clone(), place, self.spawn.heading)
        }
    }

    fn slot(&self, index: u32) -> SpawnSlot {
        SpawnSlot { instance: self.anchor.space.instance, spawn: self.spawn.id.clone(), index }
    }

    /// The random numbers of one life of one NPC. Each life has its own, so that its luck does not depend on who
    /// else is in the zone.
    fn rng(&self, index: u32, life: u64) -> Rng {
        let digest = Sha256::digest(format!("{}/{index}/{life}/{}", self.seed, self.spawn.id));
        Rng::with_seed(u64::from_le_bytes(std::array::from_fn(|at| digest[at])))
    }

    /// The respawn time of an NPC that dies now.
    fn next_life_ms(&self, context: &TickContext<'_>) -> u64 {
        context.now_ms + seconds_to_ms(context.world.combat.corpse_s) + seconds_to_ms(self.spawn.respawn_s)
    }

    /// A random point within the spread that can be walked to from the anchor, or else the anchor.
    fn pick_home(&self, rng: &mut Rng, context: &mut TickContext<'_>) -> Place {
        let spread_m =
            if self.has_ground { self.spawn.spread_m.min(context.world.settings.leash_m) } else { 0.0 };
        let spatial = context.spatial;
        let centre = self.anchor.position;
        let area = Rect::between(centre.xz(), centre.xz()).grown(spread_m);
        let is_reachable = |point: &Vec3| {
            point.xz().distance(centre.xz()) <= spread_m
                && context.search_budget.route(spatial, self.anchor, *point, SCATTER_NODES).0.is_ok()
        };
        let position = (0..8)
            .filter_map(|_| spatial.random_ground(self.anchor.space, area, rng))
            .find(is_reachable)
            .unwrap_or(centre);
        self.anchor.with_position(position)
    }

    fn talks(&self) -> bool {
        matches!(self.info.kind, Kind::Npc { talks: true, .. })
    }

    /// Whether the spawn's NPCs can chase an enemy.
    fn is_mobile(&self) -> bool {
        self.has_ground && self.template.archetype.run_speed_mps > 0.0
    }

    /// Whether `point` is at most `beyond_m` past the end of the leash.
    fn is_on_leash(&self, point: Vec3, beyond_m: f32, world: &World) -> bool {
        point.xz().distance(self.anchor.position.xz()) <= world.settings.leash_m + beyond_m
    }
}
