//! One connection, from its first byte until its character is saved and let go.

use std::mem;

use tracing::{debug, info, warn};

use super::Hub;
use super::avatar::Avatar;
use super::chat::Voice;
use super::login::{Attempt, Entropy};
use super::output::Output;
use super::private::Told;
use crate::model::{
    Action, CloseReason, Command, Grant, LoginOutcome, LoginRefusal, Mail, Message, Notice, Refusal,
    SessionId, ToDirectory, ToSession,
};
use crate::protocol::{LoginRequest, Protocol, Reply, Request};
use crate::view::{Gaze, Slot, Viewer};

/// With this much received and not yet decoded, the socket is left unread. It holds any protocol's largest frame.
const MAX_UNREAD_BYTES: usize = 8192;

pub struct Session {
    id: SessionId,
    protocol: Protocol,
    peer: String,
    entropy: Entropy,
    stage: Stage,
    /// Set once nothing more will be read or shown. The session lives on until its character is let go.
    closed: Option<CloseReason>,
    input: Vec<u8>,
    /// How the client's stream ended. It closes the session once everything before it has been acted on.
    input_end: Option<CloseReason>,
    heard_ms: u64,
    voice: Voice,
    viewer: Viewer,
    told: Told,
    /// Of the latest news of its party.
    party_version: u64,
    /// Whether the client has been told that it is in the world.
    has_entered: bool,
    output: Output,
}

#[allow(clippy::large_enum_variant, reason = "nearly every session is logged in, and a box is a cache miss")]
enum Stage {
    Anonymous,
    LoggingIn(Box<Attempt>),
    LoggedIn(Avatar),
    Finished,
}

impl Session {
    pub fn new(id: SessionId, protocol: Protocol, peer: String, entropy: Entropy, now_ms: u64) -> Self {
        debug!(connection = id.serial, protocol = protocol.name(), peer, "connect");
        Self {
            id,
            protocol,
            peer,
            entropy,
            stage: Stage::Anonymous,
            closed: None,
            input: Vec::new(),
            input_end: None,
            heard_ms: now_ms,
            voice: Voice::default(),
            viewer: Viewer::default(),
            told: Told::default(),
            party_version: 0,
            has_entered: false,
            output: Output::default(),
        }
    }

    pub fn wants_input(&self) -> bool {
        self.closed.is_none() && self.input_end.is_none() && self.input.len() < MAX_UNREAD_BYTES
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        self.input.extend_from_slice(bytes);
    }

    pub fn receive_end(&mut self, reason: CloseReason) {
        self.input_end.get_or_insert(reason);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    pub fn close_reason(&self) -> Option<&CloseReason> {
        self.closed.as_ref()
    }

    pub fn has_unsent(&self) -> bool {
        !self.output.unsent.is_empty()
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Finished)
    }

    /// The first half of a tick: acts on what was received, and gives the hub this player's commands.
    pub fn tick(&mut self, hub: &mut Hub, now_ms: u64) {
        if let Err(reason) = self.read(hub, now_ms) {
            self.close(reason, hub);
        }
        match &mut self.stage {
            Stage::LoggingIn(attempt) => attempt.ask_if_due(hub, now_ms),
            Stage::LoggedIn(avatar) => avatar.tick(hub, now_ms),
            Stage::Anonymous | Stage::Finished => {}
        }
        hub.hold_slots(&self.viewer);
    }

    /// The second half: appends what the client should now be shown to `out`, which is for [`Session::send`].
    pub fn present(&mut self, hub: &mut Hub, now_ms: u64, out: &mut Vec<u8>) {
        if self.output.is_hopeless(now_ms) {
            self.close(CloseReason::TooSlow, hub);
        }
        let own = self.follow_player(hub, now_ms);
        // A stalled client is shown nothing, and misses the bulletins. When it reads again, one comparison
        // catches its view up.
        if let (Stage::LoggedIn(avatar), None, false) = (&self.stage, &self.closed, self.output.is_stalled())
        {
            if self.has_entered {
                let (centre, settings) = (avatar.entity.motion.place, &hub.world.settings);
                let gaze =
                    Gaze { centre, enter_m: settings.view_radius_m, leave_m: settings.leave_radius_m(), own };
                hub.write_view(&mut self.viewer, self.protocol, gaze, out);
            }
            hub.write_bulletins(self.id, self.protocol, out);
        }
    }

