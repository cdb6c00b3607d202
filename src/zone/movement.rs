//! The server's authority over where players are.
//!
//! A player earns distance at its run speed and spends it by moving, however the move was asked for. What
//! it does not spend is banked, so inputs that arrive late and bunched are not mistaken for speed.

use std::mem;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{TickContext, pathing, script, travel};
use crate::model::{
    Action, Answer, ClientFollowing, Displacement, MoveInput, MovementMode, MovementState, Notice, Place,
    Player, Refusal, Route, Seq,
};
use crate::nav::{Budget, NoPath};

/// The factor on the run speed that allows for a client's fast clock and for rounding.
const SPEED_TOLERANCE: f32 = 1.05;
const MAX_ALLOWANCE_S: f32 = MovementState::MAX_ALLOWANCE_MS as f32 / 1000.0;
/// After a gap this long in a player's simulation, the cap on its allowance is lifted for `CATCH_UP_MS`.
const UNSIMULATED_S: f32 = 0.5;
const CATCH_UP_MS: u64 = 1500;
const FIRST_ALLOWANCE_S: f32 = 0.25;
/// The client simulates jumps, so its height is accepted if it is within this distance of the ground.
const HEIGHT_TOLERANCE_M: f32 = 3.0;
/// The search budget for a way round a corner, because two honest positions can lie on either side of one.
const DETOUR_NODES: u32 = 64;
const ROUTE_NODES: u32 = 20_000;
/// The nodes that one player's searches may expand per millisecond, on average.
const SEARCH_NODES_PER_MS: u32 = 20;
/// A destination inside a wall means the nearest ground within this distance.
const DESTINATION_SLACK_M: f32 = 2.0;
/// A client that cannot be corrected is disconnected after this long at over `DESYNC_M` from the server's position.
const DESYNC_MS: u64 = 10_000;
const DESYNC_M: f32 = 3.0;
const TELEPORT_GRACE_MS: u64 = 1000;
/// For this long after a teleport or a knock-back, a claimed position may be from before it.
const STALE_CLAIMS_MS: u64 = 5000;
/// A claim this close to where the server put the player shows that the client knows.
const CAUGHT_UP_M: f32 = 2.0;

/// Accepts the position that the client claims, if the player could have got there.
pub fn claim(player: &mut Player, claim: Vec3, context: &mut TickContext<'_>) {
    refill_allowance(player, context.now_ms);
    let last_in_sync_ms = match &player.movement.mode {
        MovementMode::FollowClient(following) => following.last_in_sync_ms,
        _ => context.now_ms,
    };
    let from = player.entity.motion.place.position;
    if !is_stale(player, claim.xz(), context.now_ms) && try_to_reach(player, claim, context) {
        stop(player);
        finish_move(player, from, context);
    } else if context.now_ms >= player.movement.teleport_grace_until_ms {
        if player.movement.ignores_corrections {
            player.movement.mode =
                MovementMode::FollowClient(ClientFollowing { claim, route: None, last_in_sync_ms });
        }
        player.movement.refused_ms = context.now_ms;
    }
}

/// Whether a claim continues from where the client was before the server moved the player. A late claim could
/// otherwise be within reach, and undo that move.
fn is_stale(player: &mut Player, claim: Vec2, now_ms: u64) -> bool {
    let distance_m = claim.distance(player.entity.motion.place.position.xz());
    let is_unaware = |moved: &Displacement| {
        now_ms < moved.at_ms + STALE_CLAIMS_MS
            && distance_m > claim.distance(moved.client_position).max(CAUGHT_UP_M)
    };
    let displacement = &mut player.movement.displacement;
    *displacement =
        displacement.filter(is_unaware).map(|moved| Displacement { client_position: claim, ..moved });
    displacement.is_some()
}

/// Records that the server is about to move the player. A client that cannot be corrected will never learn of the
/// move, and is followed instead.
fn record_displacement(player: &mut Player, now_ms: u64) {
    let earlier = player.movement.displacement.filter(|moved| now_ms < moved.at_ms + STALE_CLAIMS_MS);
    let client_position =
        earlier.map_or(player.entity.motion.place.position.xz(), |moved| moved.client_position);
    player.movement.displacement =
        (!player.movement.ignores_corrections).then_some(Displacement { at_ms: now_ms, client_position });
}

