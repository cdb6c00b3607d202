//! An idle NPC's patrol: rests, and random walks near its home.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Spawner;
use crate::model::{ActiveEffect, CombatState, Motion, Route};
use crate::zone::{TickContext, pathing};

const PATROL_NODES: u32 = 1000;

#[derive(Serialize, Deserialize)]
pub enum Patrol {
    /// The NPC has not yet decided how long to rest.
    Arrived,
    Resting {
        until_ms: u64,
    },
    Walking(Route),
}

impl Patrol {
    /// Ends any walk.
    pub fn stop(&mut self) {
        if matches!(self, Self::Walking(_)) {
            *self = Self::Arrived;
        }
    }

    pub fn tick(
        &mut self,
        motion: &mut Motion,
        home: Vec3,
        combat: &mut CombatState,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        let speed_mps = spawner.template.walk_speed_mps * ActiveEffect::speed_of(&combat.effects);
        let rng = &mut combat.rng;
        match self {
            _ if speed_mps == 0.0 => pathing::halt(motion),
            Self::Arrived | Self::Resting { .. }
                if !spawner.has_ground || spawner.template.patrol_m == 0.0 => {}
            Self::Arrived => {
                let rest_ms = spawner.template.rest_s * 2000.0 * rng.f32();
                *self = Self::Resting { until_ms: context.now_ms + rest_ms as u64 };
            }
            Self::Resting { until_ms } if context.now_ms >= *until_ms && context.search_budget.has_room() => {
                let offset = Vec2::from_angle(rng.f32() * TAU) * spawner.template.patrol_m * rng.f32().sqrt();
                *self = towards(home + Vec3::new(offset.x, 0.0, offset.y), motion, spawner, context);
            }
            Self::Resting { .. } => {}
            Self::Walking(route) => {
                pathing::advance(context.spatial, motion, route, speed_mps * context.elapsed_s, speed_mps);
                if route.is_empty() {
                    *self = Self::Arrived;
                }
            }
        }
    }
}

/// Starts a walk to `to`. The NPC stays where it is if there is no short way within the leash.
pub fn towards(to: Vec3, motion: &mut Motion, spawner: &Spawner, context: &mut TickContext<'_>) -> Patrol {
    let route = plan(motion, to, spawner, context).unwrap_or_default();
    pathing::aim(motion, &route, spawner.template.walk_speed_mps);
    Patrol::Walking(route)
}

fn plan(motion: &Motion, to: Vec3, spawner: &Spawner, context: &mut TickContext<'_>) -> Option<Route> {
    let to = context.spatial.ground_at(motion.place.with_position(to))?;
    let route = context.search_budget.route(context.spatial, motion.place, to, PATROL_NODES).0.ok()?;
    route.iter().all(|point| spawner.is_on_leash(*point, 0.0, context.world)).then_some(route)
}
