//! The transactions that zones ask for, each carried out at most once: players' actions, NPCs' deaths, and the expiry
//! of piles.

use super::backend::Backend;
use super::counters::take_entity_ids;
use super::ledger::Cause;
use super::records::Session;
use super::transfer::Draft;
use super::{Done, KeyValueStore, StoreError, inventory, schema, spawns};
use crate::model::{
    Destination, EntityId, Envelope, IdempotencyKey, Kill, KillResult, Move, Origin, SpawnSlot, ToZone,
    Transaction, ZoneId,
};

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn apply_transaction(
        &mut self,
        transaction: Transaction,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let entry = self.characters.entry(&self.tables, transaction.character)?;
        if entry.owner.epoch != transaction.epoch {
            envelopes.push(entry.tell_zone(transaction.zone));
            return Ok(());
        } else if inventory::header(&self.tables, transaction.character)?.version != transaction.version {
            return inventory::catch_up(
                &self.tables,
                transaction.zone,
                transaction.character,
                transaction.version,
                envelopes,
            );
        }
        let Some(halves) = self.characters.waiting_trades.pair(transaction) else { return Ok(()) };
        let mut draft = Draft::default();
        let mut causes = Vec::new();
        for half in &halves {
            draft.touch(&self.tables, half.character)?;
            causes.push(self.cause_of(half)?);
        }
        let cause = Cause { id: causes.join(" and "), verb: &halves[0].verb, at_ms: halves[0].at_ms };
        let moves: Vec<_> = halves.iter().flat_map(|half| half.moves.clone()).collect();
        if draft.apply_moves(&mut self.tables, &self.ground, cause, &moves)? {
            for half in &halves {
                let inventory = draft.touch(&self.tables, half.character)?;
                if let Some(key) = half.idempotency_key {
                    inventory.applied_keys.add(key);
                }
                inventory.apply_update(&half.update);
                if let (Some(IdempotencyKey::Command(seq)), Some(item)) =
                    (half.idempotency_key, &half.consumed)
                {
                    inventory.applied_keys.last_consumed = Some((seq, item.clone()));
                }
                if let Some(saved_state) = &half.saved_state {
                    self.characters.store_saved_state(
                        &mut self.tables,
                        half.character,
                        saved_state.clone(),
                        inventory.version,
                    )?;
                }
            }
        }
        draft.write(&mut self.tables, &mut self.ground, &mut self.characters, envelopes)
    }

    /// Records an NPC's death with its loot and rewards, unless that life has already ended.
    pub(super) fn kill(&mut self, kill: Kill, envelopes: &mut Vec<Envelope>) -> Done {
        let Kill { zone, spawn_slot, next, at_ms, experience, credit, timers, loot } = kill;
        let life = spawns::life(&self.tables, &spawn_slot)?;
        if next.number == life.number + 1 {
            let mut draft = Draft::default();
            let SpawnSlot { spawn, index } = &spawn_slot;
            let id = format!("spawn {spawn:?} NPC {index} life {}", life.number);
            let is_laid = draft.apply_moves(
                &mut self.tables,
                &self.ground,
                Cause { id, verb: "loot", at_ms },
                &loot,
            )?;
            assert!(is_laid, "loot comes from nowhere");
            for (character, gain) in experience {
                if self.tables.get(schema::IDENTITIES, &character)?.is_some() {
                    let inventory = draft.touch(&self.tables, character)?;
                    inventory.experience += gain;
                    if let Some(npc) = &credit {
                        *inventory.kills.entry(npc.clone()).or_default() += 1;
                    }
                }
            }
            for (character, change) in timers {
                if self.tables.get(schema::IDENTITIES, &character)?.is_some() {
                    draft.touch(&self.tables, character)?.timers.apply(&change);
                }
            }
            spawns::set_life(&mut self.tables, &spawn_slot, next);
            draft.write(&mut self.tables, &mut self.ground, &mut self.characters, envelopes)?;
        }
        let kill_result = KillResult {
            life: spawns::life(&self.tables, &spawn_slot)?,
            spawn_slot,
            entity: take_entity_ids(&mut self.tables, 1)?,
        };
        envelopes.push(Envelope::Zone(zone, ToZone::KillResult(kill_result)));
        Ok(())
    }

    /// Destroys the piles whose time is up, if they are still there.
    pub(super) fn expire(
        &mut self,
        zone: ZoneId,
        piles: &[EntityId],
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        for id in piles {
            let Some(pile) = self.ground.pile(zone, *id) else { continue };
            let destroy = Move {
                item: pile.stack.item.clone(),
                count: pile.stack.count,
                from: Origin::Ground(zone, *id),
                to: Destination::Nowhere,
            };
            let cause = Cause { id: format!("pile {}", id.0), verb: "expire", at_ms };
            self.transact(cause, &[destroy], envelopes)?;
        }
        Ok(())
    }

    /// Makes moves that cannot fail, as one transaction.
    pub(super) fn transact(
        &mut self,
        cause: Cause<'_>,
        moves: &[Move],
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut draft = Draft::default();
        assert!(draft.apply_moves(&mut self.tables, &self.ground, cause, moves)?, "{moves:?} cannot be made");
        draft.write(&mut self.tables, &mut self.ground, &mut self.characters, envelopes)
    }

    /// Names the login and the idempotency key that a transaction derives from, for the ledger.
    fn cause_of(&self, transaction: &Transaction) -> Result<String, StoreError> {
        let header = inventory::header(&self.tables, transaction.character)?;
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
