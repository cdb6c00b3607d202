//! The simulation of one zone: messages and the time go in, and messages and a snapshot come out.

mod combat;
mod commands;
mod context;
mod ghosts;
mod handover;
mod hook_resumption;
mod idle;
mod inspection;
mod instance;
mod items;
mod movement;
mod npc;
mod objects;
mod pathing;
mod player_combat;
mod player_lookup;
mod saving;
mod scheduler;
mod script;
mod spatial;
mod stalls;
mod stats;
mod stray_strikes;
mod travel;
mod zone_player;
mod zone_state;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tracing::debug;

use self::context::{IncomingBroadcasts, TickContext};
use self::ghosts::Ghosts;
use self::handover::Handovers;
use self::instance::InstanceState;
use self::items::Ground;
use self::npc::Npcs;
use self::objects::Objects;
use self::pathing::SearchBudget;
use self::saving::Saving;
use self::scheduler::TickScheduler;
use crate::script::ScriptLogEntry;

use self::script::ScriptRunner;
use self::spatial::SpatialQuery;
use self::zone_player::ZonePlayer;
pub use self::zone_state::ZoneState;
use crate::content::World;
use crate::model::{
    Cell, Entity, EntityId, Envelope, RemoteEffect, Replica, ReplicaOwner, RetryTimer, Snapshot,
    SnapshotEntity, SpawnList, Strike, ToHub, ToStore, ToZone, ZoneBroadcast, ZoneId,
};

/// How long events stay in snapshots.
const EVENT_LIFE_MS: u64 = 1000;
/// A strike this old is dropped if its target is in no snapshot.
const LOST_TARGET_MS: u64 = 10_000;
/// After a stall, things move by at most this many ticks' worth at once.
const MAX_CATCH_UP_TICKS: u64 = 3;

/// One square of a map, with the players, NPCs, objects and piles that it owns. It does no I/O and reads no clock.
pub struct Zone {
    id: ZoneId,
    name: String,
    world: Arc<World>,
    neighbours: Vec<ZoneId>,
    phase: Phase,
    instance: InstanceState,
    scheduler: TickScheduler,
    seed: u64,
    rng: Rng,
    /// Boxed, because a player is large and about half of a map's slots are empty.
    players: BTreeMap<EntityId, Box<ZonePlayer>>,
    npcs: Npcs,
    ground: Ground,
    objects: Objects,
    /// The strikes of the zone's entities that have no receipt yet. They stay when their attacker leaves.
    strikes: Vec<Strike>,
    /// The remote effects of the zone's scripts that may not have been applied yet.
    remote_effects: Vec<RemoteEffect>,
    scripts: ScriptRunner,
    replica: Replica,
    handovers: Handovers,
    saving: Saving,
    /// The latest snapshots of this zone and its neighbours; empty while the zone sleeps.
    ghosts: Ghosts,
    outbox: Vec<Envelope>,
}

/// Whether the store has given the zone its incarnation number. Until then the zone can claim no player.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Starting { created_ms: u64, retry: RetryTimer },
    Running { incarnation: u64, spawn_list: u64 },
}

