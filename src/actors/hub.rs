//! A hub's actor: it owns one thread's session actors, and leads them through each tick.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, Addr, AsyncContext, Context, Handler, Message, SpawnHandle};
use tokio::sync::mpsc;

use super::clock::Clock;
use super::halt::{Halt, Tripwire};
use super::router::{Letter, Router};
use super::session::{Dismiss, Duty, SessionActor, Wake};
use crate::content::World;
use crate::edge::Hub;
use crate::model::{HubId, SessionId, ToHub, ToSession};
use crate::net::Connection;

/// What a hub shares with its sessions. They are on its thread, so they read its table in place.
pub struct Desk {
    pub hub: RefCell<Hub>,
    pub router: Router,
    pub clock: Clock,
    pub halt: Halt,
}

pub struct HubActor {
    id: HubId,
    desk: Rc<Desk>,
    /// By serial.
    sessions: BTreeMap<u64, Addr<SessionActor>>,
    phase: Phase,
    service: Service,
    _tripwire: Tripwire,
}

enum Phase {
    /// There are no sessions, so there are no ticks.
    Idle,
    BetweenTicks,
    /// Every session has been woken for this duty, and not all have done it.
    Busy(Duty),
    /// The batches are out. The timer gives up on snapshots that are late.
    Gathering(SpawnHandle),
}

enum Service {
    Open,
    Stopping { _alive: mpsc::Sender<Infallible> },
    Stopped,
}

impl HubActor {
    pub fn new(id: HubId, world: Arc<World>, router: Router, clock: Clock, halt: &Halt) -> Self {
        Self {
            id,
            desk: Rc::new(Desk { hub: Hub::new(id, world).into(), router, clock, halt: halt.clone() }),
            sessions: BTreeMap::new(),
            phase: Phase::Idle,
            service: Service::Open,
            _tripwire: halt.on_panic_in("a hub"),
        }
    }

    /// The next tick is timed from the clock and not from the last, so ticks that were missed are skipped.
    fn await_tick(&mut self, context: &mut Context<Self>) {
        self.sessions.retain(|_, session| session.connected());
        if self.sessions.is_empty() {
            self.phase = Phase::Idle;
            if matches!(self.service, Service::Stopping { .. }) {
                self.service = Service::Stopped;
            }
            return;
        }
        let clock = self.desk.clock;
        let due_ms = self.desk.hub.borrow().next_tick_ms(clock.now_ms());
        self.phase = Phase::BetweenTicks;
        context.run_later(clock.until(due_ms), move |actor, context| {
            actor.desk.hub.borrow_mut().open(clock.now_ms());
            actor.wake_sessions(Duty::Read, context);
        });
    }

    fn wake_sessions(&mut self, duty: Duty, context: &mut Context<Self>) {
        self.phase = Phase::Busy(duty);
        let round = Arc::new(Round(context.address()));
        for session in self.sessions.values() {
            session.do_send(Wake { duty, _round: round.clone() });
        }
    }

    fn gather(&mut self, context: &mut Context<Self>) {
        let mut hub = self.desk.hub.borrow_mut();
        hub.dispatch();
        self.desk.router.send_all(hub.poll_mail());
        drop(hub);
        let patience = Duration::from_millis(Hub::SNAPSHOT_WAIT_MS);
        self.phase = Phase::Gathering(context.run_later(patience, Self::present));
        self.present_if_gathered(context);
    }

    fn present_if_gathered(&mut self, context: &mut Context<Self>) {
        if let Phase::Gathering(timer) = self.phase
            && self.desk.hub.borrow().has_all_snapshots()
        {
            context.cancel_future(timer);
            self.present(context);
        }
    }

    fn present(&mut self, context: &mut Context<Self>) {
        self.desk.hub.borrow_mut().seal();
        self.wake_sessions(Duty::Write, context);
    }
}

impl Actor for HubActor {
    type Context = Context<Self>;
}

/// Shared by the messages of one waking. The last of them to be dropped tells the hub, so that the end of a
/// round costs one message and not one per session.
pub struct Round(Addr<HubActor>);

struct RoundOver;

impl Drop for Round {
    fn drop(&mut self) {
        self.0.do_send(Letter(RoundOver));
    }
}

impl Handler<Letter<RoundOver>> for HubActor {
    type Result = ();

    fn handle(&mut self, _: Letter<RoundOver>, context: &mut Context<Self>) {
        match self.phase {
            Phase::Busy(Duty::Read) => self.gather(context),
            Phase::Busy(Duty::Write) => self.await_tick(context),
            Phase::Idle | Phase::BetweenTicks | Phase::Gathering(_) => unreachable!("no round was begun"),
        }
    }
}

impl Handler<Letter<ToHub>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToHub>, context: &mut Context<Self>) {
        if !matches!(self.phase, Phase::Idle) {
            self.desk.hub.borrow_mut().handle(message);
            self.present_if_gathered(context);
        }
    }
}

impl Handler<Letter<(SessionId, ToSession)>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter((id, message)): Letter<(SessionId, ToSession)>, _: &mut Context<Self>) {
        if let Some(session) = self.sessions.get(&id.serial).filter(|session| session.connected()) {
            session.do_send(Letter(message));
        } else {
            let mut hub = self.desk.hub.borrow_mut();
            hub.bounce(id, message);
            self.desk.router.send_all(hub.poll_mail());
        }
    }
}

pub struct Arrive {
    pub serial: u64,
    pub connection: Connection,
}

impl Message for Arrive {
    type Result = ();
}

impl Handler<Arrive> for HubActor {
    type Result = ();

    fn handle(&mut self, Arrive { serial, connection }: Arrive, context: &mut Context<Self>) {
        let id = SessionId { hub: self.id, serial };
        let session = SessionActor::new(id, connection, self.desk.clone()).start();
        if !matches!(self.service, Service::Open) {
            session.do_send(Letter(Dismiss));
        }
        self.sessions.insert(serial, session);
        if matches!(self.phase, Phase::Idle) {
            self.await_tick(context);
        }
    }
}

/// Closes every session. The sender is dropped once all their characters are saved.
pub struct Stop(pub mpsc::Sender<Infallible>);

impl Message for Stop {
    type Result = ();
}

impl Handler<Stop> for HubActor {
    type Result = ();

    fn handle(&mut self, Stop(alive): Stop, _: &mut Context<Self>) {
        self.service = match self.phase {
            Phase::Idle => Service::Stopped,
            _ => Service::Stopping { _alive: alive },
        };
        self.sessions.values().for_each(|session| session.do_send(Letter(Dismiss)));
    }
}
