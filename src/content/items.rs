//! Checks item templates, their actions, effects, and what NPCs drop.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Spanned;

use super::abilities::{build_ability, resolve_abilities, resolve_ability, resolve_effect};
use super::checker::Checker;
use super::rule_checks::{MAX_SECONDS, seconds_to_ms};
use super::schema;
use super::settings::Settings;
use crate::model::{Ability, AbilityKind, Button, Effect};
use crate::rules::{AbilityCatalog, Consumable, Item, ItemCatalog, ItemRules, LootDrop};

const MAX_STACK: u32 = 1_000_000_000;
const MAX_EFFECT_STACKS: u32 = 1000;

/// Looks up an item, and reports an unknown id.
pub fn resolve_item<'a>(
    catalog: &'a ItemCatalog,
    id: &schema::Id,
    checker: &mut Checker<'_>,
) -> Option<&'a Item> {
    checker.check_reference("item", id, catalog.items.get(id.get_ref().as_str()), catalog.items.keys())
}

pub fn build_effects(
    entries: Vec<schema::Effect>,
    checker: &mut Checker<'_>,
) -> BTreeMap<Arc<str>, Arc<Effect>> {
    checker.check_ids("effect", entries.iter().map(|effect| &effect.id));
    entries
        .into_iter()
        .map(|entry| build_effect(entry, checker))
        .map(|it| (it.id.clone(), it.into()))
        .collect()
}

