//! Checks the tables of a world: races, classes and NPC templates.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::checker::{Checker, Span};
use super::classes::{Class, StartingItem};
use super::items::resolve_item;
use super::world::World;
use super::{memory, schema};
use crate::model::{Aggression, Archetype, NpcTemplate};
use crate::rules::{ItemCatalog, ItemRules};

/// The limit on the size of an entry's text and named values, which are sent to clients or stored with characters.
const MAX_ENTRY_BYTES: usize = 1500;
/// The limit on the size of an NPC's stats, which are neither sent to clients nor stored.
const MAX_NPC_STATS_BYTES: usize = 65_536;
/// The size counted for a named value, without its name.
const VALUE_BYTES: usize = 16;
const MAX_SPEED_MPS: f32 = 100.0;
const MAX_RESOURCES: usize = 8;

pub fn classes(
    races: &[schema::Race],
    classes: Vec<schema::Body>,
    item_catalog: &ItemCatalog,
    rules: &ItemRules,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, Class> {
    checker.ids("race", races.iter().map(|race| &race.id));
    checker.ids("class", classes.iter().map(|class| &class.id));
    for race in races {
        check_entry_size(&race.id.span(), names_bytes(race.appearance.keys()), checker);
        for (part, _) in race.appearance.iter().filter(|(_, values)| values.is_empty()) {
            checker.error(&race.id.span(), format!("the appearance {part:?} needs at least one value"));
        }
    }
    let races: BTreeMap<_, _> = races.iter().map(|race| (race.id.get_ref(), race)).collect();
    let class = |mut body: schema::Body| {
        let span = &body.id.span();
        for key in body.npc_keys() {
            checker.error(span, format!("`{key}` is for NPCs, not classes"));
        }
        let growth = body.growth.take().unwrap_or_default();
        checker.check_finite(span, &growth);
        let items = starting_items(&body.items.take().unwrap_or_default(), item_catalog, checker);
        let in_bag = items.iter().filter(|item| item.worn.is_none()).count();
        if in_bag > rules.bag_size {
            let size = rules.bag_size;
            checker.error(
                span,
                format!("this class starts with {in_bag} stacks in its bag, and `bag_size` is {size}"),
            );
        }
        let race = body
            .race
            .as_ref()
            .and_then(|id| checker.resolved("race", id, races.get(id.get_ref()), races.keys()));
        // Each class has its own copy of its race's choices.
        let choices = race.map(|race| &race.appearance).filter(|it| checker.spend(span, choices_bytes(it)));
        let choices = choices.cloned().unwrap_or_default();
        let stats_bytes = names_bytes(body.stats.keys());
        let archetype = archetype(body, stats_bytes, checker);
        (archetype.id.clone(), Class { archetype, choices, growth, items })
    };
    classes.into_iter().map(class).collect()
}

fn choices_bytes(choices: &BTreeMap<String, Vec<i32>>) -> usize {
    choices.iter().map(|(part, values)| memory::VALUE_BYTES + part.len() + size_of_val(&values[..])).sum()
}

fn starting_items(
    entries: &[schema::StartingItem],
    item_catalog: &ItemCatalog,
    checker: &mut Checker<'_>,
) -> Vec<StartingItem> {
    let mut items: Vec<StartingItem> = Vec::new();
    for entry in entries {
        let span = &entry.item.span();
        let Some(item) = resolve_item(item_catalog, &entry.item, checker) else { continue };
        let worn = item.slot.clone().filter(|_| entry.worn);
        if entry.worn && worn.is_none() && !checker.damaged.ids.contains(&*item.id) {
            checker.error(span, format!("{:?} has no `slot`, so it cannot be worn", item.id));
        } else if let Some(slot) = worn.as_ref().filter(|_| items.iter().any(|other| other.worn == worn)) {
            checker.error(span, format!("another item is already worn in the slot {slot:?}"));
        }
        let count = checker.check_range(span, "count", entry.count.unwrap_or(1), 1..=item.stack);
        items.push(StartingItem { item: item.id.clone(), count, worn });
    }
    items
}

pub fn npcs(
    npcs: Vec<schema::Body>,
    world: &World,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, NpcTemplate> {
    checker.ids("NPC", npcs.iter().map(|npc| &npc.id));
    npcs.into_iter().map(|body| (body.id.get_ref().clone(), npc(body, world, checker))).collect()
}

fn npc(mut body: schema::Body, world: &World, checker: &mut Checker<'_>) -> NpcTemplate {
    let span = &body.id.span();
    let settings = &world.settings;
    let health = &world.combat.names.health;
    for key in body.class_keys() {
        checker.error(span, format!("`{key}` is for classes, not NPCs"));
    }
    let has_health = body.resources.get(health).is_some_and(|max| *max > 0);
    let temper =
        body.temper.unwrap_or(if has_health { Aggression::Passive } else { Aggression::Unattackable });
    if temper != Aggression::Unattackable && !has_health {
        checker
            .error_missing(span, format!("an NPC that fights needs some {health:?} among its `resources`"));
    }
    if let Some(faction) = &body.faction {
        checker.name(span, "faction", faction);
    }
    if let Some(id) = &body.weapon
        && resolve_item(&world.item_catalog, id, checker).is_some_and(|item| item.slot.is_none())
        && !checker.damaged.ids.contains(id.get_ref())
    {
        checker.error(&id.span(), format!("{:?} has no `slot`, so it is no weapon", id.get_ref()));
    }
    if let Some(id) = &body.loot {
        let tables = &world.item_catalog.loot;
        checker.resolved("loot table", id, tables.get(id.get_ref()), tables.keys());
    }
    let stats_bytes = names_bytes(body.stats.keys());
    if stats_bytes > MAX_NPC_STATS_BYTES {
        let problem =
            format!("these stats take {stats_bytes} bytes, over the limit of {MAX_NPC_STATS_BYTES}");
        checker.error(span, problem + "; use fewer or shorter names");
    }

    // Two NPCs that can hear each other must belong to the same zone or to neighbours.
    let max_call_m = (settings.zone_size_m - 2.0 * settings.leash_m).clamp(0.0, settings.view_radius_m);
    let mut number = |key, given: Option<f32>, default: f32, max: f32| {
        given.map_or(default.min(max), |value| checker.check_range(span, key, value, 0.0..=max))
    };
    NpcTemplate {
        walk_speed_mps: number("walk_speed_mps", body.walk_speed_mps, 1.5, MAX_SPEED_MPS),
        patrol_m: number("patrol_m", body.patrol_m, 0.0, settings.leash_m),
        rest_s: number("rest_s", body.rest_s, 5.0, 86_400.0),
        temper,
        notice_m: number("notice_m", body.notice_m, 8.0, settings.view_radius_m),
        faction: body.faction.take().map(Arc::from),
        call_m: number("call_m", body.call_m, 8.0, max_call_m),
        weapon: body.weapon.take().map(toml::Spanned::into_inner),
        experience: body.experience.unwrap_or(0),
        loot: body.loot.take().map(toml::Spanned::into_inner),
        archetype: archetype(body, 0, checker),
    }
}

/// Checks what classes and NPCs have in common. `stats_bytes` is how much the stats count towards the entry's size.
fn archetype(body: schema::Body, stats_bytes: usize, checker: &mut Checker<'_>) -> Arc<Archetype> {
    let span = &body.id.span();
    let id = body.id.into_inner();
    let name = body.name.unwrap_or_else(|| id.clone());
    let race = body.race.map(toml::Spanned::into_inner).unwrap_or_default();
    let names = body.resources.keys().chain(body.appearance.keys()).chain(body.gear.keys());
    let text_bytes = id.len() + name.len() + body.title.len() + race.len();
    check_entry_size(span, text_bytes + names_bytes(names) + stats_bytes, checker);
    checker.check_finite(span, &body.stats);
    checker.check_range(span, "resources count", body.resources.len(), 0..=MAX_RESOURCES);
    for resource in body.resources.keys() {
        checker.name(span, "resource", resource);
    }
    Arc::new(Archetype {
        id,
        name,
        title: body.title,
        race,
        level: body.level.unwrap_or(1),
        run_speed_mps: checker.check_range(
            span,
            "run_speed_mps",
            body.run_speed_mps.unwrap_or(5.0),
            0.0..=MAX_SPEED_MPS,
        ),
        radius_m: checker.check_range(span, "radius_m", body.radius_m.unwrap_or(0.4), 0.0..=100.0),
        height_m: checker.check_range(span, "height_m", body.height_m.unwrap_or(1.8), 0.0..=100.0),
        resources: body.resources,
        stats: body.stats,
        appearance: body.appearance,
        gear: body.gear,
    })
}

/// The size counted for the values that have these names.
fn names_bytes<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.map(|name| name.len() + VALUE_BYTES).sum()
}

fn check_entry_size(span: &Span, bytes: usize, checker: &mut Checker<'_>) {
    if bytes > MAX_ENTRY_BYTES {
        let problem = format!("this entry takes {bytes} bytes, over the limit of {MAX_ENTRY_BYTES}");
        checker.error(span, problem + "; use fewer or shorter names");
    }
}