impl Zone {
    pub fn new(id: ZoneId, world: Arc<World>, seed: u64, now_ms: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            id,
            name: world.zones.name(id),
            neighbours: world.zones.neighbours(id).collect(),
            phase: Phase::Starting { created_ms: now_ms, retry: RetryTimer::NORMAL.sent_at(now_ms) },
            instance: InstanceState::default(),
            scheduler: TickScheduler::default(),
            players: BTreeMap::new(),
            npcs: Npcs::default(),
            ground: Ground::default(),
            objects: Objects::default(),
            strikes: Vec::new(),
            remote_effects: Vec::new(),
            scripts: ScriptRunner::new(world.clone()),
            replica: Replica::default(),
            handovers: Handovers::default(),
            saving: Saving::new(&world.settings, now_ms, &mut rng),
            ghosts: Ghosts::default(),
            outbox: vec![Envelope::Store(ToStore::StartZone { zone: id, created_ms: now_ms })],
            seed,
            rng,
            world,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Switches to a new content version of the world. Players are updated on their next turns, and the store
    /// answers the next save with the new spawns.
    pub fn apply_reload(&mut self, world: Arc<World>) {
        self.name = world.zones.name(self.id);
        self.neighbours = world.zones.neighbours(self.id).collect();
        self.npcs.apply_reload(&world);
        self.objects.apply_reload(&world);
        self.saving.save_soon();
        self.scripts = ScriptRunner::new(world.clone());
        self.replica.mark_stale();
        for zone_player in self.players.values_mut() {
            self.outbox.extend(zone_player.hook_reads.clear());
        }
        self.world = world;
    }

    /// Whether `message` is a reason to create a zone that does not exist yet.
    pub fn is_started_by(message: &ToZone) -> bool {
        matches!(message, ToZone::Batch(_) | ToZone::Offer { .. } | ToZone::Locate(_) | ToZone::RoamingNpc(_))
    }

    pub fn handle(&mut self, message: ToZone, now_ms: u64) {
        match message {
            ToZone::Batch(batch) => {
                // The batch is too late for its tick. The hub is waiting, so it gets the latest snapshot.
                if let Some(latest) = self.ghosts.latest(self.id).filter(|latest| latest.tick >= batch.tick) {
                    self.outbox.push(Envelope::Hub(batch.hub, ToHub::Snapshot(latest.clone())));
                }
                self.scheduler.receive(batch, now_ms);
            }
            ToZone::Offer { player, from } => self.receive_offer(*player, from, now_ms),
            ToZone::Locate(query) => self.locate(query),
            ToZone::Ghosts(snapshot) if self.is_awake() => self.ghosts.receive(snapshot),
            ToZone::Ghosts(_) => {}
            ToZone::StrayStrike(strike) => self.receive_stray_strike(*strike),
            ToZone::SpawnList(spawn_list) => self.receive_spawn_list(spawn_list, now_ms),
            ToZone::Ownership(ownership) => self.receive_ownership(ownership, now_ms),
            ToZone::Saved => self.saving.confirm(),
            ToZone::Inventory(character, inventory) => self.receive_inventory(character, inventory, now_ms),
            ToZone::Read(entity, response) => self.receive_read(entity, response, now_ms),
            ToZone::Replica(tables) => self.replica.apply(tables),
            ToZone::Instance(instance) => self.receive_instance(instance),
            ToZone::Ground(_) | ToZone::Objects(_) | ToZone::RoamingNpc(_) | ToZone::Summoned(..)
                if self.instance.is_closed() => {}
            ToZone::Ground(update) => {
                if !self.ground.receive(update, self.id, &self.world) {
                    self.saving.save_soon();
                }
            }
            ToZone::Objects(update) => {
                if !self.objects.receive(update, &self.world, now_ms) {
                    self.saving.save_soon();
                }
            }
            ToZone::RoamingNpc(packed) => self.npcs.roaming.accept_handover(&packed, now_ms),
            ToZone::NpcHeartbeat(heartbeat) => self.outbox.extend(self.npcs.receive_heartbeat(heartbeat)),
            ToZone::RecallNpc { entity, epoch } => self.npcs.roaming.recall(entity, epoch),
            ToZone::KillResult(kill_result) => self.npcs.receive(kill_result, &self.world, now_ms),
            ToZone::Summoned(at_ms, spawn_entry) => {
                self.npcs.receive_summoned(at_ms, *spawn_entry, &self.world, self.seed)
            }
            // The zone is running already.
            ToZone::ZoneTransfer(_) => {}
        }
    }

    /// When [`Zone::tick`] should next be called; `None` while the zone sleeps.
    pub fn poll_due_ms(&self) -> Option<u64> {
        self.is_awake().then(|| self.scheduler.due_ms(&self.world.settings))
    }

    pub fn poll_outgoing(&mut self) -> impl Iterator<Item = Envelope> {
        self.outbox.drain(..)
    }

    /// The snapshot that the zone last published; `None` while the zone sleeps.
    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        self.ghosts.latest(self.id)
    }

    pub fn players(&self) -> usize {
        self.players.len()
    }

    /// How many players the zone has taken over from other zones since the last call.
    pub fn poll_handovers(&mut self) -> u64 {
        std::mem::take(&mut self.handovers.count)
    }

