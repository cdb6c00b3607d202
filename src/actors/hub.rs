//! A hub's actor: it owns one thread's session actors, passes them their mail, and keeps them ticking.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use actix::{Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, WrapFuture};
use tokio::sync::mpsc;

use super::desk::{Desk, Seats};
use super::halt::{Halt, Tripwire};
use super::router::{Letter, Router};
use super::session::{Dismiss, Seat, SessionActor};
use super::zone::Nudge;
use crate::edge::Hub;
use crate::model::{Mail, SessionId, ToDirectory, ToHub, ToSession};
use crate::net::{Bell, Connection};

pub struct HubActor {
    desk: Rc<Desk>,
    /// By serial. An actor ends when its address is dropped, and the hub ticks while there are any.
    sessions: BTreeMap<u64, Addr<SessionActor>>,
    /// Held from a [`Stop`] until the last session has gone.
    stopping: Option<mpsc::Sender<Infallible>>,
    _tripwire: Tripwire,
}

impl HubActor {
    pub fn new(hub: Hub, bell: Bell, router: Router, halt: Halt) -> Self {
        let id = hub.id();
        let hub = RefCell::new(hub);
        let _tripwire = halt.on_panic_in("a hub");
        let (snapshot_came, newcomers, overruns) = Default::default();
        let (bell, clock) = (bell.into(), router.clock());
        let desk = Rc::new(Desk { id, hub, bell, snapshot_came, newcomers, overruns, router, clock, halt });
        Self { desk, sessions: BTreeMap::new(), stopping: None, _tripwire }
    }

    fn keep_ticking(&mut self, seats: Seats, context: &mut Context<Self>) {
        if self.sessions.is_empty() {
            self.stopping = None;
            return;
        }
        context.spawn(self.desk.clone().tick(seats).into_actor(self).map(|(seats, over), actor, context| {
            over.iter().for_each(|serial| drop(actor.sessions.remove(serial)));
            actor.keep_ticking(seats, context);
        }));
    }
}

impl Actor for HubActor {
    type Context = Context<Self>;
}

impl Handler<Letter<ToHub>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToHub>, _: &mut Context<Self>) {
        if !self.sessions.is_empty() {
            self.desk.with_hub(|hub, now_ms| hub.handle(message, now_ms));
            self.desk.snapshot_came.notify_one();
        } else if matches!(message, ToHub::RollCall) {
            // It does not tick, so it answers at once.
            self.desk.router.send(Mail::Directory(ToDirectory::Roll(self.desk.id, Vec::new())));
        }
    }
}

impl Handler<Letter<(SessionId, ToSession)>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter((id, message)): Letter<(SessionId, ToSession)>, _: &mut Context<Self>) {
        match self.sessions.get(&id.serial) {
            Some(session) => session.do_send(Letter(message)),
            None => self.desk.with_hub(|hub, _| hub.bounce(id, message)),
        }
    }
}

impl Handler<Letter<Nudge>> for HubActor {
    type Result = ();

    fn handle(&mut self, _: Letter<Nudge>, _: &mut Context<Self>) {
        self.desk.with_hub(|_, _| {});
    }
}

/// A new connection, with its serial.
pub struct Arrival(pub u64, pub Connection);

impl Handler<Letter<Arrival>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(Arrival(serial, connection)): Letter<Arrival>, context: &mut Context<Self>) {
        // It would miss being dismissed.
        if self.desk.halt.is_asked() {
            return;
        }
        let id = SessionId { hub: self.desk.id, serial };
        let seat = Rc::new(RefCell::new(self.desk.with_hub(|hub, _| Seat::new(id, connection, hub))));
        self.desk.router.gauges().connections.fetch_add(1, Ordering::Relaxed);
        self.desk.newcomers.borrow_mut().push(seat.clone());
        self.sessions.insert(serial, SessionActor::new(seat, self.desk.clone()).start());
        if self.sessions.len() == 1 {
            self.keep_ticking(Seats::default(), context);
        }
    }
}

/// Closes every session. The sender is dropped once all their characters are saved.
pub struct Stop(pub mpsc::Sender<Infallible>);

impl Handler<Letter<Stop>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(Stop(alive)): Letter<Stop>, _: &mut Context<Self>) {
        self.stopping = (!self.sessions.is_empty()).then_some(alive);
        self.sessions.values().for_each(|session| session.do_send(Letter(Dismiss)));
    }
}
