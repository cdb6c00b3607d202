//! Converts a player's private state to the messages that only its own client is sent.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Localized;
use super::catalog::{self, item};
use super::entities::{button, stack};
use super::wire::{self, widget};
use crate::content::World;
use crate::model::{
    Ability, Account, AccountKind, Button, CharacterSummary, Cooldowns, DerivedStats, Dialogue, Entity,
    EntityId, Hook, Inventory, Offer, Party, Stack, Text, Trade, Values, Widget, Window,
};
use crate::rules::Translator;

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
        revision: wire::REVISION,
        max_message_bytes: world.limits.frame_bytes,
    }
}

pub fn bag(inventory: &Inventory, context: Localized<'_>) -> wire::Bag {
    wire::Bag {
        stacks: inventory.stacks.iter().map(stack).collect(),
        size: context.world.item_rules.bag_size as u32,
        items: items(&inventory.stacks, context),
    }
}

pub fn sheet(entity: &Entity, experience: u64, context: Localized<'_>) -> wire::Sheet {
    let world = context.world;
    let stats = &entity.info.derived_stats;
    let of_buttons =
        Button::ALL.into_iter().filter_map(|it| Some((Some(it), stats.buttons[it as usize].as_ref()?)));
    let is_on_button = |id| stats.buttons.iter().flatten().any(|ability| ability.id == id);
    let others = world.abilities.known(stats).filter(|it| !is_on_button(it.id.clone())).map(|it| (None, it));
    let levels =
        (stats.level < world.combat.max_level).then(|| stats.level - entity.info.archetype.level + 1);
    wire::Sheet {
        experience,
        next_level_experience: levels.map_or(0, |levels| world.combat.experience_for(levels)),
        stats: stats.stats.clone(),
        abilities: of_buttons.chain(others).map(|(which, it)| ability(it, which, stats, context)).collect(),
        commands: world.scripts.keys(Hook::Command).cloned().collect(),
    }
}

fn ability(
    ability: &Ability,
    which: Option<Button>,
    stats: &DerivedStats,
    context: Localized<'_>,
) -> wire::Ability {
    wire::Ability {
        button: which.map(button).unwrap_or_default().into(),
        has_button: which.is_some(),
        range_m: context.world.combat.range_m(stats, ability),
        ..catalog::ability(ability, context)
    }
}

pub fn cooldowns(cooldowns: &Cooldowns) -> wire::Cooldowns {
    wire::Cooldowns {
        ready_ms: cooldowns.iter().map(|(group, ready_ms)| (group.to_string(), ready_ms)).collect(),
    }
}

pub fn channels(channels: &BTreeMap<Arc<str>, bool>) -> wire::Channels {
    wire::Channels {
        can_chat: channels.iter().map(|(name, may_chat)| (name.to_string(), *may_chat)).collect(),
    }
}

pub fn window(name: &str, window: Option<&Window>, context: Localized<'_>) -> wire::Window {
    wire::Window {
        name: name.into(),
        is_open: window.is_some(),
        title: window.map(|window| context.translator.text(&window.title)).unwrap_or_default(),
        widgets: widgets(window.map_or(&[], |window| &window.widgets), context),
    }
}

fn widgets(all: &[Widget], context: Localized<'_>) -> Vec<wire::Widget> {
    let translator = context.translator;
    let kind = |widget: &Widget| match widget {
        Widget::Text(text) => widget::Kind::Text(translator.text(text)),
        Widget::Item { item: id, count, data } => widget::Kind::Item(widget::ItemView {
            item: id.to_string(),
            count: *count,
            details: Some(item(id, context)),
            data: data.json().unwrap_or_default().into(),
        }),
        Widget::Button { text, action, is_enabled } => widget::Kind::Button(widget::ActionButton {
            text: translator.text(text),
            action: action.clone(),
            is_enabled: *is_enabled,
        }),
        Widget::Input { id, label, value } => widget::Kind::Input(widget::Input {
            id: id.clone(),
            label: translator.text(label),
            value: value.clone(),
        }),
        Widget::List { is_horizontal, widgets: children } => widget::Kind::List(widget::List {
            is_horizontal: *is_horizontal,
            widgets: widgets(children, context),
        }),
    };
    all.iter().map(|widget| wire::Widget { kind: Some(kind(widget)) }).collect()
}

pub fn trading(
    trade: Option<&Trade>,
    trade_requesters: &[EntityId],
    context: Localized<'_>,
) -> wire::Trading {
    let offer = |offer: &Offer, is_accepted| wire::Offer {
        number: offer.number.0,
        stacks: offer.stacks.iter().map(|offered| stack(&offered.stack)).collect(),
        is_accepted,
    };
    let offers = trade.into_iter().flat_map(|trade| trade.theirs.iter().chain([&trade.mine]));
    wire::Trading {
        items: items(offers.flat_map(|offer| &offer.stacks).map(|offered| &offered.stack), context),
        with: trade.map_or(0, |trade| trade.with.0),
        mine: trade.map(|trade| offer(&trade.mine, trade.is_accepted_by_them())),
        theirs: trade
            .and_then(|trade| trade.theirs.as_ref().map(|theirs| offer(theirs, trade.mine.accepts(theirs)))),
        suitors: trade_requesters.iter().map(|id| id.0).collect(),
    }
}

pub fn dialogue(Dialogue { npc, text, choices }: &Dialogue, translator: Translator<'_>) -> wire::Dialogue {
    let choice = |(id, text): &(String, Text)| wire::Choice { id: id.clone(), text: translator.text(text) };
    wire::Dialogue { npc: npc.0, text: translator.text(text), choices: choices.iter().map(choice).collect() }
}

pub fn party(party: &Party) -> wire::Party {
    wire::Party { id: party.id.0, members: party.members.iter().map(|name| name.to_string()).collect() }
}

fn items<'a>(stacks: impl IntoIterator<Item = &'a Stack>, context: Localized<'_>) -> Values<wire::Item> {
    stacks.into_iter().map(|stack| (stack.item.to_string(), item(&stack.item, context))).collect()
}
