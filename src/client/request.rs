//! Shorthands for the messages that a client sends.

use glam::{Vec3, Vec3Swizzles};

use crate::model::bearing;
use crate::wire::{
    Animation, Button, Channel, Chat, ClientMessage, Custom, Hello, Merge, MoveInput, NewPassword, Order,
    PetOrder, Play, Portion, Proposal, Report, Sheet, Stack, Talk, VERSION, WindowAction, client_message,
    pet_order,
};

/// Something that a client asks of the server. A `Vec3` becomes a `Point` with `into`.
pub use crate::wire::client_message::Kind as Request;

impl Hello {
    /// Asks for a new guest, and a character of the same name.
    pub fn new(name: &str) -> Self {
        Self { version: VERSION, name: name.into(), ..Self::default() }
    }

    /// Asks for the account that has this secret. If the name is free, a new guest takes the secret as its
    /// own, provided that it has 32 bytes or more.
    pub fn returning(name: &str, secret: &str) -> Self {
        Self { secret: secret.into(), ..Self::new(name) }
    }

    /// Asks for a new account with a password.
    pub fn sign_up(name: &str, password: &str) -> Self {
        Self { sign_up: true, ..Self::with_password(name, password) }
    }

    /// Asks for the account that has this password.
    pub fn with_password(name: &str, password: &str) -> Self {
        Self { password: password.into(), ..Self::new(name) }
    }

    /// Asks for the character of this name, of the account that a token of the login service names.
    pub fn with_token(name: &str, token: &str) -> Self {
        Self { token: token.into(), ..Self::new(name) }
    }

    /// Asks for the world's text in a language, such as `de` or `pt-BR`.
    #[must_use]
    pub fn in_language(mut self, language: &str) -> Self {
        self.language = language.into();
        self
    }

    /// Asks for the world's items, abilities and effects, which [`View::catalog`](super::View::catalog) then has.
    #[must_use]
    pub fn with_catalog(mut self) -> Self {
        self.wants_catalog = true;
        self
    }

    /// Asks for the tick in every frame, which [`View::tick`](super::View::tick) then has.
    #[must_use]
    pub fn with_ticks(mut self) -> Self {
        self.wants_ticks = true;
        self
    }

    /// Names this run of the client with a random number. If it `is_resuming` after a lost connection, the login
    /// is refused while the character is being played on another client.
    #[must_use]
    pub fn as_client(mut self, client_id: u64, is_resuming: bool) -> Self {
        self.client_id = client_id;
        self.is_resuming = is_resuming;
        self
    }

    /// Makes the login stop in the lobby.
    #[must_use]
    pub fn for_lobby(mut self) -> Self {
        self.lobby = true;
        self
    }
}

impl Play {
    /// Asks for the account's character of this name, or a new one.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Stack {
    /// Part of the stack, to drop, destroy, split off or offer.
    pub fn portion(&self, count: u32) -> Portion {
        Portion { stack: self.id.clone(), count }
    }
}

impl client_message::Kind {
    /// A numbered movement input, which faces the way that it goes. An `offset` of zero stops. `last_received_tick` is
    /// [`View::tick`](super::View::tick).
    pub fn move_by(number: u32, offset: Vec3, last_received_tick: u64) -> Self {
        let heading = bearing(offset.xz());
        Self::MoveInput(MoveInput {
            number,
            offset: Some(offset.into()),
            heading,
            stops: offset == Vec3::ZERO,
            last_received_tick,
        })
    }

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

    /// Speaks to the player's party.
    pub fn tell_party(text: &str) -> Self {
        Self::chat(Channel::Party, "", text)
    }

    /// Speaks on a channel that a script has put the player in.
    pub fn tell_channel(channel: &str, text: &str) -> Self {
        Self::chat(Channel::Joined, channel, text)
    }

    /// Uses an action once. A `target` of 0 is the entity selected.
    pub fn act(button: Button, target: i32) -> Self {
        Self::Act(Order { button: button.into(), target, ..Order::default() })
    }