    /// Offers any replies and then `presented` to `write`, in one call, and keeps what it does not take.
    pub fn send(&mut self, presented: &[u8], now_ms: u64, write: impl FnOnce(&[u8]) -> usize) {
        self.output.send(presented, now_ms, write);
    }

    pub fn handle(&mut self, message: ToSession, hub: &mut Hub, now_ms: u64) {
        match (&mut self.stage, message) {
            (Stage::LoggingIn(attempt), ToSession::Login(id, outcome)) if id == attempt.id() => {
                self.conclude_login(outcome, hub, now_ms)
            }
            (Stage::LoggedIn(_), ToSession::Yield) => self.close(CloseReason::Replaced, hub),
            (Stage::LoggedIn(_), ToSession::Kick(reason)) => self.close(CloseReason::Kicked(reason), hub),
            (Stage::LoggedIn(_), ToSession::Mute { until_ms }) => self.voice.muted_until_ms = until_ms,
            (Stage::LoggedIn(avatar), ToSession::Command(command)) => avatar.command(command),
            (Stage::LoggedIn(_), ToSession::Notice(notice)) => self.pass_on(notice, hub),
            (Stage::LoggedIn(avatar), ToSession::Party(version, party)) if version > self.party_version => {
                self.party_version = version;
                avatar.command(Command::Enlist(party.as_ref().map(|party| party.id)));
                self.reply(Reply::Party(party.as_ref()), hub);
            }
            (Stage::LoggedIn(avatar), ToSession::Ownership(ownership)) => {
                if avatar.is_ended_by(ownership) {
                    self.close(CloseReason::Replaced, hub);
                    self.finish(hub);
                }
            }
            (
                Stage::LoggedIn(avatar),
                ToSession::Resumed(grant) | ToSession::Login(_, LoginOutcome::Granted(grant)),
            ) if grant.character.id == avatar.character => avatar.resume(*grant, hub, now_ms),
            (_, message) => hub.bounce(self.id, message),
        }
    }

    /// Tells the client the first reason, and starts to let the character go. A later reason can hurry that.
    pub fn close(&mut self, reason: CloseReason, hub: &mut Hub) {
        if let Stage::LoggedIn(avatar) = &mut self.stage {
            let is_urgent =
                matches!(reason, CloseReason::Replaced | CloseReason::Stopping | CloseReason::Kicked(_));
            if is_urgent || self.closed.is_none() {
                avatar.leave(if is_urgent { Command::LeaveAtOnce } else { Command::Leave });
            }
        }
        if self.closed.is_some() {
            return;
        }
        if matches!(self.stage, Stage::LoggingIn(_)) {
            // The store may be creating a character, whose secret the client must hear first.
            self.input.clear();
            self.input_end = Some(reason);
            return;
        }
        self.reply(Reply::Closing(&reason), hub);
        (self.closed, self.input, self.viewer) = (Some(reason), Vec::new(), Viewer::default());
        if matches!(self.stage, Stage::Anonymous) {
            self.finish(hub);
        }
    }

    fn read(&mut self, hub: &mut Hub, now_ms: u64) -> Result<(), CloseReason> {
        let mut used = 0;
        while self.is_listening() {
            let Some((request, length)) = self.protocol.codec().decode(&self.input[used..])? else { break };
            (used, self.heard_ms) = (used + length, now_ms);
            self.act(request, hub, now_ms);
        }
        self.input.drain(..used);
        if !self.is_listening() {
            // It is the server that is behind, so the client is not idle.
            self.heard_ms = now_ms;
            return Ok(());
        }
        let timeout_s = hub.world.settings.idle_timeout_s;
        match self.input_end.take() {
            Some(reason) => Err(reason),
            None if now_ms > self.heard_ms + u64::from(timeout_s) * 1000 => Err(CloseReason::Idle(timeout_s)),
            None => Ok(()),
        }
    }

