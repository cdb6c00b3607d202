//! Fetches the shared state that one hook reads, so that the hook never waits.
//!
//! A run that needs a value which has not been fetched is dropped. The value is fetched, and the hook runs again from its
//! start. After a conflict the hook queues for a turn at its keys, so that it cannot lose for ever.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{Envelope, Read, ReadRequest, ReadResponse, ReadSet, Requester, RetryTimer, SharedKey, ToStore};

#[derive(Serialize, Deserialize)]
pub struct Fetcher {
    requester: Requester,
    values: ReadSet,
    unanswered: Option<(ReadRequest, RetryTimer)>,
    /// Whether the store may be holding other hooks back for this one.
    may_have_turn: bool,
}

impl Fetcher {
    pub fn new(requester: Requester) -> Self {
        Self { requester, values: ReadSet::default(), unanswered: None, may_have_turn: false }
    }

    pub fn values(&self) -> &ReadSet {
        &self.values
    }

    pub fn is_waiting(&self) -> bool {
        self.unanswered.is_some()
    }

    /// Asks for a value, and for any of the earlier values that have changed. A hook thus never sees two values that
    /// were not current together.
    pub fn fetch(&mut self, missing: Read, rng: &mut Rng) {
        let earlier = self.values.iter().filter(|(read, _)| matches!(read, Read::Key(_)));
        let earlier = earlier.map(|(read, result)| (read.clone(), Some(result.version)));
        self.request(earlier.chain([(missing, None)]).collect(), false, rng);
    }

    /// Forgets every value, and asks for `keys` when it is this hook's turn at them.
    pub fn fetch_in_turn(&mut self, keys: BTreeSet<SharedKey>, rng: &mut Rng) {
        self.values = ReadSet::default();
        self.may_have_turn = true;
        self.request(keys.into_iter().map(|key| (Read::Key(key), None)).collect(), true, rng);
    }

    /// The request to send now, if there is one.
    pub fn poll_request(&mut self, now_ms: u64) -> Option<Envelope> {
        let (request, retry) = self.unanswered.as_mut()?;
        let send = || ToStore::Read(ReadRequest { at_ms: now_ms, ..request.clone() }.into());
        retry.poll(now_ms).then(send).map(Envelope::Store)
    }

    /// Takes the store's answer. Returns false if it answers an earlier request.
    pub fn receive(&mut self, response: ReadResponse) -> bool {
        let is_awaited = self.unanswered.take_if(|(request, _)| request.id == response.id).is_some();
        if is_awaited {
            Arc::make_mut(&mut self.values).extend(response.results);
        }
        is_awaited
    }

    /// Notes that the hook's transaction has been sent, which ends its turn.
    pub fn record_transaction(&mut self) {
        self.may_have_turn = false;
    }

    /// The message that gives up the turn of a hook which has ended with no transaction.
    pub fn end_turn(&mut self) -> Option<Envelope> {
        mem::take(&mut self.may_have_turn).then_some(Envelope::Store(ToStore::EndTurn(self.requester)))
    }

    fn request(&mut self, reads: Vec<(Read, Option<u64>)>, waits_for_turn: bool, rng: &mut Rng) {
        let request =
            ReadRequest { id: rng.u64(..), requester: self.requester, at_ms: 0, reads, waits_for_turn };
        self.unanswered = Some((request, RetryTimer::FAST));
    }
}
