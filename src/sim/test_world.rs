//! The harness, which does the actors' work on one thread.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;

use super::MockClient;
use super::network::Network;
use super::nodes::Nodes;
use super::recorder::Recorder;
use crate::audit::AuditReader;
use crate::auth::{Argon2Hasher, Authenticator, JwtVerifier};
use crate::content::{Content, World};
use crate::jobs::JobRunner;
use crate::model::{
    AccountAdminCommand, AdminCommand, Call, CallError, CallId, CallResult, CloseReason, EntityId, Envelope,
    Epoch, HubId, Json, Name, NodeId, SessionId, Snapshot, SnapshotEntity, SpawnCatalog, ToHub, ToSession,
    ToStore, ToZone, ZoneId,
};
use crate::protocol::Protocol;
use crate::session::{Directory, Entropy, Hub, Session};
use crate::store::memory::MemoryBackend;
use crate::store::{
    AdminOutcome, InstanceLookup, KeyValueStore, Lookup, SharedLookup, Store, StoreError, StoredInstance,
};
use crate::zone::Zone;

pub(crate) const JWT_SECRET: &str = "a secret that the login service shares";
const HUBS: u16 = 2;
const DISPOSE_EVERY_MS: u64 = 3000;
/// The start time, chosen so that the tick number passes 2³² five seconds into every test.
pub(super) const START_MS: u64 = ((1 << 32) - 50) * 100;

/// Identifies one connection to a [`TestWorld`]. Index the world with it to get the [`MockClient`].
pub type ClientId = SessionId;

/// A whole server, with a disk in memory and a clock that only its caller moves.
///
/// A method that waits panics after two minutes of the world's time.
pub struct TestWorld {
    pub(crate) world: Arc<World>,
    pub(crate) now_ms: u64,
    /// The seed of every zone. All zones share it, so that random outcomes do not depend on the grid.
    seed: u64,
    pub(crate) rng: Rng,
    pub(crate) network: Network,
    pub(crate) disk: MemoryBackend,
    pub(super) store: KeyValueStore<MemoryBackend>,
    pub(super) spawn_catalog: SpawnCatalog,
    /// `None` for a single server.
    pub(super) nodes: Option<Nodes>,
    authenticator: Authenticator,
    /// The address that new connections come from.
    pub(crate) client_address: [u8; 4],
    /// The running zones. Removing a zone has the effect of a panic in it.
    pub(crate) zones: BTreeMap<ZoneId, Zone>,
    /// The zones that were disposable at the last check.
    disposable_zones: BTreeSet<ZoneId>,
    pub(super) hubs: BTreeMap<HubId, Hub>,
    pub(super) directory: Directory,
    pub(crate) jobs: JobRunner,
    pub(crate) sessions: BTreeMap<ClientId, Session>,
    mock_clients: BTreeMap<ClientId, MockClient>,
    /// Where each client's new character is put, in place of the world's start.
    start_positions: BTreeMap<ClientId, Vec3>,
    /// A zone panics in any tick in which something comes to face this way.
    pub(crate) crash_on_heading: Option<f32>,
    /// The zone that has shown each entity at each epoch. There is never a second.
    pub(crate) owners: BTreeMap<(EntityId, Epoch), ZoneId>,
    /// The zones that are too busy to take messages or tick, each with its waiting messages.
    stalled_zones: BTreeMap<ZoneId, Vec<ToZone>>,
    /// How many times the store has given a player back to a session that had lost it.
    pub(crate) rejoin_count: usize,
    pub(crate) recorder: Recorder,
    /// Set once a commit has failed. A real server then stops.
    pub(crate) store_has_failed: bool,
}

/// Something that falls due. Of those that are due together, messages go first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Deliver,
    TickZone(ZoneId),
    TickJobs,
}

impl TestWorld {
    /// Starts a server on an empty disk.
    pub fn new(content: Content) -> Self {
        Self::with_disk(content, MemoryBackend::default(), 0)
    }

    pub(crate) fn with_disk(
        Content { world, spawn_catalog, .. }: Content,
        disk: MemoryBackend,
        seed: u64,
    ) -> Self {
        Self::start(world.into(), spawn_catalog, disk, seed, START_MS)
    }

