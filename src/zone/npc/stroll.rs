//! What an NPC does when it is left alone.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Den;
use crate::model::{Fighter, Motion, Route, Timed};
use crate::zone::{Scene, walker};

const PATROL_NODES: u32 = 1000;

#[derive(Serialize, Deserialize)]
pub enum Stroll {
    /// Has not yet decided how long to rest.
    Arrived,
    Resting {
        until_ms: u64,
    },
    Walking(Route),
}

impl Stroll {
    pub fn tick(
        &mut self,
        motion: &mut Motion,
        home: Vec3,
        fighter: &mut Fighter,
        den: &Den,
        scene: &mut Scene<'_>,
    ) {
        let speed_mps = den.template.walk_speed_mps * Timed::speed_of(&fighter.effects);
        let dice = &mut fighter.dice;
        match self {
            _ if speed_mps == 0.0 => walker::halt(motion),
            Self::Arrived | Self::Resting { .. } if !den.has_ground || den.template.patrol_m == 0.0 => {}
            Self::Arrived => {
                let rest_ms = den.template.rest_s * 2000.0 * dice.f32();
                *self = Self::Resting { until_ms: scene.now_ms + rest_ms as u64 };
            }
            Self::Resting { until_ms } if scene.now_ms >= *until_ms && scene.searches.are_open() => {
                let offset = Vec2::from_angle(dice.f32() * TAU) * den.template.patrol_m * dice.f32().sqrt();
                *self = towards(home + Vec3::new(offset.x, 0.0, offset.y), motion, den, scene);
            }
            Self::Resting { .. } => {}
            Self::Walking(route) => {
                walker::advance(
                    scene.terrain(den.anchor),
                    motion,
                    route,
                    speed_mps * scene.elapsed_s,
                    speed_mps,
                );
                if route.is_empty() {
                    *self = Self::Arrived;
                }
            }
        }
    }
}

/// It stays where it is if there is no short way on the leash.
pub fn towards(to: Vec3, motion: &mut Motion, den: &Den, scene: &mut Scene<'_>) -> Stroll {
    let route = plan(motion, to, den, scene).unwrap_or_default();
    walker::aim(motion, &route, den.template.walk_speed_mps);
    Stroll::Walking(route)
}

fn plan(motion: &Motion, to: Vec3, den: &Den, scene: &mut Scene<'_>) -> Option<Route> {
    let terrain = scene.terrain(den.anchor);
    let route =
        scene.searches.route(terrain, motion.place.position, terrain.ground(to)?, PATROL_NODES).0.ok()?;
    route.iter().all(|point| den.is_on_leash(*point, 0.0, scene.world)).then_some(route)
}
