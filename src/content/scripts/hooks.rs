//! What scripts call each hook, and what its key must be.

use toml::Spanned;

use super::ANY;
use crate::content::checker::{Checker, Span};
use crate::content::world::World;
use crate::model::Hook;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    None,
    Npc,
    Item,
    Area,
    /// Of the script's own choosing.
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

pub fn check_key(hook: Hook, key: &str, span: &Span, world: &World, checker: &mut Checker<'_>) {
    let id = Spanned::new(span.clone(), key.to_owned());
    match HOOKS.iter().find(|(_, it, _)| *it == hook).map_or(Key::None, |(.., kind)| *kind) {
        Key::None => {}
        Key::Npc if key == ANY => {}
        Key::Npc => _ = checker.resolved("NPC", &id, world.npc_ids.get(key), &world.npc_ids),
        Key::Item => {
            if world.item_catalog.item(&id, checker).is_some_and(|item| item.consumable.is_some()) {
                checker
                    .error(span, format!("the item {key:?} has a `use` of its own; keep that or this hook"));
            }
        }
        Key::Area => {
            let ids = || world.maps.iter().flat_map(|map| &map.areas).map(|area| &*area.id);
            // It may be on a map that could not be read.
            if checker.lost_ids.is_empty() {
                checker.resolved("area", &id, ids().find(|id| *id == key), ids());
            }
        }
        Key::Name if key == ANY || key.contains([' ', '/']) => {
            checker.error(span, format!("the name {key:?} must be one word, with no `/`"))
        }
        Key::Name => checker.name(span, "name", key),
        Key::Version if key.parse::<u32>().is_ok_and(|it| it > 0 && it.to_string() == key) => {}
        Key::Version => checker.error(span, format!("the version {key:?} must be a whole number above 0")),
    }
}
