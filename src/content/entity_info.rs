//! Makes the [`EntityInfo`] of each kind of entity: its name, appearance and stats.

use std::sync::Arc;

use super::world::World;
use crate::model::{
    ActiveEffect, Aggression, Archetype, Character, DerivedStats, EntityInfo, Hook, Inventory, Kind,
    NpcTemplate, Object, ObjectTemplate, Pile,
};

pub fn player(
    world: &World,
    character: &Character,
    inventory: &Inventory,
    effects: &[ActiveEffect],
) -> EntityInfo {
    let class = world.class_of(&character.class, inventory);
    let mut appearance = character.appearance.clone();
    appearance.extend(class.appearance.clone());
    EntityInfo {
        kind: Kind::Player,
        name: character.name.text().clone(),
        archetype: class.clone(),
        appearance,
        derived_stats: world.player_stats(class, inventory, effects),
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

pub fn object(template: &ObjectTemplate, object: Object) -> EntityInfo {
    let archetype = template.archetype.clone();
    EntityInfo {
        kind: Kind::Object(object.into()),
        name: archetype.name.as_str().into(),
        appearance: archetype.appearance.clone(),
        derived_stats: DerivedStats::default(),
        archetype,
    }
}

pub fn pile(world: &World, pile: Arc<Pile>) -> EntityInfo {
    let id = &pile.stack.item;
    let template = world.item_catalog.items.get(id);
    let item_name = template.map_or(id, |item| &item.name);
    let own_name = pile.stack.data.built_in_fields().name;
    EntityInfo {
        name: own_name.map_or(item_name.clone(), Arc::from),
        archetype: Arc::new(Archetype { id: id.to_string(), ..Archetype::default() }),
        appearance: template.map(|item| ("model".into(), item.model)).into_iter().collect(),
        derived_stats: DerivedStats::default(),
        kind: Kind::Item(pile),
    }
}
