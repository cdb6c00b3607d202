//! A session's actor: it joins a session to its socket.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{self, Poll};

use actix::{Actor, ActorContext, ActorFuture, AsyncContext, Context, Handler};

use super::bell::Ticket;
use super::halt::Tripwire;
use super::hub::{Desk, Traffic};
use super::random_bytes;
use super::router::Letter;
use crate::edge::{Entropy, Session};
use crate::model::{CloseReason, SessionId, ToSession};
use crate::net::{Connection, Socket};

pub struct SessionActor {
    serial: u64,
    session: Session,
    socket: Socket,
    desk: Rc<Desk>,
    ticket: Option<Ticket<Duty>>,
    _tripwire: Tripwire,
}

/// What the hub's bell asks for.
#[derive(Clone, Copy, Default)]
pub enum Duty {
    #[default]
    Read,
    Write,
}

impl SessionActor {
    pub fn new(serial: u64, Connection { socket, peer, protocol }: Connection, desk: Rc<Desk>) -> Self {
        let entropy = Entropy { id: random_bytes(), secret: random_bytes(), seed: random_bytes() };
        let id = SessionId { hub: desk.id, serial };
        let session = Session::new(id, protocol, peer.to_string(), entropy, desk.clock.now_ms());
        Self { serial, session, socket, ticket: None, _tripwire: desk.halt.on_panic_in("a session"), desk }
    }

    fn perform(&mut self, duty: Duty, context: &mut Context<Self>) {
        let Self { session, socket, desk, .. } = self;
        desk.with_hub(|hub, now_ms| match duty {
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

impl Actor for SessionActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        context.spawn(AnswerBell);
    }

    fn stopped(&mut self, _: &mut Context<Self>) {
        self.desk.router.hub(self.desk.id).do_send(Letter(Traffic::Went(self.serial)));
    }
}

/// Runs for as long as the actor does.
struct AnswerBell;

impl ActorFuture<SessionActor> for AnswerBell {
    type Output = ();

    fn poll(
        self: Pin<&mut Self>,
        actor: &mut SessionActor,
        context: &mut Context<SessionActor>,
        task: &mut task::Context<'_>,
    ) -> Poll<()> {
        if let Some(duty) = actor.ticket.as_ref().and_then(Ticket::rung) {
            actor.perform(duty, context);
            actor.ticket = None;
        }
        actor.ticket.get_or_insert_with(|| actor.desk.bell.ticket(task.waker()));
        Poll::Pending
    }
}

impl Handler<Letter<ToSession>> for SessionActor {
    type Result = ();

    fn handle(&mut self, Letter(message): Letter<ToSession>, _: &mut Context<Self>) {
        self.desk.with_hub(|hub, now_ms| {
            self.session.handle(message, hub, now_ms);
            self.session.flush(now_ms, |bytes| self.socket.write(bytes));
        });
    }
}

/// The server is stopping.
pub struct Dismiss;

impl Handler<Letter<Dismiss>> for SessionActor {
    type Result = ();

    fn handle(&mut self, _: Letter<Dismiss>, _: &mut Context<Self>) {
        self.desk.with_hub(|hub, _| self.session.close(CloseReason::Stopping, hub));
    }
}
