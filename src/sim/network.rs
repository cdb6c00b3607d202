//! Messages in transit, and the faults that can hit them on the way.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::model::{Envelope, ToHub, ToSession, ToZone};

#[derive(Clone, Copy, Default)]
pub struct NetworkFaults {
    /// The longest delay of a message. Delays are random, so messages overtake each other.
    pub delay_ms: u64,
    /// The chance that a snapshot, or a message to or from a zone or the store, is lost; and also that it is
    /// duplicated.
    pub loss_rate: f32,
    /// An extra delay for requests to the store.
    pub store_delay_ms: u64,
    pub store_is_down: bool,
}

pub struct Network {
    pub faults: NetworkFaults,
    /// Picks messages that are always lost.
    pub should_drop: fn(&Envelope) -> bool,
    rng: Rng,
    /// The messages, by when each is due and then in the order of sending.
    in_flight: BTreeMap<(u64, u64), Envelope>,
    sent_count: u64,
}

impl Network {
    pub fn new(seed: u64) -> Self {
        Self {
            faults: NetworkFaults::default(),
            should_drop: |_| false,
            rng: Rng::with_seed(seed),
            in_flight: BTreeMap::new(),
            sent_count: 0,
        }
    }

    pub fn send(&mut self, envelopes: impl IntoIterator<Item = Envelope>, now_ms: u64) {
        for envelope in envelopes {
            let mut roll_fault = || self.rng.f32() < self.faults.loss_rate;
            let copies = match envelope {
                _ if (self.should_drop)(&envelope) => 0,
                Envelope::Store(_) if self.faults.store_is_down => 0,
                // NATS never duplicates a message, and a zone transfer is the only message that relies on that.
                Envelope::Zone(_, ToZone::ZoneTransfer(_)) => 1,
                Envelope::Session(
                    _,
                    ToSession::Login(..)
                    | ToSession::AccountUpdate(..)
                    | ToSession::Located(..)
                    | ToSession::Resumed(_)
                    | ToSession::Ownership(_),
                )
                | Envelope::Zone(..)
                | Envelope::Store(_)
                | Envelope::Jobs(_)
                | Envelope::Hub(_, ToHub::Snapshot(_) | ToHub::Replica(_)) => {
                    1 + u8::from(roll_fault()) - u8::from(roll_fault())
                }
                _ => 1,
            };
            let now_ms =
                now_ms + if matches!(envelope, Envelope::Store(_)) { self.faults.store_delay_ms } else { 0 };
            for _ in 0..copies {
                self.sent_count += 1;
                self.in_flight.insert(
                    (now_ms + self.rng.u64(..=self.faults.delay_ms), self.sent_count),
                    envelope.clone(),
                );
            }
        }
    }

    /// Requeues a message that had arrived and was held up. It keeps its order, and comes before any tick.
    pub fn redeliver(&mut self, envelope: Envelope) {
        self.sent_count += 1;
        self.in_flight.insert((0, self.sent_count), envelope);
    }

    /// Delays every message in transit, because nothing moves while the process is paused.
    pub fn delay_all(&mut self, by_ms: u64) {
        let in_flight = std::mem::take(&mut self.in_flight).into_iter();
        self.in_flight =
            in_flight.map(|((due_ms, number), envelope)| ((due_ms + by_ms, number), envelope)).collect();
    }

    pub fn next_due_ms(&self) -> Option<u64> {
        self.in_flight.keys().next().map(|(due_ms, _)| *due_ms)
    }

    pub fn pop_next(&mut self) -> Envelope {
        self.in_flight.pop_first().expect("a message is due").1
    }
}