/// Moves the player by an input's offset, as far as its allowance and the terrain let it. Nothing is refused: the
/// client compares the result with its prediction.
pub fn apply_input(player: &mut Player, input: MoveInput, context: &TickContext<'_>) {
    refill_allowance(player, context.now_ms);
    let predates_teleport = input.last_received_tick < player.movement.teleported_tick
        && context.now_ms < player.movement.teleport_grace_until_ms + STALE_CLAIMS_MS;
    if predates_teleport || player.entity.is_dead() {
        return;
    }
    // An input that only ends a run must not undo a route or a turn that the client has asked for since.
    if input.stops && input.offset == Vec2::ZERO {
        if player.movement.mode == MovementMode::Client {
            pathing::halt(&mut player.entity.motion);
        }
        return;
    }
    stop(player);
    let from = player.ground_place();
    let offset = clamp_length(input.offset, player.movement.allowance_m);
    let to = from.position + Vec3::new(offset.x, 0.0, offset.y);
    let walk = context.spatial.walk(from, to.xz());
    let way_round = if walk.blocked { detour(player, to, context) } else { None };
    let (end, length_m) = way_round.unwrap_or((walk.end, from.position.xz().distance(walk.end.xz())));
    let motion = &mut player.entity.motion;
    motion.place.position = end;
    pathing::face(motion, if input.stops { Vec2::ZERO } else { offset });
    motion.heading = input.heading.rem_euclid(360.0);
    spend(player, length_m);
    finish_move(player, from.position, context);
}

fn clamp_length(vector: Vec2, max: f32) -> Vec2 {
    // As doubles, because the length of a huge vector overflows.
    vector.as_dvec2().clamp_length_max(max.into()).as_vec2()
}

pub fn steer(player: &mut Player, direction: Vec2) {
    let direction = clamp_length(direction, 1.0);
    player.movement.mode =
        if direction == Vec2::ZERO { MovementMode::Client } else { MovementMode::Steer(direction) };
    player.entity.motion.goal = None;
    pathing::face(&mut player.entity.motion, direction);
}

/// Has the player run along a route, which is searched for in its next turn.
pub fn go_to(player: &mut Player, command: Seq, destination: Vec3) {
    drop_pending_route(player);
    player.movement.mode = MovementMode::Seek(destination);
    player.movement.pending_route = Some(command);
}

fn drop_pending_route(player: &mut Player) {
    if let Some(command) = player.movement.pending_route.take() {
        player.notices.push(Notice::Dropped(command, Refusal::Superseded));
    }
}

/// Knocks the player back. This empties its allowance, or its client would simply claim its old place again.
pub fn push(player: &mut Player, offset: Vec2, context: &TickContext<'_>) {
    if offset != Vec2::ZERO {
        let to = context.spatial.step(player.ground_place(), offset);
        stop(player);
        record_displacement(player, context.now_ms);
        player.entity.motion.place = to;
        player.movement.ground_y = to.position.y;
        player.movement.allowance_m = 0.0;
        player.movement.refused_ms = context.now_ms;
    }
}

/// Runs one tick of server-driven movement, and corrects the client if a claim was refused in this tick.
pub fn advance(player: &mut Player, context: &mut TickContext<'_>) {
    refill_allowance(player, context.now_ms);
    if !matches!(player.movement.mode, MovementMode::Seek(_)) {
        drop_pending_route(player);
    }
    if player.movement.mode != MovementMode::Client {
        player.entity.motion.place.position.y = player.movement.ground_y;
        let from = player.entity.motion.place.position;
        player.movement.mode = match mem::take(&mut player.movement.mode) {
            MovementMode::Client => MovementMode::Client,
            MovementMode::Steer(direction) => run(player, direction, context),
            MovementMode::Seek(destination) => seek(player, destination, context),
            MovementMode::Route(route) => follow(player, route, context),
            MovementMode::FollowClient(following) => follow_client(player, following, context),
        };
        finish_move(player, from, context);
    }
    if player.movement.refused_ms == context.now_ms {
        player.notices.push(Notice::Corrected(player.entity.motion.place));
    }
}

