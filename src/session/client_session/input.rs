//! Decodes a client's bytes into requests, and acts on each request.

use super::{Session, SessionState};
use crate::model::{ClientCommand, ClientRequestId, CloseReason, Limit, LoginRefusal, Refusal};
use crate::protocol::{DecodeContext, Reply, Request};
use crate::session::Hub;
use crate::session::chat_hook::Rejection;
use crate::session::pending_requests::Responder;

impl Session {
    pub fn wants_input(&self) -> bool {
        !self.is_closed() && self.input_close_reason.is_none() && self.input.len() < self.max_unread_bytes
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        self.input.extend_from_slice(bytes);
    }

    pub fn receive_end(&mut self, reason: CloseReason) {
        self.input_close_reason.get_or_insert(reason);
    }

    pub(super) fn read_requests(&mut self, hub: &mut Hub, now_ms: u64) -> Result<(), CloseReason> {
        if self.account_session.is_some() {
            self.stall_credit_ms += hub.stall_ms;
        }
        if self.account_session.is_none() && hub.awaits_replica() {
            return Ok(());
        }
        let mut used = 0;
        while self.can_handle_requests() && used < self.input.len() {
            let player = if let SessionState::Playing(player_handle) = &self.state {
                Some((&player_handle.entity, &*player_handle.state.inventory))
            } else {
                None
            };
            let context = DecodeContext {
                world: &hub.world,
                table: &hub.table,
                player,
                out: &mut self.writer.send_buffer.unsent,
            };
            let Some((request, length)) = self.writer.codec.decode(&self.input[used..], context)? else {
                break;
            };
            used += length;
            self.last_request_ms = hub.active_ms;
            if !matches!(request, Request::AnswerToServer) && !self.take_command_permit(hub, now_ms) {
                return Err(CloseReason::Limit(Limit::Commands(hub.world.limits.commands_per_s)));
            }
            self.handle_request(request, hub, now_ms)?;
        }
        self.input.drain(..used);
        if self.can_handle_requests() {
            self.input_close_reason.take().map_or_else(|| self.check_timeout(hub), Err)
        } else {
            // It is the server that is behind, so the client is not idle.
            self.last_request_ms = hub.active_ms;
            Ok(())
        }
    }

    /// Counts one command against the rate limit. Returns false if the client is over its rate, even allowing for
    /// what it sent while the server was stalled.
    fn take_command_permit(&mut self, hub: &Hub, now_ms: u64) -> bool {
        let limits = &hub.world.limits;
        if self.command_limiter.take(limits.command_rate(), now_ms) {
            return true;
        }
        let Some(left_ms) = self.stall_credit_ms.checked_sub(1000_u64.div_ceil(limits.commands_per_s.into()))
        else {
            return false;
        };
        self.stall_credit_ms = left_ms;
        true
    }

    fn check_timeout(&self, hub: &Hub) -> Result<(), CloseReason> {
        let limits = &hub.world.limits;
        let idle_s = hub.world.settings.idle_timeout_s;
        let has_passed = |since_ms: u64, seconds: u32| hub.active_ms > since_ms + u64::from(seconds) * 1000;
        if self.account_session.is_none() && self.failed_logins >= limits.failed_logins {
            Err(CloseReason::Limit(Limit::FailedLogins(limits.failed_logins)))
        } else if self.account_session.is_none() && has_passed(self.opened_ms, limits.login_s) {
            Err(CloseReason::Limit(Limit::LoginTime(limits.login_s)))
        } else if has_passed(self.last_request_ms, idle_s) && self.writer.codec.client_kind().can_ping() {
            Err(CloseReason::Idle(idle_s))
        } else {
            Ok(())
        }
    }

    /// Whether the session can act on another request now.
    fn can_handle_requests(&self) -> bool {
        match &self.state {
            // What follows a change to the account may depend on it.
            SessionState::NoCharacter => {
                self.account_session.as_ref().is_none_or(|account| !account.has_pending_updates())
            }
            // Only a zone drains the command queue. A client outside any zone must still be able to enter or leave.
            SessionState::Playing(player_handle) => {
                !self.is_closed() && (player_handle.can_queue_command() || !player_handle.is_in_world())
            }
            SessionState::LoggingIn(_) | SessionState::Finished => false,
        }
    }

