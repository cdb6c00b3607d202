//! A session's actor: it joins a session to its socket.

use std::rc::Rc;
use std::sync::Arc;

use actix::{Actor, ActorContext, Context, Handler, Message};

use super::halt::Tripwire;
use super::hub::{Desk, Round};
use super::random_bytes;
use super::router::Letter;
use crate::edge::{Entropy, Hub, Session};
use crate::model::{CloseReason, SessionId, ToSession};
use crate::net::{Connection, Socket};

pub struct SessionActor {
    session: Session,
    socket: Socket,
    desk: Rc<Desk>,
    _tripwire: Tripwire,
}

impl SessionActor {
    pub fn new(id: SessionId, Connection { socket, peer, protocol }: Connection, desk: Rc<Desk>) -> Self {
        let entropy = Entropy { id: random_bytes(), secret: random_bytes(), seed: random_bytes() };
        let session = Session::new(id, protocol, peer.to_string(), entropy, desk.clock.now_ms());
        Self { session, socket, _tripwire: desk.halt.on_panic_in("a session"), desk }
    }

    /// Lets `act` at the session, and then sends whatever mail that gave rise to.
    fn run(&mut self, act: impl FnOnce(&mut Session, &mut Socket, &mut Hub, u64)) {
        let mut hub = self.desk.hub.borrow_mut();
        act(&mut self.session, &mut self.socket, &mut hub, self.desk.clock.now_ms());
        self.desk.router.send_all(hub.poll_mail());
    }
}

impl Actor for SessionActor {
    type Context = Context<Self>;
}

#[derive(Clone, Copy)]
pub enum Duty {
    Read,
    Write,
}

pub struct Wake {
    pub duty: Duty,
    pub _round: Arc<Round>,
}

impl Message for Wake {
    type Result = ();
}

impl Handler<Wake> for SessionActor {
    type Result = ();

    fn handle(&mut self, wake: Wake, context: &mut Context<Self>) {
        self.run(|session, socket, hub, now_ms| match wake.duty {
            Duty::Read => {
                if session.wants_input()
                    && let Err(reason) = socket.read(|bytes| session.receive(bytes))
                {
                    session.receive_end(reason);
                }
                session.tick(hub, now_ms);
            }
            Duty::Write => {
                session.present(hub, now_ms, |bytes| socket.write(bytes));
                if session.is_closed()
                    && socket.wind_down(session.has_unsent(), now_ms)
                    && session.is_finished()
                {
                    context.stop();
                }
            }
        });
    }
}

impl Handler<Letter<ToSession>> for SessionActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToSession>, _: &mut Context<Self>) {
        self.run(|session, socket, hub, now_ms| {
            session.handle(message, hub, now_ms);
            session.flush(now_ms, |bytes| socket.write(bytes));
        });
    }
}

/// The server is stopping.
pub struct Dismiss;

impl Handler<Letter<Dismiss>> for SessionActor {
    type Result = ();

    fn handle(&mut self, _: Letter<Dismiss>, _: &mut Context<Self>) {
        self.run(|session, _, hub, _| session.close(CloseReason::Stopping, hub));
    }
}