    fn is_listening(&self) -> bool {
        match &self.stage {
            Stage::Anonymous => true,
            Stage::LoggedIn(avatar) => self.closed.is_none() && avatar.has_room(),
            Stage::LoggingIn(_) | Stage::Finished => false,
        }
    }

    fn act(&mut self, request: Request, hub: &mut Hub, now_ms: u64) {
        match (&mut self.stage, request) {
            (_, Request::Ping(nonce)) => self.reply(Reply::Pong { nonce, now_ms }, hub),
            (Stage::Anonymous, Request::Login(request)) => self.begin_login(request, hub),
            (_, Request::Login(_)) => self.reply(Reply::LoginRefused(&LoginRefusal::AlreadyLoggedIn), hub),
            (Stage::LoggedIn(avatar), Request::Enter) => avatar.enter(hub, now_ms),
            (Stage::LoggedIn(avatar), Request::Command(command)) if avatar.is_in_world() => {
                avatar.command(command)
            }
            (Stage::LoggedIn(avatar), Request::Chat(channel, text)) => {
                if let Err(refusal) = self.voice.say(avatar, channel, text, hub, now_ms) {
                    self.reply(Reply::Refused(Action::Chat, refusal), hub);
                }
            }
            (Stage::LoggedIn(avatar), Request::Party(request)) => {
                if let Err(refusal) = self.voice.ask(avatar, request, hub, now_ms) {
                    self.reply(Reply::Refused(Action::Party, refusal), hub);
                }
            }
            (_, Request::Party(_)) => self.reply(Reply::Refused(Action::Party, Refusal::NotLoggedIn), hub),
            (_, Request::Command(command)) => {
                self.reply(Reply::Refused(command.action(), Refusal::NotLoggedIn), hub)
            }
            (_, Request::Chat(..)) => self.reply(Reply::Refused(Action::Chat, Refusal::NotLoggedIn), hub),
            (_, Request::Unknown) => self.reply(Reply::Refused(Action::Unknown, Refusal::Unsupported), hub),
            (_, Request::Enter) => {}
        }
    }

    fn begin_login(&mut self, request: LoginRequest, hub: &mut Hub) {
        match Attempt::new(request, self.id, &mut self.entropy, hub) {
            Ok(attempt) => self.stage = Stage::LoggingIn(Box::new(attempt)),
            Err(refusal) => self.refuse_login(&refusal, hub),
        }
    }

    fn conclude_login(&mut self, outcome: LoginOutcome, hub: &mut Hub, now_ms: u64) {
        let Stage::LoggingIn(mut attempt) = mem::replace(&mut self.stage, Stage::Anonymous) else { return };
        match outcome {
            LoginOutcome::Granted(grant) => self.accept_login(*grant, &attempt, hub, now_ms),
            LoginOutcome::Unknown => attempt.objection.iter().for_each(|why| self.refuse_login(why, hub)),
            LoginOutcome::Banned(reason) => self.refuse_login(&LoginRefusal::Banned(reason), hub),
            LoginOutcome::WrongCredential => self.refuse_login(&LoginRefusal::NameTaken, hub),
            LoginOutcome::Held(holder) => match attempt.wait_for(holder, hub, now_ms) {
                Ok(()) => self.stage = Stage::LoggingIn(attempt),
                Err(refusal) => self.refuse_login(&refusal, hub),
            },
        }
    }

