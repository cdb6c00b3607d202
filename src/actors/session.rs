//! A session's actor: it joins a session to its socket, and takes its mail.

use std::cell::RefCell;
use std::rc::Rc;

use actix::{Actor, Context, Handler};

use super::desk::Desk;
use super::halt::Tripwire;
use super::random_bytes;
use super::router::Letter;
use crate::edge::{Entropy, Hub, Session};
use crate::model::{CloseReason, SessionId, ToSession};
use crate::net::{Bell, Connection, ReadBuffer, Socket};

/// A client that sends this much in one tick is served after the others, for this long.
const LOUD_BYTES: usize = 1024;
const LOUD_MS: u64 = 1000;

/// The actor's state. Its hub is on the same thread, and calls it twice a tick instead of sending to it:
/// waking thousands of actors that often took about 8% of the server's time.
pub struct Seat {
    pub serial: u64,
    session: Session,
    socket: Socket,
    /// The bytes written since its hub last counted them.
    pub sent_bytes: usize,
    loud_until_ms: u64,
}

impl Seat {
    pub fn new(id: SessionId, Connection { socket, peer, protocol }: Connection, hub: &Hub) -> Self {
        let entropy = Entropy::new(random_bytes());
        Self {
            serial: id.serial,
            session: Session::new(id, protocol, peer, entropy, hub),
            socket,
            sent_bytes: 0,
            loud_until_ms: 0,
        }
    }

    /// Whether it is a player that sends no more than players do.
    pub fn is_quiet(&self, now_ms: u64) -> bool {
        now_ms >= self.loud_until_ms && self.session.is_playing()
    }

    pub fn read(&mut self, bell: &mut Bell, buffer: &mut ReadBuffer, now_ms: u64) {
        if self.socket.heed(bell) && self.session.wants_input() {
            match self.socket.read(buffer) {
                Ok(bytes) => {
                    if bytes.len() >= LOUD_BYTES {
                        self.loud_until_ms = now_ms + LOUD_MS;
                    }
                    self.session.receive(bytes);
                }
                Err(reason) => self.session.receive_end(reason),
            }
        }
    }

    pub fn listen(&mut self, hub: &mut Hub, now_ms: u64) {
        self.session.listen(hub, now_ms);
    }

    pub fn forward(&mut self, hub: &mut Hub, now_ms: u64) {
        self.session.tick(hub, now_ms);
    }

    pub fn compose(&mut self, hub: &mut Hub, now_ms: u64, out: &mut Vec<u8>) {
        self.session.present(hub, now_ms, out);
    }

    /// Returns whether the session is over: its character saved, and its socket closed.
    pub fn write(&mut self, composed: &[u8], now_ms: u64) -> bool {
        self.send(composed);
        let Self { session, socket, .. } = self;
        session.is_closed() && socket.wind_down(session.has_unsent(), now_ms) && session.is_finished()
    }

    pub fn close_reason(&self) -> &'static str {
        self.session.close_reason().map_or("unknown", CloseReason::label)
    }

    fn send(&mut self, composed: &[u8]) {
        self.session.send(composed, |bytes| {
            let taken = self.socket.write(bytes);
            self.sent_bytes += taken;
            taken
        });
    }
}

pub struct SessionActor {
    seat: Rc<RefCell<Seat>>,
    desk: Rc<Desk>,
    _tripwire: Tripwire,
}

impl SessionActor {
    pub fn new(seat: Rc<RefCell<Seat>>, desk: Rc<Desk>) -> Self {
        Self { seat, _tripwire: desk.halt.on_panic_in("a session"), desk }
    }
}

impl Actor for SessionActor {
    type Context = Context<Self>;
}

impl Handler<Letter<ToSession>> for SessionActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToSession>, _: &mut Context<Self>) {
        let seat = &mut *self.seat.borrow_mut();
        self.desk.with_hub(|hub, now_ms| {
            seat.session.handle(message, hub, now_ms);
            seat.send(&[]);
        });
    }
}

/// The server is stopping.
pub struct Dismiss;

impl Handler<Letter<Dismiss>> for SessionActor {
    type Result = ();

    fn handle(&mut self, _: Letter<Dismiss>, _: &mut Context<Self>) {
        self.desk.with_hub(|hub, _| self.seat.borrow_mut().session.close(CloseReason::Stopping, hub));
    }
}
