//! Checks the tables of a world: races, classes and NPC templates.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::abilities::resolve_abilities;
use super::checker::{Checker, Span};
use super::classes::{Class, StartingItem};
use super::factions::check_faction;
use super::items::resolve_item;
use super::world::World;
use super::{memory, properties, schema};
use crate::model::{Aggression, Archetype, NpcTemplate};
use crate::rules::{AbilityCatalog, Factions, ItemCatalog, ItemRules, PropertyRules};

/// The limit on the size of an entry's text and named values, which are sent to clients or stored with characters.
const MAX_ENTRY_BYTES: usize = 1500;
/// The limit on the size of an NPC's stats, which are neither sent to clients nor stored.
const MAX_NPC_STATS_BYTES: usize = 65_536;
/// The size counted for a named value, without its name.
const NAMED_VALUE_BYTES: usize = 16;
const MAX_SPEED_MPS: f32 = 100.0;
const MAX_RESOURCES: usize = 8;

/// What the keys that classes and NPCs have in common refer to.
#[derive(Clone, Copy)]
pub struct References<'a> {
    pub abilities: &'a AbilityCatalog,
    pub properties: &'a PropertyRules,
    pub factions: &'a Factions,
}

pub fn build_classes(
    races: &[schema::Race],
    classes: Vec<schema::ClassOrNpc>,
    references: References<'_>,
    item_catalog: &ItemCatalog,
    rules: &ItemRules,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, Class> {
    checker.check_ids("race", races.iter().map(|race| &race.id));
    checker.check_ids("class", classes.iter().map(|class| &class.id));
    for race in races {
        check_entry_size(&race.id.span(), named_values_bytes(race.appearance.keys()), checker);
        for (part, _) in race.appearance.iter().filter(|(_, values)| values.is_empty()) {
            checker.error(&race.id.span(), format!("the appearance {part:?} needs at least one value"));
        }
    }
    let races: BTreeMap<_, _> = races.iter().map(|race| (race.id.get_ref(), race)).collect();
    let class = |mut template: schema::ClassOrNpc| {
        let span = &template.id.span();
        for key in template.npc_only_keys() {
            checker.error(span, format!("`{key}` is for NPCs, not classes"));
        }
        let growth = template.growth.take().unwrap_or_default();
        checker.check_stat_values(span, &growth);
        let items = build_starting_items(&template.items.take().unwrap_or_default(), item_catalog, checker);
        let in_bag = items.iter().filter(|item| item.worn.is_none()).count();
        if in_bag > rules.bag_size {
            let size = rules.bag_size;
            checker.error(
                span,
                format!("this class starts with {in_bag} stacks in its bag, and `bag_size` is {size}"),
            );
        }
        let race = template
            .race
            .as_ref()
            .and_then(|id| checker.check_reference("race", id, races.get(id.get_ref()), races.keys()));
        // Each class has its own copy of its race's choices.
        let choices =
            race.map(|race| &race.appearance).filter(|it| checker.charge_memory(span, choices_bytes(it)));
        let choices = choices.cloned().unwrap_or_default();
        let stats_bytes = named_values_bytes(template.stats.keys());
        let archetype = build_archetype(template, stats_bytes, references, checker);
        (archetype.id.clone(), Class { archetype, appearance_choices: choices, growth, items })
    };
    classes.into_iter().map(class).collect()
}

fn choices_bytes(choices: &BTreeMap<String, Vec<i32>>) -> usize {
    choices.iter().map(|(part, values)| memory::VALUE_BYTES + part.len() + size_of_val(&values[..])).sum()
}

fn build_starting_items(
    entries: &[schema::StartingItem],
    item_catalog: &ItemCatalog,
    checker: &mut Checker<'_>,
) -> Vec<StartingItem> {
    let mut items: Vec<StartingItem> = Vec::new();
    for entry in entries {
        let span = &entry.item.span();
        let Some(item) = resolve_item(item_catalog, &entry.item, checker) else { continue };
        let worn = item.slot.clone().filter(|_| entry.worn);
        if entry.worn && worn.is_none() && !checker.entries_with_dropped_keys.ids.contains(&*item.id) {
            checker.error(span, format!("{:?} has no `slot`, so it cannot be worn", item.id));
        } else if let Some(slot) = worn.as_ref().filter(|_| items.iter().any(|other| other.worn == worn)) {
            checker.error(span, format!("another item is already worn in the slot {slot:?}"));
        }
        let count = checker.check_range(span, "count", entry.count.unwrap_or(1), 1..=item.max_stack);
        items.push(StartingItem { item: item.id.clone(), count, worn });
    }
    items
}

pub fn build_npc_templates(
    npcs: Vec<schema::ClassOrNpc>,
    world: &World,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, NpcTemplate> {
    checker.check_ids("NPC", npcs.iter().map(|npc| &npc.id));
    npcs.into_iter()
        .map(|template| (template.id.get_ref().clone(), build_npc_template(template, world, checker)))
        .collect()
}

fn build_npc_template(
    mut template: schema::ClassOrNpc,
    world: &World,
    checker: &mut Checker<'_>,
) -> NpcTemplate {
    let span = &template.id.span();
    let settings = &world.settings;
    let health = &world.combat.names.health;
    for key in template.class_only_keys() {
        checker.error(span, format!("`{key}` is for classes, not NPCs"));
    }
    let has_health = template.resources.get(health).is_some_and(|max| *max > 0);
    let temper =
        template.temper.unwrap_or(if has_health { Aggression::Passive } else { Aggression::Unattackable });
    if temper != Aggression::Unattackable && !has_health {
        checker
            .error_missing(span, format!("an NPC that fights needs some {health:?} among its `resources`"));
    }

    if let Some(id) = &template.weapon
        && resolve_item(&world.item_catalog, id, checker).is_some_and(|item| item.slot.is_none())
        && !checker.entries_with_dropped_keys.ids.contains(id.get_ref())
    {
        checker.error(&id.span(), format!("{:?} has no `slot`, so it is no weapon", id.get_ref()));
    }
    if let Some(id) = &template.loot {
        let tables = &world.item_catalog.loot;
        checker.check_reference("loot table", id, tables.get(id.get_ref()), tables.keys());
    }
    let stats_bytes = named_values_bytes(template.stats.keys());
    if stats_bytes > MAX_NPC_STATS_BYTES {
        let problem =
            format!("these stats take {stats_bytes} bytes, over the limit of {MAX_NPC_STATS_BYTES}");
        checker.error(span, problem + "; use fewer or shorter names");
    }

    // Two NPCs that can hear each other must belong to the same zone or to neighbours.
    let max_call_m = (settings.zone_size_m - 2.0 * settings.leash_m).clamp(0.0, settings.view_radius_m);
    let mut checked_or_default = |key, given: Option<f32>, default: f32, max: f32| {
        given.map_or(default.min(max), |value| checker.check_range(span, key, value, 0.0..=max))
    };
    NpcTemplate {
        walk_speed_mps: checked_or_default("walk_speed_mps", template.walk_speed_mps, 1.5, MAX_SPEED_MPS),
        patrol_m: checked_or_default("patrol_m", template.patrol_m, 0.0, settings.leash_m),
        rest_s: checked_or_default("rest_s", template.rest_s, 5.0, 86_400.0),
        aggression: temper,
        notice_m: checked_or_default("notice_m", template.notice_m, 8.0, settings.view_radius_m),

        call_m: checked_or_default("call_m", template.call_m, 8.0, max_call_m),
        weapon: template.weapon.take().map(toml::Spanned::into_inner),
        experience: template.experience.unwrap_or(0),
        loot: template.loot.take().map(toml::Spanned::into_inner),
        archetype: build_archetype(
            template,
            0,
            References {
                abilities: &world.abilities,
                properties: &world.properties,
                factions: &world.factions,
            },
            checker,
        ),
    }
}

/// Checks what classes and NPCs have in common. `stats_bytes` is how much the stats count towards the entry's size.
fn build_archetype(
    template: schema::ClassOrNpc,
    stats_bytes: usize,
    references: References<'_>,
    checker: &mut Checker<'_>,
) -> Arc<Archetype> {
    let span = &template.id.span();
    let id = template.id.into_inner();
    let name = template.name.unwrap_or_else(|| id.clone());
    let race = template.race.map(toml::Spanned::into_inner).unwrap_or_default();
    let names = template.resources.keys().chain(template.appearance.keys()).chain(template.gear.keys());
    let text_bytes = id.len() + name.len() + template.title.len() + race.len();
    check_entry_size(span, text_bytes + named_values_bytes(names) + stats_bytes, checker);
    checker.check_stat_values(span, &template.stats);
    checker.check_range(span, "resources count", template.resources.len(), 0..=MAX_RESOURCES);
    for resource in template.resources.keys() {
        checker.check_name(span, "resource", resource);
    }
    Arc::new(Archetype {
        id,
        name,
        title: template.title,
        race,
        level: template.level.unwrap_or(1),
        run_speed_mps: checker.check_range(
            span,
            "run_speed_mps",
            template.run_speed_mps.unwrap_or(5.0),
            0.0..=MAX_SPEED_MPS,
        ),
        radius_m: checker.check_range(span, "radius_m", template.radius_m.unwrap_or(0.4), 0.0..=100.0),
        height_m: checker.check_range(span, "height_m", template.height_m.unwrap_or(1.8), 0.0..=100.0),
        resources: template.resources,
        stats: template.stats,
        appearance: template.appearance,
        gear: template.gear,
        faction: template
            .faction
            .inspect(|faction| check_faction(faction, references.factions, span, checker))
            .map(Arc::from),
        abilities: resolve_abilities(references.abilities, &template.abilities, checker),
        properties: properties::build_values(template.properties, references.properties, span, checker),
    })
}

/// The size counted for the values that have these names.
pub fn named_values_bytes<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.map(|name| name.len() + NAMED_VALUE_BYTES).sum()
}

pub fn check_entry_size(span: &Span, bytes: usize, checker: &mut Checker<'_>) {
    if bytes > MAX_ENTRY_BYTES {
        let problem = format!("this entry takes {bytes} bytes, over the limit of {MAX_ENTRY_BYTES}");
        checker.error(span, problem + "; use fewer or shorter names");
    }
}
