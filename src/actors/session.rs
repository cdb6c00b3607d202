//! A session's actor: it joins a session to its socket, and receives the session's messages.

use std::cell::RefCell;
use std::rc::Rc;

use actix::{Actor, Context, Handler};

use super::hub_runtime::HubRuntime;
use super::random_bytes;
use super::router::ActorMessage;
use super::shutdown::PanicGuard;
use crate::model::{CloseReason, SessionId, ToSession};
use crate::net::{IdlePoller, NewConnection, ReadBuffer, Socket};
use crate::session::{Entropy, Hub, Session};

/// A client that sends this much in one tick is served after the others, for this long.
const HEAVY_SENDER_BYTES: usize = 1024;
const HEAVY_SENDER_PENALTY_MS: u64 = 1000;

/// A session and its socket. The hub is on the same thread, and calls it twice a tick instead of sending messages:
/// waking thousands of actors that often took about 8% of the server's time.
pub struct Connection {
    pub serial: u64,
    session: Session,
    socket: Socket,
    /// The bytes written since its hub last counted them.
    pub sent_bytes: usize,
    low_priority_until_ms: u64,
}

impl Connection {
    pub fn new(id: SessionId, NewConnection { socket, peer, protocol }: NewConnection, hub: &Hub) -> Self {
        let entropy = Entropy::new(random_bytes());
        Self {
            serial: id.serial,
            session: Session::new(id, protocol, peer, entropy, hub),
            socket,
            sent_bytes: 0,
            low_priority_until_ms: 0,
        }
    }

    /// Whether the client is in the world, and sends no more than players usually do.
    pub fn is_high_priority(&self, now_ms: u64) -> bool {
        now_ms >= self.low_priority_until_ms && self.session.is_playing()
    }

    pub fn read(&mut self, idle_poller: &mut IdlePoller, buffer: &mut ReadBuffer, now_ms: u64) {
        if self.socket.poll_should_read(idle_poller) && self.session.wants_input() {
            match self.socket.read(buffer) {
                Ok(bytes) => {
                    if bytes.len() >= HEAVY_SENDER_BYTES {
                        self.low_priority_until_ms = now_ms + HEAVY_SENDER_PENALTY_MS;
                    }
                    self.session.receive(bytes);
                }
                Err(reason) => self.session.receive_end(reason),
            }
        }
    }

    pub fn process_input(&mut self, hub: &mut Hub, now_ms: u64) {
        self.session.process_input(hub, now_ms);
    }

    pub fn tick(&mut self, hub: &mut Hub, now_ms: u64) {
        self.session.tick(hub, now_ms);
    }

    pub fn encode_output(&mut self, hub: &mut Hub, now_ms: u64, out: &mut Vec<u8>) {
        self.session.write_output(hub, now_ms, out);
    }

    /// Writes to the socket. Returns whether the session is over: its character saved, and its socket closed.
    pub fn write(&mut self, output: &[u8], now_ms: u64) -> bool {
        self.send(output);
        let Self { session, socket, .. } = self;
        session.is_closed() && socket.close_gracefully(session.has_unsent(), now_ms) && session.is_finished()
    }

    pub fn close_reason(&self) -> &'static str {
        self.session.close_reason().map_or("unknown", CloseReason::label)
    }

    fn send(&mut self, output: &[u8]) {
        self.session.send(output, |bytes| {
            let taken = self.socket.write(bytes);
            self.sent_bytes += taken;
            taken
        });
    }
}

pub struct SessionActor {
    connection: Rc<RefCell<Connection>>,
    runtime: Rc<HubRuntime>,
    _panic_guard: PanicGuard,
}

impl SessionActor {
    pub fn new(connection: Rc<RefCell<Connection>>, runtime: Rc<HubRuntime>) -> Self {
        Self { connection, _panic_guard: runtime.shutdown.panic_guard("a session"), runtime }
    }
}

impl Actor for SessionActor {
    type Context = Context<Self>;
}

impl Handler<ActorMessage<ToSession>> for SessionActor {
    type Result = ();

    fn handle(&mut self, ActorMessage(message): ActorMessage<ToSession>, _: &mut Context<Self>) {
        let connection = &mut *self.connection.borrow_mut();
        self.runtime.with_hub(|hub, now_ms| {
            connection.session.handle(message, hub, now_ms);
            connection.send(&[]);
        });
    }
}

/// An order to close the session, because the server is stopping.
pub struct CloseSession;

impl Handler<ActorMessage<CloseSession>> for SessionActor {
    type Result = ();

    fn handle(&mut self, _: ActorMessage<CloseSession>, _: &mut Context<Self>) {
        self.runtime
            .with_hub(|hub, _| self.connection.borrow_mut().session.close(CloseReason::Stopping, hub));
    }
}
