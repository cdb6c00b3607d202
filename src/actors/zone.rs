//! A zone's actor: it creates the zone when it is first needed, keeps its time, and replaces it after a panic.
//! In a cluster every node has an actor for each zone of the open world, and all but the owner's forward their messages.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, fut};
use tracing::{error, warn};

use super::router::{ActorMessage, Router};
use crate::clock::Clock;
use crate::cluster::ZoneHost;
use crate::model::{EntityId, Envelope, Rate, RateLimiter, ScriptState, ToZone, ZoneId};

use super::threads::Thread;
use crate::zone::{Zone, ZoneState};

const SOFT_CAP_WARNINGS: Rate = Rate::new(1, 60);

/// The actor of an instance's zone retires when the zone has been disposable at two checks in a row. Until then the zone
/// can still tell a session where its player has gone.
const RETIRE_CHECK_EVERY: Duration = Duration::from_secs(3);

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
    /// How long the zone has been busy since its last tick.
    busy: Duration,
    /// Whether the router has forgotten this actor. It then forwards what is left in its mailbox, and ends.
    is_retired: bool,
}

impl ZoneActor {
    /// `state` is that of a zone which has been running on another thread.
    pub fn new(
        id: ZoneId,
        zone_host: Option<ZoneHost>,
        state: Option<Box<ZoneState>>,
        router: Router,
    ) -> Self {
        Self {
            id,
            clock: router.clock(),
            zone: state.map(|state| Zone::unpack(*state, id, router.running_world().world()).into()),
            router,
            zone_host,
            next_timer_ms: None,
            is_tick_queued: false,
            overrun_warnings: RateLimiter::default(),
            soft_cap_warnings: RateLimiter::default(),
            queued_commands: 0,
            busy: Duration::ZERO,
            is_retired: false,
        }
    }

    /// Delivers a message to the zone if it runs here, and otherwise forwards it. Also acts on a new cluster map.
    fn route(&mut self, message: Option<ToZone>, context: &mut Context<Self>) {
        if self.is_retired {
            return self.router.send_all(message.map(|message| Envelope::Zone(self.id, message)));
        }
        let Some((zone_host, node)) = self.zone_host.as_mut().zip(self.router.node()) else {
            if let Some(message) = message {
                self.deliver(message, context);
            }
            return;
        };
        let was_here = self.zone.is_some();
        let cluster_map = node.cluster_map();
        let history = node.map_history();
        let world = self.router.running_world().world();
        let route = AssertUnwindSafe(|| {
            zone_host.route(&mut self.zone, message, (&cluster_map, &history), &world, self.clock.now_ms())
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
        let began = Instant::now();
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
        self.busy += began.elapsed();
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
        gauge.busy += std::mem::take(&mut self.busy);
        gauge.handovers += zone.poll_handovers();
        gauge.queued_commands = std::mem::take(&mut self.queued_commands);
        gauge.snapshot = zone.snapshot().cloned();
    }

    /// Keeps checking whether the zone of an instance is still needed, and retires once it is not.
    fn schedule_retire_check(&self, was_disposable: bool, context: &mut Context<Self>) {
        context.run_later(RETIRE_CHECK_EVERY, move |actor, context| {
            let is_waiting =
                actor.zone_host.as_ref().is_some_and(|host| host.is_waiting(actor.clock.now_ms()));
            let is_disposable = !is_waiting && actor.zone.as_ref().is_none_or(|zone| zone.is_disposable());
            if actor.is_retired {
                return;
            }
            if is_disposable && was_disposable {
                actor.is_retired = true;
                actor.zone = None;
                actor.router.gauges().remove_zone(actor.id);
                actor.router.running_world().remove_actor(actor.id);
            } else {
                actor.schedule_retire_check(is_disposable, context);
            }
        });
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

    fn started(&mut self, context: &mut Context<Self>) {
        if self.id.space.instance.is_some() {
            self.schedule_retire_check(false, context);
        }
        if self.zone.is_some() {
            self.route(None, context);
            self.run_and_schedule(context, |_, _| {});
        }
    }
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

/// An order to carry on, between two ticks, on another thread.
pub struct MoveToThread(pub Thread);

impl Handler<ActorMessage<MoveToThread>> for ZoneActor {
    type Result = ();

    fn handle(
        &mut self,
        ActorMessage(MoveToThread(thread)): ActorMessage<MoveToThread>,
        _: &mut Context<Self>,
    ) {
        if !std::mem::replace(&mut self.is_retired, true) {
            let state = self.zone.take().map(|zone| zone.pack());
            self.router.running_world().replace_actor(
                self.id,
                thread,
                self.zone_host.take(),
                state,
                &self.router,
            );
        }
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
