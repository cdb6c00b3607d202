//! Checks a line of chat or a party request, and routes it.

use std::sync::Arc;

use super::Hub;
use super::chat_hook::Rejection;
use super::pending_requests::Responder;
use super::player_handle::PlayerHandle;
use crate::model::{
    Channel, ChatLine, ClientCommand, ClientRequestId, Envelope, Hook, Limit, Message, Name, Notice,
    PartyRequest, Publication, RateLimiter, Refusal, ScriptCommand, ToDirectory,
};
use crate::script::Subject;

/// One connection's chat rate limit and mute.
#[derive(Default)]
pub struct ChatLimiter {
    limiter: RateLimiter,
    pub muted_until_ms: u64,
}

impl ChatLimiter {
    pub fn send_chat(
        &mut self,
        speaker: &mut PlayerHandle,
        channel: Channel,
        text: String,
        request_id: Option<ClientRequestId>,
        hub: &mut Hub,
        now_ms: u64,
    ) -> Result<Responder, Rejection> {
        if text.len() > Message::MAX_BYTES {
            return Err(Refusal::TooLong.into());
        }
        if let Some(command) = slash_command(&channel, &text, hub) {
            self.take_permit(hub, now_ms)?;
            return Ok(speaker.queue_request(ClientCommand::Script(command)));
        }
        self.check_may_speak(speaker, &channel, now_ms)?;
        self.take_permit(hub, now_ms)?;
        route(speaker, channel, text, request_id, hub, now_ms)
    }

    /// Sends a line that a script has spoken for the player. The command that ran the script has taken the permit.
    pub fn send_scripted_chat(
        &self,
        speaker: &mut PlayerHandle,
        channel: Channel,
        text: String,
        hub: &mut Hub,
        now_ms: u64,
    ) -> Result<(), Rejection> {
        self.check_may_speak(speaker, &channel, now_ms)?;
        route(speaker, channel, text, None, hub, now_ms).map(drop)
    }

    fn check_may_speak(&self, speaker: &PlayerHandle, channel: &Channel, now_ms: u64) -> Result<(), Refusal> {
        match channel {
            _ if now_ms < self.muted_until_ms => Err(Refusal::Muted),
            Channel::Joined(name)
                if speaker.state.player_script.channels.get(name.as_str()) != Some(&true) =>
            {
                Err(Refusal::NotInChannel)
            }
            _ => Ok(()),
        }
    }

    /// Sends a party request to the directory. An invitation takes another player's attention, so it counts as chat.
    pub fn request_party(
        &mut self,
        speaker: &PlayerHandle,
        request: PartyRequest,
        request_id: Option<ClientRequestId>,
        hub: &mut Hub,
        now_ms: u64,
    ) -> Result<Responder, Refusal> {
        self.take_permit(hub, now_ms)?;
        Ok(send_party_request(speaker, request, request_id, hub))
    }

    pub fn take_permit(&mut self, hub: &Hub, now_ms: u64) -> Result<(), Refusal> {
        let limits = &hub.world.limits;
        let is_allowed = self.limiter.take(limits.chat_rate(), now_ms);
        if is_allowed { Ok(()) } else { Err(Refusal::TooFast(Limit::Chat(limits.chat_per_s))) }
    }
}

/// Passes a line through `on.chat`, logs it, and sends it to those who hear it.
fn route(
    speaker: &mut PlayerHandle,
    channel: Channel,
    text: String,
    request_id: Option<ClientRequestId>,
    hub: &mut Hub,
    now_ms: u64,
) -> Result<Responder, Rejection> {
    let from = speaker.name.text().clone();
    let subject = Subject::player(speaker.character, &speaker.entity, &speaker.state);
    let text: Arc<str> =
        hub.chat_hook.filter(Some(subject), channel.name(), text, &hub.world, now_ms)?.into();
    hub.send(Envelope::Directory(ToDirectory::Said(log_entry(&channel, &from, &text, now_ms))));
    Ok(match channel {
        Channel::Say => speaker.queue_request(ClientCommand::Say(text)),
        Channel::World => {
            hub.send(Envelope::Directory(ToDirectory::Broadcast(Message::World { from, text })));
            Responder::Session
        }
        Channel::Joined(name) => {
            let channel: Arc<str> = name.into();
            let notice = Notice::Message(Message::Joined { channel: channel.clone(), from, text });
            hub.send(Envelope::Directory(ToDirectory::Publish(Publication {
                channel: Some(channel),
                notice,
            })));
            Responder::Session
        }
        Channel::Party => send_party_request(speaker, PartyRequest::Say(text), request_id, hub),
        Channel::Whisper { to } => {
            let to = Name::parse(&to).ok_or(Refusal::NotOnline)?;
            let session = speaker.session;
            hub.send(Envelope::Directory(ToDirectory::Whisper { session, request_id, from, to, text }));
            Responder::Directory
        }
    })
}

/// Parses a line like `/name text`, if a script has that command.
fn slash_command(channel: &Channel, line: &str, hub: &Hub) -> Option<ScriptCommand> {
    let line = line.strip_prefix('/').filter(|_| matches!(channel, Channel::Say | Channel::World))?;
    let (name, text) = line.split_once(' ').unwrap_or((line, ""));
    hub.world
        .scripts
        .has(Hook::Command, name)
        .then(|| ScriptCommand::Slash { name: name.into(), text: text.trim().into() })
}

fn send_party_request(
    speaker: &PlayerHandle,
    request: PartyRequest,
    request_id: Option<ClientRequestId>,
    hub: &mut Hub,
) -> Responder {
    let from = speaker.name.clone();
    hub.send(Envelope::Directory(ToDirectory::Party { session: speaker.session, request_id, from, request }));
    Responder::Directory
}

/// The chat log's entry for a line.
fn log_entry(channel: &Channel, from: &Arc<str>, text: &Arc<str>, at_ms: u64) -> ChatLine {
    let to = if let Channel::Whisper { to } = channel { to.as_str() } else { "" };
    ChatLine {
        at_ms,
        from: from.clone(),
        channel: channel.name().into(),
        to: to.chars().take(Name::MAX_CHARS).collect(),
        text: text.clone(),
    }
}
