//! Checks the kinds of object, and says where a spawn's objects stand.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3Swizzles};
use sha2::{Digest, Sha256};

use super::checker::Checker;
use super::templates::{check_entry_size, named_values_bytes};
use super::world::World;
use super::{properties, schema};
use crate::model::{Archetype, ObjectTemplate, Place, Rect, Spawn, ZoneId};

/// The longest side of an object. It must be seen from every zone whose entities can touch it.
const MAX_SIZE_M: f32 = 16.0;

pub fn build_templates(
    entries: Vec<schema::Object>,
    world: &World,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, ObjectTemplate> {
    checker.check_ids("object", entries.iter().map(|entry| &entry.id));
    entries
        .into_iter()
        .map(|entry| (entry.id.get_ref().clone(), build_template(entry, world, checker)))
        .collect()
}

fn build_template(entry: schema::Object, world: &World, checker: &mut Checker<'_>) -> ObjectTemplate {
    let span = &entry.id.span();
    let id = entry.id.into_inner();
    if world.npc_ids.contains(&id) {
        checker.error(span, format!("an NPC already has the id {id:?}"));
    }
    let name = entry.name.unwrap_or_else(|| id.clone());
    check_entry_size(
        span,
        name.len() + entry.title.len() + named_values_bytes(entry.appearance.keys()),
        checker,
    );
    let radius_m =
        checker.check_range(span, "radius_m", entry.radius_m.unwrap_or(0.5), 0.05..=MAX_SIZE_M / 2.0);
    let size_m = entry.size_m.unwrap_or(Vec2::splat(2.0 * radius_m));
    for side_m in entry.size_m.iter().flat_map(Vec2::to_array) {
        checker.check_range(span, "size_m", side_m, 0.1..=MAX_SIZE_M);
    }
    let archetype = Archetype {
        id,
        name,
        title: entry.title,
        radius_m,
        height_m: checker.check_range(span, "height_m", entry.height_m.unwrap_or(1.0), 0.0..=100.0),
        appearance: entry.appearance,
        properties: properties::build_values(entry.properties, &world.properties, span, checker),
        ..Archetype::default()
    };
    ObjectTemplate { archetype: Arc::new(archetype), size_m, is_blocking: entry.blocking }
}

/// Where the object with this index in its spawn stands. It is the same on every node, and after every restart.
pub fn object_place(world: &World, spawn: &Spawn, index: u32) -> Option<Place> {
    let (anchor, _) = world.maps.spawn_place(spawn)?;
    let centre = anchor.position.with_x(spawn.position.x).with_z(spawn.position.z);
    let digest = Sha256::digest(format!("{index}/{}", spawn.id));
    let mut rng = Rng::with_seed(u64::from_le_bytes(std::array::from_fn(|at| digest[at])));
    let area = Rect::between(centre.xz(), centre.xz()).grown(spawn.spread_m);
    let scattered = world.maps[anchor.space].terrain.random_ground(area, &mut rng);
    Some(anchor.with_position(scattered.unwrap_or(centre)))
}

/// The ground that each zone's objects block before any script has changed them.
pub fn default_obstacles(world: &World, spawns: &[Spawn]) -> BTreeMap<ZoneId, Vec<Rect>> {
    let mut obstacles = BTreeMap::<_, Vec<_>>::new();
    for spawn in spawns.iter().filter(|spawn| spawn.group.is_none()) {
        let template = world.object_templates.get(&spawn.npc).filter(|template| template.is_blocking);
        let Some((template, zone)) =
            template.and_then(|it| Some((it, world.locate(&spawn.map, spawn.position)?)))
        else {
            continue;
        };
        let places = (0..spawn.count).filter_map(|index| object_place(world, spawn, index));
        obstacles
            .entry(zone)
            .or_default()
            .extend(places.map(|place| template.footprint(place.position.xz(), spawn.heading)));
    }
    obstacles
}
