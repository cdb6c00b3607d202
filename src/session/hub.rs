//! The link between one thread's sessions and the zones. Commands go out as one batch per zone, and the snapshots
//! that come back are merged into one table.
//!
//! A tick is [`Hub::begin_tick`], every session's `process_input` and `tick`, [`Hub::send_batches`], a wait for snapshots,
//! [`Hub::finish_tick`], and every session's `write_output`.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use super::chat_hook::ChatHook;
use super::publications::Publications;
use crate::content::{Settings, World};
use crate::model::{
    Batch, Broadcast, EntityId, Envelope, Hook, HubId, Input, LoginOutcome, OnlinePlayer, Place, Rate,
    RateLimiter, ReplicaOwner, STALL_MS, SessionId, Snapshot, ToDirectory, ToHub, ToSession, ToStore, ToZone,
    ZoneId,
};
use crate::protocol::native::NativeEncoder;
use crate::protocol::{ClientKind, Codec, FrameStamp, Protocol, Reply};
use crate::rules::LanguageIndex;
use crate::script::ScriptLogEntry;
use crate::view::{EncodingCache, EntityTable, Generation, Pacing, ViewDiff, Viewer, Viewpoint};

/// The most broadcasts in one tick. Later ones are dropped, so that a storm of chat cannot swamp a reader.
const MAX_BROADCASTS: usize = 256;

/// The hub stops waiting for a zone with more missed deadlines than this, because the zone would delay players who are far from
/// it.
const MAX_MISSED_DEADLINES: u32 = 3;
/// The cap on a zone's missed deadlines, so that the hub waits for the zone again at most this many ticks after it has
/// recovered.
const MISSED_DEADLINES_CAP: u32 = 30;

/// How long a late zone's last snapshot is used in place of a new one.
const MAX_SNAPSHOT_AGE_MS: u64 = 10_000;

/// A gap between ticks of this length means that the hub has been idle, if it had no players before.
const IDLE_GAP_MS: u64 = 1000;
/// How long logins wait for the replica in a hub that has woken. After that, the store is taken to be down.
const REPLICA_WAIT_MS: u64 = 2000;
/// How many clients begin to get the catalog and the terrain again in each tick after a reload. All at once would
/// overrun the tick.
const RESTREAMS_PER_TICK: u32 = 32;
/// The rate at which clients that have not logged in can cause warnings in the log.
const WARNING_RATE: Rate = Rate::new(20, 60);

/// The state that all the sessions of one thread share.
pub struct Hub {
    id: HubId,
    pub(super) world: Arc<World>,
    tick: u64,
    /// When this tick began.
    tick_began_ms: u64,
    /// How long the hub has been running, less its own stalls. Sessions measure their timeouts by it.
    pub(super) active_ms: u64,
    /// The length of the stall just before this tick, if there was one.
    pub(super) stall_ms: u64,
    /// Whether the server takes the tokens of a login service.
    pub(super) has_login_service: bool,
    /// What the sessions have asked for so far this tick.
    requests: TickRequests,
    /// The zones sent a batch this tick.
    watched_zones: BTreeMap<ZoneId, WatchedZone>,
    /// The time after which this tick's snapshots are late.
    snapshot_deadline_ms: u64,
    pub(super) table: EntityTable,
    pub(super) pacing: Option<Pacing>,
    /// This tick's encoded view changes, indexed by client kind.
    encoding_caches: [EncodingCache; ClientKind::ALL.len()],
    /// The same for the native clients of each language other than the default.
    translated_caches: BTreeMap<LanguageIndex, EncodingCache>,
    pub(super) chat_hook: ChatHook,
    pub(super) publications: Publications,
    pending_broadcasts: Vec<Broadcast>,
    /// This tick's broadcasts, each with its bytes by protocol.
    encoded_broadcasts: Vec<(Broadcast, [Vec<u8>; Protocol::ALL.len()])>,
    view_diff: ViewDiff,
    warning_limiter: RateLimiter,
    is_presence_requested: bool,
    /// Whether any session has had a player in this tick.
    has_players: bool,
    /// The value of `active_ms` when the hub last woke from being idle.
    woke_ms: u64,
    outbox: Vec<Envelope>,
}

/// What the hub knows about a zone whose snapshots it needs.
#[derive(Default)]
struct WatchedZone {
    latest_snapshot: Option<Arc<Snapshot>>,
    /// Rises with each batch that the zone does not answer in time, this tick's included, and falls with each timely
    /// answer.
    missed_deadlines: u32,
    /// How many of the hub's ticks have ended since the zone's last snapshot came.
    ticks_since_snapshot: u64,
}

