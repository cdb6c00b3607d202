//! How a session finds a player that has dropped out of its hub's table.
//!
//! Silence proves nothing, because a zone, the store or the whole process may only be slow. So the session asks the
//! zone that should have the player, and rejoins only when that zone answers that it does not.

use crate::model::{PlayerLocation, PlayerQuery, RetryTimer, ZoneId};

/// The longest wait for the store's answer. The wait grows, so that a slow store is not flooded.
const MAX_RESUME_BACKOFF_MS: u32 = 4000;

#[derive(Clone, Copy)]
pub enum Recovery {
    /// The table shows the player.
    NotNeeded,
    Locating {
        query: PlayerQuery,
        retry: RetryTimer,
        /// Whether the query may reach the zone before the player does.
        may_overtake_offer: bool,
    },
    /// The zone does not have the player, so the session is taking it back from the store.
    Resuming { retry: RetryTimer },
}

/// A request that is due.
pub enum RecoveryRequest {
    AskZone(PlayerQuery),
    AskStore,
}

impl Recovery {
    /// Starts the search for a player that has just gone missing.
    pub fn for_missing_player(query: PlayerQuery) -> Self {
        Self::Locating { query, retry: RetryTimer::FAST, may_overtake_offer: false }
    }

    /// Starts the search for a player that is on its way to a zone. The first query is delayed, so that it seldom
    /// overtakes the offer.
    pub fn for_arriving_player(query: PlayerQuery) -> Self {
        Self::Locating { query, retry: RetryTimer::FAST.sent_at(query.since_ms), may_overtake_offer: true }
    }

    pub fn poll(&mut self, now_ms: u64) -> Option<RecoveryRequest> {
        match self {
            Self::Locating { query, retry, .. } => {
                retry.poll(now_ms).then_some(RecoveryRequest::AskZone(*query))
            }
            Self::Resuming { retry } => retry.poll(now_ms).then_some(RecoveryRequest::AskStore),
            Self::NotNeeded => None,
        }
    }

    /// Takes a zone's answer, unless it answers an earlier query. Returns the zone that the player has moved to.
    pub fn handle(&mut self, answered: PlayerQuery, location: PlayerLocation, now_ms: u64) -> Option<ZoneId> {
        let Self::Locating { query, may_overtake_offer, .. } = *self else { return None };
        if query != answered {
            return None;
        }
        match location {
            PlayerLocation::Moved { to, epoch } => {
                *self = Self::for_arriving_player(PlayerQuery { epoch, ..answered });
                Some(to)
            }
            // After a pause of the process, the query is due while the offer is still on its way. So ask once more.
            PlayerLocation::Unknown if may_overtake_offer => {
                let query = PlayerQuery { since_ms: now_ms, ..query };
                *self = Self::Locating {
                    query,
                    retry: RetryTimer::FAST.sent_at(now_ms),
                    may_overtake_offer: false,
                };
                None
            }
            PlayerLocation::Unknown => {
                *self = Self::Resuming { retry: RetryTimer::NORMAL.with_backoff(MAX_RESUME_BACKOFF_MS) };
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;
    use crate::model::{CharacterId, EntityId, Epoch, NodeId, SessionId};

    #[test]
    fn a_query_that_may_have_overtaken_the_offer_is_asked_twice_before_a_rejoin() {
        let session = SessionId { hub: NodeId::ALONE.hubs(1).next().unwrap(), serial: 0 };
        let character = CharacterId(Uuid::nil());
        let first = PlayerQuery { session, character, entity: EntityId(1), epoch: Epoch(1), since_ms: 0 };
        let mut recovery = Recovery::for_arriving_player(first);

        recovery.handle(first, PlayerLocation::Unknown, 700);
        recovery.handle(first, PlayerLocation::Unknown, 750);
        let Some(RecoveryRequest::AskZone(second)) = recovery.poll(1000) else {
            panic!("the zone is not asked again")
        };

        recovery.handle(second, PlayerLocation::Unknown, 1050);
        assert!(matches!(recovery.poll(1100), Some(RecoveryRequest::AskStore)));
    }
}