    pub(super) fn start(
        world: Arc<World>,
        spawn_catalog: SpawnCatalog,
        disk: MemoryBackend,
        seed: u64,
        now_ms: u64,
    ) -> Self {
        let mut store = KeyValueStore::new(disk.clone(), world.item_rules.ledger_lines).unwrap();
        let mut service = JwtVerifier::default();
        store.sync_world(spawn_catalog.clone(), world.clone()).unwrap();
        service.add_secret(JWT_SECRET).unwrap();
        Self {
            now_ms,
            seed,
            rng: Rng::with_seed(seed),
            network: Network::new(seed),
            authenticator: Authenticator::new(
                Lookup::new(disk.clone()),
                Argon2Hasher::with_minimum_cost(),
                service,
                &world.limits,
            ),
            client_address: [192, 0, 2, 1],
            disk,
            store,
            spawn_catalog,
            nodes: None,
            zones: BTreeMap::new(),
            disposable_zones: BTreeSet::new(),
            hubs: NodeId::ALONE.hubs(HUBS).map(|id| (id, Hub::new(id, world.clone()))).collect(),
            directory: Directory::new(
                NodeId::ALONE.hubs(HUBS).collect(),
                world.settings.login_notices,
                now_ms,
            ),
            jobs: JobRunner::new(world.clone(), seed),
            sessions: BTreeMap::new(),
            mock_clients: BTreeMap::new(),
            start_positions: BTreeMap::new(),
            crash_on_heading: None,
            owners: BTreeMap::new(),
            stalled_zones: BTreeMap::new(),
            rejoin_count: 0,
            recorder: Recorder::default(),
            store_has_failed: false,
            world,
        }
    }

    /// The server that would start on this server's disk if it were killed now.
    pub fn restarted(&self, Content { world, spawn_catalog, .. }: Content) -> Self {
        self.restarted_on(world.into(), spawn_catalog)
    }

    pub(super) fn restarted_with_same_content(&self) -> Self {
        self.restarted_on(self.world.clone(), self.spawn_catalog.clone())
    }

    fn restarted_on(&self, world: Arc<World>, spawn_catalog: SpawnCatalog) -> Self {
        let seed = self.seed.wrapping_add(self.now_ms);
        Self::start(world, spawn_catalog, self.disk.clone(), seed, self.now_ms + 1000)
    }

    /// Reloads the content, as an operator would.
    pub fn reload(&mut self, Content { mut world, spawn_catalog, .. }: Content) {
        world.content_version = self.world.content_version + 1;
        self.world = world.into();
        self.spawn_catalog = spawn_catalog;
        if self.store.sync_world(self.spawn_catalog.clone(), self.world.clone()).is_err() {
            self.fail_store();
        }
        self.jobs.apply_reload(self.world.clone(), self.now_ms);
        for hub in self.hubs.values_mut() {
            hub.apply_reload(self.world.clone());
        }
        for zone in self.zones.values_mut() {
            zone.apply_reload(self.world.clone());
        }
    }

    /// Opens a connection. A character that it creates stands at `[x, z]`.
    pub(crate) fn connect(&mut self, protocol: Protocol, [x, z]: [f32; 2]) -> ClientId {
        let client = self.open_connection(protocol);
        self.start_positions.insert(client, Vec3::new(x, 0.0, z));
        client
    }

    /// Opens a connection, on each hub in turn.
    pub(super) fn open_connection(&mut self, protocol: Protocol) -> ClientId {
        let serial = self.mock_clients.len() as u64;
        let client = SessionId { hub: *self.hubs.keys().cycle().nth(serial as usize).unwrap(), serial };
        let hub = &self.hubs[&client.hub];
        let address = self.client_address;
        let entropy = Entropy::new(std::array::from_fn(|_| self.rng.u8(..)));
        self.sessions.insert(client, Session::new(client, protocol, (address, 1).into(), entropy, hub));
        self.mock_clients.insert(client, MockClient::new(protocol));
        client
    }

    /// Runs an operator's command.
    pub(crate) fn admin_command(&mut self, admin_command: AdminCommand) -> AdminOutcome {
        let (outcome, envelopes) = self.store.admin_command(admin_command, "test", self.now_ms).unwrap();
        self.send(self.leader(), envelopes);
        outcome
    }

    pub(crate) fn account_admin_command(
        &mut self,
        name: &str,
        admin_command: AccountAdminCommand,
    ) -> AdminOutcome {
        let account = self.lookup().find_account(&Name::stored(name)).unwrap().unwrap();
        self.admin_command(AdminCommand::Account(account, admin_command))
    }