impl WatchedZone {
    fn usable_snapshot(&self, world: &World) -> Option<&Snapshot> {
        self.latest_snapshot
            .as_deref()
            .filter(|_| world.settings.ticks_to_ms(self.ticks_since_snapshot) <= MAX_SNAPSHOT_AGE_MS)
    }

    fn is_late(&self, tick: u64) -> bool {
        self.latest_snapshot.as_ref().is_none_or(|latest_snapshot| latest_snapshot.tick < tick)
    }
}

#[derive(Default)]
struct TickRequests {
    /// The rectangles of zones that are in some player's view, each as two opposite corners.
    zone_rects: BTreeSet<[ZoneId; 2]>,
    inputs: BTreeMap<ZoneId, Vec<(EntityId, Input)>>,
    oldest_synced_generation: Option<Generation>,
    restream_count: u32,
    /// The players online, collected in the tick after a presence request.
    presence_report: Option<Vec<OnlinePlayer>>,
}

impl Hub {
    pub fn new(id: HubId, world: Arc<World>) -> Self {
        let pacing = pacing(&world.settings);
        Self {
            id,
            tick: 0,
            tick_began_ms: 0,
            active_ms: 0,
            stall_ms: 0,
            has_login_service: false,
            requests: TickRequests::default(),
            watched_zones: BTreeMap::new(),
            snapshot_deadline_ms: 0,
            table: EntityTable::new(pacing.is_some()),
            pacing,
            encoding_caches: ClientKind::ALL
                .map(|client_kind| EncodingCache::new(client_kind.encoder(&world))),
            world,
            translated_caches: BTreeMap::new(),
            chat_hook: ChatHook::default(),
            publications: Publications::default(),
            pending_broadcasts: Vec::new(),
            encoded_broadcasts: Vec::new(),
            view_diff: ViewDiff::default(),
            warning_limiter: RateLimiter::default(),
            is_presence_requested: false,
            has_players: false,
            woke_ms: 0,
            outbox: Vec::new(),
        }
    }

    pub fn set_login_service(&mut self, is_set_up: bool) {
        self.has_login_service = is_set_up;
    }

