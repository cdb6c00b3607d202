//! How a session finds a player that has dropped out of its hub's table.
//!
//! Silence proves nothing, because a zone, the store or the whole process may only be slow. So the session asks the
//! zone that should have the player, and rejoins only when that zone answers that it does not.

use crate::model::{PlayerQuery, Whereabouts, ZoneId};

/// The time between two questions to a zone.
const LOCATE_EVERY_MS: u64 = 300;
/// The wait for the store's answer doubles between these, so that a slow store is not buried.
const FIRST_RESUME_WAIT_MS: u64 = 1000;
const LONGEST_RESUME_WAIT_MS: u64 = 4000;

#[derive(Clone, Copy)]
pub enum Recovery {
    /// The table shows the player.
    NotNeeded,
    Locating {
        question: PlayerQuery,
        ask_ms: u64,
    },
    /// The zone does not have the player, so the session is taking it back from the store.
    Resuming {
        ask_ms: u64,
        wait_ms: u64,
    },
}

/// A request that is due.
pub enum Step {
    AskZone(PlayerQuery),
    AskStore,
}

impl Recovery {
    /// For a player that has just gone missing.
    pub fn missing(question: PlayerQuery) -> Self {
        Self::Locating { question, ask_ms: question.since_ms }
    }

    /// For a player that is on its way to a zone. The first question waits, so that it cannot overtake the offer.
    pub fn expected(question: PlayerQuery) -> Self {
        Self::Locating { question, ask_ms: question.since_ms + LOCATE_EVERY_MS }
    }

    pub fn poll(&mut self, now_ms: u64) -> Option<Step> {
        match self {
            Self::Locating { question, ask_ms } if now_ms >= *ask_ms => {
                *ask_ms = now_ms + LOCATE_EVERY_MS;
                Some(Step::AskZone(*question))
            }
            Self::Resuming { ask_ms, wait_ms } if now_ms >= *ask_ms => {
                *ask_ms = now_ms + *wait_ms;
                *wait_ms = LONGEST_RESUME_WAIT_MS.min(*wait_ms * 2);
                Some(Step::AskStore)
            }
            _ => None,
        }
    }

    /// Takes a zone's answer, unless it is to an earlier question. Returns the zone that the player has moved to.
    pub fn handle(&mut self, answered: PlayerQuery, whereabouts: Whereabouts) -> Option<ZoneId> {
        if !matches!(self, Self::Locating { question, .. } if *question == answered) {
            return None;
        }
        match whereabouts {
            Whereabouts::Moved { to, epoch } => {
                *self = Self::expected(PlayerQuery { epoch, ..answered });
                Some(to)
            }
            Whereabouts::Unknown => {
                *self = Self::Resuming { ask_ms: 0, wait_ms: FIRST_RESUME_WAIT_MS };
                None
            }
        }
    }
}
