//! A test's player: its connection, and what it has been told over all its logins.

use serde_json::Value;

use crate::client::News;
use crate::model::CharacterId;
use crate::sim::ClientId;
use crate::wire::{Refused, event, notice};

/// A player's index in its [`TestServer`](super::server::TestServer). It stays the same through logouts and crashes.
#[derive(Clone, Copy)]
pub struct PlayerId(pub usize);

#[derive(Default)]
pub struct TestPlayer {
    pub name: String,
    /// `None` until the player has first entered the world.
    pub character: Option<CharacterId>,
    /// Empty for the world's default class.
    pub class: String,
    /// Empty for the world's default language.
    pub language: String,
    /// `None` while the player is logged out.
    pub client: Option<ClientId>,
    pub screen_messages: Vec<String>,
    pub chat_lines: Vec<String>,
    /// The name and the value of each custom message.
    pub custom_messages: Vec<(String, Value)>,
    /// The answers since the last request.
    pub answers: Vec<Result<(), Refused>>,
    /// Why the server has refused the last login or closed its connection.
    pub disconnect_reason: Option<String>,
}

impl TestPlayer {
    pub fn record(&mut self, news: News) {
        match news {
            News::Event(_, event::Kind::Said(text)) => self.chat_lines.push(text),
            News::Notice(notice::Kind::Chat(chat)) => self.chat_lines.push(chat.text),
            News::Notice(notice::Kind::OnScreen(text)) => self.screen_messages.push(text),
            News::Notice(notice::Kind::Custom(custom)) => {
                // An empty text is the protocol's null.
                self.custom_messages
                    .push((custom.name, serde_json::from_str(&custom.json).unwrap_or_default()));
            }
            News::Notice(notice::Kind::Done(_)) => self.answers.push(Ok(())),
            News::Notice(notice::Kind::Refused(refused)) => self.answers.push(Err(refused)),
            News::Notice(notice::Kind::LoginRefused(refused)) => {
                self.disconnect_reason = Some(refused.detail)
            }
            News::Notice(notice::Kind::Goodbye(goodbye)) => self.disconnect_reason = Some(goodbye.detail),
            _ => {}
        }
    }
}
