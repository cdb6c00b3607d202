//! A zone's actor: it creates the zone when it is first needed, keeps its time, and replaces it after a panic.
//! In a cluster every node has an actor for each zone, and all but the owner's forward their messages.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, fut};
use tracing::{error, warn};

use super::router::{ActorMessage, Router};
use crate::clock::Clock;
use crate::cluster::ZoneHost;
use crate::model::{EntityId, Rate, RateLimiter, ScriptState, ToZone, ZoneId};

use crate::zone::Zone;

const SOFT_CAP_WARNINGS: Rate = Rate::new(1, 60);

pub struct ZoneActor {
    id: ZoneId,
    router: Router,
    clock: Clock,
    zone: Option<Box<Zone>>,
    /// `None` outside a cluster.
    zone_host: Option<ZoneHost>,
    /// When the earliest timer goes off. Later timers are not cancelled, and do nothing when they go off.
    next_timer_ms: Option<u64>,
    /// Whether a tick is waiting for the mailbox to empty.
    is_tick_queued: bool,
    overrun_warnings: RateLimiter,
    soft_cap_warnings: RateLimiter,
    queued_commands: usize,
}

impl ZoneActor {
    pub fn new(id: ZoneId, zone_host: Option<ZoneHost>, router: Router) -> Self {
        Self {
            id,
            clock: router.clock(),
            router,
            zone: None,
            zone_host,
            next_timer_ms: None,
            is_tick_queued: false,
            overrun_warnings: RateLimiter::default(),
            soft_cap_warnings: RateLimiter::default(),
            queued_commands: 0,
        }
    }

    /// Delivers a message to the zone if it runs here, and otherwise forwards it. Also acts on a new cluster map.
    fn route(&mut self, message: Option<ToZone>, context: &mut Context<Self>) {
        let Some((zone_host, node)) = self.zone_host.as_mut().zip(self.router.node()) else {
            if let Some(message) = message {
                self.deliver(message, context);
            }
            return;
        };
        let was_here = self.zone.is_some();
        let cluster_map = node.cluster_map();
        let world = self.router.running_world().world();
        let route = AssertUnwindSafe(|| {
            zone_host.route(&mut self.zone, message, &cluster_map, &world, self.clock.now_ms())
        });
        let Ok((messages, forwarded)) = panic::catch_unwind(route) else { return self.log_panic() };
        self.router.send_all(forwarded);
        match (was_here, self.zone.is_some()) {
            (true, false) => self.router.gauges().zones().entry(self.id).or_default().snapshot = None,
            (false, true) => self.run_and_schedule(context, |_, _| {}),
            _ => {}
        }
        for message in messages {
            self.deliver(message, context);
        }
    }

    fn deliver(&mut self, message: ToZone, context: &mut Context<Self>) {
        if self.zone.is_none() && Zone::is_started_by(&message) {
            let seed = u64::from_le_bytes(super::random_bytes());
            self.zone = Some(Box::new(Zone::new(
                self.id,
                self.router.running_world().world(),
                seed,
                self.clock.now_ms(),
            )));
        }
        if let ToZone::Batch(batch) = &message {
            self.queued_commands += batch.inputs.len();
        }
        self.run_and_schedule(context, |zone, now_ms| zone.handle(message, now_ms));
    }

    /// Calls `act` on the zone, sends the zone's outgoing envelopes, and schedules its next tick.
    pub(super) fn run_and_schedule(&mut self, context: &mut Context<Self>, act: impl FnOnce(&mut Zone, u64)) {
        match self.with_zone_catching_panic(|_, zone, now_ms| act(zone, now_ms)) {
            Some(due_ms) if due_ms <= self.clock.now_ms() => self.queue_tick(context),
            Some(due_ms) => self.wake_at(due_ms, context),
            None => {}
        }
    }

    /// Queues a tick to run once all waiting messages are handled. A zone whose ticks overrun would otherwise tick
    /// again after each message, and never catch up with its mailbox.
    fn queue_tick(&mut self, context: &mut Context<Self>) {
        if std::mem::replace(&mut self.is_tick_queued, true) {
            return;
        }
        context.spawn(fut::ready(()).map(|(), actor: &mut Self, context: &mut Context<Self>| {
            actor.is_tick_queued = false;
            let next_ms = actor.with_zone_catching_panic(|actor, zone, now_ms| {
                if zone.poll_due_ms().is_some_and(|due_ms| due_ms <= now_ms) {
                    actor.tick(zone, now_ms);
                }
            });
            // Use a timer even if the next tick is due already, so that the thread's other actors get their turn.
            if let Some(due_ms) = next_ms {
                actor.wake_at(due_ms, context);
            }
        }));
    }

