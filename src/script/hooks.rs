//! The table of hooks: the name that scripts use for each, and the kind of key that it takes.

use crate::model::Hook;

/// What a hook's key names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    None,
    Npc,
    Item,
    Area,
    /// A name that the script chooses.
    Name,
    Version,
}

pub const HOOKS: [(&str, Hook, Key); 16] = [
    ("talk", Hook::Talk, Key::Npc),
    ("use", Hook::Use, Key::Item),
    ("command", Hook::Command, Key::Name),
    ("message", Hook::Message, Key::Name),
    ("enter", Hook::Enter, Key::Area),
    ("leave", Hook::Leave, Key::Area),
    ("kill", Hook::Kill, Key::Npc),
    ("login", Hook::Login, Key::None),
    ("migrate", Hook::Migrate, Key::Version),
    ("player_damage", Hook::PlayerDamage, Key::None),
    ("player_death", Hook::PlayerDeath, Key::None),
    ("spawn", Hook::Spawn, Key::Npc),
    ("think", Hook::Think, Key::Npc),
    ("damage", Hook::Damage, Key::Npc),
    ("death", Hook::Death, Key::Npc),
    ("timer", Hook::Timer, Key::Name),
];
