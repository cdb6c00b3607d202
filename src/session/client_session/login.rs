//! A session's side of logging in to an account and a character, and of updates to the account.

use std::mem;

use tracing::{debug, info};

use super::{Session, SessionState};
use crate::content::{CharacterOptions, World};
use crate::model::{
    Account, Action, Answer, AuthRequest, AuthTicket, CharacterGrant, CloseReason, Credential, Envelope,
    LoginOutcome, LoginRefusal, OnlinePlayer, Refusal, SessionHandoff, ToDirectory,
};
use crate::protocol::{ClientCredential, LoginRequest, LoginStage, Reply};
use crate::session::Hub;
use crate::session::account_session::AccountSession;
use crate::session::content_streamer::ContentStreamer;
use crate::session::login_attempt::LoginAttempt;
use crate::session::player_handle::PlayerHandle;

impl Session {
    pub(super) fn begin_login(&mut self, request: LoginRequest, hub: &mut Hub) {
        if hub.world.accounts.takes_only_tokens(hub.has_login_service)
            && !matches!(request.credential, ClientCredential::Token(_))
        {
            let refusal =
                LoginRefusal::InvalidToken("none was given, and this server takes no other login".into());
            return self.refuse_login(&refusal, &hub.world);
        }
        self.client_id = request.client_id;
        self.content_streamer = ContentStreamer::new(&request, &hub.world).map(Box::new);
        match LoginAttempt::new(request, self.id, &mut self.entropy, &hub.world) {
            Ok((mut attempt, auth_check)) => {
                attempt.check_name(hub);
                let request_id = attempt.request_id();
                let session = self.id;
                let address = self.peer.ip();
                if let Some(auth_check) = auth_check {
                    hub.send(Envelope::Authenticator(
                        AuthRequest { request_id, session, address, auth_check }.into(),
                    ));
                }
                self.state = SessionState::LoggingIn(attempt.into());
            }
            Err(refusal) => self.refuse_login(&refusal, &hub.world),
        }
    }

    pub(super) fn begin_character_login(
        &mut self,
        ticket: AuthTicket,
        name: &str,
        options: CharacterOptions,
        hub: &mut Hub,
    ) {
        match LoginAttempt::from_lobby(ticket, name, options, self.id, &mut self.entropy, &hub.world) {
            Ok(mut attempt) => {
                attempt.check_name(hub);
                self.state = SessionState::LoggingIn(attempt.into());
            }
            Err(refusal) => self.refuse_login(&refusal, &hub.world),
        }
    }

    pub(super) fn finish_login(&mut self, outcome: LoginOutcome, hub: &mut Hub, now_ms: u64) {
        let SessionState::LoggingIn(mut attempt) = mem::replace(&mut self.state, SessionState::NoCharacter)
        else {
            return;
        };
        match outcome {
            LoginOutcome::InLobby(account) => self.accept_account(&account, &attempt, &hub.world),
            LoginOutcome::Granted(grant) => self.accept_character(*grant, None, &attempt, hub, now_ms),
            LoginOutcome::TakenOver(grant, handoff) => {
                self.accept_character(*grant, Some(*handoff), &attempt, hub, now_ms)
            }
            LoginOutcome::Refused(LoginRefusal::NotLoggedIn) => self.close(CloseReason::Revoked, hub),
            LoginOutcome::Refused(refusal) => self.refuse_login(&refusal, &hub.world),
            LoginOutcome::Held(holder) => match attempt.wait_for_holder(holder, hub) {
                Ok(()) => self.state = SessionState::LoggingIn(attempt),
                Err(refusal) => self.refuse_login(&refusal, &hub.world),
            },
        }
    }

    pub(super) fn refuse_login(&mut self, refusal: &LoginRefusal, world: &World) {
        debug!(connection = self.id.serial, peer = %self.peer, reason = refusal.to_string(), "login refused");
        self.failed_logins = self.failed_logins.saturating_add(1);
        self.writer.reply(Reply::LoginRefused(refusal), world);
    }

    pub(super) fn advance_account_update(&mut self, result: Result<Credential, LoginRefusal>, world: &World) {
        let Some(account_session) = &mut self.account_session else { return };
        let request_id = account_session.client_request_id();
        if let Err(refusal) = account_session.receive_auth_result(result) {
            self.answer(request_id, Answer::Refused(Action::Account, refusal), world);
        }
    }

    pub(super) fn finish_account_update(&mut self, outcome: Result<Box<Account>, Refusal>, hub: &mut Hub) {
        let world = &hub.world;
        let Some(account_session) = &mut self.account_session else { return };
        let request_id = account_session.client_request_id();
        let secret = account_session.finish_update(outcome.as_deref().ok());
        match outcome {
            Ok(account) => {
                let new_secret = secret.as_ref().map(|secret| secret.0.as_str());
                self.writer.reply(Reply::Account { account: &account, new_secret }, world);
                self.answer(request_id, Answer::Done(Action::Account), world);
            }
            Err(Refusal::NotLoggedIn) => self.close(CloseReason::Revoked, hub),
            Err(refusal) => self.answer(request_id, Answer::Refused(Action::Account, refusal), world),
        }
    }

    fn accept_account(&mut self, account: &Account, attempt: &LoginAttempt, world: &World) {
        self.account_session = Some(AccountSession::new(account));
        self.chat_limiter.muted_until_ms = account.muted_until_ms;
        self.writer.reply(Reply::Account { account, new_secret: attempt.new_secret(account) }, world);
    }

    fn accept_character(
        &mut self,
        grant: CharacterGrant,
        handoff: Option<SessionHandoff>,
        attempt: &LoginAttempt,
        hub: &mut Hub,
        now_ms: u64,
    ) {
        self.accept_account(&grant.account, attempt, &hub.world);
        let name = grant.character.name.clone();
        let new_secret = attempt.new_secret(&grant.account);
        let player = &**name.text();
        let protocol = self.protocol.name();
        let message = if handoff.is_some() { "resume" } else { "login" };
        info!(player, account = %grant.account.ticket.account.0, connection = self.id.serial, protocol, peer = %self.peer, "{message}");
        self.writer.reply(Reply::LoginAccepted { name: player, new_secret }, &hub.world);
        // A presence report that is being collected reaches the directory later, and must not undo this login.
        if let Some(report) = hub.presence_report() {
            report.push(OnlinePlayer { name: name.clone(), session: self.id, party: None });
        }
        hub.send(Envelope::Directory(ToDirectory::Online { name, session: self.id }));

        let client_kind = self.writer.codec.client_kind();
        let mut player_handle =
            PlayerHandle::new(grant, self.id, client_kind, self.entropy.rng(), &hub.world, now_ms);
        match handoff {
            Some(handoff) => player_handle.take_over(handoff, now_ms),
            None if attempt.target_stage == LoginStage::World => player_handle.enter_world(hub, now_ms),
            None => {}
        }
        self.state = SessionState::Playing(player_handle);
    }
}
