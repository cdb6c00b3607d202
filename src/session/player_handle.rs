//! A session's handle on its player, which stays in one place while the entity moves from zone to zone.
//!
//! The handle learns where the player is from the hub's entity table, like any observer. If the player drops out of
//! the table and its zone no longer has it, the handle takes the character back from the store and offers it to a zone.

use std::collections::VecDeque;
use std::iter;
use std::sync::Arc;

use fastrand::Rng;
use tracing::warn;

use super::Hub;
use super::pending_requests::{CommandKind, Responder};
use super::player_spawn::spawn_player;
use super::recovery::{Recovery, RecoveryRequest};
use crate::content::World;
use crate::model::{
    Action, AuthTicket, CharacterGrant, CharacterId, ClientCommand, Command, Entity, Envelope, Input, Motion,
    MovementState, Name, Notice, OwnerOnlyState, Ownership, PendingTakeover, Place, Player, PlayerLocation,
    PlayerQuery, PrivateState, RetryTimer, Seq, SequenceBuffer, ServerCommand, SessionHandoff, SessionId,
    Strike, ToStore, ToZone, ZoneId, clone_if_changed,
};
use crate::protocol::ClientKind;
use crate::view::{EntityTable, Slot};

/// The most queued commands that need the store. Each takes a tick, and the server's own commands wait behind them.
const MAX_STORE_COMMANDS: usize = 8;
/// After this many failed rejoins the queued commands are dropped, because one of them may be what crashes the zone.
const MAX_FAILED_REJOINS: u32 = 3;

pub struct PlayerHandle {
    pub name: Name,
    pub character: CharacterId,
    pub session: SessionId,
    client_kind: ClientKind,
    /// The player's entity as last seen, or as built from the store's grant.
    pub entity: Entity,
    pub state: Arc<PrivateState>,
    phase: Phase,
    connection: ConnectionState,
    /// The number of the last command known to be applied. `commands` holds those after it.
    acknowledged: Seq,
    commands: VecDeque<Command>,
    /// How many times in a row the player was taken back from a zone with none of its commands applied.
    failed_rejoins: u32,
    /// The zone that last showed the player. After a teleport that zone is far away, and shows the player until the
    /// next zone does.
    last_seen_zone: Option<ZoneId>,
    /// Where the player is about to appear. The hub watches that place too in the next tick.
    expected_place: Option<Place>,
    /// When a zone last showed the player; 0 if never.
    last_seen_ms: u64,
    /// The last notice passed on to the client.
    last_notice: Seq,
    /// Whether the zone has yet to be told of `last_notice`.
    needs_ack: bool,
}

#[derive(Clone, Copy)]
enum Phase {
    /// Logged in, and not yet offered to a zone.
    NotYetOffered,
    /// Being given back to the store without having been in a zone.
    Releasing { retry: RetryTimer },
    /// Offered to a zone, or shown by one.
    InWorld { input_zone: ZoneId, recovery: Recovery },
    /// Being handed to another session, so the player's state no longer changes.
    HandingOff { takeover: PendingTakeover, ticket: AuthTicket, input_zone: ZoneId, retry: RetryTimer },
}

#[derive(Clone, Copy, PartialEq)]
enum ConnectionState {
    Connected,
    /// The connection has dropped. The owner can come back until `until_ms`, by the hub's active time.
    AwaitingReconnect {
        until_ms: u64,
    },
    Leaving,
}

impl PlayerHandle {
    pub fn new(
        grant: CharacterGrant,
        session: SessionId,
        client_kind: ClientKind,
        mut rng: Rng,
        world: &World,
        now_ms: u64,
    ) -> Self {
        let (entity, state) = spawn_player(&grant, world, &mut rng, now_ms);
        Self {
            entity,
            state: state.into(),
            name: grant.character.name,
            character: grant.character.id,
            session,
            client_kind,
            phase: Phase::NotYetOffered,
            connection: ConnectionState::Connected,
            // If a handoff to this session was lost, the inventory lists command numbers that are already used.
            // Numbering goes on after them.
            acknowledged: grant.inventory.applied_keys.highest_command().unwrap_or_default(),
            commands: VecDeque::new(),
            failed_rejoins: 0,
            last_seen_zone: None,
            expected_place: None,
            last_seen_ms: 0,
            last_notice: Seq::default(),
            needs_ack: false,
        }
    }

