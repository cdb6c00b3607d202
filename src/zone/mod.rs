//! The simulation of one zone: messages and the time go in, mail and a snapshot come out.

mod border;
mod commands;
mod movement;
mod npc;
mod pace;
mod saving;
mod walker;

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use tracing::debug;

use self::border::{Border, Custody};
use self::npc::Herds;
use self::pace::Pace;
use self::saving::Saving;
use self::walker::Searches;
use crate::content::World;
use crate::model::{
    EntityId, Mail, Player, Private, Published, Roster, Snapshot, Standing, ToHub, ToStore, ToZone, ZoneId,
};

/// How long events stay in snapshots.
const EVENT_LIFE_MS: u64 = 1000;
/// How long any request waits for its answer before it is made again.
const RETRY_MS: u64 = 1000;
/// After a stall, things move by at most this many ticks' worth at once.
const MAX_CATCH_UP_TICKS: u64 = 3;

pub struct Zone {
    id: ZoneId,
    name: String,
    world: Arc<World>,
    neighbours: Vec<ZoneId>,
    life: Life,
    pace: Pace,
    rng: Rng,
    residents: BTreeMap<EntityId, Resident>,
    herds: Herds,
    border: Border,
    saving: Saving,
    /// The latest snapshot of this zone and of each neighbour. Empty while asleep.
    snapshots: BTreeMap<ZoneId, Arc<Snapshot>>,
    outbox: Vec<Mail>,
}

/// A zone can claim nobody until the store has numbered its life.
#[derive(Clone, Copy)]
enum Life {
    Starting { asked_ms: u64 },
    Running { incarnation: u64 },
}

struct Resident {
    player: Player,
    custody: Custody,
    /// What was last sent to the store.
    saved: Option<Standing>,
}

/// What the rules may use during one tick.
struct Scene<'a> {
    world: &'a World,
    /// The clock, not the tick's start: when the server is late, its players have had longer to run.
    now_ms: u64,
    /// The time since the tick before.
    elapsed_s: f32,
    snapshots: &'a BTreeMap<ZoneId, Arc<Snapshot>>,
    searches: Searches,
    rng: &'a mut Rng,
}

