//! How a session finds a player that has dropped out of its hub's table.
//!
//! Silence proves nothing, because a zone, the store or the whole process may only be slow. So the session asks the
//! zone that should have the player, and rejoins only when that zone answers that it does not.

use crate::model::{PlayerLocation, PlayerQuery, ZoneId};

/// The time between two queries to a zone.
const LOCATE_EVERY_MS: u64 = 300;
/// The first wait for the store's answer. It doubles up to the longest wait, so that a slow store is not flooded.
const FIRST_RESUME_WAIT_MS: u64 = 1000;
const LONGEST_RESUME_WAIT_MS: u64 = 4000;

#[derive(Clone, Copy)]
pub enum Recovery {
    /// The table shows the player.
    NotNeeded,
    Locating {
        query: PlayerQuery,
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
    /// Starts the search for a player that has just gone missing.
    pub fn missing(query: PlayerQuery) -> Self {
        Self::Locating { query, ask_ms: query.since_ms }
    }

    /// Starts the search for a player that is on its way to a zone. The first query is delayed, so that it cannot
    /// overtake the offer.
    pub fn expected(query: PlayerQuery) -> Self {
        Self::Locating { query, ask_ms: query.since_ms + LOCATE_EVERY_MS }
    }

    pub fn poll(&mut self, now_ms: u64) -> Option<Step> {
        match self {
            Self::Locating { query, ask_ms } if now_ms >= *ask_ms => {
                *ask_ms = now_ms + LOCATE_EVERY_MS;
                Some(Step::AskZone(*query))
            }
            Self::Resuming { ask_ms, wait_ms } if now_ms >= *ask_ms => {
                *ask_ms = now_ms + *wait_ms;
                *wait_ms = LONGEST_RESUME_WAIT_MS.min(*wait_ms * 2);
                Some(Step::AskStore)
            }
            _ => None,
        }
    }

    /// Takes a zone's answer, unless it answers an earlier query. Returns the zone that the player has moved to.
    pub fn handle(&mut self, answered: PlayerQuery, whereabouts: PlayerLocation) -> Option<ZoneId> {
        if !matches!(self, Self::Locating { query, .. } if *query == answered) {
            return None;
        }
        match whereabouts {
            PlayerLocation::Moved { to, epoch } => {
                *self = Self::expected(PlayerQuery { epoch, ..answered });
                Some(to)
            }
            PlayerLocation::Unknown => {
                *self = Self::Resuming { ask_ms: 0, wait_ms: FIRST_RESUME_WAIT_MS };
                None
            }
        }
    }
}