    /// Continues from another session's handoff, with the commands that that session had in flight.
    pub fn take_over(&mut self, handoff: SessionHandoff, now_ms: u64) {
        let SessionHandoff {
            entity,
            state,
            input_zone,
            last_seen_ms,
            acknowledged,
            commands,
            last_notice,
            ..
        } = handoff;
        let muted_until_ms = self.state.player_script.muted_until_ms;
        self.last_seen_zone = Some(entity.owner);
        self.last_seen_ms = last_seen_ms;
        self.entity = entity;
        self.state = state;
        self.last_notice = last_notice;
        self.acknowledged = acknowledged;
        self.commands = commands.into();
        self.phase = Phase::InWorld {
            input_zone,
            recovery: Recovery::for_arriving_player(self.location_query(now_ms)),
        };
        self.queue_command(ServerCommand::AwaitReconnect(self.session));
        if self.state.player_script.muted_until_ms != muted_until_ms {
            self.queue_command(ServerCommand::Mute { until_ms: muted_until_ms });
        }
    }

    /// Hands the player to another session as it is, unless the player is not in the world yet or is leaving.
    pub fn hand_off(&mut self, takeover: PendingTakeover, ticket: AuthTicket, hub: &mut Hub, now_ms: u64) {
        if let Phase::InWorld { input_zone, .. } = self.phase
            && self.can_stay_in_world()
        {
            self.phase = Phase::HandingOff { takeover, ticket, input_zone, retry: RetryTimer::NORMAL };
            self.tick(hub, now_ms);
        }
    }

    /// Whether the session that the player was handed to now holds the character.
    pub fn is_handed_off(&self, now_held_by: Option<SessionId>) -> bool {
        matches!(self.phase, Phase::HandingOff { takeover, .. } if Some(takeover.session) == now_held_by)
    }

    /// Whether another command can be queued. If not, the session of a player that is in the world stops reading its
    /// socket.
    pub fn can_queue_command(&self) -> bool {
        self.commands.len() < Command::MAX_IN_FLIGHT
            && self.commands.iter().filter(|command| command.needs_store()).count() < MAX_STORE_COMMANDS
    }

    pub fn is_in_world(&self) -> bool {
        matches!(self.phase, Phase::InWorld { .. })
    }

    pub fn queue_command(&mut self, command: impl Into<Command>) {
        self.commands.push_back(command.into());
    }

    /// Queues a client's command, and says who will answer it.
    pub fn queue_request(&mut self, command: ClientCommand) -> Responder {
        let responder = Responder::Zone(self.next_command_seq(), CommandKind::of(&command));
        self.queue_command(command);
        responder
    }

    /// The number that the next queued command gets.
    pub fn next_command_seq(&self) -> Seq {
        Seq(self.acknowledged.0.wrapping_add(self.commands.len() as u32)).next()
    }

    pub fn enter_world(&mut self, hub: &mut Hub, now_ms: u64) {
        if matches!(self.phase, Phase::NotYetOffered) {
            self.offer_to_zone(hub, now_ms);
        }
    }

    /// Leaves the player standing in the world until `until_ms`, or logs it out if it is not there.
    pub fn await_reconnect(&mut self, until_ms: u64) {
        if self.can_stay_in_world() {
            self.connection = ConnectionState::AwaitingReconnect { until_ms };
            self.queue_command(ServerCommand::AwaitReconnect(self.session));
        } else {
            self.leave(ServerCommand::Leave);
        }
    }

    pub fn leave(&mut self, command: ServerCommand) {
        self.connection = ConnectionState::Leaving;
        match self.phase {
            Phase::NotYetOffered => self.phase = Phase::Releasing { retry: RetryTimer::NORMAL },
            Phase::InWorld { .. } if self.commands.back() != Some(&command.into()) => {
                if command == ServerCommand::LeaveAtOnce {
                    self.cancel_commands(Command::needs_store);
                }
                self.queue_command(command);
            }
            Phase::InWorld { .. } | Phase::Releasing { .. } | Phase::HandingOff { .. } => {}
        }
    }

    /// Handles a new grant of the character from the store, which means that no zone has the player any more.
    pub fn resume(
        &mut self,
        CharacterGrant { epoch, inventory, was_placed, .. }: CharacterGrant,
        hub: &mut Hub,
        now_ms: u64,
    ) {
        if epoch > self.entity.epoch {
            if self.last_seen_zone.is_some() {
                let player = &**self.name.text();
                warn!(player, connection = self.session.serial, "lost sight of the player; rejoining");
            }
            self.entity.epoch = epoch;
            Arc::make_mut(&mut self.state).inventory = inventory;
            self.failed_rejoins += u32::from(was_placed);
            if self.failed_rejoins >= MAX_FAILED_REJOINS {
                self.cancel_commands(|command| !is_safe_to_retry(command));
            } else if now_ms >= self.last_seen_ms + Strike::DEDUPLICATION_MS / 2 {
                // These attacks may have landed, and their targets will soon stop recognising a repeat.
                self.cancel_commands(|command| {
                    matches!(command, Command::Client(ClientCommand::UseAbility(_)))
                });
            }
            if self.is_in_world() {
                self.offer_to_zone(hub, now_ms);
            }
        }
    }