    /// Makes a call as `POST /api/calls/NAME` does, and waits for its result.
    pub(crate) fn call(&mut self, name: &str, idempotency_key: &str, value: Option<Json>) -> CallResult {
        let id = CallId { name: name.into(), idempotency_key: idempotency_key.into() };
        let task = self.jobs.begin_call(Call { id, value }, self.now_ms)?;
        let deadline_ms = self.now_ms + 10_000;
        while self.now_ms < deadline_ms {
            if let Some((_, result)) = self.jobs.poll_call_results().find(|(id, _)| *id == task) {
                return result;
            }
            self.tick();
        }
        Err(CallError::Unavailable)
    }

    pub(crate) fn shared_lookup(&self) -> SharedLookup {
        SharedLookup::new(self.disk.clone())
    }

    /// The open instances of the map with this id.
    pub(crate) fn instances(&self, map: &str) -> Vec<StoredInstance> {
        InstanceLookup::new(self.disk.clone()).page(None, usize::MAX, |it| it.map == map).unwrap()
    }

    /// Opens the disk for an audit.
    pub fn audit_reader(&self) -> AuditReader {
        AuditReader::from_source(self.disk.clone())
    }

    pub(crate) fn lookup(&self) -> Lookup {
        Lookup::new(self.disk.clone())
    }

    pub(crate) fn close(&mut self, client: ClientId, reason: CloseReason) {
        self.sessions.get_mut(&client).unwrap().close(reason, self.hubs.get_mut(&client.hub).unwrap());
    }

    /// Runs ticks until the condition holds.
    #[track_caller]
    pub fn until(&mut self, is_reached: impl Fn(&Self) -> bool) {
        let deadline_ms = self.now_ms + 120_000;
        while !is_reached(self) {
            assert!(self.now_ms < deadline_ms, "two minutes passed");
            self.tick();
        }
    }

    /// Runs this many ticks.
    pub fn ticks(&mut self, count: u32) {
        for _ in 0..count {
            self.tick();
        }
    }

    /// Lets time pass while nothing runs, as SIGSTOP does.
    pub fn pause(&mut self, length_ms: u64) {
        self.now_ms += length_ms;
        self.network.delay_all(length_ms);
    }

    /// Stops a zone until [`TestWorld::resume_stalled_zones`], as if one of its ticks took that long.
    pub(crate) fn stall_zone(&mut self, zone: ZoneId) {
        self.stalled_zones.entry(zone).or_default();
    }

    pub(crate) fn resume_stalled_zones(&mut self) {
        for (zone, messages) in std::mem::take(&mut self.stalled_zones) {
            for message in messages {
                self.network.redeliver(Envelope::Zone(zone, message));
            }
        }
    }

    /// Runs one tick of every hub, session and zone.
    pub fn tick(&mut self) {
        let start_ms = self.now_ms;
        let settings = &self.world.settings;
        let end_ms = start_ms + u64::from(settings.tick_ms);
        let is_time_to_ping = settings.tick_at(start_ms).is_multiple_of(100);
        let running: Vec<_> = self.hubs.keys().copied().filter(|hub| self.is_running(hub.node)).collect();
        for hub in &running {
            self.hubs.get_mut(hub).unwrap().begin_tick(start_ms);
        }
        for (client, session) in self.sessions.iter_mut().filter(|(client, _)| running.contains(&client.hub))
        {
            let mock_client = self.mock_clients.get_mut(client).unwrap();
            if is_time_to_ping && mock_client.sends_pings {
                mock_client.ping();
            }
            deliver_uplink(mock_client, session);
            session.process_input(self.hubs.get_mut(&client.hub).unwrap(), start_ms);
            session.tick(self.hubs.get_mut(&client.hub).unwrap(), start_ms);
        }
        let gathered_ms =
            running.iter().map(|hub| self.hubs.get_mut(hub).unwrap().send_batches(start_ms)).max().unwrap();
        self.run_until(gathered_ms);

        for hub in &running {
            self.hubs.get_mut(hub).unwrap().finish_tick();
        }
        for (client, session) in self.sessions.iter_mut().filter(|(client, _)| running.contains(&client.hub))
        {
            let mock_client = self.mock_clients.get_mut(client).unwrap();
            let mut presented = Vec::new();
            session.write_output(self.hubs.get_mut(&client.hub).unwrap(), gathered_ms, &mut presented);
            session.send(&presented, |bytes| mock_client.read(bytes));
        }
        self.sessions.retain(|_, session| !session.is_finished());
        self.drop_disposable_zones();
        self.run_until(end_ms);
    }

