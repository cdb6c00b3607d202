//! Mail in transit, and what can happen to it on the way.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::model::{Mail, ToHub, ToSession, ToZone};

#[derive(Clone, Copy, Default)]
pub struct Weather {
    /// Each piece takes up to this long, so they overtake each other.
    pub delay_ms: u64,
    /// The chance that a snapshot, or a piece to or from a zone or the store, is lost; and also that it comes twice.
    pub mishap: f32,
    /// Added for requests to the store.
    pub store_delay_ms: u64,
    pub store_is_down: bool,
}

pub struct Post {
    pub weather: Weather,
    rng: Rng,
    /// By when it is due, then by when it was sent.
    transit: BTreeMap<(u64, u64), Mail>,
    sent: u64,
}

impl Post {
    pub fn new(seed: u64) -> Self {
        Self { weather: Weather::default(), rng: Rng::with_seed(seed), transit: BTreeMap::new(), sent: 0 }
    }

    pub fn send(&mut self, mail: impl IntoIterator<Item = Mail>, now_ms: u64) {
        for mail in mail {
            let mut is_unlucky = || self.rng.f32() < self.weather.mishap;
            let copies = match mail {
                Mail::Store(_) if self.weather.store_is_down => 0,
                // NATS doubles nothing, and this is the one piece that must not be.
                Mail::Zone(_, ToZone::Parcel(_)) => 1,
                Mail::Session(
                    _,
                    ToSession::Login(..)
                    | ToSession::Chore(..)
                    | ToSession::Located(..)
                    | ToSession::Resumed(_)
                    | ToSession::Ownership(_),
                )
                | Mail::Zone(..)
                | Mail::Store(_)
                | Mail::Hub(_, ToHub::Snapshot(_)) => 1 + u8::from(is_unlucky()) - u8::from(is_unlucky()),
                _ => 1,
            };
            let now_ms =
                now_ms + if matches!(mail, Mail::Store(_)) { self.weather.store_delay_ms } else { 0 };
            for _ in 0..copies {
                self.sent += 1;
                self.transit
                    .insert((now_ms + self.rng.u64(..=self.weather.delay_ms), self.sent), mail.clone());
            }
        }
    }

    /// For mail that has arrived once already, and was held up. It keeps its order, and comes before any tick.
    pub fn redeliver(&mut self, mail: Mail) {
        self.sent += 1;
        self.transit.insert((0, self.sent), mail);
    }

    /// Nothing moves while the process is paused.
    pub fn delay_all(&mut self, by_ms: u64) {
        let transit = std::mem::take(&mut self.transit).into_iter();
        self.transit = transit.map(|((due_ms, number), mail)| ((due_ms + by_ms, number), mail)).collect();
    }

    pub fn next_due_ms(&self) -> Option<u64> {
        self.transit.keys().next().map(|(due_ms, _)| *due_ms)
    }

    pub fn take(&mut self) -> Mail {
        self.transit.pop_first().expect("mail is due").1
    }
}
