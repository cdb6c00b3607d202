//! From a client's bytes to requests.

use glam::Vec2;
use prost::Message;

use super::split_frame;
use super::wire::client_message::Kind;
use super::wire::{self, ClientMessage, VERSION};
use crate::content::Wish;
use crate::model::{Channel, CloseReason, Command, EntityId};
use crate::protocol::{LoginRequest, Proof, Request};

const MAX_FRAME_BYTES: usize = 4096;

pub fn decode(bytes: &[u8]) -> Result<Option<(Request, usize)>, CloseReason> {
    let Some((frame, length)) = split_frame(bytes, MAX_FRAME_BYTES).map_err(malformed)? else {
        return Ok(None);
    };
    let kind = ClientMessage::decode(frame).map_err(malformed)?.kind;
    Ok(Some((kind.map_or(Ok(Request::Unknown), request)?, length)))
}

fn request(kind: Kind) -> Result<Request, CloseReason> {
    Ok(match kind {
        Kind::Hello(hello) => Request::Login(login(hello)?),
        Kind::Ping(nonce) => Request::Ping(nonce),
        Kind::MoveTo(point) => Request::Command(Command::MoveTo(point.into())),
        Kind::Steer(point) => Request::Command(Command::Steer(Vec2::new(point.x, point.z))),
        Kind::GoTo(point) => Request::Command(Command::GoTo(point.into())),
        Kind::Turn(heading) => Request::Command(Command::Turn(heading)),
        Kind::ShowDirection(point) => Request::Command(Command::ShowDirection(point.into())),
        Kind::Animate(wire::Animation { id, value }) => {
            let id = id.try_into().map_err(|_| malformed(format!("the animation id {id} is over 255")))?;
            Request::Command(Command::Animate { id, value })
        }
        Kind::Chat(chat) => {
            let channel = match wire::Channel::try_from(chat.channel) {
                Ok(wire::Channel::Say) => Channel::Say,
                Ok(wire::Channel::World) => Channel::World,
                Ok(wire::Channel::Whisper) => Channel::Whisper { to: chat.to },
                Err(_) => return Ok(Request::Unknown),
            };
            Request::Chat(channel, chat.text)
        }
        Kind::Target(id) => Request::Command(Command::Target((id != 0).then_some(EntityId(id)))),
    })
}

fn login(hello: wire::Hello) -> Result<LoginRequest, CloseReason> {
    if hello.version != VERSION {
        return Err(CloseReason::Version { asked: hello.version, supported: VERSION });
    }
    let given = |text: String| (!text.is_empty()).then_some(text);
    let wish = Wish { class: given(hello.class), appearance: hello.appearance };
    Ok(LoginRequest { name: hello.name, proof: Proof::Secret(given(hello.secret)), wish, enters: true })
}

fn malformed(cause: impl ToString) -> CloseReason {
    CloseReason::Malformed(cause.to_string())
}
