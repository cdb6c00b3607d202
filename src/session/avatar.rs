//! A session's handle on its player, which stays in one place while the entity moves from zone to zone.
//!
//! The avatar learns where the player is from the hub's table, like any observer. If the player drops out of the
//! table and its zone no longer has it, the avatar takes the character back from the store and offers it to a zone again.

use std::collections::VecDeque;
use std::iter;
use std::sync::Arc;

use fastrand::Rng;
use tracing::warn;

use super::Hub;
use super::player_spawn::spawn_player;
use super::recovery::{Recovery, Step};
use crate::content::World;
use crate::model::{
    Action, Body, CharacterId, ClientCommand, Command, Entity, Envelope, Grant, Input, Log, Motion, Name,
    Notice, Ownership, Pass, PendingTakeover, Player, PlayerLocation, PlayerQuery, Private, PrivateState,
    RetryTimer, Seq, ServerCommand, SessionHandoff, SessionId, Strike, ToStore, ToZone, ZoneId, share,
};
use crate::protocol::ClientKind;
use crate::view::{Slot, Table};

/// The most slow commands that may be queued. Each takes a tick, and the server's own commands wait behind them.
const MAX_SLOW_COMMANDS: usize = 8;
/// After this many failed rejoins the queued commands are dropped, because one of them may be what crashes the zone.
const MAX_FAILED_REJOINS: u32 = 3;

pub struct Avatar {
    pub name: Name,
    pub character: CharacterId,
    pub session: SessionId,
    client_kind: ClientKind,
    /// The player's entity as last seen, or as built from the store's grant.
    pub entity: Entity,
    pub state: Arc<PrivateState>,
    phase: Phase,
    presence: Presence,
    /// The number of the last command known to be applied. `commands` holds those after it.
    acknowledged: Seq,
    commands: VecDeque<Command>,
    /// How many times in a row the player was taken back from a zone with none of its commands applied.
    failed_rejoins: u32,
    /// The zone that last showed the player. After a teleport that zone is far away, and shows the player until the
    /// next zone does.
    shown_by: Option<ZoneId>,
    /// When a zone last showed the player; 0 if never.
    shown_ms: u64,
    /// The last notice passed on to the client.
    heard: Seq,
    /// Whether the zone has yet to be told of `heard`.
    owes_ack: bool,
}

#[derive(Clone, Copy)]
enum Phase {
    /// Logged in, and not yet offered to a zone.
    Unplaced,
    /// Being given back to the store without having been in a zone.
    Abandoning { retry: RetryTimer },
    /// Offered to a zone, or shown by one.
    InWorld { inbox: ZoneId, recovery: Recovery },
    /// Being handed to another session, so the player's state no longer changes.
    HandingOff { takeover: PendingTakeover, pass: Pass, inbox: ZoneId, retry: RetryTimer },
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Playing,
    /// The connection has dropped. The owner can come back until `until_ms`, by the hub's active time.
    Waiting {
        until_ms: u64,
    },
    Leaving,
}