impl Zone {
    pub fn new(id: ZoneId, world: Arc<World>, seed: u64, now_ms: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            id,
            name: world.zone_name(id),
            neighbours: world.neighbours(id).collect(),
            life: Life::Starting { asked_ms: now_ms },
            pace: Pace::default(),
            residents: BTreeMap::new(),
            herds: Herds::default(),
            border: Border::default(),
            saving: Saving::new(&world.settings, now_ms, &mut rng),
            snapshots: BTreeMap::new(),
            outbox: vec![Mail::Store(ToStore::StartZone(id))],
            rng,
            world,
        }
    }

    /// Whether `message` is a reason to create a zone that does not exist yet.
    pub fn is_started_by(message: &ToZone) -> bool {
        matches!(message, ToZone::Batch(_) | ToZone::Offer { .. })
    }

    pub fn handle(&mut self, message: ToZone, now_ms: u64) {
        match message {
            ToZone::Batch(batch) => {
                // Too late for its tick: the hub is waiting, so it gets what there is.
                if let Some(latest) = self.snapshots.get(&self.id).filter(|latest| latest.tick >= batch.tick)
                {
                    self.outbox.push(Mail::Hub(batch.hub, ToHub::Snapshot(latest.clone())));
                }
                self.pace.receive(batch, now_ms);
            }
            ToZone::Offer { player, from } => self.receive_offer(*player, from, now_ms),
            ToZone::Ghosts(snapshot) => {
                let is_newer =
                    self.snapshots.get(&snapshot.zone).is_none_or(|held| held.tick < snapshot.tick);
                if is_newer && self.is_awake() {
                    self.snapshots.insert(snapshot.zone, snapshot);
                }
            }
            ToZone::Roster(roster) => self.receive_roster(roster, now_ms),
            ToZone::Ownership(ownership) => self.settle(ownership, now_ms),
            ToZone::Saved => self.saving.confirm(),
        }
    }

    /// When [`Zone::tick`] should next be called; `None` while the zone sleeps.
    pub fn poll_due_ms(&self) -> Option<u64> {
        self.is_awake().then(|| self.pace.due_ms(&self.world.settings))
    }

    pub fn poll_mail(&mut self) -> impl Iterator<Item = Mail> {
        self.outbox.drain(..)
    }

    pub fn tick(&mut self, now_ms: u64) {
        if !self.snapshots.contains_key(&self.id) {
            debug!(zone = self.name, "awake");
        }
        let (tick, elapsed_ticks) = self.pace.advance(&self.world.settings, now_ms);
        self.simulate(elapsed_ticks.min(MAX_CATCH_UP_TICKS), now_ms);
        self.keep_asking_to_start(now_ms);
        self.tend_border(now_ms);
        self.save(now_ms);
        self.publish(tick);
    }

    fn is_awake(&self) -> bool {
        self.pace.is_watched() || !self.residents.is_empty() || self.border.is_busy()
    }

    fn receive_roster(&mut self, roster: Roster, now_ms: u64) {
        match (self.life, roster.incarnation) {
            (Life::Starting { .. }, Some(incarnation)) => {
                self.life = Life::Running { incarnation };
                self.claim_arrivals(now_ms);
            }
            (Life::Running { .. }, None) => {}
            (Life::Starting { .. }, None) | (Life::Running { .. }, Some(_)) => return,
        }
        self.herds.reconcile(roster.postings, &self.world, &mut self.rng);
    }

    fn keep_asking_to_start(&mut self, now_ms: u64) {
        if let Life::Starting { asked_ms } = &mut self.life
            && now_ms >= *asked_ms + RETRY_MS
        {
            *asked_ms = now_ms;
            self.outbox.push(Mail::Store(ToStore::StartZone(self.id)));
        }
    }

    fn simulate(&mut self, elapsed_ticks: u64, now_ms: u64) {
        let settings = &self.world.settings;
        let mut scene = Scene {
            world: &self.world,
            now_ms,
            elapsed_s: settings.start_of(elapsed_ticks) as f32 / 1000.0,
            snapshots: &self.snapshots,
            searches: Searches::default(),
            rng: &mut self.rng,
        };
        for (id, input) in self.pace.take_inputs() {
            if let Some(resident) = self.residents.get_mut(&id) {
                commands::receive(resident, input, &mut scene);
            }
        }
        for Resident { player, custody, .. } in self.residents.values_mut() {
            player.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= scene.now_ms);
            if matches!(custody, Custody::Held { .. }) {
                movement::drive(player, &mut scene);
                commands::drop_lost_target(player, &scene);
            }
        }
        self.herds.patrol(&mut scene);
    }

    /// A zone that is about to sleep publishes an empty snapshot, so that nobody keeps its ghosts.
    fn publish(&mut self, tick: u64) {
        let is_awake = self.is_awake();
        let players = self.residents.values().filter_map(|Resident { player, custody, .. }| {
            let inbox = custody.inbox(self.id)?;
            let private =
                Private { applied: player.applied, notices: player.notices.clone(), owner: self.id, inbox };
            Some(Published { entity: player.entity.clone(), private: Some(private) })
        });
        let npcs = self.herds.entities().map(|entity| Published { entity: entity.clone(), private: None });
        let entities = if is_awake { players.chain(npcs).collect() } else { Vec::new() };
        let snapshot = Arc::new(Snapshot::new(self.id, tick, entities, self.border.markers()));

        self.outbox.extend(self.pace.watchers().map(|hub| Mail::Hub(hub, ToHub::Snapshot(snapshot.clone()))));
        self.outbox
            .extend(self.neighbours.iter().map(|zone| Mail::Zone(*zone, ToZone::Ghosts(snapshot.clone()))));
        if is_awake {
            let settings = &self.world.settings;
            self.snapshots.retain(|_, held| !held.has_expired(settings.tick_ms, tick));
            self.snapshots.insert(self.id, snapshot);
        } else {
            self.snapshots.clear();
            debug!(zone = self.name, "asleep");
        }
    }
}

/// What the store keeps of a player: its feet on the ground, whatever its client was doing.
fn standing_of(player: &Player, world: &World) -> Standing {
    let motion = &player.entity.motion;
    world.standing(motion.place.map, motion.place.position.with_y(player.body.ground_y), motion.heading)
}
