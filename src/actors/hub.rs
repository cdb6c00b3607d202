//! A hub's actor: it owns one thread's session actors, passes them their messages, and keeps them ticking.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use actix::{Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, WrapFuture};
use tokio::sync::{Notify, mpsc};

use super::hub_runtime::{Connections, HubRuntime};
use super::router::{ActorMessage, Router};
use super::session::{CloseSession, Connection, SessionActor};
use super::shutdown::{PanicGuard, Shutdown};
use super::zone::CheckForUpdates;
use crate::model::{Envelope, SessionId, ToDirectory, ToHub, ToSession};
use crate::net::{IdlePoller, NewConnection};
use crate::session::Hub;

pub struct HubActor {
    runtime: Rc<HubRuntime>,
    /// The sessions' actors, by serial. An actor ends when its address is dropped, and the hub ticks while there are any.
    sessions: BTreeMap<u64, Addr<SessionActor>>,
    /// Held from a [`CloseAllSessions`] until the last session has gone.
    stop_guard: Option<mpsc::Sender<Infallible>>,
    _panic_guard: PanicGuard,
}

impl HubActor {
    pub fn new(hub: Hub, idle_poller: IdlePoller, router: Router, shutdown: Shutdown) -> Self {
        let _panic_guard = shutdown.panic_guard("a hub");
        let runtime = Rc::new(HubRuntime {
            id: hub.id(),
            hub: RefCell::new(hub),
            idle_poller: RefCell::new(idle_poller),
            snapshot_arrived: Notify::new(),
            new_connections: RefCell::default(),
            overrun_warnings: RefCell::default(),
            next_yield_ms: 0.into(),
            busy: Cell::default(),
            clock: router.clock(),
            router,
            shutdown,
        });
        Self { runtime, sessions: BTreeMap::new(), stop_guard: None, _panic_guard }
    }

    fn schedule_next_tick(&mut self, connections: Connections, context: &mut Context<Self>) {
        if self.sessions.is_empty() {
            self.stop_guard = None;
            return;
        }
        context.spawn(self.runtime.clone().tick(connections).into_actor(self).map(
            |(connections, ended), actor, context| {
                for serial in &ended {
                    actor.sessions.remove(serial);
                }
                actor.schedule_next_tick(connections, context);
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
            self.runtime.with_hub(|hub, now_ms| hub.handle(message, now_ms));
            self.runtime.snapshot_arrived.notify_one();
        } else if matches!(message, ToHub::PresenceRequest) {
            // An empty hub does not tick, so it answers at once.
            self.runtime
                .router
                .send(Envelope::Directory(ToDirectory::PresenceReport(self.runtime.id, Vec::new())));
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
            None => self.runtime.with_hub(|hub, _| hub.handle_undelivered(id, message)),
        }
    }
}

impl Handler<ActorMessage<CheckForUpdates>> for HubActor {
    type Result = ();

    fn handle(&mut self, _: ActorMessage<CheckForUpdates>, _: &mut Context<Self>) {
        self.runtime.with_hub(|_, _| {});
    }
}

/// A new connection, with its serial.
pub struct ConnectionAccepted(pub u64, pub NewConnection);

impl Handler<ActorMessage<ConnectionAccepted>> for HubActor {
    type Result = ();

    fn handle(
        &mut self,
        ActorMessage(ConnectionAccepted(serial, connection)): ActorMessage<ConnectionAccepted>,
        context: &mut Context<Self>,
    ) {
        // A session that started now would never be told that the server is stopping.
        if self.runtime.shutdown.is_requested() {
            return;
        }
        let id = SessionId { hub: self.runtime.id, serial };
        let connection =
            Rc::new(RefCell::new(self.runtime.with_hub(|hub, _| Connection::new(id, connection, hub))));
        self.runtime.router.gauges().connections.fetch_add(1, Ordering::Relaxed);
        self.runtime.new_connections.borrow_mut().push(connection.clone());
        self.sessions.insert(serial, SessionActor::new(connection, self.runtime.clone()).start());
        if self.sessions.len() == 1 {
            self.schedule_next_tick(Connections::default(), context);
        }
    }
}

/// Closes every session. The sender is dropped once all their characters are saved.
pub struct CloseAllSessions(pub mpsc::Sender<Infallible>);

impl Handler<ActorMessage<CloseAllSessions>> for HubActor {
    type Result = ();

    fn handle(
        &mut self,
        ActorMessage(CloseAllSessions(done_guard)): ActorMessage<CloseAllSessions>,
        _: &mut Context<Self>,
    ) {
        self.stop_guard = (!self.sessions.is_empty()).then_some(done_guard);
        for session in self.sessions.values() {
            session.do_send(ActorMessage(CloseSession));
        }
    }
}