/// Adds to the player's allowance for the time that has passed. Time in which the server did not simulate the
/// player, as in a slow handover, is paid on top of the cap: the moves of all that time are about to arrive
/// together.
fn refill_allowance(player: &mut Player, now_ms: u64) {
    let rate_mps = speed_mps(player) * SPEED_TOLERANCE;
    let movement = &mut player.movement;
    let elapsed_s = match movement.allowance_updated_ms {
        0 => FIRST_ALLOWANCE_S,
        allowance_updated_ms if allowance_updated_ms < now_ms => {
            (now_ms - allowance_updated_ms) as f32 / 1000.0
        }
        _ => return,
    };
    if elapsed_s >= UNSIMULATED_S {
        movement.uncapped_until_ms = now_ms + CATCH_UP_MS;
    }
    let cap_m = if now_ms < movement.uncapped_until_ms && rate_mps > 0.0 {
        f32::MAX
    } else {
        rate_mps * MAX_ALLOWANCE_S
    };
    movement.allowance_m = (movement.allowance_m + rate_mps * elapsed_s).min(cap_m);
    movement.allowance_updated_ms = now_ms;
}

/// Moves the player to `claim` if its allowance covers the way there, and returns whether it did.
fn try_to_reach(player: &mut Player, claim: Vec3, context: &TickContext<'_>) -> bool {
    let from = player.ground_place();
    let straight_m = from.position.xz().distance(claim.xz());
    if straight_m > player.movement.allowance_m {
        return false;
    }
    let walk = context.spatial.walk(from, claim.xz());
    let way = if walk.blocked { detour(player, claim, context) } else { Some((walk.end, straight_m)) };
    let Some((end, length_m)) = way else { return false };
    player.entity.motion.place.position =
        if (claim.y - end.y).abs() <= HEIGHT_TOLERANCE_M { claim } else { end };
    player.movement.ground_y = end.y;
    player.movement.allowance_m -= length_m;
    true
}

/// The end and the length of a short way round whatever blocks the straight line, if the allowance covers it.
fn detour(player: &mut Player, to: Vec3, context: &TickContext<'_>) -> Option<(Vec3, f32)> {
    if player.movement.detour_failed_ms == context.now_ms {
        return None;
    }
    match context.spatial.path(player.ground_place(), to, &mut Budget::new(DETOUR_NODES)) {
        Ok(path) if path.length_m() <= player.movement.allowance_m => {
            Some((*path.waypoints.last()?, path.length_m()))
        }
        _ => {
            player.movement.detour_failed_ms = context.now_ms;
            None
        }
    }
}

/// Runs in a direction, sliding along any wall in the way.
fn run(player: &mut Player, direction: Vec2, context: &TickContext<'_>) -> MovementMode {
    let place = player.entity.motion.place;
    let from = place.position;
    let stride = direction * stride_m(player, context);
    let walk = |stride: Vec2| context.spatial.walk(place, from.xz() + stride);
    let progress = |end: &Vec3| (end.xz() - from.xz()).dot(direction);
    let straight = walk(stride);
    let end = if straight.blocked {
        let ends = [straight.end, walk(stride.with_y(0.0)).end, walk(stride.with_x(0.0)).end];
        ends.into_iter().fold(from, |best, end| if progress(&end) > progress(&best) { end } else { best })
    } else {
        straight.end
    };
    player.entity.motion.place.position = end;
    spend(player, from.xz().distance(end.xz()));
    MovementMode::Steer(direction)
}

fn seek(player: &mut Player, destination: Vec3, context: &mut TickContext<'_>) -> MovementMode {
    let Some(found) = search(player, destination, context) else {
        follow(player, Route::new(), context);
        return MovementMode::Seek(destination);
    };
    let command = player.movement.pending_route.take();
    if let Err(no_path) = found {
        let refusal = if no_path == NoPath::OverBudget { Refusal::TooFar } else { Refusal::Unreachable };
        player.answer(command, Answer::Refused(Action::Move, refusal));
    }
    follow(player, found.unwrap_or_default(), context)
}

/// Finds a route for the player; `None` if the search has to wait for a later tick.
fn search(
    player: &mut Player,
    destination: Vec3,
    context: &mut TickContext<'_>,
) -> Option<Result<Route, NoPath>> {
    if !context.search_budget.has_room() || context.now_ms < player.movement.may_search_ms {
        return None;
    }
    let from = player.entity.motion.place;
    let Some(to) = context.spatial.ground_near(from.with_position(destination), DESTINATION_SLACK_M) else {
        return Some(Err(NoPath::BlockedGoal));
    };
    let (route, nodes) = context.search_budget.route(context.spatial, from, to, ROUTE_NODES);
    player.movement.may_search_ms = context.now_ms + u64::from(nodes / SEARCH_NODES_PER_MS);
    Some(route)
}

