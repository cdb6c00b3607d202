//! The simulation of one zone: messages and the time go in, mail and a snapshot come out.

mod border;
mod combat;
mod commands;
mod fighting;
mod fitting;
mod items;
mod locating;
mod luggage;
mod movement;
mod npc;
mod pace;
mod resident;
mod saving;
mod scene;
mod script;
mod sight;
mod stalls;
mod walker;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tracing::debug;

use self::border::Border;
use self::items::{Ground, errands};
use self::npc::Herds;
use self::pace::Pace;
use self::resident::Resident;
use self::saving::Saving;
use self::scene::{Heard, Scene};
use self::script::Interpreter;
use self::sight::Sight;
use self::walker::Searches;
use crate::content::World;
use crate::model::{
    Bidding, EntityId, Mail, Published, Roster, Signals, Snapshot, Strike, ToHub, ToStore, ToZone, ZoneId,
};

/// How long events stay in snapshots.
const EVENT_LIFE_MS: u64 = 1000;
/// How long a request waits for its answer before it is made again, unless it has a shorter wait of its own.
const RETRY_MS: u64 = 1000;
/// A strike this old is dropped if its target is in no snapshot.
const LOST_TARGET_MS: u64 = 10_000;
/// After a stall, things move by at most this many ticks' worth at once.
const MAX_CATCH_UP_TICKS: u64 = 3;

pub struct Zone {
    id: ZoneId,
    name: String,
    world: Arc<World>,
    neighbours: Vec<ZoneId>,
    phase: Phase,
    pace: Pace,
    seed: u64,
    rng: Rng,
    residents: BTreeMap<EntityId, Resident>,
    herds: Herds,
    ground: Ground,
    /// Those that its entities have made, until they are receipted. They stay when their attacker leaves.
    strikes: Vec<Strike>,
    /// Those that its scripts have made, until they are heard.
    biddings: Vec<Bidding>,
    scripts: Interpreter,
    border: Border,
    saving: Saving,
    /// Empty while asleep.
    sight: Sight,
    outbox: Vec<Mail>,
}

/// A zone can claim nobody until the store has numbered its life.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Starting { made_ms: u64, asked_ms: u64 },
    Running { incarnation: u64, roster: u64 },
}

impl Zone {
    pub fn new(id: ZoneId, world: Arc<World>, seed: u64, now_ms: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            id,
            name: world.zone_name(id),
            neighbours: world.neighbours(id).collect(),
            phase: Phase::Starting { made_ms: now_ms, asked_ms: now_ms },
            pace: Pace::default(),
            residents: BTreeMap::new(),
            herds: Herds::default(),
            ground: Ground::default(),
            strikes: Vec::new(),
            biddings: Vec::new(),
            scripts: Interpreter::new(world.clone()),
            border: Border::default(),
            saving: Saving::new(&world.settings, now_ms, &mut rng),
            sight: Sight::default(),
            outbox: vec![Mail::Store(ToStore::StartZone { zone: id, made_ms: now_ms })],
            seed,
            rng,
            world,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Goes on in a new edition of its world. Its players are fitted to it on their next turns, and the store
    /// answers its next save with its spawns.
    pub fn adopt(&mut self, world: Arc<World>) {
        (self.name, self.neighbours) = (world.zone_name(self.id), world.neighbours(self.id).collect());
        self.herds.adopt(&world);
        self.saving.hasten();
        (self.scripts, self.world) = (Interpreter::new(world.clone()), world);
    }

    /// Whether `message` is a reason to create a zone that does not exist yet.
    pub fn is_started_by(message: &ToZone) -> bool {
        matches!(message, ToZone::Batch(_) | ToZone::Offer { .. } | ToZone::Locate(_))
    }

    pub fn handle(&mut self, message: ToZone, now_ms: u64) {
        match message {
            ToZone::Batch(batch) => {
                // Too late for its tick: the hub is waiting, so it gets what there is.
                if let Some(latest) = self.sight.latest(self.id).filter(|latest| latest.tick >= batch.tick) {
                    self.outbox.push(Mail::Hub(batch.hub, ToHub::Snapshot(latest.clone())));
                }
                self.pace.receive(batch, now_ms);
            }
            ToZone::Offer { player, from } => self.receive_offer(*player, from, now_ms),
            ToZone::Locate(question) => self.locate(question),
            ToZone::Ghosts(snapshot) if self.is_awake() => self.sight.receive(snapshot),
            ToZone::Ghosts(_) => {}
            ToZone::Roster(roster) => self.receive_roster(roster, now_ms),
            ToZone::Ownership(ownership) => self.settle(ownership, now_ms),
            ToZone::Saved => self.saving.confirm(),
            ToZone::Holdings(character, holdings) => {
                let mut held = self.residents.values_mut().filter(|resident| resident.is_held());
                if let Some(resident) = held.find(|resident| resident.player.character == character) {
                    self.outbox.extend(errands::receive(resident, holdings, &self.world, now_ms));
                }
            }
            ToZone::Ground(news) => {
                if !self.ground.receive(news, self.id, &self.world) {
                    self.saving.hasten();
                }
            }
            ToZone::Fate(fate) => self.herds.receive(fate, &self.world),
            ToZone::Summoned(at_ms, posting) => self.herds.admit(at_ms, *posting, &self.world, self.seed),
            // It is running already.
            ToZone::Parcel(_) => {}
        }
    }

    /// When [`Zone::tick`] should next be called; `None` while the zone sleeps.
    pub fn poll_due_ms(&self) -> Option<u64> {
        self.is_awake().then(|| self.pace.due_ms(&self.world.settings))
    }

    pub fn poll_mail(&mut self) -> impl Iterator<Item = Mail> {
        self.outbox.drain(..)
    }

    /// What it last published; `None` while it sleeps.
    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        self.sight.latest(self.id)
    }

