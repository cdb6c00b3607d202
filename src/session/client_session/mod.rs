//! One client's session, from its first byte until its character is saved and released.

mod input;
mod login;
mod output;

use std::mem;
use std::net::SocketAddr;

use tracing::{debug, info, warn};

use self::output::ClientWriter;
use super::account_session::AccountSession;
use super::chat::ChatLimiter;
use super::content_streamer::ContentStreamer;
use super::login_attempt::LoginAttempt;
use super::pending_requests::PendingRequests;
use super::player_handle::PlayerHandle;
use super::sent_properties::SentProperties;
use super::sent_state::SentState;
use super::{Entropy, Hub};
use crate::model::{
    CloseReason, Envelope, Limit, LoginOutcome, LoginRefusal, OnlinePlayer, Party, RateLimiter,
    ServerCommand, SessionId, ToDirectory, ToSession,
};
use crate::protocol::{Protocol, Reply};
use crate::view::Viewer;

/// The state machine of one client connection.
pub struct Session {
    id: SessionId,
    protocol: Protocol,
    peer: SocketAddr,
    /// The number by which the client tells its own resumes from other logins, or 0.
    client_id: u64,
    entropy: Entropy,
    /// Set once an account is proved. A session with an account and no character is in the lobby.
    account_session: Option<AccountSession>,
    state: SessionState,
    input: Vec<u8>,
    /// With this much received and not yet decoded, the socket is left unread. The largest frame fits in it.
    max_unread_bytes: usize,
    /// How the client's stream ended. The session closes for this reason once all earlier input has been acted on.
    input_close_reason: Option<CloseReason>,
    /// When the session opened, by the hub's active time, which stands still while the server is stalled.
    opened_ms: u64,
    /// When the client last sent a request, by the hub's active time.
    last_request_ms: u64,
    /// Time that the server spent stalled, kept as credit for the commands that piled up meanwhile.
    stall_credit_ms: u64,
    failed_logins: u32,
    command_limiter: RateLimiter,
    chat_limiter: ChatLimiter,
    viewer: Viewer,
    sent_state: SentState,
    sent_properties: SentProperties,
    pending_requests: PendingRequests,
    content_streamer: Option<Box<ContentStreamer>>,
    /// The player's party, as the directory last reported it.
    party: Option<Party>,
    /// The number of that report.
    party_version: u64,
    /// Whether the client has been told that it is in the world.
    has_entered_world: bool,
    /// The content version of the world that the client knows.
    content_version: u32,
    writer: ClientWriter,
}

#[allow(clippy::large_enum_variant, reason = "nearly every session is playing, and a box is a cache miss")]
enum SessionState {
    /// Not logged in, or in the lobby.
    NoCharacter,
    LoggingIn(Box<LoginAttempt>),
    Playing(PlayerHandle),
    Finished,
}

impl Session {
    pub fn new(id: SessionId, protocol: Protocol, peer: SocketAddr, entropy: Entropy, hub: &Hub) -> Self {
        debug!(connection = id.serial, protocol = protocol.name(), %peer, "connect");
        Self {
            id,
            protocol,
            peer,
            client_id: 0,
            entropy,
            account_session: None,
            state: SessionState::NoCharacter,
            input: Vec::new(),
            max_unread_bytes: 2 * hub.world.limits.frame_bytes as usize,
            input_close_reason: None,
            opened_ms: hub.active_ms,
            last_request_ms: hub.active_ms,
            stall_credit_ms: 0,
            failed_logins: 0,
            command_limiter: RateLimiter::default(),
            chat_limiter: ChatLimiter::default(),
            viewer: Viewer::default(),
            sent_state: SentState::default(),
            sent_properties: SentProperties::default(),
            pending_requests: PendingRequests::default(),
            content_streamer: None,
            party: None,
            party_version: 0,
            has_entered_world: false,
            content_version: hub.world.content_version,
            writer: ClientWriter::new(protocol),
        }
    }

    pub fn close_reason(&self) -> Option<&CloseReason> {
        self.writer.close_reason.as_ref()
    }

