//! Checks item templates, their actions, effects, and what NPCs drop.

use std::collections::BTreeMap;
use std::sync::Arc;

use toml::Spanned;

use super::checker::{Checker, Span};
use super::rule_checks::{MAX_SECONDS, seconds_to_ms};
use super::schema;
use super::settings::Settings;
use crate::model::{Ability, AbilityKind, Effect};
use crate::rules::{Consumable, Item, ItemCatalog, ItemRules, LootDrop};

const MAX_STACK: u32 = 1_000_000_000;
const MAX_DROPS: usize = 32;

/// Looks up an item, and reports an unknown id.
pub fn resolve_item<'a>(
    catalog: &'a ItemCatalog,
    id: &schema::Id,
    checker: &mut Checker<'_>,
) -> Option<&'a Item> {
    checker.check_reference("item", id, catalog.items.get(id.get_ref().as_str()), catalog.items.keys())
}

fn resolve_effect(
    catalog: &ItemCatalog,
    id: Option<&schema::Id>,
    checker: &mut Checker<'_>,
) -> Option<Arc<Effect>> {
    let id = id?;
    checker
        .check_reference("effect", id, catalog.effects.get(id.get_ref().as_str()), catalog.effects.keys())
        .cloned()
}

/// Checks the items and effects. The catalog's loot tables are left for [`build_loot_tables`] to fill.
pub fn build_item_catalog(
    items: &[schema::Item],
    effects: Vec<schema::Effect>,
    rules: &ItemRules,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> ItemCatalog {
    checker.check_ids("effect", effects.iter().map(|effect| &effect.id));
    checker.check_ids("item", items.iter().map(|item| &item.id));
    let effects = effects.into_iter().map(|entry| build_effect(entry, checker));
    let mut item_catalog = ItemCatalog {
        effects: effects.map(|it| (it.id.clone(), Arc::new(it))).collect(),
        ..ItemCatalog::default()
    };
    for entry in items {
        let item = build_item(entry, &item_catalog, rules, settings, checker);
        item_catalog.items.insert(item.id.clone(), item);
    }
    let actions = items.iter().flat_map(schema::Item::actions).flatten();
    for ammo in actions.filter_map(|action| action.get_ref().ammo.as_ref()) {
        if resolve_item(&item_catalog, ammo, checker).is_some_and(|item| item.slot.is_some()) {
            checker.error(&ammo.span(), "ammunition is taken from the bag, so it cannot have a `slot`");
        }
    }
    item_catalog
}

pub fn build_loot_tables(
    tables: Vec<schema::LootTable>,
    item_catalog: &ItemCatalog,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, Vec<LootDrop>> {
    checker.check_ids("loot table", tables.iter().map(|table| &table.id));
    let table = |table: schema::LootTable| {
        checker.check_range(&table.id.span(), "drops count", table.drops.len(), 0..=MAX_DROPS);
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
    Effect {
        id: entry.id.get_ref().as_str().into(),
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
    }
}

fn build_item(
    entry: &schema::Item,
    item_catalog: &ItemCatalog,
    rules: &ItemRules,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> Item {
    let span = &entry.id.span();
    let id: Arc<str> = entry.id.get_ref().as_str().into();
    checker.check_stat_values(span, &entry.stats);
    match &entry.slot {
        Some(slot) if !rules.slots.contains(slot.get_ref()) => checker
            .error(&slot.span(), format!("the slot {:?} is not one of {:?}", slot.get_ref(), rules.slots)),
        Some(_) if entry.stack.is_some_and(|stack| stack > 1) => {
            checker.error(span, "an item with a `slot` does not stack; leave `stack` out")
        }
        None if !entry.stats.is_empty() || entry.actions().iter().any(Option::is_some) => checker
            .error_missing(span, "stats and actions count only while an item is worn, so it needs a `slot`"),
        _ => {}
    }
    let name = entry.name.as_deref().unwrap_or(&id);
    checker.check_range(span, "name length", name.len(), 1..=128);
    let abilities = entry
        .actions()
        .map(|action| Some(Arc::new(build_ability(action?, &id, item_catalog, settings, checker))));
    let has_ability = |is_wanted: fn(&Ability) -> bool| abilities.iter().flatten().any(|it| is_wanted(it));
    if has_ability(|it| it.clip.is_some()) && !has_ability(|it| it.kind == AbilityKind::Reload) {
        checker.error_missing(span, "a shot with a `clip` needs a reload among the same item's actions");
    }
    let consumable = entry.r#use.as_ref().map(|it| Consumable {
        restores: it.restores.clone(),
        effect: resolve_effect(item_catalog, it.effect.as_ref(), checker),
        cooldown_ms: seconds_to_ms(checker.check_range(span, "cooldown_s", it.cooldown_s, 0.0..=MAX_SECONDS)),
    });
    Item {
        name: name.into(),
        max_stack: checker.check_range(span, "stack", entry.stack.unwrap_or(1), 1..=MAX_STACK).max(1),
        slot: entry.slot.as_ref().map(|slot| slot.get_ref().as_str().into()),
        model: entry.model,
        stats: entry.stats.clone(),
        abilities,
        consumable,
        id,
    }
}

fn build_ability(
    entry: &Spanned<schema::ItemAction>,
    item: &Arc<str>,
    item_catalog: &ItemCatalog,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> Ability {
    let span = &entry.span();
    let entry = entry.get_ref();
    check_action_keys(entry, span, checker);
    // An attack must land within view of where it began, or its target's zone might not be a neighbour.
    let range_m =
        entry.range_m.map(|it| checker.check_range(span, "range_m", it, 0.0..=settings.view_radius_m));
    let max_radius_m = (settings.view_radius_m - range_m.unwrap_or(0.0)).max(0.0);
    let max_power = if entry.kind == AbilityKind::Block { 1.0 } else { 1e6 };
    Ability {
        item: Some(item.clone()),
        kind: entry.kind,
        is_magical: entry.magical,
        power: checker.check_range(span, "power", entry.power.unwrap_or(1.0), 0.0..=max_power),
        range_m,
        radius_m: checker.check_range(span, "radius_m", entry.radius_m.unwrap_or(0.0), 0.0..=max_radius_m),
        swings: checker.check_range(span, "swings", entry.swings.unwrap_or(1.0), 0.1..=100.0),
        cooldown_ms: seconds_to_ms(checker.check_range(
            span,
            "cooldown_s",
            entry.cooldown_s,
            0.0..=MAX_SECONDS,
        )),
        cost: entry.cost.clone(),
        ammo: entry.ammo.as_ref().map(|ammo| ammo.get_ref().as_str().into()),
        clip: entry.clip.map(|clip| checker.check_range(span, "clip", clip, 1..=u32::MAX)),
        knockback_m: checker.check_range(span, "knockback_m", entry.knockback_m.unwrap_or(0.0), 0.0..=16.0),
        effect: resolve_effect(item_catalog, entry.effect.as_ref(), checker),
    }
}

/// Reports the keys that an action of this kind does not take, and the required keys that it lacks.
fn check_action_keys(entry: &schema::ItemAction, span: &Span, checker: &mut Checker<'_>) {
    use AbilityKind::{Area, Block, Heal, Melee, Shot};
    let keys: [(&str, bool, &[AbilityKind], &[AbilityKind]); 7] = [
        ("power", entry.power.is_some(), &[Melee, Shot, Area, Heal, Block], &[]),
        ("range_m", entry.range_m.is_some(), &[Melee, Shot, Area, Heal], &[Shot]),
        ("radius_m", entry.radius_m.is_some(), &[Area], &[Area]),
        ("ammo", entry.ammo.is_some(), &[Shot, Area], &[]),
        ("clip", entry.clip.is_some(), &[Shot], &[]),
        ("knockback_m", entry.knockback_m.is_some(), &[Melee, Shot, Area], &[]),
        ("effect", entry.effect.is_some(), &[Melee, Shot, Area, Heal], &[]),
    ];
    let kind = format!("{:?}", entry.kind).to_lowercase();
    for (key, is_given, allowed, required) in keys {
        if is_given && !allowed.contains(&entry.kind) {
            checker.error(span, format!("an action of the kind {kind:?} has no `{key}`"));
        } else if !is_given && required.contains(&entry.kind) {
            checker.error_missing(span, format!("an action of the kind {kind:?} needs `{key}`"));
        }
    }
}