    pub fn expect_at(&mut self, place: Place) {
        self.expected_place = Some(place);
    }

    /// Takes a zone's answer to the query for where the player is.
    pub fn handle_located(&mut self, query: PlayerQuery, location: PlayerLocation, now_ms: u64) {
        if let Phase::InWorld { input_zone, recovery } = &mut self.phase
            && let Some(zone) = recovery.handle(query, location, now_ms)
        {
            *input_zone = zone;
        }
    }

    /// Whether the store says that the character is no longer this session's.
    pub fn has_lost_ownership(&self, Ownership { character, owner }: Ownership) -> bool {
        character == self.character && owner.epoch >= self.entity.epoch && owner.session != Some(self.session)
    }

    /// Sends every unacknowledged command each tick. That one rule covers handover, loss and restart.
    pub fn tick(&mut self, hub: &mut Hub, now_ms: u64) {
        let character = self.character;
        let session = self.session;
        let entity = self.entity.id;
        if matches!(self.connection, ConnectionState::AwaitingReconnect { until_ms } if hub.active_ms >= until_ms)
        {
            self.leave(ServerCommand::Leave);
        }
        match &mut self.phase {
            Phase::HandingOff { takeover, ticket, input_zone, retry } => {
                if !retry.poll(now_ms) {
                    return;
                }
                hub.send(Envelope::Store(ToStore::SessionHandoff(Box::new(SessionHandoff {
                    from: session,
                    takeover: *takeover,
                    ticket: *ticket,
                    character,
                    entity: self.entity.clone(),
                    state: self.state.clone(),
                    input_zone: *input_zone,
                    last_seen_ms: self.last_seen_ms,
                    acknowledged: self.acknowledged,
                    commands: self.commands.iter().cloned().collect(),
                    last_notice: self.last_notice,
                }))));
            }
            Phase::Releasing { retry } => {
                if retry.poll(now_ms) {
                    hub.send(Envelope::Store(ToStore::Abandon { character, session }));
                }
            }
            Phase::NotYetOffered => {}
            Phase::InWorld { input_zone, recovery } => {
                match recovery.poll(now_ms) {
                    Some(RecoveryRequest::AskZone(query)) => {
                        hub.send(Envelope::Zone(*input_zone, ToZone::Locate(query)))
                    }
                    Some(RecoveryRequest::AskStore) => {
                        hub.send(Envelope::Store(ToStore::Resume { character, session, entity }))
                    }
                    None => {}
                }
                let numbers = iter::successors(Some(self.acknowledged.next()), |seq| Some(seq.next()));
                let commands = numbers
                    .zip(&self.commands)
                    .take(count_after_jitter_buffer(&self.commands))
                    .map(|(seq, command)| Input::Command(seq, command.clone()));
                let ack = self.needs_ack.then_some(Input::NoticeAck(self.last_notice));
                hub.queue_inputs(*input_zone, entity, ack.into_iter().chain(commands));
                hub.watch_zones_near(self.entity.motion.place);
                if let Some(place) = self.expected_place.take() {
                    hub.watch_zones_near(place);
                }
                if let Some(zone) = self.last_seen_zone.filter(|zone| zone != input_zone) {
                    hub.queue_inputs(zone, entity, iter::empty());
                }
            }
        }
    }

