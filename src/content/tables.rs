//! Checks the tables of a world: races, classes, NPC templates and spawns.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::characters::Class;
use super::checker::{FileChecker, Span};
use super::maps::MAX_COORDINATE_M;
use super::schema;
use super::settings::Settings;
use super::world::World;
use crate::model::{Archetype, NpcTemplate, Spawn};

/// The most that an entry's text and named values may weigh, so that its stored record stays small.
const MAX_ENTRY_BYTES: usize = 1500;
/// What a named value weighs beyond its name.
const VALUE_BYTES: usize = 16;
const MAX_SPEED_MPS: f32 = 100.0;

pub fn classes(file: schema::ClassesFile, checker: &mut FileChecker<'_>) -> BTreeMap<String, Class> {
    checker.ids("race", file.races.iter().map(|race| &race.id));
    checker.ids("class", file.classes.iter().map(|class| &class.id));
    for race in &file.races {
        weigh(&race.id.span(), 0, race.appearance.keys(), checker);
        for (part, _) in race.appearance.iter().filter(|(_, values)| values.is_empty()) {
            checker.error(&race.id.span(), format!("the appearance {part:?} needs at least one value"));
        }
    }
    let class = |body: schema::Body| {
        if body.walk_speed_mps.or(body.patrol_m).or(body.rest_s).is_some() {
            checker.error(
                &body.id.span(),
                "`walk_speed_mps`, `patrol_m` and `rest_s` are for NPCs, not classes",
            );
        }
        let race = body.race.as_ref().and_then(|id| {
            checker.resolved("race", id, file.races.iter().find(|race| race.id.get_ref() == id.get_ref()))
        });
        let choices = race.map(|race| race.appearance.clone()).unwrap_or_default();
        let archetype = archetype(body, checker);
        (archetype.id.clone(), Class { archetype, choices })
    };
    file.classes.into_iter().map(class).collect()
}

pub fn npcs(file: schema::NpcsFile, settings: &Settings, checker: &mut FileChecker<'_>) -> Vec<NpcTemplate> {
    checker.ids("NPC", file.npcs.iter().map(|npc| &npc.id));
    let template = |body: schema::Body| {
        let span = &body.id.span();
        NpcTemplate {
            walk_speed_mps: checker.within(
                span,
                "walk_speed_mps",
                body.walk_speed_mps.unwrap_or(1.5),
                0.0..=MAX_SPEED_MPS,
            ),
            patrol_m: checker.within(span, "patrol_m", body.patrol_m.unwrap_or(0.0), 0.0..=settings.leash_m),
            rest_s: checker.within(span, "rest_s", body.rest_s.unwrap_or(5.0), 0.0..=86_400.0),
            archetype: archetype(body, checker),
        }
    };
    file.npcs.into_iter().map(template).collect()
}

/// Also gives the world a zone for each spawn that lies beyond its terrain.
pub fn spawns(
    file: schema::SpawnsFile,
    templates: &[NpcTemplate],
    world: &mut World,
    checker: &mut FileChecker<'_>,
) -> Vec<Spawn> {
    checker.ids("spawn", file.spawns.iter().map(|spawn| &spawn.id));
    let templates: BTreeMap<_, _> =
        templates.iter().map(|template| (&template.archetype.id, template)).collect();
    let spawn = |entry: schema::Spawn| {
        let span = &entry.id.span();
        checker.resolved("NPC", &entry.npc, templates.get(entry.npc.get_ref()));
        checker.resolved("map", &entry.map, world.map_named(entry.map.get_ref()))?;
        let spawn = Spawn {
            id: entry.id.into_inner(),
            npc: entry.npc.into_inner(),
            map: entry.map.into_inner(),
            position: Vec3::new(entry.at.x, entry.y, entry.at.y),
            heading: entry.heading,
            count: entry.count.unwrap_or(1),
            spread_m: entry.spread_m,
        };
        world.check_spawn(&spawn).map_err(|problem| checker.error(span, problem)).ok()?;
        if let Some((_, false)) = world.spawn_place(&spawn) {
            let Spawn { id, npc, position, .. } = &spawn;
            checker.warn(
                span,
                format!("spawn {id:?} of {npc:?} has no ground at {position}, so it stays still there"),
            );
        }
        world.zones.extend(world.spawn_zone(&spawn));
        Some(spawn)
    };
    file.spawns.into_iter().filter_map(spawn).collect()
}

impl World {
    /// Holds a spawn's numbers to their limits, whether it comes from a file or from an operator.
    pub fn check_spawn(&self, spawn: &Spawn) -> Result<(), String> {
        let Spawn { position, heading, count, spread_m, .. } = *spawn;
        if !position.is_finite() || position.abs().max_element() > MAX_COORDINATE_M {
            Err(format!("the position {position} must be within {MAX_COORDINATE_M} m of 0"))
        } else if !heading.is_finite() {
            Err(format!("`heading` is {heading}; it must be a number of degrees"))
        } else if count > 1000 {
            Err(format!("`count` is {count}; it must be from 0 to 1000"))
        } else if !(0.0..=self.settings.leash_m).contains(&spread_m) {
            Err(format!(
                "`spread_m` is {spread_m}; it must be from 0 to `leash_m`, {}",
                self.settings.leash_m
            ))
        } else {
            Ok(())
        }
    }
}

fn archetype(body: schema::Body, checker: &mut FileChecker<'_>) -> Arc<Archetype> {
    let span = &body.id.span();
    let id = body.id.into_inner();
    let name = body.name.unwrap_or_else(|| id.clone());
    let race = body.race.map(toml::Spanned::into_inner).unwrap_or_default();
    let names =
        body.resources.keys().chain(body.stats.keys()).chain(body.appearance.keys()).chain(body.gear.keys());
    weigh(span, id.len() + name.len() + body.title.len() + race.len(), names, checker);
    for (stat, value) in body.stats.iter().filter(|(_, value)| !value.is_finite()) {
        checker.error(span, format!("the stat {stat:?} is {value}; it must be a finite number"));
    }
    Arc::new(Archetype {
        id,
        name,
        title: body.title,
        race,
        level: body.level.unwrap_or(1),
        run_speed_mps: checker.within(
            span,
            "run_speed_mps",
            body.run_speed_mps.unwrap_or(5.0),
            0.0..=MAX_SPEED_MPS,
        ),
        radius_m: checker.within(span, "radius_m", body.radius_m.unwrap_or(0.4), 0.0..=100.0),
        height_m: checker.within(span, "height_m", body.height_m.unwrap_or(1.8), 0.0..=100.0),
        resources: body.resources,
        stats: body.stats,
        appearance: body.appearance,
        gear: body.gear,
    })
}

fn weigh<'a>(
    span: &Span,
    text_bytes: usize,
    names: impl Iterator<Item = &'a String>,
    checker: &mut FileChecker<'_>,
) {
    let bytes = text_bytes + names.map(|name| name.len() + VALUE_BYTES).sum::<usize>();
    if bytes > MAX_ENTRY_BYTES {
        let problem = format!("this entry takes {bytes} bytes, over the limit of {MAX_ENTRY_BYTES}");
        checker.error(span, problem + "; use fewer or shorter names");
    }
}