    /// Delivers messages and ticks zones, in the order in which they fall due before `end_ms`.
    pub(super) fn run_until(&mut self, end_ms: u64) {
        loop {
            let leader = self.leader();
            let from_hubs =
                self.hubs.iter_mut().map(|(id, hub)| (id.node, hub.poll_outgoing().collect::<Vec<_>>()));
            let from_jobs = (leader, self.jobs.poll_outgoing().collect());
            let from_zones = self
                .zones
                .iter_mut()
                .map(|(id, zone)| (node_of_zone(&self.nodes, *id), zone.poll_outgoing().collect()));
            for (from, envelopes) in from_hubs
                .chain(from_zones)
                .chain([from_jobs])
                .filter(|(_, envelopes)| !envelopes.is_empty())
                .collect::<Vec<_>>()
            {
                for envelope in envelopes.iter().filter(|envelope| !matches!(envelope, Envelope::Hub(..))) {
                    self.recorder.record_envelope(envelope);
                }
                self.send(from, envelopes);
            }
            let zones = self.zones.iter().filter(|(id, _)| self.is_running(node_of_zone(&self.nodes, **id)));
            let zones = zones.filter(|(id, _)| !self.stalled_zones.contains_key(id));
            let zones = zones.filter_map(|(id, zone)| Some((zone.poll_due_ms()?, Step::TickZone(*id))));
            let jobs = self
                .jobs
                .poll_due_ms()
                .filter(|_| self.is_running(leader))
                .map(|due_ms| (due_ms, Step::TickJobs));
            let next = zones
                .chain(jobs)
                .chain(self.network.next_due_ms().map(|due_ms| (due_ms, Step::Deliver)))
                .min();
            let Some((due_ms, step)) = next.filter(|(due_ms, _)| *due_ms < end_ms) else { break };
            self.now_ms = self.now_ms.max(due_ms);
            match step {
                Step::Deliver => self.deliver(),
                Step::TickZone(id) => self.tick_zone(id),
                Step::TickJobs => self.jobs.tick(self.now_ms),
            }
        }
        self.now_ms = end_ms;
    }

    fn deliver(&mut self) {
        let now_ms = self.now_ms;
        let envelope = self.network.pop_next();
        let here = self.nodes.as_ref().and_then(|nodes| nodes.cluster_map.destination(&envelope));
        match envelope {
            _ if here.is_some_and(|node| !self.is_running(node)) => {}
            Envelope::Zone(id, message) if let Some(held) = self.stalled_zones.get_mut(&id) => {
                held.push(message)
            }
            Envelope::Zone(id, message) => match here {
                Some(node) => self.route_to_zone_host(node, id, Some(message)),
                None => self.deliver_to_zone(id, message),
            },
            Envelope::Hub(id, message) => {
                if let ToHub::Snapshot(snapshot) = &message {
                    self.check_owners(snapshot);
                }
                self.hubs.get_mut(&id).unwrap().handle(message, now_ms);
            }
            Envelope::Session(client, message) => {
                match (self.sessions.get_mut(&client), self.hubs.get_mut(&client.hub).unwrap()) {
                    (Some(session), hub) => session.handle(message, hub, now_ms),
                    (None, hub) => hub.handle_undelivered(client, message),
                }
            }
            Envelope::Directory(message) => {
                let envelopes = self.directory.handle(message);
                self.send(self.leader(), envelopes);
            }
            Envelope::Authenticator(auth_request) => {
                let answer = self
                    .authenticator
                    .handle(*auth_request, now_ms)
                    .or_else(|| self.authenticator.process_next(now_ms).unwrap());
                self.network.send(answer, now_ms);
            }
            Envelope::Jobs(message) => self.jobs.handle(message, now_ms),
            Envelope::Store(_) if self.store_has_failed => {}
            Envelope::Store(mut request) => {
                if let ToStore::Login(login) = &mut request
                    && let Some(play) = &mut login.play
                    && let Some(position) = self.start_positions.get(&login.session)
                {
                    play.draft.saved_state.position = *position;
                }
                match self.store.execute(vec![request.clone()]) {
                    Ok(envelopes) => {
                        let is_rejoin = |envelope: &&Envelope| {
                            matches!(envelope, Envelope::Session(_, ToSession::Resumed(_)))
                        };
                        self.rejoin_count += envelopes.iter().filter(is_rejoin).count();
                        self.send(self.leader(), envelopes);
                    }
                    Err(StoreError::Io(..)) => self.fail_store(),
                    Err(error) => panic!("{error}"),
                }
                self.recorder.record_commit(request, &self.disk);
            }
        }
    }

