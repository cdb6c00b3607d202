//! NPCs that scripts have sent along routes, and that pass from zone to zone.
//!
//! Such an NPC leaves its spawn, and belongs to the zone that it is in. That zone sends heartbeats to the spawn's zone,
//! which respawns the NPC once they stop. If the two lose touch, the NPC can exist twice until a heartbeat gets through
//! and is answered with a recall. Both copies are on one stored life, so only one death pays.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::Spawner;
use super::behaviour::{Npc, State};
use super::patrol::Patrol;
use super::roaming_lease::RoamingLease;
use crate::model::{EntityId, Envelope, Epoch, Hook, HookCall, NpcHeartbeat, RetryTimer, ToZone, ZoneId};
use crate::zone::{TickContext, script};

/// How long an NPC is offered to the next zone, and so how long that zone must remember it.
const OFFER_MS: u64 = 60_000;
/// How long an NPC looks for a way to its next point.
const BLOCKED_MS: u64 = 30_000;
/// How long an NPC stays at the end of its route.
const LINGER_MS: u64 = 60_000;
const ARRIVED_M: f32 = 0.5;
const MAX_SEARCH_NODES: u32 = 20_000;

/// The NPCs on routes that are in one zone.
#[derive(Default, Serialize, Deserialize)]
pub struct RoamingNpcs {
    all: BTreeMap<EntityId, RoamingNpc>,
    /// The epoch at which each NPC last entered the zone, and until when a repeat of that offer can come.
    admitted: BTreeMap<EntityId, (Epoch, u64)>,
}

#[derive(Serialize, Deserialize)]
struct RoamingNpc {
    /// A copy of the NPC's spawner, whose anchor moves along with the NPC.
    spawner: Spawner,
    npc: Npc,
    spawn_zone: ZoneId,
    waypoints: VecDeque<Vec3>,
    /// How long the NPC has stood still: with no way on, at the end of its route, or on offer.
    waited_ms: u64,
    search: RetryTimer,
    heartbeat: RetryTimer,
    /// The zone that the NPC has been offered to. The NPC is frozen until that zone shows it.
    offer: Option<(ZoneId, RetryTimer)>,
}

impl RoamingNpcs {
    /// Takes an NPC from its spawn, and starts it on a route.
    pub(super) fn start_route(
        &mut self,
        npc: &mut Npc,
        spawner: &Spawner,
        waypoints: Vec<Vec3>,
        zone: ZoneId,
    ) {
        let lease = RoamingLease::new(npc.entity.epoch);
        let placeholder =
            Npc { state: State::Away(lease), ..Npc::new(npc.index, npc.life, npc.entity.id, spawner) };
        let mut spawner = Spawner { is_roaming: true, ..spawner.clone() };
        spawner.template.patrol_m = 0.0;
        let mut roaming = RoamingNpc {
            spawner,
            npc: mem::replace(npc, placeholder),
            spawn_zone: zone,
            waypoints: VecDeque::new(),
            waited_ms: 0,
            search: RetryTimer::NORMAL,
            heartbeat: RetryTimer::FAST,
            offer: None,
        };
        roaming.set_route(waypoints);
        self.all.insert(roaming.npc.entity.id, roaming);
    }

    /// Takes an NPC that a neighbour has offered, unless the offer is a repeat.
    pub fn accept_handover(&mut self, packed: &[u8], now_ms: u64) {
        let mut roaming: RoamingNpc = match postcard::from_bytes(packed) {
            Ok(roaming) => roaming,
            Err(error) => return warn!(%error, "an NPC from another zone cannot be read"),
        };
        let entity = &mut roaming.npc.entity;
        entity.epoch = entity.epoch.next();
        if self.admitted.get(&entity.id).is_none_or(|(epoch, _)| *epoch < entity.epoch) {
            self.admitted.insert(entity.id, (entity.epoch, now_ms + 2 * OFFER_MS));
            self.all.insert(entity.id, RoamingNpc { offer: None, waited_ms: 0, ..roaming });
        }
    }

    /// Removes a copy of an NPC that its spawn no longer counts. A death on its way to the store goes ahead, and an NPC
    /// on offer stays in view until the next zone shows it.
    pub fn recall(&mut self, id: EntityId, epoch: Epoch) {
        let is_recalled = |roaming: &RoamingNpc| {
            roaming.npc.entity.epoch <= epoch && roaming.npc.is_active() && roaming.offer.is_none()
        };
        if self.all.get(&id).is_some_and(is_recalled) {
            self.all.remove(&id);
        }
    }

