//! Shorthands for the messages that a client sends.

use crate::wire::{Animation, Channel, Chat, ClientMessage, Hello, VERSION, client_message};

/// Something that a client asks of the server. A `Vec3` becomes a `Point` with `into`.
pub use crate::wire::client_message::Kind as Request;

impl Hello {
    /// Asks for a new character with this name.
    pub fn new(name: &str) -> Self {
        Self { version: VERSION, name: name.into(), ..Self::default() }
    }

    /// Asks for the character that has this secret. If the name is free, a new character takes the secret
    /// as its own, provided that it has 32 bytes or more.
    pub fn returning(name: &str, secret: &str) -> Self {
        Self { secret: secret.into(), ..Self::new(name) }
    }
}

impl client_message::Kind {
    /// Speaks to everyone in view.
    pub fn say(text: &str) -> Self {
        Self::chat(Channel::Say, "", text)
    }

    /// Speaks to everyone online.
    pub fn shout(text: &str) -> Self {
        Self::chat(Channel::World, "", text)
    }

    /// Speaks to one player.
    pub fn whisper(to: &str, text: &str) -> Self {
        Self::chat(Channel::Whisper, to, text)
    }

    /// Shows an animation to everyone in view.
    pub fn animate(id: u8, value: f32) -> Self {
        Self::Animate(Animation { id: id.into(), value })
    }

    fn chat(channel: Channel, to: &str, text: &str) -> Self {
        Self::Chat(Chat { channel: channel.into(), text: text.into(), to: to.into(), from: String::new() })
    }
}

impl From<Request> for ClientMessage {
    fn from(request: Request) -> Self {
        Self { kind: Some(request) }
    }
}