    /// Calls `act` on the zone, and catches any panic.
    ///
    /// Returns the time at which the zone is next due; `None` if it sleeps, does not exist, or has panicked.
    fn with_zone_catching_panic(&mut self, act: impl FnOnce(&mut Self, &mut Zone, u64)) -> Option<u64> {
        let mut zone = self.zone.take()?;
        let now_ms = self.clock.now_ms();
        let run_action = AssertUnwindSafe(|| {
            if let Some(world) = self.router.running_world().newer_than(zone.world()) {
                zone.apply_reload(world);
            }
            act(self, &mut zone, now_ms);
        });
        if panic::catch_unwind(run_action).is_err() {
            // The zone's state cannot be trusted, so none of it is sent or saved. Its players' sessions rejoin.
            self.log_panic();
            return None;
        }
        self.router.send_all(zone.poll_outgoing());
        self.zone.insert(zone).poll_due_ms()
    }

    fn log_panic(&self) {
        error!(
            zone = self.router.running_world().world().zones.name(self.id),
            "the zone panicked, and restarts from the store"
        );
    }

    fn tick(&mut self, zone: &mut Zone, now_ms: u64) {
        let began = Instant::now();
        let mut slowest = (Duration::ZERO, "");
        let mut took = Duration::ZERO;
        zone.tick(now_ms, &mut |phase| {
            let before = std::mem::replace(&mut took, began.elapsed());
            slowest = slowest.max((took - before, phase));
        });
        let (phase_took, phase) = slowest;
        let took_ms = took.as_millis() as u64;
        let phase_ms = phase_took.as_millis() as u64;
        if took_ms > zone.world().settings.snapshot_wait_ms()
            && self.overrun_warnings.take(Rate::WARNINGS, now_ms)
        {
            warn!(zone = zone.world().zones.name(self.id), took_ms, phase, phase_ms, "overrun");
        }
        if let Some(&soft_cap) = zone.world().zone_settings.soft_caps.get(&self.id)
            && let players = zone.players()
            && players >= soft_cap as usize
            && self.soft_cap_warnings.take(SOFT_CAP_WARNINGS, now_ms)
        {
            warn!(zone = zone.world().zones.name(self.id), players, soft_cap, "a zone is at its soft cap");
        }
        let zone_name = || self.router.running_world().world().zones.name(self.id);
        self.router.gauges().record_script_log(zone.poll_script_log(), zone_name, now_ms);
        let mut gauges = self.router.gauges().zones();
        let gauge = gauges.entry(self.id).or_default();
        gauge.ticks.add(took);
        gauge.handovers += zone.poll_handovers();
        gauge.queued_commands = std::mem::take(&mut self.queued_commands);
        gauge.snapshot = zone.snapshot().cloned();
    }

    fn wake_at(&mut self, due_ms: u64, context: &mut Context<Self>) {
        if self.next_timer_ms.is_none_or(|next_timer_ms| due_ms < next_timer_ms) {
            self.next_timer_ms = Some(due_ms);
            context.run_later(self.clock.until(due_ms), move |actor, context| {
                if actor.next_timer_ms.take_if(|next_timer_ms| *next_timer_ms == due_ms).is_some() {
                    actor.run_and_schedule(context, |_, _| {});
                }
            });
        }
    }
}

impl Actor for ZoneActor {
    type Context = Context<Self>;
}

impl Handler<ActorMessage<ToZone>> for ZoneActor {
    type Result = ();

    fn handle(&mut self, ActorMessage(message): ActorMessage<ToZone>, context: &mut Context<Self>) {
        self.route(Some(message), context);
    }
}

/// A notice that the cluster map has moved the zone to this node or from it, or of a new content version.
pub struct CheckForUpdates;

impl Handler<ActorMessage<CheckForUpdates>> for ZoneActor {
    type Result = ();

    fn handle(&mut self, _: ActorMessage<CheckForUpdates>, context: &mut Context<Self>) {
        self.route(None, context);
        self.run_and_schedule(context, |_, _| {});
    }
}

/// Asks for the script data and timers of an NPC. The sender is dropped if the zone has no such NPC.
pub struct InspectNpc(pub EntityId, pub mpsc::Sender<ScriptState>);

impl Handler<ActorMessage<InspectNpc>> for ZoneActor {
    type Result = ();

    fn handle(
        &mut self,
        ActorMessage(InspectNpc(id, answer)): ActorMessage<InspectNpc>,
        _: &mut Context<Self>,
    ) {
        if let Some(script_state) = self.zone.as_ref().and_then(|zone| zone.npc_script_state(id)) {
            answer.send(script_state.clone()).ok();
        }
    }
}
