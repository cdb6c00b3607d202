//! Tells one thread which of its silent sockets have something to read, for one system call a tick.
//!
//! A socket that is read every tick is not registered, because being watched adds a cost to every packet that arrives.

use std::io;
use std::time::Duration;

use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use rustc_hash::FxHashSet;

const EVENTS_PER_CALL: usize = 1024;

pub struct IdlePoller {
    poll: Poll,
    events: Events,
    /// The sockets that became readable before this tick. Each is reported once, so its owner must check every tick.
    readable: FxHashSet<Token>,
    last_token: Token,
}

impl IdlePoller {
    pub fn new() -> io::Result<Self> {
        let events = Events::with_capacity(EVENTS_PER_CALL);
        Ok(Self { poll: Poll::new()?, events, readable: FxHashSet::default(), last_token: Token(0) })
    }

    /// Collects the readable sockets, once at the start of each tick. After an interruption, the next tick gets the rest.
    pub fn poll(&mut self) {
        self.readable.clear();
        while self.poll.poll(&mut self.events, Some(Duration::ZERO)).is_ok() && !self.events.is_empty() {
            self.readable.extend(self.events.iter().map(|event| event.token()));
        }
    }

    /// Registers a socket; `None` if the system will watch no more. Bytes that have already arrived are reported too.
    pub(super) fn register(&mut self, socket: &mut TcpStream) -> Option<Token> {
        self.last_token.0 = self.last_token.0.wrapping_add(1);
        self.poll
            .registry()
            .register(socket, self.last_token, Interest::READABLE)
            .ok()
            .map(|()| self.last_token)
    }

    pub(super) fn is_readable(&self, token: Token) -> bool {
        self.readable.contains(&token)
    }

    pub(super) fn deregister(&self, socket: &mut TcpStream) {
        self.poll.registry().deregister(socket).ok();
    }
}