impl Avatar {
    pub fn new(
        grant: Grant,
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
            phase: Phase::Unplaced,
            presence: Presence::Playing,
            // There are idempotency keys only if a handoff was lost on its way here. Their numbers must not come again.
            acknowledged: grant.inventory.applied_keys.highest_command().unwrap_or_default(),
            commands: VecDeque::new(),
            failed_rejoins: 0,
            shown_by: None,
            shown_ms: 0,
            heard: Seq::default(),
            owes_ack: false,
        }
    }

    /// Continues from another session's handoff, with the commands that that session had in flight.
    pub fn take_over(&mut self, handoff: SessionHandoff, now_ms: u64) {
        let SessionHandoff { entity, state, inbox, shown_ms, acknowledged, commands, heard, .. } = handoff;
        let muted_until_ms = self.state.player_script.muted_until_ms;
        self.shown_by = Some(entity.owner);
        self.shown_ms = shown_ms;
        self.entity = entity;
        self.state = state;
        self.heard = heard;
        self.acknowledged = acknowledged;
        self.commands = commands.into();
        self.phase = Phase::InWorld { inbox, recovery: Recovery::expected(self.query(now_ms)) };
        self.command(ServerCommand::AwaitReconnect(self.session));
        if self.state.player_script.muted_until_ms != muted_until_ms {
            self.command(ServerCommand::Mute { until_ms: muted_until_ms });
        }
    }

    /// Hands the player to another session as it is, unless the player is not in the world yet or is leaving.
    pub fn hand_off(&mut self, takeover: PendingTakeover, pass: Pass, hub: &mut Hub, now_ms: u64) {
        if let Phase::InWorld { inbox, .. } = self.phase
            && self.is_staying()
        {
            self.phase = Phase::HandingOff { takeover, pass, inbox, retry: RetryTimer::NORMAL };
            self.tick(hub, now_ms);
        }
    }

    /// Whether the session that the player was handed to now holds the character.
    pub fn is_handed_off(&self, now_held_by: Option<SessionId>) -> bool {
        matches!(self.phase, Phase::HandingOff { takeover, .. } if Some(takeover.session) == now_held_by)
    }

    /// Whether another command can be queued. If not, the session of a player that is in the world stops reading its
    /// socket.
    pub fn has_room(&self) -> bool {
        self.commands.len() < Command::MAX_IN_FLIGHT
            && self.commands.iter().filter(|command| command.needs_store()).count() < MAX_SLOW_COMMANDS
    }

    pub fn is_in_world(&self) -> bool {
        matches!(self.phase, Phase::InWorld { .. })
    }

    pub fn command(&mut self, command: impl Into<Command>) {
        self.commands.push_back(command.into());
    }

    pub fn enter(&mut self, hub: &mut Hub, now_ms: u64) {
        if matches!(self.phase, Phase::Unplaced) {
            self.offer(hub, now_ms);
        }
    }

    /// Leaves the player standing in the world until `until_ms`, or logs it out if it is not there.
    pub fn wait(&mut self, until_ms: u64) {
        if self.is_staying() {
            self.presence = Presence::Waiting { until_ms };
            self.command(ServerCommand::AwaitReconnect(self.session));
        } else {
            self.leave(ServerCommand::Leave);
        }
    }

    pub fn leave(&mut self, command: ServerCommand) {
        self.presence = Presence::Leaving;
        match self.phase {
            Phase::Unplaced => self.phase = Phase::Abandoning { retry: RetryTimer::NORMAL },
            Phase::InWorld { .. } if self.commands.back() != Some(&command.into()) => {
                if command == ServerCommand::LeaveAtOnce {
                    self.cancel_commands(Command::needs_store);
                }
                self.command(command);
            }
            Phase::InWorld { .. } | Phase::Abandoning { .. } | Phase::HandingOff { .. } => {}
        }
    }

    /// Handles a new grant of the character from the store, which means that no zone has the player any more.
    pub fn resume(&mut self, Grant { epoch, inventory, was_placed, .. }: Grant, hub: &mut Hub, now_ms: u64) {
        if epoch > self.entity.epoch {
            if self.shown_by.is_some() {
                let player = &**self.name.text();
                warn!(player, connection = self.session.serial, "lost sight of the player; rejoining");
            }
            self.entity.epoch = epoch;
            Arc::make_mut(&mut self.state).inventory = inventory;
            self.failed_rejoins += u32::from(was_placed);
            if self.failed_rejoins >= MAX_FAILED_REJOINS {
                self.cancel_commands(|command| {
                    !matches!(command.action(), Action::Leave | Action::Party)
                        && !matches!(command, Command::Server(ServerCommand::Mute { .. }))
                });
            } else if now_ms >= self.shown_ms + Strike::LIFE_MS / 2 {
                // These attacks may have landed, and their targets will soon stop recognising a repeat.
                self.cancel_commands(|command| matches!(command, Command::Client(ClientCommand::Act(_))));
            }
            if self.is_in_world() {
                self.offer(hub, now_ms);
            }
        }
    }

    /// Takes a zone's answer to the query for where the player is.
    pub fn handle_located(&mut self, query: PlayerQuery, location: PlayerLocation) {
        if let Phase::InWorld { inbox, recovery } = &mut self.phase
            && let Some(zone) = recovery.handle(query, location)
        {
            *inbox = zone;
        }
    }

    /// Whether the store says that the character is no longer this session's.
    pub fn is_ended_by(&self, Ownership { character, owner }: Ownership) -> bool {
        character == self.character && owner.epoch >= self.entity.epoch && owner.session != Some(self.session)
    }

    /// Sends every unacknowledged command each tick. That one rule covers handover, loss and restart.
    pub fn tick(&mut self, hub: &mut Hub, now_ms: u64) {
        let character = self.character;
        let session = self.session;
        let entity = self.entity.id;
        if matches!(self.presence, Presence::Waiting { until_ms } if hub.active_ms >= until_ms) {
            self.leave(ServerCommand::Leave);
        }
        match &mut self.phase {
            Phase::HandingOff { takeover, pass, inbox, retry } => {
                if !retry.poll(now_ms) {
                    return;
                }
                hub.send(Envelope::Store(ToStore::HandOff(Box::new(SessionHandoff {
                    from: session,
                    takeover: *takeover,
                    pass: *pass,
                    character,
                    entity: self.entity.clone(),
                    state: self.state.clone(),
                    inbox: *inbox,
                    shown_ms: self.shown_ms,
                    acknowledged: self.acknowledged,
                    commands: self.commands.iter().cloned().collect(),
                    heard: self.heard,
                }))));
            }
            Phase::Abandoning { retry } => {
                if retry.poll(now_ms) {
                    hub.send(Envelope::Store(ToStore::Abandon { character, session }));
                }
            }
            Phase::Unplaced => {}
            Phase::InWorld { inbox, recovery } => {
                match recovery.poll(now_ms) {
                    Some(Step::AskZone(query)) => hub.send(Envelope::Zone(*inbox, ToZone::Locate(query))),
                    Some(Step::AskStore) => {
                        hub.send(Envelope::Store(ToStore::Resume { character, session, entity }))
                    }
                    None => {}
                }
                let numbers = iter::successors(Some(self.acknowledged.next()), |seq| Some(seq.next()));
                let commands = numbers
                    .zip(&self.commands)
                    .take(Command::MAX_IN_FLIGHT)
                    .map(|(seq, command)| Input::Command(seq, command.clone()));
                hub.forward(
                    *inbox,
                    entity,
                    self.owes_ack.then_some(Input::Heard(self.heard)).into_iter().chain(commands),
                );
                hub.watch(self.entity.motion.place);
                if let Some(zone) = self.shown_by.filter(|zone| zone != inbox) {
                    hub.forward(zone, entity, iter::empty());
                }
            }
        }
    }

    /// Looks for the player in the table. Returns its slot, and the notices not passed on before.
    pub fn observe(&mut self, table: &Table, now_ms: u64) -> Option<(Slot, Vec<Notice>)> {
        let Some((slot, entity, private)) = self.find_in(table) else {
            if let Phase::InWorld { inbox, recovery: Recovery::NotNeeded } = self.phase {
                self.phase = Phase::InWorld { inbox, recovery: Recovery::missing(self.query(now_ms)) };
            }
            return None;
        };
        self.entity.clone_from(entity);
        share(&mut self.state, &private.state);
        self.phase = Phase::InWorld { inbox: private.inbox, recovery: Recovery::NotNeeded };
        while private.applied.is_after(self.acknowledged) && self.commands.pop_front().is_some() {
            self.acknowledged = self.acknowledged.next();
            self.failed_rejoins = 0;
        }
        self.shown_by = Some(entity.owner);
        self.shown_ms = now_ms;
        if self.commands.is_empty() {
            self.failed_rejoins = 0;
        }
        let notices = private.notices.since(self.heard).cloned().collect();
        self.heard = private.notices.last();
        self.owes_ack = private.notices.iter().next().is_some();
        Some((slot, notices))
    }

    fn find_in<'t>(&self, table: &'t Table) -> Option<(Slot, &'t Entity, &'t Private)> {
        let (slot, tracked) = table.find(self.entity.id).filter(|_| self.is_in_world())?;
        let private = tracked.private.as_ref().filter(|_| tracked.entity.epoch >= self.entity.epoch)?;
        // A new session's hub can be behind the hub of the session that it took over from.
        (!self.acknowledged.is_after(private.applied)).then_some((slot, &tracked.entity, private))
    }

    fn query(&self, now_ms: u64) -> PlayerQuery {
        PlayerQuery {
            session: self.session,
            character: self.character,
            entity: self.entity.id,
            epoch: self.entity.epoch,
            since_ms: now_ms,
        }
    }

    fn is_staying(&self) -> bool {
        self.shown_by.is_some() && self.presence != Presence::Leaving
    }

    /// Replaces the suspect commands with no-ops. Each keeps its number, under which the store may have applied it.
    fn cancel_commands(&mut self, is_suspect: impl Fn(&Command) -> bool) {
        for command in self.commands.iter_mut().filter(|command| is_suspect(command)) {
            *command = ServerCommand::Cancelled(command.action()).into();
        }
    }

    /// Offers the player to the zone at its position.
    fn offer(&mut self, hub: &mut Hub, now_ms: u64) {
        let seen = self.entity.motion;
        let place = hub.world.rescue(seen.place);
        self.entity.motion = Motion::still(place, seen.heading);
        // Moves pile up while a player is lost, through no fault of its own. So its movement allowance covers that
        // time, and whatever allowance it may have saved up before.
        let earned_ms = self.shown_ms.saturating_sub(Body::BANK_MS);
        let player = Player {
            character: self.character,
            session: self.session,
            entity: self.entity.clone(),
            body: Body {
                ground_y: place.position.y,
                ignores_corrections: self.client_kind.ignores_corrections(),
                auto_respawns: !self.client_kind.can_ask_to_respawn(),
                earned_ms,
                ..Body::default()
            },
            state: self.state.clone(),
            applied: self.acknowledged,
            notices: Log::after(self.heard),
        };
        let inbox = hub.world.zones.at(place);
        self.phase = Phase::InWorld { inbox, recovery: Recovery::expected(self.query(now_ms)) };
        hub.send(Envelope::Zone(inbox, ToZone::Offer { player: Box::new(player), from: None }));
    }
}