    pub fn is_closed(&self) -> bool {
        self.writer.close_reason.is_some()
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, SessionState::Finished)
    }

    /// Whether the client is in the world, and still connected.
    pub fn is_playing(&self) -> bool {
        self.has_entered_world && !self.is_closed()
    }

    /// Acts on the input received. Called once a tick; the resulting commands go out with the next [`Session::tick`].
    pub fn process_input(&mut self, hub: &mut Hub, now_ms: u64) {
        if let Err(reason) = self.read_requests(hub, now_ms) {
            self.close(reason, hub);
        }
        if let SessionState::LoggingIn(attempt) = &mut self.state {
            attempt.send_to_store_if_due(hub, now_ms);
        }
        if let Some(account_session) = &mut self.account_session {
            account_session.tick(self.id, self.peer.ip(), hub, now_ms);
        }
    }

    /// The first half of a tick: gives the hub this player's commands.
    pub fn tick(&mut self, hub: &mut Hub, now_ms: u64) {
        if let SessionState::Playing(player_handle) = &mut self.state {
            if let Some(presence_report) = hub.presence_report() {
                presence_report.push(OnlinePlayer {
                    name: player_handle.name.clone(),
                    session: self.id,
                    party: self.party.clone(),
                });
            }
            player_handle.tick(hub, now_ms);
        }
        hub.keep_slots_known_by(&self.viewer);
    }

    pub fn handle(&mut self, message: ToSession, hub: &mut Hub, now_ms: u64) {
        let awaits_update = |request_id| {
            self.account_session.as_ref().is_some_and(|account| account.awaits_update(request_id))
        };
        match (&mut self.state, message) {
            (SessionState::LoggingIn(attempt), ToSession::AuthResult(request_id, result))
                if request_id == attempt.request_id() =>
            {
                match result {
                    Ok(credential) => attempt.receive_auth_result(credential),
                    Err(refusal) => self.finish_login(LoginOutcome::Refused(refusal), hub, now_ms),
                }
            }
            (SessionState::LoggingIn(attempt), ToSession::Login(request_id, outcome))
                if request_id == attempt.request_id() =>
            {
                self.finish_login(outcome, hub, now_ms)
            }
            (_, ToSession::AuthResult(request_id, result)) if awaits_update(request_id) => {
                self.advance_account_update(result, &hub.world)
            }
            (_, ToSession::AccountUpdate(request_id, outcome)) if awaits_update(request_id) => {
                self.finish_account_update(outcome, hub)
            }
            (SessionState::Playing(_), ToSession::Yield(takeover))
                if self.writer.close_reason.is_none()
                    && takeover.resuming_client.is_some_and(|client_id| client_id != self.client_id) =>
            {
                let refusal = LoginOutcome::Refused(LoginRefusal::Replaced);
                hub.send(Envelope::Session(takeover.session, ToSession::Login(takeover.request_id, refusal)));
            }
            (SessionState::Playing(player_handle), ToSession::Yield(takeover))
                if takeover.session != self.id =>
            {
                if let Some(account) = &self.account_session {
                    player_handle.hand_off(takeover, account.ticket, hub, now_ms);
                }
                self.close(CloseReason::Replaced, hub);
            }
            (SessionState::Playing(_), ToSession::Close(reason)) => self.close(reason, hub),
            (SessionState::Playing(_), ToSession::Ignore(names)) => {
                if let Some(account) = &mut self.account_session {
                    account.ignored.clone_from(&names);
                }
            }
            (SessionState::Playing(player_handle), ToSession::Mute { until_ms }) => {
                self.chat_limiter.muted_until_ms = until_ms;
                player_handle.queue_command(ServerCommand::Mute { until_ms });
            }
            (SessionState::Playing(player_handle), ToSession::Located(query, location)) => {
                player_handle.handle_located(query, location, now_ms)
            }
            (SessionState::Playing(player_handle), ToSession::Approaching(place)) => {
                player_handle.expect_at(place)
            }
            (SessionState::Playing(player_handle), ToSession::Command(command)) => {
                player_handle.queue_command(command)
            }
            (SessionState::Playing(_), ToSession::Notice(notice)) => self.send_notice(notice, hub),
            (SessionState::Playing(_), ToSession::Answer(id, answer)) => {
                self.pending_requests.handle_directory_answer(id, answer)
            }
            (SessionState::Playing(player_handle), ToSession::Party(version, party))
                if version > self.party_version =>
            {
                player_handle.queue_command(ServerCommand::SetParty(party.as_ref().map(|party| party.id)));
                self.writer.reply(Reply::Party(party.as_ref()), &hub.world);
                self.party = party;
                self.party_version = version;
            }
            (SessionState::Playing(player_handle), ToSession::Ownership(ownership)) => {
                // A new session takes this session's place in the directory, so nobody hears of a logout.
                if player_handle.is_handed_off(ownership.owner.session) {
                    self.state = SessionState::Finished;
                } else if player_handle.has_lost_ownership(ownership) {
                    self.close(CloseReason::Replaced, hub);
                    self.finish(hub);
                }
            }
            (
                SessionState::Playing(player_handle),
                ToSession::Resumed(grant) | ToSession::Login(_, LoginOutcome::Granted(grant)),
            ) if grant.character.id == player_handle.character => player_handle.resume(*grant, hub, now_ms),
            // A duplicate. A zone still has the player under this epoch, so the player must not be offered again.
            (
                SessionState::Playing(player_handle),
                ToSession::Login(_, LoginOutcome::TakenOver(grant, _)),
            ) if grant.character.id == player_handle.character => {}
            (_, message) => hub.handle_undelivered(self.id, message),
        }
    }

    /// Tells the client the first reason given, and starts to release the character. A later, urgent reason speeds
    /// that up.
    pub fn close(&mut self, reason: CloseReason, hub: &mut Hub) {
        let was_closed = self.is_closed();
        let grace_ms = u64::from(hub.world.accounts.grace_s) * 1000;
        let may_reconnect =
            grace_ms > 0 && reason.is_connection_loss() && self.writer.codec.client_kind().can_resume();
        match &mut self.state {
            SessionState::Playing(player_handle) if reason.leaves_at_once() => {
                player_handle.leave(ServerCommand::LeaveAtOnce)
            }
            _ if was_closed => {}
            SessionState::Playing(player_handle) if may_reconnect => {
                player_handle.await_reconnect(hub.active_ms + grace_ms)
            }
            SessionState::Playing(player_handle) => player_handle.leave(ServerCommand::Leave),
            // The store may be creating an account, whose secret the client must hear first.
            SessionState::LoggingIn(attempt) if attempt.may_have_reached_store() => {
                self.input.clear();
                self.input_close_reason = Some(reason);
                return;
            }
            SessionState::NoCharacter | SessionState::LoggingIn(_) | SessionState::Finished => {}
        }
        if !was_closed {
            for (id, answer) in self.pending_requests.poll_answers(hub.active_ms) {
                self.writer.reply(Reply::Answer(&answer, Some(id)), &hub.world);
            }
            self.writer.reply(Reply::Disconnecting(&reason), &hub.world);
            self.writer.close_reason = Some(reason);
            self.input = Vec::new();
            self.viewer = Viewer::default();
            if !matches!(self.state, SessionState::Playing(_)) {
                self.finish(hub);
            }
        }
    }

    fn finish(&mut self, hub: &mut Hub) {
        let connection = self.id.serial;
        let peer = self.peer;
        let reason = self.writer.close_reason.as_ref().map(CloseReason::to_string);
        match (mem::replace(&mut self.state, SessionState::Finished), &self.writer.close_reason) {
            (SessionState::Playing(player_handle), _) => {
                let zone = hub.world.zones.name(hub.world.zones.at(player_handle.entity.motion.place));
                info!(player = &**player_handle.name.text(), connection, zone, reason, "logout");
                hub.send(Envelope::Directory(ToDirectory::Offline {
                    name: player_handle.name,
                    session: self.id,
                }));
            }
            (
                _,
                Some(
                    CloseReason::Malformed(_)
                    | CloseReason::Version { .. }
                    | CloseReason::Limit(Limit::FrameBytes(_)),
                ),
            ) if hub.may_warn() => {
                warn!(connection, %peer, reason, "disconnect")
            }
            _ => debug!(connection, %peer, reason, "disconnect"),
        }
    }
}
