//! Converts a player's private state to the messages that only its own client is sent.

use super::entities::{ability_kind, button, stack};
use super::wire;
use crate::content::World;
use crate::model::{
    Ability, Account, AccountKind, Button, CharacterSummary, Dialogue, Entity, EntityId, Hook, Inventory,
    Offer, Party, Stack, Trade, Values,
};

pub fn account(account: &Account, new_secret: Option<&str>, world: &World) -> wire::Account {
    let character = |CharacterSummary { name, class, appearance, experience }| wire::Character {
        level: world.combat.level(world.classes.get(&class).archetype.level, experience),
        name,
        class,
        appearance,
    };
    let kind = match account.kind {
        AccountKind::Guest => wire::account::Kind::Guest,
        AccountKind::Password => wire::account::Kind::Password,
        AccountKind::Token => wire::account::Kind::Token,
    };
    wire::Account {
        name: account.name.clone(),
        kind: kind.into(),
        secret: new_secret.unwrap_or_default().into(),
        characters: account.characters.iter().cloned().map(character).collect(),
        max_characters: world.accounts.characters,
        ignored: account.ignored.iter().map(ToString::to_string).collect(),
        world: world.identity().into(),
    }
}

pub fn bag(inventory: &Inventory, world: &World) -> wire::Bag {
    wire::Bag {
        stacks: inventory.stacks.iter().map(stack).collect(),
        size: world.item_rules.bag_size as u32,
        items: items(&inventory.stacks, world),
    }
}

pub fn sheet(entity: &Entity, experience: u64, world: &World) -> wire::Sheet {
    let derived_stats = &entity.info.derived_stats;
    let rules = &world.combat;
    let describe = |(which, ability): (Button, &Ability)| wire::Ability {
        button: button(which).into(),
        kind: ability_kind(ability.kind).into(),
        range_m: world.combat.range_m(derived_stats, ability),
        cooldown_ms: ability.cooldown_ms,
        cost: ability.cost.clone(),
        ammo: ability.ammo.as_deref().unwrap_or_default().into(),
    };
    let abilities = Button::ALL
        .into_iter()
        .filter_map(|which| Some((which, derived_stats.abilities[which as usize].as_deref()?)));
    let next = (derived_stats.level < rules.max_level)
        .then(|| derived_stats.level - entity.info.archetype.level + 1);
    wire::Sheet {
        experience,
        next_level_experience: next.map_or(0, |levels| rules.experience_for(levels)),
        stats: derived_stats.stats.clone(),
        abilities: abilities.map(describe).collect(),
        commands: world.scripts.keys(Hook::Command).cloned().collect(),
    }
}

pub fn trading(trade: Option<&Trade>, trade_requesters: &[EntityId], world: &World) -> wire::Trading {
    let offer = |offer: &Offer, is_accepted| wire::Offer {
        number: offer.number.0,
        stacks: offer.stacks.iter().map(|offered| stack(&offered.stack)).collect(),
        is_accepted,
    };
    let offers = trade.into_iter().flat_map(|trade| trade.theirs.iter().chain([&trade.mine]));
    wire::Trading {
        items: items(offers.flat_map(|offer| &offer.stacks).map(|offered| &offered.stack), world),
        with: trade.map_or(0, |trade| trade.with.0),
        mine: trade.map(|trade| offer(&trade.mine, trade.is_accepted_by_them())),
        theirs: trade
            .and_then(|trade| trade.theirs.as_ref().map(|theirs| offer(theirs, trade.mine.accepts(theirs)))),
        suitors: trade_requesters.iter().map(|id| id.0).collect(),
    }
}

pub fn dialogue(Dialogue { npc, text, choices }: &Dialogue) -> wire::Dialogue {
    let choices = choices.iter().cloned().map(|(id, text)| wire::Choice { id, text }).collect();
    wire::Dialogue { npc: npc.0, text: text.clone(), choices }
}

pub fn party(party: &Party) -> wire::Party {
    wire::Party { id: party.id.0, members: party.members.iter().map(|name| name.to_string()).collect() }
}

fn items<'a>(stacks: impl IntoIterator<Item = &'a Stack>, world: &World) -> Values<wire::Item> {
    // An item that the world no longer has is kept, under its id.
    let describe = |Stack { item: id, .. }: &Stack| match world.item_catalog.items.get(id) {
        None => wire::Item { name: id.to_string(), ..Default::default() },
        Some(item) => wire::Item {
            name: item.name.to_string(),
            max_count: item.max_stack,
            slot: item.slot.as_deref().unwrap_or_default().into(),
            is_consumable: item.consumable.is_some() || world.scripts.has(Hook::Use, id),
            stats: item.stats.clone(),
        },
    };
    stacks.into_iter().map(|stack| (stack.item.to_string(), describe(stack))).collect()
}
