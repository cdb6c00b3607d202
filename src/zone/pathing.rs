//! Finding routes within a budget, and walking them. Players and NPCs share both.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::SpatialQuery;
use crate::model::{Goal, Motion, Place, Route, bearing};
use crate::nav::{Budget, NoPath};

/// Once a tick's searches have expanded this many nodes, the rest wait for the next tick.
const NODES_PER_TICK: u32 = 20_000;

/// What one tick has spent on path searches.
#[derive(Default)]
pub struct SearchBudget {
    spent: u32,
}

impl SearchBudget {
    /// Whether the tick's budget allows another search.
    pub fn has_room(&self) -> bool {
        self.spent < NODES_PER_TICK
    }

    /// Finds a route by expanding at most `max_nodes`. Also returns the number of nodes expanded.
    pub fn route(
        &mut self,
        spatial: SpatialQuery<'_>,
        from: Place,
        to: Vec3,
        max_nodes: u32,
    ) -> (Result<Route, NoPath>, u32) {
        let mut budget = Budget::new(max_nodes);
        let route = spatial.route(from, to, &mut budget).map(Route::from);
        let nodes = max_nodes - budget.nodes_left();
        self.spent += nodes;
        (route, nodes)
    }
}

/// Walks up to `reach_m` along the route, and returns the distance covered.
///
/// A walker ends its tick at a waypoint rather than turn within one, so that the line between two
/// published positions never cuts a corner.
pub fn advance(
    spatial: SpatialQuery<'_>,
    motion: &mut Motion,
    route: &mut Route,
    reach_m: f32,
    speed_mps: f32,
) -> f32 {
    let from = motion.place.position;
    if let Some(&next) = route.front() {
        let offset = next.xz() - from.xz();
        if offset.length() <= reach_m && !spatial.is_obstructed(motion.place, next.xz()) {
            face(motion, offset);
            motion.place.position = next;
            route.pop_front();
        } else {
            let walk = spatial.walk(motion.place, from.xz() + offset.clamp_length_max(reach_m));
            motion.place.position = walk.end;
            if walk.blocked {
                route.clear();
            }
        }
    }
    aim(motion, route, speed_mps);
    from.xz().distance(motion.place.position.xz())
}

pub fn halt(motion: &mut Motion) {
    aim(motion, &Route::new(), 0.0);
}

/// Shows observers the route's next segment, or that there is none.
pub fn aim(motion: &mut Motion, route: &Route, speed_mps: f32) {
    motion.goal = route.front().map(|next| Goal { position: *next, speed_mps });
    face(motion, route.front().map_or(Vec2::ZERO, |next| next.xz() - motion.place.position.xz()));
}

/// Sets the direction of travel, and the heading too unless `towards` is zero.
pub fn face(motion: &mut Motion, towards: Vec2) {
    let unit = towards.normalize_or_zero();
    motion.direction = Vec3::new(unit.x, 0.0, unit.y);
    if unit != Vec2::ZERO {
        motion.heading = bearing(unit);
    }
}