    fn tick_zone(&mut self, id: ZoneId) {
        let zone = self.zones.get_mut(&id).unwrap();
        zone.tick(self.now_ms, &mut |_| {});
        let envelopes: Vec<_> = zone.poll_outgoing().collect();
        let is_fatal =
            |published: &SnapshotEntity| Some(published.entity.motion.heading) == self.crash_on_heading;
        let shows_fatal = |envelope: &Envelope| match envelope {
            Envelope::Hub(_, ToHub::Snapshot(snapshot)) => snapshot.entities().iter().any(is_fatal),
            _ => false,
        };
        if envelopes.iter().any(shows_fatal) {
            self.zones.remove(&id);
        } else {
            if let Some(snapshot) = zone.snapshot() {
                self.recorder.record_snapshot(snapshot);
            }
            for envelope in &envelopes {
                self.recorder.record_envelope(envelope);
            }
            self.send(node_of_zone(&self.nodes, id), envelopes);
        }
    }

    /// Drops the zones of instances that sleep, as their actors do.
    fn drop_disposable_zones(&mut self) {
        if self.now_ms / DISPOSE_EVERY_MS
            != (self.now_ms - u64::from(self.world.settings.tick_ms)) / DISPOSE_EVERY_MS
        {
            let disposable =
                self.zones.iter().filter(|(_, zone)| zone.is_disposable()).map(|(id, _)| *id).collect();
            let disposable_before = std::mem::replace(&mut self.disposable_zones, disposable);
            self.zones.retain(|id, _| !disposable_before.contains(id) || !self.disposable_zones.contains(id));
        }
    }

    /// Packs a zone and unpacks it, as a move to another thread does.
    pub(crate) fn move_zone_to_other_thread(&mut self, id: ZoneId) {
        if let Some(mut zone) = self.zones.remove(&id) {
            self.send(node_of_zone(&self.nodes, id), zone.poll_outgoing().collect());
            self.zones.insert(id, Zone::unpack(zone.pack(), id, self.world.clone()));
        }
    }

    pub(super) fn deliver_to_zone(&mut self, id: ZoneId, message: ToZone) {
        if Zone::is_started_by(&message) {
            self.zones.entry(id).or_insert_with(|| Zone::new(id, self.world.clone(), self.seed, self.now_ms));
        }
        if let Some(zone) = self.zones.get_mut(&id) {
            zone.handle(message, self.now_ms);
        }
    }

    fn fail_store(&mut self) {
        if self.nodes.is_some() { self.reopen_store() } else { self.store_has_failed = true }
    }

    fn leader(&self) -> NodeId {
        self.nodes.as_ref().map_or(NodeId::ALONE, |nodes| nodes.cluster_map.leader)
    }

    fn is_running(&self, node: NodeId) -> bool {
        self.nodes.as_ref().is_none_or(|nodes| nodes.is_running(node))
    }

    fn check_owners(&mut self, snapshot: &Snapshot) {
        for entity in snapshot.entities().iter().map(|published| &published.entity) {
            let owner = self.owners.entry((entity.id, entity.epoch)).or_insert(snapshot.zone);
            assert_eq!(*owner, snapshot.zone, "{} has two owners", entity.info.name);
        }
    }

    /// How many times a player has gone from one zone to another.
    pub(crate) fn handover_count(&self, client: ClientId) -> usize {
        let id = EntityId(self[client].id());
        let zones: Vec<_> =
            self.owners.range((id, Epoch(0))..=(id, Epoch(u64::MAX))).map(|(_, zone)| zone).collect();
        zones.windows(2).filter(|pair| pair[0] != pair[1]).count()
    }
}

fn node_of_zone(nodes: &Option<Nodes>, zone: ZoneId) -> NodeId {
    nodes
        .as_ref()
        .map_or(NodeId::ALONE, |nodes| nodes.cluster_map.node_of(zone).expect("every zone has a node"))
}

/// Gives a session this tick's share of the bytes that its client has sent.
fn deliver_uplink(mock_client: &mut MockClient, session: &mut Session) {
    if session.wants_input() {
        let length = mock_client.uplink.len().min(mock_client.upload_bytes_per_tick);
        session.receive(&mock_client.uplink.drain(..length).collect::<Vec<_>>());
        if mock_client.has_hung_up && mock_client.uplink.is_empty() {
            session.receive_end(CloseReason::Left);
        }
    }
}

impl Index<ClientId> for TestWorld {
    type Output = MockClient;

    fn index(&self, client: ClientId) -> &MockClient {
        &self.mock_clients[&client]
    }
}

impl IndexMut<ClientId> for TestWorld {
    fn index_mut(&mut self, client: ClientId) -> &mut MockClient {
        self.mock_clients.get_mut(&client).unwrap()
    }
}
