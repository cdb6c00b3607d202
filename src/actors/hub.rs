//! A hub's actor: it owns one thread's session actors, and leads them through each tick.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;

use actix::{Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, WrapFuture};
use tokio::sync::{Notify, mpsc};
use tokio::time;
use tracing::trace;

use super::bell::Bell;
use super::clock::Clock;
use super::halt::{Halt, Tripwire};
use super::router::{Letter, Router};
use super::session::{Dismiss, Duty, SessionActor};
use crate::content::World;
use crate::edge::Hub;
use crate::model::{HubId, SessionId, ToHub, ToSession};
use crate::net::Connection;

/// What a hub shares with its sessions. They are on its thread, so they read its table in place.
pub struct Desk {
    pub id: HubId,
    pub hub: RefCell<Hub>,
    pub bell: Rc<Bell<Duty>>,
    pub router: Router,
    pub clock: Clock,
    pub halt: Halt,
    snapshot_came: Notify,
}

impl Desk {
    /// Lets `act` at the hub, and then sends whatever mail that gave rise to.
    pub fn with_hub<T>(&self, act: impl FnOnce(&mut Hub, u64) -> T) -> T {
        let mut hub = self.hub.borrow_mut();
        let outcome = act(&mut hub, self.clock.now_ms());
        self.router.send_all(hub.poll_mail());
        outcome
    }

    async fn tick(self: Rc<Self>) {
        let due_ms = self.hub.borrow().next_tick_ms();
        time::sleep(self.clock.until(due_ms)).await;
        let opened_ms = self.clock.now_ms();
        self.with_hub(Hub::open);
        self.bell.ring(Duty::Read).await;

        let (until_ms, read_ms) = (self.with_hub(Hub::dispatch), self.clock.now_ms());
        let is_whole = time::timeout(self.clock.until(until_ms), self.all_snapshots()).await.is_ok();
        let gathered_ms = self.clock.now_ms();

        self.hub.borrow_mut().seal();
        self.bell.ring(Duty::Write).await;
        let (reading_ms, waiting_ms) = (read_ms - opened_ms, gathered_ms - read_ms);
        trace!(
            hub = self.id.0,
            reading_ms,
            waiting_ms,
            writing_ms = self.clock.now_ms() - gathered_ms,
            is_whole,
            "tick"
        );
    }

    async fn all_snapshots(&self) {
        while !self.hub.borrow().has_all_snapshots() {
            self.snapshot_came.notified().await;
        }
    }
}

pub struct HubActor {
    desk: Rc<Desk>,
    /// By serial.
    sessions: BTreeMap<u64, Addr<SessionActor>>,
    /// A hub with no sessions does not tick.
    is_ticking: bool,
    /// Held from a [`Stop`] until the last session has gone.
    stopping: Option<mpsc::Sender<Infallible>>,
    _tripwire: Tripwire,
}

impl HubActor {
    pub fn new(id: HubId, world: Arc<World>, router: Router, clock: Clock, halt: Halt) -> Self {
        let (hub, _tripwire) = (Hub::new(id, world).into(), halt.on_panic_in("a hub"));
        let desk =
            Rc::new(Desk { id, hub, bell: Rc::default(), router, clock, halt, snapshot_came: Notify::new() });
        Self { desk, sessions: BTreeMap::new(), is_ticking: false, stopping: None, _tripwire }
    }

    fn keep_ticking(&mut self, context: &mut Context<Self>) {
        self.is_ticking = !self.sessions.is_empty();
        if self.is_ticking {
            context.spawn(
                self.desk.clone().tick().into_actor(self).map(|(), hub, context| hub.keep_ticking(context)),
            );
        } else {
            self.stopping = None;
        }
    }
}

impl Actor for HubActor {
    type Context = Context<Self>;
}

impl Handler<Letter<ToHub>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToHub>, _: &mut Context<Self>) {
        if self.is_ticking {
            self.desk.hub.borrow_mut().handle(message);
            self.desk.snapshot_came.notify_one();
        }
    }
}

impl Handler<Letter<(SessionId, ToSession)>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter((id, message)): Letter<(SessionId, ToSession)>, _: &mut Context<Self>) {
        match self.sessions.get(&id.serial).filter(|session| session.connected()) {
            Some(session) => session.do_send(Letter(message)),
            None => self.desk.with_hub(|hub, _| hub.bounce(id, message)),
        }
    }
}

/// A session's beginning or end. The number is its serial.
pub enum Traffic {
    Came(u64, Connection),
    Went(u64),
}

impl Handler<Letter<Traffic>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(traffic): Letter<Traffic>, context: &mut Context<Self>) {
        match traffic {
            // Too late: it would miss being dismissed.
            Traffic::Came(..) if self.desk.halt.is_asked() => {}
            Traffic::Came(serial, connection) => {
                self.sessions
                    .insert(serial, SessionActor::new(serial, connection, self.desk.clone()).start());
                if !self.is_ticking {
                    self.keep_ticking(context);
                }
            }
            Traffic::Went(serial) => drop(self.sessions.remove(&serial)),
        }
    }
}

/// Closes every session. The sender is dropped once all their characters are saved.
pub struct Stop(pub mpsc::Sender<Infallible>);

impl Handler<Letter<Stop>> for HubActor {
    type Result = ();

    fn handle(&mut self, Letter(Stop(alive)): Letter<Stop>, _: &mut Context<Self>) {
        self.stopping = self.is_ticking.then_some(alive);
        self.sessions.values().for_each(|session| session.do_send(Letter(Dismiss)));
    }
}
