//! Checks spawns, from a world's files and from operators.

use glam::{Vec3, Vec3Swizzles};
use toml::Spanned;

use super::checker::Checker;
use super::map_loading::{MAX_COORDINATE_M, resolve_map};
use super::rule_checks::MAX_SECONDS;
use super::schema;
use super::world::World;
use crate::model::{Place, Spawn, ZoneId, check_plain_name};

/// Checks the spawns. Also gives the world a zone for each spawn that lies beyond its terrain.
pub(super) fn check(spawns: Vec<schema::Spawn>, world: &mut World, checker: &mut Checker<'_>) -> Vec<Spawn> {
    checker.check_ids("spawn", spawns.iter().map(|spawn| &spawn.id));
    let spawn = |entry: schema::Spawn| {
        let span = &entry.id.span();
        let template = check_template(&entry, world, checker)?;
        let map = resolve_map(&entry.map, &world.maps, checker)?;
        let spawn = Spawn {
            id: entry.id.into_inner(),
            npc: template,
            map: entry.map.into_inner(),
            position: Vec3::new(entry.at.x, entry.y, entry.at.y),
            heading: entry.heading,
            count: entry.count.unwrap_or(1),
            spread_m: entry.spread_m,
            respawn_s: entry.respawn_s.unwrap_or(Spawn::DEFAULT_RESPAWN_S),
            group: entry.group.map(Spanned::into_inner),
        };
        check_spawn_ranges(world, &spawn).map_err(|problem| checker.error(span, problem)).ok()?;
        // An object may be set in a wall.
        if let Some((_, false)) = world.maps.spawn_place(&spawn)
            && !world.object_templates.contains_key(&spawn.npc)
        {
            let Spawn { id, npc, position, .. } = &spawn;
            let terrain = &world.maps[map].terrain;
            // Geodata has holes where a game's own data puts NPCs, as in buildings.
            if terrain.is_flat() && terrain.bounds().contains(entry.at) {
                let advice =
                    terrain.ground_near(*position, 8.0).map(|it| format!("; there is ground at {}", it.xz()));
                checker.error(
                    span,
                    format!("spawn {id:?} is inside a wall at {}{}", entry.at, advice.unwrap_or_default()),
                );
            } else {
                checker.warn(
                    span,
                    format!("spawn {id:?} of {npc:?} has no ground at {position}, so it stays still there"),
                );
            }
        }
        world.spawn_groups.extend(spawn.group.clone());
        world.zones.add_zone_at(Place::on(map, spawn.position));
        Some(spawn)
    };
    spawns.into_iter().filter_map(spawn).collect()
}

/// Returns the id of the NPC or the object that a spawn names. `npc` may name an object, as in an exported list.
fn check_template(entry: &schema::Spawn, world: &World, checker: &mut Checker<'_>) -> Option<String> {
    let objects = &world.object_templates;
    match (&entry.npc, &entry.object) {
        (Some(id), None) if objects.contains_key(id.get_ref()) => {}
        (Some(id), None) => {
            _ = checker.check_reference("NPC", id, world.npc_ids.get(id.get_ref()), &world.npc_ids)
        }
        (None, Some(id)) => {
            _ = checker.check_reference("object", id, objects.get(id.get_ref()), objects.keys())
        }
        (None, None) => checker.error_missing(&entry.id.span(), "a spawn needs `npc` or `object`"),
        (Some(_), Some(id)) => checker.error(&id.span(), "a spawn has `npc` or `object`, and not both"),
    }
    entry.npc.as_ref().or(entry.object.as_ref()).map(|id| id.get_ref().clone())
}

/// Checks an operator's spawn, and returns the zone that will own it.
pub fn check_operator_spawn(world: &World, spawn: &Spawn) -> Result<ZoneId, String> {
    check_spawn_ranges(world, spawn)?;
    let Spawn { npc, map, position, .. } = spawn;
    if !world.npc_ids.contains(npc) && !world.object_templates.contains_key(npc) {
        return Err(format!("the world has no NPC with the id {npc:?}"));
    }
    if world.maps.find_following_renames(map).is_none() {
        return Err(format!("the world has no map with the id {map:?}"));
    }
    world.locate(map, *position).ok_or_else(|| format!("the position {position} is outside the map {map:?}"))
}

fn check_spawn_ranges(world: &World, spawn: &Spawn) -> Result<(), String> {
    let Spawn { position, heading, count, spread_m, respawn_s, .. } = *spawn;
    if !position.is_finite() || position.abs().max_element() > MAX_COORDINATE_M {
        Err(format!("the position {position} must be within {MAX_COORDINATE_M} m of 0"))
    } else if !heading.is_finite() {
        Err(format!("`heading` is {heading}; it must be a number of degrees"))
    } else if count > 1000 {
        Err(format!("`count` is {count}; it must be from 0 to 1000"))
    } else if !(0.0..=world.settings.leash_m).contains(&spread_m) {
        Err(format!("`spread_m` is {spread_m}; it must be from 0 to `leash_m`, {}", world.settings.leash_m))
    } else if !(0.0..=MAX_SECONDS).contains(&respawn_s) {
        Err(format!("`respawn_s` is {respawn_s}; it must be from 0 to {MAX_SECONDS}"))
    } else {
        spawn.group.as_deref().map_or(Ok(()), |group| check_plain_name("group", group))
    }
}
