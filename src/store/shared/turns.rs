//! Turns for the hooks that collide on a record or a container.
//!
//! A hook that has lost a race queues for its keys. When it has the turn it reads them, and the transactions that would
//! change them are held until its own has come. Only fairness depends on this: versions alone make hooks serializable,
//! so the queue is kept in memory and a turn can simply run out.

use std::collections::{BTreeSet, VecDeque};
use std::mem;

use crate::model::{Holder, Read, ReadRequest, Requester, SharedKey, Transaction, TransactionKey, Write};

/// How long a turn lasts if its hook is not heard from again.
const TURN_MS: u64 = 250;
/// The most hooks in the queue, and the most transactions held. Any more are dropped, and their senders ask again.
const MAX_WAITING: usize = 4096;

#[derive(Default)]
pub struct Turns {
    /// The hooks that have a turn, each with the time at which it runs out.
    current: Vec<(Contender, u64)>,
    queue: VecDeque<Contender>,
    held: Vec<Transaction>,
    /// The latest time that a request has carried.
    now_ms: u64,
    /// Whether a turn may be ready to begin.
    has_changed: bool,
}

struct Contender {
    request: ReadRequest,
    keys: Vec<SharedKey>,
}

impl Turns {
    /// Puts a hook in the queue. Returns true if the request is a repeat, whose turn has begun.
    pub fn join_queue(&mut self, request: &ReadRequest) -> bool {
        if self.current.iter().any(|(contender, _)| contender.request.id == request.id) {
            return true;
        }
        if self.queue.len() < MAX_WAITING
            && !self.queue.iter().any(|contender| contender.request.id == request.id)
        {
            self.leave_queue(request.requester);
            let contended = |(read, _): &(Read, _)| match read {
                Read::Key(key @ (SharedKey::Record(_) | SharedKey::Container(_))) => Some(key.clone()),
                _ => None,
            };
            let keys = request.reads.iter().filter_map(contended).collect();
            self.queue.push_back(Contender { request: request.clone(), keys });
            self.has_changed = true;
        }
        false
    }

    pub fn leave_queue(&mut self, requester: Requester) {
        let count = self.current.len() + self.queue.len();
        self.current.retain(|(contender, _)| contender.request.requester != requester);
        self.queue.retain(|contender| contender.request.requester != requester);
        self.has_changed |= self.current.len() + self.queue.len() < count;
    }

    /// Ends the turn of the hook that has sent a transaction, if it has one.
    pub fn end_turn_of(&mut self, transaction: &Transaction) {
        let is_sender =
            |(contender, _): &mut (Contender, u64)| match (contender.request.requester, &transaction.key) {
                (Requester::Player { character, .. }, TransactionKey::Player(sender, _)) => {
                    character == *sender
                }
                (Requester::Task(id), TransactionKey::Task { task, .. }) => id == *task,
                _ => false,
            };
        self.has_changed |= self.current.extract_if(.., is_sender).count() > 0;
    }

    /// Keeps a transaction that changes a key at which a hook has the turn. Returns any other transaction.
    pub fn hold_if_out_of_turn(&mut self, transaction: Transaction) -> Option<Transaction> {
        let is_taken = |key| self.current.iter().any(|(contender, _)| contender.keys.contains(&key));
        if self.current.is_empty() || !written_keys(&transaction).any(is_taken) {
            return Some(transaction);
        }
        self.held.retain(|other| other.key != transaction.key);
        if self.held.len() < MAX_WAITING {
            self.held.push(transaction);
        }
        None
    }

    /// Ends the turns that have run out. Returns whether any turn has ended, or any hook has queued, since the last call.
    pub fn advance_clock(&mut self, at_ms: u64) -> bool {
        self.now_ms = self.now_ms.max(at_ms);
        let expired = self.current.extract_if(.., |(_, ends_ms)| *ends_ms <= self.now_ms).count();
        mem::take(&mut self.has_changed) || expired > 0
    }

    pub fn take_held(&mut self) -> Vec<Transaction> {
        mem::take(&mut self.held)
    }

    /// Gives a turn to each hook that has nobody ahead of it at any of its keys, and returns their requests.
    pub fn begin_turns(&mut self) -> Vec<ReadRequest> {
        let mut taken: BTreeSet<_> = self.current.iter().flat_map(|(contender, _)| &contender.keys).collect();
        let mut ready = Vec::new();
        for (index, contender) in self.queue.iter().enumerate() {
            if !contender.keys.iter().any(|key| taken.contains(key)) {
                ready.push(index);
            }
            taken.extend(&contender.keys);
        }
        let mut requests = Vec::new();
        for index in ready.into_iter().rev() {
            let contender = self.queue.remove(index).expect("the index is from the queue");
            requests.push(contender.request.clone());
            self.current.push((contender, self.now_ms + TURN_MS));
        }
        requests
    }
}

fn written_keys(transaction: &Transaction) -> impl Iterator<Item = SharedKey> {
    let holders = transaction.moves.iter().flat_map(|item_move| [&item_move.from, &item_move.to]);
    let containers = holders.filter_map(|holder| match holder {
        Holder::Container { key, .. } => Some(SharedKey::Container(key.clone())),
        _ => None,
    });
    let records = transaction.writes.iter().filter_map(|write| match write {
        Write::Shared(write) => write.key(),
        _ => None,
    });
    containers.chain(records)
}