    fn accept_login(&mut self, grant: Grant, attempt: &Attempt, hub: &mut Hub, now_ms: u64) {
        let (name, new_secret) = (grant.character.name.clone(), attempt.secret_if_new(grant.character.id));
        let (player, protocol) = (&**name.text(), self.protocol.name());
        info!(player, connection = self.id.serial, protocol, peer = self.peer, "login");
        self.reply(Reply::Accepted { name: player, new_secret }, hub);
        hub.send(Mail::Directory(ToDirectory::Online { name, session: self.id }));

        self.voice.muted_until_ms = grant.muted_until_ms;
        let mut avatar = Avatar::new(
            grant,
            self.id,
            self.protocol.codec().is_deaf(),
            self.entropy.rng(),
            &hub.world,
            now_ms,
        );
        if attempt.enters {
            avatar.enter(hub, now_ms);
        }
        self.stage = Stage::LoggedIn(avatar);
    }

    fn refuse_login(&mut self, refusal: &LoginRefusal, hub: &Hub) {
        debug!(connection = self.id.serial, reason = refusal.to_string(), "login refused");
        self.reply(Reply::LoginRefused(refusal), hub);
    }

    /// Catches up with the player's own entry in the table, and returns its slot.
    fn follow_player(&mut self, hub: &mut Hub, now_ms: u64) -> Option<Slot> {
        let Stage::LoggedIn(avatar) = &mut self.stage else { return None };
        let (slot, notices) = avatar.observe(&hub.table, hub.world.settings.tick_ms, now_ms)?;
        if !mem::replace(&mut self.has_entered, true) {
            let entity = avatar.entity.clone();
            self.reply(Reply::Entered { entity: &entity, now_ms }, hub);
            if let Some(welcome) = hub.world.welcome.clone() {
                self.reply(Reply::Message(&Message::OnScreen(welcome)), hub);
            }
        }
        // A notice may speak of what is in the bag, so that goes first even to a client that has stalled.
        if let (Stage::LoggedIn(avatar), None) = (&self.stage, &self.closed)
            && (!notices.is_empty() || !self.output.is_stalled())
        {
            let (codec, out) = (self.protocol.codec(), &mut self.output.unsent);
            self.told.update(&avatar.entity, &avatar.kit, |reply| codec.reply(reply, &hub.world, out));
        }
        notices.into_iter().for_each(|notice| self.pass_on(notice, hub));
        Some(slot)
    }

    fn pass_on(&mut self, notice: Notice, hub: &mut Hub) {
        let Stage::LoggedIn(avatar) = &self.stage else { return };
        let own = avatar.entity.id;
        match notice {
            Notice::Corrected(place) => self.reply(Reply::Placed { own, place, teleported: false }, hub),
            Notice::Teleported(place) => {
                self.reply(Reply::Placed { own, place, teleported: true }, hub);
                if self.protocol.codec().is_deaf() {
                    self.close(CloseReason::Teleported, hub);
                }
            }
            Notice::Refused(action, refusal) => self.reply(Reply::Refused(action, refusal), hub),
            Notice::Done(action) => self.reply(Reply::Done(action), hub),
            Notice::Message(message) => self.reply(Reply::Message(&message), hub),
            Notice::OutOfStep => self.close(CloseReason::OutOfStep, hub),
        }
    }

    fn reply(&mut self, reply: Reply<'_>, hub: &Hub) {
        if self.closed.is_none() {
            self.protocol.codec().reply(reply, &hub.world, &mut self.output.unsent);
        }
    }

    fn finish(&mut self, hub: &mut Hub) {
        let (connection, peer) = (self.id.serial, &self.peer);
        let reason = self.closed.as_ref().map(CloseReason::to_string);
        match (mem::replace(&mut self.stage, Stage::Finished), &self.closed) {
            (Stage::LoggedIn(avatar), _) => {
                let zone = hub.world.zone_name(hub.world.zone_at(avatar.entity.motion.place));
                info!(player = &**avatar.name.text(), connection, zone, reason, "logout");
                hub.send(Mail::Directory(ToDirectory::Offline { name: avatar.name, session: self.id }));
            }
            (_, Some(CloseReason::Malformed(_) | CloseReason::Version { .. })) => {
                warn!(connection, peer, reason, "disconnect")
            }
            _ => debug!(connection, peer, reason, "disconnect"),
        }
    }
}