    /// Looks for the player in the table. Returns its slot, its zone's state, and the notices not passed on before.
    pub fn sync_from_table<'t>(
        &mut self,
        table: &'t EntityTable,
        now_ms: u64,
    ) -> Option<(Slot, &'t OwnerOnlyState, Vec<Notice>)> {
        let Some((slot, entity, private)) = self.find_in_table(table) else {
            if let Phase::InWorld { input_zone, recovery: Recovery::NotNeeded } = self.phase {
                self.phase = Phase::InWorld {
                    input_zone,
                    recovery: Recovery::for_missing_player(self.location_query(now_ms)),
                };
            }
            return None;
        };
        self.entity.clone_from(entity);
        clone_if_changed(&mut self.state, &private.state);
        self.phase = Phase::InWorld { input_zone: private.input_zone, recovery: Recovery::NotNeeded };
        while private.applied.is_after(self.acknowledged) && !self.commands.is_empty() {
            self.commands.pop_front();
            self.acknowledged = self.acknowledged.next();
            self.failed_rejoins = 0;
        }
        self.last_seen_zone = Some(entity.owner);
        self.last_seen_ms = now_ms;
        if self.commands.is_empty() {
            self.failed_rejoins = 0;
        }
        let notices = private.notices.since(self.last_notice).cloned().collect();
        self.last_notice = private.notices.last();
        self.needs_ack = private.notices.iter().next().is_some();
        Some((slot, private, notices))
    }

    fn find_in_table<'t>(&self, table: &'t EntityTable) -> Option<(Slot, &'t Entity, &'t OwnerOnlyState)> {
        if !self.is_in_world() {
            return None;
        }
        let (slot, tracked) = table.find(self.entity.id)?;
        let private = tracked.private.as_ref()?;
        let is_from_older_epoch = tracked.entity.epoch < self.entity.epoch;
        // After a takeover, this hub's table can be older than the state that was handed off. It is then ignored.
        let is_behind = self.acknowledged.is_after(private.applied)
            || self.last_notice.is_after(private.notices.last())
            || self.state.inventory.version > private.state.inventory.version;
        if is_from_older_epoch || is_behind { None } else { Some((slot, &tracked.entity, private)) }
    }

    fn location_query(&self, now_ms: u64) -> PlayerQuery {
        PlayerQuery {
            session: self.session,
            character: self.character,
            entity: self.entity.id,
            epoch: self.entity.epoch,
            since_ms: now_ms,
        }
    }

    fn can_stay_in_world(&self) -> bool {
        self.last_seen_zone.is_some() && self.connection != ConnectionState::Leaving
    }

    /// Replaces the suspect commands with no-ops. They are not removed, because the store may already know the
    /// later commands by their numbers.
    fn cancel_commands(&mut self, is_suspect: impl Fn(&Command) -> bool) {
        for command in self.commands.iter_mut().filter(|command| is_suspect(command)) {
            *command = ServerCommand::Cancelled(command.action()).into();
        }
    }

    /// Offers the player to the zone at its position.
    fn offer_to_zone(&mut self, hub: &mut Hub, now_ms: u64) {
        let seen = self.entity.motion;
        let place = hub.world.nearest_valid_place(seen.place);
        self.entity.motion = Motion::still(place, seen.heading);
        // The player's moves were queued while it was in no zone, and now arrive together. Backdating its movement
        // allowance keeps the speed check from refusing them.
        let allowance_updated_ms = self.last_seen_ms.saturating_sub(MovementState::MAX_ALLOWANCE_MS);
        let player = Player {
            pet: None,
            character: self.character,
            session: self.session,
            entity: self.entity.clone(),
            movement: MovementState {
                ground_y: place.position.y,
                ignores_corrections: self.client_kind.ignores_corrections(),
                auto_respawns: !self.client_kind.can_ask_to_respawn(),
                allowance_updated_ms,
                ..MovementState::default()
            },
            state: self.state.clone(),
            applied: self.acknowledged,
            notices: SequenceBuffer::after(self.last_notice),
        };
        let input_zone = hub.world.zones.at(place);
        self.phase = Phase::InWorld {
            input_zone,
            recovery: Recovery::for_arriving_player(self.location_query(now_ms)),
        };
        hub.send(Envelope::Zone(input_zone, ToZone::Offer { player: Box::new(player), from: None }));
    }
}

/// How many of the queued commands go to the zone in this tick. When several movement inputs are queued, the last
/// waits for the next tick. That is a jitter buffer: it fills the gap that a late input would leave in the run that
/// others see.
fn count_after_jitter_buffer(commands: &VecDeque<Command>) -> usize {
    let is_input = |command: &Command| matches!(command, Command::Client(ClientCommand::MoveInput(_)));
    let first_input = commands.iter().position(is_input);
    let last_input = commands.iter().rposition(is_input);
    let held_back = last_input.filter(|_| last_input != first_input);
    held_back.unwrap_or(commands.len()).min(Command::MAX_IN_FLIGHT)
}

/// Whether a command is kept even when the queue is suspected of crashing a zone.
fn is_safe_to_retry(command: &Command) -> bool {
    matches!(command.action(), Action::Leave | Action::Party)
        || matches!(command, Command::Server(ServerCommand::Mute { .. }))
}