    pub fn players(&self) -> usize {
        self.residents.len()
    }

    /// How many players it has taken over from other zones since this was last called.
    pub fn poll_handovers(&mut self) -> u64 {
        std::mem::take(&mut self.border.handovers)
    }

    /// `lap` is told the name of each phase as it ends, so that whoever has a clock can time them.
    pub fn tick(&mut self, now_ms: u64, lap: &mut dyn FnMut(&'static str)) {
        if self.sight.latest(self.id).is_none() {
            debug!(zone = self.name, "awake");
        }
        if let Some(stall) = self.pace.take_stall(now_ms) {
            self.discount_stall(stall);
        }
        let (tick, elapsed_ticks) = self.pace.advance(&self.world.settings, now_ms);
        self.sight.focus(self.world.settings.tick_ms, tick);
        let signals = self.simulate(tick, elapsed_ticks.min(MAX_CATCH_UP_TICKS), now_ms, lap);
        self.keep_asking_to_start(now_ms);
        self.tend_border(now_ms);
        lap("border");
        self.save(now_ms);
        lap("saving");
        self.publish(tick, signals, now_ms);
        lap("publishing");
    }

    fn is_awake(&self) -> bool {
        let has_work = || {
            self.border.is_busy()
                || !self.strikes.is_empty()
                || !self.biddings.is_empty()
                || self.herds.is_busy()
        };
        self.pace.is_watched() || !self.residents.is_empty() || has_work()
    }

    fn receive_roster(&mut self, roster: Roster, now_ms: u64) {
        match (self.phase, roster.incarnation) {
            (Phase::Starting { made_ms, .. }, Some((asker_ms, incarnation))) if asker_ms == made_ms => {
                self.phase = Phase::Running { incarnation, roster: roster.version };
                self.claim_arrivals(now_ms);
            }
            (Phase::Running { incarnation, roster: known }, None) if known < roster.version => {
                self.phase = Phase::Running { incarnation, roster: roster.version }
            }
            _ => return,
        }
        self.herds.reconcile(roster.postings, &self.world, self.seed);
    }

    fn keep_asking_to_start(&mut self, now_ms: u64) {
        if let Phase::Starting { made_ms, asked_ms } = &mut self.phase
            && now_ms >= *asked_ms + RETRY_MS
        {
            *asked_ms = now_ms;
            self.outbox.push(Mail::Store(ToStore::StartZone { zone: self.id, made_ms: *made_ms }));
        }
    }

    fn simulate(
        &mut self,
        tick: u64,
        elapsed_ticks: u64,
        now_ms: u64,
        lap: &mut dyn FnMut(&'static str),
    ) -> Signals {
        let settings = &self.world.settings;
        let mut scene = Scene {
            zone: self.id,
            world: &self.world,
            tick,
            now_ms,
            elapsed_s: settings.start_of(elapsed_ticks) as f32 / 1000.0,
            seconds: settings.start_of(tick - elapsed_ticks) / 1000..settings.start_of(tick) / 1000,
            is_store_down: self.saving.is_overdue(now_ms),
            sight: &self.sight,
            heard: Heard::new(&self.sight, now_ms),
            signals: Signals::default(),
            searches: Searches::default(),
            scripts: &self.scripts,
            rng: &mut self.rng,
            outbox: &mut self.outbox,
        };
        for (id, input) in self.pace.take_inputs() {
            if let Some(resident) = self.residents.get_mut(&id) {
                commands::receive(resident, input, &mut scene);
            }
        }
        lap("commands");
        self.residents.values_mut().for_each(|resident| resident.tick(&mut scene));
        lap("players");
        self.herds.tick(&mut scene);
        lap("npcs");
        self.ground.sweep(&mut scene);

        let receipts: BTreeSet<_> = self.sight.signals().flat_map(|signals| &signals.receipts).collect();
        let is_awaited = |strike: &Strike| {
            let may_be_near = self.sight.find(strike.target).is_some() || self.sight.is_incomplete();
            now_ms < if may_be_near { strike.expires_ms() } else { strike.at_ms + LOST_TARGET_MS }
        };
        self.strikes.retain(|strike| !receipts.contains(&strike.receipt()) && is_awaited(strike));
        self.strikes.append(&mut scene.signals.strikes);
        self.biddings.retain(|bidding| script::is_awaited(bidding, &self.sight, &self.world, now_ms));
        self.biddings.append(&mut scene.signals.biddings);
        Signals { strikes: self.strikes.clone(), biddings: self.biddings.clone(), ..scene.signals }
    }

    /// A zone that is about to sleep publishes an empty snapshot, so that nobody keeps its ghosts.
    fn publish(&mut self, tick: u64, signals: Signals, now_ms: u64) {
        let is_awake = self.is_awake();
        let players = self.residents.values().filter_map(|resident| resident.publish(self.id));
        let others = self.herds.entities(now_ms).chain(self.ground.entities(now_ms));
        let others = others.map(|entity| Published { entity: entity.clone(), private: None });
        let entities = if is_awake { players.chain(others).collect() } else { Vec::new() };
        let snapshot = Arc::new(Snapshot::new(self.id, tick, entities, self.border.markers(), signals));

        self.outbox.extend(self.pace.watchers().map(|hub| Mail::Hub(hub, ToHub::Snapshot(snapshot.clone()))));
        self.outbox
            .extend(self.neighbours.iter().map(|zone| Mail::Zone(*zone, ToZone::Ghosts(snapshot.clone()))));
        if is_awake {
            self.sight.receive(snapshot);
        } else {
            self.sight = Sight::default();
            self.scripts.sleep();
            debug!(zone = self.name, "asleep");
        }
    }
}