/// Checks the items. The catalog's loot tables are left for [`build_loot_tables`] to fill.
pub fn build_item_catalog(
    items: &[schema::Item],
    effects: BTreeMap<Arc<str>, Arc<Effect>>,
    abilities: &AbilityCatalog,
    rules: &ItemRules,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> ItemCatalog {
    checker.check_ids("item", items.iter().map(|item| &item.id));
    let mut item_catalog = ItemCatalog { effects, ..ItemCatalog::default() };
    for entry in items {
        let item = build_item(entry, &item_catalog, abilities, rules, settings, checker);
        item_catalog.items.insert(item.id.clone(), item);
    }
    item_catalog
}

/// Checks the items that abilities use up, once all items are known.
pub fn check_ammo(
    items: &[schema::Item],
    abilities: &[schema::Ability],
    item_catalog: &ItemCatalog,
    checker: &mut Checker<'_>,
) {
    let of_items =
        items.iter().flat_map(schema::Item::actions).flatten().map(|action| &action.get_ref().ammo);
    for ammo in of_items.chain(abilities.iter().map(|ability| &ability.ammo)).flatten() {
        if resolve_item(item_catalog, ammo, checker).is_some_and(|item| item.slot.is_some()) {
            checker.error(&ammo.span(), "ammunition is taken from the bag, so it cannot have a `slot`");
        }
    }
}

pub fn build_loot_tables(
    tables: Vec<schema::LootTable>,
    item_catalog: &ItemCatalog,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, Vec<LootDrop>> {
    checker.check_ids("loot table", tables.iter().map(|table| &table.id));
    let table = |table: schema::LootTable| {
        checker.check_range(&table.id.span(), "drops count", table.drops.len(), 0..=LootDrop::MAX_PER_KILL);
        let drop = |entry: &schema::LootDrop| {
            let span = &entry.item.span();
            let item = resolve_item(item_catalog, &entry.item, checker)?;
            let min_count = checker.check_range(span, "count", entry.count.unwrap_or(1), 1..=item.max_stack);
            let max_count = entry.max_count.map(|max_count| {
                checker.check_range(span, "max_count", max_count, min_count..=item.max_stack)
            });
            let percent = checker.check_range(span, "percent", entry.percent.unwrap_or(100.0), 0.0..=100.0);
            Some(LootDrop {
                item: item.id.clone(),
                percent,
                count: min_count..=max_count.unwrap_or(min_count),
            })
        };
        let drops = table.drops.iter().filter_map(drop).collect();
        (table.id.into_inner(), drops)
    };
    tables.into_iter().map(table).collect()
}

fn build_effect(entry: schema::Effect, checker: &mut Checker<'_>) -> Effect {
    let span = &entry.id.span();
    checker.check_stat_values(span, &entry.stats);
    let name = entry.name.as_ref().unwrap_or(entry.id.get_ref());
    checker.check_range(span, "name length", name.len(), 1..=128);
    let effect = Effect {
        id: entry.id.get_ref().as_str().into(),
        name: name.as_str().into(),
        tick_ms: seconds_to_ms(checker.check_range(
            span,
            "tick_s",
            entry.tick_s.unwrap_or(1.0),
            0.25..=3600.0,
        )),
        max_stacks: checker.check_range(
            span,
            "max_stacks",
            entry.max_stacks.unwrap_or(1),
            1..=MAX_EFFECT_STACKS,
        ),
        is_persistent: entry.persistent,
        is_harmful: false,
        duration_ms: seconds_to_ms(checker.check_range(
            span,
            "duration_s",
            entry.duration_s,
            0.1..=MAX_SECONDS,
        )),
        speed: checker.check_range(span, "speed", entry.speed.unwrap_or(1.0), 0.0..=10.0),
        stats: entry.stats,
        stuns: entry.stuns,
        damage: entry.damage,
    };
    Effect { is_harmful: entry.harmful.unwrap_or(effect.looks_harmful()), ..effect }
}

fn build_item(
    entry: &schema::Item,
    item_catalog: &ItemCatalog,
    abilities: &AbilityCatalog,
    rules: &ItemRules,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> Item {
    let span = &entry.id.span();
    let id: Arc<str> = entry.id.get_ref().as_str().into();
    checker.check_stat_values(span, &entry.stats);
    let has_button =
        entry.actions().iter().any(Option::is_some) || entry.buttons.ids().iter().any(Option::is_some);
    match &entry.slot {
        Some(slot) if !rules.slots.contains(slot.get_ref()) => checker
            .error(&slot.span(), format!("the slot {:?} is not one of {:?}", slot.get_ref(), rules.slots)),
        Some(_) if entry.stack.is_some_and(|stack| stack > 1) => {
            checker.error(span, "an item with a `slot` does not stack; leave `stack` out")
        }
        None if !entry.stats.is_empty() || has_button || !entry.abilities.is_empty() => checker
            .error_missing(span, "stats and actions count only while an item is worn, so it needs a `slot`"),
        _ => {}
    }
    let name = entry.name.as_deref().unwrap_or(&id);
    checker.check_range(span, "name length", name.len(), 1..=128);
    let buttons =
        Button::ALL.map(|button| button_ability(entry, button, item_catalog, abilities, settings, checker));
    let has_ability = |is_wanted: fn(&Ability) -> bool| buttons.iter().flatten().any(|it| is_wanted(it));
    if has_ability(|it| it.clip.is_some()) && !has_ability(|it| it.kind == AbilityKind::Reload) {
        checker.error_missing(span, "a shot with a `clip` needs a reload among the same item's actions");
    }
    let consumable = entry.r#use.as_ref().map(|it| Consumable {
        restores: it.restores.clone(),
        effect: resolve_effect(&item_catalog.effects, it.effect.as_ref(), checker),
        cooldown_ms: seconds_to_ms(checker.check_range(span, "cooldown_s", it.cooldown_s, 0.0..=MAX_SECONDS)),
    });
    Item {
        name: name.into(),
        max_stack: checker.check_range(span, "stack", entry.stack.unwrap_or(1), 1..=MAX_STACK).max(1),
        slot: entry.slot.as_ref().map(|slot| slot.get_ref().as_str().into()),
        model: entry.model,
        stats: entry.stats.clone(),
        buttons,
        abilities: resolve_abilities(abilities, &entry.abilities, checker),
        consumable,
        id,
    }
}

/// The ability that an item gives a button: the one written in its entry, or the one that `buttons` names.
fn button_ability(
    entry: &schema::Item,
    button: Button,
    item_catalog: &ItemCatalog,
    abilities: &AbilityCatalog,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> Option<Arc<Ability>> {
    let item = entry.id.get_ref();
    match (entry.actions()[button as usize], entry.buttons.ids()[button as usize]) {
        (None, id) => resolve_ability(abilities, id?, checker),
        (Some(action), None) => {
            let id = Spanned::new(action.span(), format!("{item}.{}", button.name()));
            let ability = action.get_ref().clone().into_ability(id, button);
            let ability = build_ability(&ability, &item_catalog.effects, settings, checker);
            Some(Arc::new(Ability { item: Some(item.as_str().into()), ..ability }))
        }
        (Some(_), Some(id)) => {
            checker
                .error(&id.span(), format!("this item has a `{}` of its own too; keep one", button.name()));
            None
        }
    }
}
