//! How a session finds a player that has dropped out of its hub's table.
//!
//! Silence proves nothing, because a zone, the store or the whole process may only be slow. So the session asks the
//! zone that should have the player, and rejoins only when that zone answers that it does not.

use crate::model::{PlayerLocation, PlayerQuery, RetryTimer, ZoneId};

/// The longest wait for the store's answer. The wait grows, so that a slow store is not flooded.
const LONGEST_RESUME_WAIT_MS: u32 = 4000;

#[derive(Clone, Copy)]
pub enum Recovery {
    /// The table shows the player.
    NotNeeded,
    Locating {
        query: PlayerQuery,
        retry: RetryTimer,
    },
    /// The zone does not have the player, so the session is taking it back from the store.
    Resuming {
        retry: RetryTimer,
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
        Self::Locating { query, retry: RetryTimer::FAST }
    }

    /// Starts the search for a player that is on its way to a zone. The first query is delayed, so that it cannot
    /// overtake the offer.
    pub fn expected(query: PlayerQuery) -> Self {
        Self::Locating { query, retry: RetryTimer::FAST.sent_at(query.since_ms) }
    }

    pub fn poll(&mut self, now_ms: u64) -> Option<Step> {
        match self {
            Self::Locating { query, retry } => retry.poll(now_ms).then_some(Step::AskZone(*query)),
            Self::Resuming { retry } => retry.poll(now_ms).then_some(Step::AskStore),
            Self::NotNeeded => None,
        }
    }

    /// Takes a zone's answer, unless it answers an earlier query. Returns the zone that the player has moved to.
    pub fn handle(&mut self, answered: PlayerQuery, location: PlayerLocation) -> Option<ZoneId> {
        if !matches!(self, Self::Locating { query, .. } if *query == answered) {
            return None;
        }
        match location {
            PlayerLocation::Moved { to, epoch } => {
                *self = Self::expected(PlayerQuery { epoch, ..answered });
                Some(to)
            }
            PlayerLocation::Unknown => {
                *self = Self::Resuming { retry: RetryTimer::NORMAL.with_backoff(LONGEST_RESUME_WAIT_MS) };
                None
            }
        }
    }
}
