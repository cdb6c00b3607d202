//! NPCs: filling spawns, and patrolling round them.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Scene, walker};
use crate::content::{World, random_ground};
use crate::model::{Entity, EntityId, Kind, Look, NpcTemplate, Place, Posting, Rect, Route, Spawn};
use crate::nav::{Budget, Terrain};

const PATROL_NODES: u32 = 1000;

/// Every NPC of a zone, by the id of its spawn.
#[derive(Default)]
pub struct Herds(BTreeMap<String, Herd>);

/// The NPCs of one spawn.
struct Herd {
    spawn: Spawn,
    template: NpcTemplate,
    /// No NPC goes farther from here than the leash.
    anchor: Place,
    roams: bool,
    npcs: Vec<Npc>,
}

struct Npc {
    entity: Entity,
    home: Vec3,
    activity: Activity,
}

enum Activity {
    /// Has not yet decided how long to rest.
    Arrived,
    Resting {
        until_ms: u64,
    },
    Strolling(Route),
}

impl Herds {
    /// Fills new and changed spawns and empties those that are gone. The others are not disturbed.
    pub fn reconcile(&mut self, postings: Vec<Posting>, world: &World, rng: &mut Rng) {
        let mut before = std::mem::take(&mut self.0);
        for posting in postings {
            let id = posting.spawn.id.clone();
            let kept = before
                .remove(&id)
                .filter(|herd| herd.spawn == posting.spawn && herd.template == posting.template);
            self.0.extend(kept.or_else(|| Herd::new(posting, world, rng)).map(|herd| (id, herd)));
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.0.values().flat_map(|herd| &herd.npcs).map(|npc| &npc.entity)
    }

    pub fn patrol(&mut self, scene: &mut Scene<'_>) {
        for Herd { template, anchor, npcs, .. } in self.0.values_mut().filter(|herd| herd.roams) {
            npcs.iter_mut().for_each(|npc| npc.patrol(template, *anchor, scene));
        }
    }
}

impl Herd {
    fn new(Posting { spawn, template, first_id }: Posting, world: &World, rng: &mut Rng) -> Option<Self> {
        let (anchor, has_ground) = world.spawn_place(&spawn)?;
        let archetype = template.archetype.clone();
        let (name, appearance) = (archetype.name.as_str().into(), archetype.appearance.clone());
        let look = Arc::new(Look { kind: Kind::Npc, name, appearance, archetype });
        let terrain = &world.map(anchor.map).terrain;
        let spread_m = if has_ground { spawn.spread_m.min(world.settings.leash_m) } else { 0.0 };
        let npc = |index: u32| {
            let home = scatter(terrain, anchor.position, spread_m, rng);
            let (id, place) =
                (EntityId(first_id.0 + index.cast_signed()), Place { position: home, ..anchor });
            Npc {
                entity: Entity::new(id, look.clone(), place, spawn.heading),
                home,
                activity: Activity::Arrived,
            }
        };
        let npcs = (0..spawn.count).map(npc).collect();
        let roams = has_ground && template.patrol_m > 0.0 && template.walk_speed_mps > 0.0;
        Some(Self { spawn, template, anchor, roams, npcs })
    }
}

impl Npc {
    fn patrol(&mut self, template: &NpcTemplate, anchor: Place, scene: &mut Scene<'_>) {
        let (terrain, speed_mps) = (&scene.world.map(anchor.map).terrain, template.walk_speed_mps);
        match &mut self.activity {
            Activity::Arrived => {
                let rest_ms = template.rest_s * 2000.0 * scene.rng.f32();
                self.activity = Activity::Resting { until_ms: scene.now_ms + rest_ms as u64 };
            }
            Activity::Resting { until_ms } if scene.now_ms >= *until_ms && scene.searches.are_open() => {
                let route = self.plan_stroll(template.patrol_m, anchor, scene).unwrap_or_default();
                walker::aim(&mut self.entity.motion, &route, speed_mps);
                self.activity = Activity::Strolling(route);
            }
            Activity::Resting { .. } => {}
            Activity::Strolling(route) => {
                walker::advance(
                    terrain,
                    &mut self.entity.motion,
                    route,
                    speed_mps * scene.elapsed_s,
                    speed_mps,
                );
                if route.is_empty() {
                    self.activity = Activity::Arrived;
                }
            }
        }
    }

    fn plan_stroll(&self, patrol_m: f32, anchor: Place, scene: &mut Scene<'_>) -> Option<Route> {
        let terrain = &scene.world.map(anchor.map).terrain;
        let offset =
            Vec2::from_angle(scene.rng.f32() * std::f32::consts::TAU) * patrol_m * scene.rng.f32().sqrt();
        let to = terrain.ground(self.home + Vec3::new(offset.x, 0.0, offset.y))?;
        let route =
            scene.searches.route(terrain, self.entity.motion.place.position, to, PATROL_NODES).0.ok()?;
        let on_leash =
            |point: &Vec3| point.xz().distance(anchor.position.xz()) <= scene.world.settings.leash_m;
        route.iter().all(on_leash).then_some(route)
    }
}

/// A random point within `radius_m` of `centre` that can be walked to from it, or else `centre`.
fn scatter(terrain: &Terrain, centre: Vec3, radius_m: f32, rng: &mut Rng) -> Vec3 {
    let area = Rect::between(centre.xz(), centre.xz()).grown(radius_m);
    let suits = |point: &Vec3| {
        point.xz().distance(centre.xz()) <= radius_m
            && terrain.route(centre, *point, &mut Budget::new(PATROL_NODES)).is_ok()
    };
    (0..8).filter_map(|_| random_ground(terrain, area, rng)).find(suits).unwrap_or(centre)
}