    /// Keeps using an action. A `target` of 0 is the entity selected.
    pub fn auto_attack(button: Button, target: i32) -> Self {
        Self::AutoAttack(Order { button: button.into(), target, ..Order::default() })
    }

    /// Uses one of the sheet's abilities. A `target` of 0 is the entity selected.
    pub fn cast(ability: &str, target: i32) -> Self {
        Self::Act(Order { ability: ability.into(), target, ..Order::default() })
    }

    /// Aims an ability that has a circle or a cone at a point.
    pub fn cast_at(ability: &str, point: Vec3) -> Self {
        Self::Act(Order { ability: ability.into(), point: Some(point.into()), ..Order::default() })
    }

    /// Gives the player's pet an order. `target` counts only for an attack.
    pub fn order_pet(kind: pet_order::Kind, target: i32) -> Self {
        Self::PetOrder(PetOrder { kind: kind.into(), target })
    }

    /// Presses a button of an open window. `values` are the ids of its inputs, and what they hold.
    pub fn press(window: &str, action: &str, values: &[(&str, &str)]) -> Self {
        let values = values.iter().map(|&(id, value)| (id.into(), value.into())).collect();
        Self::WindowAction(WindowAction { window: window.into(), action: action.into(), values })
    }

    /// Moves as many items as fit from one stack to another.
    pub fn combine(from: &Stack, into: &Stack) -> Self {
        Self::Merge(Merge { from: from.id.clone(), into: into.id.clone() })
    }

    /// Offers `portions` in a trade with the player whose entity id is `with`.
    pub fn offer(with: i32, portions: impl IntoIterator<Item = Portion>) -> Self {
        Self::Offer(Proposal { with, portions: portions.into_iter().collect() })
    }

    /// Talks to an NPC. An empty `choice` begins a dialogue.
    pub fn talk(npc: i32, choice: &str) -> Self {
        Self::Talk(Talk { npc, choice: choice.into() })
    }

    /// Sends a message of the game's own to its scripts.
    pub fn custom(name: &str, json: &str) -> Self {
        Self::Custom(Custom { name: name.into(), json: json.into() })
    }

    /// Shows an animation to everyone in view.
    pub fn animate(id: u8, value: f32) -> Self {
        Self::Animate(Animation { id: id.into(), value })
    }

    /// Changes the password. A guest has no `old` one.
    pub fn set_password(old: &str, new: &str) -> Self {
        Self::SetPassword(NewPassword { old: old.into(), new: new.into() })
    }

    /// Tells the operators about a player.
    pub fn report(name: &str, reason: &str) -> Self {
        Self::Report(Report { name: name.into(), reason: reason.into() })
    }

    /// Whether the server answers this item or script request with `done`, and not only when it refuses.
    pub(crate) fn is_always_answered(&self, sheet: &Sheet) -> bool {
        match self {
            Self::Chat(chat) => {
                let command = chat.text.strip_prefix('/').and_then(|line| line.split(' ').next());
                matches!(chat.channel(), Channel::Say | Channel::World)
                    && sheet.commands.iter().any(|name| Some(name.as_str()) == command)
            }
            Self::Talk(talk) => talk.npc != 0,
            Self::Equip(_)
            | Self::Unequip(_)
            | Self::Consume(_)
            | Self::PickUp(_)
            | Self::Drop(_)
            | Self::Destroy(_)
            | Self::Split(_)
            | Self::Merge(_)
            | Self::WindowAction(_)
            | Self::CloseWindow(_)
            | Self::Custom(_) => true,
            _ => false,
        }
    }

    fn chat(channel: Channel, to: &str, text: &str) -> Self {
        Self::Chat(Chat { channel: channel.into(), text: text.into(), to: to.into(), from: String::new() })
    }
}

impl From<Request> for ClientMessage {
    fn from(request: Request) -> Self {
        Self { kind: Some(request), request_id: 0 }
    }
}
