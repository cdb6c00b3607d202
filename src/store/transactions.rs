//! The transactions that zones ask for, each carried out at most once: players' transactions, and NPCs' deaths.

use super::ledger::Cause;
use super::records::Session;
use super::tables::Backend;
use super::transfer::Draft;
use super::{Done, KeyValueStore, StoreError};
use crate::model::{Envelope, IdempotencyKey, Kill, KillResult, SpawnSlot, ToZone, TradeHalf, Transaction};

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn apply_transaction(
        &mut self,
        transaction: Transaction,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let entry = self.entry(transaction.character)?;
        if entry.owner.epoch != transaction.epoch {
            envelopes.push(entry.tell_zone(transaction.zone));
            return Ok(());
        } else if self.tables.header(transaction.character)?.version != transaction.version {
            return self.catch_up(transaction.zone, transaction.character, transaction.version, envelopes);
        }
        let Some(halves) = self.pair(transaction) else { return Ok(()) };
        let (mut draft, mut causes) = (Draft::default(), Vec::new());
        for half in &halves {
            self.touch(&mut draft, half.character)?;
            causes.push(self.cause_of(half)?);
        }
        let cause = Cause { id: causes.join(" and "), verb: &halves[0].verb, at_ms: halves[0].at_ms };
        let moves: Vec<_> = halves.iter().flat_map(|half| half.moves.clone()).collect();
        if self.apply_moves(&mut draft, cause, &moves)? {
            for half in &halves {
                let inventory = self.touch(&mut draft, half.character)?;
                half.idempotency_key
                    .into_iter()
                    .for_each(|idempotency_key| inventory.applied_keys.add(idempotency_key));
                inventory.apply_update(&half.update);
                if let (Some(IdempotencyKey::Command(seq)), Some(item)) =
                    (half.idempotency_key, &half.consumed)
                {
                    inventory.applied_keys.last_consumed = Some((seq, item.clone()));
                }
                if let Some(saved_state) = &half.saved_state {
                    self.store_saved_state(half.character, saved_state.clone(), inventory.version)?;
                }
            }
        }
        self.write_draft(draft, envelopes)
    }

    pub(super) fn kill(&mut self, kill: Kill, envelopes: &mut Vec<Envelope>) -> Done {
        let Kill { zone, spawn_slot, next, at_ms, experience, credit, timers, loot } = kill;
        let life = self.tables.life(&spawn_slot)?;
        if next.number == life.number + 1 {
            let (mut draft, SpawnSlot { spawn, index }) = (Draft::default(), &spawn_slot);
            let id = format!("spawn {spawn:?} NPC {index} life {}", life.number);
            let is_laid = self.apply_moves(&mut draft, Cause { id, verb: "loot", at_ms }, &loot)?;
            assert!(is_laid, "loot comes from nowhere");
            for (character, gain) in experience {
                if self.tables.identity(character)?.is_some() {
                    let inventory = self.touch(&mut draft, character)?;
                    inventory.experience += gain;
                    credit.iter().for_each(|npc| *inventory.kills.entry(npc.clone()).or_default() += 1);
                }
            }
            for (character, change) in timers {
                if self.tables.identity(character)?.is_some() {
                    self.touch(&mut draft, character)?.timers.apply(&change);
                }
            }
            self.tables.set_life(&spawn_slot, next);
            self.write_draft(draft, envelopes)?;
        }
        let kill_result = KillResult {
            life: self.tables.life(&spawn_slot)?,
            spawn_slot,
            entity: self.tables.take_entity_ids(1)?,
        };
        envelopes.push(Envelope::Zone(zone, ToZone::KillResult(kill_result)));
        Ok(())
    }

    /// The transactions to carry out together; `None` if this one has to wait for the other half of its trade.
    ///
    /// A waiting half is dropped whenever its character's epoch or version rises, so it is still valid.
    fn pair(&mut self, transaction: Transaction) -> Option<Vec<Transaction>> {
        let Some(TradeHalf { with, mine, theirs }) = transaction.trade_half else {
            return Some(vec![transaction]);
        };
        let mirror = Some(TradeHalf { with: transaction.character, mine: theirs, theirs: mine });
        if let Some(other) = self.waiting_halves.get(&with).filter(|other| other.trade_half == mirror) {
            return Some(vec![transaction, other.clone()]);
        }
        self.waiting_halves.insert(transaction.character, transaction);
        None
    }

    fn cause_of(&self, transaction: &Transaction) -> Result<String, StoreError> {
        let header = self.tables.header(transaction.character)?;
        let login = match header.session.unwrap_or_default() {
            Session { node: 0, serial, .. } => format!("run {} connection {serial}", header.run),
            Session { node, serial, .. } => format!("run {} lease {node} connection {serial}", header.run),
        };
        Ok(match transaction.idempotency_key {
            Some(IdempotencyKey::Command(seq)) => format!("{login} command {}", seq.ordinal()),
            Some(IdempotencyKey::Shot(seq)) => format!("{login} shot {}", seq.ordinal()),
            Some(IdempotencyKey::HookCall(seq)) => format!("{login} cue {}", seq.ordinal()),
            None => login,
        })
    }
}