    /// What the zone's scripts have printed since the last call, and how they have failed.
    pub fn poll_script_log(&mut self) -> impl Iterator<Item = ScriptLogEntry> {
        self.scripts.poll_log()
    }

    /// Runs one tick. `end_phase` is called with the name of each phase as it ends, so that a caller with a clock can
    /// time the phases.
    pub fn tick(&mut self, now_ms: u64, end_phase: &mut dyn FnMut(&'static str)) {
        if self.ghosts.latest(self.id).is_none() {
            debug!(zone = self.name, "awake");
        }
        if let Some(stall) = self.scheduler.take_stall(now_ms) {
            self.exclude_stall(stall);
        }
        let (tick, elapsed_ticks) = self.scheduler.advance(&self.world.settings, now_ms);
        self.ghosts.prepare_tick(self.world.settings.tick_ms, tick, &self.neighbours);
        if !self.world.object_templates.is_empty() || !self.ghosts.obstacles().is_empty() {
            self.ghosts.gather_obstacles(self.neighbours.iter().copied().chain([self.id]), &self.world);
        }
        let broadcast = self.simulate(tick, elapsed_ticks.min(MAX_CATCH_UP_TICKS), now_ms, end_phase);
        self.resend_start(now_ms);
        if self.world.shared_state.may_peek {
            self.outbox.extend(self.replica.poll_request(ReplicaOwner::Zone(self.id), now_ms));
        }
        self.update_handovers(now_ms);
        self.forward_stray_strikes(now_ms);
        end_phase("border");
        self.save(now_ms);
        end_phase("saving");
        self.publish(tick, broadcast, now_ms);
        end_phase("publishing");
    }

    fn is_awake(&self) -> bool {
        self.scheduler.is_watched() || !self.players.is_empty() || self.has_work()
    }

    /// Whether something is under way that the zone finishes even if nobody watches.
    fn has_work(&self) -> bool {
        self.handovers.is_busy()
            || !self.strikes.is_empty()
            || !self.remote_effects.is_empty()
            || self.npcs.is_busy()
            || self.objects.is_busy()
    }

    fn receive_spawn_list(&mut self, spawn_list: SpawnList, now_ms: u64) {
        match (self.phase, spawn_list.incarnation) {
            (Phase::Starting { created_ms, .. }, Some((asker_ms, incarnation))) if asker_ms == created_ms => {
                self.phase = Phase::Running { incarnation, spawn_list: spawn_list.version };
                self.claim_arrivals(now_ms);
            }
            (Phase::Running { incarnation, spawn_list: known }, None) if known < spawn_list.version => {
                self.phase = Phase::Running { incarnation, spawn_list: spawn_list.version }
            }
            _ => return,
        }
        self.receive_instance(spawn_list.instance);
        if !self.instance.is_closed() {
            self.objects.reconcile(&spawn_list.spawn_entries, &self.world, now_ms);
            self.npcs.reconcile(spawn_list.spawn_entries, &self.world, self.seed);
        }
    }

    fn resend_start(&mut self, now_ms: u64) {
        if let Phase::Starting { created_ms, retry } = &mut self.phase
            && retry.poll(now_ms)
        {
            self.outbox.push(Envelope::Store(ToStore::StartZone { zone: self.id, created_ms: *created_ms }));
        }
    }

    /// Applies the commands and gives every entity its turn. Returns the signals to publish.
    fn simulate(
        &mut self,
        tick: u64,
        elapsed_ticks: u64,
        now_ms: u64,
        end_phase: &mut dyn FnMut(&'static str),
    ) -> ZoneBroadcast {
        let settings = &self.world.settings;
        let mut context = TickContext {
            zone: self.id,
            world: &self.world,
            spatial: SpatialQuery::new(&self.world).with_obstacles(self.id.space, self.ghosts.obstacles()),
            tick,
            now_ms,
            elapsed_s: settings.ticks_to_ms(elapsed_ticks) as f32 / 1000.0,
            seconds: settings.ticks_to_ms(tick - elapsed_ticks) / 1000..settings.ticks_to_ms(tick) / 1000,
            is_store_down: self.saving.is_overdue(now_ms),
            is_watched: self.scheduler.is_watched(),
            ghosts: &self.ghosts,
            incoming: IncomingBroadcasts::new(&self.ghosts, now_ms),
            broadcast: ZoneBroadcast::default(),
            search_budget: SearchBudget::default(),
            scripts: &self.scripts,
            replica: &self.replica,
            instance: &self.instance,
            is_between_ticks: false,
            rng: &mut self.rng,
            outbox: &mut self.outbox,
        };
        for (id, input) in self.scheduler.take_inputs() {
            if let Some(zone_player) = self.players.get_mut(&id) {
                commands::receive(zone_player, input, &mut context);
            }
        }
        end_phase("commands");
        for zone_player in self.players.values_mut() {
            zone_player.tick(&mut context);
        }
        end_phase("players");
        // In a zone that has just woken, the hooks of NPCs and objects must not peek at tables from before its sleep.
        let has_replica = self.replica.is_current() || !self.world.shared_state.may_peek;
        if has_replica && !self.instance.is_opening() {
            self.npcs.tick(&mut context);
            self.objects.tick(&mut context);
        }
        end_phase("npcs");
        self.ground.expire_piles(&mut context);

        let strike_acks: BTreeSet<_> =
            self.ghosts.broadcast().flat_map(|broadcast| &broadcast.strike_acks).collect();
        let is_awaited = |strike: &Strike| {
            let may_be_near = self.ghosts.may_be_near(strike.target);
            now_ms < if may_be_near { strike.expires_ms() } else { strike.at_ms + LOST_TARGET_MS }
        };
        self.strikes.retain(|strike| !strike_acks.contains(&strike.ack()) && is_awaited(strike));
        self.strikes.append(&mut context.broadcast.strikes);
        self.remote_effects
            .retain(|remote_effect| script::is_awaited(remote_effect, &self.ghosts, &self.world, now_ms));
        self.remote_effects.append(&mut context.broadcast.remote_effects);
        ZoneBroadcast {
            strikes: self.strikes.clone(),
            remote_effects: self.remote_effects.clone(),
            obstacles: self.objects.obstacles(now_ms),
            ..context.broadcast
        }
    }

    /// Copies the zone's entities, in the order of their cells. References are sorted first, because an entity is too
    /// large to be moved about by a sort.
    fn snapshot_entities(&self, now_ms: u64) -> Vec<SnapshotEntity> {
        let players = self.players.values().filter(|zone_player| zone_player.is_in_world());
        let pets = players.clone().filter_map(|zone_player| Some(&zone_player.player.pet.as_ref()?.entity));
        let players = players.map(|zone_player| (&zone_player.player.entity, Some(&**zone_player)));
        let others = self
            .npcs
            .entities(now_ms)
            .chain(self.ground.entities(now_ms))
            .chain(self.objects.entities(now_ms))
            .chain(pets);
        let mut order: Vec<_> = players.chain(others.map(|entity| (entity, None))).collect();
        order.sort_by_cached_key(|(entity, _)| Cell::of(entity.motion.place));
        let copy = |(entity, zone_player): (&Entity, Option<&ZonePlayer>)| SnapshotEntity {
            entity: entity.clone(),
            private: zone_player.map(|zone_player| zone_player.owner_only_state(self.id)),
        };
        order.into_iter().map(copy).collect()
    }

    /// Sends the tick's snapshot to the hubs and the neighbours. A zone that is about to sleep publishes an empty
    /// snapshot, so that nobody keeps its ghosts.
    fn publish(&mut self, tick: u64, broadcast: ZoneBroadcast, now_ms: u64) {
        let is_awake = self.is_awake();
        let entities = if is_awake { self.snapshot_entities(now_ms) } else { Vec::new() };
        let snapshot =
            Arc::new(Snapshot::new(self.id, tick, entities, self.handovers.handover_markers(), broadcast));

        for hub in self.scheduler.watchers() {
            self.outbox.push(Envelope::Hub(hub, ToHub::Snapshot(snapshot.clone())));
        }
        for zone in &self.neighbours {
            self.outbox.push(Envelope::Zone(*zone, ToZone::Ghosts(snapshot.clone())));
        }
        if is_awake {
            self.ghosts.receive(snapshot);
        } else {
            self.ghosts = Ghosts::default();
            self.replica.mark_stale();
            debug!(zone = self.name, "asleep");
        }
    }
}