    fn handle_request(&mut self, request: Request, hub: &mut Hub, now_ms: u64) -> Result<(), CloseReason> {
        let ticket = self.account_session.as_ref().map(|account| account.ticket);
        match (&self.state, ticket, request) {
            (.., Request::LogOut) => return Err(CloseReason::LoggedOut),
            (.., Request::Ping(nonce)) => self.writer.reply(Reply::Pong { nonce, now_ms }, &hub.world),
            (_, None, Request::Login(request)) => {
                self.check_timeout(hub)?;
                self.begin_login(*request, hub);
            }
            (SessionState::NoCharacter, Some(ticket), Request::SelectCharacter { name, options }) => {
                self.begin_character_login(ticket, &name, options, hub)
            }
            (_, None, Request::SelectCharacter { .. }) => {
                self.refuse_login(&LoginRefusal::NotLoggedIn, &hub.world)
            }
            (.., Request::Login(_) | Request::SelectCharacter { .. }) => {
                self.refuse_login(&LoginRefusal::AlreadyLoggedIn, &hub.world)
            }
            (.., Request::WithId(id, request)) => self.handle_action(*request, Some(id), hub, now_ms),
            (.., request) => self.handle_action(request, None, hub, now_ms),
        }
        Ok(())
    }

    fn handle_action(&mut self, request: Request, id: Option<ClientRequestId>, hub: &mut Hub, now_ms: u64) {
        let action = request.action();
        match (self.route_request(request, id, hub, now_ms), id) {
            (Ok(responder), Some(id)) => self.pending_requests.add(id, action, responder, hub.active_ms),
            (Ok(_), None) => {}
            (Err(rejection), _) => self.answer(id, rejection.into_answer(action), &hub.world),
        }
    }

    fn route_request(
        &mut self,
        request: Request,
        id: Option<ClientRequestId>,
        hub: &mut Hub,
        now_ms: u64,
    ) -> Result<Responder, Rejection> {
        match (&mut self.state, &mut self.account_session, request) {
            (SessionState::Playing(player_handle), _, Request::Command(command))
                if player_handle.is_in_world() =>
            {
                Ok(player_handle.queue_request(command))
            }
            (SessionState::Playing(player_handle), _, Request::MoveInput(number, input))
                if player_handle.is_in_world() =>
            {
                self.pending_requests.add_input(player_handle.next_command_seq(), number);
                Ok(player_handle.queue_request(ClientCommand::MoveInput(input)))
            }
            (SessionState::Playing(player_handle), _, Request::Commands(commands))
                if player_handle.is_in_world() =>
            {
                for command in commands {
                    player_handle.queue_command(command);
                }
                Ok(Responder::Session)
            }
            (SessionState::Playing(player_handle), _, Request::EnterWorld) => {
                player_handle.enter_world(hub, now_ms);
                Ok(Responder::Session)
            }
            (SessionState::Playing(player_handle), _, Request::Chat(..))
                if !player_handle.can_queue_command() =>
            {
                Err(Refusal::Busy.into())
            }
            (SessionState::Playing(player_handle), _, Request::Chat(channel, text)) => {
                self.chat_limiter.send_chat(player_handle, channel, text, id, hub, now_ms)
            }
            (SessionState::Playing(player_handle), _, Request::Party(request)) => {
                Ok(self.chat_limiter.request_party(player_handle, request, id, hub, now_ms)?)
            }
            (_, Some(account_session), Request::Account(request)) => {
                self.chat_limiter.take_permit(hub, now_ms)?;
                account_session.enqueue(request, id, &mut self.entropy)?;
                Ok(Responder::Account)
            }
            (.., Request::NoOp | Request::AnswerToServer | Request::EnterWorld) => Ok(Responder::Session),
            (.., Request::Unknown) => Err(Refusal::Unsupported.into()),
            _ => Err(Refusal::NotLoggedIn.into()),
        }
    }
}
