//! Describes a world's items, abilities and effects.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::entities::{ability_kind, ability_name};
use super::{Localized, wire};
use crate::content::World;
use crate::model::{Ability, Effect, Hook, Values};

/// The most entries of each kind in one part of the catalog. A part is sent in one tick, to a client that may be slow.
const PART_ENTRIES: usize = 256;

pub fn catalog_part_count(world: &World) -> u32 {
    let longest =
        world.item_catalog.items.len().max(world.item_catalog.effects.len()).max(world.abilities.0.len());
    longest.div_ceil(PART_ENTRIES).max(1) as u32
}

pub fn part(part: u32, context: Localized<'_>) -> wire::Catalog {
    let world = context.world;
    wire::Catalog {
        part,
        is_last: part + 1 == catalog_part_count(world),
        items: describe_part(&world.item_catalog.items, part, |id, _| item(id, context)),
        abilities: describe_part(&world.abilities.0, part, |_, template| ability(&template.ability, context)),
        effects: describe_part(&world.item_catalog.effects, part, |_, it| effect(it, context)),
    }
}

fn describe_part<T, Described>(
    all: &BTreeMap<Arc<str>, T>,
    part: u32,
    describe: impl Fn(&str, &T) -> Described,
) -> Values<Described> {
    let entries = all.iter().skip(part as usize * PART_ENTRIES).take(PART_ENTRIES);
    entries.map(|(id, entry)| (id.to_string(), describe(id, entry))).collect()
}

/// Describes an item. One that the world no longer has is kept, under its id.
pub fn item(id: &str, Localized { world, translator }: Localized<'_>) -> wire::Item {
    match world.item_catalog.items.get(id) {
        None => wire::Item { name: id.into(), ..Default::default() },
        Some(item) => wire::Item {
            name: translator.name("item", id, &item.name),
            max_count: item.max_stack,
            slot: item.slot.as_deref().unwrap_or_default().into(),
            is_consumable: item.consumable.is_some() || world.scripts.has(Hook::Use, id),
            stats: item.stats.clone(),
        },
    }
}

/// Describes an ability, apart from what depends on its user.
pub fn ability(ability: &Ability, context: Localized<'_>) -> wire::Ability {
    let description = context.world.abilities.0.get(&ability.id).map_or("", |template| &template.description);
    wire::Ability {
        id: ability.id.to_string(),
        name: ability_name(&ability.id, context),
        description: context.translator.attribute("ability", &ability.id, "description", description),
        button: wire::Button::default().into(),
        has_button: false,
        kind: ability_kind(ability.kind).into(),
        is_aimed: ability.is_aimed(),
        range_m: ability.range_m.unwrap_or(0.0),
        radius_m: ability.radius_m,
        angle_deg: ability.angle_deg.unwrap_or(0.0),
        cast_ms: ability.cast_ms.unwrap_or(0),
        cooldown_ms: ability.cooldown_ms,
        cooldown_group: ability.cooldown_group.to_string(),
        cost: ability.cost.clone(),
        ammo: ability.ammo.as_deref().unwrap_or_default().into(),
    }
}

fn effect(effect: &Effect, context: Localized<'_>) -> wire::Effect {
    wire::Effect {
        name: context.translator.name("effect", &effect.id, &effect.name),
        duration_ms: effect.duration_ms,
        max_stacks: effect.max_stacks,
        is_harmful: effect.is_harmful,
        stats: effect.stats.clone(),
        speed: effect.speed,
        stuns: effect.stuns,
    }
}
