//! The shared state that has been fetched for a player's pending hook. It stays behind in a handover, and the new zone
//! fetches it again.

use serde::{Deserialize, Serialize};

use crate::model::{Envelope, Fetcher, IdempotencyKey, Player, ReadResponse, ReadSet, Requester, ZoneId};

/// The fetcher of the pending transaction with this key, if its hook uses shared state.
#[derive(Default, Serialize, Deserialize)]
pub struct HookReads(Option<Box<(IdempotencyKey, Fetcher)>>);

impl HookReads {
    pub fn is_in_use(&self) -> bool {
        self.0.is_some()
    }

    pub fn values(&self) -> Option<&ReadSet> {
        self.0.as_deref().map(|(_, fetcher)| fetcher.values())
    }

    pub fn fetcher_in_use(&mut self) -> Option<&mut Fetcher> {
        self.0.as_deref_mut().map(|(_, fetcher)| fetcher)
    }

    /// The fetcher for the transaction with the key `key`, which is made if need be.
    pub fn fetcher(&mut self, key: IdempotencyKey, player: &Player, zone: ZoneId) -> &mut Fetcher {
        let requester = Requester::Player { character: player.character, zone, entity: player.entity.id };
        &mut self.0.get_or_insert_with(|| (key, Fetcher::new(requester)).into()).1
    }

    /// Takes the store's answer. Returns whether the hook was waiting for it.
    pub fn receive(&mut self, response: ReadResponse) -> bool {
        self.fetcher_in_use().is_some_and(|fetcher| fetcher.receive(response))
    }

    /// Forgets the values once their hook has ended, so that the next hook cannot see them.
    pub fn clear_if_ended(&mut self, player: &Player) -> Option<Envelope> {
        let (key, _) = self.0.as_deref()?;
        let pending = player.state.pending_transaction.as_ref();
        if pending.is_some_and(|pending| pending.idempotency_key == *key) { None } else { self.clear() }
    }

    /// Forgets the values, and returns any message that gives up the hook's turn.
    pub fn clear(&mut self) -> Option<Envelope> {
        self.0.take()?.1.end_turn()
    }
}
