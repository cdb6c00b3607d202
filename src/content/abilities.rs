//! Checks abilities: those of `abilities.toml`, and those that are written in items' entries.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::checker::Checker;
use super::rule_checks::{MAX_SECONDS, seconds_to_ms};
use super::schema;
use super::settings::Settings;
use crate::model::{Ability, AbilityKind, Effect, Hook, Message, TargetFilter};
use crate::rules::{AbilityCatalog, AbilityTemplate};
use crate::script::Scripts;

const MAX_CAST_S: f32 = 600.0;

type Effects = BTreeMap<Arc<str>, Arc<Effect>>;

pub fn build_catalog(
    entries: &[schema::Ability],
    effects: &Effects,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> AbilityCatalog {
    checker.check_ids("ability", entries.iter().map(|entry| &entry.id));
    let mut catalog = AbilityCatalog::default();
    for entry in entries {
        let span = &entry.id.span();
        let ability = Arc::new(build_ability(entry, effects, settings, checker));
        let name = entry.name.as_deref().unwrap_or(&ability.id);
        checker.check_range(span, "name length", name.len(), 1..=128);
        checker.check_range(span, "description length", entry.description.len(), 0..=Message::MAX_BYTES);
        let template = AbilityTemplate {
            name: name.into(),
            description: entry.description.as_str().into(),
            level: entry.level.unwrap_or(0),
            ability: ability.clone(),
        };
        catalog.0.insert(ability.id.clone(), template);
    }
    catalog
}

/// Looks up an ability, and reports an unknown id.
pub fn resolve_ability(
    catalog: &AbilityCatalog,
    id: &schema::Id,
    checker: &mut Checker<'_>,
) -> Option<Arc<Ability>> {
    checker.check_reference("ability", id, catalog.get(id.get_ref()), catalog.0.keys()).cloned()
}

/// Checks a list of abilities, and returns their ids.
pub fn resolve_abilities(
    catalog: &AbilityCatalog,
    ids: &[schema::Id],
    checker: &mut Checker<'_>,
) -> Vec<Arc<str>> {
    ids.iter()
        .filter_map(|id| resolve_ability(catalog, id, checker))
        .map(|ability| ability.id.clone())
        .collect()
}

pub fn resolve_effect(
    effects: &Effects,
    id: Option<&schema::Id>,
    checker: &mut Checker<'_>,
) -> Option<Arc<Effect>> {
    let id = id?;
    checker.check_reference("effect", id, effects.get(id.get_ref().as_str()), effects.keys()).cloned()
}

/// Warns of each ability that leaves its outcome to a hook that no script sets.
pub fn check_hooks(entries: &[schema::Ability], scripts: &Scripts, checker: &mut Checker<'_>) {
    for schema::Ability { id, .. } in entries.iter().filter(|entry| entry.kind == AbilityKind::Script) {
        if !scripts.has(Hook::Ability, id.get_ref()) {
            checker.warn(
                &id.span(),
                format!("this ability does nothing without an `on.ability({:?}, …)`", id.get_ref()),
            );
        }
    }
}

pub fn build_ability(
    entry: &schema::Ability,
    effects: &Effects,
    settings: &Settings,
    checker: &mut Checker<'_>,
) -> Ability {
    let span = &entry.id.span();
    check_keys(entry, checker);
    let group =
        entry.cooldown_group.as_ref().inspect(|group| checker.check_name(span, "cooldown group", group));
    let effect = resolve_effect(effects, entry.effect.as_ref(), checker);
    let clip = entry.clip.map(|clip| checker.check_range(span, "clip", clip, 1..=u32::MAX));
    let mut number =
        |key, given: Option<f32>, range| given.map(|it| checker.check_range(span, key, it, range));
    // An attack must land within view of where it began, or its target's zone might not be a neighbour.
    let range_m = number("range_m", entry.range_m, 0.0..=settings.view_radius_m);
    let max_radius_m = (settings.view_radius_m - range_m.unwrap_or(0.0)).max(0.0);
    let max_power = if entry.kind == AbilityKind::Block { 1.0 } else { 1e6 };
    Ability {
        id: entry.id.get_ref().as_str().into(),
        item: None,
        kind: entry.kind,
        affects: entry.affects.unwrap_or(default_targets(entry)),
        is_magical: entry.magical,
        power: number("power", entry.power, 0.0..=max_power).unwrap_or(1.0),
        range_m,
        radius_m: number("radius_m", entry.radius_m, 0.0..=max_radius_m),
        angle_deg: number("angle_deg", entry.angle_deg, 1.0..=360.0),
        cast_ms: number("cast_s", entry.cast_s, 0.0..=MAX_CAST_S).map(seconds_to_ms),
        swings: number("swings", entry.swings, 0.1..=100.0).unwrap_or(1.0),
        cooldown_ms: number("cooldown_s", Some(entry.cooldown_s), 0.0..=MAX_SECONDS).map_or(0, seconds_to_ms),
        cooldown_group: group.unwrap_or(entry.id.get_ref()).as_str().into(),
        cost: entry.cost.clone(),
        ammo: entry.ammo.as_ref().map(|ammo| ammo.get_ref().as_str().into()),
        clip,
        knockback_m: number("knockback_m", entry.knockback_m, 0.0..=16.0).unwrap_or(0.0),
        effect,
    }
}

fn default_targets(entry: &schema::Ability) -> TargetFilter {
    match entry.kind {
        AbilityKind::Melee | AbilityKind::Shot | AbilityKind::Area => TargetFilter::Enemies,
        AbilityKind::Heal | AbilityKind::Block | AbilityKind::Reload => TargetFilter::Friends,
        AbilityKind::Script if entry.radius_m.is_some() => TargetFilter::Enemies,
        AbilityKind::Script => TargetFilter::All,
    }
}

/// Reports the keys that an ability of this kind does not take, the required keys that it lacks, and keys that clash.
fn check_keys(entry: &schema::Ability, checker: &mut Checker<'_>) {
    use AbilityKind::{Area, Block, Heal, Melee, Script, Shot};
    let span = &entry.id.span();
    let keys: [(&str, bool, &[AbilityKind], &[AbilityKind]); 8] = [
        ("power", entry.power.is_some(), &[Melee, Shot, Area, Heal, Block], &[]),
        ("range_m", entry.range_m.is_some(), &[Melee, Shot, Area, Heal, Script], &[Shot]),
        ("radius_m", entry.radius_m.is_some(), &[Area, Heal, Script], &[Area]),
        ("affects", entry.affects.is_some(), &[Script], &[]),
        ("ammo", entry.ammo.is_some(), &[Shot, Area, Script], &[]),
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
    if entry.angle_deg.is_some() && (entry.radius_m.is_none() || entry.range_m.is_some()) {
        checker.error_missing(
            span,
            "a cone starts at its user, so it needs `radius_m` for its length, and no `range_m`",
        );
    }
    if entry.cast_s.is_some() && (entry.swings.is_some() || entry.kind == Block) {
        checker.error(span, "an ability takes either `cast_s` or `swings`, and a block takes `swings`");
    }
}