    pub(super) fn tick(&mut self, context: &mut TickContext<'_>) {
        self.admitted.retain(|_, (_, until_ms)| context.now_ms < *until_ms);
        self.all.retain(|_, roaming| roaming.tick(context));
    }

    pub(super) fn npcs(&self) -> impl Iterator<Item = &Npc> {
        self.all.values().map(|roaming| &roaming.npc)
    }

    pub(super) fn npcs_mut(&mut self) -> impl Iterator<Item = (&mut Npc, &Spawner)> {
        self.all.values_mut().map(|roaming| (&mut roaming.npc, &roaming.spawner))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

impl RoamingNpc {
    /// Runs one tick. Returns false once the zone has no more to do with the NPC.
    fn tick(&mut self, context: &mut TickContext<'_>) -> bool {
        if self.offer.is_none() {
            self.steer(context);
            if let Some(waypoints) = self.npc.tick(&self.spawner, context) {
                self.set_route(waypoints);
            }
        }
        let is_gone = self.npc.shown(context.now_ms).is_none();
        let has_ended =
            is_gone || self.offer.is_none() && self.waypoints.is_empty() && self.waited_ms >= LINGER_MS;
        if has_ended || self.heartbeat.poll(context.now_ms) {
            let entity = &self.npc.entity;
            let slot = self.spawner.slot(self.npc.index);
            let heartbeat =
                NpcHeartbeat { slot, entity: entity.id, epoch: entity.epoch, from: context.zone, has_ended };
            context.outbox.push(Envelope::Zone(self.spawn_zone, ToZone::NpcHeartbeat(heartbeat)));
        }
        !has_ended && self.hand_over(context)
    }

    fn set_route(&mut self, waypoints: Vec<Vec3>) {
        self.waypoints = waypoints.into();
        self.waited_ms = 0;
        self.search = RetryTimer::NORMAL;
        if let State::Idle(patrol) = &mut self.npc.state {
            patrol.stop();
        }
    }

    /// Finds the way to the next point if the NPC is idle, and moves its leash along.
    fn steer(&mut self, context: &mut TickContext<'_>) {
        let place = self.npc.entity.motion.place;
        let State::Idle(patrol) = &mut self.npc.state else { return };
        self.spawner.anchor = place;
        self.npc.home = place.position;
        if matches!(patrol, Patrol::Walking(_)) {
            return;
        }
        self.waited_ms += context.elapsed_ms();
        let Some(&next) = self.waypoints.front() else { return };
        if next.xz().distance(place.position.xz()) <= ARRIVED_M {
            self.waypoints.pop_front();
            self.waited_ms = 0;
            self.search = RetryTimer::NORMAL;
            if self.waypoints.is_empty() {
                self.end_route(true, context);
            }
        } else if self.waited_ms >= BLOCKED_MS {
            self.end_route(false, context);
        } else if context.search_budget.has_room()
            && self.search.poll(context.now_ms)
            && let (Ok(route), _) =
                context.search_budget.route(context.spatial, place, next, MAX_SEARCH_NODES)
        {
            *patrol = Patrol::Walking(route);
            self.waited_ms = 0;
        }
    }

    fn end_route(&mut self, has_arrived: bool, context: &mut TickContext<'_>) {
        self.set_route(Vec::new());
        let hook_call =
            HookCall::new(Hook::Arrive, &*self.spawner.template.archetype.id).with_value(has_arrived);
        script::run_immediate_hook(&mut self.npc.combatant(), &hook_call, context);
    }

    /// Offers an NPC that has crossed the border to its new zone. Returns false once that zone has it, or never will.
    fn hand_over(&mut self, context: &mut TickContext<'_>) -> bool {
        let world = context.world;
        let entity = &self.npc.entity;
        let area = world.zones.area(context.zone).grown(world.settings.handover_margin_m);
        if self.offer.is_none()
            && matches!(self.npc.state, State::Idle(_))
            && !area.contains(entity.motion.place.position.xz())
        {
            self.offer = Some((world.zones.at(entity.motion.place), RetryTimer::FAST));
            self.waited_ms = 0;
        }
        let Some((to, retry)) = &mut self.offer else { return true };
        let to = *to;
        self.waited_ms += context.elapsed_ms();
        let is_taken = context.ghosts.find(entity.id).is_some_and(|found| found.entity.epoch > entity.epoch);
        if is_taken || self.waited_ms >= OFFER_MS {
            return false;
        } else if retry.poll(context.now_ms) {
            let packed = postcard::to_stdvec(self).expect("an NPC is plain data");
            context.outbox.push(Envelope::Zone(to, ToZone::RoamingNpc(packed.into())));
        }
        true
    }
}
