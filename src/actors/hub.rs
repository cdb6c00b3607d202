//! A hub's actor: it owns one thread's session actors, passes them their mail, and keeps them ticking.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use actix::{Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, WrapFuture};
use tokio::sync::mpsc;

use super::halt::{PanicGuard, Shutdown};
use super::hub_runtime::{Connections, HubRuntime};
use super::router::{ActorMessage, Router};
use super::session::{CloseSession, Connection, SessionActor};
use super::zone::Refresh;
use crate::model::{Envelope, SessionId, ToDirectory, ToHub, ToSession};
use crate::net::{IdlePoller, NewConnection};
use crate::session::Hub;

pub struct HubActor {
    hub_runtime: Rc<HubRuntime>,
    /// By serial. An actor ends when its address is dropped, and the hub ticks while there are any.
    sessions: BTreeMap<u64, Addr<SessionActor>>,
    /// Held from a [`Stop`] until the last session has gone.
    stopping: Option<mpsc::Sender<Infallible>>,
    _panic_guard: PanicGuard,
}

impl HubActor {
    pub fn new(hub: Hub, idle_poller: IdlePoller, router: Router, halt: Shutdown) -> Self {
        let id = hub.id();
        let hub = RefCell::new(hub);
        let _panic_guard = halt.on_panic_in("a hub");
        let (snapshot_came, newcomers, overruns) = Default::default();
        let (idle_poller, clock) = (idle_poller.into(), router.clock());
        let hub_runtime = Rc::new(HubRuntime {
            id,
            hub,
            idle_poller,
            snapshot_came,
            newcomers,
            overruns,
            router,
            clock,
            halt,
        });
        Self { hub_runtime, sessions: BTreeMap::new(), stopping: None, _panic_guard }
    }

    fn keep_ticking(&mut self, connections: Connections, context: &mut Context<Self>) {
        if self.sessions.is_empty() {
            self.stopping = None;
            return;
        }
        context.spawn(self.hub_runtime.clone().tick(connections).into_actor(self).map(
            |(connections, over), actor, context| {
                over.iter().for_each(|serial| drop(actor.sessions.remove(serial)));
                actor.keep_ticking(connections, context);
            },
        ));
    }
}

impl Actor for HubActor {
    type Context = Context<Self>;
}

impl Handler<ActorMessage<ToHub>> for HubActor {
    type Result = ();

    fn handle(&mut self, ActorMessage(message): ActorMessage<ToHub>, _: &mut Context<Self>) {
        if !self.sessions.is_empty() {
            self.hub_runtime.with_hub(|hub, now_ms| hub.handle(message, now_ms));
            self.hub_runtime.snapshot_came.notify_one();
        } else if matches!(message, ToHub::PresenceRequest) {
            // It does not tick, so it answers at once.
            self.hub_runtime
                .router
                .send(Envelope::Directory(ToDirectory::Roll(self.hub_runtime.id, Vec::new())));
        }
    }
}

impl Handler<ActorMessage<(SessionId, ToSession)>> for HubActor {
    type Result = ();

    fn handle(
        &mut self,
        ActorMessage((id, message)): ActorMessage<(SessionId, ToSession)>,
        _: &mut Context<Self>,
    ) {
        match self.sessions.get(&id.serial) {
            Some(session) => session.do_send(ActorMessage(message)),
            None => self.hub_runtime.with_hub(|hub, _| hub.bounce(id, message)),
        }
    }
}

impl Handler<ActorMessage<Refresh>> for HubActor {
    type Result = ();

    fn handle(&mut self, _: ActorMessage<Refresh>, _: &mut Context<Self>) {
        self.hub_runtime.with_hub(|_, _| {});
    }
}

/// A new connection, with its serial.
pub struct Accepted(pub u64, pub NewConnection);

impl Handler<ActorMessage<Accepted>> for HubActor {
    type Result = ();

    fn handle(
        &mut self,
        ActorMessage(Accepted(serial, connection)): ActorMessage<Accepted>,
        context: &mut Context<Self>,
    ) {
        // It would miss being dismissed.
        if self.hub_runtime.halt.is_asked() {
            return;
        }
        let id = SessionId { hub: self.hub_runtime.id, serial };
        let connection =
            Rc::new(RefCell::new(self.hub_runtime.with_hub(|hub, _| Connection::new(id, connection, hub))));
        self.hub_runtime.router.gauges().connections.fetch_add(1, Ordering::Relaxed);
        self.hub_runtime.newcomers.borrow_mut().push(connection.clone());
        self.sessions.insert(serial, SessionActor::new(connection, self.hub_runtime.clone()).start());
        if self.sessions.len() == 1 {
            self.keep_ticking(Connections::default(), context);
        }
    }
}

/// Closes every session. The sender is dropped once all their characters are saved.
pub struct Stop(pub mpsc::Sender<Infallible>);

impl Handler<ActorMessage<Stop>> for HubActor {
    type Result = ();

    fn handle(&mut self, ActorMessage(Stop(alive)): ActorMessage<Stop>, _: &mut Context<Self>) {
        self.stopping = (!self.sessions.is_empty()).then_some(alive);
        self.sessions.values().for_each(|session| session.do_send(ActorMessage(CloseSession)));
    }
}