fn follow(player: &mut Player, mut route: Route, context: &TickContext<'_>) -> MovementMode {
    walk(player, &mut route, context);
    if route.is_empty() { MovementMode::Client } else { MovementMode::Route(route) }
}

/// Walks the player towards the last claim of a client that cannot be corrected.
fn follow_client(
    player: &mut Player,
    mut following: ClientFollowing,
    context: &mut TickContext<'_>,
) -> MovementMode {
    let position = player.entity.motion.place.position;
    // Such a client cannot know that it is slowed.
    let is_slowed = speed_mps(player) < player.entity.info.archetype.run_speed_mps;
    if is_slowed || position.xz().distance(following.claim.xz()) <= DESYNC_M {
        following.last_in_sync_ms = context.now_ms;
    } else if context.now_ms >= following.last_in_sync_ms + DESYNC_MS {
        player.notices.push(Notice::Desynchronized);
        return follow(player, Route::new(), context);
    }
    if following.route.is_none() {
        following.route = search(player, following.claim, context).map(Result::unwrap_or_default);
    }
    walk(player, following.route.as_mut().unwrap_or(&mut Route::new()), context);
    MovementMode::FollowClient(following)
}

fn walk(player: &mut Player, route: &mut Route, context: &TickContext<'_>) {
    let stride_m = stride_m(player, context);
    let speed_mps = speed_mps(player);
    let covered_m = pathing::advance(context.spatial, &mut player.entity.motion, route, stride_m, speed_mps);
    spend(player, covered_m);
}

/// Hands the controls back to the client.
pub fn stop(player: &mut Player) {
    if mem::take(&mut player.movement.mode) != MovementMode::Client {
        pathing::halt(&mut player.entity.motion);
    }
}

/// Triggers areas and warps along the whole move from `from`, so that a long stride cannot skip over one.
fn finish_move(player: &mut Player, from: Vec3, context: &TickContext<'_>) {
    script::areas::update(player, Some(from.xz()), context);
    let Place { space, position } = player.entity.motion.place;
    if let Some(warp) =
        context.world.maps[space].warps.iter().find(|warp| warp.area.is_crossed(from.xz(), position.xz()))
    {
        travel::take_warp(player, warp.to, warp.instance, warp.message.clone(), context);
    }
}

/// Checks a player's position after a reload. A player in a wall, or on a map that has gone, is put where it would
/// be if it logged in.
pub fn fix_position(player: &mut Player, context: &TickContext<'_>) {
    let here = player.ground_place();
    if let MovementMode::Route(route) = &player.movement.mode {
        player.movement.mode = route.back().map_or(MovementMode::Client, |end| MovementMode::Seek(*end));
    }
    if context.world.nearest_valid_place(here) != here {
        relocate(player, here, context);
    }
}

/// Teleports the player to `to`, or to a valid place if a reload has removed `to` since it was chosen.
pub fn relocate(player: &mut Player, to: Place, context: &TickContext<'_>) {
    teleport(player, context.world.nearest_valid_place(to), context);
}

/// Moves the player at once. If the new place is in another zone, an ordinary handover follows.
pub fn teleport(player: &mut Player, to: Place, context: &TickContext<'_>) {
    let from = player.entity.motion.place.space;
    if from != to.space && (from.instance.is_some() || to.space.instance.is_some()) {
        let player_script = &mut player.state_mut().player_script;
        player_script.instance_key = None;
        script::areas::leave_all(player_script);
    }
    record_displacement(player, context.now_ms);
    player.movement.mode = MovementMode::Client;
    pathing::halt(&mut player.entity.motion);
    player.entity.motion.place = to;
    player.movement.ground_y = to.position.y;
    player.movement.teleport_grace_until_ms = context.now_ms + TELEPORT_GRACE_MS;
    player.movement.teleported_tick = context.tick;
    player.notices.push(Notice::Teleported(to));
}

/// Takes a server-driven move out of the allowance. Such a move always ends on the ground.
fn spend(player: &mut Player, covered_m: f32) {
    player.movement.allowance_m = (player.movement.allowance_m - covered_m).max(0.0);
    player.movement.ground_y = player.entity.motion.place.position.y;
}

fn stride_m(player: &Player, context: &TickContext<'_>) -> f32 {
    (speed_mps(player) * context.elapsed_s).min(player.movement.allowance_m)
}

fn speed_mps(player: &Player) -> f32 {
    if player.entity.is_dead() { 0.0 } else { player.entity.info.derived_stats.run_speed_mps }
}
