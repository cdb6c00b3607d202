//! From a client's bytes to what its session does about them.

use super::{Session, Stage};
use crate::edge::Hub;
use crate::model::{CloseReason, Limit, LoginRefusal, Refusal};
use crate::protocol::{Context, Reply, Request};

impl Session {
    pub fn wants_input(&self) -> bool {
        !self.is_closed() && self.input_end.is_none() && self.input.len() < self.max_unread_bytes
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        self.input.extend_from_slice(bytes);
    }

    pub fn receive_end(&mut self, reason: CloseReason) {
        self.input_end.get_or_insert(reason);
    }

    pub(super) fn read(&mut self, hub: &mut Hub, now_ms: u64) -> Result<(), CloseReason> {
        let mut used = 0;
        while self.is_listening() && used < self.input.len() {
            let player = if let Stage::Playing(it) = &self.stage {
                Some((&it.entity, &*it.kit.holdings))
            } else {
                None
            };
            let context =
                Context { world: &hub.world, table: &hub.table, player, out: &mut self.line.output.unsent };
            let Some((request, length)) = self.line.codec.decode(&self.input[used..], context)? else {
                break;
            };
            (used, self.heard_ms) = (used + length, now_ms);
            if !matches!(request, Request::Answer)
                && !self.commands.take(hub.world.limits.command_rate(), now_ms)
            {
                return Err(CloseReason::Limit(Limit::Commands(hub.world.limits.commands_per_s)));
            }
            self.act(request, hub, now_ms)?;
        }
        self.input.drain(..used);
        if self.is_listening() {
            self.input_end.take().map_or_else(|| self.check_patience(hub, now_ms), Err)
        } else {
            // It is the server that is behind, so the client is not idle.
            self.heard_ms = now_ms;
            Ok(())
        }
    }

    fn check_patience(&self, hub: &Hub, now_ms: u64) -> Result<(), CloseReason> {
        let (limits, idle_s) = (&hub.world.limits, hub.world.settings.idle_timeout_s);
        let has_passed = |since_ms: u64, seconds: u32| now_ms > since_ms + u64::from(seconds) * 1000;
        if self.member.is_none() && self.failed_logins >= limits.failed_logins {
            Err(CloseReason::Limit(Limit::FailedLogins(limits.failed_logins)))
        } else if self.member.is_none() && has_passed(self.opened_ms, limits.login_s) {
            Err(CloseReason::Limit(Limit::LoginTime(limits.login_s)))
        } else if has_passed(self.heard_ms, idle_s) && self.line.codec.dialect().can_ping() {
            Err(CloseReason::Idle(idle_s))
        } else {
            Ok(())
        }
    }

    fn is_listening(&self) -> bool {
        match &self.stage {
            // What follows a change to the account may depend on it.
            Stage::Outside => self.member.as_ref().is_none_or(|member| !member.is_busy()),
            Stage::Playing(avatar) => !self.is_closed() && avatar.has_room(),
            Stage::LoggingIn(_) | Stage::Finished => false,
        }
    }

    fn act(&mut self, request: Request, hub: &mut Hub, now_ms: u64) -> Result<(), CloseReason> {
        match (&self.stage, self.member.as_ref().map(|member| member.pass), request) {
            (.., Request::LogOut) => return Err(CloseReason::LoggedOut),
            (.., Request::Ping(nonce)) => self.line.reply(Reply::Pong { nonce, now_ms }, &hub.world),
            (_, None, Request::Login(request)) => {
                self.check_patience(hub, now_ms)?;
                self.begin_login(*request, hub);
            }
            (Stage::Outside, Some(pass), Request::Play { name, wish }) => {
                self.begin_play(pass, &name, wish, &hub.world)
            }
            (_, None, Request::Play { .. }) => self.refuse_login(&LoginRefusal::NotLoggedIn, &hub.world),
            (.., Request::Login(_) | Request::Play { .. }) => {
                self.refuse_login(&LoginRefusal::AlreadyLoggedIn, &hub.world)
            }
            (.., request) => {
                let action = request.action();
                if let Err(refusal) = self.forward(request, hub, now_ms) {
                    self.line.reply(Reply::Refused(action, refusal), &hub.world);
                }
            }
        }
        Ok(())
    }

    fn forward(&mut self, request: Request, hub: &mut Hub, now_ms: u64) -> Result<(), Refusal> {
        match (&mut self.stage, &mut self.member, request) {
            (Stage::Playing(avatar), _, Request::Command(command)) if avatar.is_in_world() => {
                avatar.command(command)
            }
            (Stage::Playing(avatar), _, Request::Commands(commands)) if avatar.is_in_world() => {
                commands.into_iter().for_each(|command| avatar.command(command))
            }
            (Stage::Playing(avatar), _, Request::Enter) => avatar.enter(hub, now_ms),
            (Stage::Playing(avatar), _, Request::Chat(channel, text)) => {
                self.voice.say(avatar, channel, text, hub, now_ms)?
            }
            (Stage::Playing(avatar), _, Request::Party(request)) => {
                self.voice.ask(avatar, request, hub, now_ms)?
            }
            (_, Some(member), Request::Account(request)) => {
                self.voice.pay(hub, now_ms)?;
                member.ask(request, &mut self.entropy)?;
            }
            (.., Request::Nothing | Request::Answer | Request::Enter) => {}
            (.., Request::Unknown) => return Err(Refusal::Unsupported),
            _ => return Err(Refusal::NotLoggedIn),
        }
        Ok(())
    }
}
