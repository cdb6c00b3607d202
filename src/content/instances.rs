//! Checks which maps have instances, and which instance a warp leads to.

use std::collections::BTreeSet;

use glam::Vec3;
use toml::Spanned;

use super::checker::{Checker, Span};
use super::map::{Map, Maps, WarpInstance};
use super::map_loading::resolve_map;
use super::schema;
use super::world::World;
use crate::model::{Hook, InstanceRules, InstanceTemplate, MapId, Place, TemplateKind};
use crate::script::Scripts;

const DEFAULT_EMPTY_S: u32 = 300;
const MAX_EMPTY_S: u32 = 30 * 86_400;
const MAX_OVERFLOW_AT: u32 = 1_000_000;

/// Builds the rules of a world whose maps have their warps. [`add_hooks`] completes them.
pub fn build_rules(
    entries: &[Spanned<schema::Map>],
    world: &World,
    checker: &mut Checker<'_>,
) -> InstanceRules {
    let mut rules = InstanceRules {
        max_total: world.limits.instances,
        max_per_account: world.limits.instances_per_account,
        save_interval_ms: u64::from(world.settings.save_every_s) * 1000,
        ..InstanceRules::default()
    };
    for (span, entry) in entries.iter().map(|entry| (entry.span(), entry.get_ref())) {
        let Some(map) = world.maps.find(entry.id.get_ref()) else { continue };
        let Some(kind) = check_kind(entry, &span, map, world, checker) else { continue };
        if entry.persistent && entry.empty_s.is_some() {
            checker.error(&span, "a `persistent` instance never closes by itself; remove that or `empty_s`");
        }
        let empty_s =
            checker.check_range(&span, "empty_s", entry.empty_s.unwrap_or(DEFAULT_EMPTY_S), 1..=MAX_EMPTY_S);
        let template = InstanceTemplate {
            map_id: entry.id.get_ref().as_str().into(),
            kind,
            empty_ms: (!entry.persistent).then_some(u64::from(empty_s) * 1000),
            floors: floors_of(map, &world.maps),
            has_open_hook: false,
            has_close_hook: false,
        };
        rules.templates.insert(map, template);
        rules.map_numbers.extend(entry.was.iter().chain([&entry.id]).map(|id| (id.get_ref().clone(), map)));
    }
    rules
}

/// `map`, and the maps that warps join it to with the same key, in either direction. Persistent maps are left out.
fn floors_of(map: MapId, maps: &Maps) -> BTreeSet<MapId> {
    let warps = maps.active().flat_map(|(from, it)| it.warps.iter().map(move |warp| (from, warp)));
    let links = warps
        .filter(|(_, warp)| warp.instance == Some(WarpInstance::Same))
        .map(|(from, warp)| [from, warp.to.space.map]);
    let mut links: Vec<_> = links.filter(|link| link.iter().all(|end| !maps[*end].is_persistent)).collect();
    let mut floors = BTreeSet::from([map]);
    while let Some(at) = links.iter().position(|link| link.iter().any(|end| floors.contains(end))) {
        floors.extend(links.swap_remove(at));
    }
    floors
}

pub fn add_hooks(rules: &mut InstanceRules, scripts: &Scripts) {
    for template in rules.templates.values_mut() {
        template.has_open_hook = scripts.has(Hook::InstanceOpen, &template.map_id);
        template.has_close_hook = scripts.has(Hook::InstanceClose, &template.map_id);
    }
}

/// The kind of a map's instances; `None` if it has none.
fn check_kind(
    entry: &schema::Map,
    span: &Span,
    map: MapId,
    world: &World,
    checker: &mut Checker<'_>,
) -> Option<TemplateKind> {
    if !entry.instanced && (entry.persistent || entry.exit.is_some()) {
        checker.error(span, "`persistent` and `exit` are for a map with `instanced = true`");
    }
    match (entry.instanced, entry.overflow_at) {
        (true, overflow_at) => {
            if overflow_at.is_some() {
                checker.error(span, "a map is `instanced` or has `overflow_at`, and not both");
            }
            if world.start_areas.0.iter().any(|area| area.map == map) {
                checker.error(span, "new characters cannot start on an instanced map; start them on another, and teleport them in `on.login`");
            }
            Some(TemplateKind::Instanced {
                exit: check_exit(entry.exit.as_ref(), map, world, checker)
                    .unwrap_or(Place::on(map, Vec3::ZERO)),
            })
        }
        (false, Some(capacity)) => {
            let capacity = checker.check_range(span, "overflow_at", capacity, 1..=MAX_OVERFLOW_AT);
            Some(TemplateKind::Overflow { capacity })
        }
        (false, None) => {
            if entry.empty_s.is_some() {
                checker.error(span, "`empty_s` is for a map with `instanced = true` or `overflow_at`");
            }
            None
        }
    }
}

/// A map's `exit`, or else where its first warp to the open world leads, or else the start. `None` only if an
/// error has been reported.
fn check_exit(
    exit: Option<&Spanned<schema::Exit>>,
    map: MapId,
    world: &World,
    checker: &mut Checker<'_>,
) -> Option<Place> {
    let maps = &world.maps;
    let Some(exit) = exit else {
        let warp_out = maps[map].warps.iter().map(|warp| warp.to).find(|to| !maps[to.space].is_instanced);
        return warp_out.or_else(|| world.start_areas.0.first().map(|_| world.start_areas.fallback_place()));
    };
    let schema::Exit { map, at } = exit.get_ref();
    let problem = match maps.highest_ground(&maps[resolve_map(map, maps, checker)?].id, *at) {
        Ok(place) if maps[place.space].is_instanced => {
            "an exit must lead to a map that is not instanced".into()
        }
        Ok(place) => return Some(place),
        Err(problem) => problem,
    };
    checker.error(&exit.span(), problem);
    None
}

/// Checks a warp's `instance`. Without one, a warp that begins in an instance keeps its key.
///
/// A party's key is never used again once the party ends, so it must not open an instance that stays for good.
pub fn check_warp(
    instance: Option<&Spanned<String>>,
    [from, to]: [MapId; 2],
    span: &Span,
    maps: &Maps,
    checker: &mut Checker<'_>,
) -> Option<WarpInstance> {
    let Some(instance) = instance else {
        return match (&maps[from], &maps[to]) {
            (_, Map { is_instanced: false, .. }) => None,
            _ if from == to => None,
            (Map { is_instanced: false, .. }, Map { is_persistent: true, .. }) => Some(WarpInstance::Player),
            (Map { is_instanced: false, .. }, _) => Some(WarpInstance::Party),
            (Map { is_persistent: false, .. }, Map { is_persistent: true, id, .. }) => {
                checker.error(span, format!("say which instance of {id:?} this warp leads to: `instance` is \"player\" for the player's own, or \"same\" to keep the key"));
                None
            }
            _ => Some(WarpInstance::Same),
        };
    };
    let problem = match instance.get_ref().trim().to_lowercase().as_str() {
        _ if !maps[to].is_instanced => {
            format!("this warp has an `instance`, but the map {:?} lacks `instanced = true`", maps[to].id)
        }
        "party" if maps[to].is_persistent => {
            "a party ends, and could never come back to its `persistent` instance; use \"player\"".into()
        }
        "party" => return Some(WarpInstance::Party),
        "player" => return Some(WarpInstance::Player),
        "same" if maps[from].is_instanced => return Some(WarpInstance::Same),
        "same" => "this warp begins in the open world, so it has no key to keep".into(),
        other => format!("a warp's `instance` is \"party\", \"player\" or \"same\", and not {other:?}"),
    };
    checker.error(&instance.span(), problem);
    None
}
