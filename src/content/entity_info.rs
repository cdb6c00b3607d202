//! Makes the [`EntityInfo`] of each kind of entity: its name, appearance and build.

use std::sync::Arc;

use super::world::World;
use crate::model::{
    ActiveEffect, Aggression, Archetype, Character, DerivedStats, EntityInfo, Hook, Inventory, Kind,
    NpcTemplate, Pile,
};

pub fn player(
    world: &World,
    character: &Character,
    inventory: &Inventory,
    effects: &[ActiveEffect],
) -> EntityInfo {
    let class = world.classes.get(&character.class);
    let mut appearance = character.appearance.clone();
    appearance.extend(class.archetype.appearance.clone());
    EntityInfo {
        kind: Kind::Player,
        name: character.name.text().clone(),
        archetype: class.archetype.clone(),
        appearance,
        derived_stats: world.player_stats(&class.archetype, inventory, effects),
    }
}

pub fn npc(world: &World, template: &NpcTemplate) -> EntityInfo {
    let archetype = template.archetype.clone();
    EntityInfo {
        kind: Kind::Npc {
            is_attackable: template.aggression != Aggression::Unattackable,
            talks: world.scripts.has(Hook::Talk, &archetype.id),
        },
        name: archetype.name.as_str().into(),
        appearance: archetype.appearance.clone(),
        derived_stats: world.stat_rules().npc_stats(template, &[]),
        archetype,
    }
}

pub fn pile(world: &World, pile: Arc<Pile>) -> EntityInfo {
    let id = &pile.stack.item;
    let template = world.item_catalog.items.get(id);
    EntityInfo {
        name: template.map_or(id, |item| &item.name).clone(),
        archetype: Arc::new(Archetype { id: id.to_string(), ..Archetype::default() }),
        appearance: template.map(|item| ("model".into(), item.model)).into_iter().collect(),
        derived_stats: DerivedStats::default(),
        kind: Kind::Item(pile),
    }
}
