//! How a session comes by an account and a character, and hears of changes to the account.

use std::mem;

use tracing::{debug, info};

use super::{Session, Stage};
use crate::content::{Wish, World};
use crate::edge::Hub;
use crate::edge::attempt::Attempt;
use crate::edge::avatar::Avatar;
use crate::edge::member::Member;
use crate::model::{
    Account, Action, Attendee, Bequest, CloseReason, Credential, Grant, Inquiry, LoginOutcome, LoginRefusal,
    Mail, Pass, Refusal, ToDirectory,
};
use crate::protocol::{LoginRequest, Proof, Reach, Reply};

impl Session {
    pub(super) fn begin_login(&mut self, request: LoginRequest, hub: &mut Hub) {
        if hub.world.accounts.takes_only_tokens(hub.has_login_service)
            && !matches!(request.proof, Proof::Token(_))
        {
            let refusal =
                LoginRefusal::InvalidToken("none was given, and this server takes no other login".into());
            return self.refuse_login(&refusal, &hub.world);
        }
        match Attempt::new(request, self.id, &mut self.entropy, &hub.world) {
            Ok((attempt, question)) => {
                let (ticket, session, address) = (attempt.ticket(), self.id, self.peer.ip());
                if let Some(question) = question {
                    hub.send(Mail::Porter(Inquiry { ticket, session, address, question }.into()));
                }
                self.stage = Stage::LoggingIn(attempt.into());
            }
            Err(refusal) => self.refuse_login(&refusal, &hub.world),
        }
    }

    pub(super) fn begin_play(&mut self, pass: Pass, name: &str, wish: Wish, world: &World) {
        match Attempt::from_lobby(pass, name, wish, self.id, &mut self.entropy, world) {
            Ok(attempt) => self.stage = Stage::LoggingIn(attempt.into()),
            Err(refusal) => self.refuse_login(&refusal, world),
        }
    }

    pub(super) fn conclude_login(&mut self, outcome: LoginOutcome, hub: &mut Hub, now_ms: u64) {
        let Stage::LoggingIn(mut attempt) = mem::replace(&mut self.stage, Stage::Outside) else { return };
        match outcome {
            LoginOutcome::Listed(account) => self.accept_account(&account, &attempt, &hub.world),
            LoginOutcome::Granted(grant) => self.accept_character(*grant, None, &attempt, hub, now_ms),
            LoginOutcome::Inherited(grant, bequest) => {
                self.accept_character(*grant, Some(*bequest), &attempt, hub, now_ms)
            }
            LoginOutcome::Refused(LoginRefusal::NotLoggedIn) => self.close(CloseReason::Revoked, hub),
            LoginOutcome::Refused(refusal) => self.refuse_login(&refusal, &hub.world),
            LoginOutcome::Held(holder) => match attempt.wait_for(holder, hub, now_ms) {
                Ok(()) => self.stage = Stage::LoggingIn(attempt),
                Err(refusal) => self.refuse_login(&refusal, &hub.world),
            },
        }
    }

    pub(super) fn refuse_login(&mut self, refusal: &LoginRefusal, world: &World) {
        debug!(connection = self.id.serial, peer = %self.peer, reason = refusal.to_string(), "login refused");
        self.failed_logins = self.failed_logins.saturating_add(1);
        self.line.reply(Reply::LoginRefused(refusal), world);
    }

    pub(super) fn advance_chore(&mut self, verdict: Result<Credential, LoginRefusal>, world: &World) {
        if let Some(Err(refusal)) = self.member.as_mut().map(|member| member.prove(verdict)) {
            self.line.reply(Reply::Refused(Action::Account, refusal), world);
        }
    }

    pub(super) fn conclude_chore(&mut self, outcome: Result<Box<Account>, Refusal>, hub: &mut Hub) {
        let world = &hub.world;
        let secret = self.member.as_mut().and_then(|member| member.conclude(outcome.as_deref().ok()));
        match outcome {
            Ok(account) => {
                let new_secret = secret.as_ref().map(|secret| secret.0.as_str());
                self.line.reply(Reply::Account { account: &account, new_secret }, world);
                self.line.reply(Reply::Done(Action::Account), world);
            }
            Err(Refusal::NotLoggedIn) => self.close(CloseReason::Revoked, hub),
            Err(refusal) => self.line.reply(Reply::Refused(Action::Account, refusal), world),
        }
    }

    fn accept_account(&mut self, account: &Account, attempt: &Attempt, world: &World) {
        (self.member, self.voice.muted_until_ms) = (Some(Member::new(account)), account.muted_until_ms);
        self.line.reply(Reply::Account { account, new_secret: attempt.new_secret(account) }, world);
    }

    fn accept_character(
        &mut self,
        grant: Grant,
        bequest: Option<Bequest>,
        attempt: &Attempt,
        hub: &mut Hub,
        now_ms: u64,
    ) {
        self.accept_account(&grant.account, attempt, &hub.world);
        let (name, new_secret) = (grant.character.name.clone(), attempt.new_secret(&grant.account));
        let (player, protocol) = (&**name.text(), self.protocol.name());
        let message = if bequest.is_some() { "resume" } else { "login" };
        info!(player, account = %grant.account.pass.account.0, connection = self.id.serial, protocol, peer = %self.peer, "{message}");
        self.line.reply(Reply::Accepted { name: player, new_secret }, &hub.world);
        // A roll that is being taken will arrive later, and must not undo this.
        hub.roll()
            .into_iter()
            .for_each(|roll| roll.push(Attendee { name: name.clone(), session: self.id, party: None }));
        hub.send(Mail::Directory(ToDirectory::Online { name, session: self.id }));

        let dialect = self.line.codec.dialect();
        let mut avatar = Avatar::new(grant, self.id, dialect, self.entropy.rng(), &hub.world, now_ms);
        match bequest {
            Some(bequest) => avatar.inherit(bequest, now_ms),
            None if attempt.reach == Reach::World => avatar.enter(hub, now_ms),
            None => {}
        }
        self.stage = Stage::Playing(avatar);
    }
}