    pub fn id(&self) -> HubId {
        self.id
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Switches to a new content version of the world.
    pub fn apply_reload(&mut self, world: Arc<World>) {
        self.encoding_caches =
            ClientKind::ALL.map(|client_kind| EncodingCache::new(client_kind.encoder(&world)));
        self.translated_caches.clear();
        self.chat_hook.apply_reload();
        self.world = world;
    }

    /// When the next tick is due. After an overrun this is in the past: the next tick starts late, and only whole
    /// ticks are skipped.
    pub fn next_tick_ms(&self) -> u64 {
        self.world.settings.ticks_to_ms(self.tick + 1)
    }

    /// Begins a tick.
    pub fn begin_tick(&mut self, now_ms: u64) {
        let gap_ms = now_ms.saturating_sub(mem::replace(&mut self.tick_began_ms, now_ms));
        self.stall_ms = gap_ms.saturating_sub(STALL_MS);
        self.active_ms += gap_ms - self.stall_ms;
        self.tick = self.world.settings.tick_at(now_ms).max(self.tick + 1);
        self.requests = TickRequests {
            presence_report: mem::take(&mut self.is_presence_requested).then(Vec::new),
            ..TickRequests::default()
        };
        // A hub with no sessions does not tick, and what it was sent meanwhile is old.
        if gap_ms >= IDLE_GAP_MS && !self.has_players {
            self.publications.clear();
            self.chat_hook.replica.mark_stale();
            self.woke_ms = self.active_ms;
        }
        self.has_players = false;
        if self.uses_replica() {
            self.outbox.extend(self.chat_hook.replica.poll_request(ReplicaOwner::Hub(self.id), now_ms));
        }
    }

    /// Whether `on.chat` could peek at tables that are out of date, so that a login with a new name should wait.
    pub(super) fn awaits_replica(&self) -> bool {
        self.uses_replica()
            && !self.chat_hook.replica.is_current()
            && self.active_ms < self.woke_ms + REPLICA_WAIT_MS
    }

    fn uses_replica(&self) -> bool {
        self.world.shared_state.may_peek && self.world.scripts.has(Hook::Chat, "")
    }

    /// Sends the batches. Returns when to stop waiting for their snapshots.
    pub fn send_batches(&mut self, now_ms: u64) -> u64 {
        for [first, last] in mem::take(&mut self.requests.zone_rects) {
            for zone in self.world.zones.between(first, last) {
                self.requests.inputs.entry(zone).or_default();
            }
        }
        if let Some(players) = self.requests.presence_report.take() {
            self.outbox.push(Envelope::Directory(ToDirectory::PresenceReport(self.id, players)));
        }
        let mut previously_watched = mem::take(&mut self.watched_zones);
        for (zone, inputs) in mem::take(&mut self.requests.inputs) {
            let mut watched = previously_watched.remove(&zone).unwrap_or_default();
            watched.missed_deadlines = MISSED_DEADLINES_CAP.min(watched.missed_deadlines + 1);
            self.watched_zones.insert(zone, watched);
            self.outbox
                .push(Envelope::Zone(zone, ToZone::Batch(Batch { hub: self.id, tick: self.tick, inputs })));
        }
        self.snapshot_deadline_ms = now_ms + self.world.settings.snapshot_wait_ms();
        self.snapshot_deadline_ms
    }

    pub fn handle(&mut self, message: ToHub, now_ms: u64) {
        match message {
            ToHub::Snapshot(snapshot) => {
                let Some(watched) = self.watched_zones.get_mut(&snapshot.zone) else { return };
                if watched.is_late(self.tick)
                    && snapshot.tick >= self.tick
                    && now_ms <= self.snapshot_deadline_ms
                {
                    watched.missed_deadlines = watched.missed_deadlines.saturating_sub(2);
                }
                if watched.is_late(snapshot.tick) {
                    watched.latest_snapshot = Some(snapshot);
                    watched.ticks_since_snapshot = 0;
                }
            }
            ToHub::Broadcast(broadcast) if self.pending_broadcasts.len() < MAX_BROADCASTS => {
                self.pending_broadcasts.push(broadcast)
            }
            ToHub::Broadcast(_) => {}
            ToHub::Publication(publication) => self.publications.push(publication),
            ToHub::Replica(tables) => self.chat_hook.replica.apply(tables),
            ToHub::PresenceRequest => self.is_presence_requested = true,
        }
    }

    /// Handles a message that its session cannot take, as when the session has ended. A character granted to the
    /// session must not stay held.
    pub fn handle_undelivered(&mut self, session: SessionId, message: ToSession) {
        let grant = match message {
            ToSession::Login(_, LoginOutcome::Granted(grant)) | ToSession::Resumed(grant) => grant,
            ToSession::Login(_, LoginOutcome::TakenOver(grant, handoff)) => {
                let name = grant.character.name.clone();
                self.send(Envelope::Directory(ToDirectory::Offline { name, session: handoff.from }));
                grant
            }
            _ => return,
        };
        self.send(Envelope::Store(ToStore::Abandon { character: grant.character.id, session }));
    }

    /// Whether every snapshot that is worth waiting for has arrived.
    pub fn has_all_snapshots(&self) -> bool {
        !self
            .watched_zones
            .values()
            .any(|watched| watched.is_late(self.tick) && watched.missed_deadlines <= MAX_MISSED_DEADLINES)
    }

    /// The names of the zones whose snapshots have not come.
    pub fn late_zones(&self) -> Vec<String> {
        let late = self.watched_zones.iter().filter(|(_, watched)| watched.is_late(self.tick));
        late.map(|(zone, _)| self.world.zones.name(*zone)).collect()
    }

    /// When this tick was due.
    pub(super) fn tick_due_ms(&self) -> u64 {
        self.world.settings.ticks_to_ms(self.tick)
    }

    pub fn tick_ms(&self) -> u64 {
        self.world.settings.tick_ms.into()
    }

    /// Merges this tick's snapshots into the table, and encodes this tick's broadcasts.
    pub fn finish_tick(&mut self) {
        let world = &*self.world;
        let tick = self.tick;
        let is_late = |zone: ZoneId| {
            let last_snapshot =
                self.watched_zones.get(&zone).and_then(|watched| watched.usable_snapshot(world));
            last_snapshot.is_some_and(|snapshot| snapshot.tick < tick)
        };
        let is_near_late_zone =
            |place| world.zones.near_place(place, world.settings.handover_margin_m).any(is_late);
        let snapshots = self.watched_zones.values().filter_map(|watched| watched.usable_snapshot(world));
        self.table.merge(
            snapshots,
            is_near_late_zone,
            self.requests.oldest_synced_generation.unwrap_or(self.table.generation()),
        );
        for watched in self.watched_zones.values_mut() {
            watched.ticks_since_snapshot += 1;
        }

        let encode = |broadcast: Broadcast| {
            let bytes =
                Protocol::ALL.map(|protocol| protocol.encode(Reply::Message(&broadcast.message), world));
            (broadcast, bytes)
        };
        self.encoded_broadcasts = self.pending_broadcasts.drain(..).map(encode).collect();
        self.publications.advance();
    }

    /// Takes the prints and failures of `on.chat`. The server's log has had them too.
    pub fn poll_script_log(&mut self) -> impl Iterator<Item = ScriptLogEntry> {
        self.chat_hook.log.poll()
    }

    pub fn poll_outgoing(&mut self) -> impl Iterator<Item = Envelope> {
        self.outbox.drain(..)
    }

    /// Takes a permit to log a warning, so that unknown clients cannot fill the log.
    pub(super) fn may_warn(&mut self) -> bool {
        self.warning_limiter.take(WARNING_RATE, self.tick_due_ms())
    }

    /// Takes a permit to send one client a reloaded world's catalog and terrain.
    pub(super) fn take_restream_permit(&mut self) -> bool {
        self.requests.restream_count += 1;
        self.requests.restream_count <= RESTREAMS_PER_TICK
    }

    pub(super) fn send(&mut self, envelope: Envelope) {
        self.outbox.push(envelope);
    }

    /// The presence report so far, if one is being collected in this tick.
    pub(super) fn presence_report(&mut self) -> Option<&mut Vec<OnlinePlayer>> {
        self.requests.presence_report.as_mut()
    }

    /// Asks for the snapshots of every zone that may own something in view of `place`.
    pub(super) fn watch_zones_near(&mut self, place: Place) {
        self.has_players = true;
        self.requests
            .zone_rects
            .insert(self.world.zones.corner_zones(place, self.world.settings.zone_interest_radius_m()));
    }

    /// Keeps the slots that `viewer` may still know from being reused.
    pub(super) fn keep_slots_known_by(&mut self, viewer: &Viewer) {
        self.requests.oldest_synced_generation =
            self.requests.oldest_synced_generation.into_iter().chain(viewer.synced_generation()).min();
    }

    pub(super) fn queue_inputs(
        &mut self,
        zone: ZoneId,
        entity: EntityId,
        inputs: impl Iterator<Item = Input>,
    ) {
        self.requests.inputs.entry(zone).or_default().extend(inputs.map(|input| (entity, input)));
    }

    pub(super) fn write_view(
        &mut self,
        viewer: &mut Viewer,
        codec: &mut dyn Codec,
        viewpoint: Viewpoint<'_>,
        acknowledged_input: Option<u32>,
        out: &mut Vec<u8>,
    ) {
        let language = codec.language(&self.world);
        let cache = if language == LanguageIndex::default() {
            &mut self.encoding_caches[codec.client_kind() as usize]
        } else {
            let new_cache = || EncodingCache::new(Box::new(NativeEncoder::new(&self.world, language)));
            self.translated_caches.entry(language).or_insert_with(new_cache)
        };
        viewer.sync(&self.table, cache, viewpoint, &mut self.view_diff);
        codec.frame_view_changes(
            &self.view_diff.changes,
            FrameStamp { tick: self.tick, acknowledged_input },
            out,
        );
    }

    pub(super) fn write_broadcasts(
        &self,
        reader: SessionId,
        is_not_ignored: impl Fn(&Arc<str>) -> bool,
        protocol: Protocol,
        out: &mut Vec<u8>,
    ) {
        for (Broadcast { message, except }, bytes) in &self.encoded_broadcasts {
            if *except != Some(reader) && message.sender().is_none_or(&is_not_ignored) {
                out.extend_from_slice(&bytes[protocol as usize]);
            }
        }
    }
}

/// The pacing that the settings ask for. A reload changes no settings, so the result holds for a hub's life.
fn pacing(Settings { full_rate_m, view_bytes_per_s, tick_ms, .. }: &Settings) -> Option<Pacing> {
    (full_rate_m.is_some() || view_bytes_per_s.is_some()).then(|| Pacing {
        full_rate_m: full_rate_m.unwrap_or(f32::INFINITY),
        bytes_per_tick: view_bytes_per_s.map_or(usize::MAX, |bytes| (bytes / 10 * tick_ms / 100) as usize),
    })
}
